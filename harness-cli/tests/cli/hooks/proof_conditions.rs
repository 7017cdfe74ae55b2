//! `before` and `changed` on a proof.

use serde_json::json;

use super::proof::count_proof_runs;
use super::{CONFIG, get_stop_block_reason, send_prompt, send_session_start};
use crate::support::{Sandbox, assert_contains_all, is_denied, run};

const BEFORE: &str = r#"stop:
  proof:
    - {name: tests, command: 'echo >> "$HOME/runs"; ! grep -r FAILED src', paths: ['src/**'], before: [git push, git commit]}
"#;
const CHANGED: &str = "stop:
  proof:
    - {name: changeset, paths: ['src/**'], changed: '.changeset/*.md', before: gh pr create, reason: Add a changeset.}
";

/// Creates a project whose first commit is pushed to a bare repository in the home directory.
pub(super) fn create_pushed_project(config: &str) -> Sandbox {
    let files = [(CONFIG, config), ("src/a.rs", "fine\n"), ("src/b.rs", "fine\n"), (".changeset/old.md", "old")];
    let sandbox = Sandbox::with_git_repo(&files);
    sandbox.run_git(&["init", "-q", "--bare", "-b", "main", "../home/remote.git"]);
    sandbox.run_git(&["remote", "add", "origin", sandbox.home.join("remote.git").to_str().unwrap()]);
    sandbox.run_git(&["push", "-qu", "origin", "main"]);
    sandbox
}

fn start_session(config: &str) -> Sandbox {
    let sandbox = create_pushed_project(config);
    send_session_start(&sandbox);
    sandbox
}

/// Runs `line` as a shell call of the agent, between its two hook events.
#[track_caller]
pub(super) fn run_agent_command(sandbox: &Sandbox, line: &str) {
    assert_eq!(get_denial_reason(sandbox, line), None);
    run(sandbox.build_command("sh").args(["-c", line]), "").ok();
    sandbox.send_event("PostToolUse", json!({"tool_name": "Bash", "tool_input": {"command": line}}));
}

pub(super) fn get_denial_reason(sandbox: &Sandbox, line: &str) -> Option<String> {
    let response = sandbox.send_pre_shell(line);
    is_denied(&response).then(|| response["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap().into())
}

#[test]
fn command_is_denied_until_proof_passes_and_pass_is_shared_with_stop() {
    let sandbox = start_session(BEFORE);
    sandbox.write("README.md", "not covered");
    assert_eq!((get_denial_reason(&sandbox, "git push"), count_proof_runs(&sandbox)), (None, 0));
    sandbox.write("src/a.rs", "FAILED");
    for line in ["git status", "git push --dry-run", "git push -n", "echo git push", "git commit --help"] {
        assert_eq!((get_denial_reason(&sandbox, line), count_proof_runs(&sandbox)), (None, 0), "{line}");
    }
    for line in ["git push", "cd src && git -C .. push origin main", "sh -c 'git commit -am x'", "env A=1 git push"] {
        assert_contains_all(get_denial_reason(&sandbox, line).unwrap(), &["src/a.rs:FAILED", "(rule proof.tests)"]);
    }
    sandbox.write("src/a.rs", "fixed");
    run_agent_command(&sandbox, "git commit -qam fix && git push -q");
    assert_eq!((get_stop_block_reason(&sandbox), count_proof_runs(&sandbox)), (None, 5));
}

#[test]
fn failure_released_at_stop_still_denies_command() {
    let sandbox = start_session(BEFORE);
    sandbox.write("src/a.rs", "FAILED");
    assert_eq!(std::iter::from_fn(|| get_stop_block_reason(&sandbox)).take(9).count(), 3);
    send_prompt(&sandbox);
    assert!(get_denial_reason(&sandbox, "git push").is_some());
}

#[test]
fn line_that_first_changes_covered_files_must_be_split() {
    let sandbox = start_session(BEFORE);
    for line in [
        "echo FAILED > src/a.rs && git commit -am x",
        "sed -i s/fine/FAILED/ src/*.rs; git commit -am x",
        "git rm -r src && git commit -m x",
        "git pull --rebase && git push",
        "git switch other && git push",
    ] {
        assert_contains_all(get_denial_reason(&sandbox, line).expect(line), &["Split it into two calls"]);
    }
    for line in ["echo x > notes.md && git commit -am x", "git switch -c new && git push", "git push > src/log 2>&1"] {
        assert_eq!(get_denial_reason(&sandbox, line), None, "{line}");
    }
}

#[test]
fn foreign_changes_count_only_if_command_includes_them() {
    let sandbox = create_pushed_project(BEFORE);
    sandbox.write("src/a.rs", "FAILED");
    sandbox.write("notes.md", "");
    send_session_start(&sandbox);
    for line in ["git push", "git add notes.md && git commit -m x"] {
        assert_eq!(get_denial_reason(&sandbox, line), None, "{line}");
    }
    for line in ["git commit -am x", "cd src && git add . && git commit -m x", "git commit -m x src/a.rs"] {
        assert!(get_denial_reason(&sandbox, line).is_some(), "{line}");
    }
    let sandbox = create_pushed_project(BEFORE);
    sandbox.write("src/a.rs", "FAILED");
    sandbox.commit_all();
    send_session_start(&sandbox);
    assert!(get_denial_reason(&sandbox, "git push").is_some());
}

#[test]
fn fix_that_is_not_staged_does_not_allow_commit() {
    let sandbox = start_session(BEFORE);
    run_agent_command(&sandbox, "echo FAILED > src/a.rs && git add src");
    run_agent_command(&sandbox, "echo fixed > src/a.rs");
    assert_contains_all(get_denial_reason(&sandbox, "git commit -m x").unwrap(), &["latest changes to src/a.rs"]);
    assert_eq!(get_denial_reason(&sandbox, "git add -A && git commit -m x"), None);
}

#[test]
fn merged_content_invalidates_pass() {
    let sandbox = create_pushed_project(BEFORE);
    let script = "git switch -qc other && echo FAILED > src/b.rs && git commit -qam b && git push -q origin other";
    run(sandbox.build_command("sh").args(["-c", &format!("{script} && git switch -q main")]), "").ok();
    send_session_start(&sandbox);
    run_agent_command(&sandbox, "echo better > src/a.rs");
    run_agent_command(&sandbox, "git commit -qam a");
    run_agent_command(&sandbox, "git merge -q --no-edit other");
    assert_contains_all(get_denial_reason(&sandbox, "git push").unwrap(), &["src/b.rs:FAILED"]);
}

#[test]
fn command_in_unrelated_repository_needs_no_proof() {
    let sandbox = start_session(BEFORE);
    sandbox.run_git(&["init", "-q", "../other"]);
    sandbox.write("src/a.rs", "FAILED");
    assert_eq!(get_denial_reason(&sandbox, "git -C ../other push"), None);
    assert!(get_denial_reason(&sandbox, "git -C \"$DIRECTORY\" push").is_some());
}

#[test]
fn paired_change_is_required_at_stop_and_before_command() {
    let sandbox = start_session(CHANGED);
    sandbox.write("README.md", "not covered");
    assert_eq!(get_denial_reason(&sandbox, "gh pr create"), None);
    sandbox.write("src/a.rs", "better");
    std::fs::remove_file(sandbox.path(".changeset/old.md")).unwrap();
    for reason in [get_stop_block_reason(&sandbox), get_denial_reason(&sandbox, "gh pr create --fill")] {
        assert_contains_all(reason.unwrap(), &["src/a.rs changed", "`.changeset/*.md`", "Add a changeset."]);
    }
    sandbox.write(".changeset/new.md", "patch");
    assert_eq!((get_denial_reason(&sandbox, "gh pr create"), get_stop_block_reason(&sandbox)), (None, None));
}

#[test]
fn paired_change_must_be_committed_with_covered_change() {
    let sandbox = start_session(&CHANGED.replace("gh pr create", "[git push, gh pr create]"));
    run_agent_command(&sandbox, "echo better > src/a.rs && git commit -qam a");
    run_agent_command(&sandbox, "echo patch > .changeset/new.md");
    for line in ["git push", "gh pr create", "git commit -am b && git push"] {
        assert_contains_all(get_denial_reason(&sandbox, line).expect(line), &["latest changes to .changeset/new.md"]);
    }
    run_agent_command(&sandbox, "git add -A && git commit -qm b && git push -q");
    assert_eq!(get_denial_reason(&sandbox, "gh pr create"), None);
}

#[test]
fn missing_paired_change_is_released_after_three_blocks() {
    let sandbox = start_session(CHANGED);
    sandbox.write("src/a.rs", "better");
    assert_eq!(std::iter::from_fn(|| get_stop_block_reason(&sandbox)).take(9).count(), 3);
    send_prompt(&sandbox);
    assert!(sandbox.send_event("Stop", json!({})).is_null());
}

#[test]
fn explain_and_test_assume_that_proof_has_not_passed() {
    let cases = "- {command: git push, expect: deny, rule: proof.tests}\n- {command: git fetch, expect: pass}\n";
    let sandbox = Sandbox::with_git_repo(&[(CONFIG, BEFORE), ("guard-tests.yaml", cases)]);
    sandbox.run_harness(&["test"]).ok();
    assert_contains_all(sandbox.run_harness(&["explain", "git push"]).stdout, &["proof.tests", "if it passes"]);
    assert_eq!(count_proof_runs(&sandbox), 0);
}

#[test]
fn doctor_reports_invalid_proofs_with_line() {
    let run_doctor = |fields: &str| {
        let config = format!("stop:\n  proof:\n    - {{name: p, {fields}}}\n");
        Sandbox::new(&[(CONFIG, &config), ("src/a.rs", ""), ("docs/a.md", "")]).run_harness(&["doctor"]).stdout
    };
    for (fields, expected) in [
        ("before: git push", "neither `command` nor `changed`"),
        ("command: make, changed: docs", "both `command` and `changed`"),
        ("paths: 'src/a/*.rs', changed: 'src/**'", "can never fail"),
        ("paths: src, exclude: src, command: make", "never applies"),
        ("changed: /CHANGELOG.md", "can match no file"),
        ("command: make, before: 'git add && git push'", "is not one command"),
        ("command: make, before: ''", "is not one command"),
        ("changed: 'doc/*.md'", "matches its `changed`"),
    ] {
        assert_contains_all(run_doctor(fields), &["startup-config.yaml:3", expected]);
    }
    assert!(!run_doctor("paths: 'src/**', changed: 'docs/*.rst'").contains("startup-config.yaml:3"));
}
