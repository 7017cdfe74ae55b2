//! Static analysis of a shell command line.

use super::FILES_PLACEHOLDER;
use crate::effects::is_word_in;
use crate::host::project::Project;
use crate::util::command_line::mask_quoted_text;

/// Shell builtins and keywords, which are not looked up on `PATH`.
#[rustfmt::skip]
const SHELL_BUILTINS: &[&str] = &[
    "alias", "break", "case", "cd", "command", "continue", "declare", "echo", "eval", "exec", "exit", "export", "false",
    "for", "function", "hash", "if", "local", "printf", "pushd", "pwd", "read", "readonly", "return", "set", "shift",
    "shopt", "source", "test", "time", "trap", "true", "type", "ulimit", "umask", "unset", "until", "wait", "while",
];

/// Whether `line` contains a placeholder such as `<base ref>`, which a shell would parse as redirections.
pub(super) fn has_placeholder(line: &str) -> bool {
    let is_placeholder = |after: &str| {
        after.split_once('>').is_some_and(|(inside, _)| {
            inside.starts_with(char::is_alphabetic)
                && inside.ends_with(char::is_alphabetic)
                && inside.chars().all(|c| c.is_alphanumeric() || " -_/.".contains(c))
        })
    };
    mask_quoted_text(line).unwrap_or_else(|| line.into()).split('<').skip(1).any(is_placeholder)
}

/// Replaces `{files}` in `line` with `"$@"`. Returns `None` if `line` has no `{files}`.
pub(crate) fn substitute_files_placeholder(line: &str) -> Option<String> {
    let line = unquote_files_placeholder(line);
    let parts = split_at_files(&line);
    (parts.len() > 1).then(|| parts.join("\"$@\""))
}

/// Whether `{files}` is inside a longer quoted string, where it cannot expand to an argument list.
pub(super) fn has_quoted_files(line: &str) -> bool {
    let line = unquote_files_placeholder(line);
    mask_quoted_text(&line).is_some_and(|outside| split_at_files(&outside).len() < split_at_files(&line).len())
}

fn unquote_files_placeholder(line: &str) -> String {
    line.replace("\"{files}\"", FILES_PLACEHOLDER).replace("'{files}'", FILES_PLACEHOLDER)
}

/// Splits `line` at each `{files}`, except in the shell variable `${files}`.
fn split_at_files(line: &str) -> Vec<String> {
    line.replace("${files}", "\0").split(FILES_PLACEHOLDER).map(|part| part.replace('\0', "${files}")).collect()
}

/// Returns the program that `line` starts with if it is not installed.
pub(crate) fn find_missing_program<'a>(project: Project<'_>, line: &'a str) -> Option<&'a str> {
    let program = line.split_whitespace().find(|word| *word != "!")?;
    let is_plain = program.chars().all(|c| c.is_alphanumeric() || "-_./+".contains(c));
    // A command with `||` may handle a missing program itself.
    if !is_plain || program == "." || line.contains("||") || is_word_in(program, SHELL_BUILTINS) {
        return None;
    }
    let is_installed =
        if program.contains('/') { project.is_file(program) } else { project.host.which(program).is_some() };
    (!is_installed).then_some(program)
}

/// Returns the search command of a line such as `! grep dbg! src`. The shell's `!` would turn a search error into
/// success.
pub(crate) fn parse_negated_search(line: &str) -> Option<&str> {
    let search = line.strip_prefix("! ")?.trim_start();
    let syntax = mask_quoted_text(search)?;
    let is_search = ["grep ", "egrep ", "fgrep ", "rg ", "git grep "].iter().any(|start| search.starts_with(start));
    // A command that redirects stderr expects search errors.
    (is_search && !syntax.contains(['|', ';', '&', '\n']) && !syntax.contains("2>")).then_some(search)
}

/// Splits `line` into a program and arguments, replacing `{files}` with `files`. Returns `None` if `line` needs a
/// shell.
pub(crate) fn split_plain_command(line: &str, files: &[&str]) -> Option<Vec<String>> {
    let is_plain = |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./+=,:@".contains(c));
    let words = || line.split(' ').filter(|word| !word.is_empty());
    let program = words().next()?;
    let is_program = program != "." && !program.contains(['=', ':', '{']) && !is_word_in(program, SHELL_BUILTINS);
    let expand = |word: &str| match word {
        FILES_PLACEHOLDER => files.iter().copied().map(String::from).collect(),
        word => vec![word.to_owned()],
    };
    (is_program && words().all(|word| word == FILES_PLACEHOLDER || is_plain(word)))
        .then(|| words().flat_map(expand).collect())
}
