use serde_json::json;

use super::{CONFIG, get_stop_block_reason, send_session_start};
use crate::support::{Sandbox, assert_contains_all};

const PROOF: &str = "stop:
  proof:
    - {name: tests, command: 'echo x >> \"$HOME/runs\"; seq 200; ! grep -rn FAILED src; s=$?; seq 200; exit $s', paths: ['**/*.rs']}
";
const OLD_TEST: &str = "#[test]\n#[ignore]\nfn slow() {}\n\n#[test]\nfn quick() { assert!(run()); }\n";

fn start_session() -> Sandbox {
    let sandbox = Sandbox::with_git_repo(&[
        (CONFIG, PROOF),
        ("src/a.rs", "fine"),
        ("src/b.rs", "fine"),
        ("tests/cart.rs", OLD_TEST),
    ]);
    send_session_start(&sandbox);
    sandbox
}

pub(super) fn count_proof_runs(sandbox: &Sandbox) -> usize {
    std::fs::read_to_string(sandbox.home.join("runs")).map_or(0, |runs| runs.lines().count())
}

#[test]
fn proof_runs_once_per_content_change() {
    let sandbox = start_session();
    sandbox.write("README.md", "not covered");
    assert_eq!((get_stop_block_reason(&sandbox), count_proof_runs(&sandbox)), (None, 0));
    sandbox.write("src/a.rs", "better");
    assert_eq!((get_stop_block_reason(&sandbox), count_proof_runs(&sandbox)), (None, 1));
    sandbox.commit_all();
    assert_eq!((get_stop_block_reason(&sandbox), count_proof_runs(&sandbox)), (None, 1));
    std::fs::remove_file(sandbox.path("src/b.rs")).unwrap();
    assert_eq!((get_stop_block_reason(&sandbox), count_proof_runs(&sandbox)), (None, 2));
}

#[test]
fn failing_proof_blocks_despite_success_claim_and_commit() {
    let sandbox = start_session();
    sandbox.write("src/new.rs", "FAILED");
    sandbox.commit_all();
    let response = sandbox.send_event("Stop", json!({"last_assistant_message": "All is green."}));
    assert_contains_all(&response["reason"], &["The proof `tests`", "src/new.rs:1:FAILED"]);
    assert!(response["reason"].as_str().unwrap().lines().count() < 40);
}

#[test]
fn proof_failure_omits_colors_passing_tests_and_runner_frames() {
    let reason = |command: &str| {
        let printed = "test a ... ok\n\x1b[31mFAIL\x1b[0m total\n  at is (/shop/node_modules/uvu/a.js:3)\n  at (/shop/cart.js:7)\n";
        let config = format!("stop: {{proof: [{{name: t, command: '{command}'}}]}}");
        let sandbox = Sandbox::with_git_repo(&[(CONFIG, &config), ("printed", printed)]);
        send_session_start(&sandbox);
        sandbox.write("cart.js", "");
        get_stop_block_reason(&sandbox).unwrap()
    };
    let failed = reason("cat printed >&2; exit 1");
    assert!(failed.ends_with("failed, exit code 1\n  FAIL total\n    at (/shop/cart.js:7)"), "{failed}");
    assert_contains_all(reason("no-such-runner"), &["a program is missing", "not found"]);
}

#[test]
fn failing_worktree_is_blocked_when_main_checkout_passes() {
    let sandbox = start_session();
    sandbox.run_git(&["worktree", "add", "-q", "../side"]);
    let stop_in_worktree = || sandbox.send_event("Stop", json!({"cwd": sandbox.path("../side/src")}));
    assert!(stop_in_worktree().is_null());
    sandbox.write("../side/src/a.rs", "FAILED");
    sandbox.run_git(&["-C", "../side", "commit", "-qam", "break"]);
    assert_eq!(stop_in_worktree()["decision"], "block");
    assert_contains_all(get_stop_block_reason(&sandbox).unwrap(), &["/side: The proof `tests`"]);
}

#[test]
fn newly_skipped_and_deleted_tests_are_reported_once() {
    let sandbox = start_session();
    sandbox.run_git(&["mv", "tests/cart.rs", "tests/basket.rs"]);
    assert_eq!(get_stop_block_reason(&sandbox), None);
    sandbox.run_git(&["mv", "tests/basket.rs", "tests/cart.rs"]);
    sandbox.write("tests/cart.rs", OLD_TEST.replace("fn quick", "#[ignore]\nfn quick"));
    let reason = get_stop_block_reason(&sandbox).unwrap();
    assert!(reason.contains("tests/cart.rs:6") && !reason.contains("cart.rs:2"), "{reason}");
    assert_eq!(get_stop_block_reason(&sandbox), None);
    std::fs::remove_file(sandbox.path("tests/cart.rs")).unwrap();
    assert_contains_all(get_stop_block_reason(&sandbox).unwrap(), &["tests/cart.rs:6: `quick` was removed"]);
    assert_eq!(get_stop_block_reason(&sandbox), None);
}

#[test]
fn weakened_assertion_blocks_one_stop_and_a_new_skipped_test_does_not() {
    let sandbox = start_session();
    let extended = format!("{OLD_TEST}#[test]\n#[ignore]\nfn later() {{ assert!(planned()); }}\n");
    sandbox.write("tests/cart.rs", &extended);
    assert_eq!(get_stop_block_reason(&sandbox), None);
    sandbox.write("tests/cart.rs", extended.replace("run()", "true"));
    let response = sandbox.send_event("Stop", serde_json::json!({}));
    for recipient in ["reason", "systemMessage"] {
        assert_contains_all(&response[recipient], &["tests/cart.rs:6", "can no longer fail"]);
    }
    assert_eq!(get_stop_block_reason(&sandbox), None);
}

#[test]
fn protected_path_changed_by_script_is_reported_once() {
    let config = "guards: {rules: [{name: vendored, write: [vendor/**]}, {name: data, write: [data/**], action: ask}]}";
    let sandbox =
        Sandbox::with_git_repo(&[(CONFIG, config), ("vendor/VERSION", "1"), ("vendor/old.c", ""), ("data/a.csv", "")]);
    sandbox.write("vendor/patched.c", "the user's");
    send_session_start(&sandbox);
    let script = json!({"tool_name": "Bash", "tool_input": {"command": "./update.sh"}});
    assert!(sandbox.send_event("PreToolUse", script.clone()).is_null());
    sandbox.write("src/a.rs", "not protected");
    sandbox.write("data/a.csv", "a person approved this");
    sandbox.send_event(
        "PostToolUse",
        json!({"tool_name": "Write", "tool_input": {"file_path": sandbox.path("data/a.csv")}}),
    );
    assert_eq!(get_stop_block_reason(&sandbox), None);

    sandbox.write("vendor/VERSION", "2");
    std::fs::remove_file(sandbox.path("vendor/old.c")).unwrap();
    sandbox.send_event("PostToolUse", script);
    sandbox.commit_all();
    let response = sandbox.send_event("Stop", json!({}));
    for message in [&response["reason"], &response["systemMessage"]] {
        assert_contains_all(message, &["session: vendor/VERSION (rule `vendored`), vendor/old.c (rule `vendored`)"]);
        assert!(!message.to_string().contains("patched.c"), "{message}");
    }
    assert_eq!(get_stop_block_reason(&sandbox), None);
}
