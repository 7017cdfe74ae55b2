//! `harness hook`: its help text. `crate::hook` handles a well-formed call before clap parses it.

use std::process::ExitCode;

use clap::Args;
use harness_core::{Error, Result};

#[derive(Args)]
pub struct HookArgs {
    /// The agent whose hook protocol to use
    #[arg(value_parser = harness_core::agents::ALL.iter().map(|agent| agent.name()).collect::<Vec<_>>())]
    agent: String,
    /// The agent's name for the event, required if the payload does not contain it
    event: Option<String>,
    /// The agent's hook timeout
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u64>,
    /// The hook is registered in your user settings, for every project
    #[arg(long)]
    global: bool,
}

impl HookArgs {
    pub fn run(self) -> Result<ExitCode> {
        Err(Error::input("expected `harness hook AGENT [EVENT]`"))
    }
}
