//! Concurrent hooks and killed hooks.

use std::io::Write;
use std::process::Stdio;
use std::time::Instant;

use serde_json::{Value, json};

use super::{CONFIG, build_read_fields, send_session_start};
use crate::support::Sandbox;

fn create_project_with_rules(count: usize) -> Sandbox {
    let entries: String = (0..count).map(|n| format!("{{name: r{n}, source: r{n}.md}},")).collect();
    let config = format!(
        "tiers: {{tier1: [{entries}]}}\ngates: {{block_until_tier1: true}}\nedits: {{sync: [{{paths: [notes/*], to: [copy]}}]}}"
    );
    let sandbox = Sandbox::new(&[(CONFIG, &config)]);
    (0..count).for_each(|n| sandbox.write(&format!("r{n}.md"), "rule\n"));
    send_session_start(&sandbox);
    sandbox
}

fn create_handoff(sandbox: &Sandbox, number: usize) {
    sandbox
        .run_harness(&["handoff", "--from", "planner", "--to", "tester", "--summary", &format!("kept {number}")])
        .ok();
}

/// Asserts that the gate is open and that `count` rule reads and `count` handoffs were recorded.
#[track_caller]
fn assert_state_preserved(sandbox: &Sandbox, count: usize) {
    assert!(sandbox.send_pre_shell("ls").is_null());
    assert_eq!(sandbox.run_harness(&["log", "-n", "9999"]).stdout.matches("[tier1.r").count(), count);
    let listed = sandbox.run_harness(&["handoff", "list", "--format", "json"]).ok().json();
    let is_kept = |handoff: &&Value| handoff["summary"].as_str().unwrap().starts_with("kept ");
    assert_eq!(listed["handoffs"].as_array().unwrap().iter().filter(is_kept).count(), count);
}

#[test]
fn concurrent_hooks_lose_no_state() {
    let sandbox = &create_project_with_rules(32);
    std::thread::scope(|scope| {
        for n in 0..32 {
            scope.spawn(move || sandbox.send_event("PostToolUse", build_read_fields(sandbox, &format!("r{n}.md"))));
            scope.spawn(move || create_handoff(sandbox, n));
        }
    });
    assert_state_preserved(sandbox, 32);
}

#[test]
fn killed_hooks_lose_no_acknowledged_state() {
    let sandbox = create_project_with_rules(20);
    let notes = ["a", "b"].map(|letter| letter.repeat(100_000));
    let edit = json!({"tool_name": "Write", "tool_input": {"file_path": "notes/a.txt", "content": "x"}});
    let events = [
        ("PostToolUse", edit.clone()),
        ("SubagentStop", json!({"agent_id": "a1", "agent_type": "helper", "last_assistant_message": "Done."})),
        ("PostToolUse", edit.clone()),
        ("UserPromptSubmit", json!({"prompt": "go"})),
        ("Stop", json!({})),
    ];
    // Spread the kills over the measured duration of a hook, so that they interrupt every phase of it.
    sandbox.write("notes/a.txt", &notes[0]);
    let started = Instant::now();
    sandbox.send_event("PostToolUse", edit);
    let hook_duration = started.elapsed().min(std::time::Duration::from_millis(12));

    let mut random = 7_u64;
    for (round, (event, fields)) in events.iter().cycle().take(1000).enumerate() {
        sandbox.write("notes/a.txt", &notes[round % 2]);
        let mut child = sandbox.build_hook_command().stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(sandbox.build_payload(event, fields.clone()).to_string().as_bytes())
            .unwrap();
        random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        std::thread::sleep(hook_duration * ((random >> 33) % 1000) as u32 / 1000);
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(notes.contains(&sandbox.read("copy/a.txt")), "half-written in round {round}");
        if round % 50 == 0 {
            sandbox.send_event("PostToolUse", build_read_fields(&sandbox, &format!("r{}.md", round / 50)));
            create_handoff(&sandbox, round);
        }
    }
    assert_state_preserved(&sandbox, 20);
}
