//! `handoff` and `lifecycle`.

use std::path::Path;
use std::process::ExitCode;

use clap::{Subcommand, ValueEnum};
use harness_core::Result;
use harness_core::runtime::{Draft, HandoffsRequest, LifecyclePhase, LifecycleRequest};

use crate::output::{self, DataFlags, ReportFlags};

#[derive(Subcommand)]
pub enum Command {
    /// Send a message that another agent receives once, or list such messages
    #[command(subcommand_negates_reqs = true)]
    #[command(
        after_help = "Example: harness handoff --from root --to qa --summary \"Cart is done\" --file src/cart.rs"
    )]
    Handoff {
        /// The sender: a subagent's type, or `root` for the main agent
        #[arg(long, required = true, value_name = "AGENT")]
        from: Option<String>,
        /// The recipient: a subagent's type, or `root`
        #[arg(long, required = true, value_name = "AGENT")]
        to: Option<String>,
        /// The outcome, what blocks the work, and what was verified
        #[arg(long, required = true, value_name = "TEXT", allow_hyphen_values = true)]
        summary: Option<String>,
        /// A file that the recipient should look at; repeat it for more
        #[arg(long = "file", value_name = "PATH", allow_hyphen_values = true)]
        files: Vec<String>,
        #[command(flatten)]
        output: DataFlags,
        #[command(subcommand)]
        action: Option<HandoffAction>,
    },
    /// Run the commands of a session's start or end now
    #[command(after_help = "Example: harness lifecycle end")]
    Lifecycle {
        /// The session phase whose commands to run
        moment: LifecyclePhaseArg,
        /// Run only the commands of your own config, as a global hook does in a project that is not set up
        #[arg(long)]
        user_only: bool,
        #[command(flatten)]
        output: ReportFlags,
    },
}

#[derive(Subcommand)]
pub enum HandoffAction {
    /// List the pending handoffs, without delivering them
    #[command(after_help = "Example: harness handoff list --to qa --format json")]
    List {
        /// Only the handoffs for this recipient
        #[arg(long, value_name = "AGENT")]
        to: Option<String>,
        /// Include handoffs that have been received
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        output: DataFlags,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum LifecyclePhaseArg {
    /// The `on_start` commands that a session waits for
    Start,
    /// The `on_start` commands with `background: true`
    Background,
    /// The `on_end` commands
    End,
}

impl Command {
    pub fn run(self, dir: &Path) -> Result<ExitCode> {
        let harness = output::open_project(dir)?;
        Ok(match self {
            Self::Handoff { action: Some(HandoffAction::List { to, all, output }), .. } => {
                output.print_result(&harness.handoffs(&HandoffsRequest { to, all })?)
            }
            Self::Handoff { from, to, summary, files, output, action: None } => {
                let [from, to, summary] = [from, to, summary].map(Option::unwrap_or_default);
                let sent = harness.handoff(&Draft { from, to, summary, files, session_id: None })?;
                // Scripts read the path from stdout.
                sent.0.handoff.warnings.iter().for_each(|warning| anstream::eprintln!("Warning: {warning}."));
                output.print_result(&sent)
            }
            Self::Lifecycle { moment, user_only, output } => {
                let moment = match moment {
                    LifecyclePhaseArg::Start => LifecyclePhase::Start,
                    LifecyclePhaseArg::Background => LifecyclePhase::Background,
                    LifecyclePhaseArg::End => LifecyclePhase::End,
                };
                output.print_report(&harness, &harness.lifecycle(&LifecycleRequest { moment, user_only })?)
            }
        })
    }
}
