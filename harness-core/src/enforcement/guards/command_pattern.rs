//! Matches the `command` of a rule against an invocation.

use super::file_conditions::Role;
use crate::effects::targets::wildcard_matches;
use crate::effects::{CommandOptions, Invocation, UnknownParts};
use crate::host::project::Project;
use crate::util::path;

/// Whether `invocation` matches `command_pattern`. The pattern's first operand must be the subcommand, its other
/// operands must follow in order, and its flags may appear anywhere.
pub(super) fn command_matches(
    project: Project<'_>,
    command_pattern: &Invocation,
    invocation: &Invocation,
    role: Role,
) -> bool {
    if !wildcard_matches(&command_pattern.program, &invocation.program)
        || !program_directory_matches(project, command_pattern, invocation, role)
    {
        return false;
    }
    let (pattern, actual) = (command_pattern.parse_options(), invocation.parse_options());
    let mut operands = actual.operands_with_ambiguity();
    let mut words = pattern.operands_with_ambiguity().filter(|(_, maybe_value)| !maybe_value).map(|(word, _)| word);
    let subcommand_matches = words.next().is_none_or(|first| {
        let subcommand = operands.find(|(operand, maybe_value)| word_matches(first, operand) || !maybe_value);
        subcommand.is_some_and(|(operand, _)| word_matches(first, operand))
    });
    subcommand_matches
        && words.all(|word| operands.any(|(operand, _)| word_matches(word, operand)))
        && has_flags(&pattern, &actual)
        && (invocation.program != "git" || has_global_git_flags(command_pattern, invocation))
}

/// Compares the flags before git's subcommand. If `command_pattern` has no subcommand, as in `git --no-verify`, they
/// may follow it too, except for those that have another meaning there.
fn has_global_git_flags(command_pattern: &Invocation, invocation: &Invocation) -> bool {
    let (flags, rest) = command_pattern.parse_global_options();
    has_flags(&flags, &invocation.parse_global_options().0)
        || (rest.is_empty() && !flags.has_flag(&["-C", "-c"]) && has_flags(&flags, &invocation.parse_options()))
}

/// Whether the program is in the directory that `command_pattern` names, if it names one. A relative directory is
/// resolved against both the project root and the working directory.
fn program_directory_matches(
    project: Project<'_>,
    command_pattern: &Invocation,
    invocation: &Invocation,
    role: Role,
) -> bool {
    fn get_directory(invocation: &Invocation) -> Option<&str> {
        Some(invocation.words.first()?.text.rsplit_once('/')?.0)
    }
    let Some(expected) = get_directory(command_pattern) else { return true };
    let restricts_one_name = role == Role::Restriction && !command_pattern.program.contains(['*', '?', '[']);
    // A program that is found through `PATH` may be in any absolute directory.
    let Some(directory) = get_directory(invocation) else { return restricts_one_name && path::is_absolute(expected) };
    let actual = invocation.cwd.join(directory);
    if actual.has_unknown_part() {
        return restricts_one_name || path::normalize(expected) == path::normalize(directory);
    }
    let is_recursive = command_pattern.program == "**" || expected.ends_with("/**");
    let expected = expected.strip_suffix("/**").unwrap_or(expected);
    let patterns = [project.path(expected), invocation.cwd.join(expected).into()];
    let is_match = |directory: &str| patterns.iter().any(|pattern| wildcard_matches(pattern, directory));
    is_match(&actual) || (is_recursive && path::ancestors(&actual).any(is_match))
}

fn has_flags(pattern: &CommandOptions, actual: &CommandOptions) -> bool {
    pattern.iter_flags().all(|(flag, value)| {
        let is_operand = |value| actual.operands.iter().any(|operand| word_matches(value, &operand.text));
        actual.iter_flags().filter(|(name, _)| *name == flag).any(|(_, actual_value)| {
            value.is_none_or(|value| actual_value.is_some_and(|text| word_matches(value, text)) || is_operand(value))
        })
    })
}

/// Matches a word against `pattern`. Unlike in a path glob, `*` also matches `/`.
pub(super) fn word_matches(pattern: &str, word: &str) -> bool {
    pattern == word
        || (pattern.contains('*') && wildcard_matches(&pattern.replace('/', "\n"), &word.replace('/', "\n")))
}

/// Returns the directory in which `invocation` works, after flags such as `git -C`.
pub(crate) fn get_working_directory(invocation: &Invocation) -> String {
    let (options, flags): (_, &[&str]) = match invocation.program.as_str() {
        "git" => (invocation.parse_global_options().0, &["-C"]),
        "npm" | "pnpm" | "yarn" | "bun" | "uv" | "poetry" => {
            (invocation.parse_options(), &["-C", "--dir", "--cwd", "--prefix", "--directory"])
        }
        "make" => (CommandOptions::parse(invocation.args(), &["-C", "--directory"]), &["-C", "--directory"]),
        _ => return invocation.cwd.to_string(),
    };
    options.flag_values(flags).fold(invocation.cwd.clone(), |directory, next| directory.join(next)).into()
}
