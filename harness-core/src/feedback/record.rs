//! One record of the decision log.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::event::{Action, Subagent};
use crate::model::verdict::Decision;

/// One event and its verdict. Secrets are redacted, and no prompt or file content is stored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Record {
    /// The version of this format.
    pub version: u32,
    /// When the event was received.
    #[schemars(with = "String")]
    pub time: Timestamp,
    /// The agent's name.
    pub agent: String,
    /// The session's id.
    pub session: String,
    /// The subagent that sent the event, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subagent: Option<Subagent>,
    /// The kind of event, such as `pre_tool`.
    pub event: String,
    /// The tool's name.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub tool: String,
    /// The project's root on the machine that made the call.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub root: String,
    /// The working directory, relative to the root.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub cwd: String,
    /// What the call was about to do.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub actions: Vec<Action>,
    /// The files that an edit tool has written, relative to the root.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edited: Vec<String>,
    /// The decision.
    pub decision: Decision,
    /// The rules that fired.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<String>,
    /// The subset of `rules` that reported a violation.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub objected: Vec<String>,
    /// The reason, truncated.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// The tier 2 entries that were available at the start of the session.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub offered: Vec<String>,
    /// The number of characters of each rule file sent to the model, by a key such as `tier2.schema`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub loaded: BTreeMap<String, usize>,
    /// The number of other characters sent to the model.
    pub sent: usize,
    /// The hook's duration, in microseconds.
    pub micros: u64,
}

impl Record {
    /// The format version that this build writes.
    pub const VERSION: u32 = 1;
    /// The maximum number of characters stored for a command.
    pub const MAX_COMMAND_CHARS: usize = 4000;
    /// The maximum number of actions stored for a call.
    pub const MAX_ACTIONS: usize = 50;

    /// Returns the rules that reported a violation, except `approval.needed`, which only marks an approval request.
    pub fn iter_violated_rules(&self) -> impl Iterator<Item = &str> {
        // A gate written in another language lists its rules in `rules` and leaves `objected` empty.
        let all_violated = self.objected.is_empty() && self.decision != Decision::Pass;
        let rules = if all_violated { &self.rules } else { &self.objected };
        rules.iter().map(String::as_str).filter(|rule| *rule != "approval.needed")
    }
}
