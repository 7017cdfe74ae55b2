use std::cell::Cell;

use harness_core::drift::{AdmissionState, AssistantOutput};
use harness_core::host::Host;

use crate::support::TestProject;

/// A session whose transcript marks the agent's lines with `agent: `.
struct AdmissionSession {
    project: TestProject,
    watch: AdmissionState,
    lines_read: Cell<usize>,
}

impl AdmissionSession {
    fn new() -> Self {
        let project = TestProject::with_drift_config(
            "log: log.md, admissions: ['my (bad|mistake)']",
            &[("log.md", "## 2031-01-01\n")],
        );
        let mut watch = AdmissionState::default();
        watch.ensure_initialized(project.as_project(), &project.policy.to_full_config().drift, None);
        Self { project, watch, lines_read: Cell::new(0) }
    }

    fn append_transcript(&self, text: &str) {
        self.project.host.append("/t.jsonl", text.as_bytes()).unwrap();
    }

    fn review_stop(&mut self, last_message: &str) -> Option<String> {
        let own_words = |line: &[u8]| {
            self.lines_read.set(self.lines_read.get() + 1);
            String::from_utf8_lossy(line).strip_prefix("agent: ").map(String::from)
        };
        let output = AssistantOutput { last_message, transcript: Some("/t.jsonl"), extract_assistant_text: &own_words };
        self.watch
            .check_admissions(self.project.as_project(), &self.project.policy.to_full_config().drift, &output)
            .unwrap()
    }
}

#[test]
fn admission_is_quoted_with_log_command() {
    for sentence in [
        "That came from stale memory.",
        "Off-by-one: there are 12.",
        "I fixed my off-by-one in the count.",
        "No, I was **wrong** about the count.",
        "I claimed v1.2 was out. The actual version is 1.1.",
        "My memory is out of date here.",
        "That was a fabricated stat.",
        "Verified by grep: the docs disagree.",
        "I was wrong, and it is not trivial.",
        "My mistake!",
    ] {
        let reason =
            AdmissionSession::new().review_stop(&format!("Done. Here it is.\n{sentence} Next.")).expect(sentence);
        assert!(
            reason.contains(&format!("\n> {}\n", sentence.replace("**", "")))
                && reason.contains("harness drift log add --claim"),
            "{reason}"
        );
    }
}

#[test]
fn similar_phrases_are_not_admissions() {
    for message in [
        "I claimed the button for the form.",
        "That is a fabricated statement in the fixture.",
        "There are no fabricated counts here.",
        "I don't think I was wrong.",
        "Tell me if I was wrong.",
        "I fixed the off-by-one in the pager.",
        "The hook looks for `stale memory` and \"I was wrong\".",
        "The log says:\n> I was wrong\n```\noff-by-one\n```",
        "That off-by-one was trivial.",
    ] {
        assert_eq!(AdmissionSession::new().review_stop(message), None, "{message}");
    }
}

#[test]
fn only_assistant_text_is_scanned_and_each_admission_blocks_once() {
    let mut session = AdmissionSession::new();
    session.append_transcript("user: I was wrong\ntool: stale memory\n");
    assert_eq!(session.review_stop("Done."), None);
    assert!(session.review_stop("I was wrong about it.").is_some());
    session.append_transcript("agent: I was wrong about it.\n");
    assert_eq!(session.review_stop("I was wrong on one word. It is trivial."), None);
    assert_eq!(session.review_stop("I was wrong about it."), None);
    session.append_transcript("agent: My BAD.\n");
    assert!(session.review_stop("Done.").unwrap().contains("> My BAD."));
}

#[test]
fn log_updated_during_session_resolves_admission() {
    let mut session = AdmissionSession::new();
    session.project.write_file("log.md", "## 2031-01-01\r\n");
    assert!(session.review_stop("I was wrong once.").is_some());
    session.project.write_file("log.md", "## 2031-01-01\n## 2031-02-05\n");
    assert_eq!(session.review_stop("I was wrong twice."), None);
}

#[test]
fn transcript_is_read_incrementally_across_partial_lines() {
    let mut session = AdmissionSession::new();
    session.append_transcript(&format!("tool: wrong {}\n", "x".repeat(990)).repeat(300));
    session.append_transcript(&format!("agent: {}. I was wr", "y".repeat(200_000)));
    assert_eq!((session.review_stop(""), session.lines_read.take()), (None, 300));
    session.append_transcript("ong there.\n");
    assert!(session.review_stop("").unwrap().contains("> I was wrong there."));
    assert_eq!((session.review_stop(""), session.lines_read.take()), (None, 1));
    session.project.host.put("/t.jsonl", "agent: I was wrong in a shorter file.");
    assert!(session.review_stop("").is_some());
}
