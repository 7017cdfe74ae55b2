//! The `stop` section.

mod validation;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};
pub(super) use validation::includes_patterns;

use super::checks::Check;
use crate::util::glob::{self, Glob};

/// Requirements that must be met before the agent ends its turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Stop {
    /// `true` requires that all changes are committed; `session` requires it only for this session's changes.
    #[schemars(schema_with = "CleanRepos::build_schema")]
    pub require_clean_repos: CleanRepos,
    /// Every commit that this session made is on a remote. It has no effect in a repository without one.
    pub require_pushed: bool,
    /// A `chat-YYYY-MM-DD*.md` of today exists in `TRANSCRIPT_DIR`.
    pub require_transcript: bool,
    /// `harness audit` has run since this session changed the config, the hook registration, the audit file or a rule
    /// file.
    pub require_self_verification: bool,
    /// The critical checks of the audit file pass.
    pub require_audit_pass: bool,
    /// The audit file, if not `checks/audit-checks.yaml` or `audit-checks.yaml`.
    pub audit_checks_path: Option<String>,
    /// This session has recorded a summary.
    pub require_session_summary: bool,
    /// The maximum number of times that one turn's stop is blocked; 0 never blocks. By default 8, and 3 for a proof
    /// that fails on unchanged content.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_retries: Option<u32>,
    /// Checks that run at each stop. Their default validator is `empty_output`.
    pub shutdown_steps: Vec<Check>,
    /// Commands that must pass on what this session changed.
    pub proof: Vec<Proof>,
}

impl Default for Stop {
    fn default() -> Self {
        Self {
            require_clean_repos: CleanRepos::Off,
            require_pushed: false,
            require_transcript: false,
            require_self_verification: true,
            require_audit_pass: false,
            audit_checks_path: None,
            require_session_summary: false,
            max_retries: None,
            shutdown_steps: Vec::new(),
            proof: Vec::new(),
        }
    }
}

impl Stop {
    /// Whether any proof has a `before`.
    pub fn has_preconditions(&self) -> bool {
        self.proof.iter().any(|proof| !proof.before.is_empty())
    }

    /// Returns the maximum number of blocked stops in one turn.
    pub fn get_turn_block_limit(&self) -> u32 {
        self.max_retries.unwrap_or(8)
    }

    /// Returns the maximum number of stops that a proof blocks while the content is unchanged.
    pub fn get_proof_block_limit(&self) -> u32 {
        self.max_retries.unwrap_or(3)
    }
}

/// A command that must pass on what this session changed, or a change that must accompany it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Proof {
    /// Its name in messages.
    pub name: String,
    /// A shell command that must exit with 0. `{files}` expands to the changed files, and `{affected}` to the
    /// runner's arguments for the tests that depend on them.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub command: String,
    /// In place of `command`: the proof passes when the session also changed one of these paths.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("type" = ["string", "array"]))]
    pub changed: Vec<Glob>,
    /// Commands, such as `git push`, that are denied until the proof has passed on the current content.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("type" = ["string", "array"]))]
    pub before: Vec<String>,
    /// The command runs when a matching file has changed; by default, when any file has.
    #[serde(default)]
    pub paths: Vec<Glob>,
    /// Files that do not trigger the command, even if they match `paths`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exclude: Vec<Glob>,
    /// Text that is added to the failure message, such as how to fix the failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The timeout in seconds.
    #[serde(default = "Proof::default_timeout")]
    pub timeout: u64,
}

impl Proof {
    /// Creates a proof that runs `command` after a change to any file.
    pub fn new(name: impl Into<String>, command: impl Into<String>) -> Self {
        let (name, command, timeout) = (name.into(), command.into(), Self::default_timeout());
        let (changed, before) = (Vec::new(), Vec::new());
        Self { name, command, changed, before, paths: Vec::new(), exclude: Vec::new(), reason: None, timeout }
    }

    /// Whether the proof runs `command`, rather than requiring a change to `changed`.
    pub fn runs_command(&self) -> bool {
        self.changed.is_empty()
    }

    /// Returns a proof that covers the files in `changed`.
    pub(crate) fn to_paired_selection(&self) -> Self {
        Self { paths: self.changed.clone(), ..Self::new(&self.name, "") }
    }

    /// Whether a change to `file`, which is relative to the project root, triggers this proof.
    pub fn covers_file(&self, file: &str) -> bool {
        (self.paths.is_empty() || glob::any_matches(&self.paths, file)) && !glob::any_matches(&self.exclude, file)
    }

    fn default_timeout() -> u64 {
        300
    }
}

/// Which uncommitted changes block a stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum CleanRepos {
    /// None.
    #[serde(rename = "false")]
    Off,
    /// All.
    #[serde(rename = "true")]
    Any,
    /// Those that this session made.
    #[serde(rename = "session")]
    Session,
}

impl CleanRepos {
    fn build_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"enum": [true, false, "session"]})
    }
}

impl<'de> Deserialize<'de> for CleanRepos {
    fn deserialize<D: Deserializer<'de>>(node: D) -> Result<Self, D::Error> {
        let word = String::deserialize(node)?;
        match crate::formats::yaml::parse_bool(&word) {
            Some(true) => Ok(Self::Any),
            Some(false) => Ok(Self::Off),
            None if word.eq_ignore_ascii_case("session") => Ok(Self::Session),
            None => Err(de::Error::unknown_variant(&word, &["true", "false", "session"])),
        }
    }
}
