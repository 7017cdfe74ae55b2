//! Evaluates the guard rules before each tool call.

use super::{guard_changes, workspace};
use crate::effects::{Effects, targets};
use crate::enforcement::guards::{self, GuardedCall};
use crate::engine::EventContext;
use crate::model::event::ToolCall;
use crate::model::verdict::{Decision, Verdict};
use crate::util::trace::redact_field;
use crate::workspace::{PendingCall, Workspace};

/// A call that the workspace has assessed, until its verdict is final.
pub(crate) struct AssessedCall<'a>(Option<(Workspace<'a>, PendingCall)>);

pub(crate) fn evaluate_guards<'a>(
    context: &EventContext<'a>,
    verdict: &mut Verdict,
    call: &ToolCall,
    effects: &Effects,
) -> AssessedCall<'a> {
    let (project, agent) = (context.project, context.event.subagent.as_ref().map(|subagent| subagent.kind.as_str()));
    let targets = targets::resolve_targets(project, effects);
    let mut assessed = None;
    let guarded_call = GuardedCall { policy: context.policy, project, call, agent, effects, targets: &targets };
    // This may list the session's changes, so it precedes the assessment, which opens the call in the workspace.
    guard_changes::record_permitted_changes(context, verdict, guarded_call);
    let violations = guarded_call.evaluate_with_state(context.capabilities.output_replacement, || {
        let workspace = Workspace::may_change_files(call, effects).then(|| workspace::open_if_needed(context))??;
        let (assessment, pending) = workspace.begin_call(call, effects, &targets);
        assessed = Some((workspace, pending));
        Some(assessment)
    });
    for violation in &violations {
        tracing::debug!(
            rule = redact_field(&violation.rule),
            action = ?violation.action,
            overridden_by = violation.overridden_by.as_ref().map(redact_field),
            "guard matched"
        );
    }
    verdict.merge(guards::build_verdict(&violations));
    assessed.iter().for_each(|(_, pending)| workspace::report_losses(context, verdict, &pending.losses));
    AssessedCall(assessed)
}

impl AssessedCall<'_> {
    pub(crate) fn confirm(self, decision: Decision) {
        self.0.into_iter().for_each(|(workspace, pending)| workspace.confirm_call(pending, decision == Decision::Deny));
    }
}
