use super::MINIMAL_PATH;
use crate::support::{HARNESS, Sandbox, assert_contains_all};

const DENY_DECISION: &str = r#""permissionDecision":"deny""#;
/// An unrelated program that is also named `harness`. Its exit code, 2, would block every tool call.
const UNRELATED_PROGRAM: &str = "echo 'usage: harness pipeline' >&2; exit 2";

fn create_fresh_clone() -> Sandbox {
    let project = Sandbox::with_git_repo(&[("src/a", "")]);
    project.run_isolated(&["init", "--level", "4"]).ok();
    project.commit_all();
    project.remove_state();
    project
}

#[test]
fn executable_is_found_outside_path_from_subdirectory() {
    for directory in [".venv/bin", "tools-env/bin", "node_modules/.bin", "../home/.cargo/bin"] {
        let project = create_fresh_clone();
        project.write("tools-env/pyvenv.cfg", "");
        project.create_symlink(&format!("{directory}/harness"), HARNESS);
        let response = project.send_payload(
            project.build_registered_command("PreToolUse").current_dir(project.path("src")),
            "PreToolUse",
        );
        assert_contains_all(response.stdout, &[DENY_DECISION]);
    }
}

#[test]
fn linked_worktree_uses_executable_of_main_checkout() {
    let mut project = create_fresh_clone();
    project.create_symlink(".venv/bin/harness", HARNESS);
    project.run_git(&["worktree", "add", "-q", "../branch"]);
    project.root.set_file_name("branch");
    assert_contains_all(project.run_registered_hook("PreToolUse").stdout, &[DENY_DECISION]);
}

#[test]
fn cached_executable_is_started_without_launcher() {
    let project = create_fresh_clone();
    project.create_symlink(".venv/bin/harness", HARNESS);
    // The first call creates the state directory, and the second creates the symlink.
    project.run_registered_hook("SessionStart");
    project.run_registered_hook("UserPromptSubmit");
    project.write(".harness/launch.sh", "exit 1");
    assert_contains_all(project.run_registered_hook("PreToolUse").stdout, &[DENY_DECISION]);
}

#[test]
fn missing_or_unrelated_executable_warns_and_does_not_block() {
    let project = create_fresh_clone();
    project.write_script("../bin/harness", UNRELATED_PROGRAM);
    for path in [MINIMAL_PATH.into(), format!("{}:{MINIMAL_PATH}", project.path("../bin"))] {
        for event in project.read_settings()["hooks"].as_object().unwrap().keys() {
            let output = project.send_payload(project.build_registered_command(event).env("PATH", &path), event);
            assert_eq!(output.stderr.lines().count(), 1, "{output:?}");
            if ["SessionStart", "UserPromptSubmit"].contains(&event.as_str()) {
                assert_contains_all(&output.json()["systemMessage"], &["harness is not installed"]);
            } else {
                assert_eq!(output.stdout, "");
            }
        }
    }
}

#[test]
fn unrelated_executable_earlier_on_path_is_skipped() {
    let project = create_fresh_clone();
    project.write_script("../first/harness", UNRELATED_PROGRAM);
    project.create_symlink("../second/harness", HARNESS);
    let path = format!("{}:{}:{MINIMAL_PATH}", project.path("../first"), project.path("../second"));
    assert_contains_all(
        project.send_payload(project.build_registered_command("PreToolUse").env("PATH", path), "PreToolUse").stdout,
        &[DENY_DECISION],
    );
}

#[test]
fn unrelated_executable_replacing_cached_one_does_not_block() {
    let project = create_fresh_clone();
    project.write_script(".venv/bin/harness", &format!("exec '{HARNESS}' \"$@\""));
    project.run_registered_hook("SessionStart");
    assert_contains_all(project.run_registered_hook("PreToolUse").stdout, &[DENY_DECISION]);
    assert!(project.exists(".harness/state/bin/harness"));
    project.write_script(".venv/bin/harness", UNRELATED_PROGRAM);
    assert_eq!(project.run_registered_hook("PreToolUse").stdout, "");
}

#[test]
fn missing_launcher_does_not_block() {
    let project = create_fresh_clone();
    std::fs::remove_dir_all(project.path(".harness")).unwrap();
    assert_eq!(project.run_registered_hook("PreToolUse").stdout, "");
    assert_contains_all(project.run_registered_hook("SessionStart").stdout, &["systemMessage"]);
}
