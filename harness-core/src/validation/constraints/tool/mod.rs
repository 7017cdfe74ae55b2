//! Parses the `Tool` field, distinguishing commands from prose and placeholders. Only commands are executed.

mod bare;
mod line;

use std::fmt;

pub(super) use line::{find_missing_program, parse_negated_search, split_plain_command, substitute_files_placeholder};

use super::parse::span_length;
use crate::util::text::{collapse_whitespace, strip_parenthesized, truncate_with_ellipsis};

/// The placeholder that expands to the file set in a command.
const FILES_PLACEHOLDER: &str = "{files}";
const MAX_TOOL_BYTES: usize = 16 << 10;

/// The commands of a `Tool` field.
///
/// ```
/// use harness_core::constraints::{NotRunnable, Tool};
/// assert_eq!(Tool::parse("`make check`; in CI via `ci.yml`").unwrap().commands, ["make check"]);
/// assert!(matches!(Tool::parse("file age lookup"), Err(NotRunnable::Prose(_))));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tool {
    /// The shell command lines. Never empty.
    pub commands: Vec<String>,
    /// Whether the commands are joined by "or", in which case only the first one whose program is installed runs.
    pub alternatives: bool,
}

/// Why a `Tool` value is not a command. Each variant contains the invalid text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NotRunnable {
    /// An empty value, `none yet`, or a placeholder such as `<your command>`.
    Placeholder(String),
    /// The path of a CI workflow.
    Workflow(String),
    /// Prose, or the name of an agent, a test or a setting.
    Prose(String),
    /// `{files}` is inside quotes, where the shell would not expand it.
    QuotedFiles(String),
}

impl fmt::Display for NotRunnable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (text, problem, help) = match self {
            Self::Placeholder(text) => {
                (text, "is a placeholder", "write the command, or make the enforcement `agent` or `unverified`")
            }
            Self::Workflow(text) => {
                (text, "is a CI workflow", "write the command that the workflow runs, in backticks")
            }
            Self::Prose(text) => (
                text,
                "is not a command",
                "start the value with the command in backticks, or make the enforcement `agent`",
            ),
            Self::QuotedFiles(text) => (text, "has `{files}` inside quotes", "move it out of the quotes"),
        };
        match collapse_whitespace(text).as_str() {
            "" => write!(out, "not runnable: there is no Tool; {help}"),
            text => write!(out, "not runnable: \"{}\" {problem}; {help}", truncate_with_ellipsis(text, 80)),
        }
    }
}

impl Tool {
    /// Parses the value of a `Tool` field, whose lines are separated by `\n`.
    pub fn parse(value: &str) -> Result<Self, NotRunnable> {
        let value = value.trim();
        let prose_error = || NotRunnable::Prose(value.into());
        if value.len() > MAX_TOOL_BYTES {
            return Err(prose_error());
        }
        if let Some(script) = extract_fenced_script(value) {
            return Self::from_spans([script.into()], false);
        }
        if value.starts_with("- ") || value.starts_with("* ") {
            let items = format!("\n{value}").replace("\n* ", "\n- ");
            let tools: Vec<_> =
                items.split("\n- ").skip(1).map(|item| Self::parse_sentence(&item.replace('\n', " "))).collect();
            let commands = tools.iter().flatten().flat_map(|tool| tool.commands.clone());
            return Self::from_spans(commands, false)
                .or_else(|_| tools.into_iter().next().unwrap_or_else(|| Err(prose_error())));
        }
        Self::parse_sentence(&value.replace('\n', " "))
    }

    /// Whether a command receives the file set.
    pub fn takes_files(&self) -> bool {
        self.commands.iter().any(|command| substitute_files_placeholder(command).is_some())
    }

    fn parse_sentence(value: &str) -> Result<Self, NotRunnable> {
        let Some((first, mut rest)) = split_code_span(strip_leading_verb(value)) else {
            let text = bare::strip_trailing_note(value);
            validate_command(text)?;
            return if bare::is_command(text) {
                Self::from_spans([text.into()], false)
            } else {
                Err(NotRunnable::Prose(value.into()))
            };
        };
        let (mut commands, mut alternatives) = (vec![first.to_owned()], false);
        while let Some((joiner, next)) = split_at_next_span(rest)
            && let joiner = strip_parenthesized(joiner)
            && let joiner @ ("" | "and" | "or" | "then" | "and then" | "+" | "&&") =
                joiner.trim_matches([' ', ',', ';'])
            && let Some((command, after)) = split_code_span(next)
        {
            alternatives |= joiner == "or";
            commands.push(command.into());
            rest = after;
        }
        Self::from_spans(commands, alternatives)
    }

    /// A workflow path next to commands only documents where else they run, so it is ignored.
    fn from_spans(spans: impl IntoIterator<Item = String>, alternatives: bool) -> Result<Self, NotRunnable> {
        let mut commands = Vec::new();
        let mut empty_error = NotRunnable::Placeholder(String::new());
        for span in spans {
            match validate_command(&span) {
                Ok(()) => commands.push(span),
                Err(workflow @ NotRunnable::Workflow(_)) => empty_error = workflow,
                Err(error) => return Err(error),
            }
        }
        if commands.is_empty() { Err(empty_error) } else { Ok(Self { commands, alternatives }) }
    }
}

/// Rejects `text` that is not a command even when it is in backticks.
fn validate_command(text: &str) -> Result<(), NotRunnable> {
    let lower = text.to_lowercase();
    let first = lower.split([' ', ',', ';', ':']).next().unwrap_or("").trim_matches(['*', '_']).trim_end_matches('.');
    let is_single_word = !text.contains(' ');
    let has_extension = |extensions: &[&str]| first.rsplit_once('.').is_some_and(|(_, end)| extensions.contains(&end));
    let bracketed = text.starts_with('[') && !text.starts_with("[ ") && !text.starts_with("[[ ");
    let is_class = is_single_word && text.starts_with(char::is_uppercase) && !text.contains('/');
    if !text.contains(char::is_alphanumeric)
        || ["none", "n/a", "tbd", "todo"].contains(&first)
        || bracketed
        || line::has_placeholder(text)
    {
        Err(NotRunnable::Placeholder(text.into()))
    } else if !first.contains('=')
        && (has_extension(&["yml", "yaml"]) || first.starts_with(".github/workflows") || first == "jenkinsfile")
    {
        Err(NotRunnable::Workflow(text.into()))
    } else if ["harness-enforcer", "harness-gc"].contains(&first)
        || is_class
        || (is_single_word
            && (has_extension(&["md", "json", "jsonc", "toml", "xml", "ini", "cfg"])
                || (first.starts_with('.') && !first.contains('/'))))
    {
        Err(NotRunnable::Prose(text.into()))
    } else if line::has_quoted_files(text) {
        Err(NotRunnable::QuotedFiles(text.into()))
    } else {
        Ok(())
    }
}

fn extract_fenced_script(value: &str) -> Option<&str> {
    let (opening, rest) = value.split_once('\n')?;
    let fence =
        ["```", "~~~"].into_iter().find(|fence| opening.strip_prefix(fence).is_some_and(|info| !info.contains('`')))?;
    rest.split_once(&format!("\n{fence}")).map(|(script, _)| script)
}

/// Removes a leading verb such as "Run" if a code span follows it.
fn strip_leading_verb(value: &str) -> &str {
    let verbs = ["run", "runs", "execute", "use", "command", "check with", "verify with", "checked by", "verified by"];
    let Some((opening, span)) = value.find('`').and_then(|offset| value.split_at_checked(offset)) else { return value };
    if verbs.contains(&opening.trim_end_matches([' ', ':']).to_lowercase().as_str()) { span } else { value }
}

/// Returns the content of the code span at the start of `text`, and the remaining text.
fn split_code_span(text: &str) -> Option<(&str, &str)> {
    let backtick_count = text.len() - text.trim_start_matches('`').len();
    let length = span_length(text.as_bytes()).filter(|_| backtick_count > 0)?;
    Some((text.get(backtick_count..length - backtick_count)?.trim(), text.get(length..)?))
}

/// Splits `text` at its first backtick outside parentheses.
fn split_at_next_span(text: &str) -> Option<(&str, &str)> {
    let mut depth = 0_usize;
    let offset = text.find(|c| {
        depth = (depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
        c == '`' && depth == 0
    })?;
    text.split_at_checked(offset)
}
