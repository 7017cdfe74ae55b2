//! Applies the guard rules to the changes that a session has made.

use super::workspace;
use crate::effects::Effects;
use crate::enforcement::guards::{self, GuardedCall};
use crate::engine::EventContext;
use crate::model::event::ToolCall;
use crate::model::verdict::Verdict;
use crate::workspace::ChangedFile;

/// Records which changes `call` may make without the stop reporting them.
pub(crate) fn record_permitted_changes(context: &EventContext<'_>, verdict: &mut Verdict, call: GuardedCall<'_>) {
    if !context.policy.call_dependent_rules.is_empty() {
        guards::record_permitted_changes(call, &context.event.session_id, || list_changed_paths(context, verdict));
    }
}

/// Records the changes of a finished `call` that the stop must not report.
pub(crate) fn record_accepted_changes(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    call: &ToolCall,
    effects: &Effects,
) {
    if context.policy.call_dependent_rules.is_empty() {
        return;
    }
    let agent = context.event.subagent.as_ref().map(|subagent| subagent.kind.as_str());
    let call = GuardedCall { policy: context.policy, project: context.project, call, agent, effects, targets: &[] };
    guards::record_accepted_changes(call, &context.event.session_id, || list_changed_paths(context, verdict));
}

fn list_changed_paths(context: &EventContext<'_>, verdict: &mut Verdict) -> Vec<String> {
    let changes = workspace::open(context).list_changes().unwrap_or_default();
    workspace::report_losses(context, verdict, &changes.losses);
    changes.files.into_iter().map(|file| file.path).collect()
}

/// Returns the identity and the description of each violation in `files`.
pub(crate) fn find_violations(context: &EventContext<'_>, files: &[ChangedFile]) -> Vec<(String, String)> {
    let workspace = workspace::open(context);
    guards::find_session_violations(context.policy, context.project, (&workspace, &context.event.session_id), files)
}
