//! Delivers rule files to an agent, and records which ones it has received.

use std::collections::BTreeMap;

use crate::agents::ContextDelivery;
use crate::config::gates::Delivery;
use crate::config::tiers::Tier2;
use crate::effects::Effects;
use crate::enforcement::gates::{ReceivedRules, RequiredRule, format_entry_key, list_tier1_rules};
use crate::enforcement::guards::list_accessed_paths;
use crate::enforcement::tiers;
use crate::enforcement::tiers::{PreparedEntry, RuleFile};
use crate::engine::EventContext;
use crate::engine::reported::ReportedMessages;
use crate::engine::rule_packing::{PackedRules, pack_rule_files};
use crate::model::event::{Action, ToolCall, ToolResult};
use crate::model::verdict::Verdict;
use crate::util::{path, text};

/// The fields of the session that track rule files, for the agent or subagent that sent the event.
pub(crate) struct TierState<'s> {
    pub(crate) tier1: &'s [PreparedEntry],
    pub(crate) tier2_copies: &'s mut BTreeMap<String, String>,
    pub(crate) received: &'s mut ReceivedRules,
    pub(crate) batches_signalled: bool,
    pub(crate) blocked_call_count: &'s mut u32,
    pub(crate) reported: &'s mut ReportedMessages,
}

/// Inlines the unread tier 1 files, or lists them under `heading`. Returns `true` if a later response must deliver
/// some of them.
pub(crate) fn deliver_tier1(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    state: &mut TierState<'_>,
    heading: &str,
) -> bool {
    let unread = filter_unread(state.received, list_tier1_rules(state.tier1));
    let delivery = context.capabilities.context_delivery;
    if delivery == ContextDelivery::Unsupported {
        return !unread.is_empty();
    }
    let received_before = (delivery == ContextDelivery::BestEffort).then(|| state.received.clone());
    let PackedRules { inline_text, file_list, is_truncated } =
        pack_rule_files(context, verdict, state.received, &unread);
    let has_remaining_rules = is_truncated || received_before.is_some();
    if let Some(received) = received_before {
        *state.received = received;
    }
    if !file_list.is_empty() {
        let gate_note =
            if context.policy.config.gates.block_until_tier1 { " Other tools are held until then." } else { "" };
        verdict.add_context(format!("{heading}: read these rule files in full before you work.{gate_note}{file_list}"));
    }
    if !inline_text.is_empty() {
        verdict.add_context(format!(
            "This project's rules follow. Follow them; there is no need to read their files.{inline_text}"
        ));
    }
    has_remaining_rules
}

/// With inline delivery, sends the tier 2 files that `prompt` triggers.
pub(crate) fn deliver_tier2(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    state: &mut TierState<'_>,
    prompt: &str,
) {
    let gates = &context.policy.config.gates;
    if gates.delivery == Delivery::Inline
        && gates.tier2_keyword_scan
        && context.capabilities.context_delivery == ContextDelivery::Guaranteed
    {
        let scanned = prompt.replace(context.project.root, ".");
        let triggered = tiers::find_triggered_entries(context.project, &context.policy.tier2, &scanned, &[]);
        let required = load_tier2_rules(context, verdict, state, triggered);
        let unread = filter_unread(state.received, required);
        let PackedRules { inline_text, file_list, .. } = pack_rule_files(context, verdict, state.received, &unread);
        if !file_list.is_empty() {
            verdict.add_context(format!("Read these rule files in full before you work on this:{file_list}"));
        }
        if !inline_text.is_empty() {
            verdict.add_context(format!("These rules apply to this request.{inline_text}"));
        }
    }
}

/// Records the lines of rule files that a tool returned to the model.
pub(crate) fn record_reads(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    state: &mut TierState<'_>,
    call: &ToolCall,
    effects: &Effects,
    result: &ToolResult,
) {
    let is_output_visible = context.capabilities.reads_rules && (result.page.is_some() || !result.output.is_empty());
    if !is_output_visible || !(is_read_tool(call) || effects.is_print_only()) {
        return;
    }
    for file_path in &list_accessed_paths(context.project, effects) {
        for key in find_entry_keys(context, state, file_path) {
            let Ok(content) = context.project.read_text(file_path) else { continue };
            let known = list_tier1_rules(state.tier1).into_iter().find(|known| known.key == key);
            let digest = known.map_or_else(|| text::compute_digest(&content), |known| known.file.digest);
            // Without `BatchEnd` events, calls of the next response cannot be distinguished from calls of this one.
            let now = state.batches_signalled.then(|| context.project.host.now());
            let received = &mut *state.received;
            if !received.is_complete(&key, &digest) && received.record_read_lines(&key, &digest, &content, result) {
                now.inspect(|now| received.mark_in_flight(&key, *now));
                verdict.record_loaded_rule(&key, &content);
            }
        }
    }
}

/// Keeps a rule file marked as received when the agent that read it edits it.
pub(crate) fn accept_own_edits(context: &EventContext<'_>, state: &mut TierState<'_>, call: &ToolCall) {
    for action in &call.actions {
        let Action::Write { path, .. } = action else { continue };
        let path = path::join(&context.cwd, path);
        for key in find_entry_keys(context, state, &path) {
            if state.received.complete_keys().any(|read| read == key)
                && let Ok(content) = context.project.read_text(&path)
            {
                state.received.mark_complete(&key, &text::compute_digest(content));
            }
        }
    }
}

pub(super) fn load_tier2_rules(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    state: &mut TierState<'_>,
    entries: Vec<Tier2>,
) -> Vec<RequiredRule> {
    let mut required = Vec::new();
    for Tier2 { name, source, .. } in entries {
        match RuleFile::from_source(context.project, &context.event.session_id, 2, &name, &source) {
            Ok(file) if file.line_count == 0 => {}
            Ok(file) => {
                if file.path != context.project.path(&source) {
                    state.tier2_copies.insert(file.path.clone(), format_entry_key(2, &name));
                }
                required.push(RequiredRule::new(2, file));
            }
            Err(error) if state.reported.mark_reported(&format_entry_key(2, &name)) => {
                verdict.add_warning(&format!("harness: the tier 2 rules `{name}` are not available: {error}"));
            }
            Err(_) => {}
        }
    }
    required
}

fn filter_unread(received: &ReceivedRules, mut required: Vec<RequiredRule>) -> Vec<RequiredRule> {
    required.retain(|RequiredRule { key, file }| !received.is_complete(key, &file.digest));
    required
}

/// Returns the keys of the entries whose source or copy is at the absolute `path`.
pub(super) fn find_entry_keys(context: &EventContext<'_>, state: &TierState<'_>, path: &str) -> Vec<String> {
    let project = context.project;
    let name = path::file_name(path);
    // Symlinks are resolved only when the file name matches, so that other reads need no file system access.
    let is_same_file = |other: &str| {
        let other = project.path(other);
        other == path || (path::file_name(&other) == name && project.host.resolve(&other) == project.host.resolve(path))
    };
    let tier1 = state.tier1.iter();
    let tier1 = tier1.filter(|prepared| {
        is_same_file(&prepared.file.path) || (prepared.entry.is_static() && is_same_file(&prepared.entry.source))
    });
    let tier2 = context.policy.tier2.find_candidates(&Tier2::source_needle(name)).into_iter();
    let tier2 = tier2.filter(|entry| is_same_file(&entry.source)).map(|entry| format_entry_key(2, &entry.name));
    tier1
        .map(|prepared| format_entry_key(1, &prepared.entry.name))
        .chain(tier2)
        .chain(state.tier2_copies.get(path).cloned())
        .collect()
}

pub(super) fn is_read_tool(call: &ToolCall) -> bool {
    matches!(call.actions.as_slice(), [Action::Read { .. }])
}
