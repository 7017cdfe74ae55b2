//! The verdict on a call depends on what it would destroy.

use serde_json::json;

use super::{Agent, FILES, get_decision};
use crate::support::{Sandbox, assert_contains_all};

/// Returns the number of verdicts that `state`, a section of the table, expects, and those that differ.
fn check_state(state: &str) -> (usize, Vec<String>) {
    let (name, lines) = state.split_once('\n').unwrap();
    let sandbox = Sandbox::with_git_repo(&FILES);
    let agent = std::cell::LazyCell::new(|| sandbox.start_agent("s1"));
    let (mut count, mut mismatches) = (0, Vec::new());
    for (keyword, command) in lines.lines().filter_map(|line| line.split_once(' ')) {
        match keyword {
            "before:" => _ = sandbox.run_as_user(command),
            "agent:" => _ = agent.run_shell(command),
            "script:" => _ = agent.run_script(command),
            "other:" => _ = sandbox.start_agent("s2").run_shell(command),
            "user:" => {
                agent.send("Stop", json!({}));
                sandbox.run_as_user(command);
                agent.begin_turn();
            }
            expected => {
                let response = agent.request_shell(command);
                count += 1;
                mismatches.extend(
                    (get_decision(&response) != expected).then(|| format!("{name}: {expected} {command}: {response}")),
                );
            }
        }
    }
    (count, mismatches)
}

#[test]
fn each_state_and_command_gets_its_verdict() {
    let results: Vec<_> = include_str!("verdicts.txt").split("\n== ").skip(1).map(check_state).collect();
    let mismatches: Vec<_> = results.iter().flat_map(|(_, mismatches)| mismatches.clone()).collect();
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
    assert!(results.iter().map(|(count, _)| count).sum::<usize>() >= 150);
}

#[test]
fn reason_names_the_files_their_size_and_a_safe_way() {
    let sandbox = Sandbox::with_git_repo(&FILES);
    sandbox.run_as_user("printf 'a\\nb\\n' >> src/cart.py; printf '1\\n2\\n3\\n' > src/notes.txt");
    let agent = sandbox.start_agent("s1");
    agent.write_file("src/own.txt", "own\n");
    let reason = agent.request_shell("rm -rf src").to_string();
    assert_contains_all(&reason, &["src/cart.py (+2 -0 lines), src/notes.txt (3 lines).", "commit or stash"]);
    assert_contains_all(agent.request_shell("git reset --hard"), &["src/cart.py (+2 -0 lines).", "git stash push"]);
    let explanation = sandbox.run_harness(&["explain", "rm -rf src"]).stdout;
    assert_contains_all(explanation, &["At risk\n  foreign src/cart.py (+2 -0 lines)", "Verdict: ask"]);
}

#[test]
fn whole_file_write_needs_the_current_content_to_be_read() {
    let sandbox = Sandbox::with_git_repo(&FILES);
    sandbox.run_as_user("seq 4 > notes.txt; echo mine > plan.txt");
    let agent = sandbox.start_agent("s1");
    let decide = |file| get_decision(&agent.request_write(file, "new\n")).to_owned();
    assert_eq!([decide("notes.txt"), decide("README.md"), decide("new.txt")], ["ask", "pass", "pass"]);
    agent.read_lines("notes.txt", 1, 2);
    assert_eq!(decide("notes.txt"), "ask");
    agent.read_lines("notes.txt", 3, 3);
    assert_eq!(decide("notes.txt"), "pass");

    agent.run_shell("cat plan.txt");
    assert_eq!(get_decision(&agent.request_shell("cat > plan.txt <<END\nnew\nEND")), "pass");
    assert_eq!(get_decision(&agent.request_shell("rm plan.txt")), "ask");
    agent.send("Stop", json!({}));
    sandbox.run_as_user("echo later >> plan.txt");
    agent.begin_turn();
    assert_eq!(decide("plan.txt"), "ask");
}

#[test]
fn exit_worktree_is_evaluated_as_a_forced_removal() {
    let sandbox = Sandbox::with_git_repo(&FILES);
    sandbox.run_as_user("git worktree add -q ../clean; git worktree add -q ../dirty; echo mine > ../dirty/notes.txt");
    let agent = sandbox.start_agent("s1");
    let exit = |worktree: &str, discards: bool| {
        let (cwd, input) =
            (sandbox.home.with_file_name(worktree), json!({"action": "remove", "discard_changes": discards}));
        get_decision(&agent.send("PreToolUse", json!({"cwd": cwd, "tool_name": "ExitWorktree", "tool_input": input})))
            .to_owned()
    };
    assert_eq!([exit("dirty", true), exit("dirty", false), exit("clean", true)], ["deny", "pass", "pass"]);
}

#[test]
fn clear_continues_the_work_and_a_new_session_does_not() {
    let sandbox = Sandbox::with_git_repo(&FILES);
    let first = sandbox.start_agent("s1");
    first.write_file("scratch.txt", "own\n");
    first.send("SessionEnd", json!({"reason": "clear"}));
    let cleared = Agent { sandbox: &sandbox, session_id: "s2" };
    cleared.send("SessionStart", json!({"source": "clear"}));
    assert_eq!(get_decision(&cleared.request_shell("rm scratch.txt")), "pass");
    assert_eq!(get_decision(&sandbox.start_agent("s3").request_shell("rm scratch.txt")), "ask");
}

#[test]
fn guard_tests_evaluate_the_worst_case() {
    let sandbox = Sandbox::with_git_repo(&FILES);
    sandbox.write(
        "guard-tests.yaml",
        "- {command: git reset --hard, expect: deny}\n- {command: rm guard-tests.yaml, expect: pass}\n",
    );
    sandbox.run_harness(&["test"]).ok();
}

#[test]
fn patch_may_rename_the_users_file_but_not_onto_one() {
    let sandbox = Sandbox::with_git_repo(&FILES);
    sandbox.run_as_user("echo mine > notes.txt");
    let decide = |operation: &str| {
        let input = json!({"command": format!("*** Begin Patch\n*** {operation}\n*** End Patch")});
        let payload = sandbox.build_payload("PreToolUse", json!({"tool_name": "apply_patch", "tool_input": input}));
        let mut hook = sandbox.build_command(crate::support::HARNESS);
        get_decision(&crate::support::run(hook.args(["hook", "codex"]), payload.to_string()).json()).to_owned()
    };
    assert_eq!(decide("Update File: notes.txt\n*** Move to: ideas.txt"), "pass");
    // Codex cannot ask, so the question is a denial that a person can lift.
    assert_eq!(decide("Update File: README.md\n*** Move to: notes.txt"), "deny");
    assert_eq!(decide("Delete File: notes.txt\n*** Update File: README.md"), "deny");
}
