//! Attributes tool calls to subagents, for agents whose events do not identify the subagent.
//!
//! Every tool call between the `PreTool` and `PostTool` events of a delegating call is attributed to the subagent.

use super::{Engine, Session};
use crate::model::event::{Event, EventKind, Subagent};
use crate::model::verdict::{Decision, Verdict};

/// Returns the subagent that makes the call in `event`, inferred from `session.delegates`.
pub(super) fn find_active_subagent<'s>(
    engine: &Engine<'_>,
    session: &'s Session,
    event: &Event,
) -> Option<&'s Subagent> {
    let (newest, call) = (session.delegates.last()?, event.tool_call()?);
    engine.agent?.get_delegated_profile(call).is_none().then_some(newest)
}

/// Handles `event` on behalf of the active subagent, or of the main agent if there is none.
pub(super) fn handle_event(engine: &Engine<'_>, session: &mut Session, event: &Event) -> Verdict {
    let delegate = event.tool_call().and_then(|call| {
        let kind = engine.agent?.get_delegated_profile(call)?.into();
        Some(Subagent { id: call.compute_digest(), kind })
    });
    let handle_as_subagent = |session: &mut Session, subagent: Subagent, kind: EventKind| {
        let Event { session_id, cwd, .. } = event;
        engine.evaluate_event(
            session,
            &Event { subagent: Some(subagent), cwd: cwd.clone(), ..Event::new(session_id, kind) },
        )
    };
    if let Some(subagent) = find_active_subagent(engine, session, event).cloned() {
        return handle_as_subagent(session, subagent, event.kind.clone());
    }
    let ended: Vec<_> = match (&event.kind, &delegate) {
        (EventKind::PostTool { .. }, Some(finished)) => {
            session.delegates.extract_if(.., |active| active == finished).collect()
        }
        // A delegating call that the user rejects has no `PostTool` event.
        (EventKind::Prompt { .. } | EventKind::Stop { .. }, ..) => std::mem::take(&mut session.delegates),
        _ => Vec::new(),
    };
    let mut notices = Vec::new();
    for subagent in ended {
        let last_message = match &event.kind {
            EventKind::PostTool { result, .. } => result.output.clone(),
            _ => String::new(),
        };
        notices.push(handle_as_subagent(session, subagent, EventKind::SubagentStop { last_message }).notice);
    }
    let mut verdict = engine.evaluate_event(session, event);
    if let (EventKind::PreTool { .. }, Some(subagent), Decision::Pass) = (&event.kind, delegate, verdict.decision) {
        session.delegates.push(subagent.clone());
        notices.push(handle_as_subagent(session, subagent, EventKind::SubagentStart).notice);
    }
    notices.into_iter().for_each(|notice| verdict.add_notice(notice));
    verdict
}
