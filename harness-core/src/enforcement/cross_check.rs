//! Compares expected counts with the actual ones, and repairs mismatches that have `auto_heal` set.

use serde::{Deserialize, Serialize};

use crate::config::cross_check::{Count, CrossCheck, ExpectedCount};
use crate::config::{self, Config};
use crate::error::{Error, Result};
use crate::formats::yaml;
use crate::host::project::Project;
use crate::util::{redact, text};

const TIMEOUT_SECONDS: u64 = 10;

/// The number of counts with each result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CrossCheckCounts {
    /// Counts that matched the expected value.
    pub passed: usize,
    /// Counts that did not match.
    pub drifted: usize,
    /// Counts that matched after `auto_heal`.
    pub healed: usize,
    /// Counts that could not be measured.
    pub errors: usize,
}

impl CrossCheckCounts {
    /// Counts `results` by status.
    pub fn from_results(results: &[CountResult]) -> Self {
        let mut counts = Self::default();
        for result in results {
            match result.status {
                CountStatus::Passed => counts.passed += 1,
                CountStatus::Drifted { .. } => counts.drifted += 1,
                CountStatus::Healed { .. } => counts.healed += 1,
                CountStatus::Error(_) => counts.errors += 1,
            }
        }
        counts
    }
}

/// The result for one entry of `cross_check.expected_counts`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CountResult {
    /// The entry's key.
    pub name: String,
    /// The entry with its defaults applied, as it was before any repair.
    pub count: Count,
    /// How the measured value compares with `count.expected`.
    pub status: CountStatus,
}

impl CountResult {
    /// Whether `expected` was updated in the config file.
    pub fn has_updated_config(&self) -> bool {
        matches!(self.status, CountStatus::Healed { .. }) && self.count.heal_command.is_none()
    }
}

/// How a measured value compares with the expected one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CountStatus {
    /// The values are equal.
    Passed,
    /// The values differ.
    Drifted {
        /// The measured value.
        actual: i64,
        /// Why `auto_heal` failed, if it is set.
        heal_error: Option<Error>,
    },
    /// The values differed. `heal_command` restored the count or, if there is none, `expected` was updated.
    Healed {
        /// The value measured before the repair.
        actual: i64,
    },
    /// The value could not be measured.
    Error(Error),
}

/// Measures each count in `section` and applies `auto_heal`. After a `heal_command`, the count is measured once more.
pub fn run(project: Project<'_>, section: &CrossCheck) -> Vec<CountResult> {
    let with_defaults = |count: &ExpectedCount| match count {
        ExpectedCount::Full(count) => count.clone(),
        &ExpectedCount::Bare(expected) => {
            Count { command: section.verify_command.clone().unwrap_or_default(), expected, ..Count::default() }
        }
    };
    let counts: Vec<_> = section.expected_counts.iter().map(|(name, count)| (name, with_defaults(count))).collect();
    let measured =
        project.host.map_parallel(&counts, crate::enforcement::checks::MAX_CONCURRENT_COMMANDS, |(_, count)| {
            measure_count(project, count)
        });
    let build_result = |((name, count), measured): ((&String, Count), Result<i64>)| {
        let status = match measured {
            Ok(actual) if actual == count.expected => CountStatus::Passed,
            Ok(actual) if count.auto_heal => match heal_count(project, name, &count, actual) {
                Ok(()) => CountStatus::Healed { actual },
                Err(error) => CountStatus::Drifted { actual, heal_error: Some(error) },
            },
            Ok(actual) => CountStatus::Drifted { actual, heal_error: None },
            Err(error) => CountStatus::Error(error),
        };
        CountResult { name: name.clone(), count, status }
    };
    counts.into_iter().zip(measured).map(build_result).collect()
}

fn heal_count(project: Project<'_>, name: &str, count: &Count, actual: i64) -> Result<()> {
    let Some(command) = &count.heal_command else { return update_expected(project, name, actual) };
    let exit_summary = project.shell(command, TIMEOUT_SECONDS).exit_summary();
    let command = redact::redact_secrets(command);
    match measure_count(project, count)? {
        after if after == count.expected => Ok(()),
        after => Err(Error::config(format!("after `{command}` ({exit_summary}) the count is {after}"))),
    }
}

fn measure_count(project: Project<'_>, count: &Count) -> Result<i64> {
    if count.command.is_empty() {
        return Err(Error::config("the count has no `command`").with_help("add `cross_check.verify_command`"));
    }
    let output = project.shell(&count.command, TIMEOUT_SECONDS);
    let stdout = output.stdout.trim();
    stdout.parse().ok().filter(|_| !output.could_not_run()).ok_or_else(|| {
        Error::config(format!(
            "expected one whole number, got `{}` ({})",
            text::truncate_with_ellipsis(&redact::redact_output(stdout), 60),
            output.exit_summary()
        ))
    })
}

/// Sets `expected` of the count `name` to `actual` in the config text, and verifies that no other value changed.
fn update_expected(project: Project<'_>, name: &str, actual: i64) -> Result<()> {
    let file = config::location::get_config_name(project);
    let update_error = || Error::config("`expected` cannot be updated in place").in_file(&file);
    let body = &project.read_for_edit(&file)?.unwrap_or_default();
    let path = ["cross_check", "expected_counts", name, "expected"].map(yaml::PathSegment::from);
    let (before, value) =
        yaml::find_offset(body, &path).and_then(|offset| body.split_at_checked(offset)).ok_or_else(update_error)?;
    let quote = text::truncate_chars(value, 1).trim_matches(|c| c != '"' && c != '\'');
    let after = value.trim_start_matches(['"', '\'', '-', '+']).trim_start_matches(|c: char| c.is_ascii_digit());
    let updated = format!("{before}{quote}{actual}{after}");

    let mut expected_config = Config::parse(&file, body)?.value;
    if let Some(ExpectedCount::Full(count)) = expected_config.cross_check.expected_counts.get_mut(name) {
        count.expected = actual;
    }
    if updated == *body || !Config::parse(&file, &updated).is_ok_and(|parsed| parsed.value == expected_config) {
        return Err(update_error());
    }
    project.write_edited(&file, &updated)
}
