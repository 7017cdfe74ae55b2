//! Runs the `lifecycle.on_start` and `lifecycle.on_end` commands and records their outcomes.

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::lifecycle::{Lifecycle, SessionCommand};
use crate::host::Program;
use crate::host::project::{EXECUTABLE_VARIABLE, Project};
use crate::report::{CheckResult, Finding, Status};
use crate::util::text;

/// Seconds allowed for starting the runner process, in addition to the commands' timeouts.
const STARTUP_GRACE_SECONDS: u64 = 5;
const VERSION: u32 = 1;

/// Which commands to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Moment")]
pub enum LifecyclePhase {
    /// The `on_start` commands that the session waits for.
    #[default]
    Start,
    /// The `on_start` commands that run in the background.
    Background,
    /// The `on_end` commands.
    End,
}

impl LifecyclePhase {
    fn as_str(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Background => "background",
            Self::End => "end",
        }
    }

    fn select_commands(self, settings: &Lifecycle) -> Vec<&SessionCommand> {
        match self {
            Self::End => settings.on_end.iter().collect(),
            _ => settings
                .on_start
                .iter()
                .filter(|command| command.is_background() == (self == Self::Background))
                .collect(),
        }
    }

    fn build_result(self, command: &SessionCommand, status: Status, failure: Option<String>) -> CheckResult {
        let name = format!("{}: {}", if self == Self::End { "on_end" } else { "on_start" }, command.display_name());
        CheckResult::new(name, status, failure.into_iter().map(Finding::new).collect()).in_section("lifecycle")
    }

    fn outcome_path(self, project: Project<'_>, command: &SessionCommand) -> String {
        project.state_path(&format!(
            "session-commands/{}-{}.json",
            self.as_str(),
            text::compute_digest(command.command_line())
        ))
    }
}

/// The outcome of a command's last run.
#[derive(Serialize, Deserialize)]
struct CommandOutcome {
    version: u32,
    at: Timestamp,
    /// The deadline of a command that was spawned and has not finished.
    due: Option<Timestamp>,
    failure: Option<String>,
}

/// Runs the commands of `phase` in order and records each outcome. A failure does not stop the later commands.
pub(crate) fn run_commands(project: Project<'_>, settings: &Lifecycle, phase: LifecyclePhase) -> Vec<CheckResult> {
    let run = |command: &SessionCommand| {
        let output = project.shell(command.command_line(), command.timeout_seconds());
        let mut failure = (!output.is_success()).then(|| output.exit_summary());
        let outcome = CommandOutcome { version: VERSION, at: project.host.now(), due: None, failure: failure.clone() };
        if let Err(error) = project.save_json(&phase.outcome_path(project, command), &outcome) {
            failure.get_or_insert(format!("ran, but the outcome could not be saved: {error}"));
        }
        phase.build_result(command, if failure.is_some() { Status::Fail } else { Status::Pass }, failure)
    };
    phase.select_commands(settings).into_iter().map(run).collect()
}

/// Spawns a detached process that runs the commands of `phase`. Each counts as failed unless that process records its
/// outcome.
pub(crate) fn spawn_commands(project: Project<'_>, settings: &Lifecycle, phase: LifecyclePhase) -> crate::Result<()> {
    let commands = phase.select_commands(settings);
    if commands.is_empty() {
        return Ok(());
    }
    let at = project.host.now();
    let mut seconds = STARTUP_GRACE_SECONDS;
    let mut save_result = Ok(());
    for command in commands {
        seconds = seconds.saturating_add(command.timeout_seconds());
        let due = at.checked_add(SignedDuration::from_secs(seconds.try_into().unwrap_or(i64::MAX))).ok();
        let outcome = CommandOutcome { version: VERSION, at, due: due.or(Some(Timestamp::MAX)), failure: None };
        save_result = save_result.and(project.save_json(&phase.outcome_path(project, command), &outcome));
    }
    let executable = project.host.env(EXECUTABLE_VARIABLE).unwrap_or_else(|| "harness".into());
    let mut words =
        Vec::from([executable.as_str(), "lifecycle", phase.as_str(), "--dir", project.root].map(String::from));
    // The new process must not load the config of a project that this one does not trust.
    words.extend(project.host.is_untrusted().then(|| "--user-only".into()));
    project.host.spawn(&project.build_command(Program::Exec(words), seconds)).and(save_result)
}

/// Returns the last outcome of each configured command. A command that has never run is omitted.
pub fn load_command_outcomes(project: Project<'_>, settings: &Lifecycle) -> Vec<CheckResult> {
    let load_result = |phase: LifecyclePhase, command: &SessionCommand| {
        let stored = project.load_json::<CommandOutcome>(&phase.outcome_path(project, command));
        let CommandOutcome { at, due, failure, .. } = stored.filter(|outcome| outcome.version == VERSION)?;
        let (at, overdue) = (at.strftime("%F %RZ"), due.filter(|due| *due < project.host.now()));
        let retry = format!("fix it, then run `{} lifecycle {}`", project.quoted_executable(), phase.as_str());
        Some(match failure.or(overdue.map(|_| "it was started but never finished".into())) {
            Some(failure) => {
                phase.build_result(command, Status::Fail, Some(format!("failed at {at}: {failure}; {retry}")))
            }
            None if due.is_some() => {
                phase.build_result(command, Status::Unchecked, None).with_detail(format!("running since {at}"))
            }
            None => phase.build_result(command, Status::Pass, None).with_detail(format!("ran at {at}")),
        })
    };
    let phases = [LifecyclePhase::Start, LifecyclePhase::Background, LifecyclePhase::End].into_iter();
    phases
        .flat_map(|phase| {
            phase.select_commands(settings).into_iter().filter_map(move |command| load_result(phase, command))
        })
        .collect()
}
