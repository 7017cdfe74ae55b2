use harness_core::host::Output;
use harness_core::verdict::{Decision, Verdict};

use super::{format_single_constraint, install_tools};
use crate::support::{TestProject, assert_contains_all};

const LINT: &str = "lint a.rs";

fn create_project(extra_fields: &str) -> TestProject {
    let project = TestProject::with_config(
        "",
        &[("HARNESS.md", &format_single_constraint("deterministic", "lint {files}", extra_fields))],
    )
    .with_started_session();
    install_tools(&project.host);
    project.host.answer(LINT, Output::new(1, "a.rs:1: dbg! left in", ""));
    project
}

#[test]
fn edit_of_matching_file_adds_advice_without_denying() {
    let mut project = create_project("- Scope: commit\n- Files: *.rs");
    let verdict = project.edit_file("a.rs", "dbg!()");
    assert_contains_all(&verdict.context, &["One:", "a.rs:1: dbg! left in"]);
    assert_eq!((verdict.decision, verdict.rules), (Decision::Pass, vec!["constraint.One".into()]));
    project.host.answer(LINT, Output::new(0, "", ""));
    assert_eq!(project.edit_file("a.rs", ""), Verdict::default());
}

#[test]
fn unrelated_tool_calls_do_not_run_constraint_tools() {
    for (extra_fields, edited) in [
        ("- Scope: commit\n- Files: *.rs", "a.md"),
        ("- Scope: commit", "a.rs"),
        ("- Scope: pr\n- Files: *.rs", "a.rs"),
    ] {
        let mut project = create_project(extra_fields);
        let before = project.host.executed_commands().len();
        project.edit_file(edited, "dbg!()");
        project.report_file_read("a.rs");
        project.request_command("echo git commit");
        assert_eq!(project.host.executed_commands().len(), before, "{extra_fields}");
    }
}
