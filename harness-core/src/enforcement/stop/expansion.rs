//! Expands `{files}` and `{affected}` in a proof's command.

use std::ops::Range;

use super::affected::{self, Runner};
use crate::host::project::Project;
use crate::util::command_line::{get_max_argument_bytes, mask_quoted_text, split_into_batches, to_file_argument};
use crate::util::text;

/// An upper bound on the length of a reference such as `"${1234}" `.
const PARAMETER_REFERENCE_BYTES: usize = 12;

/// A placeholder in a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Placeholder {
    Files,
    /// `{affected}`, or `{affected:RUNNER}` with an explicit runner.
    Affected(Option<Runner>),
}

/// A command whose placeholders have been expanded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExpandedCommand {
    /// The command as a user would type it.
    pub command_line: String,
    /// The script to run. An argument with special characters is a positional parameter, so no shell parses it.
    pub script: String,
}

/// A proof's command, with the positions of its placeholders.
pub struct CommandTemplate<'a> {
    command: &'a str,
    placeholders: Vec<(Range<usize>, Placeholder)>,
    /// Why a placeholder cannot be expanded. It stays in the command as literal text.
    pub errors: Vec<String>,
}

impl<'a> CommandTemplate<'a> {
    /// Finds the placeholders in `command`.
    pub fn parse(command: &'a str) -> Self {
        let mut template = Self { command, placeholders: Vec::new(), errors: Vec::new() };
        for (start, _) in command.match_indices('{') {
            let Some((before, rest)) = command.split_at_checked(start) else { continue };
            let Some(token) = rest.split_inclusive('}').next().filter(|_| !before.ends_with('$')) else { continue };
            let placeholder = match (token, token.strip_prefix("{affected:")) {
                ("{files}", _) => Placeholder::Files,
                ("{affected}", _) => Placeholder::Affected(None),
                (_, Some(name)) if let Some(runner) = Runner::from_name(name.trim_end_matches('}')) => {
                    Placeholder::Affected(Some(runner))
                }
                (_, Some(_)) => {
                    let names = Runner::ALL.map(Runner::get_name).join(", ");
                    template.errors.push(format!("`{token}` names an unknown runner; use one of {names}"));
                    continue;
                }
                _ => continue,
            };
            let end = start + token.len();
            let is_unquoted = |prefix: &str| mask_quoted_text(prefix).is_some();
            let is_wrapped_in = |quote: char| {
                before.strip_suffix(quote).is_some_and(is_unquoted)
                    && command.get(end..).is_some_and(|after| after.starts_with(quote))
            };
            if is_unquoted(before) {
                template.placeholders.push((start..end, placeholder));
            } else if is_wrapped_in('"') || is_wrapped_in('\'') {
                template.placeholders.push((start - 1..end + 1, placeholder));
            } else {
                template.errors.push(format!("`{token}` is not expanded inside a quoted string; move it outside"));
            }
        }
        template
    }

    /// Whether the command contains `{files}` or `{affected}`.
    pub fn has_placeholders(&self) -> bool {
        !self.placeholders.is_empty()
    }

    /// Whether the command contains `{files}`.
    pub fn uses_files(&self) -> bool {
        self.placeholders.iter().any(|(_, placeholder)| *placeholder == Placeholder::Files)
    }

    /// Whether `line` contains the text before the first placeholder, as any line that runs the command does.
    pub fn may_expand_to_part_of(&self, line: &str) -> bool {
        let end = self.placeholders.first().map_or(self.command.len(), |(range, _)| range.start);
        line.contains(self.command.get(..end).unwrap_or_default().trim())
    }

    /// Whether `output` says that the runner of an `{affected}` found no test to run.
    pub fn reports_empty_selection(&self, project: Project<'_>, output: &str) -> bool {
        let mut markers =
            self.list_runners(project).into_iter().flatten().filter_map(Runner::get_empty_selection_marker);
        markers.any(|marker| text::strip_ansi_escapes(output).contains(marker))
    }

    /// Returns the runner of each `{affected}`, in order; `None` where it cannot be determined.
    pub fn list_runners(&self, project: Project<'_>) -> Vec<Option<Runner>> {
        let runners = self.placeholders.iter().filter_map(|(range, placeholder)| match placeholder {
            Placeholder::Files => None,
            Placeholder::Affected(runner) => {
                Some(runner.or_else(|| Runner::infer(project, self.command.get(..range.start)?)))
            }
        });
        runners.collect()
    }

    /// Expands the command for `changed_files`. It returns several commands if `{files}` exceeds the command-line
    /// length limit, and none if every file for `{files}` was deleted. Unless `selects_tests` is true, `{affected}`
    /// expands to the whole suite.
    pub fn expand(&self, project: Project<'_>, changed_files: &[String], selects_tests: bool) -> Vec<ExpandedCommand> {
        let max_bytes = get_max_argument_bytes(project.root) / self.placeholders.len().max(1);
        let get_size = |argument: &String| {
            text::shell_quote(argument).len() + if is_plain(argument) { 1 } else { PARAMETER_REFERENCE_BYTES }
        };
        let select_arguments = |runner: Option<Runner>| {
            let Some(runner) = runner else { return Vec::new() };
            selects_tests
                .then(|| affected::select_arguments(project, runner, self.command, changed_files))
                .flatten()
                .filter(|arguments| arguments.iter().map(get_size).sum::<usize>() <= max_bytes)
                .unwrap_or_else(|| runner.list_whole_suite_arguments())
        };
        let selections: Vec<_> = self.list_runners(project).into_iter().map(select_arguments).collect();
        if !self.uses_files() {
            return vec![self.substitute_arguments(&[], &selections)];
        }
        let existing_files = changed_files.iter().filter(|file| project.is_file(file));
        let files: Vec<_> = existing_files.map(|file| to_file_argument(file)).collect();
        let batches = split_into_batches(&files, max_bytes, get_size);
        batches.into_iter().map(|batch| self.substitute_arguments(batch, &selections)).collect()
    }

    /// Expands the command for a program that runs it without a session: `{affected}` becomes the whole suite, and
    /// `{files}` the uncommitted files.
    pub fn expand_without_session(&self, project: Project<'_>) -> String {
        let mut runners = self.list_runners(project).into_iter();
        self.replace_placeholders(|placeholder| match placeholder {
            Placeholder::Files => "$(git ls-files -mo --exclude-standard)".into(),
            Placeholder::Affected(_) => {
                runners.next().flatten().map(Runner::list_whole_suite_arguments).unwrap_or_default().join(" ")
            }
        })
    }

    fn substitute_arguments(&self, files: &[String], selections: &[Vec<String>]) -> ExpandedCommand {
        let render = |format_special: &mut dyn FnMut(&str) -> String| {
            let mut selections = selections.iter();
            self.replace_placeholders(|placeholder| {
                let arguments = match placeholder {
                    Placeholder::Files => files,
                    Placeholder::Affected(_) => selections.next().map(Vec::as_slice).unwrap_or_default(),
                };
                let words =
                    arguments.iter().map(|word| if is_plain(word) { word.clone() } else { format_special(word) });
                words.collect::<Vec<_>>().join(" ")
            })
        };
        let mut parameters = Vec::new();
        let body = render(&mut |argument| {
            parameters.push(text::shell_quote(argument));
            format!("\"${{{}}}\"", parameters.len())
        });
        let script = if parameters.is_empty() { body } else { format!("set -- {}; {body}", parameters.join(" ")) };
        ExpandedCommand { command_line: render(&mut text::shell_quote), script }
    }

    fn replace_placeholders(&self, mut get_replacement: impl FnMut(Placeholder) -> String) -> String {
        let (mut line, mut offset) = (String::new(), 0);
        for (range, placeholder) in &self.placeholders {
            let (literal, replacement) =
                (self.command.get(offset..range.start).unwrap_or_default(), get_replacement(*placeholder));
            let ends_word =
                self.command.get(range.end..).is_none_or(|after| after.is_empty() || after.starts_with(' '));
            line += if replacement.is_empty() && ends_word { literal.trim_end_matches(' ') } else { literal };
            line += &replacement;
            offset = range.end;
        }
        line + self.command.get(offset..).unwrap_or_default()
    }
}

/// Whether `argument` needs no quoting in any shell context.
fn is_plain(argument: &str) -> bool {
    !argument.is_empty() && argument.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./+=,:@".contains(&byte))
}
