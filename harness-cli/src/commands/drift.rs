//! `drift`.

use std::io::IsTerminal;
use std::path::Path;
use std::process::ExitCode;

use clap::Subcommand;
use dialoguer::MultiSelect;
use dialoguer::console::Term;
use harness_core::drift::Proposals;
use harness_core::drift::log::Slip;
use harness_core::runtime::{DriftCheckRequest, DriftInitRequest, DriftSnapshotRequest};
use harness_core::{Error, Result};

use crate::output::{self, DataFlags, ReportFlags};

#[derive(Subcommand)]
pub enum Command {
    /// Propose facts and claims from the counts and versions in the docs
    #[command(after_help = "Example: harness drift init --accept adapters,version")]
    Init {
        /// Add these proposals to the config; on a terminal, they are asked for
        #[arg(long, value_name = "NAME", value_delimiter = ',')]
        accept: Vec<String>,
        /// Add every proposal to the config
        #[arg(long, conflicts_with = "accept")]
        accept_all: bool,
        #[command(flatten)]
        output: DataFlags,
    },
    /// Record the facts as JSON, to be committed
    #[command(after_help = "Example: harness drift snapshot")]
    Snapshot {
        /// Print the snapshot and write nothing
        #[arg(long, conflicts_with = "format")]
        stdout: bool,
        #[command(flatten)]
        output: DataFlags,
    },
    /// Check the snapshot, the claims in the docs and the log
    #[command(after_help = "Example: harness drift check --fix")]
    Check {
        /// Correct wrong numbers and versions in place
        #[arg(long)]
        fix: bool,
        /// Succeed if the config has no drift to check, as on an old branch
        #[arg(long)]
        if_configured: bool,
        #[command(flatten)]
        output: ReportFlags,
    },
    /// Add an entry to the drift log, or show its statistics
    #[command(subcommand, after_help = "Example: harness drift log stats")]
    Log(LogCommand),
}

#[derive(Subcommand)]
pub enum LogCommand {
    /// Append a numbered row under today's date
    #[command(after_help = "Example: harness drift log add --claim 'Four formats' --truth Five \
                            --slip 'Quoted an old note' --gate 'Count claim on the README'")]
    Add {
        /// The incorrect claim
        #[arg(long, allow_hyphen_values = true)]
        claim: String,
        /// The actual value
        #[arg(long, allow_hyphen_values = true)]
        truth: String,
        /// Why the incorrect claim was not caught
        #[arg(long, allow_hyphen_values = true)]
        slip: String,
        /// The check that prevents it from recurring
        #[arg(long, allow_hyphen_values = true, default_value = "none")]
        gate: String,
        #[command(flatten)]
        output: DataFlags,
    },
    /// Show entries per week, and the percentage that have a gate
    #[command(after_help = "Example: harness drift log stats --format json")]
    Stats {
        #[command(flatten)]
        output: DataFlags,
    },
}

impl Command {
    pub fn run(self, dir: &Path) -> Result<ExitCode> {
        let harness = output::open_project(dir)?;
        Ok(match self {
            Self::Init { accept, accept_all, output } => {
                let is_terminal = std::io::stdin().is_terminal()
                    && std::io::stdout().is_terminal()
                    && std::io::stderr().is_terminal();
                let can_prompt = is_terminal && output.is_text() && accept.is_empty() && !accept_all;
                let proposals = harness.drift_init(&DriftInitRequest { accept, accept_all })?;
                let exit_code = output.print_result(&proposals);
                match if can_prompt { prompt_for_proposals(&proposals)? } else { Vec::new() } {
                    accept if accept.is_empty() => exit_code,
                    accept => output.print_result(&harness.drift_init(&DriftInitRequest { accept, accept_all })?),
                }
            }
            Self::Snapshot { stdout, output } => {
                let snapshot = harness.drift_snapshot(&DriftSnapshotRequest { dry_run: stdout })?;
                if stdout { output::print_text(snapshot.text) } else { output.print_result(&snapshot) }
            }
            Self::Check { fix, if_configured, output } => {
                output.print_report(&harness, &harness.drift_check(&DriftCheckRequest { fix, if_configured })?)
            }
            Self::Log(LogCommand::Add { claim, truth, slip, gate, output }) => {
                output.print_result(&harness.drift_log_add(&Slip { claim, truth, slip, gate })?)
            }
            Self::Log(LogCommand::Stats { output }) => output.print_result(&harness.drift_log_stats()?),
        })
    }
}

/// Returns the names of the proposals that the user selects.
fn prompt_for_proposals(proposals: &Proposals) -> Result<Vec<String>> {
    let names: Vec<_> = proposals.proposals.iter().map(|proposal| proposal.name.clone()).collect();
    if names.is_empty() {
        return Ok(names);
    }
    harness_core::runtime::defer_interrupt(|| {
        let prompt = MultiSelect::new().with_prompt("Which should be added? (space selects, enter confirms)");
        let selected = prompt.items(&names).interact();
        // An interrupted prompt leaves the cursor hidden.
        Term::stderr().show_cursor().ok();
        let selected = selected
            .map_err(|error| Error::input(format!("the prompt was interrupted, and nothing was written: {error}")))?;
        Ok(selected.into_iter().filter_map(|index| names.get(index).cloned()).collect())
    })
}
