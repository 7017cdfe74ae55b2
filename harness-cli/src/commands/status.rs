//! `harness status`.

use std::path::Path;
use std::process::ExitCode;

use clap::Args;
use harness_core::Result;
use harness_core::runtime::StatusRequest;

use crate::output::{self, DataFlags};

#[derive(Args)]
pub struct StatusArgs {
    /// Show this session instead
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    #[command(flatten)]
    output: DataFlags,
}

impl StatusArgs {
    pub fn run(self, dir: &Path) -> Result<ExitCode> {
        Ok(self.output.print_result(&output::open_project(dir)?.status(&StatusRequest { session: self.session })?))
    }
}
