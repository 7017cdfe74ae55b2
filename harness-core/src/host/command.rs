//! Commands and their results.

use std::time::Duration;

/// The maximum size of stdout and of stderr, in bytes. A command that exceeds it is killed.
pub const OUTPUT_LIMIT: usize = 64 << 20;

/// What to run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Program {
    /// A shell command line.
    Shell(String),
    /// A program and its arguments, with no shell.
    Exec(Vec<String>),
}

/// A request to run a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    /// What to run.
    pub program: Program,
    /// The working directory.
    pub cwd: String,
    /// The maximum run time.
    pub timeout: Duration,
    /// Its standard input.
    pub stdin: Vec<u8>,
    /// Variables added to its environment.
    pub env: Vec<(String, String)>,
}

impl Command {
    /// A command with no input and no extra variables.
    pub fn new(program: Program, cwd: impl Into<String>, timeout: Duration) -> Self {
        Self { program, cwd: cwd.into(), timeout, stdin: Vec::new(), env: Vec::new() }
    }

    /// Whether this is one of the harness's own git calls, as opposed to a configured command.
    pub fn is_internal_git(&self) -> bool {
        matches!(&self.program, Program::Exec(words) if words.iter().take(2).eq(super::git::COMMAND_PREFIX))
    }

    /// Formats the command as one line, for messages.
    pub fn command_line(&self) -> String {
        match &self.program {
            Program::Shell(line) => line.clone(),
            Program::Exec(words) => words.join(" "),
        }
    }
}

/// How a command ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exit {
    /// It exited with this code; a signal is reported as 128 plus its number.
    Code(i32),
    /// It was killed after this timeout.
    TimedOut(Duration),
    /// It was killed because its output exceeded [`OUTPUT_LIMIT`].
    Flooded,
    /// It could not be started, for this reason.
    NotStarted(String),
}

/// What a command printed, and how it ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// How it ended.
    pub exit: Exit,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Output {
    /// Creates the output of a command that exited with `code`.
    pub fn new(code: i32, stdout: impl Into<String>, stderr: impl Into<String>) -> Self {
        Self { exit: Exit::Code(code), stdout: stdout.into(), stderr: stderr.into() }
    }

    /// Whether it exited with 0.
    pub fn is_success(&self) -> bool {
        self.exit == Exit::Code(0)
    }

    /// Whether the command produced no result: it was not found, not executable, or killed.
    pub fn could_not_run(&self) -> bool {
        self.was_terminated() || matches!(self.exit, Exit::Code(126 | 127))
    }

    /// Whether the command did not reach its end: it did not start, or was killed by a signal or at a limit.
    pub fn was_terminated(&self) -> bool {
        !matches!(self.exit, Exit::Code(..=128 | 193..))
    }

    /// Finds a shell error such as `sh: 1: lint: not found` in stderr, and returns that line and the program name. A
    /// pipe or a `!` hides this failure from the exit code.
    pub fn find_unknown_command(&self) -> Option<(&str, &str)> {
        self.stderr.lines().find_map(|line| {
            let message = line.strip_suffix(": not found").or(line.strip_suffix(": command not found"))?;
            let shell = crate::util::path::file_name(message.split(':').next()?);
            ["sh", "bash", "dash"].contains(&shell).then_some((line, message.rsplit(": ").next()?))
        })
    }

    /// Describes the exit status in one line, with the last non-blank line of stderr.
    pub fn exit_summary(&self) -> String {
        match &self.exit {
            Exit::TimedOut(timeout) => format!("timed out after {} s", timeout.as_secs_f64().ceil()),
            Exit::Flooded => format!("printed more than {} MiB", OUTPUT_LIMIT >> 20),
            Exit::NotStarted(cause) => format!("could not start: {cause}"),
            Exit::Code(code) => {
                match crate::util::redact::redact_output(&self.stderr).lines().rfind(|line| !line.trim().is_empty()) {
                    Some(line) => {
                        format!("exit code {code}: {}", crate::util::text::truncate_with_ellipsis(line.trim(), 200))
                    }
                    None => format!("exit code {code}"),
                }
            }
        }
    }
}
