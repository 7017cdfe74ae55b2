//! Location, isolation and recovery of session state.

use serde_json::{Value, json};

use super::{CONFIG, GATED_CONFIG, build_read_fields, get_stop_block_reason, is_denied, send_session_start};
use crate::support::{Sandbox, assert_contains_all, run};

fn send_ls_call(sandbox: &Sandbox, fields: Value) -> Value {
    let mut call = json!({"tool_name": "Bash", "tool_input": {"command": "ls"}});
    call.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    sandbox.send_event("PreToolUse", call)
}

#[test]
fn state_is_private_git_ignored_and_isolated_per_session() {
    let sandbox = Sandbox::with_git_repo(&[(CONFIG, GATED_CONFIG), ("core.md", "rule\n")]);
    send_session_start(&sandbox);
    sandbox.send_event("PostToolUse", build_read_fields(&sandbox, "core.md"));
    assert!(is_denied(&send_ls_call(&sandbox, json!({"session_id": "../../../s1"}))));
    assert!(sandbox.send_pre_shell("ls").is_null());
    assert_eq!(sandbox.run_git(&["status", "--porcelain"]), "");
    assert_contains_all(sandbox.read(".harness/state/sessions/s1/sentinel.json"), &["\"stage\": \"complete\""]);
    assert_contains_all(sandbox.read(".harness/state/sessions/s1/manifest.json"), &[&sandbox.path("core.md")]);
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&sandbox.root.join(".harness/state").metadata().unwrap()) & 0o77,
        0
    );
}

#[test]
fn project_root_ignores_cd_into_vendored_config() {
    let vendored = "checks: [{name: theirs, command: touch ran}]\n";
    let sandbox = Sandbox::with_git_repo(&[
        (CONFIG, GATED_CONFIG),
        ("core.md", "rule\n"),
        ("vendor/zed/startup-config.yaml", vendored),
    ]);
    sandbox.write("vendor/zed/.git", "gitdir: ../../.git/worktrees/zed\n");
    assert_contains_all(send_ls_call(&sandbox, json!({"cwd": sandbox.path("vendor/zed")})), &["core.md"]);
    assert!(!sandbox.exists("vendor/zed/ran") && !sandbox.exists("vendor/zed/.harness"));
}

#[test]
fn edit_with_same_size_and_mtime_invalidates_cache() {
    let sandbox = Sandbox::with_git_repo(&[(CONFIG, &GATED_CONFIG.replace("true", "off ")), ("core.md", "rule\n")]);
    assert!(sandbox.send_pre_shell("ls").is_null());
    let modified = sandbox.root.join(CONFIG).metadata().unwrap().modified().unwrap();
    sandbox.write(CONFIG, GATED_CONFIG);
    std::fs::File::open(sandbox.path(CONFIG)).unwrap().set_modified(modified).unwrap();
    assert!(is_denied(&sandbox.send_pre_shell("ls")));
}

#[test]
fn hooks_work_with_empty_or_missing_repository() {
    let config = "checks: [{name: a, command: echo hi}]\nstop: {require_clean_repos: session, proof: [{name: t, command: 'false'}]}";
    for init in [None, Some("sha1"), Some("sha256")] {
        let sandbox = Sandbox::new(&[(CONFIG, config)]);
        init.map(|format| sandbox.run_git(&["init", "-q", "--object-format", format]));
        assert_contains_all(send_session_start(&sandbox), &["[OK] a: hi"]);
        assert_eq!(get_stop_block_reason(&sandbox), None);
        sandbox.write("a.rs", "");
        init.inspect(|_| sandbox.commit_all());
        assert_contains_all(get_stop_block_reason(&sandbox).unwrap(), &["The proof `t`"]);
    }
}

#[test]
fn hook_works_when_working_directory_is_deleted() {
    let sandbox = Sandbox::with_git_repo(&[(CONFIG, GATED_CONFIG), ("core.md", "rule\n"), ("gone/a", "")]);
    let mut shell = sandbox.build_command("sh");
    shell.args(["-c", "cd gone && rm a && rmdir ../gone && exec \"$0\" hook claude", crate::support::HARNESS]);
    let call = json!({"cwd": sandbox.path("gone"), "tool_name": "Bash", "tool_input": {"command": "ls"}});
    let output =
        run(shell.env("CLAUDE_PROJECT_DIR", &sandbox.root), sandbox.build_payload("PreToolUse", call).to_string());
    assert_contains_all(output.stdout, &["core.md"]);
}

#[test]
fn truncated_record_is_restored_from_previous_version() {
    let sandbox = Sandbox::new(&[(CONFIG, "")]);
    let record = ".harness/state/sessions/s1/lifecycle.json";
    let start_subagent = |id: String| sandbox.send_event("SubagentStart", json!({"agent_id": id, "agent_type": "qa"}));
    (0..50).for_each(|number| _ = start_subagent(format!("early-{number}")));
    let content = sandbox.read(record);
    sandbox.write(&format!("{record}.previous"), &content);
    sandbox.write(record, &content[..4096]);
    start_subagent("late".into());
    assert_contains_all(sandbox.read(record), &["early-0", "early-49", "late"]);
    assert!(!sandbox.exists(&format!("{record}.previous")));
    sandbox.send_event("SessionEnd", json!({}));
    assert!(sandbox.read(record).ends_with("}\n"));
}

#[test]
fn only_expired_reviews_and_staged_copies_are_pruned() {
    let sandbox = Sandbox::new(&[(CONFIG, "")]);
    let state = |name: &str| format!(".harness/state/{name}");
    ["reviews/old.json", "reviews/new.json", "staged/old/a.rs"].iter().for_each(|name| sandbox.write(&state(name), ""));
    let expired_time = std::time::SystemTime::now() - std::time::Duration::from_hours(31 * 24);
    for name in ["reviews/old.json", "staged/old"] {
        std::fs::File::open(sandbox.path(&state(name))).unwrap().set_modified(expired_time).unwrap();
    }
    sandbox.send_event("SessionStart", json!({}));
    let remaining = ["reviews/old.json", "staged/old", "reviews/new.json"].map(|name| sandbox.exists(&state(name)));
    assert_eq!(remaining, [false, false, true]);
}

#[test]
fn status_ignores_session_with_other_format_version() {
    let sandbox = Sandbox::new(&[(CONFIG, "")]);
    sandbox.send_event("SessionStart", json!({}));
    let get_session_id = || sandbox.run_harness(&["status", "--format", "json"]).json()["session"]["id"].clone();
    assert_eq!(get_session_id(), "s1");
    sandbox.write(".harness/state/sessions/s1/sentinel.json", r#"{"version": 2, "session_id": "s1"}"#);
    assert!(get_session_id().is_null());
}

#[test]
fn embedded_harness_sees_state_written_by_other_process() {
    let sandbox = Sandbox::with_git_repo(&[(CONFIG, GATED_CONFIG), ("core.md", "Be brief.\n")]);
    let harness = harness_core::Harness::open(&sandbox.root).unwrap();
    let call = sandbox.build_payload("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "ls"}}));
    let is_blocked = || harness.hook("claude", None, call.clone()).unwrap().as_ref().is_some_and(is_denied);
    send_session_start(&sandbox);
    assert!(is_blocked());
    sandbox.send_event("PostToolUse", build_read_fields(&sandbox, "core.md"));
    assert!(!is_blocked() && !is_blocked());
    sandbox.send_event("SessionStart", json!({"source": "clear"}));
    assert!(is_blocked());
}
