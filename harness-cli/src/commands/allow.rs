//! `allow`.

use std::path::Path;
use std::process::ExitCode;

use clap::Args;
use harness_core::Result;
use harness_core::runtime::AllowRequest;

use crate::output::{self, DataFlags};

#[derive(Args)]
#[command(after_help = "Example: harness allow 3f9a1c07")]
pub struct AllowArgs {
    /// The id from the denial message; if omitted, list the calls awaiting approval
    id: Option<String>,
    #[command(flatten)]
    output: DataFlags,
}

impl AllowArgs {
    pub fn run(self, dir: &Path) -> Result<ExitCode> {
        Ok(self.output.print_result(&output::open_project(dir)?.allow(&AllowRequest { id: self.id })?))
    }
}
