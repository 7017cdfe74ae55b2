//! End-to-end tests of the guards. The shell commands are only evaluated, never executed.

#[cfg(unix)]
mod recipes;

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains_all};

const CONFIG: (&str, &str) =
    ("startup-config.yaml", "guards:\n  rules:\n    - {name: vendored, write: [vendor/**], reason: Patch upstream.}\n");

fn get_decision(response: &Value) -> &str {
    response["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or("none")
}

#[test]
fn hook_returns_deny_ask_or_no_response() {
    let sandbox = Sandbox::new(&[CONFIG]);
    let denied = sandbox.send_pre_shell("cd vendor && sed -i s/1/2/ zed/VERSION");
    assert_eq!(get_decision(&denied), "deny");
    assert_contains_all(denied, &["vendor/zed/VERSION", "Patch upstream."]);
    let edit = json!({"file_path": sandbox.path("startup-config.yaml"), "old_string": "guards", "new_string": "x-"});
    assert_eq!(
        get_decision(&sandbox.send_event("PreToolUse", json!({"tool_name": "Edit", "tool_input": edit}))),
        "ask"
    );
    assert_eq!(sandbox.send_pre_shell("cat vendor/zed/VERSION"), Value::Null);
}

#[cfg(unix)]
#[test]
fn symlinks_and_globs_are_resolved() {
    let sandbox = Sandbox::new(&[CONFIG, (".env", "A=1"), ("vendor/zed/VERSION", "1"), ("notes.txt", "")]);
    for (link, target) in [("settings.txt", ".env"), ("zed", "vendor/zed"), ("new", "vendor/new")] {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    for command in ["cat settings.txt", "cat *.txt", "touch zed/VERSION", "touch new"] {
        assert_eq!(get_decision(&sandbox.send_pre_shell(command)), "deny", "{command}");
    }
    sandbox.run_git(&["init", "-q"]);
    sandbox.commit_all();
    assert_eq!(sandbox.send_pre_shell("cat n*.txt; rm zed"), Value::Null);
}

#[test]
fn explain_works_without_project_and_creates_no_files() {
    let sandbox = Sandbox::new(&[]);
    assert_eq!(
        sandbox.run_harness(&["explain", "sudo git push -f > push.log"]).ok().stdout,
        "Effects
  runs    sudo git push -f
  runs    git push -f
  writes  push.log
Rules
  deny    git.force-push
          `git push -f` overwrites the remote's history, with any commits that others have pushed. \
           `git push --force-with-lease` refuses when the remote has moved.
Verdict: deny
"
    );
    assert_eq!(std::fs::read_dir(&sandbox.root).unwrap().count(), 0);
}

#[test]
fn explain_resolves_path_relative_to_working_directory() {
    let sandbox = Sandbox::with_git_repo(&[CONFIG, ("vendor/zed/VERSION", "1")]);
    let explain =
        |arguments: &[&str]| sandbox.run_harness(&[&["explain", "--format", "json"], arguments].concat()).ok().json();
    assert_eq!(explain(&["--dir", "vendor", "zed/VERSION"])["rules"][0]["rule"], "vendored");
    assert_eq!(explain(&["--read", "vendor/zed/VERSION"])["decision"], "pass");
}

#[test]
fn test_command_exit_code_reflects_case_results() {
    let sandbox = Sandbox::new(&[CONFIG, ("wrong.yaml", "- {write: vendor/a, expect: pass}")]);
    let missing = sandbox.run_harness(&["test"]);
    assert_eq!(missing.code, 2);
    assert_contains_all(missing.stderr, &["guard-tests.yaml"]);
    sandbox.write("guard-tests.yaml", "- {write: vendor/a, expect: deny}");
    sandbox.run_harness(&["test"]).ok();
    let wrong = sandbox.run_harness(&["test", "wrong.yaml"]);
    assert_eq!(wrong.code, 1);
    assert_contains_all(wrong.stdout, &["wrong.yaml:1", "expected pass, got deny by vendored"]);
}
