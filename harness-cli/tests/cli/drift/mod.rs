//! `harness drift`, and the stop hook that requires a drift log entry.

mod commands;
mod stop;

use crate::support::{CommandOutput, Sandbox};

const LOG: &str = "## 2020-01-06 — Start\n\n**Truth:** old.\n";

fn add_log_entry(project: &Sandbox, claim: &str) -> CommandOutput {
    project
        .run_harness(&["drift", "log", "add", "--claim", claim, "--truth", "t", "--slip", "s", "--gate", "a test"])
        .ok()
}
