//! `harness backlog` and `harness summary`, on all three stores.

use serde_json::json;

use super::{CONFIG, for_each_backend, get_model_text};
use crate::support::{HARNESS, Sandbox, assert_contains_all, run};

const SETTINGS: &str = "tiers: {tier1: [{name: backlog, type: backlog}]}\ngates: {delivery: inline}";

fn assert_backlog_round_trip(project: &Sandbox) {
    let sql_like_item = "Robert'); DROP TABLE backlog; -- $1";
    for arguments in [
        &["backlog", "add", sql_like_item][..],
        &["backlog", "add", "Fix the total", "--priority", "1", "--category", "bug"],
        &["backlog", "add", "Rotate API_TOKEN=dummy-walrus-0123456789"],
        &["backlog", "add", "Finished"],
        &["backlog", "done", "4"],
        &["summary", "--topic", "Cart", "--done", "Totals", "--next", "Coupons"],
    ] {
        project.run_harness(arguments).ok();
    }
    for (arguments, cause) in [(["done", "9"], "no task `9`"), (["add", " "], "is empty")] {
        assert_contains_all(project.run_harness(&["backlog", arguments[0], arguments[1]]).stderr, &[cause]);
    }
    let next = get_model_text(&project.send_event("SessionStart", json!({"source": "startup"})));
    let tasks = format!("- [bug] Fix the total (priority 1)\n- [task] {sql_like_item} (priority 3)");
    assert_contains_all(
        &next,
        &["# Active Backlog", &tasks, "## Continue From Last Session", "Topic: Cart", "- Coupons"],
    );
    assert!(!next.contains("Finished"));
    let all = project.run_harness(&["backlog", "list", "--all", "--format", "json"]).ok().json();
    assert_eq!(all["tasks"][3]["status"], "completed");
    assert!(!all.to_string().contains("walrus"));
}

#[test]
fn next_session_receives_backlog_from_every_store() {
    assert_backlog_round_trip(&Sandbox::new(&[(CONFIG, SETTINGS)]));
    for_each_backend(|project| {
        project.write_config(SETTINGS);
        assert_backlog_round_trip(project);
        assert!(!project.exists("backlog.json"));
    });
}

#[test]
fn value_truncated_by_database_is_rolled_back() {
    for_each_backend(|project| {
        project.execute_sql(match project.server {
            None => "CREATE TRIGGER cut AFTER INSERT ON backlog BEGIN UPDATE backlog SET item = substr(item, 1, 5); END",
            Some(_) => {
                "CREATE FUNCTION cut() RETURNS trigger AS 'BEGIN NEW.item = left(NEW.item, 5); RETURN NEW; END' LANGUAGE plpgsql;
                 CREATE TRIGGER cut BEFORE INSERT ON backlog FOR EACH ROW EXECUTE FUNCTION cut()"
            }
        });
        assert_contains_all(
            project.run_harness(&["backlog", "add", "Far too long"]).stderr,
            &["backlog.item", "5 of 12"],
        );
        project.run_harness(&["backlog", "add", "Short"]).ok();
        assert_eq!(project.execute_sql("SELECT item FROM backlog"), "Short");
    });
}

#[test]
fn writes_queued_for_wrong_url_are_flushed_to_corrected_url() {
    for_each_backend(|project| {
        project.write(CONFIG, format!("store: {{url: '{}-typo'}}", project.url));
        project.run_harness(&["backlog", "add", "Coupons"]).ok();
        project.run_harness(&["summary", "--topic", "Cart"]).ok();
        // Pending writes are not flushed to a database that is selected only by `AGENT_DB_PATH`.
        project.run_harness(&["store", "init", "other.db"]).ok();
        run(project.build_command(HARNESS).env("AGENT_DB_PATH", "other.db").args(["store", "sync"]), "").ok();
        project.write_config("");
        for _ in 0..2 {
            project.run_harness(&["store", "sync"]).ok();
        }
        assert_eq!(project.execute_sql("SELECT item, topic FROM backlog, session_summaries"), "Coupons|Cart");
    });
}

#[test]
fn new_task_id_does_not_collide_with_imported_id() {
    for_each_backend(|project| {
        project.write("backlog.json", r#"{"tasks": [{"id": "2", "item": "Imported"}]}"#);
        project.run_harness(&["store", "import"]).ok();
        let added = project.run_harness(&["backlog", "add", "New", "--format", "json"]).ok().json();
        project.run_harness(&["backlog", "done", added["id"].as_str().unwrap()]).ok();
        assert_eq!(project.execute_sql("SELECT item FROM backlog WHERE status = 'active'"), "Imported");
    });
}
