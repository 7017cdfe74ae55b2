//! `startup-config.yaml`, as types that mirror the file.
//!
//! These types are deserialized from the policy cache on every hook call, so deserialization must be cheap: a regex is
//! stored as a string and checked once, by its section's `validate`.

pub mod checkpoints;
pub mod checks;
pub mod constraints;
pub mod cross_check;
pub mod drift;
pub mod edits;
pub mod gates;
pub mod guards;
pub mod lifecycle;
pub mod lint;
pub(crate) mod location;
pub mod mirror;
pub mod policy;
pub(crate) mod policy_files;
pub mod stop;
pub mod store;
pub mod tiers;
pub(crate) mod user;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub(crate) use user::merge_trees;

use crate::error::{Error, Result};
use crate::formats::yaml;
pub use crate::formats::yaml::{Parsed, PathSegment};
pub use crate::util::glob::Glob;

/// The config's default file name. `.yml` and other letter case are accepted too.
pub const FILE_NAME: &str = "startup-config.yaml";

/// A project's rules for coding agents. Paths and commands are relative to this file's directory.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Config {
    /// The rule files, and when the agent needs each.
    pub tiers: tiers::Tiers,
    /// How those rule files are enforced.
    pub gates: gates::Gates,
    /// Commands that run when a session starts.
    pub checks: Vec<checks::Check>,
    /// Counts that are compared with the project once the rules are read.
    pub cross_check: cross_check::CrossCheck,
    /// What the agent may not run, read or write.
    pub guards: guards::Guards,
    /// Saved copies of uncommitted work, which `harness undo` restores.
    pub checkpoints: checkpoints::Checkpoints,
    /// Requirements that must be met before the agent ends its turn.
    pub stop: stop::Stop,
    /// Actions that run after an edit.
    pub edits: edits::Edits,
    /// Warns when an edit repeats what belongs in a consolidated file.
    pub rule_zero: edits::RuleZero,
    /// How the constraints in `HARNESS.md` are verified.
    pub constraints: constraints::Constraints,
    /// Facts about the code, and the prose that must agree with them.
    pub drift: drift::Drift,
    /// Stricter limits for `harness lint`.
    pub lint: lint::Lint,
    /// Memory, handoffs, and commands at the start and end of a session.
    pub lifecycle: lifecycle::Lifecycle,
    /// Keeps a copy of one agent's configuration for the other agents.
    pub mirror: Option<mirror::Mirror>,
    /// The database that stores rules and records.
    pub store: store::Store,
}

/// A validation error, with the path of the invalid value in the config.
#[derive(Debug)]
pub struct ValidationError {
    /// The keys and indexes that lead to the value.
    pub path: Vec<PathSegment>,
    /// The error and its help text.
    pub error: Error,
}

impl ValidationError {
    /// Creates an error for `path`, such as `["tiers".into(), "tier1".into(), 0.into()]`.
    pub fn at_path(path: impl Into<Vec<PathSegment>>, error: Error) -> Self {
        Self { path: path.into(), error }
    }
}

impl Config {
    /// Parses and validates the text of a config; `file` names it in errors.
    ///
    /// ```
    /// use harness_core::config::Config;
    /// let error = Config::parse("startup-config.yaml", "checks:\n  - name: build\n").unwrap_err();
    /// assert_eq!(error.to_string(), "startup-config.yaml:2: `checks[0]`: `command` is missing; add it");
    /// ```
    pub fn parse(file: &str, text: &str) -> Result<Parsed<Self>> {
        let mut parsed = yaml::parse::<Self>(file, text)?;
        let with_location =
            |invalid: ValidationError| invalid.error.in_file(file).at_line(yaml::find_line(text, &invalid.path));
        parsed.value.validate().map_err(with_location)?;
        parsed.warnings.extend(parsed.value.tiers.find_unknown_kinds().map(with_location));
        Ok(parsed)
    }

    /// Checks the constraints that deserialization does not enforce.
    pub fn validate(&self) -> Result<(), ValidationError> {
        self.tiers.validate()?;
        self.lifecycle.validate()?;
        self.mirror.iter().try_for_each(mirror::Mirror::validate)?;
        self.guards.validate()?;
        self.stop.validate()?;
        self.edits.validate()?;
        self.drift.validate()?;
        self.store.validate()?;
        self.lint.validate()
    }

    /// The JSON Schema of the file, for editors.
    pub fn build_schema() -> serde_json::Value {
        let mut schema = schemars::generate::SchemaSettings::draft07()
            .with_transform(schemars::transform::RecursiveTransform(align_schema_with_parser))
            .into_generator()
            .into_root_schema_for::<Self>();
        schema.insert("title".into(), FILE_NAME.into());
        schema.into()
    }
}

/// Makes editors flag what `doctor` flags: an unknown key, but not an `x-` key or an empty section.
fn align_schema_with_parser(schema: &mut schemars::Schema) {
    if schema.get("properties").is_some() {
        schema.insert("additionalProperties".into(), false.into());
        schema.insert("patternProperties".into(), serde_json::json!({"^x-": true}));
    }
    if let Some(kind) = schema.get_mut("type").filter(|kind| *kind == "object" || *kind == "array") {
        *kind = serde_json::json!([kind.take(), "null"]);
    }
}
