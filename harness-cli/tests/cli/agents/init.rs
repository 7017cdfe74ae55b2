use super::{CONFIG, HOOK_AGENTS, read_json, run_init};
use crate::support::{Sandbox, assert_contains_all};

const ALL_AGENTS: [&str; 8] = ["claude", "codex", "gemini", "copilot", "opencode", "cursor", "aider", "windsurf"];

#[test]
fn init_for_all_agents_is_idempotent_lint_clean_and_reversible() {
    let user_hooks = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}"#;
    let project = Sandbox::with_git_repo(&[
        (".codex/hooks.json", user_hooks),
        (".gemini/settings.json", "{\n  // Mine.\n  \"ui\": {\"theme\": \"Dracula\"}\n}\n"),
        (".cursor/hooks.json", r#"{"version": 1, "hooks": {"stop": [{"command": "true"}]}}"#),
        (".aider.conf.yml", "model: sonnet\n"),
    ]);
    run_init(&project, &ALL_AGENTS);
    assert_eq!(read_json(&project, ".codex/hooks.json")["hooks"]["Stop"].as_array().unwrap().len(), 2);
    assert_contains_all(project.read(".gemini/settings.json"), &["// Mine.", "\"timeout\": 600000"]);
    assert_eq!(read_json(&project, ".github/hooks/harness.json")["version"], 1);
    let findings = project.run_harness(&["lint", "--format", "json"]).ok().stdout;
    assert!(HOOK_AGENTS.iter().all(|hooks| !findings.contains(&format!("\"file\": \"{}", hooks.file))), "{findings}");

    project.run_git(&["add", "-A"]);
    run_init(&project, &[]);
    assert_eq!(project.run_git(&["diff"]), "");

    project.run_git(&["reset", "-q"]);
    project.run_harness(&["uninstall"]).ok();
    assert_eq!(project.run_git(&["status", "--short", "--ignored"]), "");
}

#[test]
fn init_detects_agents_in_use() {
    let project =
        Sandbox::with_git_repo(&[("GEMINI.md", "# Shop\n"), ("opencode.json", "{}"), (".github/hooks/pre-commit", "")]);
    run_init(&project, &[]);
    assert!(project.exists(".gemini/settings.json") && project.exists(".opencode/plugins/harness.js"));
    assert!(!project.exists(".claude") && !project.exists(".codex") && !project.exists(".github/hooks/harness.json"));
}

#[test]
fn harness_pack_protects_every_registered_hook_file() {
    let project = Sandbox::with_git_repo(&[CONFIG]);
    run_init(&project, &ALL_AGENTS);
    for file in HOOK_AGENTS.map(|hooks| hooks.file).into_iter().chain([".opencode/plugins/harness.js"]) {
        assert_contains_all(project.send_pre_shell(&format!("echo > {file}")), &["\"ask\""]);
    }
    assert!(project.send_pre_shell("echo > .github/CODEOWNERS").is_null());
}

#[test]
fn aider_and_windsurf_receive_rules_and_are_reported_as_ungated() {
    let config = "tiers:\n  tier1: [{name: core, source: core.md}]\n  tier2: [{name: db, source: db.md, paths: [db/**]}]\n\
                  stop: {proof: [{name: tests, command: 'make test'}]}\n";
    let files = [(CONFIG.0, config), ("core.md", "a"), ("db.md", "b"), (".aider.conf.yml", "test-cmd: pytest\n")];
    let project = Sandbox::with_git_repo(&files);
    let stdout = run_init(&project, &["aider", "windsurf"]).stdout;
    assert_contains_all(
        stdout,
        &["nothing is gated in Aider", "nothing is gated in Windsurf", "its own `test-cmd`", "make test"],
    );
    let aider = project.read(".aider.conf.yml");
    assert_contains_all(&aider, &["read: [\"core.md\"", "lint-cmd: ", "auto-test: true"]);
    assert_eq!(aider.matches("test-cmd").count(), 1);
    assert_contains_all(
        project.read(".windsurf/rules/harness.md"),
        &["always_on", "`core.md`: always", "`db.md`: before work on db/**"],
    );
}
