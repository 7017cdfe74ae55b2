//! Finds the entries of a section, whether rows or paragraphs.

use super::sections::Section;
use crate::formats::markdown::table;
use crate::formats::markdown::table::{Row, Table};

/// First words of a gate cell that mean that no gate was added.
const NO_GATE_WORDS: [&str; 8] = ["", "none", "no", "not", "nothing", "n/a", "tbd", "todo"];

/// One entry of the drift log.
pub(crate) struct ParsedEntry {
    pub has_gate: bool,
}

pub(crate) fn parse_entries(section: &Section<'_>) -> Vec<ParsedEntry> {
    let mut entries = parse_prose_entries(&section.prose);
    for table in parse_section_tables(section) {
        // Skip tables with no gate column, such as closures and scores, which reuse entry numbers.
        let is_gate = |title: &String| first_word(title) == "gate";
        let Some(column) = table.header.cells.iter().position(is_gate) else { continue };
        let from_end = table.header.cells.len() - column;
        let rows = table.rows.iter().filter(|row| match table.find_column("#") {
            Some(0) => parse_entry_number(row).is_some(),
            _ => table.find_column("claim").is_some() && row.cells.iter().any(|cell| !cell.is_empty()),
        });
        // An unescaped pipe adds cells, so the gate is counted from the right.
        entries.extend(rows.map(|row| ParsedEntry {
            has_gate: is_gated(row.get_cell(column.max(row.cells.len().saturating_sub(from_end)))),
        }));
    }
    entries
}

/// Returns the highest row number in `section`.
pub(crate) fn max_entry_number(section: &Section<'_>) -> Option<u64> {
    let numbered = parse_section_tables(section).into_iter().filter(|table| table.find_column("#") == Some(0));
    numbered.filter_map(|table| table.rows.iter().filter_map(parse_entry_number).max()).max()
}

pub(crate) fn parse_section_tables(section: &Section<'_>) -> Vec<Table> {
    table::parse_tables(&section.prose.join("\n"))
}

pub(crate) fn format_entry_count(entry_count: usize) -> String {
    format!("{entry_count} {}", if entry_count == 1 { "entry" } else { "entries" })
}

fn parse_entry_number(row: &Row) -> Option<u64> {
    row.get_cell(0).trim_matches(['#', '*']).parse().ok()
}

/// Each `**Truth:**` label starts an entry, and the next gate label belongs to that entry.
fn parse_prose_entries(lines: &[&str]) -> Vec<ParsedEntry> {
    let mut entries: Vec<ParsedEntry> = Vec::new();
    let mut lines = lines.iter().filter(|line| !line.trim().is_empty()).peekable();
    while let Some(line) = lines.next() {
        if strip_label(line, "truth").is_some() {
            entries.push(ParsedEntry { has_gate: false });
        } else if let Some(gate) = strip_label(line, "gate added").or_else(|| strip_label(line, "gate"))
            && let Some(entry) = entries.last_mut()
        {
            let continuation = lines.peek().filter(|next| first_word(gate).is_empty() && !next.starts_with(['#', '|']));
            entry.has_gate |= is_gated(continuation.map_or(gate, |next| next));
        }
    }
    entries
}

/// What follows `**Label:**` or `**Label (qualifier):**` at the start of a line or list item.
fn strip_label<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    let (name, rest) = line.trim_start_matches(['-', ' ']).strip_prefix("**")?.split_at_checked(label.len())?;
    let rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '*' || c.is_ascii_digit());
    match rest.strip_prefix(':') {
        _ if !name.eq_ignore_ascii_case(label) => None,
        Some(value) => Some(value),
        None => rest.starts_with('(').then(|| rest.split_once("):").map_or("", |(_, value)| value)),
    }
}

fn is_gated(gate: &str) -> bool {
    !NO_GATE_WORDS.contains(&first_word(gate).as_str())
}

fn first_word(text: &str) -> String {
    let mut words = text
        .split(|c: char| c.is_whitespace() || c == '—')
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    words.find(|word| !word.is_empty()).unwrap_or("").to_lowercase()
}
