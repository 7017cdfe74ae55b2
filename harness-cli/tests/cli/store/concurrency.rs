//! Fifty concurrent sessions on five simulated machines.

use std::sync::Barrier;

use serde_json::json;

use super::{Server, TestProject, sort_lines};

const MACHINES: usize = 5;
const SESSIONS: usize = 50;
/// Events per session: one start, then two turns of `PreToolUse`, `PostToolUse` and `Stop`.
const EVENTS: usize = 7;

/// Calls `during_first_stops` while the stop hooks of the first turn are running. Returns the number of those hooks
/// that could not connect to the store.
fn run_concurrent_sessions(
    project: &TestProject<'_>,
    during_first_stops: impl FnOnce(),
    before_second_turn: impl FnOnce(),
) -> usize {
    let machines: Vec<_> = (0..MACHINES).map(|_| project.create_second_checkout()).collect();
    let (stopped, first_stops) = std::sync::mpsc::channel();
    let second_turn = Barrier::new(SESSIONS + 1);
    let session = |number: usize| {
        let (machine, id) = (&machines[number % MACHINES], format!("s{number}"));
        let turn = |file: &str| {
            let input = json!({"file_path": machine.path(file), "content": ""});
            let call = json!({"session_id": id, "tool_name": "Write", "tool_input": input});
            machine.send_event("PreToolUse", call.clone());
            machine.send_event("PostToolUse", call);
            machine.run_harness(&["backlog", "add", &format!("{id} {file}")]).ok();
            machine.send_event("Stop", json!({"session_id": id}))
        };
        let first = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            machine.send_event("SessionStart", json!({"session_id": id, "source": "startup"}));
            turn("first.rs")
        }));
        // Runs even after a panic; otherwise the other threads would deadlock on the barrier.
        stopped.send(()).unwrap();
        second_turn.wait();
        turn("second.rs");
        first.unwrap()["systemMessage"].is_string()
    };
    let disconnected_count = std::thread::scope(|scope| {
        let sessions: Vec<_> = (0..SESSIONS).map(|number| scope.spawn(move || session(number))).collect();
        first_stops.iter().take(SESSIONS / 10).for_each(drop);
        during_first_stops();
        first_stops.iter().take(SESSIONS - SESSIONS / 10).for_each(drop);
        before_second_turn();
        second_turn.wait();
        sessions.into_iter().map(|session| usize::from(session.join().unwrap())).sum()
    });
    // On a slow machine, the last stop hook may have timed out waiting for a lock.
    machines.iter().for_each(|machine| drop(machine.run_harness(&["store", "sync"]).ok()));

    let logged = sort_lines(machines.iter().flat_map(TestProject::read_local_records));
    assert_eq!(logged.len(), SESSIONS * EVENTS);
    assert_eq!(project.read_stored_records(), logged);
    let expected_counts = format!("{0}|{0}", SESSIONS * 2);
    assert_eq!(project.execute_sql("SELECT count(*), count(DISTINCT item) FROM backlog"), expected_counts);
    let edits = "SELECT count(*), count(DISTINCT session_id || details) FROM rule_log WHERE event_type = 'edit'";
    assert_eq!(project.execute_sql(edits), expected_counts);
    disconnected_count
}

#[test]
fn sqlite_stores_each_record_exactly_once() {
    run_concurrent_sessions(&TestProject::with_sqlite(), || (), || ());
}

#[test]
fn postgres_stores_each_record_exactly_once_across_restart() {
    let Some(server) = Server::start_dedicated() else { return };
    let disconnected_count =
        run_concurrent_sessions(&TestProject::with_postgres(&server), || server.kill(), || server.start());
    println!("{disconnected_count} of {SESSIONS} sessions stopped while the server was down");
    assert!(disconnected_count > 0);
}
