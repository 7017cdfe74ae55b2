//! Redaction of text that is kept, of the decision log and of command output.

use serde_json::json;

use crate::support::{Sandbox, assert_contains_all, run};

const CONFIG: &str = "startup-config.yaml";

fn assert_state_has_no_secret(sandbox: &Sandbox) {
    assert_eq!(run(sandbox.build_command("grep").args(["-r", "walrus", ".harness"]), "").stdout, "");
}

#[test]
fn kept_text_is_stored_as_typed_or_with_warning() {
    let sandbox = Sandbox::with_git_repo(&[(CONFIG, ""), ("AGENTS.md", "# Rules\n")]);
    for (text, warning_count) in [("For the API token: never commit it.", 0), ("Avoid password: dummy4walrus", 1)] {
        for arguments in [
            &["learn", text, "--happened", "It leaked.", "--cause", "No rule."][..],
            &["backlog", "add", text],
            &["handoff", "--from", "qa", "--to", "root", "--summary", text],
        ] {
            let result = sandbox.run_harness(&[arguments, &["--format", "json"]].concat()).ok().json();
            assert_eq!(result["warnings"].as_array().map_or(0, Vec::len), warning_count, "{result}");
        }
    }
    for stored in [sandbox.read("AGENTS.md"), sandbox.run_harness(&["backlog"]).ok().stdout] {
        assert_contains_all(stored, &["For the API token: never commit it.", "Avoid password: [REDACTED]"]);
    }
    assert_contains_all(
        sandbox.run_harness(&["backlog", "add", "token=dummy4walrus"]).ok().stdout,
        &["Warning: ", "`task`"],
    );
    assert_state_has_no_secret(&sandbox);
}

#[test]
fn memory_loses_only_credentials_and_user_is_warned() {
    let memory = "password: 'til Friday\nAsk ada@example.com.\nDB_PASSWORD=dummy4walrus\n";
    let sandbox = Sandbox::new(&[(CONFIG, "lifecycle: {memory: notes.md}"), ("notes.md", memory)]);
    let response = sandbox.send_event("SessionStart", json!({"source": "startup"}));
    assert_contains_all(&response, &["'til Friday", "ada@example.com", "DB_PASSWORD=[REDACTED]"]);
    assert_contains_all(&response["systemMessage"], &["`notes.md` looks like a credential"]);
}

#[test]
fn log_has_no_written_text_and_can_be_replayed() {
    let sandbox = Sandbox::with_git_repo(&[(CONFIG, "")]);
    sandbox.send_pre_shell(&format!("cat > notes.txt <<X\n{}X\nnpm install", "walrus\n".repeat(2_000)));
    assert_state_has_no_secret(&sandbox);
    sandbox.write(CONFIG, "guards: {rules: [{name: pnpm-only, command: npm install, reason: Use pnpm.}]}");
    assert_contains_all(sandbox.run_harness(&["replay"]).stdout, &["pnpm-only"]);
}

#[test]
fn proof_output_is_redacted_before_it_is_excerpted() {
    let config = "stop: {proof: [{name: t, command: 'cat out.txt; API_TOKEN=walrus false', paths: ['src/**']}]}";
    let key = "walruswalruswalrus\n".repeat(45);
    let output = format!("-----BEGIN PRIVATE KEY-----\n{key}-----END PRIVATE KEY-----\n1 failed\n");
    let sandbox = Sandbox::with_git_repo(&[(CONFIG, config), ("out.txt", &output), ("src/a.rs", "")]);
    sandbox.send_event("SessionStart", json!({"source": "startup"}));
    sandbox.send_event("UserPromptSubmit", json!({"prompt": "go"}));
    sandbox.write("src/a.rs", "edited");
    sandbox.send_event(
        "PostToolUse",
        json!({"tool_name": "Write", "tool_input": {"file_path": sandbox.path("src/a.rs"), "content": "edited"}}),
    );
    let response = sandbox.send_event("Stop", json!({})).to_string();
    assert!(response.contains("1 failed") && !response.contains("walrus"), "{response}");
    assert_state_has_no_secret(&sandbox);
}

#[test]
fn check_and_cross_check_output_is_redacted() {
    let config = "checks: [{name: c, command: cat out.txt, validator: 'regex:wal.*'}]\n\
                  cross_check: {expected_counts: {rows: {command: cat out.txt, expected: 1}}}";
    let sandbox = Sandbox::with_git_repo(&[(CONFIG, config), ("out.txt", "API_TOKEN=walrus\n")]);
    let response = sandbox.send_event("SessionStart", json!({"source": "startup"})).to_string();
    let responses = response + &sandbox.send_pre_shell("make").to_string();
    assert!(responses.contains("got `API_TOKEN=[REDACTED]`") && !responses.contains("walrus"), "{responses}");
    assert_state_has_no_secret(&sandbox);
}

#[test]
fn handoff_warning_is_printed_to_stderr() {
    let sandbox = Sandbox::new(&[(CONFIG, "")]);
    let output =
        sandbox.run_harness(&["handoff", "--from", "qa", "--to", "root", "--summary", "token=dummy4walrus"]).ok();
    assert!(sandbox.exists(output.stdout.trim()));
    assert_contains_all(output.stderr, &["`summary` looks like a credential"]);
}
