//! Finds the scripts that a hook command always runs. Conditionally executed scripts are skipped.

use crate::effects::shell::{Node, Word, WordPart};
use crate::effects::{is_word_in, shell};
use crate::util::path;
use crate::validation::lint::links;

#[rustfmt::skip]
const LAUNCHERS: &[&str] = &[
    "sh", "bash", "zsh", "dash", "python", "python3", "py", "node", "bun", "deno", "ruby", "perl", "php", "pwsh", "uv",
    "npx", "tsx", "env", "exec",
];
#[rustfmt::skip]
const SCRIPT_EXTENSIONS: &[&str] = &[
    "sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "mts", "rb", "pl", "php", "ps1",
];
/// After one of these flags, a launcher takes inline code or resolves the file from another directory.
const OPAQUE_FLAGS: &[&str] = &["-c", "-lc", "-e", "-p", "-m", "-C", "--eval", "--directory", "--cwd", "--prefix"];
const CONDITION_COMMANDS: &[&str] = &["[", "test", "command", "type", "which", "exit"];

/// The synthetic variable that replaces `$(git rev-parse --show-toplevel)` in a script path.
pub(super) const REPOSITORY_ROOT_VARIABLE: &str = "REPOSITORY_TOP";

/// A file that a command starts.
pub(super) struct Script {
    /// The unquoted path, with each variable written as `$NAME`.
    pub path: String,
    /// Whether the file is executed directly instead of through an interpreter.
    pub is_program: bool,
    /// The directory set by a preceding `cd`.
    pub working_directory: Option<String>,
    /// The variable at the start of the path, if it is not quoted.
    pub unquoted_variable: Option<String>,
}

pub(super) fn is_relative(word: &str) -> bool {
    !path::is_absolute(word) && !word.starts_with(['$', '~'])
}

pub(super) fn find_scripts_in_line(line: &str, mut working_directory: Option<String>) -> Vec<Script> {
    let Ok(parsed) = shell::parse(line) else { return Vec::new() };
    let mut scripts = Vec::new();
    let mut queue: Vec<&Node<'_>> = parsed.body.iter().rev().collect();
    while let Some(node) = queue.pop() {
        let words = match node {
            Node::Simple(words, _) => words,
            Node::Chain(nodes) | Node::Pipeline(nodes) => {
                queue.extend(nodes.iter().rev());
                continue;
            }
            Node::Block(..) | Node::Function(..) => break,
        };
        let texts: Vec<String> = words.iter().map(format_word).collect();
        match texts.as_slice() {
            [cd, target] if cd == "cd" => {
                working_directory = Some(
                    working_directory
                        .filter(|_| is_relative(target))
                        .map_or_else(|| target.clone(), |from| format!("{from}/{target}")),
                );
            }
            [program, ..] if is_word_in(program, CONDITION_COMMANDS) || is_word_in(program, &["cd", "pushd"]) => break,
            _ => {
                let Some(script) = find_script(&texts, working_directory.clone()) else { continue };
                let first =
                    words.iter().zip(&texts).find(|(_, text)| **text == script.path).and_then(|(word, _)| word.first());
                let unquoted_variable =
                    if let Some(WordPart::Variable(name, _)) = first { Some((*name).into()) } else { None };
                scripts.push(Script { unquoted_variable, ..script });
                // The remaining commands may be fallbacks that are intentionally absent.
                if line.contains("||") {
                    break;
                }
            }
        }
    }
    scripts
}

fn format_word(word: &Word<'_>) -> String {
    let part = |part: &WordPart<'_>| match part {
        WordPart::Unquoted(text) | WordPart::Literal(text) => (*text).to_owned(),
        WordPart::Quoted(inner) => format_word(inner),
        WordPart::Variable(name, _) => format!("${name}"),
        WordPart::Substitution(nodes) if is_repository_root_query(nodes) => format!("${REPOSITORY_ROOT_VARIABLE}"),
        _ => "$?".into(),
    };
    word.iter().map(part).collect()
}

fn is_repository_root_query(nodes: &[Node<'_>]) -> bool {
    matches!(nodes, [Node::Simple(words, _)] if words.iter().map(format_word).eq(["git", "rev-parse", "--show-toplevel"]))
}

/// Returns the script run by `words`, which are a program and its arguments.
pub(super) fn find_script(words: &[String], working_directory: Option<String>) -> Option<Script> {
    let mut words = words.iter().skip_while(|word| word.split_once('=').is_some_and(|(name, _)| !name.contains('/')));
    let program = words.next()?;
    let is_program = !is_word_in(path::file_name(program), LAUNCHERS);
    let is_script = |word: &&String| {
        !word.contains('=')
            && !word.starts_with('-')
            && links::get_extension(word).is_some_and(|extension| is_word_in(extension, SCRIPT_EXTENSIONS))
    };
    let word = if is_program {
        Some(program).filter(|program| program.contains('/'))
    } else {
        words
            .take_while(|word| !is_word_in(word.split('=').next().unwrap_or(word), OPAQUE_FLAGS))
            .take(6)
            .find(is_script)
    };
    Some(Script { path: word?.clone(), is_program, working_directory, unquoted_variable: None })
}
