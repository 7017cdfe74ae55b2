use harness_core::policy::Policy;
use harness_core::report::Report;
use harness_core::{Result, guards};

use super::create_sample_project;

fn run_cases(cases: &str) -> Result<Report> {
    let project = create_sample_project();
    project.write_file("cases.yaml", cases);
    let policy = Policy::parse("guards: {rules: [{name: slow, command: make all, action: warn}]}")?;
    guards::run_test_cases(&policy, project.as_project(), "cases.yaml")
}

#[test]
fn cases_pass_when_verdict_and_rule_match() {
    let cases = "- {command: git push -f, expect: deny, rule: git.force-push}\n- {command: make all, expect: warn}\n\
                 - {read: ../.env, cwd: src, expect: deny}\n- {write: a.md, content: x, agent: writer, expect: pass}\n";
    for text in [cases.into(), format!("cases:\n{cases}"), format!("\u{feff}{}", cases.replace('\n', "\r\n"))] {
        let report = run_cases(&text).unwrap();
        assert_eq!((report.ok, report.results.len()), (true, 4));
    }
}

#[test]
fn verdict_mismatch_is_reported_with_line_number() {
    let report = run_cases("cases:\n- {command: ls, expect: pass}\n- {read: .env, expect: pass}\n- {read: .env, expect: deny, rule: mine}\n").unwrap();
    let findings: Vec<_> = report.results.iter().flat_map(|result| &result.findings).map(ToString::to_string).collect();
    assert_eq!(
        findings,
        [
            "cases.yaml:3: expected pass, got deny by secrets.env-file",
            "cases.yaml:4: expected deny by mine, got deny by secrets.env-file"
        ]
    );
}

#[test]
fn empty_or_invalid_case_file_is_an_error() {
    for (cases, expected_error) in [
        ("", "no cases"),
        ("- {expect: pass}", "cases.yaml:1: there is no tool call to evaluate"),
        ("- {command: ls}", "`expect` is missing"),
        ("- {command: ls, expect: fine}", "fine"),
        ("- {command: ls, agnet: reviewer, expect: pass}", "agnet"),
    ] {
        let error = run_cases(cases).unwrap_err().to_string();
        assert!(error.contains(expected_error), "{error}");
    }
}
