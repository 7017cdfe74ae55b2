//! Debug events for the input and the result of a hook call. Prompts, tool input and verdict text are omitted, because
//! they may contain secrets that redaction does not recognize.

use crate::model::event::Event;
use crate::model::verdict::Verdict;
use crate::util::trace::redact_field;

pub(super) fn trace_event(event: &Event, root: &str) {
    tracing::debug!(
        kind = event.kind.name(),
        tool = event.tool_call().map(|call| redact_field(&call.name)),
        session = redact_field(&event.session_id),
        subagent = event.subagent.as_ref().map(|subagent| redact_field(&subagent.kind)),
        root = redact_field(root),
        "event received"
    );
}

pub(super) fn trace_verdict(verdict: &Verdict) {
    for rule in &verdict.rules {
        tracing::debug!(
            rule = redact_field(rule),
            violated = verdict.trace.violated_rules.contains(rule),
            "rule fired"
        );
    }
    tracing::debug!(
        decision = verdict.decision.name(),
        reason_bytes = verdict.reason.len(),
        context_bytes = verdict.context.len(),
        notice_bytes = verdict.notice.len(),
        "verdict"
    );
}
