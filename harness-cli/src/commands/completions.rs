//! `harness completions`.

use std::process::ExitCode;

use clap::{Args, CommandFactory};

use crate::output;

#[derive(Args)]
pub struct CompletionsArgs {
    /// The shell
    shell: clap_complete::Shell,
}

impl CompletionsArgs {
    pub fn run(self) -> ExitCode {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::Cli::command(), "harness", &mut script);
        output::print_text(String::from_utf8_lossy(&script))
    }
}
