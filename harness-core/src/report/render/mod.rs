//! Renders a [`Report`] in each output format.
//!
//! Names, paths and messages come from users' files and tools, so every format escapes them.

mod excerpt;
mod fingerprint;
mod github;
mod junit;
mod sarif;
mod text;

use std::collections::BTreeMap;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::text::{escape_control_chars, status_label};
use crate::error::{Error, Result};
use crate::host::git::Git;
use crate::host::project::Project;
use crate::report::{CheckResult, Finding, Report, Status};
use crate::util::path;
use crate::util::text::{format_count, format_list};

/// The output format of a report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    /// For a terminal, with ANSI styles and source excerpts.
    #[default]
    Text,
    /// The report as JSON.
    Json,
    /// SARIF 2.1.0, for code scanning.
    Sarif,
    /// Workflow commands that annotate a pull request on GitHub.
    Github,
    /// JUnit XML, for a CI server's test view.
    Junit,
}

impl Format {
    /// The name of each format.
    pub const NAMES: [&str; 5] = ["text", "json", "sarif", "github", "junit"];
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        serde_json::from_value(name.to_lowercase().into()).map_err(|_| {
            Error::input(format!("`{name}` is not a format")).with_help(format!("use {}", Self::NAMES.join(", ")))
        })
    }
}

/// Renders `report` in `format`, with a trailing newline. With `verbose`, text output has every detail and finding.
///
/// ```
/// use harness_core::{host::MemoryHost, project::Project};
/// use harness_core::report::render::{Format, render_report};
/// use harness_core::report::{CheckResult, Finding, Report};
/// let report = Report::new(vec![CheckResult::fail_on_findings("tidy", vec![Finding::with_location("cart.rs", 12, "dbg! left in")])]);
/// let annotations = render_report(Project::new(&MemoryHost::default(), "/shop"), &report, Format::Github, false);
/// assert!(annotations.starts_with("::error title=tidy,file=cart.rs,line=12::dbg! left in\n"));
/// ```
pub fn render_report(project: Project<'_>, report: &Report, format: Format, verbose: bool) -> String {
    match format {
        Format::Text => text::render_text(project, report, verbose),
        Format::Json => serde_json::to_string_pretty(report).unwrap_or_default() + "\n",
        Format::Sarif => format!("{:#}\n", sarif::build_log(Checkout::from_project(project), report)),
        Format::Github => github::render_annotations(Checkout::from_project(project), report),
        Format::Junit => junit::render_xml(report),
    }
}

/// Escapes `line` for use in an XML or HTML element, or in a double-quoted attribute.
pub(crate) fn escape_markup(line: &str) -> String {
    escape_control_chars(line).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// Formats the number of results with each status, such as `3 passed, 1 failed`.
pub fn format_totals<'a>(results: impl Iterator<Item = &'a CheckResult> + Clone) -> String {
    let words = [
        (Status::Pass, "passed"),
        (Status::Warn, "warned"),
        (Status::Fail, "failed"),
        (Status::Error, "could not run"),
        (Status::Unchecked, "unchecked"),
    ];
    let counted = words.map(|(status, word)| (results.clone().filter(|result| result.status == status).count(), word));
    let displayed = counted.into_iter().filter(|(count, word)| *count > 0 || ["passed", "failed"].contains(word));
    displayed.map(|(count, word)| format!("{count} {word}")).collect::<Vec<_>>().join(", ")
}

/// The results of each section, in order of first appearance.
fn group_by_section(report: &Report) -> Vec<(&str, Vec<&CheckResult>)> {
    let mut sections: Vec<(&str, Vec<&CheckResult>)> = Vec::new();
    for result in &report.results {
        match sections.iter_mut().find(|(name, _)| *name == result.section) {
            Some((_, results)) => results.push(result),
            None => sections.push((&result.section, vec![result])),
        }
    }
    sections
}

/// Returns the findings of `result`, for formats that list only findings. A result that did not pass and has no
/// findings gets one made from its `detail`.
fn collect_findings(result: &CheckResult) -> Vec<Finding> {
    if result.status == Status::Pass || !result.findings.is_empty() {
        return result.findings.clone();
    }
    vec![Finding::new(if result.detail.is_empty() { "did not pass" } else { &result.detail })]
}

/// Returns the findings of `report` in the order in which a format with a limit keeps them: by severity, and then
/// alternating between checks, so that one check cannot displace the others.
fn rank_findings(report: &Report) -> Vec<(&CheckResult, Finding)> {
    let with_index = |result| collect_findings(result).into_iter().enumerate().map(move |entry| (result, entry));
    let mut findings: Vec<_> = report.results.iter().flat_map(with_index).collect();
    findings.sort_by_key(|(result, (index, _))| (Level::from_result(result), *index));
    findings.into_iter().map(|(result, (_, finding))| (result, finding)).collect()
}

/// Describes the `omitted` findings, with the count for each check.
fn describe_omitted(omitted: &[(&CheckResult, Finding)], reason: &str) -> String {
    let mut counts = BTreeMap::<&str, usize>::new();
    omitted.iter().for_each(|(result, _)| *counts.entry(&result.name).or_default() += 1);
    let counts: Vec<_> = counts.iter().map(|(name, count)| format!("{count} of {name}")).collect();
    let (total, counts) = (format_count(omitted.len(), "more finding"), format_list(&counts, 10));
    format!("{total} ({counts}) left out, because {reason}; `--format json` has them all")
}

/// The severity of a result's findings.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Error,
    Warning,
    Note,
}

impl Level {
    fn from_result(result: &CheckResult) -> Self {
        match result.status {
            _ if result.is_blocking() => Self::Error,
            Status::Pass | Status::Unchecked => Self::Note,
            _ => Self::Warning,
        }
    }
}

/// Converts paths for CI services, which expect them relative to the repository root. That root may be above the
/// project root.
#[derive(Clone, Copy)]
struct Checkout<'a> {
    project: Project<'a>,
    repository_root: &'a str,
}

impl<'a> Checkout<'a> {
    fn from_project(project: Project<'a>) -> Self {
        Self { project, repository_root: Git::discover(project).map_or(project.root, |git| git.repository_root) }
    }

    fn relative_path(&self, file: &str) -> String {
        let file = self.project.path(file);
        path::strip_directory_prefix(self.repository_root, &file)
            .map_or(&*file, |name| if name.is_empty() { "." } else { name })
            .to_owned()
    }
}
