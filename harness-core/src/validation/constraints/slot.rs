//! One constraint or garbage-collection rule.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use jiff::ToSpan;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tool::{NotRunnable, Tool};
use crate::error::{Error, Result};
use crate::util::glob;
use crate::util::glob::Glob;

/// A constraint or garbage-collection rule, with the settings that verify it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    /// The heading text, or the name cell of a table row.
    pub name: String,
    /// The section that declares the slot.
    pub kind: SlotKind,
    /// The file that declares the slot, relative to the project root.
    pub file: String,
    /// The 1-based line number at which the slot starts.
    pub line: u32,
    /// The condition that must be true.
    pub rule: String,
    /// How the rule is verified.
    pub enforcement: Enforcement,
    /// Whether a violation is reported as a warning instead of a failure.
    pub advisory: bool,
    /// The parsed `Tool` field.
    pub tool: Result<Tool, NotRunnable>,
    /// The scopes in which the slot is verified.
    pub scopes: Vec<Scope>,
    /// Patterns for the files that the slot applies to. An empty list matches every file.
    pub files: Vec<Glob>,
    /// Whether only the findings on lines that the change adds count.
    pub added_lines_only: bool,
    /// How often a garbage-collection rule is due.
    pub frequency: Frequency,
    /// Whether a garbage-collection rule may change files.
    pub auto_fix: bool,
    /// The parsed `Fix` field.
    pub fix: Option<Result<Tool, NotRunnable>>,
    /// The timeout in seconds.
    pub timeout: Option<u64>,
    /// Messages for invalid field values. A slot with errors is reported in every scope, so that a typo cannot disable
    /// it.
    pub errors: Vec<String>,
    pub(super) source: SlotSource,
}

/// The unparsed fields of a slot and their location in the document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct SlotSource {
    pub name: String,
    pub line: u32,
    pub fields: Vec<Field>,
    pub layout: SlotLayout,
}

/// The Markdown syntax of a slot. Ranges are byte offsets into the document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum SlotLayout {
    /// A heading and bullets. `values` has the range of each field value; `end` is the insertion offset for a new
    /// field.
    Block { values: Vec<Range<usize>>, end: usize },
    /// A table row, with a field for each cell.
    Row(Range<usize>),
    /// An item of a checklist.
    Item,
}

/// A field name and its value, with line breaks preserved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Field {
    /// The lowercase field name.
    pub name: String,
    pub value: String,
}

impl SlotSource {
    pub(crate) fn get_field(&self, name: &str) -> Option<&str> {
        self.fields.iter().find(|field| field.name == name).map(|field| field.value.as_str())
    }
}

impl Slot {
    /// Iterates over all fields, including unknown ones, as `(lowercase name, value)` pairs.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &str)> {
        self.source.fields.iter().map(|field| (field.name.as_str(), field.value.as_str()))
    }

    /// Whether the slot applies to `file`.
    pub fn matches_file(&self, file: &str) -> bool {
        self.files.is_empty() || glob::any_matches(&self.files, file)
    }

    /// Whether a run of `scopes` includes the slot.
    pub fn is_in_any_scope(&self, scopes: &[Scope]) -> bool {
        self.scopes.is_empty() || self.scopes.iter().any(|scope| scopes.contains(scope))
    }

    /// Whether the `Tool` itself modifies files, which is the case for an auto-fix rule with no `Fix` field.
    pub(super) fn tool_applies_fixes(&self) -> bool {
        self.auto_fix && self.fix.is_none() && self.enforcement.runs_tool()
    }
}

/// The section of `HARNESS.md` that declares a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SlotKind {
    /// `## Constraints`.
    Constraint,
    /// `## Garbage Collection`.
    GarbageCollection,
}

impl SlotKind {
    /// The section's name in a report.
    pub fn section_name(self) -> &'static str {
        match self {
            Self::Constraint => "constraints",
            Self::GarbageCollection => "garbage collection",
        }
    }
}

/// How a slot is verified.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Enforcement {
    /// Not verified yet.
    Unverified,
    /// Verified by the reviewer.
    Agent,
    /// Verified by the exit code of the tool.
    Deterministic,
    /// Verified by both the tool and the reviewer.
    #[serde(rename = "deterministic + agent")]
    Mixed,
}

impl Enforcement {
    /// The accepted names of the variants.
    pub const NAMES: [&str; 4] = ["deterministic", "agent", "deterministic + agent", "unverified"];

    /// Whether the tool is run.
    pub fn runs_tool(self) -> bool {
        matches!(self, Self::Deterministic | Self::Mixed)
    }

    /// Whether the reviewer is run.
    pub fn uses_reviewer(self) -> bool {
        matches!(self, Self::Agent | Self::Mixed)
    }
}

/// When a slot is verified.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// While the agent works, and in the git hook.
    Commit,
    /// In CI, on a pull request.
    Pr,
    /// On a schedule, with the garbage-collection rules that are due.
    Weekly,
    /// Only on demand.
    Manual,
    /// Only the garbage-collection rules.
    Gc,
}

impl Scope {
    /// The accepted names of the variants.
    pub const NAMES: [&str; 5] = ["commit", "pr", "weekly", "manual", "gc"];

    /// The name of the feedback loop that this scope belongs to.
    pub fn loop_name(self) -> &'static str {
        match self {
            Self::Commit => "inner",
            Self::Pr => "middle",
            Self::Weekly | Self::Gc => "outer",
            Self::Manual => "manual",
        }
    }
}

/// How often a garbage-collection rule is due.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frequency {
    /// On every run.
    Always,
    /// After this many days.
    Days(u8),
    /// After this many months.
    Months(u8),
    /// Only in an audit, or when forced.
    Manual,
}

impl Frequency {
    /// The first date on which a rule that passed on `last_passed` is due again.
    pub fn next_due_date(self, last_passed: Date) -> Date {
        match self {
            Self::Always => Date::MIN,
            Self::Days(days) => last_passed.saturating_add(i32::from(days).days()),
            Self::Months(months) => last_passed.saturating_add(i32::from(months).months()),
            Self::Manual => Date::MAX,
        }
    }
}

/// Implements `Display` and `FromStr` through serde, so that `HARNESS.md`, the CLI and JSON use the same names.
macro_rules! impl_display_and_from_str {
    ($($type_name:ident: $noun:literal),*) => {$(
        impl fmt::Display for $type_name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(serde_json::json!(self).as_str().unwrap_or_default())
            }
        }

        impl FromStr for $type_name {
            type Err = Error;

            fn from_str(name: &str) -> Result<Self> {
                let normalized = crate::util::text::collapse_whitespace(&name.to_lowercase().replace('+', " + "));
                serde_json::from_value(normalized.into()).map_err(|_| {
                    Error::input(format!("`{name}` is not {}", $noun)).with_help(format!("use {}", Self::NAMES.join(", ")))
                })
            }
        }
    )*};
}

impl_display_and_from_str!(Enforcement: "an enforcement", Scope: "a scope");
