//! A database with the schema of the legacy Python hooks, selected only by `AGENT_DB_PATH`.

use serde_json::{Value, json};

use super::{execute_sqlite, get_model_text, get_rule_file_paths, is_denied};
use crate::support::{HARNESS, Sandbox, assert_contains_all, run};

/// The legacy schema: no version, no facts table, and one user-defined column and table.
pub const DATABASE: &str = "
    CREATE TABLE rules (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, content TEXT NOT NULL,
        category TEXT DEFAULT 'general', tier INTEGER DEFAULT 1, triggers TEXT, active INTEGER DEFAULT 1,
        created_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP, updated_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP, owner TEXT);
    CREATE TABLE config (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE session_summaries (id INTEGER PRIMARY KEY AUTOINCREMENT, topic TEXT, completed_items TEXT,
        next_items TEXT, session_date DATE DEFAULT CURRENT_DATE, duration_minutes INTEGER, prompt_count INTEGER);
    CREATE TABLE \"our notes\" (note TEXT, weight REAL, picture BLOB);
    INSERT INTO rules (id, name, content, owner) VALUES (4, 'tests', 'Test before you stop. \u{1F9AD}', 'QA');
    INSERT INTO rules (name, content, tier, triggers) VALUES ('../up', 'It''s \"quoted\"\r\n', 2, '[\"deploy\"]');
    INSERT INTO rules (name, content, active) VALUES ('retired', 'Use tabs.', 0);
    INSERT INTO config VALUES ('gates.block_until_tier1', 'true'), ('stop.require_clean_repos', 'true'),
        ('stop.require_session_summary', 'true');
    INSERT INTO session_summaries (topic, next_items, session_date) VALUES ('Carts', '[\"Coupons\"]', '2020-01-01');
    INSERT INTO \"our notes\" VALUES ('same', 0.5, x'00ff'), ('same', 0.5, x'00ff'), (NULL, NULL, NULL);";

#[test]
fn legacy_database_works_without_config() {
    let sandbox = Sandbox::with_git_repo(&[]);
    let file = sandbox.path("project.db");
    execute_sqlite(&file, DATABASE);
    sandbox.commit_all();
    let query_user_rows =
        || execute_sqlite(&file, "SELECT id, name, content, owner FROM rules; SELECT * FROM \"our notes\"");
    let before = query_user_rows();
    let hook = |event: &str, fields: Value| {
        run(
            sandbox.build_hook_command().env("AGENT_DB_PATH", "project.db"),
            sandbox.build_payload(event, fields).to_string(),
        )
        .ok()
        .json()
    };

    let started = hook("SessionStart", json!({"source": "startup"}));
    let tier1: String = get_rule_file_paths(&started).iter().map(|file| sandbox.read(file)).collect();
    assert_contains_all(tier1, &["Test before you stop.", "Topic: Carts", "Coupons"]);
    assert!(is_denied(&hook("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "ls"}}))));
    assert!(sandbox.send_pre_shell("ls").is_null());

    assert_contains_all(get_model_text(&hook("Stop", json!({}))), &["No session summary"]);
    execute_sqlite(&file, "INSERT INTO session_summaries (topic) VALUES ('By hand')");
    // The tracked database file has changed, but that is not attributed to the session.
    assert!(hook("Stop", json!({})).is_null());
    sandbox.write("project.dbx", "");
    assert_contains_all(get_model_text(&hook("Stop", json!({}))), &["Uncommitted changes: project.dbx."]);
    assert_eq!(query_user_rows(), before);
    assert_eq!(execute_sqlite(&file, "SELECT version FROM harness_migrations"), "1\n2");
}

#[test]
fn init_adopts_legacy_database_but_not_unrelated_database() {
    for (schema, is_adopted) in [(DATABASE, true), ("CREATE TABLE orders (id)", false)] {
        let sandbox = Sandbox::new(&[]);
        execute_sqlite(&sandbox.path("project.db"), schema);
        sandbox.run_harness(&["init", "-y"]).ok();
        let started = get_model_text(&sandbox.send_event("SessionStart", json!({"source": "startup"})));
        assert_eq!(
            (started.contains("Test before you stop."), started.contains("Core rules")),
            (is_adopted, !is_adopted)
        );
    }
}

#[test]
fn unrelated_or_newer_database_is_rejected_unchanged() {
    let sandbox = Sandbox::new(&[("notes.db", "Plain text, long enough to have a header.")]);
    let get_sync_error =
        |file: &str| run(sandbox.build_command(HARNESS).env("AGENT_DB_PATH", file).args(["store", "sync"]), "").stderr;
    assert_contains_all(get_sync_error("notes.db"), &["notes.db", "not a database"]);
    assert_contains_all(get_sync_error("absent.db"), &["harness store init"]);
    execute_sqlite(&sandbox.path("shop.db"), "CREATE TABLE orders (id)");
    assert_contains_all(get_sync_error("shop.db"), &["no `rules` table"]);
    assert_eq!(execute_sqlite(&sandbox.path("shop.db"), "SELECT name FROM sqlite_master"), "orders");
    sandbox.run_harness(&["store", "init", "new.db"]).ok();
    execute_sqlite(&sandbox.path("new.db"), "INSERT INTO harness_migrations (version) VALUES (3)");
    assert_contains_all(get_sync_error("new.db"), &["version 3", "upgrade"]);
}

#[test]
fn init_keeps_the_level_and_settings_of_a_legacy_install() {
    let group = json!([{"hooks": [{"type": "command", "command": "python3 hooks/on_stop.py", "timeout": 10000}]}]);
    for (event, has_stop_hook) in [("SessionStart", false), ("Stop", true)] {
        let sandbox =
            Sandbox::with_git_repo(&[(".claude/settings.json", &json!({"hooks": {event: group}}).to_string())]);
        let rows = "UPDATE config SET value = 'false' WHERE key <> 'stop.require_clean_repos'";
        execute_sqlite(&sandbox.path("project.db"), &format!("{DATABASE} {rows}"));
        sandbox.run_harness(&["init", "-y"]).ok();
        sandbox.commit_all();
        assert_eq!(sandbox.read(".claude/settings.json").contains("\"Stop\""), has_stop_hook);
        sandbox.send_event("SessionStart", json!({"source": "startup"}));
        assert!(!is_denied(&sandbox.send_pre_shell("ls")));
        assert!(sandbox.send_event("Stop", json!({})).is_null());
        sandbox.write("new.txt", "");
        assert_contains_all(get_model_text(&sandbox.send_event("Stop", json!({}))), &["Uncommitted changes"]);
    }
}
