//! `harness allow` without a terminal. tests/test_agents.py covers interactive use.

use super::{CODEX, CONFIG, run_init};
use crate::support::{Sandbox, assert_contains_all};

#[test]
fn allow_lists_pending_calls_but_cannot_approve_without_terminal() {
    let project = Sandbox::with_git_repo(&[CONFIG]);
    run_init(&project, &["codex"]);
    assert_contains_all(project.run_harness(&["allow"]).ok().stdout, &["No call is waiting"]);
    let denial = CODEX.evaluate_shell_command(&project, "touch unsure");
    let waiting = project.run_harness(&["allow", "--format", "json"]).ok().json();
    let id = waiting["waiting"][0]["id"].as_str().unwrap();
    assert_contains_all(&denial, &["\"deny\"", &format!("harness allow {id}"), "Check first."]);

    let rejected = project.run_harness(&["allow", id]);
    assert_eq!(rejected.code, 2);
    assert_contains_all(rejected.stderr, &["only a person", "not a terminal"]);
    assert_eq!(CODEX.evaluate_shell_command(&project, "touch unsure"), denial);

    let self_approval = CODEX.evaluate_shell_command(&project, &format!("harness allow {id}"));
    assert!(self_approval.contains("\"deny\"") && !self_approval.contains("own terminal: "), "{self_approval}");
}
