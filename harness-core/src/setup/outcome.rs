//! The result of `init` and `uninstall`.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::report::Report;

/// The changes that `init` or `uninstall` made, or would make in a dry run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SetupOutcome {
    /// Whether this was a dry run, which writes no files.
    pub dry_run: bool,
    /// Each file that was changed or deliberately kept.
    pub changes: Vec<FileChange>,
    /// Notices and next steps for the user.
    pub notes: Vec<String>,
    /// The report of `doctor`, which `init` runs last.
    pub doctor: Option<Report>,
}

/// The change to one file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FileChange {
    /// The file, relative to the project root.
    pub path: String,
    /// The action applied to the file.
    pub action: FileAction,
    /// The part of the file that changed, or the reason why the file was kept.
    pub detail: String,
}

/// The action applied to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileAction {
    /// The file is created.
    Create,
    /// The file's content is changed.
    Update,
    /// The file is deleted.
    Delete,
    /// The file is user-owned and is not changed.
    Keep,
}

impl SetupOutcome {
    /// Whether any file is created, updated or deleted.
    pub fn has_changes(&self) -> bool {
        self.changes.iter().any(|change| change.action != FileAction::Keep)
    }
}

impl fmt::Display for SetupOutcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for FileChange { path, action, detail } in &self.changes {
            let action = format!("{action:?}").to_lowercase();
            let detail = if detail.is_empty() { String::new() } else { format!("  ({detail})") };
            writeln!(out, "  {action:<7}{path}{detail}")?;
        }
        if !self.has_changes() {
            writeln!(out, "Nothing to change.")?;
        }
        self.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))
    }
}
