//! `harness sync`.

use std::path::Path;
use std::process::ExitCode;

use clap::Args;
use harness_core::Result;
use harness_core::runtime::SyncRequest;

use crate::output::{self, ReportFlags};

#[derive(Args)]
pub struct SyncArgs {
    /// Write nothing, and exit with 1 if anything is out of sync
    #[arg(long)]
    check: bool,
    /// Also overwrite or delete edited copies, and overwrite unmanaged files at a copy's path
    #[arg(long, conflicts_with_all = ["check", "index_only"])]
    force: bool,
    /// Regenerate the index and the other generated regions, and copy nothing
    #[arg(long)]
    index_only: bool,
    #[command(flatten)]
    output: ReportFlags,
}

impl SyncArgs {
    pub fn run(self, dir: &Path) -> Result<ExitCode> {
        let Self { check, force, index_only, output } = self;
        let harness = output::open_project(dir)?;
        Ok(output.with_details().print_report(&harness, &harness.sync(&SyncRequest { check, force, index_only })?))
    }
}
