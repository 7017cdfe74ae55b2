//! Parses the frontmatter of a skill or subagent the way its agent does.

use std::ops::Range;

use serde_json::{Map, Value};

use super::diagnostics::Diagnostics;
use super::dialects::{CLAUDE, LoaderOptions, YamlStrictness};
use super::fix::Fix;
use super::rules::{COMMAND_FRONTMATTER, Rule};
use crate::error::Error;
use crate::formats::{markdown, yaml};

/// An agent's name and its options for loading this kind of file.
pub(super) type AgentLoader = (&'static str, LoaderOptions);

pub(super) struct ParsedFrontmatter<'a> {
    text: &'a str,
    fields: Map<String, Value>,
    pub body: &'a str,
}

impl<'a> ParsedFrontmatter<'a> {
    /// Parses the frontmatter, and records a violation of `rule` for each problem that makes one of `loaders` reject
    /// it.
    pub(crate) fn read(
        (file, bytes, text): (&str, &[u8], &'a str),
        loaders: &[AgentLoader],
        rule: &Rule,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let find_agent = |predicate: fn(&LoaderOptions) -> bool| {
            loaders.iter().find(|(_, options)| predicate(options)).map(|(agent, _)| agent)
        };
        if let Some((agent, (message, fix))) =
            find_agent(|options| !options.accepts_bom).zip(check_byte_order_mark(bytes))
        {
            diagnostics.add_violation(rule, file, 1, format!("{agent} drops a file that {message}")).set_fix(fix);
        }
        let Some(split) = markdown::split_frontmatter(text) else {
            let (message, fix) = match text.trim_start() {
                rest if markdown::split_frontmatter(rest).is_some() => {
                    let blank = Fix::Replace(0..text.len() - rest.len(), String::new());
                    ("the frontmatter does not start on the first line, so it is read as text", Some(blank))
                }
                rest if markdown::split_frontmatter(&crate::util::text::replace_bare_cr(rest)).is_some() => {
                    ("its lines end in a bare carriage return, so the frontmatter is read as text", None)
                }
                rest if rest.starts_with("---") => ("the frontmatter is never closed", None),
                _ => ("there is no frontmatter", None),
            };
            diagnostics.add_violation(rule, file, 1, message).set_fix(fix);
            return None;
        };
        let mut report_error = |error: &Error, agent: Option<&&str>| {
            if let Some(agent) = agent {
                let message = format!("{agent} cannot read the frontmatter ({})", error.message);
                diagnostics.add_violation(rule, file, error.line.or(Some(1)), message);
            }
        };
        let fields = parse(split.yaml).or_else(|error| {
            report_error(&error, find_agent(|options| options.yaml == YamlStrictness::Strict));
            parse(&repair_yaml(split.yaml))
                .map_err(|error| report_error(&error, find_agent(|options| options.yaml == YamlStrictness::Repairing)))
        });
        let frontmatter = Self { text, fields: fields.ok()?, body: split.body };
        if loaders.iter().any(|(agent, _)| *agent == CLAUDE.name) {
            for (key, expected) in frontmatter.list_mistyped_fields(rule) {
                let message = format!("`{key}` is not {expected}, so Claude Code rejects the value");
                diagnostics.add_violation(rule, file, frontmatter.get_line_number(key), message);
            }
        }
        Some(frontmatter)
    }

    /// Returns each field that `claude plugin validate` rejects, with its expected type.
    fn list_mistyped_fields(&self, rule: &Rule) -> impl Iterator<Item = (&'static str, &'static str)> {
        let is_text_list = |value: &Value| value.as_array().is_some_and(|items| items.iter().all(Value::is_string));
        let is_mistyped = |key, is_valid: &dyn Fn(&Value) -> bool| self.get(key).is_some_and(|value| !is_valid(value));
        // Skills and subagents have a rule of their own for the description.
        let is_description_valid =
            |value: &Value| *rule != COMMAND_FRONTMATTER || !(value.is_array() || value.is_object());
        [
            ("name", "text", is_mistyped("name", &Value::is_string)),
            ("description", "text", is_mistyped("description", &is_description_valid)),
            (
                "allowed-tools",
                "text or a list of text",
                is_mistyped("allowed-tools", &|value| value.is_string() || is_text_list(value)),
            ),
            (
                "shell",
                "`bash` or `powershell`",
                is_mistyped("shell", &|value| value == "bash" || value == "powershell"),
            ),
        ]
        .into_iter()
        .filter_map(|(key, expected, is_mistyped)| is_mistyped.then_some((key, expected)))
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Value> {
        self.fields.get(key).filter(|value| !value.is_null())
    }

    /// Returns the value of `key` as text, if it is a scalar and not blank.
    pub(crate) fn get_text(&self, key: &str) -> Option<String> {
        let text = match self.get(key)? {
            Value::String(text) => text.trim().to_owned(),
            Value::Array(_) | Value::Object(_) => return None,
            other => other.to_string(),
        };
        Some(text).filter(|text| !text.is_empty())
    }

    /// Returns the line number of `key`, or 1 if it is absent.
    pub(crate) fn get_line_number(&self, key: &str) -> u32 {
        self.find_key_range(key).map_or(1, |span| crate::util::text::line_number_at(self.text, span.start))
    }

    /// Returns the byte range of the line that defines `key`, without the line ending.
    fn find_key_range(&self, key: &str) -> Option<Range<usize>> {
        let head = self.text.get(..self.text.len() - self.body.len())?;
        let start = head.find(&format!("\n{key}:"))? + 1;
        Some(start..start + head.get(start..)?.lines().next()?.len())
    }
}

/// If `bytes` starts with a byte-order mark, returns a message and, for UTF-8, the fix that removes the mark.
pub(super) fn check_byte_order_mark(bytes: &[u8]) -> Option<(&'static str, Option<Fix>)> {
    let (encoding, _) = encoding_rs::Encoding::for_bom(bytes)?;
    Some(match encoding == encoding_rs::UTF_8 {
        true => ("starts with a byte-order mark", Some(Fix::RemoveBom)),
        false => ("is saved as UTF-16 and not as UTF-8", None),
    })
}

fn parse(source: &str) -> Result<Map<String, Value>, Error> {
    // The blank line replaces the opening `---`, so that line numbers match the file.
    Ok(yaml::parse("", &format!("\n{source}"))?.value)
}

/// Applies the error recovery of Claude Code and Codex: quotes values such as `description: Use when: …` and expands
/// leading tabs.
fn repair_yaml(source: &str) -> String {
    let repair_line = |line: &str| {
        let is_key =
            |key: &str| !key.is_empty() && key.chars().all(|c| c.is_ascii_alphabetic() || c == '-' || c == '_');
        let has_symbol = |value: &str| value.contains(": ") || value.contains(|c| "{}[]*&#!|>%@`".contains(c));
        match line.split_once(": ") {
            Some((key, value)) if is_key(key) && has_symbol(value) && parse(line).is_err() => {
                format!("{key}: {}\n", Value::from(value.trim()))
            }
            _ => {
                let rest = line.trim_start_matches('\t');
                format!("{}{rest}\n", "  ".repeat(line.len() - rest.len()))
            }
        }
    };
    source.lines().map(repair_line).collect()
}
