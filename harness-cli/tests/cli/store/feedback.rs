//! The feedback loop with rules and event records in a database.

use serde_json::json;

use super::{RULES, for_each_backend};
use crate::support::assert_contains_all;

#[test]
fn sessions_from_other_checkout_are_reported_counted_and_replayed() {
    for_each_backend(|project| {
        project.execute_sql(RULES);
        project.insert_setting("gates.tier2_keyword_scan", json!(true));
        project.send_session_start();
        project.send_pre_shell("echo deploy");
        project.send_pre_shell(&format!("touch {}", project.path("vendor/a")));
        project.send_stop();

        let teammate = project.create_second_checkout();
        teammate.write_config("guards: {rules: [{name: vendored, write: vendor/**}]}");
        assert_contains_all(
            teammate.run_harness(&["replay"]).ok().stdout,
            &["pass -> deny  vendored", "2 calls in 1 session: 1 verdict"],
        );
        let rules = teammate.run_harness(&["rules", "--format", "json"]).ok().json();
        let release = rules["rules"].as_array().unwrap().iter().find(|rule| rule["name"] == "release").unwrap();
        assert_eq!(release["sessions"], 1);
        teammate.run_harness(&["report"]).ok();
        let scope = if project.server.is_some() { "the whole team" } else { "the project's database" };
        assert_contains_all(teammate.read(".harness/state/report.html"), &[scope, "Bash echo deploy"]);
    });
}

#[test]
fn lesson_is_checked_against_database_and_saved_in_project() {
    for_each_backend(|project| {
        project.execute_sql(RULES);
        project.insert_setting("gates.tier2_keyword_scan", json!(true));
        let learn =
            |rule| project.run_harness(&["learn", rule, "--tier2", "release", "--happened", "x", "--cause", "y"]);
        assert_contains_all(learn("Test before you stop.").stderr, &["already exists"]);
        project.during_outage(|| learn("Sign the tag.").ok());
        project.send_session_start();
        assert_contains_all(project.send_pre_shell("echo deploy"), &["rules/release-lessons.md", "(release,"]);
        assert!(project.send_pre_shell("ls").is_null());
    });
}
