//! Defers model context that the current hook response cannot deliver to a later response.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::EventContext;
use crate::agents::ContextDelivery;
use crate::model::event::EventKind;
use crate::model::verdict::{Decision, Verdict};

/// Maximum bytes of deferred text per agent. The limit keeps the session state small, since every hook call reads it.
const MAX_DEFERRED_BYTES: usize = 64 << 10;
const CONTINUATION_MARKER: &str = "\n[continued in a later message]";

/// The undelivered output of each agent in a session.
pub(super) type DeferredOutputs = BTreeMap<AgentKey, DeferredOutput>;

/// Identifies the main agent or one subagent. Stored as the subagent's id, or as an empty string for the main agent.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub(super) enum AgentKey {
    Main,
    Subagent(String),
}

impl From<String> for AgentKey {
    fn from(id: String) -> Self {
        if id.is_empty() { Self::Main } else { Self::Subagent(id) }
    }
}

impl From<AgentKey> for String {
    fn from(key: AgentKey) -> Self {
        match key {
            AgentKey::Main => Self::new(),
            AgentKey::Subagent(id) => id,
        }
    }
}

/// The deferred deliveries that the current response must make.
#[derive(Default)]
pub(super) struct DueDeliveries {
    pub(super) tier1: bool,
    pub(super) startup_context: bool,
}

/// Output that has not yet been delivered to one agent or subagent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct DeferredOutput {
    text: String,
    /// Some tier 1 rules are undelivered, and `gates.block_until_tier1` is off, so no gate will deliver them.
    #[serde(rename = "rules")]
    has_pending_rules: bool,
    /// The startup context (work snapshot, handoffs and memory) must be sent again after a compaction.
    #[serde(rename = "briefing")]
    needs_startup_context: bool,
}

/// Starts the verdict's context with the text that earlier responses deferred.
pub(super) fn emit_deferred_context(context: &EventContext<'_>, verdict: &mut Verdict, outputs: &mut DeferredOutputs) {
    if context.capabilities.context_delivery == ContextDelivery::Guaranteed && !outputs.is_empty() {
        let text = std::mem::take(&mut get_deferred_output(context, outputs).text);
        verdict.add_context(text);
    }
}

/// Records whether any tier 1 rules remain to be delivered.
pub(super) fn set_rules_pending(context: &EventContext<'_>, outputs: &mut DeferredOutputs, has_remaining_rules: bool) {
    get_deferred_output(context, outputs).has_pending_rules =
        has_remaining_rules && !context.policy.config.gates.block_until_tier1;
}

/// Schedules tier 1 and the startup context for redelivery, for an agent that sends no session start after a compaction.
pub(super) fn schedule_redelivery(context: &EventContext<'_>, outputs: &mut DeferredOutputs) {
    set_rules_pending(context, outputs, true);
    get_deferred_output(context, outputs).needs_startup_context = context.event.subagent.is_none();
}

/// Returns the deliveries that this response must make. The startup context is returned only once.
pub(super) fn take_due_deliveries(context: &EventContext<'_>, outputs: &mut DeferredOutputs) -> DueDeliveries {
    let is_post_tool = matches!(context.event.kind, EventKind::PostTool { .. });
    let opens_response = is_post_tool || matches!(context.event.kind, EventKind::Prompt { .. });
    if !opens_response || context.capabilities.context_delivery != ContextDelivery::Guaranteed || outputs.is_empty() {
        return DueDeliveries::default();
    }
    let output = get_deferred_output(context, outputs);
    DueDeliveries {
        tier1: output.has_pending_rules && is_post_tool,
        startup_context: std::mem::take(&mut output.needs_startup_context),
    }
}

/// Defers the part of `verdict.context` that the agent would drop.
pub(super) fn defer_undeliverable_context(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    outputs: &mut DeferredOutputs,
) {
    let Verdict { notice, context: model_context, decision, .. } = &*verdict;
    if !context.capabilities.shows_notices && *decision != Decision::Deny && !model_context.contains(notice) {
        verdict.add_context(format!("Pass this on to the user:\n{notice}"));
    }
    let deferred_text = split_undeliverable_context(context, verdict);
    if matches!(context.event.kind, EventKind::SubagentStop { .. }) && verdict.decision == Decision::Pass {
        *get_deferred_output(context, outputs) = DeferredOutput::default();
    } else if !deferred_text.is_empty() && !get_deferred_output(context, outputs).text.contains(&deferred_text) {
        let text = &mut get_deferred_output(context, outputs).text;
        text.extend([if text.is_empty() { "" } else { "\n\n" }, &deferred_text]);
        text.truncate(text.floor_char_boundary(MAX_DEFERRED_BYTES));
    }
    outputs.retain(|_, output| *output != DeferredOutput::default());
}

/// Removes and returns the part of `verdict.context` that would not reach the model.
fn split_undeliverable_context(context: &EventContext<'_>, verdict: &mut Verdict) -> String {
    let capabilities = context.capabilities;
    let model_context = std::mem::take(&mut verdict.context);
    let is_blocking = matches!(verdict.decision, Decision::Deny | Decision::BlockStop);
    if capabilities.context_delivery == ContextDelivery::Unsupported && !is_blocking {
        return model_context;
    }
    // Some agents receive the reason and the context as one string, so both count against `context_cap`.
    let capacity = capabilities
        .context_cap
        .saturating_sub(capabilities.measure_text(&verdict.reason) + if is_blocking { 2 } else { 0 });
    let (immediate_text, deferred_text) = match capabilities.split_text(&model_context, capacity) {
        (whole, "") => (whole, ""),
        _ => capabilities.split_text(&model_context, capacity.saturating_sub(CONTINUATION_MARKER.len())),
    };
    let immediate_text =
        [immediate_text, if deferred_text.is_empty() || immediate_text.is_empty() { "" } else { CONTINUATION_MARKER }]
            .concat();
    if capabilities.context_delivery != ContextDelivery::Unsupported {
        verdict.context = immediate_text;
    } else if !immediate_text.is_empty() {
        verdict.reason.extend(["\n\n", &immediate_text]);
    }
    deferred_text.into()
}

fn get_deferred_output<'s>(context: &EventContext<'_>, outputs: &'s mut DeferredOutputs) -> &'s mut DeferredOutput {
    let key = context.event.subagent.as_ref().map_or(AgentKey::Main, |subagent| subagent.id.clone().into());
    outputs.entry(key).or_default()
}
