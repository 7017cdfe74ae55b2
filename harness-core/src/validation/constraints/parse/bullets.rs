//! Fields written as bullets, and constraints written as list items.

use std::ops::Range;

use super::Line;
use super::fields::is_field_name;
use crate::formats::markdown::LineIndex;
use crate::util::text::collapse_whitespace;
use crate::validation::constraints::slot::{Field, SlotLayout, SlotSource};

/// Parses the fields in `body`, each with the byte range of its value.
pub(super) fn parse_fields(body: &[Line<'_>]) -> Vec<(Field, Range<usize>)> {
    // Beside bullets, or alone, a line such as `Scope: the API` is prose.
    let is_plain = body.iter().all(|line| parse_field_line(line.text).is_none())
        && body.iter().filter(|line| parse_plain_field_line(line.text).is_some()).count() > 1;
    let parse_line = if is_plain { parse_plain_field_line } else { parse_field_line };
    let base_indent =
        body.iter().find(|line| parse_line(line.text).is_some()).map_or(0, |line| measure_indent(line.text));
    let mut fields: Vec<(Field, Range<usize>)> = Vec::new();
    let (mut in_field, mut after_blank) = (false, false);
    for line in body {
        let text = line.text.trim();
        let end = line.start + line.text.trim_end().len();
        let nested = measure_indent(line.text) > base_indent;
        if text.is_empty() {
        } else if let Some((name, value)) = parse_line(line.text.trim_end()).filter(|_| !nested) {
            fields.push((Field { name, value: value.into() }, end - value.len()..end));
            in_field = true;
        } else if let Some((field, range)) = fields.last_mut().filter(|_| in_field)
            // An editor may wrap a rule without indenting it. Such a line is never added to a command.
            && (nested || (field.name == "rule" && !after_blank && text.starts_with(char::is_alphanumeric)))
        {
            field.value.extend([if field.value.is_empty() { "" } else { "\n" }, text]);
            range.end = end;
        } else {
            in_field = false;
        }
        after_blank = text.is_empty();
    }
    fields
}

/// Returns the text before the first field.
pub(super) fn extract_introduction(body: &[Line<'_>]) -> String {
    let above =
        body.iter().map(|line| line.text.trim()).take_while(|text| parse_field_line(text).is_none() && *text != "---");
    collapse_whitespace(&above.collect::<Vec<_>>().join(" "))
}

/// Returns an entry for each top-level list item in `body`, and whether the item has a checkbox.
pub(super) fn parse_list_items(body: &[Line<'_>], line_index: &LineIndex) -> Vec<(SlotSource, bool)> {
    let mut items: Vec<(SlotSource, bool)> = Vec::new();
    for line in body {
        if let Some(item) = strip_bullet(line.text).filter(|item| item.contains(char::is_alphanumeric)) {
            let label = ["[ ]", "[x]", "[X]"].iter().find_map(|checkbox| item.strip_prefix(checkbox));
            let (name, line) = (collapse_whitespace(label.unwrap_or(item)), line_index.line_number(line.start));
            items.push((SlotSource { name, line, fields: Vec::new(), layout: SlotLayout::Item }, label.is_some()));
        } else if let Some((item, _)) = items.last_mut().filter(|_| measure_indent(line.text) > 0 && !line.is_blank()) {
            item.name.extend([" ", line.text.trim()]);
        }
    }
    items
}

fn measure_indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Removes a list marker such as `-` or `1.`.
fn strip_bullet(line: &str) -> Option<&str> {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let markers: &[char] = if after_number.len() < line.len() { &['.', ')'] } else { &['-', '*', '+'] };
    after_number.strip_prefix(markers).filter(|rest| rest.starts_with(char::is_whitespace)).map(str::trim_start)
}

/// Parses `Name: value` with no list marker or emphasis, which is a field only if `Name` is known.
fn parse_plain_field_line(line: &str) -> Option<(String, &str)> {
    let (name, value) = line.trim_start().split_once(':')?;
    Some((name.to_lowercase(), value.trim_start())).filter(|(name, _)| is_field_name(name))
}

/// The name and value of `- **Name**: value`, `- **Name:** value`, `- Name: value` or `**Name**: value`.
fn parse_field_line(line: &str) -> Option<(String, &str)> {
    let line = line.trim_start();
    let (name, value) = strip_bullet(line).or(line.starts_with("**").then_some(line))?.split_once(':')?;
    let bare = name.trim_start_matches(['*', '_']);
    let emphasis = name.get(..name.len() - bare.len())?;
    let value = if bare.trim_end().ends_with(emphasis) { value } else { value.strip_prefix(emphasis)? };
    let name = collapse_whitespace(bare.trim_end().trim_end_matches(['*', '_'])).to_lowercase();
    (name.starts_with(char::is_alphabetic) && !name.contains('`')).then(|| (name, value.trim_start()))
}
