//! The subcommands. Each module converts its arguments to one call of a `Harness` method.

mod allow;
mod audit;
mod completions;
mod constraints;
mod drift;
mod feedback;
mod guards;
mod hook;
mod lifecycle;
mod lint;
mod log;
mod mirror;
mod schema;
mod setup;
mod status;
mod store;
mod undo;

use std::path::Path;
use std::process::ExitCode;

use clap::Subcommand;
use harness_core::Result;

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Setup(setup::Command),
    /// Allow a denied call once, for agents that cannot prompt you for approval
    Allow(allow::AllowArgs),
    /// Restore uncommitted work that a tool call removed or replaced
    Undo(undo::UndoArgs),
    /// Run every check of the project
    #[command(after_help = "Example: harness audit --merge checks/release.yaml --format json")]
    Audit(audit::AuditArgs),
    /// Show the project's configuration and the state of the latest session
    #[command(after_help = "Example: harness status --format json")]
    Status(status::StatusArgs),
    /// Show recent decisions
    #[command(after_help = "Example: harness log --objections -n 50")]
    Log(log::LogArgs),
    /// Handle one hook call: read the agent's JSON on stdin, write the response to stdout, and always exit 0
    #[command(after_help = "Example: harness hook claude PreToolUse < payload.json")]
    Hook(hook::HookArgs),
    /// Print one line for Claude Code's status bar, from its JSON on stdin
    #[command(after_help = "Example: harness statusline < status.json")]
    Statusline,
    /// Print the JSON Schema of startup-config.yaml, for editors
    #[command(after_help = "Example: harness schema > startup-config.schema.json")]
    Schema(schema::SchemaArgs),
    /// Print a completion script for a shell
    #[command(after_help = "Example: harness completions bash > ~/.local/share/bash-completion/completions/harness")]
    Completions(completions::CompletionsArgs),
    #[command(flatten)]
    Constraints(constraints::Command),
    #[command(flatten)]
    Guards(guards::Command),
    #[command(flatten)]
    Feedback(feedback::Command),
    #[command(flatten)]
    Lifecycle(lifecycle::Command),
    /// Mirror .claude/ to .agents/ and CLAUDE.md to AGENTS.md, and regenerate the index
    #[command(after_help = "Example: harness sync --check --format github")]
    Sync(mirror::SyncArgs),
    #[command(flatten)]
    Store(store::Command),
    /// Check routers, skills, subagents, settings and hook registrations
    #[command(after_help = "Example: harness lint --dir ~/.claude --fix")]
    Lint(lint::LintArgs),
    /// Check the docs against facts about the code, and log drift incidents
    #[command(subcommand, after_help = "Example: harness drift check")]
    Drift(drift::Command),
}

impl Command {
    pub fn run(self, dir: &Path) -> Result<ExitCode> {
        match self {
            Self::Setup(command) => command.run(dir),
            Self::Allow(command) => command.run(dir),
            Self::Undo(command) => command.run(dir),
            Self::Audit(command) => command.run(dir),
            Self::Status(command) => command.run(dir),
            Self::Log(command) => command.run(dir),
            Self::Hook(command) => command.run(),
            Self::Statusline => Ok(crate::statusline::run(dir)),
            Self::Schema(command) => Ok(command.run()),
            Self::Completions(command) => Ok(command.run()),
            Self::Constraints(command) => command.run(dir),
            Self::Guards(command) => command.run(dir),
            Self::Feedback(command) => command.run(dir),
            Self::Lifecycle(command) => command.run(dir),
            Self::Sync(command) => command.run(dir),
            Self::Store(command) => command.run(dir),
            Self::Lint(command) => command.run(dir),
            Self::Drift(command) => command.run(dir),
        }
    }
}

/// Resolves a command-line `path` against `--dir`. A relative path in a request would be resolved against the project
/// root.
fn resolve_argument_path(dir: &Path, path: &str) -> String {
    harness_core::runtime::resolve_path(dir, path)
}
