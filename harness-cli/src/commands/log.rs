//! `harness log`.

use std::path::Path;
use std::process::ExitCode;

use clap::Args;
use harness_core::Result;
use harness_core::runtime::LogRequest;

use crate::output::{self, DataFlags};

#[derive(Args)]
pub struct LogArgs {
    /// How many to show [default: 20]
    #[arg(long, short = 'n')]
    limit: Option<usize>,
    /// Only the session whose id starts with this
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only deny, ask and block decisions
    #[arg(long)]
    objections: bool,
    /// Every event, not only tool calls and stops
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    output: DataFlags,
}

impl LogArgs {
    pub fn run(self, dir: &Path) -> Result<ExitCode> {
        let Self { limit, session, objections, all, output } = self;
        Ok(output.print_result(&output::open_project(dir)?.log(&LogRequest { limit, session, objections, all })?))
    }
}
