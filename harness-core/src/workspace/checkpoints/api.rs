//! The request and the results of `undo`.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::CheckpointKind;

/// What to restore. By default, all that the latest destructive call removed or replaced.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct UndoRequest {
    /// Restore only these files and directories, each to its latest saved version that differs from the disk.
    pub paths: Vec<String>,
    /// Restore from the checkpoint with this id.
    pub to: Option<String>,
    /// Also replace files that changed after the loss. Their content is saved first.
    pub force: bool,
    /// Change nothing, and show each file's diff.
    pub dry_run: bool,
}

/// A checkpoint, without its content.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The id that `to` takes.
    pub id: String,
    /// When it was taken.
    #[schemars(with = "String")]
    pub time: Timestamp,
    /// Why it was taken.
    pub kind: CheckpointKind,
    /// The session that took it.
    pub session: String,
    /// The tool call, with secrets redacted. It is empty at the start of a turn.
    pub call: String,
    /// The files that it has, relative to the project root if they are in the project.
    pub files: Vec<String>,
    /// The branches and stashes that it has.
    pub refs: Vec<String>,
}

/// What happened to one file, branch or stash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RestoreOutcome {
    /// It has its saved version again.
    Restored,
    /// It was deleted, because the `undo` that is being reverted had created it.
    Removed,
    /// It changed after the loss, so it was left as it is.
    Conflict,
    /// It could not be restored.
    Failed,
}

/// One file, branch or stash that differed from its saved version.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RestoredItem {
    /// A path, `branch NAME` or `stash "MESSAGE"`.
    pub name: String,
    /// What happened to it or, in a dry run, what would.
    pub outcome: RestoreOutcome,
    /// Why it failed, or what else there is to know.
    pub detail: Option<String>,
    /// In a dry run, the unified diff from the disk to the saved version, with secrets redacted.
    pub diff: Option<String>,
}

/// What `undo` did.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct UndoResult {
    /// Whether nothing conflicted or failed.
    pub ok: bool,
    /// Whether this only shows what would be done.
    pub dry_run: bool,
    /// The checkpoint that was restored. There is none when paths were restored from their latest versions.
    pub checkpoint: Option<Checkpoint>,
    /// What differed from the saved versions. It is empty if there was nothing to restore.
    pub items: Vec<RestoredItem>,
    /// The id of the checkpoint that reverts this restore.
    pub revert_id: Option<String>,
}

impl RestoredItem {
    pub(super) fn new(name: String, outcome: RestoreOutcome) -> Self {
        Self { name, outcome, detail: None, diff: None }
    }
}
