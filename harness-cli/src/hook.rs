//! `harness hook`, which always exits with 0.

use std::io::Write;
use std::process::ExitCode;

use harness_core::runtime::HookCall;

/// Handles the hook call if the arguments are `hook AGENT [EVENT]` without a help flag.
pub fn run_if_called() -> Option<ExitCode> {
    let (stdout_text, stderr_text) = HookCall::run(std::env::args_os().skip(1), |harness| harness)?.format_output();
    // Write errors are ignored: they mean that the agent has closed the pipe.
    std::io::stdout().write_all(stdout_text.as_bytes()).ok();
    std::io::stderr().write_all(stderr_text.as_bytes()).ok();
    Some(ExitCode::SUCCESS)
}
