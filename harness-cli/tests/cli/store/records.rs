//! Event records are written to the database exactly once.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use harness_core::Harness;

use super::{TestProject, for_each_backend};

const OLD_LOG: &str = ".harness/state/log/2020-01-01.jsonl";

fn build_record(number: usize) -> String {
    format!(r#"{{"version":1,"time":"2020-01-01T00:00:00Z","session":"old{number}","from_a_later_harness":"é\u0000"}}"#)
}

fn get_offsets_path(project: &TestProject<'_>) -> std::path::PathBuf {
    fs::read_dir(project.path(".harness/state/store")).unwrap().next().unwrap().unwrap().path().join("flushed.json")
}

#[test]
fn tool_call_does_not_access_database_and_stop_flushes_records() {
    for_each_backend(|project| {
        project.send_session_start();
        let before = project.read_stored_records();
        // During the outage, any database access would be reported as an error.
        assert!(
            project.during_outage(|| project.send_pre_shell("ls").is_null() && project.send_edit("a.rs").is_null())
        );
        project.send_pre_shell("pwd");
        assert_eq!(project.read_stored_records(), before);
        project.send_stop();
        assert_eq!(project.read_stored_records().len(), 5);
        assert_eq!(project.read_stored_records(), project.read_local_records());
    });
}

#[test]
fn crash_after_commit_creates_no_duplicates() {
    for_each_backend(|project| {
        project.send_session_start();
        project.send_edit("a.rs");
        project.during_outage(|| project.run_harness(&["backlog", "add", "Once"]).ok());
        let pending =
            fs::read_dir(get_offsets_path(project).with_file_name("pending")).unwrap().next().unwrap().unwrap().path();
        let spool = [get_offsets_path(project), pending].map(|file| (fs::read(&file).unwrap(), file));
        project.send_stop();
        spool.iter().for_each(|(content, file)| fs::write(file, content).unwrap());
        project.send_stop();
        assert_eq!(project.read_stored_records(), project.read_local_records());
        assert_eq!(project.execute_sql("SELECT count(*) FROM rule_log WHERE event_type = 'edit'"), "1");
        assert_eq!(project.execute_sql("SELECT item FROM backlog"), "Once");
    });
}

#[test]
fn log_line_is_flushed_when_complete_with_all_fields() {
    for_each_backend(|project| {
        let (first, second) = (build_record(1), build_record(2).replace('}', r#","decision":"from a later harness"}"#));
        project.write(OLD_LOG, format!("{{\"version\":1,\"ti{first}\nnoise\n{}", &second[..20]));
        project.run_harness(&["store", "sync"]).ok();
        assert_eq!(project.read_stored_records(), [first.as_str()]);
        project.write(OLD_LOG, format!("{}{}\n", project.read(OLD_LOG), &second[20..]));
        project.run_harness(&["store", "sync"]).ok();
        assert_eq!(project.read_stored_records(), [first, second]);
    });
}

#[test]
fn old_log_is_pruned_only_after_flush() {
    for_each_backend(|project| {
        project.write(OLD_LOG, build_record(1) + "\n");
        File::open(project.path(OLD_LOG))
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1))
            .unwrap();
        project.during_outage(|| project.send_session_start());
        assert!(project.exists(OLD_LOG));
        project.send_session_start();
        assert!(!project.exists(OLD_LOG) && project.read_stored_records().contains(&build_record(1)));
    });
}

#[test]
fn record_iteration_includes_unflushed_local_records() {
    for_each_backend(|project| {
        let teammate = project.create_second_checkout();
        teammate.write(OLD_LOG, (0..2100).map(|number| build_record(number) + "\n").collect::<String>());
        teammate.run_harness(&["store", "sync"]).ok();
        project.send_pre_shell("ls");
        let mut sessions = Vec::new();
        Harness::open(&project.root).unwrap().for_each_record(|record| sessions.push(record.session)).unwrap();
        let expected: Vec<_> = (0..2100).map(|number| format!("old{number}")).chain(["s1".into()]).collect();
        assert_eq!(sessions, expected);
    });
}

#[test]
fn records_are_resent_after_database_restore() {
    for_each_backend(|project| {
        project.send_session_start();
        project.send_edit("a.rs");
        project.send_stop();
        project.execute_sql("DELETE FROM harness_records WHERE id > (SELECT min(id) FROM harness_records)");
        project.send_stop();
        assert_eq!(project.read_stored_records(), project.read_local_records());
        assert_eq!(project.execute_sql("SELECT count(*) FROM rule_log WHERE event_type = 'edit'"), "1");
    });
}
