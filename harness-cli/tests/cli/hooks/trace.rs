//! `HARNESS_LOG=debug`.

use serde_json::{Value, json};

use super::CONFIG;
use crate::support::{CommandOutput, Sandbox, assert_contains_all, is_denied, run};

fn send_with_log_level(sandbox: &Sandbox, level: &str, event: &str, fields: Value) -> CommandOutput {
    run(sandbox.build_hook_command().env("HARNESS_LOG", level), sandbox.build_payload(event, fields).to_string()).ok()
}

fn send_shell_call(sandbox: &Sandbox, level: &str, command: &str) -> CommandOutput {
    send_with_log_level(sandbox, level, "PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": command}}))
}

#[test]
fn trace_shows_each_step_and_leaves_stdout_unchanged() {
    let config = "guards: {rules: [{name: pnpm-only, command: npm install, reason: Use pnpm.}]}";
    let sandbox = Sandbox::new(&[(CONFIG, config)]);
    let traced = send_shell_call(&sandbox, "debug", "npm install > out.txt");
    assert!(is_denied(&traced.json()));
    assert_contains_all(
        &traced.stderr,
        &[
            r#"event received kind="pre_tool" tool="Bash""#,
            r#"policy loaded source="compiled""#,
            CONFIG,
            r#"call runs program="npm""#,
            "call accesses kind=Write",
            r#"guard matched rule="pnpm-only""#,
            r#"verdict decision="deny""#,
        ],
    );
    let passed = send_shell_call(&sandbox, "DEBUG", "pnpm install");
    assert_contains_all(&passed.stderr, &[r#"policy loaded source="cache""#, r#"verdict decision="pass""#]);
    for level in ["", "off"] {
        let untraced = send_shell_call(&sandbox, level, "npm install > out.txt");
        assert_eq!((&untraced.stdout, untraced.stderr.as_str()), (&traced.stdout, ""));
    }
}

#[test]
fn trace_omits_secrets() {
    let sandbox = Sandbox::new(&[(CONFIG, "checks: [{name: api, command: API_TOKEN=dummy-config-value true}]")]);
    let stderr = [
        send_with_log_level(&sandbox, "debug", "SessionStart", json!({"source": "startup"})),
        send_with_log_level(&sandbox, "debug", "UserPromptSubmit", json!({"prompt": "use dummy-prompt-value"})),
        send_shell_call(&sandbox, "debug", "VALUE=dummy-shell-value; login $VALUE"),
    ]
    .map(|output| output.stderr)
    .concat();
    assert_contains_all(&stderr, &["command finished", "API_TOKEN=[REDACTED]", r#"program="login""#]);
    assert!(!stderr.contains("dummy"), "{stderr}");
}

#[test]
fn trace_shows_ignored_errors() {
    let sandbox = Sandbox::new(&[(CONFIG, ""), (".harness/state/policy.bin/file", "")]);
    assert_contains_all(send_shell_call(&sandbox, "debug", "ls").stderr, &["error ignored", "policy_cache.rs"]);
}
