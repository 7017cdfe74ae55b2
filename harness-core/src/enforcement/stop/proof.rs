//! Formats a failed proof, keeping only the output lines that are relevant to the model.

use crate::host::{Exit, Output};
use crate::util::{redact, text};

const FAILURE_KEYWORDS: [&str; 6] = ["fail", "error", "panic", "assert", "not ok", "exception"];
const MAX_FAILURE_LINES: usize = 24;
const TAIL_LINES: usize = 8;
/// Lines kept after a failure line, where test runners usually print the cause.
const CONTEXT_LINES: usize = 3;
/// The shell's exit code for a command that was not found.
const EXIT_COMMAND_NOT_FOUND: i32 = 127;

/// Formats the exit status of the command that `subject` names, with the first failures and the last lines of its stdout
/// and stderr.
pub(crate) fn format_command_failure(subject: &str, output: &Output) -> String {
    let exit_summary = match output.exit {
        Exit::Code(EXIT_COMMAND_NOT_FOUND) => {
            "as a program is missing. Install the project's tools and dependencies.".into()
        }
        Exit::Code(code) => format!("exit code {code}"),
        _ => output.exit_summary(),
    };
    let excerpts = [&output.stdout, &output.stderr].map(|stream| extract_excerpt(&redact::redact_output(stream)));
    format!("{subject} failed, {exit_summary}\n{}", excerpts.join("\n").trim()).trim_end().into()
}

fn extract_excerpt(stream: &str) -> String {
    let lines: Vec<&str> = stream.lines().filter(|line| !is_noise(line.trim())).collect();
    let tail_start = lines.len().saturating_sub(TAIL_LINES);
    let is_short = tail_start <= MAX_FAILURE_LINES;
    let (mut kept, mut context_end, mut skipped) = (Vec::new(), 0, false);
    for (index, line) in lines.iter().enumerate() {
        if kept.len() < MAX_FAILURE_LINES && is_failure_line(line) {
            context_end = index + CONTEXT_LINES + 1;
        }
        if is_short || index < context_end || index >= tail_start {
            kept.extend(skipped.then(|| "…".into()));
            kept.push(text::truncate_with_ellipsis(line, 240));
        }
        skipped = !(is_short || index < context_end || index >= tail_start);
    }
    kept.join("\n")
}

/// Whether `line` is blank, a passed test, or a JavaScript stack frame in Node or a dependency.
pub(super) fn is_noise(line: &str) -> bool {
    let passed = line.ends_with("... ok") || line.starts_with("ok ") || line.starts_with(['✓', '✔']);
    let is_library_frame = line.starts_with("at ") && (line.contains("node_modules") || line.contains("node:"));
    line.is_empty() || passed || is_library_frame
}

pub(super) fn is_failure_line(line: &str) -> bool {
    let line = text::truncate_chars(line, 400).to_lowercase();
    !line.contains(" passed ") && FAILURE_KEYWORDS.iter().any(|keyword| line.contains(keyword))
}
