//! Groups the verdicts that a replay would change.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{RecordedCall, ReplayDecision, summarize_call};
use crate::host::project::Project;
use crate::report::render::escape_control_chars;
use crate::util::text;
use crate::util::text::format_count;

/// The outcome of a tool call, from least to most strict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CallOutcome {
    /// The call runs.
    Pass,
    /// The call runs, and the agent is warned.
    Warn,
    /// The user must approve the call.
    Ask,
    /// The call is blocked until the agent has read a rule file.
    Hold,
    /// The call is denied.
    Deny,
}

impl fmt::Display for CallOutcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// The result of a replay.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Replayed {
    /// The number of sessions that called a tool.
    pub sessions: usize,
    /// The number of tool calls.
    pub calls: usize,
    /// The number of calls whose verdict would change.
    pub changed: usize,
    /// The number of calls that the log has too little data to evaluate.
    pub unjudged: usize,
    /// The changes, the most frequent first.
    pub changes: Vec<VerdictChange>,
    /// Warnings about skipped input and about config keys that have no effect.
    pub warnings: Vec<String>,
}

/// The calls with the same verdict change and the same rules.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct VerdictChange {
    /// The recorded outcome.
    pub before: CallOutcome,
    /// The outcome under the replayed config.
    pub after: CallOutcome,
    /// The rules that caused the stricter of the two outcomes.
    pub rules: Vec<String>,
    /// The number of calls.
    pub calls: usize,
    /// The number of sessions with such a call.
    pub sessions: usize,
    /// The first few distinct calls.
    pub examples: Vec<ReplayedCall>,
}

/// One recorded call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ReplayedCall {
    /// When the call was made.
    #[schemars(with = "String")]
    pub time: Timestamp,
    /// The session's id.
    pub session: String,
    /// The tool, and its command or path, with secrets redacted.
    pub call: String,
}

#[derive(Default)]
pub(super) struct ChangeCollector {
    max_examples: usize,
    totals: Replayed,
    sessions: HashSet<u64>,
    groups: BTreeMap<(CallOutcome, CallOutcome, Vec<String>), ChangeGroup>,
}

#[derive(Default)]
struct ChangeGroup {
    calls: usize,
    sessions: HashSet<u64>,
    examples: Vec<ReplayedCall>,
}

impl ChangeCollector {
    pub(crate) fn new(max_examples: usize) -> Self {
        Self { max_examples, ..Self::default() }
    }

    pub(crate) fn add_call(&mut self, project: Project<'_>, recorded: &RecordedCall, decision: Option<ReplayDecision>) {
        let session = xxh3_64(recorded.session.as_bytes());
        self.sessions.insert(session);
        self.totals.calls += 1;
        self.totals.unjudged += usize::from(decision.is_none());
        let Some((after, rules)) = decision.filter(|(after, _)| *after != recorded.outcome) else { return };
        self.totals.changed += 1;
        let rules = if after > recorded.outcome { rules } else { recorded.violated_rules.clone() };
        let group = self.groups.entry((recorded.outcome, after, rules)).or_default();
        group.calls += 1;
        group.sessions.insert(session);
        if group.examples.len() < self.max_examples {
            let call = summarize_call(project.root, &recorded.call.name, &recorded.call.actions);
            if group.examples.iter().all(|example| example.call != call) {
                group.examples.push(ReplayedCall { time: recorded.time, session: recorded.session.clone(), call });
            }
        }
    }

    pub(crate) fn into_result(self) -> Replayed {
        let change = |((before, after, rules), ChangeGroup { calls, sessions, examples })| VerdictChange {
            before,
            after,
            rules,
            calls,
            sessions: HashSet::len(&sessions),
            examples,
        };
        let mut changes: Vec<_> = self.groups.into_iter().map(change).collect();
        changes.sort_by_key(|change| std::cmp::Reverse(change.calls));
        Replayed { sessions: self.sessions.len(), changes, ..self.totals }
    }
}

impl fmt::Display for Replayed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for VerdictChange { before, after, rules, calls, sessions, examples } in &self.changes {
            let (rules, calls, sessions) = (
                escape_control_chars(&rules.join(", ")),
                format_count(*calls, "call"),
                format_count(*sessions, "session"),
            );
            writeln!(out, "{before} -> {after}  {rules}: {calls} in {sessions}")?;
            for ReplayedCall { time, session, call } in examples {
                writeln!(
                    out,
                    "  {time:.0}  {:8}  {}",
                    escape_control_chars(text::truncate_chars(session, 8)),
                    escape_control_chars(call)
                )?;
            }
            writeln!(out)?;
        }
        self.warnings.iter().try_for_each(|warning| writeln!(out, "Note: {}", escape_control_chars(warning)))?;
        if self.calls == 0 {
            return writeln!(
                out,
                "There is no tool call to replay. For sessions from before the setup, add `--transcripts`."
            );
        }
        let (calls, sessions) = (format_count(self.calls, "call"), format_count(self.sessions, "session"));
        writeln!(out, "{calls} in {sessions}: {} would change.", format_count(self.changed, "verdict"))?;
        if self.unjudged > 0 {
            writeln!(out, "{} could not be evaluated from the logged data.", format_count(self.unjudged, "call"))?;
        }
        Ok(())
    }
}
