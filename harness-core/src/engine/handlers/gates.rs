//! Blocks an agent's tool calls until it has received the rule files that they require.

use super::tiers::{TierState, find_entry_keys, is_read_tool, load_tier2_rules};
use crate::effects::Effects;
use crate::enforcement::gates::{GateDecision, RequiredRule, evaluate_gate, list_tier1_rules};
use crate::enforcement::guards::list_accessed_paths;
use crate::enforcement::tiers;
use crate::engine::EventContext;
use crate::engine::rule_packing::{PackedRules, pack_rule_files};
use crate::model::event::ToolCall;
use crate::model::verdict::{Decision, Verdict};
use crate::util::text;

/// Denies `call` if the model generated it before receiving the rule files that it requires.
pub(crate) fn enforce_gate(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    state: &mut TierState<'_>,
    call: &ToolCall,
    effects: &Effects,
) {
    let is_model_call = context.engine.agent.is_none_or(|agent| agent.is_model_call(call));
    if !context.engine.persists_state || !is_model_call || is_read_tool(call) || effects.is_commit_only() {
        return;
    }
    detect_new_response(context, state, call);
    let gates = &context.policy.config.gates;
    let mut required = if gates.block_until_tier1 { list_tier1_rules(state.tier1) } else { Vec::new() };
    let triggered = tiers::match_tier2_with_effects(context.project, context.policy, &context.cwd, call, effects);
    required.extend(load_tier2_rules(context, verdict, state, triggered));
    let GateDecision::Blocked { unread, in_flight } = evaluate_gate(&required, state.received) else { return };
    if prints_rule_files(context, state, effects) {
        return;
    }

    let PackedRules { inline_text, file_list, .. } = pack_rule_files(context, verdict, state.received, &unread);
    let mut reason = String::from("Held: this call has not run.");
    if !in_flight.is_empty() {
        reason += &format!(
            " It was written before you saw the rules {}, which came just above.",
            text::format_list(&in_flight.iter().map(|rule| &rule.file.name).collect::<Vec<_>>(), 8)
        );
    }
    if !file_list.is_empty() {
        reason += &format!(" Read these rule files in full, then try again:{file_list}");
    } else if inline_text.is_empty() {
        reason += " If it complies with them, send it again.";
    }
    if !inline_text.is_empty() {
        reason += &format!("\nThe rules below apply to it. Take them into account, then send it again.{inline_text}");
    }
    let now = context.project.host.now();
    let received = &mut *state.received;
    unread.iter().for_each(|RequiredRule { key, file }| {
        if received.is_complete(key, &file.digest) {
            received.mark_in_flight(key, now);
        }
    });
    received.record_blocked_call(call.compute_digest());
    // Always modify the session, so that a failure to save it is detected before the gate blocks the agent permanently.
    *state.blocked_call_count = state.blocked_call_count.wrapping_add(1);
    verdict.add_violation(Decision::Deny, unread.first().map_or("tiers.same-response", |rule| &rule.key), reason);
    unread.into_iter().for_each(|rule| verdict.add_violation(Decision::Deny, rule.key, ""));
}

fn prints_rule_files(context: &EventContext<'_>, state: &TierState<'_>, effects: &Effects) -> bool {
    let manifest = context.project.session_path(&context.event.session_id, "manifest.json");
    let is_rule_file = |file: &String| *file == manifest || !find_entry_keys(context, state, file).is_empty();
    let printed = effects.is_print_only().then(|| list_accessed_paths(context.project, effects));
    printed.is_some_and(|files| !files.is_empty() && files.iter().all(is_rule_file))
}

/// Infers a new model response from a retry of a blocked call or from a pause, for agents that send no `BatchEnd`.
fn detect_new_response(context: &EventContext<'_>, state: &mut TierState<'_>, call: &ToolCall) {
    if !state.batches_signalled && state.received.awaits_response() {
        let now = (!context.capabilities.signals_batch_end).then(|| context.project.host.now());
        if state.received.is_new_response(&call.compute_digest(), now) {
            state.received.end_response();
        }
    }
}
