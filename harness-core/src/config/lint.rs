//! The `lint` section.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ValidationError;
use crate::error::Error;
use crate::util::glob::Glob;

/// Limits that are stricter than the agents' own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Lint {
    /// Rule ids and sections that are not checked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub off: Vec<String>,
    /// Files whose findings are ignored.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exclude: Vec<Glob>,
    /// Programs that must be on `PATH`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub prerequisites: Vec<String>,
    /// The instruction file that an agent reads first.
    #[serde(skip_serializing_if = "is_default")]
    pub router: Router,
    /// Each `SKILL.md`.
    #[serde(skip_serializing_if = "is_default")]
    pub skills: Skills,
    /// Each subagent's definition.
    #[serde(skip_serializing_if = "is_default")]
    pub agents: Agents,
    /// Settings and the repository.
    #[serde(skip_serializing_if = "is_default")]
    pub hygiene: Hygiene,
}

/// Limits on the instruction file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Router {
    /// The file that must exist and meet these limits; by default, every existing router.
    pub file: Option<String>,
    /// The maximum number of lines.
    pub max_lines: Option<usize>,
    /// Headings that it, or a file it imports, must have.
    pub required_sections: Vec<String>,
    /// Text that it must not contain, matched exactly.
    pub forbidden: Vec<String>,
}

/// Limits on skills.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Skills {
    /// Skills that must exist.
    pub required: Vec<String>,
    /// How each description must start.
    pub description_prefix: Option<String>,
    /// The minimum number of non-blank lines after the frontmatter.
    pub min_body_lines: Option<usize>,
}

/// Limits on subagents.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Agents {
    /// Subagents that must exist, on any model.
    pub required: Vec<String>,
    /// Subagents that must exist, each with its model: an id, or a family such as `haiku`.
    pub models: BTreeMap<String, String>,
    /// The minimum length of a description, in characters.
    pub min_description: Option<usize>,
    /// Each Claude Code subagent has its `agent-memory/NAME/MEMORY.md`.
    pub require_memory: bool,
}

/// Limits on settings and the repository.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Hygiene {
    /// The minimum number of distinct rules in `permissions.deny` of Claude Code's shared settings.
    pub min_deny_rules: Option<usize>,
    /// A user-level directory, such as `~/.claude`, must be in a git repository too.
    pub require_repository: bool,
    /// Additional files that git must not track.
    pub sensitive: Vec<Glob>,
    /// The git-ignored list of patterns that no commit may contain, if not `.harness/private-patterns.txt` or
    /// `tests/sensitive-patterns.txt`.
    pub private_patterns: Option<String>,
}

/// Default values are omitted from the policy cache, so that a hook does not deserialize them.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Lint {
    pub(super) fn validate(&self) -> Result<(), ValidationError> {
        let Some(index) = self.router.forbidden.iter().position(String::is_empty) else { return Ok(()) };
        let error =
            Error::config(format!("`lint.router.forbidden[{index}]` is an empty string, which matches every file"))
                .with_help("remove it");
        Err(ValidationError::at_path(["lint".into(), "router".into(), "forbidden".into(), index.into()], error))
    }
}
