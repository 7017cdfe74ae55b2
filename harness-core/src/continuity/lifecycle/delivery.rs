//! Delivers each handoff to its recipient once.

use super::handoff::{Handoff, MAIN_AGENT_NAME, MAX_SUMMARY_CHARS, StoredHandoff};
use super::handoff_store::HandoffStore;
use super::record::{SessionPhase, SessionRecord};
use crate::model::event::Subagent;
use crate::util::text;

const HEADING: &str = "Pending handoffs:";
/// Fallback handoffs are limited, because there can be many and the parent agent has already seen each one.
const MAX_DISPLAYED_FALLBACKS: usize = 5;
const MAX_FALLBACK_CHARS: usize = 600;
const MAX_DISPLAYED_FILES: usize = 20;

/// An agent that can receive handoffs.
#[derive(Clone, Copy, Debug)]
pub struct Recipient<'a> {
    /// The record of the agent's session.
    pub record: &'a SessionRecord,
    /// The subagent; `None` for the main agent.
    pub agent: Option<&'a Subagent>,
    /// The agent's context window is new, so it does not contain the subagents' last messages.
    pub is_starting: bool,
}

impl Recipient<'_> {
    pub(super) fn id(&self) -> &str {
        self.agent.map_or(MAIN_AGENT_NAME, |agent| &agent.id)
    }

    /// Whether `handoff` should be delivered now. A handoff from an agent to itself waits for its next context window.
    fn should_receive(&self, handoff: &Handoff) -> bool {
        handoff.is_pending()
            && self.matches_name(&handoff.to)
            && (self.is_starting || !self.matches_name(&handoff.from))
    }

    fn matches_name(&self, name: &str) -> bool {
        match self.agent {
            Some(agent) => name == agent.id || (name.eq_ignore_ascii_case(&agent.kind) && name != MAIN_AGENT_NAME),
            None => name.eq_ignore_ascii_case(MAIN_AGENT_NAME),
        }
    }
}

impl HandoffStore<'_> {
    /// Formats the handoffs for `recipient` in at most `capacity` UTF-16 code units, and marks them as delivered.
    ///
    /// Handoffs that do not fit are mentioned in a final note and stay pending.
    pub fn deliver_handoffs(&self, recipient: Recipient<'_>, capacity: usize) -> String {
        if self.find_pending_for(recipient).is_empty() {
            return String::new();
        }
        // Ignore a lock failure: if state cannot be written, delivering a handoff twice is better than losing it.
        let _lock = self.acquire_lock();
        let (fallbacks, written): (Vec<_>, Vec<_>) =
            self.find_pending_for(recipient).into_iter().partition(|stored| stored.handoff.fallback);
        let (older, newest) = fallbacks.split_at(fallbacks.len().saturating_sub(MAX_DISPLAYED_FALLBACKS));
        let mut entries: Vec<_> =
            written.iter().chain(newest).map(|stored| (format_entry(stored), std::slice::from_ref(stored))).collect();
        if !older.is_empty() {
            let description = text::format_count(older.len(), "earlier last message");
            entries.push((format!("\n- {description} of subagents: see {}/*.last.json", self.get_directory()), older));
        }
        let mut text = String::from(HEADING);
        let mut remaining = capacity.saturating_sub(text::utf16_len(HEADING));
        if entries.iter().map(|(entry, _)| text::utf16_len(entry)).sum::<usize>() > remaining {
            let longest = entries.iter().flat_map(|(_, stored)| *stored).max_by_key(|stored| stored.path.len());
            remaining = remaining
                .saturating_sub(longest.map_or(0, |stored| text::utf16_len(&format_omission_note(stored, usize::MAX))));
        }
        let mut omitted = Vec::new();
        for (entry, handoffs) in entries {
            match remaining.checked_sub(text::utf16_len(&entry)) {
                Some(rest) => {
                    remaining = rest;
                    text += &entry;
                    handoffs.iter().for_each(|stored| self.mark_received(stored, recipient));
                }
                None => omitted.extend(handoffs),
            }
        }
        text.extend(omitted.first().map(|first| format_omission_note(first, omitted.len())));
        if text == HEADING || text::utf16_len(&text) > capacity { String::new() } else { text }
    }

    fn find_pending_for(&self, recipient: Recipient<'_>) -> Vec<StoredHandoff> {
        let mut handoffs = self.read_handoffs(recipient.is_starting && recipient.agent.is_none());
        handoffs.retain(|StoredHandoff { handoff, .. }| {
            recipient.should_receive(handoff) && !self.is_reserved(handoff, recipient.record)
        });
        handoffs
    }

    /// Whether `handoff` belongs to another unfinished session and `requester` was already running when it was written.
    /// A session that starts later inherits it, because a crashed session cannot be detected.
    fn is_reserved(&self, handoff: &Handoff, requester: &SessionRecord) -> bool {
        let other = handoff
            .session_id
            .as_ref()
            .filter(|id| **id != requester.session_id && requester.started_at < handoff.created_at);
        other
            .and_then(|id| SessionRecord::load(self.project, id))
            .is_some_and(|owner| owner.status != SessionPhase::Ended)
    }

    fn mark_received(&self, stored: &StoredHandoff, recipient: Recipient<'_>) {
        let (delivered_in, delivered_to) = (Some(recipient.record.session_id.clone()), Some(recipient.id().into()));
        _ = self.project.save_json(&stored.path, &Handoff { delivered_in, delivered_to, ..stored.handoff.clone() });
    }
}

/// Indents continuation lines, so that a message cannot be mistaken for another handoff.
fn format_entry(StoredHandoff { path, handoff }: &StoredHandoff) -> String {
    let summary =
        text::truncate_chars(&handoff.summary, if handoff.fallback { MAX_FALLBACK_CHARS } else { MAX_SUMMARY_CHARS });
    let mut entry = format!("- {} -> {}: {summary}", handoff.from, handoff.to);
    if !handoff.files.is_empty() {
        entry += &format!(
            "\nFiles: {}",
            text::truncate_with_ellipsis(&text::format_list(&handoff.files, MAX_DISPLAYED_FILES), MAX_SUMMARY_CHARS)
        );
    }
    let is_complete = handoff.rest.is_empty()
        && entry.contains(&handoff.summary)
        && handoff.files.iter().take(MAX_DISPLAYED_FILES + 1).all(|file| entry.contains(file));
    if !is_complete {
        entry += &format!("\n(Truncated; the full text is in {path})");
    }
    format!("\n{}", entry.replace('\n', "\n  "))
}

fn format_omission_note(first: &StoredHandoff, count: usize) -> String {
    format!("\n- {count} more did not fit; the first is {}, and the rest are in the same directory.", first.path)
}
