//! For agents that cannot prompt the user, turns `Decision::Ask` into a denial that the user can override once.

use crate::enforcement::approvals::Approvals;
use crate::engine::EventContext;
use crate::model::event::ToolCall;
use crate::model::verdict::{Decision, Verdict};
use crate::util::text::shell_quote;

/// Must run after all other pre-tool handlers, so that no approval is consumed by a call that another handler denies.
pub(crate) fn resolve_ask_decision(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    just_allowed: &mut Vec<String>,
    call: &ToolCall,
) {
    let previously_allowed = std::mem::take(just_allowed);
    if context.capabilities.supports_ask || verdict.decision != Decision::Ask {
        return;
    }
    let project = context.project;
    let is_repeat = context.engine.agent.is_some_and(|agent| agent.repeats_call(call))
        && verdict.rules.iter().all(|rule| previously_allowed.contains(rule));
    if is_repeat || Approvals(project).consume_approval(&context.cwd, call) {
        *just_allowed = if is_repeat { Vec::new() } else { verdict.rules.clone() };
        verdict.decision = Decision::Pass;
        verdict.reason.clear();
        return verdict.record_fired_rule("approval.used");
    }
    let reason = std::mem::take(&mut verdict.reason);
    let instructions = match Approvals(project).create_request(&context.cwd, call, &reason) {
        Ok(id) => {
            let command = format!("{} allow {id} --dir {}", project.quoted_executable(), shell_quote(project.root));
            verdict.add_notice(format!("harness: to let this call through once, run in your own terminal: {command}"));
            format!("Ask the user to run `{command}` in their own terminal, then send exactly the same call again.")
        }
        Err(error) => format!("No approval can be recorded ({error}), so ask the user to do this themselves."),
    };
    verdict.add_violation(
        Decision::Deny,
        "approval.needed",
        format!("This call needs a person's approval.\n{instructions}\n{reason}"),
    );
}
