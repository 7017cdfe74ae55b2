//! `stop.require_pushed`.

use super::proof_conditions::{create_pushed_project, run_agent_command};
use super::{CONFIG, get_stop_block_reason, send_session_start};
use crate::support::{Sandbox, assert_contains_all};

const REQUIRE_PUSHED: &str = "stop: {require_pushed: true}";
const COMMIT: &str = "echo new >> src/a.rs && git commit -qam 'Add totals'";

fn start_session() -> Sandbox {
    let sandbox = create_pushed_project(REQUIRE_PUSHED);
    send_session_start(&sandbox);
    sandbox
}

#[test]
fn session_commit_blocks_until_it_is_pushed() {
    let sandbox = start_session();
    run_agent_command(&sandbox, &format!("git switch -qc totals && {COMMIT}"));
    run_agent_command(&sandbox, "git switch -q main");
    assert_contains_all(get_stop_block_reason(&sandbox).unwrap(), &["`totals` has", "Add totals"]);
    run_agent_command(&sandbox, "git push -q origin totals");
    assert_eq!(get_stop_block_reason(&sandbox), None);
    run_agent_command(&sandbox, "git merge -q --no-ff --no-edit totals");
    assert_contains_all(get_stop_block_reason(&sandbox).unwrap(), &["`main` has", "Merge branch"]);
}

#[test]
fn earlier_commits_do_not_block_but_committed_foreign_changes_do() {
    let sandbox = create_pushed_project(REQUIRE_PUSHED);
    sandbox.write("src/a.rs", "earlier");
    sandbox.commit_all();
    sandbox.write("src/b.rs", "the user's");
    send_session_start(&sandbox);
    assert_eq!(get_stop_block_reason(&sandbox), None);
    run_agent_command(&sandbox, "git commit -qam 'Add totals'");
    let reason = get_stop_block_reason(&sandbox).unwrap();
    assert!(reason.contains("Add totals") && !reason.contains("change"), "{reason}");
}

#[test]
fn nothing_blocks_by_default_or_without_remote() {
    for sandbox in [create_pushed_project("{}"), Sandbox::with_git_repo(&[(CONFIG, REQUIRE_PUSHED), ("src/a.rs", "")])]
    {
        send_session_start(&sandbox);
        run_agent_command(&sandbox, COMMIT);
        assert!(sandbox.send_event("Stop", serde_json::json!({})).is_null());
    }
}

#[test]
fn push_from_single_branch_clone_counts() {
    let sandbox = start_session();
    sandbox.run_git(&["remote", "set-branches", "origin", "main"]);
    run_agent_command(&sandbox, &format!("git switch -qc totals && {COMMIT}"));
    assert!(get_stop_block_reason(&sandbox).is_some());
    run_agent_command(&sandbox, "git push -qu origin totals");
    assert_eq!(get_stop_block_reason(&sandbox), None);
}

#[test]
fn squash_merged_branch_counts_as_pushed() {
    let sandbox = start_session();
    run_agent_command(&sandbox, &format!("git switch -qc totals && {COMMIT} && git push -qu origin totals"));
    let squashed = sandbox.run_git(&["commit-tree", "-p", "main", "-m", "Squashed", "totals^{tree}"]);
    sandbox.run_git(&["push", "-q", "origin", ":totals"]);
    assert!(get_stop_block_reason(&sandbox).is_some());
    sandbox.run_git(&["push", "-q", "origin", &format!("{}:main", squashed.trim())]);
    assert_eq!(get_stop_block_reason(&sandbox), None);
}
