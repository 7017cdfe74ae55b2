use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{CommandOutput, HARNESS, Sandbox, assert_contains_all, run};

fn create_project(config: &str) -> Sandbox {
    Sandbox::new(&[("startup-config.yaml", config)])
}

fn create_handoff(sandbox: &Sandbox, to: &str, summary: &str) -> CommandOutput {
    sandbox.run_harness(&["handoff", "--from", "planner", "--to", to, "--summary", summary, "--file", "-x.ts"])
}

fn list_handoffs(sandbox: &Sandbox, flags: &[&str]) -> Vec<Value> {
    let list = sandbox.run_harness(&[&["handoff", "list", "--format", "json"], flags].concat()).ok().json();
    list["handoffs"].as_array().unwrap().clone()
}

fn wait_until(condition: impl Fn() -> bool) {
    let mut attempts = (0..3_000).inspect(|_| std::thread::sleep(Duration::from_millis(10)));
    assert!(attempts.any(|_| condition()));
}

#[test]
fn handoff_prints_its_path_and_is_listed_until_delivered() {
    let sandbox = create_project("");
    let path = create_handoff(&sandbox, "qa", "- Test the cart.").ok().stdout;
    assert_contains_all(sandbox.read(path.trim()), &["- Test the cart.", "-x.ts"]);
    assert_contains_all(sandbox.run_harness(&["handoff", "list"]).ok().stdout, &["planner -> qa: - Test the cart."]);
    assert_eq!(list_handoffs(&sandbox, &["--to", "root"]).len(), 0);
    assert_contains_all(
        sandbox.send_event("SubagentStart", json!({"agent_id": "a1", "agent_type": "qa"})),
        &["Test the cart."],
    );
    assert_eq!((list_handoffs(&sandbox, &[]).len(), list_handoffs(&sandbox, &["--all"]).len()), (0, 1));
}

#[test]
fn corrupt_handoff_is_reported_and_others_are_listed() {
    let sandbox = create_project("");
    let paths = ["One.", "Two."].map(|summary| create_handoff(&sandbox, "qa", summary).ok().stdout);
    assert!(!sandbox.run_harness(&["handoff", "list"]).stdout.contains("Unreadable"));
    sandbox.write(paths[0].trim(), "{\"from\":");
    assert_contains_all(
        sandbox.run_harness(&["handoff", "list"]).stdout,
        &[&format!("Unreadable: {}:1", paths[0].trim()), "Two."],
    );
}

#[test]
fn handoff_requires_three_fields_but_not_valid_config() {
    let sandbox = create_project("checks: [");
    assert_eq!(sandbox.run_harness(&["handoff", "--from", "a", "--to", "b"]).code, 2);
    assert_contains_all(create_handoff(&sandbox, "qa", " ").stderr, &["`summary` is empty"]);
    create_handoff(&sandbox, "qa", "Kept.").ok();
}

#[test]
fn concurrent_handoffs_are_each_stored_and_delivered_once() {
    let sandbox = create_project("");
    let write = |number| {
        let arguments = ["handoff", "--from", "planner", "--to", "qa", "--summary", &format!("note <{number}>")];
        sandbox.build_command(HARNESS).args(arguments).stdout(Stdio::null()).spawn().unwrap()
    };
    for mut writer in (0..20).map(write).collect::<Vec<_>>() {
        assert!(writer.wait().unwrap().success());
    }
    assert_eq!(list_handoffs(&sandbox, &[]).len(), 20);
    let read = |session| json!({"session_id": format!("s{session}"), "agent_id": "a1", "agent_type": "qa"});
    let context: String = std::thread::scope(|scope| {
        let sandbox = &sandbox;
        let readers: Vec<_> =
            (0..4).map(|session| scope.spawn(move || sandbox.send_event("SubagentStart", read(session)))).collect();
        readers.into_iter().map(|reader| reader.join().unwrap().to_string()).collect()
    });
    (0..20).for_each(|number| assert_eq!(context.matches(&format!("note <{number}>")).count(), 1));
}

#[test]
fn secret_is_redacted_and_commit_hash_is_preserved() {
    let sandbox = create_project("");
    let message = "Set DB_PASSWORD=dummy-walrus-1 at 3b71b1b0c2d94e5f8a6b7c8d9e0f1a2b3c4d5e6f";
    create_handoff(&sandbox, "root", message).ok();
    sandbox
        .send_event("SubagentStop", json!({"agent_id": "a1", "agent_type": "qa", "last_assistant_message": message}));
    let context = sandbox.send_event("SessionStart", json!({"source": "startup"})).to_string();
    assert_eq!(context.matches("DB_PASSWORD=[REDACTED] at 3b71b1b0c2d94e5f8a6b7c8d9e0f1a2b3c4d5e6f").count(), 2);
    let search = |word| run(sandbox.build_command("grep").args(["-rl", word, "."]), "").stdout;
    assert_eq!((search("walrus").lines().count(), search("3b71b1b0c2d9").lines().count()), (0, 2));
}

#[test]
fn status_shows_session_agents_and_pending_handoffs() {
    let sandbox = create_project("");
    sandbox.send_event("SessionStart", json!({"source": "startup"}));
    sandbox.send_event("SubagentStart", json!({"agent_id": "a1", "agent_type": "qa"}));
    sandbox
        .send_event("SubagentStop", json!({"agent_id": "z", "agent_type": "", "last_assistant_message": "A summary."}));
    create_handoff(&sandbox, "writer", "Document it.").ok();
    assert_contains_all(
        sandbox.run_harness(&["status"]).ok().stdout,
        &["active, 0 turns", "qa (a1)", "planner -> writer"],
    );
    sandbox.send_event("SessionEnd", json!({}));
    let status = sandbox.run_harness(&["status", "--format", "json"]).ok().json();
    assert_eq!(status["session"]["lifecycle"]["status"], "ended");
    assert_eq!(status["handoffs"].as_array().unwrap().len(), 1);
}

#[test]
fn end_commands_outlive_hook_and_failures_are_recorded() {
    let sandbox = create_project(
        "lifecycle:
  on_end:
    - {name: notes, command: 'until [ -e go ]; do sleep 0.02; done; echo no remote >&2; exit 4', timeout: 30}
    - touch last",
    );
    sandbox.send_event("SessionEnd", json!({}));
    assert!(!sandbox.exists("last"));
    sandbox.write("go", "");
    wait_until(|| sandbox.exists("last"));
    let doctor = sandbox.run_harness(&["doctor"]);
    assert_contains_all(doctor.stdout, &["on_end: notes", "exit code 4: no remote", "lifecycle end"]);
    assert_eq!(sandbox.run_harness(&["lifecycle", "end"]).code, 1);
}
