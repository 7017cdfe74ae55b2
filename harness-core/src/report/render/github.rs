//! A report as GitHub Actions workflow commands.

use super::{Checkout, Level, describe_omitted, escape_control_chars, format_totals, rank_findings};
use crate::report::{CheckResult, Finding, Report};
use crate::util::text::truncate_with_ellipsis;

/// GitHub's limit for each level in one step. It drops further annotations without notice.
const MAX_ANNOTATIONS: usize = 10;
/// The number of further findings of each level that are printed as plain log lines.
const MAX_LOG_LINES: usize = 500;
const MAX_TITLE_CHARS: usize = 250;
const MAX_MESSAGE_CHARS: usize = 4000;

pub(super) fn render_annotations(checkout: Checkout<'_>, report: &Report) -> String {
    let mut out = String::new();
    let findings = rank_findings(report);
    for group in findings.chunk_by(|(a, _), (b, _)| Level::from_result(a) == Level::from_result(b)) {
        // The last annotation of a level that exceeds the limit says what is left out.
        let (annotated, omitted) =
            group.split_at(if group.len() > MAX_ANNOTATIONS { MAX_ANNOTATIONS - 1 } else { group.len() });
        out.extend(
            annotated.iter().map(|(result, finding)| format_annotation(checkout, result, &result.name, finding)),
        );
        if let Some((result, _)) = omitted.first() {
            let reason = format!("GitHub shows {MAX_ANNOTATIONS} annotations of each level");
            let summary = format!("{}, and the log lists up to {MAX_LOG_LINES}", describe_omitted(omitted, &reason));
            out += &format_annotation(checkout, result, "harness", &Finding::new(summary));
            out.extend(omitted.iter().take(MAX_LOG_LINES).map(|(result, finding)| format_log_line(result, finding)));
        }
    }
    out + &format_totals(report.results.iter()) + "\n"
}

fn format_annotation(checkout: Checkout<'_>, result: &CheckResult, title: &str, finding: &Finding) -> String {
    let command = match Level::from_result(result) {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    };
    let mut properties = format!("title={}", escape_property(&truncate_with_ellipsis(title, MAX_TITLE_CHARS)));
    if let Some(file) = &finding.file {
        properties += &format!(",file={}", escape_property(&checkout.relative_path(file)));
        properties.extend(finding.line.map(|line| format!(",line={line}")));
    }
    format!("::{command} {properties}::{}\n", escape_data(&truncate_with_ellipsis(&finding.message, MAX_MESSAGE_CHARS)))
}

/// The runner reads a workflow command from a leading `::`, and from `##[` anywhere in a line.
fn format_log_line(result: &CheckResult, finding: &Finding) -> String {
    let line = format!("{}: {finding}", result.name);
    format!("- {}\n", escape_control_chars(&truncate_with_ellipsis(&line, MAX_MESSAGE_CHARS)).replace("##[", r"##\["))
}

fn escape_data(text: &str) -> String {
    text.replace('%', "%25").lines().map(escape_control_chars).collect::<Vec<_>>().join("%0A")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}
