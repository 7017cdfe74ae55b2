use serde_json::json;

use super::{CONFIG, get_stop_block_reason, send_prompt, send_session_start};
use crate::support::{Sandbox, assert_contains_all};

fn start_session(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with_git_repo(files);
    send_session_start(&sandbox);
    sandbox
}

#[test]
fn uncommitted_changes_block_stop_and_are_listed() {
    let sandbox = start_session(&[(CONFIG, "stop: {require_clean_repos: true}")]);
    assert_eq!(get_stop_block_reason(&sandbox), None);
    sandbox.write("døk/año 1.ts", "");
    sandbox.write("-x.ts", "");
    assert_contains_all(get_stop_block_reason(&sandbox).unwrap(), &["-x.ts, døk/año 1.ts"]);
    let waiting = json!({"background_tasks": [{"type": "subagent", "status": "running"}]});
    assert!(sandbox.send_event("Stop", waiting).is_null());
    sandbox.commit_all();
    assert_eq!(get_stop_block_reason(&sandbox), None);
}

#[test]
fn only_changes_from_current_session_block_stop() {
    let sandbox = Sandbox::with_git_repo(&[(CONFIG, "stop: {require_clean_repos: session}")]);
    sandbox.write("todo.txt", "the user's");
    sandbox.write("notes.txt", "the user's");
    send_session_start(&sandbox);
    sandbox.write("todo.txt", "the user's");
    assert_eq!(get_stop_block_reason(&sandbox), None);
    sandbox.write("notes.txt", "the agent's");
    let reason = get_stop_block_reason(&sandbox).unwrap();
    assert!(reason.contains("notes.txt") && !reason.contains("todo.txt"), "{reason}");
}

#[test]
fn user_changes_between_turns_do_not_block_stop() {
    let sandbox = start_session(&[(CONFIG, "stop: {require_clean_repos: session}"), ("docs/old.md", "")]);
    let pause = || std::thread::sleep(std::time::Duration::from_millis(300));
    assert_eq!(get_stop_block_reason(&sandbox), None);
    pause();
    sandbox.write("todo.txt", "the user's");
    std::fs::remove_file(sandbox.path("docs/old.md")).unwrap();
    pause();
    send_prompt(&sandbox);
    assert_eq!((get_stop_block_reason(&sandbox), get_stop_block_reason(&sandbox)), (None, None));
    send_prompt(&sandbox);
    sandbox.write("todo.txt", "the agent's");
    assert_contains_all(get_stop_block_reason(&sandbox).unwrap(), &["changes: todo.txt."]);
}

#[test]
fn stop_is_allowed_after_max_retries_until_files_change() {
    let config = "stop: {max_retries: 2, shutdown_steps: [{name: lint, command: 'echo x >> ../runs; echo bad', fail_message: Lint it}]}";
    let sandbox = start_session(&[(CONFIG, config)]);
    assert_contains_all(get_stop_block_reason(&sandbox).unwrap(), &["Lint it"]);
    send_prompt(&sandbox);
    assert!(get_stop_block_reason(&sandbox).is_some() && get_stop_block_reason(&sandbox).is_some());
    let released = sandbox.send_event("Stop", json!({}));
    assert!(released["decision"].is_null());
    assert_contains_all(&released["systemMessage"], &["still fails", "Lint it"]);
    send_prompt(&sandbox);
    assert_eq!((get_stop_block_reason(&sandbox), sandbox.read("../runs").lines().count()), (None, 4));
    sandbox.write("a.rs", "");
    assert!(get_stop_block_reason(&sandbox).is_some());
}

#[test]
fn stop_requires_transcript_dated_today() {
    let sandbox = start_session(&[(CONFIG, "stop: {require_transcript: true}"), ("chat-2001-01-01.md", "")]);
    let reason = get_stop_block_reason(&sandbox).unwrap();
    sandbox.write(reason.rsplit('/').next().unwrap().trim_end_matches('.'), "saved");
    assert_eq!(get_stop_block_reason(&sandbox), None);
}

#[test]
fn only_critical_audit_checks_block_stop() {
    let audit =
        "checks:\n- {name: built, command: test -f built}\n- {name: nicety, command: 'false', critical: false}\n";
    let sandbox = start_session(&[(CONFIG, "stop: {require_audit_pass: true}"), ("checks/audit-checks.yaml", audit)]);
    assert_contains_all(get_stop_block_reason(&sandbox).unwrap(), &["[FAIL] built"]);
    sandbox.write("built", "");
    assert_eq!(get_stop_block_reason(&sandbox), None);
    assert_contains_all(
        get_stop_block_reason(&start_session(&[(CONFIG, "stop: {require_audit_pass: true}")])).unwrap(),
        &["could not run"],
    );
}

#[test]
fn policy_file_change_blocks_stop_until_audit() {
    let config = "tiers: {tier2: [{name: a, source: a.md}]}\n";
    let sandbox = start_session(&[(CONFIG, config), ("a.md", "rule")]);
    sandbox.write(".claude/settings.local.json", r#"{"permissions": {"allow": []}}"#);
    assert_eq!(get_stop_block_reason(&sandbox), None);
    let changes =
        [("a.md", "new"), (CONFIG, "# none"), (".claude/settings.json", r#"{"hooks": {}}"#), ("audit-checks.yaml", "")];
    for (file, content) in changes {
        sandbox.write(file, content);
        assert_contains_all(get_stop_block_reason(&sandbox).unwrap(), &[file, "/harness audit`"]);
        sandbox.run_harness(&["audit"]);
        assert_eq!(get_stop_block_reason(&sandbox), None);
    }
}
