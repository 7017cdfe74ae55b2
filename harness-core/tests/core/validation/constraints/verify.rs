use std::time::Duration;

use harness_core::ErrorKind;
use harness_core::constraints::{Plan, Scope, Selection};
use harness_core::host::{Exit, Output};
use harness_core::report::Status;

use super::{format_result, format_single_constraint};
use crate::support::{TestProject, assert_contains_all};

const DAY: i64 = 86_400;

fn create_scope_plan(scope: Scope) -> Plan {
    Plan { scopes: vec![scope], ..Plan::default() }
}

fn create_file_plan(files: &[&str]) -> Plan {
    Plan { selection: Selection::Files(files.iter().map(ToString::to_string).collect()), ..Plan::default() }
}

fn create_gc_project(fields: &str) -> TestProject {
    TestProject::with_constraints(&format!(
        "## Garbage Collection\n### Old\n- Enforcement: deterministic\n- Tool: lint\n{fields}\n"
    ))
}

#[test]
fn exit_code_determines_status() {
    let project = TestProject::with_constraints(&format_single_constraint("deterministic", "lint", ""));
    project.host.answer("lint", Output::new(0, "a.rs:1: only a warning", ""));
    assert_eq!((project.verify_first_slot().status, project.verify_first_slot().findings.len()), (Status::Pass, 0));
    project.host.answer("lint", Output::new(3, "", "too big"));
    assert_eq!(project.verify_first_slot().status, Status::Fail);
    assert_contains_all(format_result(&project.verify_first_slot()), &["HARNESS.md:2: `lint` exited with 3\ntoo big"]);
    project.host.answer("lint", Output { exit: Exit::TimedOut(Duration::from_secs(9)), ..Output::new(0, "", "") });
    assert_eq!(project.verify_first_slot().status, Status::Error);
}

#[test]
fn non_runnable_tool_is_an_error_and_is_not_executed() {
    for tool in ["file age lookup", "none yet", ".github/workflows/size.yml", ""] {
        let project = TestProject::with_constraints(&format_single_constraint("deterministic", tool, ""));
        let report = project.verify_plan(&Plan::default());
        assert_eq!((report.ok, report.results[0].status, project.list_commands().len()), (false, Status::Error, 0));
        assert_contains_all(format_result(&report.results[0]), &["HARNESS.md:2: not runnable", "command"]);
    }
}

#[test]
fn missing_program_fails_even_when_exit_code_is_zero() {
    for tool in ["`gone --check`", "`! gone`", "`lint | gone | lint`"] {
        let project = TestProject::with_constraints(&format_single_constraint("deterministic", tool, ""));
        project.host.answer("lint | gone | lint", Output::new(0, "", "/bin/sh: 1: gone: not found\n"));
        assert_eq!(project.verify_first_slot().status, Status::Fail);
        assert_contains_all(format_result(&project.verify_first_slot()), &["tool not found: `gone`"]);
    }
}

#[test]
fn installed_alternative_is_executed() {
    let project =
        TestProject::with_constraints(&format_single_constraint("deterministic", "`gone` or `lint` or `fix`", ""));
    project.host.answer("lint", Output::new(0, "", ""));
    assert_eq!((project.verify_first_slot().status, project.list_commands()), (Status::Pass, vec!["lint".into()]));
}

#[test]
fn unverified_slot_and_empty_document_are_unchecked_with_reason() {
    for (text, reason) in [
        (format_single_constraint("unverified", "lint", ""), "unverified"),
        ("# Wiring harness".into(), "no constraints"),
    ] {
        let project = TestProject::with_constraints(&text);
        assert_eq!((project.verify_first_slot().status, project.list_commands().len()), (Status::Unchecked, 0));
        assert_contains_all(&project.verify_first_slot().detail, &[reason]);
    }
}

#[test]
fn advisory_violation_does_not_fail_report() {
    for (scope, ok) in [("pr (advisory)", true), ("pr (no longer advisory)", false)] {
        let project = TestProject::with_constraints(&format_single_constraint(
            "deterministic",
            "lint",
            &format!("- Scope: {scope}"),
        ));
        project.host.answer("lint", Output::new(1, "", ""));
        assert_eq!(project.verify_plan(&Plan::default()).ok, ok);
    }
}

#[test]
fn scope_filters_slots_but_keeps_slots_with_invalid_scope() {
    let project = TestProject::with_constraints(&format_single_constraint(
        "agent",
        "none",
        "- Scope: commit\n### Two\n- Scope: pr\n### Typo\n- Scope: prr",
    ));
    let names =
        |plan: &Plan| project.verify_plan(plan).results.into_iter().map(|result| result.name).collect::<Vec<_>>();
    assert_eq!(names(&create_scope_plan(Scope::Pr)), ["Two", "Typo"]);
    assert_eq!(names(&Plan { only: vec!["TWO".into()], ..Plan::default() }), ["Two"]);
    assert!(!project.verify_plan(&create_scope_plan(Scope::Manual)).ok);
    let error = project
        .with_verifier(|verifier| verifier.verify(&Plan { only: vec!["tree".into()], ..Plan::default() }))
        .unwrap_err();
    assert_eq!(error.kind, ErrorKind::Input);
    assert_contains_all(error, &["`tree`"]);
}

#[test]
fn file_selection_filters_arguments_and_unmatched_pattern_does_not_pass() {
    let project =
        TestProject::with_constraints(&format_single_constraint("deterministic", "lint {files}", "- Files: *.rs"));
    assert_eq!(project.verify_first_slot().status, Status::Error);
    assert_eq!(project.verify_plan(&create_file_plan(&["HARNESS.md"])).results[0].status, Status::Unchecked);
    project.host.put("/shop/-a b.rs", "");
    project.verify_plan(&create_file_plan(&["-a b.rs", "deleted.rs", "HARNESS.md"]));
    assert_eq!(project.list_commands(), ["lint ./-a b.rs"]);
}

#[test]
fn deleted_file_triggers_tool_without_file_arguments() {
    let project = TestProject::with_constraints(&format_single_constraint("deterministic", "lint", "- Files: db/**"));
    project.verify_plan(&create_file_plan(&["db/deleted.sql"]));
    assert_eq!(project.list_commands(), ["lint"]);
}

#[test]
fn large_file_list_is_batched_within_command_length_limit() {
    let project =
        TestProject::with_constraints(&format_single_constraint("deterministic", "lint {files}", "- Files: src"));
    (0..60_000).for_each(|number| project.host.put(&format!("/shop/src/{number}.ts"), ""));
    project.verify_first_slot();
    let lines = project.list_commands();
    let mut names: Vec<_> =
        lines.iter().flat_map(|line| line.split([' ', ';'])).filter(|word| word.ends_with(".ts")).collect();
    assert_eq!(names.len(), 60_000);
    names.dedup();
    assert!(names.len() == 60_000 && lines.iter().all(|line| line.len() < 128 << 10));
}

#[test]
fn gc_rule_is_due_by_frequency_and_stays_due_while_failing() {
    let project = create_gc_project("- Frequency: weekly");
    let count_runs = |plan: &Plan| (project.verify_plan(plan), project.list_commands().len()).1;
    project.host.answer("lint", Output::new(1, "", ""));
    assert_eq!(
        [
            count_runs(&Plan::default()),
            count_runs(&create_scope_plan(Scope::Gc)),
            count_runs(&create_scope_plan(Scope::Weekly))
        ],
        [0, 1, 2]
    );
    project.host.answer("lint", Output::new(0, "", ""));
    assert_eq!(count_runs(&create_scope_plan(Scope::Weekly)), 3);
    project.host.advance_clock(6 * DAY);
    assert_eq!(project.verify_plan(&create_scope_plan(Scope::Weekly)).results[0].detail, "not due until 1970-01-08");
    project.host.advance_clock(DAY);
    assert_eq!(
        [count_runs(&create_scope_plan(Scope::Weekly)), count_runs(&Plan { force: true, ..Plan::default() })],
        [4, 5]
    );
}

#[test]
fn auto_fix_requires_both_field_and_flag() {
    for (fields, fix, expected) in [
        ("- Auto-fix: true\n- Fix: fix", true, &["lint", "fix", "lint"][..]),
        ("- Auto-fix: true\n- Fix: fix", false, &["lint"]),
        ("- Auto-fix: false (true one day)\n- Fix: fix", true, &["lint"]),
        ("- Auto-fix: true", false, &[]),
        ("- Auto-fix: true", true, &["lint"]),
    ] {
        let project = create_gc_project(fields);
        project.host.answer("lint", Output::new(1, "", ""));
        project.host.answer("fix", Output::new(0, "", ""));
        project.verify_plan(&Plan { fix, ..create_scope_plan(Scope::Gc) });
        assert_eq!(project.list_commands(), expected, "{fields}");
    }
}

#[test]
fn overview_runs_no_commands_and_discards_result_of_changed_rule() {
    let project = TestProject::with_constraints(&format_single_constraint(
        "deterministic",
        "lint",
        "- Scope: commit, pr\n## Status\nLast audit: 1970-01-01 (fine)",
    ));
    project.host.answer("lint", Output::new(1, "a.rs:1: no", ""));
    project.host.put("/shop/.gitlab-ci.yml", "script: harness verify");
    project.verify_first_slot();
    project.host.advance_clock(3 * DAY);
    let render_overview = || project.with_verifier(|verifier| verifier.build_overview()).to_string();
    assert_contains_all(
        render_overview(),
        &["3 days ago", "1/1 enforced", "One  deterministic  inner, middle  FAIL on 1970-01-01, 1 finding"],
    );
    project.host.put("/shop/HARNESS.md", format_single_constraint("deterministic", "gone", ""));
    assert_contains_all(render_overview(), &["not run", "tool not found"]);
    assert_eq!(project.list_commands().len(), 1);
}

#[test]
fn audit_reports_non_runnable_tools_and_unused_linters() {
    let project = TestProject::with_constraints(&format_single_constraint(
        "deterministic",
        "`lint style`",
        "### Two\n- Enforcement: deterministic\n- Tool: ci.yml",
    ));
    project.host.put("/shop/package.json", r#"{"scripts": {"style": "npm run js", "js": "eslint ."}}"#);
    project.host.put("/shop/eslint.config.js", "");
    project.host.put("/shop/api/pyproject.toml", "[tool.ruff.lint]");
    let audit = project.with_verifier(|verifier| verifier.audit()).unwrap();
    assert_eq!(format_result(&audit.results[2]), "HARNESS.md:6: `Two` cannot run\n");
    assert_eq!(audit.results[3].findings.len(), 1);
    assert_contains_all(format_result(&audit.results[3]), &["api/pyproject.toml: `ruff`"]);
    assert_eq!(audit.status, ["1970-01-01", "0/2", "0/0", "yes"]);
    assert_eq!(
        TestProject::with_constraints(&format_single_constraint("deterministic", "lint", ""))
            .with_verifier(|verifier| verifier.audit())
            .unwrap()
            .status[3],
        "no"
    );
}
