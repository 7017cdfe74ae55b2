//! A short summary of an agent's work in progress.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::delivery::Recipient;
use super::handoff::StoredHandoff;
use super::handoff_store::HandoffStore;
use crate::util::redact::redact_secrets;
use crate::util::text;

const MAX_STORED_ITEMS: usize = 20;
const MAX_DISPLAYED_ITEMS: usize = 8;
const MAX_LINE_CHARS: usize = 600;

/// An agent's work in progress.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "WorkSnapshot")]
pub struct WorkSnapshot {
    /// The files last edited, newest first.
    pub edited: Vec<String>,
    /// The checks that fail.
    pub failing: Vec<String>,
    /// The subagents that have not finished.
    pub agents: Vec<String>,
    /// Handoffs that are pending for another agent, or that this agent is working on.
    pub handoffs: Vec<String>,
}

impl WorkSnapshot {
    /// Builds the snapshot of `owner` from its `edited` files and `failing` checks.
    pub(crate) fn from_state(
        handoff_store: &HandoffStore<'_>,
        owner: Recipient<'_>,
        edited: &[String],
        failing: &[String],
    ) -> Self {
        // Include the handoffs of unfinished subagents, which a crash would otherwise lose.
        let is_running = |id: &String| owner.agent.is_none() && owner.record.active_agents.contains_key(id);
        let is_open = |StoredHandoff { handoff, .. }: &&StoredHandoff| match &handoff.delivered_to {
            Some(id) => {
                (id == owner.id() || is_running(id)) && handoff.delivered_in.as_ref() == Some(&owner.record.session_id)
            }
            None => owner.agent.is_none(),
        };
        let describe = |StoredHandoff { path, handoff }: &StoredHandoff| {
            let state = if handoff.is_pending() { "waiting" } else { "received" };
            format!("{} -> {} ({state}, {path})", handoff.from, handoff.to)
        };
        let redact_items = |items: &[String]| {
            items.iter().take(MAX_STORED_ITEMS).map(|item| redact_secrets(item).into_owned()).collect()
        };
        Self {
            edited: redact_items(edited),
            failing: redact_items(failing),
            agents: if owner.agent.is_none() { owner.record.agent_names() } else { Vec::new() },
            handoffs: handoff_store
                .read_handoffs(false)
                .iter()
                .rev()
                .filter(is_open)
                .take(MAX_STORED_ITEMS)
                .map(describe)
                .collect(),
        }
    }

    /// Formats the snapshot under `heading`. Returns an empty string if the snapshot is empty.
    pub fn format_text(&self, heading: &str) -> String {
        let rows = [
            ("Files edited", &self.edited),
            ("Failing checks", &self.failing),
            ("Unfinished subagents", &self.agents),
            ("Open handoffs", &self.handoffs),
        ];
        let row = |(label, items): &(&str, &Vec<String>)| {
            let fits = |item_count: &usize| text::format_list(items, *item_count).len() <= MAX_LINE_CHARS;
            let item_count = (1..=MAX_DISPLAYED_ITEMS).rev().find(fits).unwrap_or(1);
            format!(
                "\n- {label}: {}",
                text::truncate_with_ellipsis(&text::format_list(items, item_count).replace('\n', " "), MAX_LINE_CHARS)
            )
        };
        let lines: String = rows.iter().filter(|(_, items)| !items.is_empty()).map(row).collect();
        if lines.is_empty() { lines } else { format!("{heading}{lines}") }
    }
}
