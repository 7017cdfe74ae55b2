//! `harness undo`.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::checkpoints::Checkpoints;
use crate::error::Result;
use crate::report::render::escape_control_chars;
use crate::runtime::Harness;
use crate::util::text;
use crate::workspace::Workspace;
pub use crate::workspace::checkpoints::{
    Checkpoint, CheckpointKind, RestoreOutcome, RestoredItem, UndoRequest, UndoResult,
};

/// The session that the checkpoint of a restore belongs to.
const UNDO_SESSION: &str = "undo";
const MAX_LISTED_FILES: usize = 5;

/// The checkpoints of a project.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CheckpointList {
    /// The checkpoints, newest first.
    pub checkpoints: Vec<Checkpoint>,
    /// The directory that stores them, if there are any.
    pub directory: Option<String>,
}

impl Harness {
    /// Restores what the latest destructive call removed or replaced, or what `request` selects.
    pub fn undo(&self, request: &UndoRequest) -> Result<UndoResult> {
        Workspace::new(self.project(), &self.get_checkpoint_settings(), UNDO_SESSION).undo(request)
    }

    /// Lists the checkpoints that `undo` can restore, without their content.
    pub fn checkpoints(&self) -> Result<CheckpointList> {
        let settings = self.get_checkpoint_settings();
        let checkpoints = Workspace::new(self.project(), &settings, UNDO_SESSION).list_checkpoints()?;
        Ok(CheckpointList { checkpoints, directory: self.find_checkpoint_directory() })
    }

    pub(super) fn find_checkpoint_directory(&self) -> Option<String> {
        Workspace::new(self.project(), &Checkpoints::default(), UNDO_SESSION)
            .find_checkpoint_directory()
            .map(String::from)
    }

    /// A config that is broken or gone may be the very file to restore, so nothing may expire early because of it.
    fn get_checkpoint_settings(&self) -> Checkpoints {
        let unlimited = Checkpoints { max_size_mb: u32::MAX, retention_days: u32::MAX, ..Checkpoints::default() };
        self.policy().ok().filter(|_| self.has_config()).map_or(unlimited, |policy| policy.config.checkpoints.clone())
    }
}

impl fmt::Display for CheckpointList {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.checkpoints.is_empty() {
            return writeln!(out, "This project has no checkpoints.");
        }
        for checkpoint in &self.checkpoints {
            let Checkpoint { id, time, kind, session, call, files, refs } = checkpoint;
            let (kind, session) = (format!("{kind:?}").to_lowercase(), text::truncate_chars(session, 8));
            let names = text::format_list(&[files.as_slice(), refs].concat(), MAX_LISTED_FILES);
            writeln!(
                out,
                "{}",
                escape_control_chars(format!("{id}  {time}  {session:<8}  {kind:<11}  {call}").trim_end())
            )?;
            writeln!(out, "{:10}{}", "", escape_control_chars(&names))?;
        }
        Ok(())
    }
}

impl fmt::Display for UndoResult {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Checkpoint { id, time, call, .. }) = &self.checkpoint {
            let cause = if call.is_empty() {
                "the start of a turn".into()
            } else {
                format!("`{}`", escape_control_chars(call))
            };
            writeln!(out, "Checkpoint {id}, of {cause} at {time}")?;
        }
        for RestoredItem { name, outcome, detail, diff } in &self.items {
            let (label, default_detail) = match (outcome, self.dry_run) {
                (RestoreOutcome::Restored, false) => ("restored", None),
                (RestoreOutcome::Restored, true) => ("would restore", None),
                (RestoreOutcome::Removed, false) => ("removed", None),
                (RestoreOutcome::Removed, true) => ("would remove", None),
                (RestoreOutcome::Conflict, _) => {
                    ("conflict", Some("it changed after the loss, so it was kept; `--force` replaces it"))
                }
                (RestoreOutcome::Failed, _) => ("failed", None),
            };
            let detail = detail.as_deref().or(default_detail).map_or_default(|detail| format!(": {detail}"));
            writeln!(out, "{}", escape_control_chars(&format!("  {label}  {name}{detail}")))?;
            diff.iter()
                .flat_map(|diff| diff.lines())
                .try_for_each(|line| writeln!(out, "    {}", escape_control_chars(line)))?;
        }
        match &self.revert_id {
            Some(id) => writeln!(out, "`harness undo --to {id}` reverts this."),
            None if self.items.is_empty() => {
                writeln!(out, "Nothing to restore. `harness undo --list` shows every checkpoint.")
            }
            None => Ok(()),
        }
    }
}
