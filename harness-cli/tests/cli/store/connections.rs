//! Behavior specific to a database server: approvals, TLS, passwords and timeouts.

use serde_json::json;

use super::server::USER_WITH_PASSWORD;
use super::{CONFIG, Server, TestProject, for_each_backend, get_model_text, is_denied};
use crate::support::{HARNESS, Sandbox, assert_contains_all, run};

#[test]
fn shared_command_runs_only_after_user_approves_exact_text() {
    let Some(project) = Server::get_shared().map(TestProject::with_postgres) else { return };
    project.execute_sql("INSERT INTO checks (name, command) VALUES ('mark', 'touch first')");
    project.insert_setting("stop.shutdown_steps", json!([{"name": "step", "command": "touch step"}]));
    project.insert_setting("guards.packs", json!([]));
    let session = |project: &TestProject<'_>| {
        let started = project.send_session_start();
        project.send_stop();
        started
    };
    assert_contains_all(&session(&project)["systemMessage"], &["store approve", "touch first"]);
    assert!(is_denied(&project.send_pre_shell("harness store approve --all")));
    assert_contains_all(
        project.run_in_terminal(&["store", "approve"]).ok().stdout,
        &["1  touch first", "touch step", "guards.packs"],
    );
    assert_contains_all(project.run_harness(&["store", "approve", "--all"]).stderr, &["only a person"]);
    assert_contains_all(project.run_harness(&["store", "export", "--replace"]).stderr, &["have not approved"]);

    // The command changes between being listed and being approved.
    project.execute_sql("UPDATE checks SET command = 'touch second'");
    project.run_in_terminal(&["store", "approve", "1"]).ok();
    session(&project);
    assert!(!project.exists("first") && !project.exists("second") && !project.exists("step"));

    project.approve_all();
    assert!(session(&project)["systemMessage"].is_null());
    assert!(project.exists("second") && project.exists("step"));
    let teammate = project.create_second_checkout();
    session(&teammate);
    assert!(!teammate.exists("second"));
}

#[test]
fn tls_is_verified_and_required_for_remote_hosts() {
    let Some(server) = Server::get_shared() else { return };
    let (sandbox, database) = (Sandbox::new(&[]), server.create_database());
    let connect = |host: &str, options: &str, authority: &str| {
        let roots = format!("sslrootcert={}/{authority}.pem", server.directory.display());
        sandbox.run_harness(&[
            "store",
            "init",
            &format!("postgresql://postgres@{host}:{}/{database}?{options}{roots}", server.port),
        ])
    };
    // `localhost` requires name resolution, which can fail in a statically linked executable.
    connect("localhost", "sslmode=verify-full&", "authority").ok();
    assert_contains_all(connect("localhost", "sslmode=require&", "stranger").stderr, &["certificate"]);
    assert_contains_all(connect("127.0.0.1", "sslmode=require&", "authority").stderr, &["not valid for name"]);
    // `hostaddr` keeps these connections on the loopback interface.
    connect("db.example.com", "hostaddr=127.0.0.1&", "authority").ok();
    assert_contains_all(
        connect("db.example.com", "hostaddr=127.0.0.1&sslmode=prefer&", "stranger").stderr,
        &["certificate"],
    );
}

#[test]
fn password_is_read_from_environment_and_never_stored() {
    const PASSWORD: &str = "dummy-walrus";
    let Some(server) = Server::get_shared() else { return };
    let project = TestProject::with_postgres(server);
    project.execute_sql(&format!("CREATE ROLE {USER_WITH_PASSWORD} LOGIN SUPERUSER PASSWORD '{PASSWORD}'"));
    let url_with = |credentials: &str| project.url.replace("postgres@", &format!("{USER_WITH_PASSWORD}{credentials}@"));
    project.write(CONFIG, format!("store: {{url: '{}'}}", url_with("")));
    let start = |name: &str, value: &str| {
        let payload = project.build_payload("SessionStart", json!({"source": "startup"})).to_string();
        let response = run(project.build_hook_command().env(name, value), payload).ok();
        assert!(!format!("{response:?}").contains(PASSWORD), "{response:?}");
        response.json()["systemMessage"].clone()
    };
    assert!(start("PGPASSWORD", PASSWORD).is_null());
    assert!(start("AGENT_DB_PATH", &url_with(&format!(":{PASSWORD}"))).is_null());
    assert_contains_all(
        start("AGENT_DB_PATH", &url_with(&format!(":{PASSWORD}-wrong"))),
        &["password authentication failed"],
    );
    assert_eq!(run(project.build_command("grep").args(["-r", PASSWORD, ".."]), "").code, 1);

    project.write(CONFIG, format!("store: {{url: '{}'}}", url_with(&format!(":{PASSWORD}"))));
    let rejected = run(project.build_command(HARNESS).arg("doctor"), "");
    assert_contains_all(&rejected.stdout, &["startup-config.yaml:1", "PGPASSWORD"]);
    assert!(!format!("{rejected:?}").contains(PASSWORD), "{rejected:?}");
}

#[test]
fn unresponsive_server_times_out() {
    let unresponsive_listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let config = format!("store: {{url: 'postgresql://ada@{}/rules'}}", unresponsive_listener.local_addr().unwrap());
    let sandbox = Sandbox::new(&[(CONFIG, &config)]);
    let payload = sandbox.build_payload("SessionStart", json!({"source": "startup"})).to_string();
    let response = run(sandbox.build_hook_command().args(["--timeout", "2"]), payload).ok().json();
    assert_contains_all(get_model_text(&response), &["did not respond within 1 s"]);
}

#[test]
fn password_in_malformed_url_is_not_printed() {
    let sandbox = Sandbox::new(&[]);
    for address in [
        "ada:dummy-walrus@localhost/rules",
        "postgresql://localhost/rules?Password=dummy-walrus",
        "postgresql://localhost/rules?sslpassword=dummy-walrus",
        "Host=localhost;Pwd=dummy-walrus",
    ] {
        let rejected = sandbox.run_harness(&["store", "init", address]);
        assert_contains_all(&rejected.stderr, &["neither a file nor"]);
        assert!(!format!("{rejected:?}").contains("walrus"), "{rejected:?}");
    }
    sandbox.run_harness(&["store", "init", "data/ada@shop.db"]).ok();
}

#[test]
fn store_guard_does_not_override_user_guard() {
    for_each_backend(|project| {
        let user_rule = json!({"name": "no-prod", "command": "ship prod", "reason": "Mine."});
        let stored = json!({"name": "no-prod", "command": "ship live", "reason": "Ours."});
        project.write(
            "../home/.config/harness/startup-config.yaml",
            json!({"guards": {"rules": [user_rule]}}).to_string(),
        );
        project.insert_setting("guards.rules", json!([stored]));
        project.run_harness(&["store", "sync"]).ok();
        let denied = ["ship prod", "ship live", "ship test"].map(|command| is_denied(&project.send_pre_shell(command)));
        assert_eq!(denied, [true, true, false]);
    });
}
