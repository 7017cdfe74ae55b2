//! The `tiers` section.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ValidationError;
use crate::error::Error;
use crate::util::glob::Glob;
use crate::util::text;

/// Where the backlog is kept when there is no database.
pub const BACKLOG_FILE: &str = "backlog.json";

/// The rule files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Tiers {
    /// Files that every session and subagent must load before it starts work.
    pub tier1: Vec<Tier1>,
    /// Files that are loaded on demand, when a trigger or path matches.
    pub tier2: Vec<Tier2>,
}

/// A file that the agent must load before it starts work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Tier1 {
    /// Its unique name.
    pub name: String,
    /// `checks` is the report of the startup checks; `backlog` is the tasks and the last summary; `generated` is the output of `source`; anything else is the file `source`.
    #[serde(rename = "type", default)]
    #[schemars(with = "String")]
    pub kind: Tier1Kind,
    /// A path, or a command when the type is `generated`.
    #[serde(default)]
    pub source: String,
    /// A description of its content.
    #[serde(default)]
    pub description: String,
}

/// The origin of a tier 1 entry's content: the `type` key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
#[non_exhaustive]
pub enum Tier1Kind {
    /// The file `source`.
    #[default]
    File,
    /// The report of the startup checks.
    Checks,
    /// The active tasks and the last summary.
    Backlog,
    /// The output of the command `source`.
    Generated,
    /// An unrecognized `type`, in lower case. It is read as [`File`](Self::File), with a warning.
    Unknown(String),
}

impl Tier1Kind {
    const NAMES: [&str; 4] = ["file", "checks", "backlog", "generated"];

    /// Returns the value of `type`, which is empty for the default.
    pub fn as_str(&self) -> &str {
        match self {
            Self::File => "",
            Self::Checks => "checks",
            Self::Backlog => "backlog",
            Self::Generated => "generated",
            Self::Unknown(name) => name,
        }
    }
}

impl From<String> for Tier1Kind {
    fn from(name: String) -> Self {
        match name.trim().to_lowercase().as_str() {
            "" | "file" | "static" => Self::File,
            "checks" => Self::Checks,
            "backlog" => Self::Backlog,
            "generated" => Self::Generated,
            other => Self::Unknown(other.into()),
        }
    }
}

impl From<Tier1Kind> for String {
    fn from(kind: Tier1Kind) -> Self {
        kind.as_str().into()
    }
}

impl Tier1 {
    /// Whether `source` is a file.
    pub fn is_static(&self) -> bool {
        matches!(self.kind, Tier1Kind::File | Tier1Kind::Unknown(_))
    }

    /// Returns the path of the task file, for an entry of type `backlog`.
    pub fn backlog_file(&self) -> &str {
        if self.source.is_empty() { BACKLOG_FILE } else { &self.source }
    }
}

/// A file that the agent must load when a trigger or path matches.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Tier2 {
    /// Its unique name.
    pub name: String,
    /// The file.
    pub source: String,
    /// Words or phrases, matched as whole words, ignoring case and common inflections.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub triggers: Vec<String>,
    /// Accessing a matching path requires the file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<Glob>,
    /// A description of its content.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
}

impl Tiers {
    /// Returns the path of the task file.
    pub fn backlog_file(&self) -> &str {
        self.tier1.iter().find(|entry| entry.kind == Tier1Kind::Backlog).map_or(BACKLOG_FILE, Tier1::backlog_file)
    }

    /// Returns a warning for each tier 1 entry with an unknown `type`.
    pub(super) fn find_unknown_kinds(&self) -> impl Iterator<Item = ValidationError> {
        self.tier1.iter().enumerate().filter_map(|(index, entry)| {
            let Tier1Kind::Unknown(kind) = &entry.kind else { return None };
            let closest = text::find_closest_match(kind, Tier1Kind::NAMES)?;
            let message = format!("`tiers.tier1[{index}].type`: unknown type `{kind}`, so `source` is read as a file");
            let warning = Error::config(message).with_help(format!("did you mean `{closest}`?"));
            Some(ValidationError::at_path(["tiers".into(), "tier1".into(), index.into(), "type".into()], warning))
        })
    }

    pub(super) fn validate(&self) -> Result<(), ValidationError> {
        let needs_source = |entry: &Tier1| !matches!(entry.kind, Tier1Kind::Checks | Tier1Kind::Backlog);
        let tier1 = self.tier1.iter().map(|entry| (&entry.name, entry.source.is_empty() && needs_source(entry)));
        validate_tier("tier1", tier1)?;
        validate_tier("tier2", self.tier2.iter().map(|entry| (&entry.name, entry.source.is_empty())))
    }
}

fn validate_tier<'a>(tier: &str, entries: impl Iterator<Item = (&'a String, bool)>) -> Result<(), ValidationError> {
    let mut names = BTreeSet::new();
    for (index, (name, lacks_source)) in entries.enumerate() {
        let error = if lacks_source {
            let alternative = if tier == "tier1" { ", or give it `type: checks`" } else { "" };
            Error::config(format!("`{name}` has no `source`")).with_help(format!("name its file{alternative}"))
        } else if !names.insert(name) {
            Error::config(format!("two {tier} entries are named `{name}`")).with_help("rename one")
        } else {
            continue;
        };
        return Err(ValidationError::at_path(["tiers".into(), tier.into(), index.into()], error));
    }
    Ok(())
}

impl crate::config::policy::Indexed for Tier2 {
    fn build_needles(&self) -> Vec<String> {
        // Inflection can change a trigger's last letter, and any separator can appear between its words.
        let stem = |trigger: &String| {
            let words = trigger.split(|c: char| !c.is_alphanumeric());
            let longest = words.max_by_key(|word| word.len()).unwrap_or("").to_lowercase();
            longest.strip_suffix(['e', 'y']).unwrap_or(&longest).to_owned()
        };
        let paths = self.paths.iter().map(|glob| glob.longest_literal().into());
        let source = Self::source_needle(crate::util::path::file_name(&self.source));
        self.triggers.iter().map(stem).chain(paths).chain([source]).collect()
    }
}

impl Tier2 {
    /// Returns the index needle of the entries whose `source` has this `file_name`.
    pub(crate) fn source_needle(file_name: &str) -> String {
        format!("\u{1}{file_name}\u{1}")
    }
}
