use serde_json::json;

use super::record_session;
use crate::support::{Sandbox, assert_contains_all};

fn create_project() -> Sandbox {
    Sandbox::new(&[("startup-config.yaml", "guards: {rules: [{name: pnpm, command: npm}]}")])
}

fn build_transcript_line(session: &str, cwd: &str, command: &str) -> String {
    let call = json!({"type": "tool_use", "id": format!("{session} {command}"), "name": "Bash", "input": {"command": command}});
    json!({"type": "assistant", "sessionId": session, "cwd": cwd, "message": {"content": [call]}}).to_string() + "\n"
}

#[test]
fn replay_finds_only_unrecorded_sessions_of_current_project() {
    let project = create_project();
    assert_contains_all(project.run_harness(&["replay", "--transcripts"]).stderr, &["no transcripts of this project"]);
    let root = project.root.to_str().unwrap();
    for (id, start) in [
        ("old", root.into()),
        ("below", format!("{root}/web")),
        ("sibling", format!("{root}-v2")),
        ("recorded", root.into()),
    ] {
        let directory = start.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        project.write(
            &format!("../home/.claude/projects/{directory}/{id}.jsonl"),
            build_transcript_line(id, &start, &format!("npm run {id}")),
        );
    }
    record_session(&project, "recorded", "ls");
    let replayed = project.run_harness(&["replay", "--transcripts"]).ok().stdout;
    assert_contains_all(
        replayed,
        &["2 calls in 2 sessions: 2 verdicts", "npm run old", "npm run below", "skipped 1 session"],
    );
    assert_contains_all(
        project.run_harness(&["replay", "--transcripts", "--session", "bel"]).ok().stdout,
        &["1 call in 1 session"],
    );
}

#[test]
fn forked_call_counts_only_if_original_is_missing() {
    let project = create_project();
    let original = build_transcript_line("parent", project.root.to_str().unwrap(), "npm i");
    project.write("t/a.jsonl", original.replace(r#""sessionId":"#, r#""sessionId":"fork","requestSessionId":"#));
    assert_contains_all(
        project.run_harness(&["replay", "t"]).ok().stdout,
        &["  fork  ", "1 call in 1 session: 1 verdict"],
    );
    project.write("t/b.jsonl", original);
    assert_contains_all(
        project.run_harness(&["replay", "t"]).ok().stdout,
        &["  parent  ", "1 call in 1 session: 1 verdict"],
    );
}

#[test]
fn transcript_accepts_bom_and_crlf_and_reports_skipped_lines() {
    let project = create_project();
    let (first, second) =
        (build_transcript_line("s", "/elsewhere", "npm i"), build_transcript_line("s", "/elsewhere", "ls"));
    project.write("t.jsonl", format!("\u{feff}{first}\n{{\"type\":\n{second}{first}").replace('\n', "\r\n"));
    let replayed = project.run_harness(&["replay", "t.jsonl"]).ok().stdout;
    assert_contains_all(replayed, &["2 calls in 1 session: 1 verdict", "t.jsonl:3: skipped 1 line"]);

    let rejected = project.run_harness(&["replay", "startup-config.yaml"]);
    assert_eq!(rejected.code, 2);
    assert_contains_all(rejected.stderr, &["contains no Claude Code transcript"]);
    assert_contains_all(project.run_harness(&["replay", "absent.jsonl"]).stderr, &["absent.jsonl: no such file"]);
}
