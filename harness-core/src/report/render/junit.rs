//! A report as JUnit XML: a suite for each section and a case for each result.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{collect_findings, escape_control_chars, group_by_section};
use crate::report::{CheckResult, Report, Status};

pub(super) fn render_xml(report: &Report) -> String {
    let mut xml_report = quick_junit::Report::new("harness");
    for (section, results) in group_by_section(report) {
        let name = escape_lines(if section.is_empty() { "harness" } else { section });
        let mut suite = TestSuite::new(&name);
        suite.add_test_cases(results.iter().map(|result| build_test_case(&name, result)));
        xml_report.add_test_suite(suite);
    }
    // Writing valid UTF-8 to memory cannot fail.
    xml_report.to_string().unwrap_or_default()
}

fn build_test_case(suite_name: &str, result: &CheckResult) -> TestCase {
    let status = match result.status {
        Status::Fail if result.is_blocking() => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Error if result.is_blocking() => TestCaseStatus::non_success(NonSuccessKind::Error),
        Status::Unchecked => TestCaseStatus::skipped(),
        // An advisory failure does not fail the report.
        _ => TestCaseStatus::success(),
    };
    let mut case = TestCase::new(escape_lines(&result.name), status);
    case.set_classname(suite_name);
    let messages: Vec<_> = collect_findings(result).iter().map(|finding| escape_lines(&finding.to_string())).collect();
    match (messages.first(), &mut case.status) {
        (None, _) => {}
        (Some(_), TestCaseStatus::Success { .. }) => _ = case.set_system_out(messages.join("\n")),
        (Some(first), status) => _ = status.set_message(first).set_description(messages.join("\n")),
    }
    case
}

/// Makes control characters visible; quick-junit would delete them.
fn escape_lines(text: &str) -> String {
    text.lines().map(escape_control_chars).collect::<Vec<_>>().join("\n")
}
