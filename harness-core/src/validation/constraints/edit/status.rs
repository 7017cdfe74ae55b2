//! The four lines of the Status section.

use std::ops::Range;

use jiff::civil::Date;

use super::DocumentEditor;
use crate::error::Result;
use crate::host::project::Project;
use crate::validation::constraints::audit::Audit;
use crate::validation::constraints::parse::{Document, Line, SectionKind, iter_lines};

const LAST_AUDIT: &str = "Last audit";
const LABELS: [&str; 4] = [LAST_AUDIT, "Constraints enforced", "Garbage collection active", "Drift detected"];
const NEW_SECTION: &str = "## Status\n\n<!-- Auto-updated by /harness-audit — do not edit manually -->";

/// Writes the outcome of `audit` to the Status section of `file`, adding the section or its lines if they are missing.
pub fn write_status(project: Project<'_>, file: &str, audit: &Audit) -> Result<()> {
    let mut editor = DocumentEditor::open(project, file)?;
    let mut missing = Vec::new();
    for (label, value) in LABELS.iter().zip(&audit.status) {
        match find_value_range(&editor.document, label) {
            Some(range) if range.is_empty() => editor.splice(range, &format!(" {value}")),
            Some(range) => editor.splice(range, value),
            None => missing.push(format!("{label}: {value}")),
        }
    }
    match editor.document.find_section(SectionKind::Status).cloned() {
        _ if missing.is_empty() => {}
        Some(section) => editor.append_paragraph(&section, &missing.join("\n")),
        None => editor.add_section(None, &format!("{NEW_SECTION}\n\n{}", missing.join("\n"))),
    }
    project.write_edited(file, &editor.apply_splices())
}

/// Parses the date of the `Last audit` line.
pub(crate) fn parse_last_audit_date(document: &Document) -> Option<Date> {
    let value = document.active_text.get(find_value_range(document, LAST_AUDIT)?)?;
    crate::util::text::truncate_chars(value.trim_start_matches(['*', '`']), 10).parse().ok()
}

/// Returns the byte range of the value for `label`, including a parenthesized note, which may span several lines.
fn find_value_range(document: &Document, label: &str) -> Option<Range<usize>> {
    let mut lines = iter_lines(&document.active_text, document.find_section(SectionKind::Status)?.body.clone());
    let mut range = lines.find_map(|line| parse_value_range(line, label))?;
    let count_unclosed = |text: &str| text.matches('(').count().cast_signed() - text.matches(')').count().cast_signed();
    let mut depth = count_unclosed(document.active_text.get(range.clone())?);
    let note = lines
        .take_while(|line| !line.is_blank() && !LABELS.iter().any(|label| parse_value_range(*line, label).is_some()));
    for line in note {
        if depth <= 0 {
            break;
        }
        depth += count_unclosed(line.text);
        if depth <= 0 {
            range.end = line.start + line.text.trim_end().len();
        }
    }
    Some(range)
}

/// Returns the byte range of the value in `Label: value`, `- **Label**: value` or `| Label | value |`.
fn parse_value_range(line: Line<'_>, label: &str) -> Option<Range<usize>> {
    let (name, rest) = line.text.trim_start_matches(['-', '*', '|', ' ']).split_at_checked(label.len())?;
    let rest =
        rest.trim_start_matches(['*', ' ']).strip_prefix([':', '|']).filter(|_| name.eq_ignore_ascii_case(label))?;
    let rest = rest.strip_prefix("**").unwrap_or(rest);
    let cell = if line.text.starts_with('|') { rest.split('|').next()? } else { rest };
    let start = line.end() - rest.len() + if cell.trim().is_empty() { 0 } else { cell.len() - cell.trim_start().len() };
    Some(start..start + cell.trim().len())
}
