//! `learn`, `rules`, `replay` and `report`.

use std::path::Path;
use std::process::ExitCode;

use clap::{Args, Subcommand};
use harness_core::Result;
use harness_core::config::Glob;
use harness_core::config::guards::{GuardAction, GuardExemption};
use harness_core::runtime::{LearnRequest, ReplayRequest, ReportRequest};

use crate::output::{self, DataFlags};

#[derive(Subcommand)]
pub enum Command {
    /// Turn a failure into a rule, and a rule into a check or a guard
    #[command(after_help = "Examples:
  harness learn 'Use pnpm, never npm.' --name pnpm-only \\
    --happened 'npm install rewrote the lock file' --cause 'Nothing names the package manager'
  harness learn --again pnpm-only --happened 'It ran npm ci'
  harness learn --again pnpm-only --guard-command 'npm install' --guard-command 'npm ci'")]
    Learn(Box<LearnArgs>),
    /// Show each rule's size and usage, and which rules to promote, retire or escalate
    #[command(after_help = "Example: harness rules --format json")]
    Rules {
        #[command(flatten)]
        output: DataFlags,
    },
    /// Show which verdicts on past tool calls would change, without running anything
    #[command(after_help = "Examples:\n  harness replay --config proposed.yaml\n  harness replay --transcripts")]
    Replay {
        /// Claude Code transcripts, decision logs or directories of them [default: the project's decision log]
        files: Vec<String>,
        /// Evaluate against this config instead of the project's
        #[arg(long, value_name = "FILE")]
        config: Option<String>,
        /// Replay Claude Code's transcripts of this project's sessions that are not in the decision log
        #[arg(long)]
        transcripts: bool,
        /// Only the session whose id starts with this
        #[arg(long, value_name = "ID")]
        session: Option<String>,
        /// How many calls to show of each kind of change [default: 5]
        #[arg(long, short = 'n', value_name = "COUNT")]
        examples: Option<usize>,
        #[command(flatten)]
        output: DataFlags,
    },
    /// Write a report on the decision log as one HTML page
    #[command(after_help = "Example: harness report --days 30 --output report.html")]
    Report {
        /// The output file [default: .harness/state/report.html]
        #[arg(long = "output", short = 'o', value_name = "FILE")]
        file: Option<String>,
        /// Include only the last COUNT days
        #[arg(long, value_name = "COUNT")]
        days: Option<u32>,
        #[command(flatten)]
        output: DataFlags,
    },
}

const SCOPE_HEADING: &str = "Scope (the first that is given counts)";
const ENFORCEMENT_HEADING: &str = "Enforcement";

#[derive(Args)]
pub struct LearnArgs {
    /// The rule, in a sentence or two; with --again, the text or name of an existing rule
    rule: String,
    /// What happened
    #[arg(long, value_name = "TEXT", required_unless_present = "again")]
    happened: Option<String>,
    /// The root cause
    #[arg(long, value_name = "TEXT", required_unless_present = "again")]
    cause: Option<String>,
    /// The name of the lesson, its check and its guard [default: the rule's first words]
    #[arg(long)]
    name: Option<String>,
    /// Record another violation of an existing rule, or add enforcement to it
    #[arg(long)]
    again: bool,
    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    output: DataFlags,

    /// Add the rule to this skill
    #[arg(long, value_name = "NAME", help_heading = SCOPE_HEADING)]
    skill: Option<String>,
    /// Add the rule to this tier 2 entry
    #[arg(long, value_name = "NAME", help_heading = SCOPE_HEADING)]
    tier2: Option<String>,
    /// Create the tier 2 entry, triggered by this word
    #[arg(long = "trigger", value_name = "WORD", requires = "tier2", help_heading = SCOPE_HEADING)]
    triggers: Vec<String>,
    /// Create the tier 2 entry, triggered by these paths
    #[arg(long = "path", value_name = "GLOB", value_parser = parse_glob, requires = "tier2", help_heading = SCOPE_HEADING)]
    paths: Vec<Glob>,
    /// The project's first tier 1 file, or else its router (the default)
    #[arg(long, help_heading = SCOPE_HEADING)]
    project: bool,
    /// The project's router, such as CLAUDE.md
    #[arg(long, help_heading = SCOPE_HEADING)]
    router: bool,
    /// Your own rules, for every project
    #[arg(long, help_heading = SCOPE_HEADING)]
    user: bool,
    /// Your notes on this machine
    #[arg(long, help_heading = SCOPE_HEADING)]
    environment: bool,

    /// Add a check: a shell command that fails when the rule is violated
    #[arg(long, value_name = "COMMAND", help_heading = ENFORCEMENT_HEADING)]
    check: Option<String>,
    /// Validate the check's output instead of its exit code, for example with empty_output
    #[arg(long, requires = "check", help_heading = ENFORCEMENT_HEADING)]
    validator: Option<String>,
    /// Add a guard against this command
    #[arg(long, value_name = "COMMAND", help_heading = ENFORCEMENT_HEADING)]
    guard_command: Vec<String>,
    /// Add a guard against reading these paths
    #[arg(long, value_name = "GLOB", value_parser = parse_glob, help_heading = ENFORCEMENT_HEADING)]
    guard_read: Vec<Glob>,
    /// Add a guard against changing these paths
    #[arg(long, value_name = "GLOB", value_parser = parse_glob, help_heading = ENFORCEMENT_HEADING)]
    guard_write: Vec<Glob>,
    /// Add a guard against writing this text
    #[arg(long, value_name = "TEXT", help_heading = ENFORCEMENT_HEADING)]
    guard_content: Vec<String>,
    /// Add a guard against creating these paths
    #[arg(long, value_name = "GLOB", value_parser = parse_glob, help_heading = ENFORCEMENT_HEADING)]
    guard_create: Vec<Glob>,
    /// Add a guard against this pattern in added text, or in the guarded command's message
    #[arg(long, value_name = "REGEX", help_heading = ENFORCEMENT_HEADING)]
    guard_pattern: Vec<String>,
    /// Add a guard against removing or changing lines that match this pattern
    #[arg(long, value_name = "REGEX", help_heading = ENFORCEMENT_HEADING)]
    guard_removes: Vec<String>,
    /// Limit the guard to this branch
    #[arg(long, value_name = "NAME", help_heading = ENFORCEMENT_HEADING)]
    guard_branch: Vec<String>,
    /// Limit the guard to commands that run in this directory
    #[arg(long, value_name = "GLOB", value_parser = parse_glob, help_heading = ENFORCEMENT_HEADING)]
    guard_cwd: Vec<Glob>,
    /// Exempt the calls that match this condition, such as 'command=uv run'
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_exemption, help_heading = ENFORCEMENT_HEADING)]
    guard_unless: Vec<GuardExemption>,
    /// What the guard does: deny (the default), ask or warn
    #[arg(long, value_name = "ACTION", value_parser = parse_guard_action, help_heading = ENFORCEMENT_HEADING)]
    guard_action: Option<GuardAction>,
}

fn parse_glob(pattern: &str) -> Result<Glob> {
    Glob::new(pattern)
}

fn parse_exemption(argument: &str) -> Result<GuardExemption, String> {
    let (key, value) = argument.split_once('=').ok_or("write a condition and its value, such as `command=uv run`")?;
    let exemption: GuardExemption =
        serde_json::from_value(serde_json::json!({key: [value]})).map_err(|error| error.to_string())?;
    if exemption == GuardExemption::default() { Err(format!("`{key}` is not a condition")) } else { Ok(exemption) }
}

fn parse_guard_action(name: &str) -> Result<GuardAction, &'static str> {
    serde_json::from_value(name.into()).map_err(|_| "use deny, ask or warn")
}

impl LearnArgs {
    fn run(self, dir: &Path) -> Result<ExitCode> {
        let request = LearnRequest {
            rule: self.rule,
            happened: self.happened.unwrap_or_default(),
            cause: self.cause.unwrap_or_default(),
            name: self.name,
            again: self.again,
            skill: self.skill,
            tier2: self.tier2,
            triggers: self.triggers,
            paths: self.paths,
            project: self.project,
            router: self.router,
            user: self.user,
            environment: self.environment,
            check: self.check,
            validator: self.validator,
            guard_command: self.guard_command,
            guard_read: self.guard_read,
            guard_write: self.guard_write,
            guard_content: self.guard_content,
            guard_create: self.guard_create,
            guard_pattern: self.guard_pattern,
            guard_removes: self.guard_removes,
            guard_branch: self.guard_branch,
            guard_cwd: self.guard_cwd,
            guard_unless: self.guard_unless,
            guard_action: self.guard_action,
            dry_run: self.dry_run,
        };
        Ok(self.output.print_result(&output::open_project(dir)?.learn(&request)?))
    }
}

impl Command {
    pub fn run(self, dir: &Path) -> Result<ExitCode> {
        let resolve_path = |file: String| super::resolve_argument_path(dir, &file);
        Ok(match self {
            Self::Learn(learn) => learn.run(dir)?,
            Self::Rules { output } => output.print_result(&output::open_project(dir)?.rules()?),
            Self::Replay { files, config, transcripts, session, examples, output } => {
                let (files, config) = (files.into_iter().map(resolve_path).collect(), config.map(resolve_path));
                output.print_result(&output::open_project(dir)?.replay(&ReplayRequest {
                    config,
                    files,
                    transcripts,
                    session,
                    examples,
                })?)
            }
            Self::Report { file, days, output } => output.print_result(
                &output::open_project(dir)?.report(&ReportRequest { output: file.map(resolve_path), days })?,
            ),
        })
    }
}
