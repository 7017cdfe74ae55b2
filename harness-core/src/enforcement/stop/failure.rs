//! Classifies a failed proof, and identifies the failure independently of timings and line numbers.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::ProofRun;
use super::proof::{format_command_failure, is_failure_line, is_noise};
use crate::config::stop::Proof;
use crate::error::Error;
use crate::host::{Exit, Output};
use crate::util::text;

const MAX_LISTED_FILES: usize = 5;
/// More signatures are combined into one, to limit the size of the stored record.
const MAX_SIGNATURES: usize = 2000;
/// What launchers print when the test runner is not installed. They exit with an ordinary failure code.
const MISSING_RUNNER_MESSAGES: [&str; 5] = [
    ": No module named pytest",
    "error: no such command: `",
    "error: Failed to spawn: `",
    "npx canceled due to missing packages",
    "ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL  Command \"",
];
/// The parts of an output line that differ between runs of the same failure: temporary paths, addresses, durations,
/// times, source positions, and process or thread ids.
const VOLATILE_TEXT_PATTERN: &str = r"(?x)
    (/tmp|/var/folders|\\Temp)[/\\][!-~]* | 0x[0-9a-fA-F]+ | [0-9.]+\ ?(ns|µs|ms|s|sec|seconds|m|min)(?-u:\b)
    | [0-9]*:[0-9.]+ | \([0-9,]+\) | line\ [0-9]+ | \[\ *[0-9]+(%|/[0-9]+)\] | ^\ *(not\ ok\ [0-9]+|[0-9]+\)|>?\ *[0-9]+\ \|)";

/// Why a proof failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum FailureKind {
    /// The command ran and reported a failure.
    ExitCode,
    /// It was killed at its timeout or at the output limit.
    Timeout,
    /// A program that it needs is not installed.
    MissingProgram,
}

/// One failed run of a proof.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ProofFailure {
    pub kind: FailureKind,
    /// The redacted message for the model and the user.
    pub message: String,
    /// A digest of each distinct failure line. A run with no new signature has not failed differently.
    pub signatures: BTreeSet<String>,
}

impl ProofFailure {
    pub(crate) fn from_run(proof: &Proof, run: &ProofRun) -> Self {
        let output = &run.output;
        let kind = classify_failure(output);
        let subject = format!("The proof `{}` (`{}`)", proof.name, run.format_command());
        let mut message = format_command_failure(&subject, output);
        message.extend(proof.reason.iter().flat_map(|reason| ["\n", reason.trim()]));
        let signatures = match kind {
            FailureKind::ExitCode => compute_signatures(output),
            FailureKind::Timeout => BTreeSet::from(["timeout".into()]),
            FailureKind::MissingProgram => BTreeSet::from(["missing program".into()]),
        };
        Self { kind, message, signatures }
    }

    /// Creates the failure of a proof whose `changed` paths did not change together with `changed_files`.
    pub(crate) fn from_missing_change(proof: &Proof, changed_files: &[String]) -> Self {
        let patterns: Vec<_> = proof.changed.iter().map(|glob| format!("`{}`", glob.as_str())).collect();
        let mut message = format!(
            "The proof `{}` failed: {} changed, but no file that matches {} did.",
            proof.name,
            text::format_list(changed_files, MAX_LISTED_FILES),
            patterns.join(" or ")
        );
        message.extend(proof.reason.iter().flat_map(|reason| ["\n", reason.trim()]));
        Self { kind: FailureKind::ExitCode, message, signatures: BTreeSet::from(["missing change".into()]) }
    }

    /// Creates the failure of a proof that cannot be checked because of `error`.
    pub(crate) fn from_error(proof: &Proof, error: &Error) -> Self {
        let message = format!("The proof `{}` could not be checked: {error}", proof.name);
        Self { kind: FailureKind::MissingProgram, message, signatures: BTreeSet::from(["error".into()]) }
    }
}

pub(crate) fn classify_failure(output: &Output) -> FailureKind {
    // A failing test can quote these messages, but a launcher prints little else.
    let reports_missing_runner = |stream: &str| {
        stream.lines().count() <= 12 && MISSING_RUNNER_MESSAGES.iter().any(|message| stream.contains(message))
    };
    match output.exit {
        Exit::TimedOut(_) | Exit::Flooded => FailureKind::Timeout,
        Exit::Code(126 | 127) | Exit::NotStarted(_) => FailureKind::MissingProgram,
        _ if reports_missing_runner(&output.stdout) || reports_missing_runner(&output.stderr) => {
            FailureKind::MissingProgram
        }
        _ => FailureKind::ExitCode,
    }
}

fn compute_signatures(output: &Output) -> BTreeSet<String> {
    let streams = [&output.stdout, &output.stderr].map(|stream| text::strip_ansi_escapes(stream));
    // A line that counts or names passing tests changes whenever a test is added.
    let mentions_pass = |line: &str| line.contains(['✓', '✔']) || line.contains(" passed") || line.contains(" PASSED");
    let lines = streams.iter().flat_map(|stream| stream.lines()).map(str::trim);
    let (failure_lines, other_lines): (Vec<_>, Vec<_>) = lines
        .filter(|line| !is_noise(line) && !mentions_pass(line))
        .partition(|line| is_failure_line(line) || line.contains(['✖', '✗', '×', '●']));
    // A test runner marks each failure. Other tools, such as linters, may not, so all of their output counts.
    let is_runner_output = streams.iter().any(|stream| stream.contains("FAIL") || stream.contains(['✖', '✗', '×']));
    let other_lines = if is_runner_output { Vec::new() } else { other_lines };
    let volatile_text = regex::Regex::new(VOLATILE_TEXT_PATTERN).ok();
    let compute_signature = |line: &str| {
        let line = text::truncate_chars(line, 1000);
        let stable_text = volatile_text.as_ref().map_or(line.into(), |pattern| pattern.replace_all(line, ""));
        text::compute_digest(text::collapse_whitespace(&stable_text))
    };
    let mut signatures: BTreeSet<_> = failure_lines.into_iter().chain(other_lines).map(compute_signature).collect();
    signatures.insert(format!("{:?}", output.exit));
    if signatures.len() > MAX_SIGNATURES {
        return BTreeSet::from([text::compute_digest(signatures.into_iter().collect::<String>())]);
    }
    signatures
}
