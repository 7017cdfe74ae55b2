//! Interpretation of store rows. The database backends are tested through the CLI.

use std::collections::BTreeSet;

use harness_core::config::store::Location;
use harness_core::internal::continuity::store;
use harness_core::internal::continuity::store::{Backlog, StoreContents, StoreSnapshot, files};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::TestProject;

fn create_contents(table: &str, rows: impl IntoIterator<Item = Value>) -> StoreContents {
    let mut contents = StoreContents::default();
    contents.rows_mut(table).extend(rows.into_iter().map(store::into_row));
    contents
}

fn load_backlog(bytes: impl AsRef<[u8]>) -> harness_core::Result<Backlog> {
    let project = TestProject::new(&[]);
    project.write_file("backlog.json", bytes);
    Backlog::load(project.as_project(), "backlog.json")
}

#[test]
fn backlog_accepts_bom_and_crlf_and_preserves_unknown_fields() {
    let text = "\u{feff}{\"team\": \"shop\", \"last_session\": \"2026-01-02\", \"tasks\": [\r\n\
                {\"item\": \"Later\", \"owner\": \"QA\"}, {\"item\": \"Done\", \"status\": \"completed\"},\r\n\
                {\"item\": \"First\", \"status\": \"Active\", \"priority\": 1.0}]}\r\n";
    let read = load_backlog(text).unwrap();
    assert_eq!(load_backlog(read.to_json()).unwrap(), read);
    assert!(read.to_json().contains("QA") && read.to_json().contains("shop"));
    assert_eq!(
        read.render_markdown(),
        "# Active Backlog\n\n- [task] First (priority 1)\n- [task] Later (priority 99)\n\n\
         ## Continue From Last Session\n\nDate: 2026-01-02\n"
    );
}

#[test]
fn invalid_backlog_error_names_file_and_cause() {
    for (text, cause) in [
        ("{\n\"tasks\": [", ":2:"),
        ("[]", "not an object"),
        ("{\"tasks\": [{}]}", "`tasks[0]`"),
        ("{\"version\": 2}", "newer"),
    ] {
        let error = load_backlog(text).unwrap_err().to_string();
        assert!(error.starts_with("backlog.json") && error.contains(cause), "{error}");
    }
}

#[test]
fn shared_setting_requires_approval_if_it_runs_commands_or_relaxes_rules() {
    for (key, value, needs_approval) in [
        ("stop.max_retries", json!(3), false),
        ("stop.require_pushed", json!(true), false),
        ("edits.fix", json!([{"command": "gofmt -w {files}"}]), true),
        ("stop.proof", json!([{"name": "t", "command": "make"}]), true),
        ("stop", json!({"audit_checks_path": "theirs.yaml"}), true),
        ("tiers.tier1", json!([{"name": "r", "type": "checks"}]), false),
        ("tiers.tier1", json!([{"name": "r", "type": "generated", "source": "make"}]), true),
        ("tiers.tier1", json!([{"name": "r", "source": "~/notes.md"}]), true),
        ("guards.rules", json!([{"name": "g", "command": "make"}]), false),
        ("guards.rules", json!([{"name": "g", "command": "make", "action": "allow"}]), true),
        ("cross_check.expected_counts.n.command", json!("make"), true),
        ("lifecycle.on_start", json!(["make"]), true),
        ("constraints.reviewer", json!("make"), true),
    ] {
        let contents = create_contents("config", [json!({"key": key, "value": value.to_string()})]);
        let layer = |approved| {
            StoreSnapshot { contents: contents.clone(), approved, ..StoreSnapshot::default() }.build_layer("files")
        };
        let unapproved = layer(Some(BTreeSet::new()));
        assert_eq!(unapproved.tree != layer(None).tree, needs_approval, "{key} = {value}");
        assert_eq!(layer(Some(unapproved.unapproved.into_iter().collect())), layer(None));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Default::default() })]

    #[test]
    fn location_display_omits_password(password in "[a-z@/?:#%]{0,6}", form in 0..2usize) {
        let urls = [format!("postgres://ada:{password}SECRET@db/rules"), format!("postgres://ada@db/rules?password={password}SECRET")];
        prop_assert_eq!(Location::parse(&urls[form]).unwrap().to_string(), "postgresql://ada@db/rules");
        let error = Location::parse_without_password(&urls[form]).map(drop).unwrap_err();
        prop_assert!(error.kind == harness_core::ErrorKind::Config && error.message.contains("password"), "{error}");
    }

    #[test]
    fn rules_round_trip_through_files_inside_export_directory(rules in prop::collection::btree_map("[aA./\\\\é ]{1,5}", (".{0,20}", 1..4i64), 0..5)) {
        let rows = rules.iter().map(|(name, (content, tier))| json!({"name": name, "category": name, "content": content, "tier": tier}));
        let (contents, project) = (create_contents("rules", rows), TestProject::new(&[]));
        files::write(project.as_project(), &contents, None, false).unwrap();
        prop_assert_eq!(files::read(project.as_project()).unwrap(), contents.clone());
        let written = StoreSnapshot { contents, ..StoreSnapshot::default() }.build_layer("files").files;
        prop_assert!(written.keys().all(|file| harness_core::internal::util::path::parent(file) == Some("files")));
    }
}

#[cfg(feature = "postgres")]
#[test]
fn postgres_store_can_be_used_inside_async_runtime() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = Some(format!("postgresql://ada@{}/rules", listener.local_addr().unwrap()));
    let server_thread = std::thread::spawn(move || drop(listener.accept().unwrap()));
    let directory = tempfile::tempdir().unwrap();
    let harness = harness_core::Harness::open(directory.path()).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let outcome = runtime.block_on(async { harness.store_init(&harness_core::runtime::StoreInitRequest { url }) });
    assert_eq!(outcome.unwrap_err().kind, harness_core::ErrorKind::Store);
    server_thread.join().unwrap();
}

#[test]
fn location_display_omits_repeated_password_parameter() {
    let location = Location::parse("postgres://ada@db/rules?password=one&sslmode=require&password=two").unwrap();
    let (url, password) = ("postgresql://ada@db/rules?sslmode=require".into(), Some("two".into()));
    assert!(location == Location::Server { url, password }, "{location}");
}
