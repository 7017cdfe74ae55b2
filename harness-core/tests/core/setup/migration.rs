use harness_core::internal::setup::{self, InitRequest, SetupOutcome};
use serde_json::{Value, json};

use super::SETTINGS;
use crate::support::{TestProject, assert_contains_all};

const CONFIG: &str = "tiers:\n  tier1:\n  - name: backlog\n    source: scripts/gen_backlog.sh\n    type: generated\n\
    checks:\n- {name: git-clean, command: git status}\n";
const AUDIT_FILE: &str = "checks/audit-checks.yaml";
const DEFECTIVE_CHECKS: [(&str, &str); 4] = [
    ("no-hardcoded-paths", "grep -c /home config || echo 0"),
    ("cross-check-clean", "python3 hooks/cross_check.py | grep -c x || echo 0"),
    ("smoke-test-passes", "python3 tests/smoke_test.py"),
    ("no-dead-file-paths", "python3 -c 'import yaml, os\nc = 1'"),
];

fn format_audit_file(checks: &[(&str, &str)], other_count: usize) -> String {
    let checks = checks.iter().copied().chain(std::iter::repeat_n(("other", "true"), other_count));
    checks.fold("checks:\n".into(), |text, (name, command)| {
        format!("{text}  - name: {name}\n    command: \"{command}\"\n\n")
    })
}

fn migrate_project(events: &[&str], files: &[(&str, &str)]) -> (TestProject, SetupOutcome) {
    let group =
        json!([{"hooks": [{"type": "command", "command": "python3 .claude/hooks/gate_check.py", "timeout": 5000}]}]);
    let hooks: Value = events.iter().map(|event| (*event, group.clone())).collect();
    let project = TestProject::new(files);
    project.write_file(SETTINGS, json!({"hooks": hooks}).to_string());
    let outcome = setup::init(project.as_project(), &InitRequest::default()).unwrap();
    assert!(!setup::init(project.as_project(), &InitRequest::default()).unwrap().has_changes());
    (project, outcome)
}

#[test]
fn migration_keeps_the_level_of_the_legacy_hooks() {
    for (events, expected) in [
        (&["SessionStart"][..], [false, false]),
        (&["SessionStart", "PreToolUse"], [true, false]),
        (&["SessionStart", "PreToolUse", "Stop"], [true, true]),
    ] {
        let registered = migrate_project(events, &[("startup-config.yaml", CONFIG)]).0.list_hook_events();
        assert_eq!(["PreToolUse", "Stop"].map(|event| registered.iter().any(|name| name == event)), expected);
    }
}

#[test]
fn generated_config_does_not_override_the_rows_of_a_legacy_database() {
    let (project, _) = migrate_project(&["SessionStart", "Stop"], &[("project.db", "CREATE TABLE session_summaries")]);
    let config = project.read_file("startup-config.yaml");
    assert!(config.contains("project.db") && !config.contains("gates:") && !config.contains("stop:"), "{config}");
}

#[test]
fn defects_are_repaired_in_unmodified_files() {
    let audit = format_audit_file(&DEFECTIVE_CHECKS, 13);
    let (project, _) = migrate_project(&["Stop"], &[("startup-config.yaml", CONFIG), (AUDIT_FILE, &audit)]);
    assert_eq!(project.load_config().tiers.tier1[0].kind.as_str(), "backlog");
    let expected = format_audit_file(&[("no-hardcoded-paths", "grep -c /home config || true")], 13);
    assert_eq!(project.read_file(AUDIT_FILE), expected);
}

#[test]
fn defects_are_named_in_modified_files() {
    let config = CONFIG.replace("checks:", "  tier2: [{name: db, source: db.md, triggers: [databas]}]\nchecks:");
    let audit = format_audit_file(&DEFECTIVE_CHECKS, 14);
    let (project, outcome) = migrate_project(&["Stop"], &[("startup-config.yaml", &config), (AUDIT_FILE, &audit)]);
    assert_eq!((project.read_file("startup-config.yaml"), project.read_file(AUDIT_FILE)), (config, audit));
    assert_contains_all(outcome.notes.concat(), &DEFECTIVE_CHECKS.map(|(name, _)| name));
    assert_contains_all(outcome.notes.concat(), &["startup-config.yaml:3: scripts/gen_backlog.sh", "databas"]);
}
