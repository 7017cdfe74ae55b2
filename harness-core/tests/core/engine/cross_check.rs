use harness_core::host::Output;

use crate::support::{TestProject, assert_contains_all};

fn create_project(section: &str) -> TestProject {
    let gate = "tiers: {tier1: [{name: core, source: core.md}]}\ngates: {block_until_tier1: true}\n";
    let mut project =
        TestProject::with_config(&format!("{section}{gate}"), &[("core.md", "rule")]).with_started_session();
    project.host.answer("count", Output::new(0, " 3\n", ""));
    project.host.answer("heal", Output::new(0, "", ""));
    assert_eq!((project.request_command("ls").context.as_str(), project.count_runs("count")), ("", 0));
    project.report_file_read("core.md");
    project
}

#[test]
fn drift_is_reported_to_model_once() {
    let mut project = create_project(
        "cross_check: {expected_counts: {a: 3, b: 99, c: {command: nope, expected: 1}}, verify_command: count}\n",
    );
    let parts = ["Cross-check: 1/3 passed", "DRIFT: b: expected 99, got 3", "UNRESOLVED DRIFT", "ERROR: c"];
    assert_contains_all(&project.request_command("ls").context, &parts);
    assert_eq!(project.request_command("ls").context, "");
    assert_eq!(project.session.write_back_suggestions.len(), 1);
}

#[test]
fn ineffective_heal_command_is_reported_as_drift() {
    let mut project = create_project(
        "cross_check: {expected_counts: {a: {command: count, expected: 4, auto_heal: on, heal_command: heal}}}\n",
    );
    assert_contains_all(&project.request_command("ls").context, &["DRIFT: a", "SUGGESTED FIX"]);
    assert_eq!((project.count_runs("heal"), project.count_runs("count")), (1, 2));
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 32, ..crate::support::create_seeded_config() })]

    #[test]
    fn auto_heal_without_command_updates_only_expected_value(bom in "\u{feff}?", newline in "\r?\n", comment in "[añ12: ]{0,12}") {
        let config = format!(
            "{bom}# {comment}\ncross_check:\n  expected_counts:\n    a:\n      command: count\n      expected: 12  # {comment}\n      auto_heal: true\n"
        );
        assert_only_expected_is_updated(&config.replace('\n', &newline));
    }
}

fn assert_only_expected_is_updated(section: &str) {
    let mut project = create_project(section);
    let before = project.read_file("startup-config.yaml");
    let verdict = project.request_command("ls");
    assert_contains_all(&verdict.context, &["updated `expected` from 12 to 3"]);
    assert_eq!(project.read_file("startup-config.yaml"), before.replace("expected: 12", "expected: 3"));
    assert_eq!(project.request_stop(), Default::default());
}
