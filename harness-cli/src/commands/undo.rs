//! `undo`.

use std::path::Path;
use std::process::ExitCode;

use clap::Args;
use harness_core::Result;
use harness_core::runtime::UndoRequest;

use super::resolve_argument_path;
use crate::output::{self, DataFlags};

#[derive(Args)]
#[command(
    after_help = "Examples:\n  harness undo\n  harness undo src/notes.md\n  harness undo --to 3f9a1c07 --dry-run"
)]
pub struct UndoArgs {
    /// Restore only these files or directories, each to its latest saved version that differs from the disk
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Restore from this checkpoint
    #[arg(long, value_name = "ID")]
    to: Option<String>,
    /// List the checkpoints, newest first
    #[arg(long, conflicts_with_all = ["paths", "to", "force", "dry_run"])]
    list: bool,
    /// Also replace files that changed after the loss; their content is saved first
    #[arg(long)]
    force: bool,
    /// Show the diff, with secrets redacted, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    output: DataFlags,
}

impl UndoArgs {
    pub fn run(self, dir: &Path) -> Result<ExitCode> {
        let harness = output::open_project(dir)?;
        if self.list {
            return Ok(self.output.print_result(&harness.checkpoints()?));
        }
        let paths = self.paths.iter().map(|path| resolve_argument_path(dir, path)).collect();
        let result = harness.undo(&UndoRequest { paths, to: self.to, force: self.force, dry_run: self.dry_run })?;
        let exit_code = self.output.print_result(&result);
        Ok(if result.ok { exit_code } else { ExitCode::FAILURE })
    }
}
