//! `init --global`, with a temporary home directory.

use serde_json::{Value, json};

use crate::support::{HARNESS, Sandbox, assert_contains_all, run};

const USER_CONFIG_PATH: &str = "../home/.config/harness/startup-config.yaml";
const USER_SETTINGS: &str = "../home/.claude/settings.json";
const USER_CONFIG: &str = "tiers: {tier1: [{name: habits, source: habits.md}]}\ngates: {delivery: inline}";
const PROJECT_CONFIG: &str = "checks: [{name: theirs, command: 'echo x >> ran'}]";

fn install_globally(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with_git_repo(files);
    sandbox.write(USER_CONFIG_PATH, USER_CONFIG);
    sandbox.write("../home/.config/harness/habits.md", "Prefer small commits.");
    sandbox.run_harness(&["init", "--global"]).ok();
    sandbox
}

/// Runs the `event` hook of each file in `settings` for an agent started in `directory`, and concatenates the output.
fn run_hooks(sandbox: &Sandbox, settings: &[&str], directory: &str, event: &str, fields: Value) -> String {
    let run_hook = |file: &&str| {
        let settings: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
        let mut shell = sandbox.build_command("sh");
        shell.args(["-c", settings["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap()]);
        run(
            shell.env("CLAUDE_PROJECT_DIR", sandbox.path(directory)),
            sandbox.build_payload(event, fields.clone()).to_string(),
        )
        .ok()
        .stdout
    };
    settings.iter().map(run_hook).collect()
}

fn send_session_start(sandbox: &Sandbox, settings: &[&str], directory: &str) -> String {
    run_hooks(sandbox, settings, directory, "SessionStart", json!({"source": "startup"}))
}

#[test]
fn global_install_passes_lint_and_uninstalls_cleanly() {
    let sandbox = Sandbox::new(&[]);
    let before = "{\n\t\"model\": \"opus\"\n}";
    sandbox.write(USER_SETTINGS, before);
    sandbox.run_harness(&["init", "--global"]).ok();
    assert_contains_all(sandbox.read(USER_SETTINGS), &["opus", "hook claude PreToolUse --global", "statusline"]);
    assert_eq!(sandbox.run_harness(&["init", "--global", "--format", "json"]).json()["changes"], json!([]));

    let starter = sandbox.read(USER_CONFIG_PATH);
    sandbox.write(USER_CONFIG_PATH, super::kit::STRICT);
    assert_contains_all(
        sandbox.run_harness(&["lint", "--dir", "../home/.claude"]).ok().stdout,
        &["[OK] deny-count", "[OK] agent-required"],
    );
    sandbox.write(USER_CONFIG_PATH, starter);

    sandbox.run_harness(&["uninstall", "--global"]).ok();
    assert_eq!(sandbox.read(USER_SETTINGS), before);
    assert_eq!(
        run(sandbox.build_command("find").args([".", "../home", "-type", "f"]), "").stdout,
        format!("{USER_SETTINGS}\n")
    );
}

#[test]
fn global_install_honors_config_dir_and_rejects_project_options() {
    let sandbox = Sandbox::new(&[]);
    assert_eq!(sandbox.run_harness(&["init", "--global", "--level", "2"]).code, 2);
    run(sandbox.build_command(HARNESS).args(["init", "--global"]).env("CLAUDE_CONFIG_DIR", sandbox.path("moved")), "")
        .ok();
    assert!(
        sandbox.exists("moved/settings.json") && sandbox.exists("moved/CLAUDE.md") && !sandbox.exists(USER_SETTINGS)
    );
}

#[test]
fn untrusted_project_runs_no_commands_and_is_not_modified() {
    let constraint = "## Constraints\n\n### Tidy\n\n- **Rule**: Tidy.\n- **Enforcement**: deterministic\n- **Tool**: `echo x >> ran`\n- **Scope**: commit\n";
    let sandbox = install_globally(&[
        ("startup-config.yaml", PROJECT_CONFIG),
        ("audit-checks.yaml", PROJECT_CONFIG),
        ("HARNESS.md", constraint),
    ]);
    sandbox.write(
        USER_CONFIG_PATH,
        format!(
            "{USER_CONFIG}\nstop: {{require_audit_pass: true}}\nchecks: [{{name: mine, command: 'touch ../mine'}}]"
        ),
    );
    assert_contains_all(send_session_start(&sandbox, &[USER_SETTINGS], ""), &["Prefer small commits.", "harness init"]);
    sandbox.write("a.txt", "new");
    sandbox.run_git(&["add", "a.txt"]);
    let commit = json!({"tool_name": "Bash", "tool_input": {"command": "git commit -m a"}});
    for (event, fields) in [("PreToolUse", commit), ("Stop", json!({})), ("SessionEnd", json!({}))] {
        assert_eq!(run_hooks(&sandbox, &[USER_SETTINGS], "", event, fields), "");
    }
    assert!(sandbox.exists("../mine") && !sandbox.exists("ran") && !sandbox.exists(".harness"));
    assert_contains_all(sandbox.run_harness(&["log"]).ok().stdout, &["git commit"]);
}

#[test]
fn trust_applies_to_initialized_directory_but_not_to_copy() {
    let sandbox = install_globally(&[("startup-config.yaml", PROJECT_CONFIG), ("src/a.rs", "")]);
    sandbox.run_harness(&["init"]).ok();
    std::fs::remove_file(sandbox.path("ran")).ok();
    run(sandbox.build_command("cp").args(["-Rp", ".", "../copy"]), "").ok();
    // When started in a subdirectory, Claude Code loads only the user-level hooks.
    send_session_start(&sandbox, &[USER_SETTINGS], "../copy/src");
    assert!(!sandbox.exists("../copy/ran"));
    assert_contains_all(send_session_start(&sandbox, &[USER_SETTINGS], "src"), &["Prefer small commits."]);
    assert_eq!(sandbox.read("ran"), "x\n");
}

#[test]
fn event_is_handled_once_with_global_and_project_hooks() {
    let sandbox = install_globally(&[("startup-config.yaml", PROJECT_CONFIG)]);
    sandbox.run_harness(&["init"]).ok();
    std::fs::remove_file(sandbox.path("ran")).ok();
    let both = [USER_SETTINGS, ".claude/settings.json"];
    assert_eq!(send_session_start(&sandbox, &both, "").matches("Prefer small commits.").count(), 1);
    run_hooks(&sandbox, &both, "", "UserPromptSubmit", json!({"prompt": "Go."}));
    assert_eq!(sandbox.read("ran"), "x\n");
    assert_eq!(sandbox.run_harness(&["status", "--format", "json"]).json()["session"]["prompts"], 1);
    assert!(!sandbox.exists("../home/.harness/state/projects"));
}

#[test]
fn user_rules_apply_when_project_hooks_do_not_run() {
    let sandbox = install_globally(&[]);
    sandbox.run_harness(&["init"]).ok();
    send_session_start(&sandbox, &[USER_SETTINGS], "");
    assert_contains_all(
        run_hooks(&sandbox, &[USER_SETTINGS], "", "UserPromptSubmit", json!({"prompt": "Go."})),
        &["Prefer small commits."],
    );
}

#[test]
fn policy_reloads_when_user_or_project_config_changes() {
    let tier = |name: &str| format!("tiers: {{tier1: [{{name: {name}, source: a.md}}]}}");
    let sandbox = Sandbox::with_git_repo(&[("startup-config.yaml", &tier("p1"))]);
    let status = || sandbox.run_harness(&["status", "--format", "json"]).json();
    assert_eq!(status()["tier1"], json!(["p1"]));
    for (file, name, expected) in [
        (USER_CONFIG_PATH, "u1", json!(["p1", "u1"])),
        (USER_CONFIG_PATH, "u2", json!(["p1", "u2"])),
        ("startup-config.yaml", "u2", json!(["u2"])),
        ("startup-config.yaml", "p2", json!(["p2", "u2"])),
    ] {
        sandbox.write(file, tier(name));
        assert_eq!(status()["tier1"], expected);
    }
    std::fs::remove_file(sandbox.path(USER_CONFIG_PATH)).unwrap();
    assert_eq!(status()["tier1"], json!(["p2"]));
}

#[test]
fn invalid_user_config_is_reported_and_project_config_applies() {
    let sandbox = Sandbox::with_git_repo(&[("startup-config.yaml", PROJECT_CONFIG)]);
    sandbox.write(USER_CONFIG_PATH, "gates:\n  delivery: [");
    assert_contains_all(
        sandbox.send_event("SessionStart", json!({"source": "startup"})),
        &[".config/harness/startup-config.yaml:"],
    );
    assert!(sandbox.exists("ran"));
}

#[test]
fn unmodified_global_install_reports_nothing_at_session_start() {
    let sandbox = Sandbox::with_git_repo(&[]);
    sandbox.run_harness(&["init", "--global"]).ok();
    assert_eq!(send_session_start(&sandbox, &[USER_SETTINGS], ""), "");
    sandbox.write("../home/.config/harness/memory.md", "I review on Fridays.");
    assert_contains_all(send_session_start(&sandbox, &[USER_SETTINGS], ""), &["I review on Fridays."]);
}

#[test]
fn user_session_commands_run_in_trusted_and_untrusted_projects() {
    let build_config = |owner: &str| {
        let [start, background, end] = ["start", "background", "end"].map(|phase| format!("touch ../{owner}-{phase}"));
        format!("lifecycle: {{on_start: [{start}, {{command: {background}, background: true}}], on_end: [{end}]}}")
    };
    for is_trusted in [false, true] {
        let sandbox = install_globally(&[("startup-config.yaml", &build_config("project"))]);
        sandbox.write(USER_CONFIG_PATH, build_config("user"));
        let mut settings = vec![USER_SETTINGS];
        if is_trusted {
            sandbox.run_harness(&["init"]).ok();
            settings.push(".claude/settings.json");
        }
        send_session_start(&sandbox, &settings, "");
        assert!(sandbox.exists("../user-start"));
        run_hooks(&sandbox, &settings, "", "SessionEnd", json!({}));
        // A project's commands would run before the user's.
        let has_finished = |_| {
            std::thread::sleep(std::time::Duration::from_millis(20));
            sandbox.exists("../user-background") && sandbox.exists("../user-end")
        };
        assert!((0..1500).any(has_finished));
        let report = sandbox.run_harness(&["doctor"]).stdout;
        assert!(report.contains("[OK] on_start: touch ../user-start"), "{report}");
        for path in ["../project-start", "../project-background", "../project-end", ".harness"] {
            assert_eq!(sandbox.exists(path), is_trusted, "{path}");
        }
    }
}
