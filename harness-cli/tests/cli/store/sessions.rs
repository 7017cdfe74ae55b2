//! The rules, checks and settings that a session loads from the store.

use serde_json::json;

use super::{RULES, TestProject, for_each_backend, get_model_text, get_rule_file_paths, is_denied};
use crate::support::assert_contains_all;

fn read_rule_files(project: &TestProject<'_>, files: &[String]) -> String {
    let read = |file: &String| {
        let page = json!({"type": "text", "file": {"startLine": 1, "numLines": 1000}});
        project.send_event(
            "PostToolUse",
            json!({"tool_name": "Read", "tool_input": {"file_path": file}, "tool_response": page}),
        );
        project.read(file)
    };
    files.iter().map(read).collect()
}

#[test]
fn rules_checks_settings_and_backlog_are_loaded_from_store() {
    for_each_backend(|project| {
        project.execute_sql(RULES);
        project.execute_sql("INSERT INTO checks (name, command) VALUES ('quiet', 'true'), ('loud', 'echo oops')");
        project.execute_sql("INSERT INTO backlog (item, priority) VALUES ('Fix the cart', 1)");
        project.insert_setting("gates", json!({"block_until_tier1": true, "tier2_keyword_scan": true}));
        project.approve_all();

        let started = project.send_session_start();
        assert!(get_model_text(&started).starts_with("STARTUP (DB): 1 OK, 1 FAIL"), "{started}");
        assert!(is_denied(&project.send_pre_shell("ls")));
        let tier1 = read_rule_files(project, &get_rule_file_paths(&started));
        assert_contains_all(
            &tier1,
            &["[FAIL] loud", "## tests\n\nTest before you stop.", "- [task] Fix the cart (priority 1)"],
        );
        assert!(!tier1.contains("Use tabs") && !tier1.contains("Tag it"));
        assert!(!is_denied(&project.send_pre_shell("ls")));

        let blocked = project.send_pre_shell("make deploy");
        assert!(is_denied(&blocked));
        assert_eq!(read_rule_files(project, &get_rule_file_paths(&blocked)), "Tag it first.");
        assert!(!is_denied(&project.send_pre_shell("make deploy")));
    });
}

#[test]
fn session_uses_cached_rules_and_loses_no_records_during_outage() {
    for_each_backend(|project| {
        project.write_config("gates: {delivery: inline}");
        project.execute_sql(RULES);
        project
            .insert_setting("guards.rules", json!([{"name": "pnpm", "command": "npm install", "reason": "Use pnpm."}]));
        assert!(project.send_session_start()["systemMessage"].is_null());
        project.execute_sql("UPDATE rules SET content = 'Lint before you stop.' WHERE name = 'tests'");

        project.during_outage(|| {
            let started = project.send_session_start();
            assert_contains_all(get_model_text(&started), &["Test before you stop.", "rules that were last fetched"]);
            assert_contains_all(&started["systemMessage"], &["the store cannot be read"]);
            assert!(is_denied(&project.send_pre_shell("npm install")));
            assert!(project.send_pre_shell("pnpm install").is_null());
            assert_contains_all(
                project.run_harness(&["summary", "--topic", "Offline"]).ok().stdout,
                &["Saved on this machine"],
            );
            assert_contains_all(project.run_harness(&["backlog"]).ok().stdout, &["As last fetched", "Topic: Offline"]);
            assert_contains_all(&project.send_stop()["systemMessage"], &["records are queued on this machine"]);
            assert_contains_all(
                &project.create_second_checkout().send_session_start()["systemMessage"],
                &["runs without its rules"],
            );
        });
        assert_contains_all(
            get_model_text(&project.send_session_start()),
            &["Lint before you stop.", "Topic: Offline"],
        );
        assert_eq!(project.read_stored_records(), project.read_local_records());
    });
}

#[test]
fn stale_fact_is_reported() {
    for_each_backend(|project| {
        project.execute_sql(
            "INSERT INTO system_facts (fact_key, fact_value, display_forms) VALUES ('hooks', '7', '[\"seven hooks\"]');
             INSERT INTO fact_references (fact_key, file_name) VALUES ('hooks', 'README.md'), ('hooks', 'absent.md')",
        );
        project.write("README.md", "It has six hooks.");
        assert_contains_all(
            get_model_text(&project.send_session_start()),
            &["STALE FACTS (1)", "hooks=7 in README.md"],
        );
        project.write("README.md", "It has Seven Hooks.");
        assert!(!get_model_text(&project.send_session_start()).contains("STALE"));
    });
}

#[test]
fn stop_requires_summary_of_current_session() {
    for_each_backend(|project| {
        project.insert_setting("stop.require_session_summary", json!(true));
        project.send_session_start();
        project.send_edit("src/cart.rs");
        project.run_harness(&["summary", "--session", "other", "--topic", "Elsewhere"]).ok();
        assert_contains_all(
            get_model_text(&project.send_stop()),
            &["No session summary", "1 edit ", "summary --session s1"],
        );
        project.run_harness(&["summary", "--session", "s1", "--topic", "Cart", "--done", "Total"]).ok();
        assert!(project.send_stop().is_null());
        assert_eq!(
            project.execute_sql("SELECT details, session_id FROM rule_log WHERE event_type = 'edit'"),
            "Edited: cart.rs|s1"
        );
    });
}

#[test]
fn manually_stored_row_blocks_stop_until_it_matches_source() {
    for_each_backend(|project| {
        project.send_session_start();
        project.write("design.md", "The whole design.\n");
        project.execute_sql(
            "INSERT INTO rules (name, content) VALUES ('design', 'The whole');
             INSERT INTO rule_log (event_type, result, details, session_id) VALUES ('db_store', 'ok', 'design|17', 's1')",
        );
        assert_contains_all(get_model_text(&project.send_stop()), &["No-truncation", "design (id 1)"]);
        assert_contains_all(
            project.run_harness(&["store", "verify", "1", "design.md"]).stderr,
            &["no cell contains all"],
        );
        assert_eq!(project.send_stop()["decision"], "block");
        project.execute_sql("UPDATE rules SET content = 'The whole design.'");
        project.run_harness(&["store", "verify", "1", "design.md"]).ok();
        assert!(project.send_stop().is_null());
    });
}

#[test]
fn invalid_setting_reports_store_url_and_keeps_last_valid_rules() {
    for_each_backend(|project| {
        project
            .insert_setting("guards.rules", json!([{"name": "pnpm", "command": "npm install", "reason": "Use pnpm."}]));
        project.insert_setting("gates.blok", json!(true));
        assert_contains_all(&project.send_session_start()["systemMessage"], &[&project.url, "blok"]);
        project.insert_setting("stop.max_retries", json!("many"));
        assert_contains_all(&project.send_session_start()["systemMessage"], &[&project.url, "max_retries"]);
        assert!(is_denied(&project.send_pre_shell("npm install")));
    });
}

#[test]
fn worktree_uses_database_of_main_checkout() {
    let project = TestProject::with_sqlite();
    project.write(super::CONFIG, "store: {url: project.db}");
    project.write(".gitignore", "project.db\n");
    project.insert_setting("guards.rules", json!([{"name": "pnpm", "command": "npm install", "reason": "Use pnpm."}]));
    project.run_git(&["init", "-q"]);
    project.commit_all();
    project.run_git(&["worktree", "add", "-q", "../side"]);
    project.send_session_start();
    let side = project.root.with_file_name("side");
    let call = json!({"cwd": side, "tool_name": "Bash", "tool_input": {"command": "npm install"}});
    assert!(is_denied(&project.send_event("PreToolUse", call)));
    project.send_event("Stop", json!({"cwd": side}));
    assert_contains_all(project.read_stored_records().concat(), &["npm install"]);
}

#[test]
fn deleting_or_replacing_database_file_requires_approval() {
    let project = TestProject::with_sqlite();
    for command in ["rm project.db", "cp old.db project.db"] {
        assert_contains_all(get_model_text(&project.send_pre_shell(command)), &["harness.protected-file"]);
    }
    for command in ["rm other.db", "cp project.db old.db", "sqlite3 project.db 'SELECT * FROM rules'"] {
        assert!(project.send_pre_shell(command).is_null(), "{command}");
    }
}
