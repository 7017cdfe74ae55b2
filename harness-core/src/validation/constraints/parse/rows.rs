//! Slots written as table rows: mapped by the header where there is one, else by position.

use super::{Line, fields, values};
use crate::formats::markdown::{LineIndex, table};
use crate::validation::constraints::slot::{Field, SlotLayout, SlotSource};

/// The column titles of each field, in order of preference.
const NAME_TITLES: [&str; 8] = ["name", "constraint", "rule", "invariant", "requirement", "slot", "gate", "check"];
const TOOL_TITLES: [&str; 10] = [
    "command",
    "commands",
    "verification",
    "label",
    "enforced by",
    "verified by",
    "enforcer",
    "script",
    "check",
    "mechanism",
];

/// The field name of each column of a table.
#[derive(Clone)]
struct Columns {
    names: Vec<String>,
    /// Whether no title says which column has the name.
    is_name_guessed: bool,
}

/// Parses the slots in the tables of `body`. If `follows_fields` is set, a header counts only if it has an enforcement
/// column.
pub(super) fn parse_rows(body: &[Line<'_>], follows_fields: bool, line_index: &LineIndex) -> Vec<SlotSource> {
    let mut sources = Vec::new();
    let (mut header, mut has_header) = (None, false);
    let mut lines = body.iter().filter(|line| !line.is_blank()).peekable();
    while let Some(line) = lines.next() {
        let in_value = follows_fields && line.text.starts_with(char::is_whitespace);
        let Some(cells) = table::parse_cells(line.text).filter(|_| !in_value && !line.text.starts_with(['-', '*']))
        else {
            (header, has_header) = (None, false);
            continue;
        };
        if lines.next_if(|next| table::is_delimiter_row(next.text)).is_some() {
            let has_enforcement = |columns: &Columns| columns.names.iter().any(|name| name == "enforcement");
            let is_entry = cells.get(1).is_some_and(|cell| values::is_enforcement_name(cell)) && cells.len() > 3;
            header = map_columns(&cells).filter(|columns| !is_entry && (!follows_fields || has_enforcement(columns)));
            has_header = true;
            if header.is_some() {
                continue;
            }
        }
        let columns = header.clone().or_else(|| map_columns_by_position(line, &cells, has_header));
        sources.extend(columns.and_then(|columns| parse_row(line, columns, cells, line_index)));
    }
    sources
}

/// Maps each column to a field name. Returns `None` if `header` does not describe a table of rules.
fn map_columns(header: &[String]) -> Option<Columns> {
    let mut names: Vec<String> = header.iter().map(|title| values::split_lowercase_words(title).join(" ")).collect();
    let mut rename = |titles: &[&str], field: &str| {
        let column = titles.iter().find_map(|title| names.iter().position(|name| name == title));
        column.and_then(|column| names.get_mut(column)).map(|name| *name = field.into()).is_some()
    };
    let has_name = rename(&NAME_TITLES, "name");
    rename(&["rule", "constraint", "what it checks", "description"], "rule");
    rename(&["tool", "tools", "tooling"], "label");
    let has_tool = rename(&TOOL_TITLES, "tool");
    let has_enforcement = rename(&["enforcement", "enforcement type", "enforcement level"], "enforcement");
    rename(&["scope", "scopes"], "scope");
    rename(&["frequency", "cadence"], "frequency");
    rename(&["auto fix", "auto fix safe", "autofix"], "auto-fix");
    if !has_name {
        // A table that starts with a field explains the values of that field.
        names
            .first()
            .filter(|first| (has_tool || has_enforcement) && (*first == "rule" || !fields::is_known_field(first)))?;
        let column = names.iter().position(|name| name == "rule").unwrap_or(0);
        *names.get_mut(column)? = "name".into();
    }
    Some(Columns { names, is_name_guessed: !has_name })
}

/// Recognizes `| name | enforcement | label | command |`, with fewer cells or followed by a scope.
fn map_columns_by_position(line: &Line<'_>, cells: &[String], has_header: bool) -> Option<Columns> {
    let enforcement = cells.get(1).filter(|cell| cell.len() < 40)?;
    let is_enforcement = if line.text.trim_start().starts_with('|') {
        values::parse_enforcement(enforcement).is_some() || values::is_misspelled_enforcement(enforcement)
    } else {
        cells.len() > 3 && values::is_enforcement_name(enforcement)
    };
    let names: &[&str] = match cells {
        _ if !is_enforcement => return None,
        [_, _] if has_header => return None,
        [_, _] | [_, _, _] => &["name", "enforcement", "tool"],
        [_, _, _, _, .., last] if values::is_scope_list(last) => &["name", "enforcement", "label", "tool", "scope"],
        _ => &["name", "enforcement", "label", "tool"],
    };
    Some(Columns { names: names.iter().copied().map(String::from).collect(), is_name_guessed: false })
}

fn parse_row(
    line: &Line<'_>,
    Columns { names, is_name_guessed }: Columns,
    mut cells: Vec<String>,
    line_index: &LineIndex,
) -> Option<SlotSource> {
    let mut overflow = None;
    if cells.len() > names.len() && names.last().is_some_and(|name| name == "tool") {
        // Extra pipes in a final tool column are part of the command.
        let row = line.text.trim().trim_matches('|');
        let pipes = row.match_indices('|').filter(|(offset, _)| !row.get(..*offset).unwrap_or("").ends_with('\\'));
        let command = row.get(pipes.map(|(offset, _)| offset + 1).nth(names.len().checked_sub(2)?)?..)?;
        cells.truncate(names.len() - 1);
        cells.push(command.trim().replace("\\|", "|"));
    } else if cells.iter().skip(names.len()).any(|cell| !cell.is_empty()) {
        overflow = Some(Field { name: fields::OVERFLOW_FIELD.into(), value: String::new() });
    }
    cells.resize(names.len(), String::new());
    let mut fields: Vec<_> = names.into_iter().zip(cells).map(|(name, value)| Field { name, value }).collect();
    // Under another title, such as `Type`, the enforcement is recognized by its value.
    fields::rename_first(&mut fields, "enforcement", |field| {
        let is_other_column = field.name != "name" && !fields::is_known_field(&field.name);
        is_other_column
            && (values::is_enforcement_name(&field.value) || values::is_misspelled_enforcement(&field.value))
    });
    fields.extend(overflow);
    fields.extend(is_name_guessed.then(|| Field { name: fields::GUESSED_NAME_FIELD.into(), value: String::new() }));
    let layout = SlotLayout::Row(line.start..line.end());
    let mut source = SlotSource { name: String::new(), line: line_index.line_number(line.start), fields, layout };
    source.name = source.get_field("name").filter(|name| !name.is_empty())?.replace("**", "");
    Some(source)
}
