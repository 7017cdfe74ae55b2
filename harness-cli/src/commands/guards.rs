//! `explain` and `test`.

use std::path::Path;
use std::process::ExitCode;

use clap::Subcommand;
use harness_core::Result;
use harness_core::guards::ExplainRequest;
use harness_core::runtime::TestRequest;

use crate::output::{self, DataFlags, ReportFlags};

#[derive(Subcommand)]
pub enum Command {
    /// Show the effects of a command or path, the guards that match and the verdict, without running anything
    #[command(after_help = "Examples:\n  harness explain 'git push -f'\n  harness explain --write vendor/zed/VERSION")]
    Explain {
        /// A shell command, in quotes; or a path, which is evaluated as both a read and a write
        #[arg(value_name = "COMMAND|PATH", required_unless_present_any = ["read", "write", "tool"])]
        subject: Option<String>,
        /// Evaluate a read of this path
        #[arg(long, value_name = "PATH")]
        read: Option<String>,
        /// Evaluate a write to this path
        #[arg(long, value_name = "PATH")]
        write: Option<String>,
        /// The text that is written
        #[arg(long, value_name = "TEXT", requires = "write")]
        content: Option<String>,
        /// The text that --content replaces, for an edit
        #[arg(long, value_name = "TEXT", requires = "write")]
        replaces: Option<String>,
        /// The branch on which the call starts [default: the one that is checked out]
        #[arg(long, value_name = "NAME")]
        branch: Option<String>,
        /// The agent's name for the tool
        #[arg(long, value_name = "NAME")]
        tool: Option<String>,
        /// The type of the subagent that makes the call
        #[arg(long, value_name = "TYPE")]
        agent: Option<String>,
        #[command(flatten)]
        output: DataFlags,
    },
    /// Check the guards against a YAML file of cases with expected verdicts
    #[command(after_help = "Example: harness test\n\nA case: - {command: git push -f, expect: deny}")]
    Test {
        /// The cases [default: guard-tests.yaml in the project]
        file: Option<String>,
        #[command(flatten)]
        output: ReportFlags,
    },
}

impl Command {
    pub fn run(self, dir: &Path) -> Result<ExitCode> {
        let harness = output::open_project(dir)?;

        Ok(match self {
            Self::Explain { subject, read, write, content, replaces, branch, tool, agent, output } => {
                let request = ExplainRequest {
                    command: None,
                    session: None,
                    read,
                    write,
                    content,
                    replaces,
                    branch,
                    tool,
                    agent,
                    cwd: Some(super::resolve_argument_path(dir, ".")),
                };
                output.print_result(&harness.explain(&request.with_subject(subject))?)
            }
            Self::Test { file, output } => {
                let file = file.map(|file| super::resolve_argument_path(dir, &file));
                output.print_report(&harness, &harness.test(&TestRequest { file })?)
            }
        })
    }
}
