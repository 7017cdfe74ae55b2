//! The `guards` section.

mod commands;
mod conditions;
mod pattern;
mod pattern_analysis;
mod validation;

use std::collections::BTreeSet;

pub(crate) use commands::{normalize_command, parse_commands};
pub(crate) use conditions::{Conditions, MAIN_AGENT};
pub use conditions::{GuardExemption, GuardRule, GuardScope};
pub(crate) use pattern::{Pattern, PatternKind};
pub(crate) use pattern_analysis::find_required_literals;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub(super) use validation::validate_command;

use super::ValidationError;
use crate::error::{Error, Result};

/// What the agent may not run, read or write.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Guards {
    /// The enabled built-in packs; all by default. `[]` disables them.
    pub packs: Vec<Pack>,
    /// The project's own rules.
    pub rules: Vec<GuardRule>,
}

impl Default for Guards {
    fn default() -> Self {
        let packs =
            vec![Pack::Git, Pack::Filesystem, Pack::Secrets, Pack::Database, Pack::Infrastructure, Pack::Harness];
        Self { packs, rules: Vec::new() }
    }
}

/// A built-in set of guards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Pack {
    /// Discarded work, forced pushes and skipped hooks.
    Git,
    /// Recursive deletion of what cannot be rebuilt, and writes to raw devices.
    Filesystem,
    /// Reading `.env` files, private keys and stored credentials.
    Secrets,
    /// Drops and resets.
    Database,
    /// Changes to the config, the hook registration and the state.
    Harness,
    /// Destroying deployed resources, volumes and hosted repositories, killing processes by name and clearing a crontab.
    Infrastructure,
}

/// What a rule does when it fires.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GuardAction {
    /// Overrides other guards for the command or path that this rule matches.
    Allow,
    /// The call runs, and the agent receives the reason.
    Warn,
    /// A person must approve the call.
    Ask,
    /// The call does not run.
    #[default]
    Deny,
}

impl Guards {
    pub(super) fn validate(&self) -> Result<(), ValidationError> {
        let mut names = BTreeSet::new();
        for (index, rule) in self.rules.iter().enumerate() {
            let with_path = |error| ValidationError::at_path(["guards".into(), "rules".into(), index.into()], error);
            validation::validate_rule(rule).map_err(|(key, error)| {
                ValidationError::at_path(["guards".into(), "rules".into(), index.into(), key.into()], error)
            })?;
            if !names.insert(&rule.name) {
                let error = Error::config(format!("two guard rules are named `{}`", rule.name));
                return Err(with_path(error.with_help("rename one")));
            }
        }
        Ok(())
    }
}
