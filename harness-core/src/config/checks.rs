//! The `checks` section.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A command whose result is validated: at startup, at a stop, or in an audit file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    /// Its name in reports.
    #[serde(default = "default_check_name")]
    pub name: String,
    /// A shell command.
    pub command: String,
    /// Validates stdout: `empty_output`, `not_empty`, `contains:X`, `equals:X` or `regex:X`. By default, the exit code
    /// is used.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub validator: Option<String>,
    /// A failure is only a warning.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
    /// The message to report when the check fails.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fail_message: Option<String>,
    /// The timeout in seconds: by default 30, or 15 for a shutdown step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<u64>,
    /// Run it alone, after the checks above it and before those below.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub serial: bool,
    /// When false, a failure is shown but fails no audit and blocks no stop.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub critical: Option<bool>,
    /// A label that groups it in an audit.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub phase: String,
    /// The purpose of the check.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
}

impl Check {
    /// Whether a failure of this check can fail an audit.
    pub fn is_critical(&self) -> bool {
        self.critical != Some(false)
    }
}

fn default_check_name() -> String {
    "unnamed".into()
}
