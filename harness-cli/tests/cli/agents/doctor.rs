use serde_json::{Value, json};

use super::{CODEX, CONFIG, read_json, run_init};
use crate::support::{Sandbox, assert_contains_all};

fn get_doctor_result(project: &Sandbox, name: &str) -> Value {
    let depth: &[&str] = if name.ends_with("fired") { &[] } else { &["--quick"] };
    let report = project.run_harness(&[&["doctor", "--format", "json"], depth].concat()).json();
    report["results"].as_array().unwrap().iter().find(|result| result["name"] == name).unwrap().clone()
}

#[test]
fn codex_requires_trust_for_project_and_each_handler() {
    let user_hooks = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}"#;
    let project = Sandbox::with_git_repo(&[CONFIG, (CODEX.file, user_hooks)]);
    assert_contains_all(run_init(&project, &["codex"]).stdout, &["does not trust this project", "/hooks"]);
    assert_eq!(std::fs::read_dir(&project.home).unwrap().count(), 0);

    let mut config = format!("[projects.{:?}]\ntrust_level = \"trusted\"\n", project.root);
    let mut approve = |key: &str| {
        config += &format!("[hooks.state.\"{}:{key}:0\"]\ntrusted_hash = \"sha256:0\"\n", project.path(CODEX.file));
        project.write("../home/.codex/config.toml", &config);
    };
    let events = "session_start user_prompt_submit pre_tool_use post_tool_use subagent_start subagent_stop pre_compact \
                  stop session_end";
    events.split(' ').for_each(|event| approve(&format!("{event}:0")));
    assert_contains_all(get_doctor_result(&project, "codex trust"), &["Codex skips Stop;"]);
    approve("stop:1");
    assert_eq!(get_doctor_result(&project, "codex trust")["status"], "pass");
}

#[test]
fn gemini_and_copilot_require_trusted_directory() {
    let project = Sandbox::with_git_repo(&[CONFIG]);
    run_init(&project, &["gemini", "copilot"]);
    let statuses = || ["gemini trust", "copilot trust"].map(|name| get_doctor_result(&project, name)["status"].clone());
    assert_eq!(statuses(), ["warn", "warn"]);

    let (root, parent) = (project.root.to_str().unwrap(), project.root.parent().unwrap().to_str().unwrap());
    project.write("../home/.gemini/trustedFolders.json", json!({parent: "TRUST_FOLDER"}).to_string());
    project.write("../home/.copilot/config.json", format!("// Managed.\n{}", json!({"trustedFolders": [root]})));
    assert_eq!(statuses(), ["pass", "pass"]);

    project.write(
        "../home/.gemini/trustedFolders.json",
        json!({parent: "TRUST_FOLDER", root: "DO_NOT_TRUST"}).to_string(),
    );
    assert_eq!(statuses(), ["warn", "pass"]);
}

#[test]
fn disabled_or_missing_hooks_fail() {
    let project = Sandbox::with_git_repo(&[CONFIG]);
    let agents = ["codex", "gemini", "copilot", "opencode"];
    run_init(&project, &agents);
    let statuses = || agents.map(|agent| get_doctor_result(&project, &format!("{agent} wiring"))["status"].clone());
    assert_eq!(statuses(), ["pass"; 4]);

    project.write(".codex/config.toml", "features.hooks = false\n");
    let mut gemini = read_json(&project, ".gemini/settings.json");
    gemini["hooksConfig"] = json!({"disabled": ["harness"]});
    project.write(".gemini/settings.json", gemini.to_string());
    project.write(".github/copilot/settings.json", r#"{"disableAllHooks": true}"#);
    std::fs::remove_file(project.path(".opencode/plugins/harness.js")).unwrap();
    assert_eq!(statuses(), ["fail"; 4]);
}

#[test]
fn last_fired_check_passes_only_after_a_hook_runs() {
    let project = Sandbox::with_git_repo(&[CONFIG]);
    run_init(&project, &["codex"]);
    assert_contains_all(get_doctor_result(&project, "codex last fired"), &["unchecked", "start Codex here"]);
    CODEX.evaluate_shell_command(&project, "ls");
    assert_eq!(get_doctor_result(&project, "codex last fired")["status"], "pass");
}

#[test]
fn smoke_test_loads_rules_that_span_multiple_responses() {
    let config = "tiers: {tier1: [{name: core, source: core.md}]}\ngates: {block_until_tier1: true}\n";
    let project =
        Sandbox::with_git_repo(&[(CONFIG.0, config), ("core.md", &"Keep every line of this.\n".repeat(1600))]);
    run_init(&project, &["codex", "copilot"]);
    let report = project.run_harness(&["doctor", "--format", "json"]).ok().stdout;
    assert_contains_all(
        report,
        &["codex walk: `ls` once the rules are in", "copilot walk: `ls` once the rules are in"],
    );
}
