//! `init --store`, and the store checks of `doctor`.

use serde_json::json;

use super::{CONFIG, Server, execute_sqlite, get_model_text};
use crate::support::{Sandbox, assert_contains_all};

#[test]
fn init_populates_each_database_with_starter_rules() {
    for store in
        [Some("sqlite".into()), Server::get_shared().map(|server| server.database_url(&server.create_database()))]
            .iter()
            .flatten()
    {
        let sandbox = Sandbox::with_git_repo(&[]);
        let outcome = sandbox.run_harness(&["init", "--store", store, "--format", "json"]).ok().json();
        assert_eq!(outcome["doctor"]["ok"], true, "{outcome:#}");
        assert!(!sandbox.exists("rules") && !sandbox.run_git(&["status", "--porcelain"]).contains("project.db"));
        assert_contains_all(
            get_model_text(&sandbox.send_event("SessionStart", json!({"source": "startup"}))),
            &["(DB)", "## core-rules"],
        );

        let config = sandbox.read(CONFIG);
        sandbox.run_harness(&["init", "-y"]).ok();
        assert_contains_all(sandbox.run_harness(&["init", "--store", "yaml"]).stderr, &["store export"]);
        assert_eq!(sandbox.read(CONFIG), config);
    }
}

#[test]
fn adding_database_preserves_rules_and_doctor_reports_its_deletion() {
    let sandbox = Sandbox::new(&[(CONFIG, "tiers: {tier1: [{name: own, source: own.md}]}\n"), ("own.md", "Ours.")]);
    sandbox.run_harness(&["backlog", "add", "Coupons"]).ok();
    assert_contains_all(sandbox.run_harness(&["init", "--store", "sqlite"]).ok().stdout, &["harness store import"]);
    assert_contains_all(sandbox.run_harness(&["backlog"]).ok().stdout, &["Coupons"]);
    assert_contains_all(sandbox.read(CONFIG), &["own.md", "project.db"]);
    sandbox.run_harness(&["store", "import"]).ok();
    assert_eq!(execute_sqlite(&sandbox.path("project.db"), "SELECT name, content FROM rules"), "own|Ours.");
    assert_eq!(execute_sqlite(&sandbox.path("project.db"), "SELECT item FROM backlog"), "Coupons");
    std::fs::remove_file(sandbox.path("project.db")).unwrap();
    let doctor_output = sandbox.run_harness(&["doctor"]);
    assert_eq!(doctor_output.code, 1);
    assert_contains_all(doctor_output.stdout, &["no such database"]);
}

#[test]
fn init_with_unusable_store_creates_no_files() {
    let sandbox = Sandbox::new(&[]);
    let absent = Server::get_shared().map(|server| (server.database_url("absent"), "does not exist"));
    let rejected = [
        ("mysql", "unknown store"),
        ("postgres", "no PostgreSQL URL"),
        ("postgresql://ada:dummy@localhost/x", "PGPASSWORD"),
    ];
    for (store, cause) in rejected.map(|(store, cause)| (store.to_owned(), cause)).into_iter().chain(absent) {
        assert_contains_all(sandbox.run_harness(&["init", "--store", &store]).stderr, &[cause]);
    }
    sandbox.run_harness(&["init", "--store", "sqlite", "--dry-run"]).ok();
    assert_eq!(std::fs::read_dir(&sandbox.root).unwrap().count(), 0);
}

#[test]
fn uninstall_keeps_the_database_ignored_and_private() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::with_git_repo(&[]);
    sandbox.run_harness(&["init", "--store", "sqlite", "-y"]).ok();
    assert_contains_all(sandbox.run_harness(&["uninstall"]).ok().stdout, &["keep   project.db"]);
    assert_eq!(sandbox.run_git(&["status", "--porcelain"]).trim(), "?? .gitignore");
    assert_eq!(std::fs::metadata(sandbox.path("project.db")).unwrap().permissions().mode() & 0o777, 0o600);

    let sandbox = Sandbox::with_git_repo(&[]);
    sandbox.run_harness(&["init", "--store", "sqlite", "-y"]).ok();
    std::fs::remove_file(sandbox.path("project.db")).unwrap();
    sandbox.run_harness(&["uninstall"]).ok();
    assert!(!sandbox.exists(".gitignore"));
}

#[test]
fn uninstall_sends_or_keeps_a_spooled_task() {
    super::for_each_backend(|project| {
        project.during_outage(|| {
            project.run_harness(&["backlog", "add", "Spooled"]).ok();
            assert_contains_all(project.run_harness(&["uninstall"]).ok().stdout, &["keep   .harness/state/store/"]);
        });
        assert!(project.exists(".harness/state/.gitignore"));
        project.run_harness(&["uninstall"]).ok();
        assert_eq!(project.execute_sql("SELECT item FROM backlog"), "Spooled");
        assert!(!project.exists(".harness"));
    });
}

#[test]
fn init_and_uninstall_restrict_a_world_readable_database() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::with_git_repo(&[]);
    sandbox.run_harness(&["init", "--store", "sqlite", "-y"]).ok();
    for (arguments, mode, expected_mode) in [
        (&["init", "-y"][..], 0o644, 0o600),
        (&["init", "-y"], 0o660, 0o660),
        (&["uninstall", "--dry-run"], 0o644, 0o644),
        (&["uninstall"], 0o644, 0o600),
    ] {
        std::fs::set_permissions(sandbox.path("project.db"), std::fs::Permissions::from_mode(mode)).unwrap();
        sandbox.run_harness(arguments).ok();
        let actual_mode = std::fs::metadata(sandbox.path("project.db")).unwrap().permissions().mode() & 0o777;
        assert_eq!(actual_mode, expected_mode, "{arguments:?}");
    }
}

#[test]
fn uninstall_prints_a_command_that_sends_a_spooled_task() {
    let sandbox = Sandbox::with_git_repo(&[]);
    sandbox.run_harness(&["init", "--store", "sqlite", "-y"]).ok();
    std::fs::rename(sandbox.path("project.db"), sandbox.path("moved.db")).unwrap();
    sandbox.run_harness(&["backlog", "add", "Spooled"]).ok();
    let output = sandbox.run_harness(&["uninstall"]).ok();
    assert_contains_all(output.stdout, &["`AGENT_DB_PATH='project.db' harness store sync`"]);
    assert!(!sandbox.exists(CONFIG));
    std::fs::rename(sandbox.path("moved.db"), sandbox.path("project.db")).unwrap();
    let mut command = sandbox.build_command(crate::support::HARNESS);
    crate::support::run(command.env("AGENT_DB_PATH", "project.db").args(["store", "sync"]), "").ok();
    assert_eq!(execute_sqlite(&sandbox.path("project.db"), "SELECT item FROM backlog"), "Spooled");
}
