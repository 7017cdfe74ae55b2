use harness_core::config::Config;
use harness_core::drift::Snapshot;
use harness_core::report::Status;
use serde_json::{Value, json};

use super::assert_prefixes;
use crate::support::{TestProject, assert_contains_all};

fn create_project() -> TestProject {
    let config = r"snapshot: s.json, facts: {pets: {files: 'pets/*', each: {pattern: '\w+'}}, all: {files: 'pets/*'}}";
    TestProject::with_drift_config(config, &[("pets/dog", "sit bark"), ("pets/cat", "nap")])
}

fn store_snapshot(project: &TestProject) -> harness_core::Result<Snapshot> {
    Snapshot::from_project(project.as_project(), &project.policy.to_full_config().drift)?
        .write_if_changed(project.as_project())
}

#[test]
fn snapshot_is_sorted_versioned_and_has_one_name_per_line() {
    let project = TestProject::with_drift_config(
        "facts: {b: {files: 'pets/*'}, a: {files: pets/cat}}",
        &[("pets/dog", ""), ("pets/cat", "")],
    );
    assert!(project.check_drift(false).iter().all(|result| result.name != "drift.snapshot"));
    store_snapshot(&project).unwrap();
    let expected = r#"{
  "schema_version": 1,
  "a": {
    "count": 1,
    "names": [
      "cat"
    ]
  },
  "b": {
    "count": 2,
    "names": [
      "cat",
      "dog"
    ]
  }
}
"#;
    assert_eq!(project.read_file(".harness/snapshot.json"), expected);
    assert_eq!(project.get_drift_result("drift.snapshot").0, Status::Pass);
}

#[test]
fn stale_snapshot_reports_differences() {
    let project = create_project();
    assert_prefixes(&project.get_drift_result("drift.snapshot").1, &["s.json: the snapshot is missing"]);
    store_snapshot(&project).unwrap();
    assert_eq!(project.get_drift_result("drift.snapshot"), (Status::Pass, vec![]));
    project.write_file("pets/dog", "sit fetch");
    project.write_file("pets/eel", "swim");
    assert_prefixes(
        &project.get_drift_result("drift.snapshot").1,
        &[
            "s.json:3: the snapshot is stale: `all` gained `eel`;",
            "s.json:10: the snapshot is stale: `pets` gained `eel`;",
            "s.json:10: the snapshot is stale: `pets.dog` gained `fetch` and lost `bark`;",
        ],
    );
    assert_eq!(store_snapshot(&project).unwrap().changes.len(), 3);
    assert_eq!(project.get_drift_result("drift.snapshot").0, Status::Pass);
}

#[test]
fn comparison_ignores_formatting_and_extra_fields_but_checks_counts() {
    let project = create_project();
    let handwritten = "\u{feff}{\"_purpose\": \"x\", \"pets\": {\"count\": 2, \"items\": [{\"name\": \"dog\", \"legs\": 4, \
        \"tricks\": [\"sit\",\"bark\"]},\r\n{\"name\": \"cat\", \"tricks\": [\"nap\"]}]},\r\n\
        \"all\": {\"names\": [\"dog\",\"cat\"], \"count\": 2}, \"schema_version\": 1}";
    project.write_file("s.json", handwritten);
    assert_eq!(project.get_drift_result("drift.snapshot"), (Status::Pass, vec![]));
    assert!(!store_snapshot(&project).unwrap().written);
    assert_eq!(project.read_file("s.json"), handwritten);
    project.write_file("s.json", handwritten.replace("\"count\": 2}", "\"count\": 3}"));
    assert_prefixes(
        &project.get_drift_result("drift.snapshot").1,
        &["s.json:3: the snapshot is stale: `all.count` is 2, not 3"],
    );
}

#[test]
fn non_snapshot_file_is_not_overwritten() {
    let project = create_project();
    for (foreign, cause) in [
        (r#"{"name": "shop"}"#, "no `schema_version`"),
        ("notes", "no `schema_version`"),
        (r#"{"schema_version": 2}"#, "`schema_version` is 2"),
    ] {
        project.write_file("s.json", foreign);
        assert_contains_all(store_snapshot(&project).unwrap_err(), &["s.json", cause]);
        assert_eq!(
            (project.read_file("s.json").as_str(), project.get_drift_result("drift.snapshot").0),
            (foreign, Status::Error)
        );
    }
    project.write_file("s.json", "{\"schema_version\": 1,\n<<<<<<< HEAD\n");
    assert_prefixes(&project.get_drift_result("drift.snapshot").1, &["s.json:2: not valid JSON"]);
    assert!(store_snapshot(&project).unwrap().written);
}

#[test]
fn failing_fact_is_an_error_and_leaves_snapshot_unchanged() {
    let project = create_project();
    let text = store_snapshot(&project).unwrap().text;
    project.write_file("pets/cat", "");
    assert_contains_all(store_snapshot(&project).unwrap_err(), &["pets/cat", "fact `pets`"]);
    assert_eq!((project.read_file("s.json"), project.get_drift_result("drift.snapshot").0), (text, Status::Error));
}

const RUNTIMES: &str = r"snapshot: s.json, facts: {runtimes: {files: '*Test.{java,kt}', name: '(\w+)Test',
    rename: '{}Runtime', each: {pattern: 'Can\.(\w+)'}, set_name: expected_capabilities,
    fields: {module: {path: '^(.+)/src/'}, language: {path: '\.(\w+)$', map: {kt: kotlin}},
    owner: {pattern: '^// (.+)$', default: none}}}}";
const RUNTIME_FILES: [(&str, &str); 2] =
    [("ai/src/KoogTest.kt", "// Ann\r\nCan.TEXT Can.AUDIO"), ("web/src/SpringTest.java", "Can.TEXT")];

#[test]
fn item_has_extra_fields_and_named_set() {
    let project = TestProject::with_drift_config(RUNTIMES, &RUNTIME_FILES);
    store_snapshot(&project).unwrap();
    let expected = json!({"schema_version": 1, "runtimes": {"count": 2, "items": [
        {"name": "KoogRuntime", "language": "kotlin", "module": "ai", "owner": "Ann",
            "expected_capabilities": ["AUDIO", "TEXT"]},
        {"name": "SpringRuntime", "language": "java", "module": "web", "owner": "none",
            "expected_capabilities": ["TEXT"]},
    ]}});
    assert_eq!(project.read_file("s.json").parse::<Value>().unwrap(), expected);
    assert_eq!(project.get_drift_result("drift.snapshot"), (Status::Pass, vec![]));

    project.write_file("ai/src/KoogTest.kt", "// Bob\nCan.TEXT Can.AUDIO");
    assert_prefixes(
        &project.get_drift_result("drift.snapshot").1,
        &["s.json:3: the snapshot is stale: `runtimes.KoogRuntime.owner` is `Bob`, not `Ann`"],
    );
    let snapshot = store_snapshot(&project).unwrap();
    assert_eq!(project.read_file("s.json"), snapshot.text);
}

#[test]
fn existing_snapshot_gains_fields_and_keeps_user_keys() {
    let project = TestProject::with_drift_config(RUNTIMES, &RUNTIME_FILES);
    let item = json!({"name": "SpringRuntime", "names": ["TEXT"], "note": "x"});
    project.write_file("s.json", json!({"schema_version": 1, "runtimes": {"count": 1, "items": [item]}}).to_string());
    store_snapshot(&project).unwrap();
    let snapshot: Value = project.read_file("s.json").parse().unwrap();
    let items = snapshot["runtimes"]["items"].as_array().unwrap();
    let expected = json!({"name": "SpringRuntime", "note": "x", "language": "java", "module": "web", "owner": "none",
        "expected_capabilities": ["TEXT"]});
    assert!(items.contains(&expected), "{items:?}");
    assert_eq!(project.get_drift_result("drift.snapshot"), (Status::Pass, vec![]));
}

#[test]
fn missing_or_invalid_field_is_an_error() {
    let project = TestProject::with_drift_config(&RUNTIMES.replace(", default: none", ""), &RUNTIME_FILES);
    assert_contains_all(
        store_snapshot(&project).unwrap_err(),
        &["web/src/SpringTest.java", "the field `owner` was not found"],
    );
    for (keys, cause) in [
        ("fields: {name: {path: x}}", "`name` cannot name a field"),
        ("fields: {a: {path: x, key: y}}", "the field `a` needs one source"),
        ("set_name: a", "`set_name` has no set to name"),
        ("pattern: x, fields: {a: {path: x}}", "apply where each file is one item"),
    ] {
        let config = format!("drift: {{facts: {{it: {{files: x, {keys}}}}}}}");
        assert_contains_all(Config::parse("config.yaml", &config).unwrap_err(), &["config.yaml:1", cause]);
    }
}
