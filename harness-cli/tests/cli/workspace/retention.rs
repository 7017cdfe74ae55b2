//! The store's limits, and its failures.

use serde_json::json;

use super::{FILES, get_decision};
use crate::support::{Sandbox, assert_contains_all};

const STORE: &str = "~/.local/state/harness/checkpoints";

fn create_project(settings: &str) -> Sandbox {
    let config = format!("checkpoints: {settings}\n");
    Sandbox::with_git_repo(&[&FILES[1..], &[("startup-config.yaml", config.as_str())]].concat())
}

fn count_object_bytes(sandbox: &Sandbox) -> usize {
    sandbox.run_as_user(&format!("cat {STORE}/*/objects/* 2>/dev/null | wc -c")).trim().parse().unwrap()
}

#[test]
fn only_content_at_risk_is_stored_and_only_once() {
    let sandbox = create_project("{}");
    sandbox.run_as_user("mkdir build; seq 9999 > build/out.txt; echo 123456789 | tee a.txt b.txt");
    let agent = sandbox.start_agent("s1");
    agent.run_shell("rm -rf docs build");
    agent.begin_turn();
    sandbox.start_agent("s2");
    assert_eq!(count_object_bytes(&sandbox), 10);
}

#[test]
fn own_file_that_is_too_large_to_save_needs_approval() {
    let sandbox = create_project("{max_file_mb: 1}");
    let agent = sandbox.start_agent("s1");
    agent.run_script("head -c 1048577 /dev/urandom > large.bin; head -c 1048576 /dev/urandom > small.bin");
    assert_contains_all(agent.request_shell("rm large.bin"), &["\"ask\"", "`checkpoints.max_file_mb` (1)"]);
    assert_eq!(get_decision(&agent.request_shell("rm small.bin")), "pass");
}

#[test]
fn size_limit_drops_the_oldest_but_not_a_live_sessions_loss() {
    let sandbox = create_project("{max_size_mb: 1}");
    sandbox.run_as_user("echo mine > notes.txt");
    let agent = sandbox.start_agent("s1");
    let notice = agent.run_script("rm notes.txt")["systemMessage"].as_str().unwrap().to_owned();
    for digit in 0..8 {
        agent.write_file("data.txt", &digit.to_string().repeat(300_000));
    }
    assert!(count_object_bytes(&sandbox) <= 1 << 20);
    sandbox.run_as_user(notice.split('`').nth(1).unwrap());
    sandbox.run_harness(&["undo", "data.txt"]).ok();
    assert_eq!((sandbox.read("notes.txt"), sandbox.read("data.txt")), ("mine\n".into(), "6".repeat(300_000)));
}

#[test]
fn checkpoints_of_ended_sessions_expire() {
    for (retention_days, expected_bytes) in [(0, 0), (14, 5)] {
        let sandbox = create_project(&format!("{{retention_days: {retention_days}}}"));
        sandbox.run_as_user("echo mine > notes.txt");
        let agent = sandbox.start_agent("s1");
        agent.run_script("rm notes.txt");
        agent.send("SessionEnd", json!({}));
        // Pruning is daily, and at once when the header is lost.
        sandbox.run_as_user(&format!("rm {STORE}/*/store.json"));
        sandbox.start_agent("s2");
        assert_eq!(count_object_bytes(&sandbox), expected_bytes);
    }
}

#[test]
fn damaged_object_is_not_restored_and_does_not_block_the_others() {
    let sandbox = create_project("{}");
    sandbox.run_as_user("echo first > a.txt; echo second > b.txt; echo third > c.txt");
    let agent = sandbox.start_agent("s1");
    sandbox.run_as_user(&format!(
        "sed -i 's/first/FIRST/; s/third/THIRD/' {STORE}/*/objects/*; echo '{{\"id' >> $(echo {STORE}/*/log.jsonl)"
    ));
    agent.run_script("rm a.txt b.txt");
    assert_contains_all(
        sandbox.run_harness(&["undo"]).stdout,
        &["failed  a.txt: its saved copy is missing or damaged", "restored  b.txt"],
    );
    assert!(!sandbox.exists("a.txt"));
    // A known deletion checks the copy, and repairs it.
    agent.run_shell("rm c.txt");
    sandbox.run_harness(&["undo"]).ok();
    assert_eq!(sandbox.read("c.txt"), "third\n");
}

#[test]
fn unusable_store_locks_nobody_out() {
    let sandbox = create_project("{}");
    sandbox.run_as_user("touch ~/.local; mkdir build; echo x > build/a.o; echo mine > notes.txt");
    let agent = sandbox.start_agent("s1");
    assert_contains_all(agent.begin_turn(), &["no checkpoint of the uncommitted work could be taken"]);
    let decisions = ["make", "rm -rf build docs", "git reset --hard", "rm notes.txt"]
        .map(|command| get_decision(&agent.request_shell(command)).to_owned());
    assert_eq!(decisions, ["pass", "pass", "pass", "ask"]);
    assert_eq!(get_decision(&agent.write_file("new.txt", "new")), "pass");
}

#[test]
fn disabled_checkpoints_store_nothing_and_keep_the_verdicts() {
    let sandbox = create_project("{enabled: false}");
    sandbox.run_as_user("echo mine > notes.txt");
    let agent = sandbox.start_agent("s1");
    agent.write_file("own.txt", "own\n");
    assert_eq!(get_decision(&agent.request_shell("rm own.txt")), "pass");
    assert_eq!(get_decision(&agent.request_shell("rm notes.txt")), "ask");
    assert_contains_all(agent.run_script("rm notes.txt"), &["No checkpoint has notes.txt"]);
    assert_eq!(count_object_bytes(&sandbox), 0);
}
