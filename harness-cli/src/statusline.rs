//! `harness statusline`. Claude Code blanks the line when its command fails, so this one never does.

use std::io::{IsTerminal, Read, Write};
use std::path::Path;
use std::process::ExitCode;

/// The maximum number of bytes read from stdin. Longer input is treated as malformed.
const INPUT_LIMIT: u64 = 1 << 20;

/// Prints the status line if `statusline` is the only argument.
pub fn run_if_called() -> Option<ExitCode> {
    std::env::args_os().skip(1).eq(["statusline"]).then(|| run(Path::new(".")))
}

pub fn run(dir: &Path) -> ExitCode {
    let mut bytes = Vec::with_capacity(4 << 10);
    if !std::io::stdin().is_terminal() {
        std::io::stdin().take(INPUT_LIMIT).read_to_end(&mut bytes).ok();
    }
    let line = harness_core::runtime::format_status_line(&bytes, dir);
    std::io::stdout().write_all((line + "\n").as_bytes()).ok();
    ExitCode::SUCCESS
}
