//! Extracts the named values of a secret file: dotenv, INI, TOML, YAML or JSON.

use std::borrow::Cow;

use serde_json::Value;

use super::get_span;
use super::values::{QUOTES, extract_shell_value, strip_assignment_operator, take_line, take_until};

/// A name, and its value without quotes.
pub(super) type Assignment<'a> = (Cow<'a, str>, Cow<'a, str>);

/// Returns the assignments in `text`, including those that are commented out.
pub(super) fn parse_assignments(text: &str) -> Vec<Assignment<'_>> {
    let mut assignments = Vec::new();
    if text.trim_start().starts_with(['{', '['])
        && let Ok(document) = serde_json::from_str(text)
    {
        collect_json_fields("", document, &mut assignments);
        return assignments;
    }
    let mut rest = text;
    while !rest.is_empty() {
        let assignment = parse_assignment(rest);
        assignments.extend(assignment.map(|(name, value)| (name.into(), value.into())));
        let value_end = assignment.map_or(0, |(_, value)| get_span(rest, value).end);
        rest = rest.get(value_end..).and_then(|unread| unread.split_once('\n')).map_or("", |(_, next_line)| next_line);
    }
    assignments
}

/// Parses the assignment on the first line of `text`. A quoted value may continue on later lines.
fn parse_assignment(text: &str) -> Option<(&str, &str)> {
    let start = text.trim_start_matches([' ', '\t', '#', '-']);
    let start = ["export ", "declare -x "].iter().find_map(|keyword| start.strip_prefix(keyword)).unwrap_or(start);
    // In `.npmrc`, a registry's URL precedes the name.
    let registry = take_line(start).split_once("/:").filter(|_| start.starts_with("//"));
    let start = start.get(registry.map_or(0, |(url, _)| url.len() + 2)..)?.trim_start_matches(QUOTES);
    let name = take_until(start, |c| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '-' | '.'));
    let rest = strip_assignment_operator(start.get(name.len()..)?).filter(|_| !name.is_empty())?;
    if rest.starts_with(QUOTES) {
        return Some((name, extract_shell_value(rest)));
    }
    let line = take_line(rest);
    Some((name, line.split_once(" #").map_or(line, |(value, _)| value).trim_end()))
}

fn collect_json_fields(name: &str, value: Value, assignments: &mut Vec<Assignment<'_>>) {
    match value {
        Value::String(text) => assignments.push((name.to_owned().into(), text.into())),
        Value::Array(items) => items.into_iter().for_each(|item| collect_json_fields(name, item, assignments)),
        Value::Object(fields) => {
            for (key, field) in fields {
                // A Terraform output is `{"name": {"value": …}}`.
                collect_json_fields(if key == "value" { name } else { &key }, field, assignments);
            }
        }
        _ => {}
    }
}
