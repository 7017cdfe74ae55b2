//! The backlog, the drift snapshot and a store's rows.

use harness_core::drift::Snapshot;
use harness_core::internal::continuity::store::{self, BacklogChange, NewTask, StoreContents, TaskUpdate, files};
use proptest::prelude::*;
use serde_json::json;

use super::{arbitrary_prose, arbitrary_style, assert_only_inserted, create_quick_config};
use crate::support::{TestProject, assert_contains_all};

/// JSON values that parsing and serializing would change.
const JSON_VALUE: &str = r#"[1-9][0-9]{22}|1\.[0-9]0|1E[0-9]|null|"caf\\u00e9\\/"|\{ "z":1,"a" : \[ \] \}|\[ "x" \]"#;

fn add_task(project: &TestProject) -> harness_core::Result<Option<String>> {
    BacklogChange::Add(NewTask { item: "New".into(), ..NewTask::default() })
        .apply_to_file(project.as_project(), "backlog.json")
}

fn write_snapshot(project: &TestProject) -> harness_core::Result<Snapshot> {
    Snapshot::from_project(project.as_project(), &project.policy.to_full_config().drift)?
        .write_if_changed(project.as_project())
}

fn create_snapshot_project(snapshot: &str) -> TestProject {
    let config = r"drift: {snapshot: s.json, facts: {pets: {files: 'pets/*', each: {pattern: '\w+'}}}}";
    TestProject::with_config(config, &[("pets/dog", "sit swim"), ("s.json", snapshot)])
}

#[test]
fn backlog_that_cannot_be_edited_in_place_is_rejected() {
    for (content, cause) in [
        (&b"{\"tasks\": [{\"item\": \"Caf\xe9\"}]}"[..], "not UTF-8"),
        (br#"{"tasks": [{"item": "a"}], "tasks": []}"#, "`tasks` twice"),
    ] {
        let project = TestProject::new(&[]);
        project.write_file("backlog.json", content);
        assert_contains_all(add_task(&project).unwrap_err(), &["backlog.json", cause]);
        assert_eq!(project.as_project().read("backlog.json").unwrap(), content);
    }
}

#[test]
fn import_rejects_files_that_it_would_damage() {
    for (file, content, cause) in [
        ("core.md", &b"Caf\xe9"[..], "not UTF-8"),
        ("backlog.json", b"{\"tasks\": [{\"item\": \"Caf\xe9\"}]}", "not UTF-8"),
        ("backlog.json", br#"{"tasks": [{"item": "a", "ticket": 12345678901234567890123}]}"#, "64 bits"),
    ] {
        let project =
            TestProject::with_config("tiers: {tier1: [{name: core, source: core.md}]}", &[("core.md", "Café")]);
        assert_eq!(files::read(project.as_project()).unwrap().rows("rules")[0]["content"], "Café");
        project.write_file(file, content);
        assert_contains_all(files::read(project.as_project()).unwrap_err(), &[file, cause]);
    }
}

#[test]
fn corrupt_snapshot_with_user_keys_is_not_replaced() {
    let text = "{\"schema_version\": 1,\n<<<<<<< HEAD\n\"owner\": \"QA\"";
    let project = create_snapshot_project(text);
    assert_contains_all(write_snapshot(&project).unwrap_err(), &["s.json", "`owner`"]);
    assert_eq!(project.read_file("s.json"), text);
}

#[test]
fn snapshot_with_user_keys_gains_and_loses_facts_and_items() {
    let project = create_snapshot_project(
        "{\n  \"schema_version\": 1,\n  \"owner\": \"QA\",\n  \"old\": {\"count\": 0, \"names\": []}\n}\n",
    );
    write_snapshot(&project).unwrap();
    assert_contains_all(
        project.read_file("s.json"),
        &["\"owner\": \"QA\"", "\n          \"sit\",\n          \"swim\"\n"],
    );
    harness_core::host::Host::remove(&project.host, "/shop/pets/dog").unwrap();
    project.write_file("pets/cat", "nap");
    write_snapshot(&project).unwrap();
    let expected =
        json!({"schema_version": 1, "owner": "QA", "pets": {"count": 1, "items": [{"name": "cat", "names": ["nap"]}]}});
    assert_eq!(serde_json::from_str::<serde_json::Value>(&project.read_file("s.json")).unwrap(), expected);
}

proptest! {
    #![proptest_config(create_quick_config())]

    #[test]
    fn backlog_changes_only_the_task(style in arbitrary_style(), value in JSON_VALUE) {
        let format_file = |priority| style.format_text(&format!(
            "{{\n\t\"team\" : {value},\n\t\"tasks\": [\n\t\t{{\"ticket\": {value}, \"item\": \"Café\", \"id\": 1, \"priority\": {priority}}}\n\t],\n\t\"version\": 1\n}}"
        ));
        let project = TestProject::new(&[("backlog.json", &format_file(3))]);
        let update = BacklogChange::Update(TaskUpdate { id: "1".into(), priority: Some(1), status: None });
        update.apply_to_file(project.as_project(), "backlog.json").unwrap();
        prop_assert_eq!(project.read_file("backlog.json"), format_file(1));
        prop_assert_eq!(add_task(&project).unwrap().unwrap(), "2");
        assert_only_inserted(&format_file(1), &project.read_file("backlog.json"));
    }

    #[test]
    fn snapshot_changes_only_the_facts(style in arbitrary_style(), value in JSON_VALUE, set_key in "names|tricks") {
        let format_file = |tricks| style.format_text(&format!(
            "{{\"schema_version\": 1, \"owner\" : {value},\n\"pets\": {{\"note\": {value}, \"count\": 1,\n\
             \"items\": [{{\"name\": \"dog\", \"extra\": {value}, \"{set_key}\": [{tricks}]}}]}}}}\n"
        ));
        let project = create_snapshot_project(&format_file("\"sit\""));
        prop_assert_eq!(write_snapshot(&project).unwrap().changes, ["`pets.dog` gained `swim`"]);
        prop_assert_eq!(project.read_file("s.json"), format_file("\"sit\", \"swim\""));
        prop_assert!(!write_snapshot(&project).unwrap().written);
    }

    #[test]
    fn import_changes_only_cells_edited_in_the_files(cells in prop::collection::vec([0..3, 0..3], 4)) {
        // Each cell is 0 in the export, and has one value in the files and one in the database.
        let create_rows = |values: Vec<i32>| -> Vec<_> {
            values.chunks(2).zip(["a", "b"]).map(|(row, name)| store::into_row(json!({"name": name, "content": row[0], "tier": row[1]}))).collect()
        };
        let select_rows = |select: fn(&[i32; 2]) -> i32| create_rows(cells.iter().map(select).collect());
        let merged = files::rebase_rows("rules", &select_rows(|_| 0), &select_rows(|cell| cell[0]), &select_rows(|cell| cell[1]));
        if cells.iter().any(|cell| cell[0] * cell[1] == 2) {
            assert_contains_all(merged.unwrap_err(), &["changed in the database"]);
        } else {
            prop_assert_eq!(merged.unwrap(), select_rows(|cell| cell[0].max(cell[1])));
        }
    }

    #[test]
    fn export_keeps_the_rule_files_and_tasks_of_the_project(style in arbitrary_style(), prose in arbitrary_prose(), value in JSON_VALUE) {
        let (rule, field) = (style.format_text(&prose), format!("\"ticket\" : {value}"));
        let project_files = [("core.md", &*rule), ("backlog.json", &format!("{{\"tasks\": [{{\"item\": \"Own\", {field}}}]}}"))];
        let project = TestProject::with_config("tiers: {tier1: [{name: core, source: core.md}]}", &project_files);
        let mut contents = StoreContents::default();
        contents.rows_mut("rules").push(store::into_row(json!({"name": "core", "category": "core", "content": "Old.", "tier": 1})));
        contents.rows_mut("backlog").push(store::into_row(json!({"id": 1, "item": "Stored"})));
        let export = |replace| files::merge_into_project(project.as_project(), &contents, None, replace);
        assert_contains_all(export(false).unwrap_err(), &["--replace"]);
        export(true).unwrap();
        prop_assert_eq!(project.read_file("core.md"), rule);
        assert_contains_all(project.read_file("backlog.json"), &["Stored", &field]);
    }
}
