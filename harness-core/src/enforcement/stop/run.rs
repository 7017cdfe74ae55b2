//! Runs a proof's command on a set of changed files.

use std::time::Duration;

use super::expansion::{CommandTemplate, ExpandedCommand};
use crate::config::stop::Proof;
use crate::enforcement::secrets::redact_command_output;
use crate::host::project::Project;
use crate::host::{Exit, Output, Program, git};
use crate::util::{redact, text};

const MAX_COMMAND_CHARS: usize = 400;

/// The environment variable that holds the commit at which the session began.
pub(crate) const BASE_VARIABLE: &str = "HARNESS_BASE";

/// The result of running a proof.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProofRun {
    /// The expanded command that failed, or else the last one that ran.
    pub command_line: String,
    /// The output of that command.
    pub output: Output,
}

impl ProofRun {
    /// Returns the command line for a message: redacted, and truncated if it is long.
    pub fn format_command(&self) -> String {
        text::truncate_with_ellipsis(&redact::redact_secrets(&self.command_line), MAX_COMMAND_CHARS).into_owned()
    }
}

/// Runs `proof` in the root of `project`. `changed_files` are the changed files that it covers, or `None` if they are
/// unknown, in which case every file counts as changed. Returns `None` if there is nothing to run.
pub fn run_proof(
    project: Project<'_>,
    proof: &Proof,
    changed_files: Option<&[String]>,
    base_commit: Option<&str>,
) -> Option<ProofRun> {
    let template = CommandTemplate::parse(&proof.command);
    let mut all_files = Vec::new();
    if changed_files.is_none() && template.uses_files() {
        all_files = git::list_files(project).unwrap_or_default();
        all_files.retain(|file| proof.covers_file(file));
    }
    let files = changed_files.unwrap_or(&all_files);
    // The timeout applies to all commands together.
    let timeout = project.build_command(Program::Shell(String::new()), proof.timeout).timeout;
    let start_time = project.host.now();
    let run_commands = |commands: &[ExpandedCommand]| {
        let mut last_run = None;
        for ExpandedCommand { command_line, script } in commands {
            let elapsed = Duration::try_from(project.host.now().duration_since(start_time)).unwrap_or_default();
            let mut command = project.build_command(Program::Shell(script.clone()), proof.timeout);
            command.timeout = timeout.saturating_sub(elapsed);
            command.env.push((BASE_VARIABLE.into(), base_commit.unwrap_or_default().into()));
            let mut output = project.host.run(&command);
            if let Exit::TimedOut(duration) = &mut output.exit {
                *duration = timeout;
            }
            if !output.is_success() {
                redact_command_output(project, [&mut output.stdout, &mut output.stderr]);
            }
            if !last_run.insert(ProofRun { command_line: command_line.clone(), output }).output.is_success() {
                break;
            }
        }
        last_run
    };
    let selected_commands = template.expand(project, files, changed_files.is_some());
    let run = run_commands(&selected_commands)?;
    // A runner that selects no test could not map the change.
    if template.list_runners(project).into_iter().flatten().any(|runner| runner.rejects_selection(&run.output)) {
        let whole_suite_commands = template.expand(project, files, false);
        if whole_suite_commands != selected_commands {
            return run_commands(&whole_suite_commands);
        }
    }
    Some(run)
}
