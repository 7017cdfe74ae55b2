//! `init`, `uninstall` and `doctor`.

mod wizard;

use std::io::IsTerminal;
use std::path::Path;
use std::process::ExitCode;

use clap::builder::PossibleValue;
use clap::{Args, Subcommand};
use harness_core::report::render;
use harness_core::report::render::Format;
use harness_core::runtime::{DoctorRequest, InitRequest, PARTS, PLATFORMS, SetupOutcome, UninstallRequest};
use harness_core::{Harness, Result};
use serde::Serialize;

use crate::output::{self, DataFlags, ReportFlags};

#[derive(Subcommand)]
pub enum Command {
    /// Set up this project: config, starter rules and hooks. Runs a wizard on a terminal, unless an option is given
    #[command(after_help = "Example: harness init --level 4 --dry-run")]
    Init(InitArgs),
    /// Undo `init`, keeping every file that you have changed
    #[command(after_help = "Example: harness uninstall --dry-run")]
    Uninstall {
        /// Undo `init --global` instead
        #[arg(long)]
        global: bool,
        /// Only show what would change
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        output: DataFlags,
    },
    /// Check the config and the hook registration, and run a scripted session through the hooks
    #[command(after_help = "Example: harness doctor --format json")]
    Doctor {
        /// Check only the files
        #[arg(long)]
        quick: bool,
        #[command(flatten)]
        output: ReportFlags,
    },
}

#[derive(Args)]
pub struct InitArgs {
    /// 1 lists the rules to read; 2 blocks work until they are read; 3 adds tier 2 and the cross-check; 4 checks each
    /// stop
    #[arg(long, value_parser = ["1", "2", "3", "4", "recommended"])]
    level: Option<String>,
    /// An agent to set up; repeat for more [default: those the project uses]
    #[arg(long, ignore_case = true, value_parser = PLATFORMS.iter().map(|platform| platform.name).collect::<Vec<_>>())]
    platform: Vec<String>,
    /// An optional part to add; repeat for more
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    #[arg(value_parser = PARTS.iter().map(|part| PossibleValue::new(part.name).help(part.description)).collect::<Vec<_>>())]
    with: Vec<String>,
    /// Where rules are kept: yaml, sqlite, a .db file, or postgresql://USER@HOST/DATABASE [default: yaml]
    #[arg(long)]
    store: Option<String>,
    /// The command that must pass before the agent stops; '' for none [default: the project's tests]
    #[arg(long, value_name = "COMMAND")]
    proof: Option<String>,
    /// Omit the anti-hallucination rules
    #[arg(long)]
    no_ah_rules: bool,
    /// Omit the backlog
    #[arg(long)]
    no_backlog: bool,
    /// Install the kit, the hooks and a user config in your home directory, for every project
    #[arg(long)]
    global: bool,
    /// Do not prompt
    #[arg(long, short = 'y', visible_alias = "yes")]
    non_interactive: bool,
    /// Only show what would change
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    output: DataFlags,
}

impl Command {
    pub fn run(self, dir: &Path) -> Result<ExitCode> {
        Ok(match self {
            Self::Init(init) => return open_setup_target(dir, init.global).and_then(|harness| init.run(&harness)),
            Self::Uninstall { global, dry_run, output } => {
                let harness = open_setup_target(dir, global)?;
                output.print_result(&OutcomeDisplay::new(
                    &harness,
                    harness.uninstall(&UninstallRequest { globally: global, dry_run })?,
                ))
            }
            Self::Doctor { quick, output } => {
                let harness = output::open_project(dir)?;
                output.with_details().print_report(&harness, &harness.doctor(&DoctorRequest { quick })?)
            }
        })
    }
}

/// An explicit `--dir` is used as the project root, without searching its parent directories.
fn open_setup_target(dir: &Path, global: bool) -> Result<Harness> {
    let harness = if global {
        Harness::open_home()
    } else if dir == Path::new(".") {
        Harness::open(dir)
    } else {
        Harness::open_exactly(dir)
    };
    harness.map(crate::config_warnings::register_project)
}

impl InitArgs {
    fn run(self, harness: &Harness) -> Result<ExitCode> {
        let mut request = InitRequest {
            level: self.level.map(|level| level.parse().unwrap_or(0)),
            platforms: self.platform,
            parts: self.with,
            store: self.store,
            ah_rules: self.no_ah_rules.then_some(false),
            backlog: self.no_backlog.then_some(false),
            proof: self.proof,
            globally: self.global,
            dry_run: false,
        };
        let is_terminal =
            std::io::stdin().is_terminal() && std::io::stdout().is_terminal() && std::io::stderr().is_terminal();
        if is_terminal && !self.non_interactive && request == InitRequest::default() {
            let Some(wizard_request) = wizard::run_wizard(harness, !self.dry_run)? else {
                return Ok(output::print_text("Nothing was written."));
            };
            request = wizard_request;
        }
        request.dry_run = self.dry_run;
        Ok(self.output.print_result(&OutcomeDisplay::new(harness, harness.init(&request)?)))
    }
}

/// Displays a `SetupOutcome` with its `doctor` report, whose rendering requires the project.
#[derive(Serialize)]
struct OutcomeDisplay<'a> {
    #[serde(skip)]
    harness: &'a Harness,
    #[serde(flatten)]
    outcome: SetupOutcome,
}

impl<'a> OutcomeDisplay<'a> {
    fn new(harness: &'a Harness, outcome: SetupOutcome) -> Self {
        Self { harness, outcome }
    }
}

impl std::fmt::Display for OutcomeDisplay<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (project, outcome) = (self.harness.project(), &self.outcome);
        let dry_run_note = if outcome.dry_run { " (a dry run: nothing is written)" } else { "" };
        write!(out, "In {}{dry_run_note}:\n{outcome}", project.root)?;
        let Some(report) = &outcome.doctor else { return Ok(()) };
        write!(out, "\n{}", render::render_report(project, report, Format::Text, false))?;
        match (report.ok, outcome.has_changes()) {
            (false, _) => write!(out, "\nFix the failures above, then run `harness doctor`."),
            (true, true) => write!(out, "\nNext: add your own rules, commit these files, and start your agent here."),
            (true, false) => Ok(()),
        }
    }
}
