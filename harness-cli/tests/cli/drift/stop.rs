use serde_json::{Value, json};

use super::{LOG, add_log_entry};
use crate::support::{Sandbox, assert_contains_all};

fn start_session(config: &str, source: &str, transcript: &[Value]) -> Sandbox {
    let project = Sandbox::with_git_repo(&[("startup-config.yaml", config), ("log.md", LOG)]);
    append_transcript(&project, transcript);
    project.send_event("SessionStart", json!({"source": source, "transcript_path": project.path("../t.jsonl")}));
    project
}

fn append_transcript(project: &Sandbox, lines: &[Value]) {
    let before = if project.exists("../t.jsonl") { project.read("../t.jsonl") } else { String::new() };
    project.write("../t.jsonl", lines.iter().fold(before, |text, line| format!("{text}{line}\n")));
}

fn build_transcript_entry(role: &str, block: Value) -> Value {
    json!({"type": role, "message": {"role": role, "content": [block]}})
}

fn build_assistant_entry(text: &str) -> Value {
    build_transcript_entry("assistant", json!({"type": "text", "text": text}))
}

fn send_stop(project: &Sandbox, last_message: &str) -> Value {
    project.send_event(
        "Stop",
        json!({"transcript_path": project.path("../t.jsonl"), "last_assistant_message": last_message}),
    )
}

#[test]
fn assistant_admission_blocks_stop_once() {
    let project = start_session("drift: {log: log.md}", "startup", &[]);
    append_transcript(
        &project,
        &[
            build_transcript_entry("user", json!({"type": "text", "text": "I was wrong, it is an off-by-one."})),
            build_transcript_entry(
                "user",
                json!({"type": "tool_result", "content": build_assistant_entry("I was wrong.").to_string()}),
            ),
            build_transcript_entry("assistant", json!({"type": "tool_use", "input": {"text": "stale memory"}})),
        ],
    );
    assert_eq!(send_stop(&project, "Done."), Value::Null);

    append_transcript(&project, &[build_assistant_entry("Recounted.\nOff-by-one: there are five. Mended.")]);
    let response = send_stop(&project, "Done.");
    assert_eq!(response["decision"], "block");
    assert_contains_all(&response["reason"], &["> Off-by-one: there are five.", "drift log add --claim"]);
    assert_eq!(send_stop(&project, "That off-by-one was trivial."), Value::Null);
    assert_eq!(send_stop(&project, "Off-by-one: there are five."), Value::Null);
}

#[test]
fn only_log_entry_from_current_session_unblocks_stop() {
    let project = start_session("drift: {log: log.md}", "startup", &[]);
    assert_eq!(send_stop(&project, "I was wrong about A.")["decision"], "block");
    add_log_entry(&project, "B");
    project.commit_all();
    assert_eq!(send_stop(&project, "I was wrong about B."), Value::Null);
}

#[test]
fn stop_is_not_blocked_without_log_or_by_resumed_transcript() {
    let admitted = [build_assistant_entry("I was wrong about A.")];
    assert_eq!(send_stop(&start_session("", "startup", &admitted), "I was wrong."), Value::Null);
    assert_eq!(send_stop(&start_session("drift: {log: log.md}", "resume", &admitted), "Done."), Value::Null);
    assert_eq!(send_stop(&start_session("drift: {log: log.md}", "startup", &admitted), "Done.")["decision"], "block");
}

#[test]
fn resolved_admission_stays_resolved_after_context_clear() {
    let project = start_session("drift: {log: log.md}", "startup", &[build_assistant_entry("I was wrong about A.")]);
    assert_eq!(send_stop(&project, "Done.")["decision"], "block");
    assert_eq!(send_stop(&project, "It was trivial."), Value::Null);
    project.send_event("SessionStart", json!({"source": "clear", "transcript_path": project.path("../t.jsonl")}));
    assert_eq!(send_stop(&project, "Done."), Value::Null);
    assert_eq!(send_stop(&project, "I was wrong about B.")["decision"], "block");
}
