//! The `edits` and `rule_zero` sections.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

use super::ValidationError;
use super::stop::{Proof, includes_patterns};
use crate::error::Error;
use crate::formats::yaml;
use crate::util::glob::Glob;

/// Actions that run after an edit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Edits {
    /// Remind the agent to save its progress after this many edits; 0 disables the reminder.
    pub save_reminder_every: u32,
    /// Copies of edited files.
    pub sync: Vec<FileSync>,
    /// Formatters that run on the session's changed files, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fix: Vec<Formatter>,
}

impl Default for Edits {
    fn default() -> Self {
        Self { save_reminder_every: 15, sync: Vec::new(), fix: Vec::new() }
    }
}

impl Edits {
    pub(super) fn validate(&self) -> Result<(), ValidationError> {
        for (index, formatter) in self.fix.iter().enumerate() {
            let reject = |key: &str, message: &str, help: &str| {
                let key_path = ["edits".into(), "fix".into(), index.into(), key.into()];
                Err(ValidationError::at_path(key_path, Error::config(message).with_help(help)))
            };
            if formatter.command.trim().is_empty() {
                return reject(
                    "command",
                    "a formatter has an empty `command`",
                    "write one, such as `gofmt -w {files}`",
                );
            }
            if includes_patterns(&formatter.exclude, &formatter.paths) {
                let message = "a formatter never runs: `exclude` matches all of `paths`";
                return reject("exclude", message, "make `exclude` narrower");
            }
        }
        Ok(())
    }
}

/// A command that rewrites the files that the session changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Formatter {
    /// A shell command. `{files}` expands to the changed files.
    pub command: String,
    /// The files that it formats; by default, all.
    #[serde(default)]
    #[schemars(extend("type" = ["string", "array"]))]
    pub paths: Vec<Glob>,
    /// Files that it does not format, even if they match `paths`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("type" = ["string", "array"]))]
    pub exclude: Vec<Glob>,
    /// When it runs.
    #[serde(default)]
    pub when: FormatterTrigger,
    /// The timeout in seconds.
    #[serde(default = "Formatter::default_timeout")]
    pub timeout: u64,
}

/// When a formatter runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FormatterTrigger {
    /// Before the proofs.
    #[default]
    Stop,
    /// After each edit as well.
    Edit,
}

impl Formatter {
    /// Creates a formatter that runs `command` on the changed files that match `paths`, before the proofs.
    pub fn new(command: impl Into<String>, paths: Vec<Glob>) -> Self {
        let (when, timeout) = (FormatterTrigger::Stop, Self::default_timeout());
        Self { command: command.into(), paths, exclude: Vec::new(), when, timeout }
    }

    /// Returns a proof with the same command and files, since both are selected and run in the same way.
    pub(crate) fn to_proof(&self) -> Proof {
        let (paths, exclude) = (self.paths.clone(), self.exclude.clone());
        Proof { paths, exclude, timeout: self.timeout, ..Proof::new(&self.command, &self.command) }
    }

    fn default_timeout() -> u64 {
        60
    }
}

/// Copies each matching edited file to other directories.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FileSync {
    /// The files to copy. A copy keeps its path relative to the pattern's literal directory prefix.
    pub paths: Vec<Glob>,
    /// The destination directories.
    pub to: Vec<String>,
}

/// Warns when an edit repeats what belongs in a consolidated file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RuleZero {
    /// Patterns, relative to the edited file's directory, each with the keywords of its subject.
    pub consolidated_files: ConsolidatedFiles,
}

/// Consolidated files and their keywords, in either form.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum ConsolidatedFiles {
    /// Pattern to keywords.
    Map(BTreeMap<String, Vec<String>>),
    /// A list of patterns with keywords.
    List(Vec<ConsolidatedFile>),
}

/// One pattern and its keywords.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ConsolidatedFile {
    /// The pattern.
    pub path: String,
    /// The keywords.
    #[serde(default)]
    pub keywords: Vec<String>,
}

impl ConsolidatedFiles {
    /// Each pattern with its keywords.
    pub fn to_entries(&self) -> Vec<(&str, &[String])> {
        match self {
            Self::Map(map) => map.iter().map(|(path, keywords)| (path.as_str(), keywords.as_slice())).collect(),
            Self::List(list) => list.iter().map(|file| (file.path.as_str(), file.keywords.as_slice())).collect(),
        }
    }
}

impl Default for ConsolidatedFiles {
    fn default() -> Self {
        Self::List(Vec::new())
    }
}

impl<'de> Deserialize<'de> for ConsolidatedFiles {
    fn deserialize<D: Deserializer<'de>>(node: D) -> Result<Self, D::Error> {
        match serde_json::Value::deserialize(node)? {
            tree if tree.is_array() => yaml::from_tree_strict(&tree).map(Self::List),
            tree => yaml::from_tree_strict(&tree).map(Self::Map),
        }
        .map_err(de::Error::custom)
    }
}
