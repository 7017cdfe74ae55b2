//! Import and export between the three store backends.

use super::{CONFIG, RULES, execute_sqlite, for_each_backend, get_model_text, python};
use crate::support::{HARNESS, Sandbox, assert_contains_all, run};

fn dump_tables(file: &str) -> String {
    let tables = ["rules", "config ORDER BY key", "session_summaries", "backlog", "\"our notes\""];
    let columns = |table: &str| {
        if table == "rules" { "id, name, content, tier, triggers, active, created_at, owner" } else { "*" }
    };
    tables.map(|table| execute_sqlite(file, &format!("SELECT {} FROM {table}", columns(table)))).join("\n")
}

#[test]
fn round_trip_through_database_and_directory_is_lossless() {
    for_each_backend(|project| {
        let [old, new] = ["old.db", "new.db"].map(|name| project.path(name));
        execute_sqlite(&old, python::DATABASE);
        project.send_session_start();
        for _ in 0..2 {
            project.run_harness(&["store", "import", "old.db"]).ok();
        }
        project.run_harness(&["store", "export", "../copy"]).ok();
        assert_eq!(project.read("../copy/rules/tests.md"), "Test before you stop. \u{1F9AD}");
        project.run_harness(&["--dir", "../copy", "store", "export", &new]).ok();
        assert_eq!(dump_tables(&new), dump_tables(&old));
        assert_eq!(execute_sqlite(&new, "SELECT record FROM harness_records"), project.read_local_records().concat());
        // The ID sequence continues after the imported rows.
        assert_eq!(project.execute_sql("INSERT INTO rules (name, content) VALUES ('next', '') RETURNING id"), "7");
    });
}

#[test]
fn project_migrates_from_files_to_database_and_back() {
    let config = "tiers: {tier1: [{name: core, source: docs/core.md}], tier2: [{name: db, source: db.md, paths: ['db/**']}]}\n\
                  checks: [{name: build, command: 'echo built', timeout: 9}]\ngates: {delivery: inline}";
    for_each_backend(|project| {
        let backlog = r#"{"tasks": [{"id": "T-1", "item": "Ship", "priority": "high", "owner": "QA"}]}"#;
        let files =
            [(CONFIG, config), ("docs/core.md", "Be brief.\r\n"), ("db.md", "No drops."), ("backlog.json", backlog)];
        let source = Sandbox::new(&files);
        project.run_harness(&["store", "import", &source.path("")]).ok();
        project.approve_all();
        assert_contains_all(get_model_text(&project.send_session_start()), &["1 OK", "Be brief.", "Ship"]);

        assert_contains_all(project.run_harness(&["store", "export"]).stderr, &["--replace"]);
        project.run_harness(&["store", "export", "--replace"]).ok();
        assert_eq!([project.read("docs/core.md"), project.read("db.md")], ["Be brief.\r\n", "No drops."]);
        assert_contains_all(project.read(CONFIG), &["timeout: 9", "db/**", "inline"]);
        assert_contains_all(project.read("backlog.json"), &["T-1", "high", "QA"]);
        assert_contains_all(get_model_text(&project.send_session_start()), &["STARTUP: 1 OK", "Be brief.", "Ship"]);
    });
}

#[test]
fn edited_export_updates_database_only_with_replace() {
    for_each_backend(|project| {
        project.execute_sql(RULES);
        project.run_harness(&["store", "export", "../copy"]).ok();
        project.write("../copy/rules/tests.md", "Lint too.");
        let stored = || project.execute_sql("SELECT content, category FROM rules WHERE name = 'tests'");
        assert_contains_all(project.run_harness(&["store", "import", "../copy"]).stderr, &["`tests`", "--replace"]);
        assert_eq!(stored(), "Test before you stop.|core");
        project.run_harness(&["store", "import", "../copy", "--replace"]).ok();
        assert_eq!(stored(), "Lint too.|core");
        assert_eq!(project.execute_sql("SELECT count(*) FROM rules"), "3");
    });
}

#[test]
fn import_from_invalid_source_is_rejected() {
    let sandbox = Sandbox::new(&[]);
    assert_contains_all(sandbox.run_harness(&["store", "import"]).stderr, &["no database"]);
    sandbox.run_harness(&["store", "init"]).ok();
    let import = |source| {
        run(sandbox.build_command(HARNESS).env("AGENT_DB_PATH", "project.db").args(["store", "import", source]), "")
    };
    for (source, cause) in [("typo", "no config"), ("typo.db", "no such database"), ("project.db", "the same store")] {
        assert_contains_all(import(source).stderr, &[cause]);
    }
}

#[test]
fn export_preserves_existing_project_file_content() {
    for_each_backend(|project| {
        project.write_config(
            "tiers: {tier1: [{name: core, source: core.md}]}\nstop: {max_retries: 7}\ngates: {delivery: inline}",
        );
        project.write("core.md", "Old.");
        project.run_harness(&["store", "import"]).ok();
        project.execute_sql("INSERT INTO rules (name, content) VALUES ('stored', 'From a row.')");
        project.run_harness(&["backlog", "add", "In a row"]).ok();
        project.write("core.md", "Newer.");
        project.write(CONFIG, project.read(CONFIG).replace("retries: 7", "retries: 2"));
        project.write("backlog.json", r#"{"tasks": [{"id": 1, "item": "In the file"}]}"#);

        project.run_harness(&["store", "export", "--replace"]).ok();
        assert_contains_all(project.read(CONFIG), &["max_retries: 2"]);
        assert_contains_all(get_model_text(&project.send_session_start()), &["STARTUP:", "Newer.", "From a row."]);
        assert_contains_all(
            project.run_harness(&["backlog"]).ok().stdout,
            &["1  [task] In a row", "2  [task] In the file"],
        );
    });
}

#[test]
fn import_applies_only_edits_and_stops_at_a_conflict() {
    for_each_backend(|project| {
        project.execute_sql(RULES);
        project.run_harness(&["backlog", "add", "Ship"]).ok();
        project.run_harness(&["store", "export", "../copy"]).ok();
        project.execute_sql("UPDATE backlog SET status = 'completed'");
        project.execute_sql("UPDATE rules SET content = 'Newer.' WHERE name = 'release'");
        project.execute_sql("DELETE FROM rules WHERE name = 'retired'");
        let import = || project.run_harness(&["store", "import", "../copy", "--replace"]);
        let read_rules = || project.execute_sql("SELECT content FROM rules ORDER BY name");
        for content in ["Lint too.", "Lint first."] {
            project.write("../copy/rules/tests.md", content);
            import().ok();
            assert_eq!(read_rules(), format!("Newer.\n{content}"));
            assert_eq!(project.execute_sql("SELECT status FROM backlog"), "completed");
        }
        project.write("../copy/rules/tests.md", "Not applied.");
        project.write("../copy/rules/release.md", "Conflicting.");
        assert_contains_all(import().stderr, &["`release`", "`content`", "changed in the database"]);
        assert_eq!(read_rules(), "Newer.\nLint first.");
    });
}

#[test]
fn import_updates_a_task_whose_item_was_edited() {
    for_each_backend(|project| {
        project.run_harness(&["backlog", "add", "Fix typo"]).ok();
        project.run_harness(&["backlog", "add", "Ship"]).ok();
        project.run_harness(&["store", "export", "../copy"]).ok();
        project.run_harness(&["backlog", "done", "1"]).ok();
        project.run_harness(&["backlog", "add", "Newer"]).ok();
        for (old_item, new_item) in [("Fix typo", "Fix the title"), ("Fix the title", "Fix the heading")] {
            project.write("../copy/backlog.json", project.read("../copy/backlog.json").replace(old_item, new_item));
            project.run_harness(&["store", "import", "../copy", "--replace"]).ok();
            assert_eq!(
                project.execute_sql("SELECT item, status FROM backlog ORDER BY id"),
                format!("{new_item}|completed\nShip|active\nNewer|active")
            );
        }
        // The ids of a directory that is not an export are unrelated to those of the database.
        project.write("../other/backlog.json", r#"{"tasks": [{"id": 2, "item": "Unrelated"}]}"#);
        project.run_harness(&["store", "import", "../other", "--replace"]).ok();
        assert_eq!(project.execute_sql("SELECT item FROM backlog WHERE id > 1 ORDER BY id"), "Ship\nNewer\nUnrelated");
    });
}
