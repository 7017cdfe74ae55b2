//! The options of `harness learn`, and their validation.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::checks::Check;
use crate::config::guards::{GuardAction, GuardExemption, GuardRule};
use crate::error::{Error, ErrorKind, Result};
use crate::util::glob::Glob;
use crate::util::{redact, text};

/// The maximum rule length, in characters. A rule uses context in every session that loads it.
const MAX_RULE_CHARS: usize = 600;
const MAX_DESCRIPTION_CHARS: usize = 4000;

/// A lesson to record. If several scopes are given, the first of `skill`, `tier2`, `project`, `router`, `user` and
/// `environment` is used. The default is `project`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LearnRequest {
    /// The rule, in a sentence or two. With `again`, the text or name of an existing rule.
    pub rule: String,
    /// A description of the failure.
    pub happened: String,
    /// The root cause of the failure.
    pub cause: String,
    /// The name of the lesson, its check and its guard. Derived from `rule` if absent.
    pub name: Option<String>,
    /// Update an existing rule: record a violation, or add a check or a guard.
    pub again: bool,
    /// Add the rule to this skill.
    pub skill: Option<String>,
    /// Add the rule to this tier 2 entry.
    pub tier2: Option<String>,
    /// The keywords that trigger a new tier 2 entry.
    pub triggers: Vec<String>,
    /// The paths that trigger a new tier 2 entry.
    pub paths: Vec<Glob>,
    /// Add the rule to the project's first tier 1 file, or else to its router.
    pub project: bool,
    /// Add the rule to the project's router.
    pub router: bool,
    /// Add the rule to the user-level rules, which apply to every project.
    pub user: bool,
    /// Add the rule to the user's notes about this machine.
    pub environment: bool,
    /// A shell command that fails when the rule is violated.
    pub check: Option<String>,
    /// The validator for the output of `check`, used instead of its exit code.
    pub validator: Option<String>,
    /// Commands that the guard matches, such as `npm install`.
    pub guard_command: Vec<String>,
    /// Paths that the guard matches when they are read.
    pub guard_read: Vec<Glob>,
    /// Paths that the guard matches when they are changed.
    pub guard_write: Vec<Glob>,
    /// Text that the guard matches when it is written.
    pub guard_content: Vec<String>,
    /// Paths that the guard matches when they are created.
    pub guard_create: Vec<Glob>,
    /// Regular expressions for added text, or for a command's message or arguments.
    pub guard_pattern: Vec<String>,
    /// Regular expressions for lines that a write removes or changes.
    pub guard_removes: Vec<String>,
    /// The branches to which the guard is limited.
    pub guard_branch: Vec<String>,
    /// The working directories to which the guard is limited.
    pub guard_cwd: Vec<Glob>,
    /// Conditions that exempt a call from the guard.
    #[serde(deserialize_with = "deserialize_exemptions")]
    pub guard_unless: Vec<GuardExemption>,
    /// The guard's action. Defaults to `deny`.
    pub guard_action: Option<GuardAction>,
    /// Report the changes without writing them.
    pub dry_run: bool,
}

/// Parses exemptions as the config does: a value may stand for a list, and an unknown key is an error.
fn deserialize_exemptions<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<GuardExemption>, D::Error> {
    let tree = serde_json::Value::deserialize(deserializer)?;
    crate::formats::yaml::from_tree_strict(&tree).map_err(serde::de::Error::custom)
}

impl LearnRequest {
    /// Validates the request, and returns it with `rule`, `happened` and `cause` each on one line and redacted. Each
    /// redacted field adds a message to `warnings`.
    pub(super) fn normalize_and_validate(&self, warnings: &mut Vec<String>) -> Result<Self> {
        let mut normalize_text = |name: &str, value: &str, max_chars: usize| match value.chars().count() {
            length if length > max_chars => {
                let message = format!("`{name}` has {length} characters, which exceeds the limit of {max_chars}");
                Err(Error::new(ErrorKind::Limit, message).with_help("shorten it"))
            }
            _ => Ok(text::collapse_whitespace(
                &redact::redact_field(name, value, warnings).replace(char::is_control, " "),
            )),
        };
        let normalized = Self {
            rule: normalize_text("rule", &self.rule, MAX_RULE_CHARS)?,
            happened: normalize_text("happened", &self.happened, MAX_DESCRIPTION_CHARS)?,
            cause: normalize_text("cause", &self.cause, MAX_DESCRIPTION_CHARS)?,
            ..self.clone()
        };
        normalized
            .find_validation_error()
            .map_or(Ok(normalized.clone()), |(message, help)| Err(Error::input(message).with_help(help)))
    }

    fn find_validation_error(&self) -> Option<(&'static str, &'static str)> {
        let is_name = |name: &String| crate::util::path::to_safe_file_name(name) == *name;
        let mut commands = self
            .check
            .iter()
            .chain(&self.guard_command)
            .chain(&self.guard_content)
            .chain(&self.guard_pattern)
            .chain(&self.guard_removes);
        let has_guard_modifier = self.guard_action.is_some()
            || !(self.guard_branch.is_empty() && self.guard_cwd.is_empty() && self.guard_unless.is_empty());
        let has_guard = self.build_guard("", "").is_some();
        let has_scope = self.skill.is_some() || self.tier2.is_some() || self.project || self.router;
        Some(if !self.rule.contains(char::is_alphanumeric) {
            ("`rule` is empty or has no letters or digits", "say in a sentence what to do")
        } else if !self.again && (self.happened.is_empty() || self.cause.is_empty()) {
            ("a lesson needs what happened and its root cause", "give `--happened` and `--cause`")
        } else if self.again && self.happened.is_empty() && self.check.is_none() && !has_guard {
            ("there is nothing to record", "give `--happened`, a check or a guard")
        } else if self.again && self.skill.is_none() && (has_scope || self.user || self.environment) {
            ("`--again` cannot change the scope of an existing rule", "omit the scope option")
        } else if !self.name.iter().chain(&self.skill).all(is_name) {
            ("a name may contain only letters, digits, `-` and `_`", "write it like `pnpm-only`")
        } else if self.tier2.is_none() && !(self.triggers.is_empty() && self.paths.is_empty()) {
            ("triggers and paths belong to a tier 2 entry", "name it with `--tier2`")
        } else if self.check.iter().chain(&self.triggers).any(|value| value.trim().is_empty()) {
            ("a check or a trigger is empty", "give its text, or omit it")
        } else if self.validator.is_some() && self.check.is_none() {
            ("a validator needs a check", "give `--check`")
        } else if has_guard_modifier && !has_guard {
            ("the guard has nothing to match", "give `--guard-command`, `--guard-write` or another guard condition")
        } else if self.guard_action == Some(GuardAction::Allow) {
            ("`--guard-action` cannot be `allow` in a lesson", "use `deny`, `ask` or `warn`")
        } else if commands.any(|command| redact::redact_credentials(command) != **command) {
            ("the check or the guard contains a secret", "take it from the environment, as in `$TOKEN`")
        } else {
            return None;
        })
    }

    pub(super) fn build_guard(&self, name: &str, rule: &str) -> Option<GuardRule> {
        let guard = GuardRule {
            name: name.into(),
            command: self.guard_command.clone(),
            read: self.guard_read.clone(),
            write: self.guard_write.clone(),
            content: self.guard_content.clone(),
            create: self.guard_create.clone(),
            pattern: self.guard_pattern.clone(),
            removes: self.guard_removes.clone(),
            branch: self.guard_branch.clone(),
            cwd: self.guard_cwd.clone(),
            unless: self.guard_unless.clone(),
            action: self.guard_action.unwrap_or_default(),
            reason: rule.into(),
            ..GuardRule::default()
        };
        guard.has_call_condition().then_some(guard)
    }

    pub(super) fn build_check(&self, name: &str, rule: &str) -> Option<Check> {
        let (command, validator) = (self.check.clone()?, self.validator.clone());
        Some(Check { name: name.into(), command, validator, fail_message: Some(rule.into()), ..Check::default() })
    }
}
