//! How often a proof runs and blocks, and what its command receives.

use serde_json::{Value, json};

use super::proof::count_proof_runs;
use super::{CONFIG, get_stop_block_reason, send_prompt, send_session_start};
use crate::support::{Sandbox, assert_contains_all};

/// Prints the failing lines with a duration that differs in each run.
const CHECK_SCRIPT: &str = "grep -h FAILED src/* > ../failures || exit 0; sed \"s/$/ in 0.$$s/\" ../failures; exit 1";

/// Starts a session whose proof runs `script`. `stop_fields` and `proof_fields` are added to the config.
fn start_session(script: &str, stop_fields: &str, proof_fields: &str) -> Sandbox {
    let config = format!("stop: {{{stop_fields} proof: [{{{proof_fields} name: tests, command: sh check.sh}}]}}");
    let script = format!("echo >> \"$HOME/runs\"\n{script}");
    let sandbox = Sandbox::with_git_repo(&[(CONFIG, &config), ("check.sh", &script), ("src/a.rs", "fine")]);
    send_session_start(&sandbox);
    sandbox
}

/// Sends stops until one is allowed. Returns the number of blocks and the last response.
fn stop_until_allowed(sandbox: &Sandbox) -> (usize, Value) {
    let responses = std::iter::repeat_with(|| sandbox.send_event("Stop", json!({})));
    responses.take(20).enumerate().find(|(_, response)| response["decision"].is_null()).unwrap()
}

#[test]
fn failure_on_unchanged_content_runs_twice_and_blocks_three_times() {
    for (stop_fields, expected_blocks) in [("", 3), ("max_retries: 5,", 5), ("max_retries: 1,", 1)] {
        let sandbox = start_session(CHECK_SCRIPT, stop_fields, "reason: Ask Dana.,");
        sandbox.write("src/a.rs", "FAILED total");
        let (block_count, response) = stop_until_allowed(&sandbox);
        assert_eq!((block_count, count_proof_runs(&sandbox)), (expected_blocks, 2));
        assert_contains_all(&response["systemMessage"], &["still fails", "FAILED total", "Ask Dana."]);
        send_prompt(&sandbox);
        assert_eq!((stop_until_allowed(&sandbox), count_proof_runs(&sandbox)), ((0, Value::Null), 2));
    }
}

#[test]
fn files_written_by_failing_proof_do_not_reset_limits() {
    let sandbox = start_session("echo $$ > report.log; exit 1", "", "");
    sandbox.write("src/a.rs", "changed");
    assert_eq!((stop_until_allowed(&sandbox).0, count_proof_runs(&sandbox)), (3, 2));
}

#[test]
fn released_failure_blocks_again_only_if_it_differs() {
    let sandbox = start_session(CHECK_SCRIPT, "", "");
    let run_turn = |content| {
        send_prompt(&sandbox);
        sandbox.write("src/a.rs", content);
        stop_until_allowed(&sandbox)
    };
    assert_eq!(run_turn("FAILED test_1\n").0, 3);
    let (block_count, response) = run_turn("edited\nFAILED test_1\n");
    assert_eq!((block_count, count_proof_runs(&sandbox)), (0, 3));
    assert_contains_all(&response["systemMessage"], &["still fails"]);
    assert_eq!(run_turn("FAILED test_1\nFAILED test_2\n").0, 3);
    assert_eq!(run_turn("FAILED test_2\n").0, 0);
    assert_eq!(run_turn("fixed").0, 0);
    assert_eq!(run_turn("FAILED test_1\n").0, 3);
}

#[test]
fn failure_released_by_turn_limit_does_not_block_next_turn() {
    let sandbox = start_session(CHECK_SCRIPT, "max_retries: 2,", "");
    let decisions = [1, 2, 3, 4].map(|edit| {
        sandbox.write("src/a.rs", format!("edit {edit}\nFAILED total"));
        get_stop_block_reason(&sandbox).is_some()
    });
    assert_eq!(decisions, [true, true, false, false]);
}

#[test]
fn timeout_or_missing_program_blocks_once_and_tells_user() {
    let cases = [
        ("sleep 30", "timeout: 1,", "timed out after 1 s", 1),
        ("no-such-runner", "", "a program is missing", 2),
        ("echo 'python3: No module named pytest' >&2; exit 1", "", "No module named pytest", 2),
    ];
    for (script, proof_fields, message, expected_runs) in cases {
        let sandbox = start_session(script, "", proof_fields);
        sandbox.write("src/a.rs", "changed");
        let response = sandbox.send_event("Stop", json!({}));
        assert_contains_all(&response["reason"], &[message]);
        assert_contains_all(&response["systemMessage"], &[message]);
        assert_eq!((get_stop_block_reason(&sandbox), count_proof_runs(&sandbox)), (None, expected_runs));
        send_prompt(&sandbox);
        sandbox.write("src/a.rs", "changed again");
        assert_eq!(get_stop_block_reason(&sandbox), None);
    }
}

#[test]
fn edit_during_run_is_not_recorded_as_passed() {
    for proof_fields in ["", "paths: [src/**],"] {
        let script = "grep FAILED src/* && exit 1; echo FAILED > src/b.rs";
        let sandbox = start_session(script, "", proof_fields);
        sandbox.write("src/a.rs", "changed");
        assert_contains_all(get_stop_block_reason(&sandbox).unwrap(), &["src/b.rs:FAILED"]);
    }
}

#[test]
fn files_written_by_passing_proof_do_not_trigger_it_again() {
    let sandbox = start_session("echo $$ > report.log", "", "");
    for (content, expected_runs) in [("first", 2), ("first", 2), ("second", 3)] {
        sandbox.write("src/a.rs", content);
        assert_eq!((get_stop_block_reason(&sandbox), count_proof_runs(&sandbox)), (None, expected_runs));
    }
}

/// Sends the hook events of a successful shell call, and runs `during_call` between them.
fn report_shell_call(sandbox: &Sandbox, input: Value, response: Value, during_call: impl FnOnce()) {
    sandbox.send_event("PreToolUse", json!({"tool_name": "Bash", "tool_input": input}));
    during_call();
    sandbox.send_event("PostToolUse", json!({"tool_name": "Bash", "tool_input": input, "tool_response": response}));
}

#[test]
fn passing_run_by_agent_counts_unless_its_status_is_hidden() {
    let sandbox = start_session("true", "", "");
    let cases = [
        ("sh check.sh", true),
        ("cd src/.. && sh check.sh 2>&1", true),
        ("sh check.sh > /dev/null && echo done", true),
        ("set -o pipefail; sh check.sh 2>&1 | tail -5", true),
        ("sh check.sh | tail -5", false),
        ("sh check.sh || true", false),
        ("sh check.sh; echo $?", false),
        ("sh check.sh && echo ok || echo failed", false),
        ("sh check.sh &", false),
        ("sh check.sh --only cart", false),
        ("sh check.sh2", false),
        ("! sh check.sh", false),
        ("echo sh check.sh", false),
        ("cd src && sh check.sh", false),
    ];
    for (command, counts) in cases {
        sandbox.write("src/a.rs", command);
        let run_count = count_proof_runs(&sandbox);
        report_shell_call(&sandbox, json!({"command": command}), json!({}), || {});
        assert_eq!(get_stop_block_reason(&sandbox), None);
        assert_eq!(count_proof_runs(&sandbox) == run_count, counts, "{command}");
    }
}

#[test]
fn run_by_agent_does_not_count_if_proof_command_hides_failure() {
    for (command, counts) in [("false | cat", false), ("false; true", false), ("echo start; test -f absent", true)] {
        let sandbox =
            Sandbox::with_git_repo(&[(CONFIG, &format!("stop: {{proof: [{{name: t, command: '{command}'}}]}}"))]);
        send_session_start(&sandbox);
        sandbox.write("a.rs", "");
        report_shell_call(&sandbox, json!({"command": command}), json!({}), || {});
        assert_eq!(get_stop_block_reason(&sandbox).is_none(), counts, "{command}");
    }
}

#[test]
fn run_by_agent_does_not_count_if_unfinished_or_on_other_content() {
    let sandbox = start_session("exit 1", "", "");
    let assert_blocked = || {
        assert!(get_stop_block_reason(&sandbox).is_some());
        send_prompt(&sandbox);
    };
    let input = json!({"command": "sh check.sh"});
    sandbox.write("src/a.rs", "1");
    report_shell_call(&sandbox, json!({"command": "sh check.sh", "run_in_background": true}), json!({}), || {});
    assert_blocked();
    report_shell_call(&sandbox, input.clone(), json!({"backgroundTaskId": "b1"}), || {});
    assert_blocked();
    report_shell_call(&sandbox, input.clone(), json!({}), || sandbox.write("src/a.rs", "2"));
    assert_blocked();
    report_shell_call(&sandbox, input, json!({}), || {});
    assert_eq!(get_stop_block_reason(&sandbox), None);
    send_prompt(&sandbox);
    sandbox.write("src/a.rs", "3");
    assert_blocked();
}

#[test]
fn running_workflow_counts_as_waiting() {
    let sandbox = start_session("exit 1", "", "");
    sandbox.write("src/a.rs", "changed");
    let send_stop =
        |kind, status| sandbox.send_event("Stop", json!({"background_tasks": [{"type": kind, "status": status}]}));
    assert_eq!((send_stop("workflow", "running"), count_proof_runs(&sandbox)), (Value::Null, 0));
    assert_eq!(send_stop("workflow", "completed")["decision"], "block");
    assert_eq!(send_stop("shell", "running")["decision"], "block");
}

#[test]
fn command_receives_changed_files_and_base_commit() {
    let script = r#"printf '%s\n' "$HARNESS_BASE" "$@" > ../arguments"#;
    let config = "stop: {proof: [{name: lint, command: 'sh record.sh {files}', paths: ['*.py']}]}";
    let sandbox =
        Sandbox::with_git_repo(&[(CONFIG, config), ("record.sh", script), ("old.py", ""), ("deleted.py", "")]);
    let base_commit = sandbox.run_git(&["rev-parse", "HEAD"]);
    sandbox.write("user.py", "");
    send_session_start(&sandbox);
    ["$(echo x) 'a'.py", "-n.py", "b.txt"].iter().for_each(|file| sandbox.write(file, ""));
    sandbox.run_git(&["rm", "-q", "deleted.py"]);
    sandbox.run_git(&["commit", "-qm", "delete"]);
    let response = sandbox.send_event("Stop", json!({}));
    assert_contains_all(&response["systemMessage"], &["`lint` passed", "./-n.py"]);
    assert_eq!(sandbox.read("../arguments"), format!("{base_commit}$(echo x) 'a'.py\n./-n.py\n"));
}

#[test]
fn doctor_fails_for_proof_that_cannot_run() {
    let cases = [
        ("command: make, paths: [src/**]", None),
        ("command: 'pytest {affected} \"{files}\"'", None),
        ("command: make, paths: [lib/**]", Some("no file matches its `paths`")),
        ("command: make, paths: [src/**], exclude: ['*.py']", Some("no file matches its `paths`")),
        ("command: 'sh -c \"lint {files}\"'", Some("inside a quoted string")),
        ("command: 'make {affected:pytst}'", Some("unknown runner")),
        ("command: 'make {affected}'", Some("runner for `{affected}` is unknown")),
    ];
    for (fields, expected_error) in cases {
        let config = format!("stop:\n  proof:\n    - {{name: tests, {fields}}}\n");
        let sandbox = Sandbox::with_git_repo(&[(CONFIG, &config), ("src/cart.py", "")]);
        let report = sandbox.run_harness(&["doctor", "--quick"]).stdout;
        assert_eq!(report.contains("[FAIL] proofs"), expected_error.is_some(), "{report}");
        assert_contains_all(report, expected_error.as_slice());
    }
}
