//! The engine skips unnecessary git calls and file writes.

use harness_core::event::StartSource;
use harness_core::host::Host;
use harness_core::verdict::Decision;

use crate::support::{TestProject, assert_contains_all};

fn create_guarded_project(condition: &str, files: &[(&str, &str)]) -> TestProject {
    TestProject::with_config(&format!("guards: {{rules: [{{name: ours, {condition}}}]}}"), files).with_started_session()
}

#[test]
fn git_is_not_invoked_unless_a_rule_protects_files() {
    let cases = [
        ("command: npm install", false),
        ("read: data/**", false),
        ("write: vendor/**, action: warn", false),
        ("write: vendor/**, content: TODO", true),
        ("write: vendor/**, content: TODO, action: warn", false),
        ("write: vendor/**, action: ask", true),
        ("write: vendor/**, read: data/**", true),
    ];
    for (condition, protects) in cases {
        let mut in_repository = create_guarded_project(condition, &[(".git/HEAD", "")]);
        in_repository.request_stop();
        assert_eq!(!in_repository.host.executed_commands().is_empty(), protects, "{condition}");

        let mut project = create_guarded_project(condition, &[]);
        project.host.put("/shop/vendor/zed.c", "TODO");
        assert_eq!(project.request_stop().decision == Decision::BlockStop, protects, "{condition}");
    }
}

#[test]
fn manifest_is_rewritten_only_when_changed() {
    const MANIFEST: &str = ".harness/state/sessions/s1/manifest.json";
    let mut project =
        TestProject::with_config("tiers: {tier1: [{name: core, source: core.md}]}", &[("core.md", "One.\n")])
            .with_started_session();
    let get_modified_time = |project: &TestProject| project.host.stat(&format!("/shop/{MANIFEST}")).unwrap().modified;
    let first = get_modified_time(&project);
    project.host.advance_clock(60);
    project.start_session(StartSource::Compact);
    assert_eq!(get_modified_time(&project), first);

    project.host.put("/shop/core.md", "One.\nTwo.\n");
    project.start_session(StartSource::Compact);
    assert_ne!(get_modified_time(&project), first);
    assert_contains_all(project.read_file(MANIFEST), &["\"lines\": 2"]);
}
