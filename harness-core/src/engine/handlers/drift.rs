//! Asks the agent to add a drift log entry for a mistake that it has admitted.

use std::time::Duration;

use crate::engine::EventContext;
use crate::engine::reported::ReportedMessages;
use crate::host::FileKind;
use crate::model::event::{EventKind, StartSource};
use crate::model::verdict::{Decision, Verdict};
use crate::validation::drift::{AdmissionState, AssistantOutput};

/// Records the state of the drift log at the start of the session.
pub(crate) fn record_baseline(context: &EventContext<'_>, state: &mut AdmissionState) {
    // A forked session starts with a copy of the conversation, whose admissions belong to the parent session.
    let resumed = matches!(context.event.kind, EventKind::SessionStart { source: StartSource::Resume });
    let inherited = context.event.transcript_path.as_deref().filter(|_| resumed);
    state.ensure_initialized(context.project, &context.policy.config.drift, inherited);
}

pub(crate) fn handle_stop(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    state: &mut AdmissionState,
    reported: &mut ReportedMessages,
) {
    let EventKind::Stop { last_message, .. } = &context.event.kind else { return };
    let agent = context.engine.agent;
    wait_for_transcript(context);
    let assistant_output = AssistantOutput {
        last_message,
        transcript: agent.and(context.event.transcript_path.as_deref()),
        extract_assistant_text: &|line| agent?.extract_assistant_text(line),
    };
    match state.check_admissions(context.project, &context.policy.config.drift, &assistant_output) {
        Ok(None) => {}
        Ok(Some(request)) => {
            verdict.add_violation(
                Decision::BlockStop,
                "drift.admission",
                format!("- {}", request.replace('\n', "\n  ")),
            );
        }
        Err(error) if reported.mark_reported(&error.to_string()) => {
            verdict.add_notice(format!("harness: could not check for admitted mistakes: {error}"));
        }
        Err(_) => {}
    }
}

/// Waits up to 500 ms for a transcript that is written in batches to contain the agent's stop marker.
fn wait_for_transcript(context: &EventContext<'_>) {
    const TAIL_BYTES: u16 = 8 << 10;
    let marker = context
        .engine
        .agent
        .and_then(|agent| agent.transcript_stop_marker())
        .filter(|_| context.policy.config.drift.log.is_some());
    let Some((marker, file)) = marker.zip(context.event.transcript_path.as_deref()) else { return };
    let (host, file) = (context.project.host, context.project.path(file));
    let read_last_line = || {
        let metadata = host.stat(&file).filter(|metadata| metadata.kind == FileKind::File)?;
        let tail = host.read_range(&file, metadata.len.saturating_sub(TAIL_BYTES.into()), TAIL_BYTES.into()).ok()?;
        Some(String::from_utf8_lossy(&tail).lines().next_back().unwrap_or_default().to_owned())
    };
    for _ in (0..50).take_while(|_| !read_last_line().is_some_and(|line| line.contains(marker))) {
        host.sleep(Duration::from_millis(10));
    }
}
