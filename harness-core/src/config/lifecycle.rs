//! The `lifecycle` section.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

use super::ValidationError;
use crate::error::Error;
use crate::formats::yaml;
use crate::util::redact;

/// Memory, handoffs, and commands at the start and end of a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Lifecycle {
    /// The memory file that every agent receives. By default, `.claude/memory/project.md` if it exists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<String>,
    /// Hours after which a handoff that nobody received expires.
    pub handoff_hours: u32,
    /// Commands that run, in order, when a session starts or resumes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub on_start: Vec<SessionCommand>,
    /// Commands that run, in order, when a session ends. They outlive the agent.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub on_end: Vec<SessionCommand>,
}

impl Default for Lifecycle {
    fn default() -> Self {
        Self { memory: None, handoff_hours: 7 * 24, on_start: Vec::new(), on_end: Vec::new() }
    }
}

impl Lifecycle {
    /// Returns the path of the shared memory file, which may not exist.
    pub fn memory_file(&self) -> &str {
        self.memory.as_deref().unwrap_or(".claude/memory/project.md")
    }

    pub(super) fn validate(&self) -> Result<(), ValidationError> {
        if self.handoff_hours == 0 {
            let error = Error::config("`handoff_hours` is 0, so no handoff would arrive").with_help("use 1 or more");
            return Err(ValidationError::at_path(["lifecycle".into(), "handoff_hours".into()], error));
        }
        Ok(())
    }
}

/// A command for the start or end of a session, in either form.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum SessionCommand {
    /// A shell command.
    Line(String),
    /// A shell command with options.
    Full(SessionCommandOptions),
}

/// A shell command with options.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SessionCommandOptions {
    /// The shell command.
    pub command: String,
    /// Its name in reports.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The timeout in seconds; 60 by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<u64>,
    /// The session starts without waiting for it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub background: bool,
}

impl SessionCommand {
    /// Returns the shell command.
    pub fn command_line(&self) -> &str {
        match self {
            Self::Line(line) => line,
            Self::Full(options) => &options.command,
        }
    }

    /// Returns the name for reports: the configured `name`, or else the command line with secrets redacted.
    pub fn display_name(&self) -> String {
        self.as_options()
            .and_then(|options| options.name.clone())
            .unwrap_or_else(|| redact::redact_secrets(self.command_line()).into_owned())
    }

    /// Returns the timeout in seconds.
    pub fn timeout_seconds(&self) -> u64 {
        self.as_options().and_then(|options| options.timeout).unwrap_or(60)
    }

    /// Whether a session starts without waiting for it.
    pub fn is_background(&self) -> bool {
        self.as_options().is_some_and(|options| options.background)
    }

    fn as_options(&self) -> Option<&SessionCommandOptions> {
        match self {
            Self::Line(_) => None,
            Self::Full(options) => Some(options),
        }
    }
}

impl<'de> Deserialize<'de> for SessionCommand {
    fn deserialize<D: Deserializer<'de>>(node: D) -> Result<Self, D::Error> {
        match serde_json::Value::deserialize(node)? {
            tree if tree.is_object() => yaml::from_tree_strict(&tree).map(Self::Full),
            tree => yaml::from_tree_strict(&tree).map(Self::Line),
        }
        .map_err(de::Error::custom)
    }
}
