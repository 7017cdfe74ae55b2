//! Turn tracking for agents that resubmit the reason for a blocked stop as a prompt.

use harness_core::agents::{Cursor, Gemini};
use harness_core::verdict::Decision;

use crate::support::{TestProject, assert_contains_all};

const FAILING: &str = "stop: {max_retries: 2, require_transcript: true}";

#[test]
fn echoed_stop_reason_does_not_start_new_turn() {
    let mut project = TestProject::with_agent(&Gemini, FAILING, &[]).with_started_session();
    project.submit_prompt("go");
    for _ in 0..2 {
        let verdict = project.request_stop();
        assert_eq!(verdict.decision, Decision::BlockStop);
        project.submit_prompt(&format!("Another hook objects.\n{}", verdict.reason));
    }
    assert_eq!((project.request_stop().decision, project.session.prompts), (Decision::Pass, 1));
}

#[test]
fn user_prompt_starts_new_turn() {
    let mut project = TestProject::with_agent(&Gemini, FAILING, &[]).with_started_session();
    for _ in 0..3 {
        project.submit_prompt("go");
        assert_contains_all(&project.request_stop().reason, &["1 of 2"]);
    }
}

#[test]
fn notice_is_relayed_through_model_when_agent_cannot_display_it() {
    let mut project = TestProject::with_agent(&Cursor, "stop: {max_retries: 0, require_transcript: true}", &[])
        .with_started_session();
    assert_eq!(project.request_stop().decision, Decision::Pass);
    assert_contains_all(&project.report_command_output("ls", "").context, &["Pass this on to the user", "still fails"]);
}
