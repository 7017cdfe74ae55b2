//! A report for a terminal.

use anstyle::{AnsiColor, Style};

use super::excerpt::ExcerptCache;
use super::{format_totals, group_by_section};
use crate::host::project::Project;
use crate::report::{CheckResult, Finding, Report, Status};
use crate::util::text::{format_count, truncate_with_ellipsis};

/// The maximum number of findings displayed for one result, unless `verbose` is set.
const MAX_FINDINGS: usize = 50;
const EXCERPT_WIDTH: usize = 160;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const LOCATION_STYLE: Style = AnsiColor::Cyan.on_default();

pub(super) fn render_text(project: Project<'_>, report: &Report, verbose: bool) -> String {
    let mut excerpts = ExcerptCache::new(project);
    let mut lines = Vec::new();
    for result in &report.results {
        let advisory = if result.advisory && result.is_failure() { " (advisory)" } else { "" };
        lines.push(format!("{}{advisory}", format_headline(result)));
        let is_repeated = result.findings.iter().any(|finding| finding.message == result.detail);
        if (verbose || result.status != Status::Pass) && !is_repeated {
            lines.extend(result.detail.lines().map(|line| format!("  {DIM}{}{DIM:#}", escape_control_chars(line))));
        }
        let max_findings = if verbose { usize::MAX } else { MAX_FINDINGS };
        for finding in result.findings.iter().take(max_findings) {
            lines.push(format_finding(finding));
            lines.extend(format_excerpt(&mut excerpts, result, finding));
        }
        if result.findings.len() > max_findings {
            let hidden = format_count(result.findings.len() - max_findings, "more finding");
            lines.push(format!("  {DIM}and {hidden}; --verbose shows them all{DIM:#}"));
        }
    }
    lines.extend(lines.first().map(|_| String::new()));
    for (name, results) in group_by_section(report)
        .into_iter()
        .filter(|(name, results)| !name.is_empty() && results.len() < report.results.len())
    {
        lines.push(format!("{}: {}", escape_control_chars(name), format_totals(results.into_iter())));
    }
    lines.push(format!("{BOLD}{}{BOLD:#}\n", format_totals(report.results.iter())));
    lines.join("\n")
}

/// `[FAIL] name`, styled.
fn format_headline(result: &CheckResult) -> String {
    let style = match result.status {
        Status::Pass => AnsiColor::Green.on_default(),
        Status::Warn => AnsiColor::Yellow.on_default(),
        Status::Fail | Status::Error => AnsiColor::Red.on_default().bold(),
        Status::Unchecked => DIM,
    };
    format!("{style}[{}]{style:#} {}", status_label(result.status), escape_control_chars(&result.name))
}

/// Returns the terminal label of `status`.
pub fn status_label(status: Status) -> &'static str {
    match status {
        Status::Pass => "OK",
        Status::Warn => "WARN",
        Status::Fail => "FAIL",
        Status::Error => "ERROR",
        Status::Unchecked => "UNCHECKED",
    }
}

/// Escapes control characters, including line breaks, and bidirectional overrides, so that `text` displays literally on
/// one line.
pub fn escape_control_chars(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\t' => escaped.push(' '),
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => {
                escaped.extend(c.escape_unicode());
            }
            _ if c.is_control() => escaped.extend(c.escape_default()),
            _ => escaped.push(c),
        }
    }
    escaped
}

fn format_finding(finding: &Finding) -> String {
    let message = finding.message.lines().map(escape_control_chars).collect::<Vec<_>>().join("\n    ");
    let Some(file) = &finding.file else { return format!("  {message}") };
    let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("  {LOCATION_STYLE}{}{line}{LOCATION_STYLE:#}: {message}", escape_control_chars(file))
}

fn format_excerpt<'a>(excerpts: &mut ExcerptCache<'a>, result: &CheckResult, finding: &'a Finding) -> Option<String> {
    let (file, line) = (finding.file.as_ref()?, finding.line?);
    let source = excerpts.get_line(file, result.staged_files.contains(file), line)?;
    Some(format!("  {DIM}{line:>5} |{DIM:#} {}", escape_control_chars(&truncate_with_ellipsis(source, EXCERPT_WIDTH))))
}
