//! Runs configured commands and validates their output.

mod audit_file;
mod validator;

use std::sync::atomic::{AtomicUsize, Ordering};

pub use audit_file::{find_audit_file, read_audit_file};
pub use validator::{Validation, validate};

use crate::config::checks::Check;
use crate::effects::shell::{FAILURE_PREFIX, ends_with_empty_search};
use crate::enforcement::secrets::redact_command_output;
use crate::host::project::Project;
use crate::host::{Exit, Output};
use crate::model::extensions::Extensions;
use crate::report::{CheckResult, Finding, Status};
use crate::util::{redact, text};

/// Commands mostly wait for I/O, so this limit is independent of the number of cores.
pub(crate) const MAX_CONCURRENT_COMMANDS: usize = 8;

/// Default values for the fields that a check omits.
#[derive(Clone, Copy, Debug)]
pub struct CheckDefaults {
    /// The timeout in seconds.
    pub timeout: u64,
    /// The validator. If `None`, the exit code determines the result.
    pub validator: Option<&'static str>,
}

impl CheckDefaults {
    /// For startup and audit checks.
    pub const CHECK: Self = Self { timeout: 30, validator: None };
    /// For `stop.shutdown_steps`.
    pub const SHUTDOWN_STEP: Self = Self { timeout: 15, validator: Some("empty_output") };
}

/// Runs `checks` concurrently, except those marked `serial`, and returns the results in order.
pub fn run(
    project: Project<'_>,
    checks: &[Check],
    defaults: CheckDefaults,
    extensions: &dyn Extensions,
) -> Vec<CheckResult> {
    let completed_count = AtomicUsize::new(0);
    let run_check = |check: &Check| {
        let output = project.shell(&check.command, check.timeout.unwrap_or(defaults.timeout));
        project.host.report_progress(completed_count.fetch_add(1, Ordering::Relaxed) + 1, checks.len(), &check.name);
        output
    };
    project.host.report_progress(0, checks.len(), "");
    let groups = checks.chunk_by(|previous, next| !previous.serial && !next.serial);
    let outputs =
        groups.flat_map(|group| group.iter().zip(project.host.map_parallel(group, MAX_CONCURRENT_COMMANDS, run_check)));
    let mut validations: Vec<_> =
        outputs.map(|(check, output)| validate_output(check, &output, defaults, extensions)).collect();
    if !validations.is_empty() {
        redact_command_output(project, validations.iter_mut().map(|validation| &mut validation.detail));
    }
    checks.iter().zip(validations).map(|(check, validation)| build_check_result(check, validation)).collect()
}

/// Formats `result` as one line: `[OK] name: detail`.
pub fn format_result_line(result: &CheckResult) -> String {
    let label = match result.status {
        Status::Pass => "OK",
        Status::Warn | Status::Unchecked => "WARN",
        Status::Fail | Status::Error => "FAIL",
    };
    format!("[{label}] {}: {}", text::collapse_whitespace(&result.name), result.detail)
}

fn validate_output(check: &Check, output: &Output, defaults: CheckDefaults, extensions: &dyn Extensions) -> Validation {
    let failed = |detail| Validation { passed: false, detail };
    let has_error_message =
        output.stderr.lines().any(|line| !line.trim().is_empty() && !line.starts_with(FAILURE_PREFIX));
    let failed_without_output = !output.is_success() && output.stdout.trim().is_empty();
    // A default validator adds a condition to the exit code; only one that the check names replaces it.
    let is_empty_search = || {
        output.stderr.trim().is_empty()
            && matches!(output.exit, Exit::Code(code) if ends_with_empty_search(&check.command, code))
    };
    if output.could_not_run()
        || failed_without_output && (has_error_message || check.validator.is_none() && !is_empty_search())
    {
        return failed(output.exit_summary());
    }
    // `missing | wc -l` would pass `equals:0`. A command with `||` is assumed to handle a missing program itself.
    if let Some((stderr_message, _)) = output.find_unknown_command().filter(|_| !check.command.contains("||")) {
        return failed(stderr_message.into());
    }
    match check.validator.as_deref().or(defaults.validator).filter(|spec| !spec.is_empty()) {
        Some(spec) => validate(spec, &output.stdout, extensions).unwrap_or_else(|error| failed(error.to_string())),
        None => {
            let stdout = redact::redact_output(&output.stdout);
            let last_line = stdout.trim().lines().next_back();
            let detail = match last_line {
                Some(line) if output.is_success() => line.into(),
                Some(line) => format!("{}; {line}", output.exit_summary()),
                None => output.exit_summary(),
            };
            Validation { passed: output.is_success(), detail }
        }
    }
}

fn build_check_result(check: &Check, validation: Validation) -> CheckResult {
    let actual = text::collapse_whitespace(&redact::redact_output(&validation.detail));
    let actual = text::truncate_with_ellipsis(&actual, 300);
    let (status, detail) = match (&check.fail_message, validation.passed) {
        (_, true) => (Status::Pass, actual.into_owned()),
        (message, false) => (
            if check.optional { Status::Warn } else { Status::Fail },
            message.as_ref().map_or_else(
                || actual.to_string(),
                |message| format!("{} ({actual})", text::collapse_whitespace(message)),
            ),
        ),
    };
    let findings = if validation.passed { Vec::new() } else { vec![Finding::new(&detail)] };
    let result = CheckResult::new(&check.name, status, findings).with_detail(detail).in_section(&check.phase);
    CheckResult { advisory: !check.is_critical(), ..result }
}
