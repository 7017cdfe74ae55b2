use harness_core::report::render::{Format, render_report};
use harness_core::report::{CheckResult, Finding, Report, Status};
use serde_json::{Value, json};

use crate::support::{TestProject, assert_contains_all};

fn create_report() -> Report {
    Report::new(vec![
        CheckResult::fail_on_findings("clean", Vec::new()).with_detail("saw 3").in_section("a"),
        CheckResult::fail_on_findings(
            "x: <y>, z",
            vec![Finding::with_location("a b.rs", 2, "100% \x1b[2J\n::error::\"no\" & so")],
        )
        .in_section("b"),
        CheckResult::new("idle", Status::Unchecked, Vec::new()).with_detail("no reviewer").in_section("b"),
    ])
}

fn render_results(report: &Report, format: Format, verbose: bool) -> String {
    let project = TestProject::new(&[]);
    project.host.put("/.git/HEAD", "");
    project.host.put("/shop/a b.rs", "one\n  DB_PASSWORD=dummy-walrus-1\n");
    project.host.put("/home/key", "private");
    project.host.create_symlink("/shop/link", "/home/key");
    render_report(project.as_project(), report, format, verbose)
}

#[test]
fn text_format_has_excerpts_and_counts_and_escapes_control_characters() {
    let text = render_results(&create_report(), Format::Text, false);
    assert_contains_all(
        &text,
        &["[UNCHECKED]", "no reviewer", "DB_PASSWORD=[REDACTED]", "b: 0 passed, 1 failed, 1 unchecked"],
    );
    assert!(!text.contains("\x1b[2J") && !text.contains("saw 3"));
    assert_contains_all(render_results(&create_report(), Format::Text, true), &["saw 3"]);
}

#[test]
fn text_format_omits_detail_that_duplicates_finding() {
    let report =
        Report::new(vec![CheckResult::fail_on_findings("up", vec![Finding::new("refused")]).with_detail("refused")]);
    assert_eq!(render_results(&report, Format::Text, true).matches("refused").count(), 1);
}

#[test]
fn excerpts_exclude_external_files_and_long_lists_are_truncated() {
    let outside = [Finding::with_location("link", 1, "no"), Finding::with_location("../home/key", 1, "no")];
    let report =
        Report::new(vec![CheckResult::fail_on_findings("many", outside.iter().cycle().take(5000).cloned().collect())]);
    assert_contains_all(render_results(&report, Format::Text, false), &["and 4950 more findings"]);
    let all = render_results(&report, Format::Text, true);
    assert!(all.lines().count() > 5000 && !all.contains("private"));
}

#[test]
fn github_annotations_are_single_line_and_relative_to_repository_root() {
    let expected = "::error title=x%3A <y>%2C z,file=shop/a b.rs,line=2::100%25 \\u{1b}[2J%0A::error::\"no\" & so\n\
        ::notice title=idle::no reviewer\n1 passed, 1 failed, 1 unchecked\n";
    assert_eq!(render_results(&create_report(), Format::Github, false), expected);
}

#[test]
fn junit_format_has_counts_and_escapes_xml() {
    let parts =
        [r#"tests="3" skipped="1" failures="1" errors="0""#, r#"name="x: &lt;y&gt;, z""#, "&quot;no&quot; &amp; so"];
    assert_contains_all(render_results(&create_report(), Format::Junit, false), &parts);
}

#[test]
fn sarif_results_have_locations_and_json_round_trips() {
    let log: Value = serde_json::from_str(&render_results(&create_report(), Format::Sarif, false)).unwrap();
    let get_location = |index: usize| log["runs"][0]["results"][index]["locations"][0]["physicalLocation"].clone();
    assert_eq!(get_location(0), json!({"artifactLocation": {"uri": "shop/a%20b.rs"}, "region": {"startLine": 2}}));
    assert_eq!(get_location(1), json!({"artifactLocation": {"uri": "shop"}}));
    assert_eq!(
        serde_json::from_str::<Report>(&render_results(&create_report(), Format::Json, false)).unwrap(),
        create_report()
    );
}

fn create_large_report() -> Report {
    let findings = (1..=30_000).map(|line| Finding::with_location("a b.rs", line, "##[error] no")).collect();
    let mut last = CheckResult::fail_on_findings("last", vec![Finding::new("also no")]);
    last.description = "Names are short".into();
    let warning = CheckResult::warn_on_findings("optional", vec![Finding::new("maybe")]);
    Report::new(vec![warning, CheckResult::fail_on_findings("many", findings), last])
}

#[test]
fn sarif_keeps_the_most_severe_results_of_each_check_within_the_limit() {
    let log: Value = serde_json::from_str(&render_results(&create_large_report(), Format::Sarif, false)).unwrap();
    let run = &log["runs"][0];
    let results = run["results"].as_array().unwrap();
    assert_eq!((results.len(), &results[1]["ruleId"]), (5000, &json!("last")));
    assert!(results.iter().all(|result| result["partialFingerprints"]["primaryLocationLineHash"].is_string()));
    assert_eq!(run["tool"]["driver"]["rules"][0]["help"]["text"], "Names are short");
    assert_contains_all(run["invocations"][0].to_string(), &["25002 more findings", "25001 of many", "1 of optional"]);
}

#[test]
fn sarif_fingerprint_is_the_line_hash_of_code_scanning() {
    let get_fingerprint = |source: &str, line: u32| {
        let project = TestProject::new(&[("a.rs", source)]);
        let report =
            Report::new(vec![CheckResult::fail_on_findings("x", vec![Finding::with_location("a.rs", line, "no")])]);
        let log: Value =
            serde_json::from_str(&render_report(project.as_project(), &report, Format::Sarif, false)).unwrap();
        log["runs"][0]["results"][0]["partialFingerprints"]["primaryLocationLineHash"].clone()
    };
    assert_eq!(get_fingerprint("", 1), "c129715d7a2bc9a3:1");
    assert_eq!(get_fingerprint("one\ntwo\n", 2), get_fingerprint("zero\r\none\r\n  two\r\n", 3));
    assert_ne!(get_fingerprint("one\ntwo\n", 2), get_fingerprint("one\ntwo\n", 1));
}

#[test]
fn annotations_stay_within_the_limit_of_each_level_and_count_the_rest() {
    let output = render_results(&create_large_report(), Format::Github, false);
    let count_lines = |prefix: &str| output.lines().filter(|line| line.starts_with(prefix)).count();
    assert_eq!([count_lines("::error"), count_lines("::warning"), count_lines("- many: ")], [10, 1, 500]);
    assert_contains_all(&output, &["::error title=last::", "29992 more findings"]);
    assert!(output.lines().all(|line| line.starts_with("::") || !line.contains("##[")));
}
