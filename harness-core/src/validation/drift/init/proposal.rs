//! The result of `drift init`.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::config::drift::{Claim, Fact};
use crate::error::Result;
use crate::formats::yaml;
use crate::report::render::escape_control_chars;
use crate::util::text;

const MAX_LISTED_STATEMENTS: usize = 5;

/// The facts that the documents state and the config lacks.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "DriftProposals")]
#[non_exhaustive]
pub struct Proposals {
    /// The config to which accepted proposals are added.
    pub file: String,
    /// One proposal for each fact.
    pub proposals: Vec<Proposal>,
}

/// A fact, with the claims that keep the documents in agreement with it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "DriftProposal")]
#[non_exhaustive]
pub struct Proposal {
    /// The name of the fact, by which the proposal is accepted.
    pub name: String,
    /// The count or the version that the documents and the repository agree on.
    pub value: String,
    /// The file or pattern from which the fact is derived.
    pub source: String,
    /// Where the documents state the value.
    pub statements: Vec<Statement>,
    /// The fact and its claims, as YAML for the `drift` section.
    pub config: String,
    /// Whether the proposal was added to the config.
    pub accepted: bool,
    /// The entry for `drift.facts`.
    #[serde(skip)]
    pub fact: Fact,
    /// The entries for `drift.claims`.
    #[serde(skip)]
    pub claims: Vec<Claim>,
}

/// A count or a version in a document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "DriftStatement")]
#[non_exhaustive]
pub struct Statement {
    /// The document, relative to the project root.
    pub file: String,
    /// The line, counted from 1.
    pub line: u32,
    /// The text around the value.
    pub excerpt: String,
}

impl Proposal {
    pub(super) fn new(
        name: String,
        value: String,
        fact: Fact,
        claims: Vec<Claim>,
        statements: Vec<Statement>,
    ) -> Result<Self> {
        let entries: Vec<_> = claims.iter().map(to_config_entry).collect();
        let config = yaml::to_yaml(&json!({"facts": {&name: to_config_entry(&fact)}, "claims": entries}))?;
        let source = fact.files.first().map(|glob| glob.as_str().to_owned()).unwrap_or_default();
        Ok(Self { name, value, source, statements, config, accepted: false, fact, claims })
    }
}

/// Serializes `entry` as a person would write it: without empty keys, and with no list around a single path.
pub(super) fn to_config_entry(entry: &impl Serialize) -> Value {
    let Ok(Value::Object(keys)) = serde_json::to_value(entry) else { return Value::Null };
    let simplify = |(key, value): (String, Value)| match value {
        Value::Null => None,
        Value::Array(mut list) if list.len() <= 1 => Some((key, list.pop()?)),
        Value::Object(mapping) if mapping.is_empty() => None,
        value => Some((key, value)),
    };
    Value::Object(keys.into_iter().filter_map(simplify).collect())
}

impl fmt::Display for Proposals {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let accepted: Vec<_> =
            self.proposals.iter().filter(|proposal| proposal.accepted).map(|proposal| &proposal.name).collect();
        if !accepted.is_empty() {
            let names = text::format_list(&accepted, accepted.len());
            return write!(formatter, "Added to {}: {names}. Check them with `harness drift check`.", self.file);
        }
        if self.proposals.is_empty() {
            return write!(
                formatter,
                "No proposal: the documents state no further count or version that the repository confirms."
            );
        }
        for Proposal { name, value, source, statements, .. } in &self.proposals {
            writeln!(formatter, "{}", escape_control_chars(&format!("{name}: {value}, from {source}")))?;
            for Statement { file, line, excerpt } in statements.iter().take(MAX_LISTED_STATEMENTS) {
                writeln!(formatter, "  {}", escape_control_chars(&format!("{file}:{line}: {excerpt}")))?;
            }
            if let omitted_count @ 1.. = statements.len().saturating_sub(MAX_LISTED_STATEMENTS) {
                writeln!(formatter, "  and {omitted_count} more")?;
            }
        }
        let count = text::format_count(self.proposals.len(), "proposal");
        write!(
            formatter,
            "\n{count}; nothing was written. To add them to {}, give `--accept NAME` or `--accept-all`.",
            self.file
        )
    }
}
