//! Decides whether a tool call must wait for rule files, and tracks which ones an agent's context has received.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::tiers::{PreparedEntry, RuleFile};
use crate::model::event::ToolResult;

/// If the agent does not signal the end of a model response, calls at least this far apart belong to different ones.
const RESPONSE_GAP_SECONDS: i64 = 2;
const MAX_BLOCKED_CALLS: usize = 32;

/// A rule file that an agent must receive.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RequiredRule {
    /// The key in [`ReceivedRules`] and in `Verdict::rules`, such as `tier2.schema`.
    pub key: String,
    /// The file to receive.
    pub file: RuleFile,
}

impl RequiredRule {
    /// Requires `file`, which is an entry of `tier` (1 or 2).
    pub fn new(tier: u8, file: RuleFile) -> Self {
        Self { key: format_entry_key(tier, &file.name), file }
    }
}

/// Whether a tool call may run, given the rule files that it requires.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GateDecision {
    /// The model had seen every required file when it generated the call.
    Open,
    /// The call must not run. At least one list is non-empty.
    #[non_exhaustive]
    Blocked {
        /// The files whose current content has not been received completely.
        unread: Vec<RequiredRule>,
        /// The files that were sent during the model response that contains the call.
        in_flight: Vec<RequiredRule>,
    },
}

/// Compares the `required` rule files with the `received` ones. Does no I/O.
pub fn evaluate_gate(required: &[RequiredRule], received: &ReceivedRules) -> GateDecision {
    let unread: Vec<_> =
        required.iter().filter(|rule| !received.is_complete(&rule.key, &rule.file.digest)).cloned().collect();
    let in_flight: Vec<_> = required.iter().filter(|rule| received.is_in_flight(&rule.key)).cloned().collect();
    if unread.is_empty() && in_flight.is_empty() {
        GateDecision::Open
    } else {
        GateDecision::Blocked { unread, in_flight }
    }
}

/// Returns the required rule of each non-empty entry in `tier1`.
pub fn list_tier1_rules(tier1: &[PreparedEntry]) -> Vec<RequiredRule> {
    let files = tier1.iter().map(|prepared| &prepared.file).filter(|file| file.line_count > 0);
    files.map(|file| RequiredRule::new(1, file.clone())).collect()
}

/// Returns the key that identifies a tier entry in the session state and in `Verdict::rules`.
pub(crate) fn format_entry_key(tier: u8, name: &str) -> String {
    format!("tier{tier}.{name}")
}

/// The rule files that the main agent or one subagent has received, by a key such as `tier2.schema`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReceivedRules {
    /// The digest of each file that was received completely.
    #[serde(rename = "whole")]
    complete: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    partial: BTreeMap<String, PartialRead>,
    /// For each file that is being sent in parts, its digest and the number of bytes sent.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    started: BTreeMap<String, (String, usize)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    in_flight: Option<InFlightFiles>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct PartialRead {
    digest: String,
    /// The inclusive line ranges that have not been received.
    missing: Vec<(usize, usize)>,
}

/// Files sent during the current model response. The model generated that response's other calls without them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct InFlightFiles {
    keys: BTreeSet<String>,
    #[serde(rename = "held_calls")]
    blocked_calls: Vec<String>,
    since: Timestamp,
}

impl ReceivedRules {
    /// Whether the file `key` was received completely with this `digest`.
    pub fn is_complete(&self, key: &str, digest: &str) -> bool {
        self.complete.get(key).is_some_and(|stored| stored == digest)
    }

    /// Returns the keys of the files that were received completely.
    pub fn complete_keys(&self) -> impl Iterator<Item = &str> {
        self.complete.keys().map(String::as_str)
    }

    /// Records that the file `key` was received completely with this `digest`.
    pub fn mark_complete(&mut self, key: &str, digest: &str) {
        self.partial.remove(key);
        self.started.remove(key);
        self.complete.insert(key.into(), digest.into());
    }

    /// Records that the first `byte_count` bytes of the file `key` were sent.
    pub fn set_bytes_sent(&mut self, key: &str, digest: &str, byte_count: usize) {
        self.started.insert(key.into(), (digest.into(), byte_count));
    }

    /// Returns the number of bytes sent of a partially sent file, or 0 if `digest` does not match.
    pub fn bytes_sent(&self, key: &str, digest: &str) -> usize {
        self.started.get(key).filter(|(stored, _)| stored == digest).map_or(0, |(_, byte_count)| *byte_count)
    }

    /// Records the lines of `content` that `result` contains. Returns whether the file is now complete.
    pub fn record_read_lines(&mut self, key: &str, digest: &str, content: &str, result: &ToolResult) -> bool {
        let printed: HashSet<&str> =
            result.output.lines().flat_map(|line| [line.trim(), strip_line_number(line)]).collect();
        let is_received = |number: usize, line: &str| match result.page {
            Some(page) => number.checked_sub(page.start.max(1)).is_some_and(|offset| offset < page.lines),
            None => printed.contains(line.trim()),
        };
        let previous = self.partial.remove(key).filter(|partial| partial.digest == digest);
        let was_missing = |number| previous.as_ref().is_none_or(|partial| partial.is_line_missing(number));
        let mut missing: Vec<(usize, usize)> = Vec::new();
        let mut in_range = false;
        for (number, line) in (1..).zip(content.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            let is_missing = was_missing(number) && !is_received(number, line);
            match missing.last_mut() {
                Some((_, last)) if is_missing && in_range => *last = number,
                _ if is_missing => missing.push((number, number)),
                _ => {}
            }
            in_range = is_missing;
        }
        if missing.is_empty() {
            self.mark_complete(key, digest);
            return true;
        }
        self.partial.insert(key.into(), PartialRead { digest: digest.into(), missing });
        false
    }

    /// Returns the first and last missing line of a partially read file.
    pub fn missing_lines(&self, key: &str, digest: &str) -> Option<(usize, usize)> {
        let missing = &self.partial.get(key).filter(|partial| partial.digest == digest)?.missing;
        Some((missing.first()?.0, missing.last()?.1))
    }

    /// Records that the model will see the file `key` only after its current response ends.
    pub fn mark_in_flight(&mut self, key: &str, now: Timestamp) {
        let in_flight = self.in_flight.get_or_insert_default();
        in_flight.keys.insert(key.into());
        in_flight.since = now;
    }

    /// Whether any file was sent that the model has not seen yet.
    pub fn awaits_response(&self) -> bool {
        self.in_flight.is_some()
    }

    /// Whether the file `key` was sent but the model has not seen it yet.
    pub fn is_in_flight(&self, key: &str) -> bool {
        self.in_flight.as_ref().is_some_and(|in_flight| in_flight.keys.contains(key))
    }

    /// Records a `call` that was blocked while a file was in flight.
    pub fn record_blocked_call(&mut self, call: String) {
        if let Some(in_flight) = &mut self.in_flight {
            in_flight.blocked_calls.insert(0, call);
            in_flight.blocked_calls.truncate(MAX_BLOCKED_CALLS);
        }
    }

    /// Whether `call` belongs to a new model response: it repeats a blocked call, or `now` is at least
    /// `RESPONSE_GAP_SECONDS` after the last file was sent.
    pub fn is_new_response(&self, call: &String, now: Option<Timestamp>) -> bool {
        self.in_flight.as_ref().is_some_and(|in_flight| {
            let gap_elapsed =
                now.is_some_and(|now| now.duration_since(in_flight.since).as_secs() >= RESPONSE_GAP_SECONDS);
            gap_elapsed || in_flight.blocked_calls.contains(call)
        })
    }

    /// Records that the model has seen every file that was sent.
    pub fn end_response(&mut self) {
        self.in_flight = None;
    }
}

impl PartialRead {
    fn is_line_missing(&self, number: usize) -> bool {
        let index = self.missing.partition_point(|(_, last)| *last < number);
        self.missing.get(index).is_some_and(|(first, _)| *first <= number)
    }
}

/// Removes the line number prefix that `cat -n` and read tools add.
fn strip_line_number(line: &str) -> &str {
    let rest = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    rest.strip_prefix([':', '.', '|', '→']).unwrap_or(rest).trim()
}
