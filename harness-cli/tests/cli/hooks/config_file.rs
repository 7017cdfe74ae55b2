//! Enforcement when the config has another name, or is removed during a session.

use serde_json::json;

use super::{CONFIG, get_stop_block_reason, send_prompt, send_session_start};
use crate::support::{Sandbox, assert_contains_all, is_denied, run};

const RULES: &str = "guards: {rules: [{name: pnpm-only, command: npm install}]}\n";
const OTHER_NAMES: [&str; 3] = ["startup-config.yml", "Startup-Config.yaml", "STARTUP-CONFIG.YML"];

#[test]
fn config_with_another_name_is_loaded_protected_and_named() {
    for name in OTHER_NAMES {
        let sandbox = Sandbox::with_git_repo(&[(name, RULES), ("src/a.txt", "")]);
        assert!(is_denied(&sandbox.send_pre_shell("npm install")), "{name}");
        assert!(sandbox.send_pre_shell("pnpm install").is_null());
        assert_contains_all(sandbox.run_harness(&["--dir", "src", "explain", "npm install"]).stdout, &["pnpm-only"]);
        for command in [format!("rm {name}"), format!("touch {CONFIG}")] {
            assert_contains_all(sandbox.send_pre_shell(&command), &["harness.protected-file"]);
        }
        assert!(sandbox.send_pre_shell("touch src/startup-config.yml").is_null());

        sandbox.write(name, "checks: 3\n");
        assert_contains_all(send_prompt(&sandbox), &[&format!("{name}:1")]);
        assert_contains_all(sandbox.run_harness(&["doctor", "--quick"]).stdout, &[&format!("{name}:1")]);
    }
}

#[test]
fn commands_edit_the_existing_config_and_create_no_second_one() {
    let sandbox = Sandbox::with_git_repo(&[("startup-config.yml", "guards:\n  rules:\n    - {name: a, command: b}\n")]);
    sandbox.run_harness(&["init", "--platform", "codex", "--with", "specialists", "--store", "sqlite"]);
    let lesson = ["learn", "No yarn.", "--happened", "It ran.", "--cause", "No rule.", "--guard-command", "yarn"];
    sandbox.run_harness(&lesson).ok();
    assert_contains_all(sandbox.read("startup-config.yml"), &["yarn", "security-reviewer", "project.db"]);
    sandbox.run_harness(&["store", "export", "--replace"]).ok();
    assert!(!sandbox.exists(CONFIG));
    assert!(is_denied(&sandbox.send_pre_shell("yarn")));
}

#[test]
fn target_of_a_linked_config_is_protected() {
    let sandbox = Sandbox::new(&[("policy/rules.yaml", RULES)]);
    std::os::unix::fs::symlink("policy/rules.yaml", sandbox.path(CONFIG)).unwrap();
    assert_contains_all(sandbox.send_pre_shell("echo >> policy/rules.yaml"), &["harness.protected-file"]);
    assert!(sandbox.send_pre_shell("echo >> policy/notes.yaml").is_null());
}

#[test]
fn doctor_reports_a_second_config_as_ignored() {
    let sandbox = Sandbox::new(&[(CONFIG, ""), ("startup-config.yml", RULES)]);
    let report = sandbox.run_harness(&["doctor", "--quick"]).stdout;
    assert_contains_all(report, &["startup-config.yml", "only startup-config.yaml is loaded"]);
}

#[test]
fn user_config_with_another_name_is_loaded() {
    let sandbox = Sandbox::new(&[(CONFIG, ""), ("../home/.config/harness/startup-config.yml", RULES)]);
    assert!(is_denied(&sandbox.send_pre_shell("npm install")));
    assert!(sandbox.send_pre_shell("pnpm install").is_null());
}

#[test]
fn policy_stays_in_force_after_checkout_of_a_branch_without_config() {
    for has_user_config in [false, true] {
        let sandbox = Sandbox::with_git_repo(&[("a.txt", "")]);
        if has_user_config {
            sandbox.write("../home/.config/harness/startup-config.yaml", "");
        }
        sandbox.run_git(&["branch", "old"]);
        sandbox.write(CONFIG, RULES);
        sandbox.commit_all();
        send_session_start(&sandbox);
        send_prompt(&sandbox);
        sandbox.run_git(&["checkout", "-q", "old"]);

        let response = sandbox.send_pre_shell("pnpm install");
        assert!(!is_denied(&response));
        assert_contains_all(&response["systemMessage"], &["config is missing", CONFIG]);
        assert_contains_all(&response["hookSpecificOutput"]["additionalContext"], &["config is missing"]);
        sandbox.run_harness(&["explain", "ls"]).ok();
        assert!(is_denied(&sandbox.send_pre_shell("npm install")));
        assert_eq!(get_stop_block_reason(&sandbox), None);
        assert_contains_all(sandbox.run_harness(&["status"]).stdout, &[CONFIG, "pnpm-only"]);

        sandbox.run_git(&["checkout", "-q", "main"]);
        assert!(!send_prompt(&sandbox).to_string().contains("missing"));
        sandbox.run_git(&["checkout", "-q", "old"]);
        sandbox.run_harness(&["uninstall"]).ok();
        assert!(sandbox.send_pre_shell("npm install").is_null());
    }
}

#[test]
fn policy_of_a_subdirectory_project_survives_removal_of_its_config() {
    let sandbox = Sandbox::with_git_repo(&[("app/startup-config.yaml", RULES)]);
    let send_command = |command: &str| {
        let payload =
            sandbox.build_payload("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": command}}));
        run(sandbox.build_hook_command().env("CLAUDE_PROJECT_DIR", sandbox.path("app")), payload.to_string()).json()
    };
    assert!(is_denied(&send_command("npm install")));
    std::fs::remove_file(sandbox.path("app/startup-config.yaml")).unwrap();
    assert!(is_denied(&send_command("npm install")));
    assert!(!is_denied(&send_command("pnpm install")));
}
