use harness_core::constraints::Reviewer;
use harness_core::host::{Output, Program};
use harness_core::report::Status;

use super::{format_result, format_single_constraint};
use crate::support::{TestProject, assert_contains_all};

const CLEAN: &str = r#"{"findings": []}"#;
const FOUND: &str = r#"{"findings": [{"file": "/shop/a.rs", "line": 2, "message": "vague"}]}"#;

fn create_reviewed_project(enforcement: &str, response: &str) -> TestProject {
    let mut project = TestProject::with_constraints(&format_single_constraint(
        enforcement,
        "lint",
        "- Files: *.rs\n- Evidence: names",
    ));
    project.host.put("/shop/a.rs", "fn a() {}\nfn b() {}\n");
    project.host.answer("ask", Output::new(0, response, ""));
    project.reviewer = Some(Reviewer::new(Program::Shell("ask".into())));
    project
}

#[test]
fn reviewer_receives_rule_and_files_with_hooks_disabled() {
    let project = create_reviewed_project("agent", FOUND);
    project.host.put("/home/secret", "not ours");
    project.host.create_symlink("/shop/linked.rs", "/home/secret");
    assert_contains_all(format_result(&project.verify_first_slot()), &["a.rs:2: vague"]);
    let command = project.host.executed_commands().remove(0);
    let prompt = String::from_utf8(command.stdin).unwrap();
    assert_contains_all(&prompt, &["Rule: It holds", "evidence: names", "\"a.rs\"\n1|fn a() {}\n2|fn b() {}"]);
    assert!(!prompt.contains("not ours") && !prompt.contains("HARNESS.md"));
    assert_eq!(command.env, [("HARNESS_DISABLE".into(), "1".into())]);
}

#[test]
fn reviewer_response_must_be_valid_findings_json() {
    for response in [CLEAN, "All is well.\n```json\n{\"findings\": []}\n```\n"] {
        assert_eq!(create_reviewed_project("agent", response).verify_first_slot().status, Status::Pass);
    }
    let two = format!("{CLEAN}\n{FOUND}");
    for response in
        ["", "Looks fine!", "{}", "[]", r#"{"findings": null}"#, r#"{"findings": [{"file": "a.rs"}]}"#, &two]
    {
        assert_eq!(create_reviewed_project("agent", response).verify_first_slot().status, Status::Error, "{response}");
    }
    let project = create_reviewed_project("agent", "");
    project.host.answer("ask", Output::new(1, CLEAN, "out of credit"));
    assert_contains_all(format_result(&project.verify_first_slot()), &["the reviewer failed", "out of credit"]);
}

#[test]
fn reviews_are_cached_by_rule_and_content_except_errors() {
    let project = create_reviewed_project("agent", "nonsense");
    let count_reviews = || (project.verify_first_slot(), project.list_commands().len()).1;
    assert_eq!(count_reviews(), 1);
    project.host.answer("ask", Output::new(0, FOUND, ""));
    assert_eq!([count_reviews(), count_reviews()], [2, 2]);
    assert_eq!(project.verify_first_slot().status, Status::Fail);
    project.host.put("/shop/a.rs", "fn a() {}\nfn c() {}\n");
    assert_eq!(count_reviews(), 3);
    project.host.put(
        "/shop/HARNESS.md",
        format_single_constraint("agent", "", "- Files: *.rs\n- Evidence: names").replace("holds", "is so"),
    );
    assert_eq!(count_reviews(), 4);
}

#[test]
fn mixed_enforcement_merges_tool_and_reviewer_findings() {
    let mut project = create_reviewed_project("deterministic + agent", FOUND);
    project.host.answer("lint", Output::new(1, "a.rs:1: long", ""));
    assert_contains_all(format_result(&project.verify_first_slot()), &["a.rs:1: long\na.rs:2: vague"]);
    project.host.answer("lint", Output::new(0, "", ""));
    assert_eq!(project.verify_first_slot().status, Status::Fail);
    project.reviewer = None;
    assert_eq!(project.verify_first_slot().status, Status::Unchecked);
}

#[test]
fn large_file_sets_are_batched_and_rejected_over_review_limit() {
    let mut project = create_reviewed_project("agent", CLEAN);
    (0..3).for_each(|number| project.host.put(&format!("/shop/big{number}.rs"), "x".repeat(150_000)));
    assert_eq!((project.verify_first_slot().status, project.list_commands().len()), (Status::Pass, 3));
    let mut config = project.policy.to_full_config();
    config.constraints.review_limit = 400;
    project.policy = harness_core::policy::Policy::new(config, Vec::new());
    assert_contains_all(format_result(&project.verify_first_slot()), &["more than 400 kB"]);
}
