use harness_core::Harness;
use harness_core::internal::setup::Plan;

use super::{MINIMAL_PATH, SETTINGS};
use crate::support::{HARNESS, Sandbox, assert_contains_all, run};

#[test]
fn fresh_committed_install_passes_all_checks() {
    for level in ["1", "2", "3", "4", "recommended"] {
        let project = Sandbox::with_git_repo(&[]);
        let init = project
            .run_isolated(&["init", "--non-interactive", "--platform", "claude", "--store", "yaml", "--level", level])
            .ok();
        assert_contains_all(&init.stdout, &["a session starts", " 0 failed"]);
        project.commit_all();
        let start = project.run_registered_hook("SessionStart").json();
        assert_contains_all(&start, &["STARTUP: 1 OK, 0 FAIL"]);
        assert_eq!(start.get("systemMessage"), None);
        if project.read_settings()["hooks"].get("Stop").is_some() {
            assert_eq!(project.run_registered_hook("Stop").stdout, "");
        }
        project.run_isolated(&["audit"]).ok();
        assert_eq!(project.run_git(&["status", "--porcelain"]), "");
        let base = project.root.parent().unwrap().to_str().unwrap();
        assert_eq!(run(project.build_command("git").args(["grep", "-F", "-e", base, "-e", HARNESS]), "").stdout, "");
    }
}

#[test]
fn init_works_without_repository_or_commits() {
    for in_git in [false, true] {
        let project = Sandbox::new(&[]);
        in_git.then(|| project.run_git(&["init", "-q"]));
        assert_contains_all(project.run_isolated(&["init", "--level", "4"]).ok().stdout, &[" 0 failed"]);
        project.run_isolated(&["audit"]).ok();
    }
}

#[test]
fn custom_platform_gets_instruction_file_and_hook_hint() {
    let project = Sandbox::with_git_repo(&[]);
    assert_contains_all(
        project.run_isolated(&["init", "--platform", "custom"]).ok().stdout,
        &["`harness hook custom`", " 0 failed"],
    );
    assert_contains_all(project.read("AGENT.md"), &["## Startup", "`rules/core-rules.md`"]);
    project.run_isolated(&["audit"]).ok();
    project.run_isolated(&["uninstall"]).ok();
    assert_eq!(project.run_git(&["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn level_controls_gate_with_database_store() {
    for (level, is_gated) in [("1", false), ("2", true)] {
        let project = Sandbox::with_git_repo(&[]);
        project.run_isolated(&["init", "--level", level, "--store", "sqlite"]).ok();
        assert_eq!(
            project.run_registered_hook("SessionStart").stdout.contains("Other tools are held"),
            is_gated,
            "level {level}"
        );
    }
}

#[test]
fn symlinked_settings_are_updated_once_and_restored_by_uninstall() {
    let original = r#"{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"ding"}]}]}}"#;
    let project = Sandbox::with_git_repo(&[("../home/dotfiles.json", original), ("rules/mine.md", "mine")]);
    project.create_symlink(SETTINGS, "../../home/dotfiles.json");
    let expected_status = project.run_git(&["status", "--porcelain", "--ignored"]);
    project.run_isolated(&["init"]).ok();
    assert_contains_all(project.run_isolated(&["init"]).ok().stdout, &["Nothing to change."]);
    assert_eq!(project.read_settings()["hooks"]["Stop"].as_array().unwrap().len(), 2);

    project.run_isolated(&["uninstall", "--dry-run"]).ok();
    assert!(project.exists("startup-config.yaml") && project.exists(".harness/state"));
    project.run_isolated(&["uninstall"]).ok();
    assert_eq!(project.read(SETTINGS), original);
    assert!(project.root.join(SETTINGS).is_symlink() && !project.exists(".harness") && !project.exists("checks"));
    assert_eq!(project.run_git(&["status", "--porcelain", "--ignored"]), expected_status);
}

#[test]
fn invalid_settings_are_rejected_without_changes() {
    let project = Sandbox::with_git_repo(&[(SETTINGS, "{\n  \"permissions\": {\n    \"deny\": [")]);
    let output = project.run_isolated(&["init"]);
    assert_eq!(output.code, 2);
    assert_contains_all(output.stderr, &[".claude/settings.json:3: not valid JSON"]);
    assert_eq!(project.run_git(&["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn init_defaults_to_repository_root_unless_dir_is_given() {
    let project = Sandbox::with_git_repo(&[("src/a", "")]);
    project.run_isolated(&["init", "--dir", "apps/new shop"]).ok();
    assert!(project.exists("apps/new shop/startup-config.yaml") && !project.exists("startup-config.yaml"));
    run(project.build_command(HARNESS).arg("init").env("PATH", MINIMAL_PATH).current_dir(project.path("src")), "").ok();
    assert!(project.exists("startup-config.yaml") && !project.exists("src/startup-config.yaml"));
    assert_eq!(project.run_isolated(&["init", "--dir", project.home.to_str().unwrap()]).code, 2);
}

#[test]
fn git_hook_chains_user_hook_and_tolerates_missing_executable() {
    let project = Sandbox::with_git_repo(&[]);
    project.write_script("hooks/pre-commit", "echo ran >> ../ran; exit 0");
    project.run_git(&["config", "core.hooksPath", "hooks"]);
    project.run_isolated(&["init", "--dir", "app"]).ok();
    let harness = Harness::open(project.path("app")).unwrap();
    let mut plan = Plan::open(harness.project()).unwrap();
    plan.add_git_hook("pre-commit", "doctor", "doctor --quick").unwrap();
    plan.apply(false).unwrap();
    let commit =
        || run(project.build_command("git").args(["commit", "--allow-empty", "-m", "x"]).env("PATH", MINIMAL_PATH), "");

    commit().ok();
    project.write("app/startup-config.yaml", "chekcs: []");
    assert_eq!(commit().code, 1);
    std::fs::remove_dir_all(project.path("app/.harness/state")).unwrap();
    assert_contains_all(commit().ok().stderr, &["harness is not installed"]);
    assert_eq!(project.read("../ran"), "ran\nran\n");
}
