//! The `harness` executable: argument parsing and output.

#![cfg_attr(all(target_os = "linux", target_env = "gnu"), no_main)]

mod commands;
mod config_warnings;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod entry;
mod hook;
mod output;
mod statusline;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// Project rules for coding agents, enforced instead of hoped for.
#[derive(Parser)]
#[command(name = "harness", version, after_help = "Start with `harness init` in a repository.")]
struct Cli {
    /// Work on the project in this directory
    #[arg(long, global = true, value_name = "DIR", default_value = ".")]
    dir: PathBuf,
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    harness_core::runtime::kill_commands_on_interrupt();
    // Building clap's model of every command would take longer than handling a hook call.
    if let Some(code) = hook::run_if_called().or_else(statusline::run_if_called) {
        return code;
    }
    let cli = Cli::parse();
    let result = cli.command.run(&cli.dir);
    config_warnings::print_unreported_warnings();
    result.unwrap_or_else(|error| output::report_error(&error))
}
