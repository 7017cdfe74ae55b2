//! The result types that all checks share.

pub mod render;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// The results of a run of checks.
///
/// ```
/// use harness_core::report::{CheckResult, Finding, Report};
/// let findings = vec![Finding::with_location("src/cart.rs", 12, "dbg! left in")];
/// assert!(!Report::new(vec![CheckResult::fail_on_findings("no-debug-prints", findings)]).ok);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Report {
    /// True unless a non-advisory check failed or could not run.
    pub ok: bool,
    /// One result for each check.
    pub results: Vec<CheckResult>,
}

impl Report {
    /// Creates a report from `results`.
    pub fn new(results: Vec<CheckResult>) -> Self {
        Self { ok: !results.iter().any(CheckResult::is_blocking), results }
    }

    /// How many results have this status.
    pub fn count_with_status(&self, status: Status) -> usize {
        self.results.iter().filter(|result| result.status == status).count()
    }
}

/// How a check ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// The check passed.
    Pass,
    /// The check failed, but is optional.
    Warn,
    /// The check failed.
    Fail,
    /// It could not run.
    Error,
    /// Nothing verifies it.
    Unchecked,
}

/// The result of one check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CheckResult {
    /// The check's name or rule id.
    pub name: String,
    /// How it ended.
    pub status: Status,
    /// What is wrong.
    pub findings: Vec<Finding>,
    /// A short description of what the check observed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
    /// The group it is counted in, such as `skills`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub section: String,
    /// A failure is shown but does not fail the report.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub advisory: bool,
    /// The condition that the check verifies.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// The files whose findings refer to their staged content, which differs from the content on disk.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub staged_files: Vec<String>,
}

impl CheckResult {
    /// A result with these findings.
    pub fn new(name: impl Into<String>, status: Status, findings: Vec<Finding>) -> Self {
        Self {
            name: name.into(),
            status,
            findings,
            detail: String::new(),
            section: String::new(),
            advisory: false,
            description: String::new(),
            staged_files: Vec::new(),
        }
    }

    /// A pass when there are no findings, else a failure.
    pub fn fail_on_findings(name: impl Into<String>, findings: Vec<Finding>) -> Self {
        Self::new(name, if findings.is_empty() { Status::Pass } else { Status::Fail }, findings)
    }

    /// A pass when there are no findings, else a warning.
    pub fn warn_on_findings(name: impl Into<String>, findings: Vec<Finding>) -> Self {
        Self::new(name, if findings.is_empty() { Status::Pass } else { Status::Warn }, findings)
    }

    /// A check that could not run.
    pub fn from_error(name: impl Into<String>, error: Error) -> Self {
        Self::new(name, Status::Error, vec![error.into()])
    }

    /// Sets `detail`.
    #[must_use]
    pub fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    /// Sets `section`.
    #[must_use]
    pub fn in_section(self, section: impl Into<String>) -> Self {
        Self { section: section.into(), ..self }
    }

    /// Whether the check failed or could not run.
    pub fn is_failure(&self) -> bool {
        matches!(self.status, Status::Fail | Status::Error)
    }

    /// Whether the result fails its report.
    pub fn is_blocking(&self) -> bool {
        self.is_failure() && !self.advisory
    }
}

/// One problem that a check found.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// The file, relative to the project root.
    pub file: Option<String>,
    /// The line, counted from 1.
    pub line: Option<u32>,
    /// The problem, and how to fix it.
    pub message: String,
}

impl Finding {
    /// Creates a finding with no location.
    pub fn new(message: impl Into<String>) -> Self {
        Self { file: None, line: None, message: message.into() }
    }

    /// Creates a finding for `file`, and optionally one of its lines.
    pub fn with_location(file: impl Into<String>, line: impl Into<Option<u32>>, message: impl Into<String>) -> Self {
        Self { file: Some(file.into()), line: line.into(), message: message.into() }
    }
}

impl From<Error> for Finding {
    fn from(mut error: Error) -> Self {
        Self { file: error.file.take(), line: error.line, message: error.to_string() }
    }
}

impl std::fmt::Display for Finding {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Error { file: self.file.clone(), line: self.line, ..Error::config(&self.message) }.fmt(formatter)
    }
}
