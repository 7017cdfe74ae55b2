//! `verify` and `constrain`.

use std::io::IsTerminal;
use std::path::Path;
use std::process::ExitCode;

use clap::{Args, Subcommand};
use dialoguer::{Input, MultiSelect, Select};
use harness_core::config::Glob;
use harness_core::constraints::{ConstraintChange, Enforcement, Scope};
use harness_core::report::render::escape_control_chars;
use harness_core::runtime::{ConstrainRequest, VerifyRequest};
use harness_core::{Error, Harness, Result};

use crate::output::{self, DataFlags, ReportFlags};

#[derive(Subcommand)]
pub enum Command {
    /// Verify the constraints in HARNESS.md
    #[command(after_help = "Example: harness verify --scope pr --since origin/main --format github")]
    Verify(VerifyArgs),
    /// Add a constraint to HARNESS.md or promote one; prompts for the fields if --name is omitted
    #[command(
        after_help = "Example: harness constrain --name 'No debug prints' --rule 'No dbg! is committed' \\\n    \
        --tool '! grep -Hn dbg! {files}' --files '*.rs' --scope commit"
    )]
    Constrain(ConstrainArgs),
}

#[derive(Args)]
pub struct VerifyArgs {
    /// Only these files and directories
    #[arg(conflicts_with_all = ["staged", "since"])]
    files: Vec<String>,
    /// Only this scope: commit, pr, manual, weekly (includes the garbage-collection rules that are due) or gc (only
    /// those rules)
    #[arg(long = "scope", value_name = "SCOPE", value_delimiter = ',')]
    scopes: Vec<Scope>,
    /// Only the constraints and rules whose names contain this text
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Only the staged files, with their staged content
    #[arg(long, conflicts_with = "since")]
    staged: bool,
    /// Only the files changed since the merge base with REF
    #[arg(long, value_name = "REF")]
    since: Option<String>,
    /// Also report tests that were weakened since REF; this check needs no HARNESS.md
    #[arg(long, requires = "since")]
    weakened_tests: bool,
    /// Run as a hook of pre-commit or prek, which adds the staged deletions to the files that it passes
    #[arg(long, conflicts_with_all = ["staged", "since"])]
    pre_commit: bool,
    /// Let garbage-collection rules with `Auto-fix: true` change files
    #[arg(long)]
    fix: bool,
    /// Run garbage-collection rules that are not due
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    output: ReportFlags,
}

#[derive(Args)]
pub struct ConstrainArgs {
    /// The constraint's heading; the name of an existing constraint promotes it
    #[arg(long)]
    name: Option<String>,
    /// The rule that must be satisfied
    #[arg(long)]
    rule: Option<String>,
    /// deterministic (the default with --tool), agent, 'deterministic + agent' or unverified
    #[arg(long)]
    enforcement: Option<Enforcement>,
    /// A shell command that exits with 0 when the rule is satisfied; the word files, in braces, expands to the file
    /// list
    #[arg(long, value_name = "COMMAND")]
    tool: Option<String>,
    /// commit, pr (the default), weekly or manual
    #[arg(long = "scope", value_name = "SCOPE", value_delimiter = ',')]
    scopes: Vec<Scope>,
    /// Only the files that match this glob
    #[arg(long, value_name = "GLOB", value_parser = |pattern: &str| Glob::new(pattern))]
    files: Vec<Glob>,
    /// Write the constraint without a trial run of the tool
    #[arg(long)]
    no_trial: bool,
    /// Run the tool, but write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    output: DataFlags,
}

impl Command {
    pub fn run(self, dir: &Path) -> Result<ExitCode> {
        let harness = output::open_project(dir)?;
        Ok(match self {
            Self::Verify(VerifyArgs {
                files,
                scopes,
                only,
                staged,
                since,
                weakened_tests,
                pre_commit,
                fix,
                force,
                output,
            }) => {
                let files = files.iter().map(|file| super::resolve_argument_path(dir, file)).collect();
                let request =
                    VerifyRequest { scopes, only, staged, since, weakened_tests, files, pre_commit, fix, force };
                // A passing rule reports its automatic fix in the details.
                let output = if fix { output.with_details() } else { output };
                output.print_report(&harness, &harness.verify(&request)?)
            }
            Self::Constrain(ConstrainArgs {
                name,
                rule,
                enforcement,
                tool,
                scopes,
                files,
                no_trial,
                dry_run,
                output,
            }) => {
                let mut change =
                    ConstraintChange { name: name.unwrap_or_default(), rule, enforcement, tool, scopes, files };
                if change.name.is_empty() && std::io::stdin().is_terminal() {
                    prompt_for_missing_fields(&harness, &mut change)?;
                }
                output.print_result(&harness.constrain(&ConstrainRequest { change, no_trial, dry_run })?)
            }
        })
    }
}

/// Prompts for the fields of `change` that no flag has set.
fn prompt_for_missing_fields(harness: &Harness, change: &mut ConstraintChange) -> Result<()> {
    let existing = harness.load_constraint_overview()?.map(|overview| overview.constraints).unwrap_or_default();
    let promotions =
        existing.iter().map(|slot| format!("Promote: {} ({})", escape_control_chars(&slot.name), slot.enforcement));
    let choices: Vec<_> = std::iter::once("Add a new constraint".to_owned()).chain(promotions).collect();
    let chosen = if existing.is_empty() { 0 } else { prompt_for_choice("Constraint", &choices)? };
    let promoted = chosen.checked_sub(1).and_then(|index| existing.get(index));
    change.name = promoted.map_or_else(|| prompt_for_text("Name"), |slot| Ok(slot.name.clone()))?;
    if promoted.is_none() && change.rule.is_none() {
        change.rule = Some(prompt_for_text("Rule")?);
    }
    if change.enforcement.is_none() {
        change.enforcement = Enforcement::NAMES
            .get(prompt_for_choice("Enforcement", &Enforcement::NAMES)?)
            .map(|name| name.parse())
            .transpose()?;
    }
    if change.enforcement.is_some_and(Enforcement::runs_tool) && change.tool.is_none() {
        change.tool = Some(prompt_for_text("Command that exits with 0 when the rule is satisfied")?);
    }
    if promoted.is_none() && change.scopes.is_empty() {
        let scopes = [Scope::Commit, Scope::Pr, Scope::Weekly, Scope::Manual];
        let prompt = MultiSelect::new().with_prompt("Scope (space selects)").items(scopes).defaults(&[false, true]);
        change.scopes = convert_prompt_result(prompt.interact())?
            .into_iter()
            .filter_map(|index| scopes.get(index).copied())
            .collect();
    }
    Ok(())
}

fn prompt_for_text(prompt: &str) -> Result<String> {
    convert_prompt_result(Input::new().with_prompt(prompt).interact_text())
}

fn prompt_for_choice(prompt: &str, items: &[impl std::fmt::Display]) -> Result<usize> {
    convert_prompt_result(Select::new().with_prompt(prompt).items(items).default(0).interact())
}

fn convert_prompt_result<T>(result: dialoguer::Result<T>) -> Result<T> {
    result.map_err(|error| Error::input(format!("the prompt failed: {error}")).with_help("give the fields as flags"))
}
