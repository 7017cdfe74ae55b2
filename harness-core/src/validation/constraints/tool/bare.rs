//! Decides whether text without backticks is a command. Ambiguous text is not, since the author can add backticks.

use crate::effects::is_word_in;
use crate::util::command_line::mask_quoted_text;

/// English function words, which indicate prose.
#[rustfmt::skip]
const STOP_WORDS: &[&str] = &[
    "a", "after", "against", "an", "and", "are", "as", "at", "be", "before", "between", "by", "each", "every", "for",
    "from", "has", "have", "in", "into", "is", "it", "its", "must", "no", "not", "of", "on", "or", "per", "should",
    "sure", "than", "that", "the", "their", "them", "these", "this", "through", "to", "using", "via", "when", "whether",
    "which", "with", "yet",
];
/// Words that describe a check but do not occur in commands.
#[rustfmt::skip]
const DESCRIPTION_WORDS: &[&str] = &[
    "agent", "analysis", "comparison", "human", "inspection", "judgement", "judgment", "lookup", "manual", "manually",
    "plugin", "review", "reviewer", "reviews", "subagent",
];
/// Programs whose arguments are often plain words.
#[rustfmt::skip]
const RUNNERS: &[&str] = &[
    "Rscript", "bash", "bazel", "biome", "black", "buf", "bun", "bundle", "bunx", "cargo", "cd", "cmake", "cmp",
    "composer", "cp", "dart", "deno", "docker", "dotnet", "eslint", "exit", "flutter", "gh", "git", "gitleaks", "go",
    "gradle", "grep", "harness", "hatch", "helm", "just", "make", "mise", "mix", "mkdir", "mv", "mvn", "mypy", "nix",
    "node", "nox", "npm", "npx", "nx", "pdm", "pip", "pipx", "pnpm", "poetry", "pylint", "pytest", "python", "python3",
    "rake", "rg", "ruff", "sbt", "semgrep", "sh", "swift", "task", "terraform", "tox", "trivy", "turbo", "uv", "uvx",
    "yarn", "zig",
];
/// Program names that can also start a description, such as `file age` or `find duplicates`.
#[rustfmt::skip]
const AMBIGUOUS_PROGRAMS: &[&str] = &[
    "check", "compare", "count", "date", "diff", "ensure", "file", "find", "install", "kill", "list", "look", "read",
    "run", "scan", "see", "sort", "test", "time", "use", "verify", "watch",
];
/// The last word of a phrase that says where a program runs.
const MECHANISM_WORDS: [&str; 9] = ["action", "CI", "gate", "hook", "hooks", "job", "pipeline", "step", "workflow"];
const SHELL_KEYWORDS: [&str; 13] =
    ["!", "{", "}", "do", "done", "elif", "else", "esac", "fi", "if", "then", "until", "while"];

/// Removes a trailing note in parentheses or after a dash. A parenthesis after a plain word is a shell syntax error, so
/// it cannot be part of the command.
pub(super) fn strip_trailing_note(text: &str) -> &str {
    let opens_note = |(offset, separator): &(usize, &str)| {
        let before = text.get(..*offset).and_then(mask_quoted_text).unwrap_or_default();
        let last = before.split_whitespace().next_back().unwrap_or("!");
        *separator != " (" || !(SHELL_KEYWORDS.contains(&last) || last.ends_with(['&', '|', ';', '(']))
    };
    let is_unquoted = |(offset, _): &(usize, &str)| text.get(..*offset).and_then(mask_quoted_text).is_some();
    let notes = [" (", " — ", " – "]
        .into_iter()
        .filter_map(|separator| text.match_indices(separator).filter(is_unquoted).find(opens_note));
    text.get(..notes.map(|(offset, _)| offset).min().unwrap_or(text.len())).unwrap_or(text).trim()
}

/// Whether every segment of `text` looks like a command.
pub(super) fn is_command(text: &str) -> bool {
    // A backtick here is Markdown, but a shell would treat it as command substitution.
    let Some(unquoted_text) = mask_quoted_text(text).filter(|_| !text.contains('`')) else { return false };
    let has_keyword = |keyword: &str| unquoted_text.split([' ', ';', ')']).any(|word| word == keyword);
    let is_closed = [("if", "fi"), ("while", "done"), ("until", "done"), ("for", "done"), ("case", "esac")]
        .iter()
        .all(|(open, close)| unquoted_text.split(' ').next() != Some(open) || has_keyword(close));
    let parts = unquoted_text.replace("&&", ";").replace("$(", "$;");
    is_closed && parts.split([';', '|']).all(is_simple_command)
}

fn is_simple_command(part: &str) -> bool {
    let words = part.split_whitespace().map(|word| word.trim_start_matches('(').trim_end_matches(')'));
    let words: Vec<_> =
        words.skip_while(|word| word.is_empty() || SHELL_KEYWORDS.contains(word) || word.contains('=')).collect();
    let Some((&program, arguments)) = words.split_first() else { return true };
    if ["echo", "printf", "for", "case"].contains(&program) {
        return true;
    }
    // The value of a flag, or a script's name after `run`, may be any word.
    let positional = words.iter().zip(arguments).filter(|(before, _)| !before.starts_with('-') && **before != "run");
    let is_plain = |word: &&str| {
        let word = word.trim_end_matches([',', '.', ':']);
        word.starts_with(char::is_alphabetic) && word.chars().all(|c| c.is_alphabetic() || c == '-')
    };
    let plain_words: Vec<_> = positional.map(|(_, word)| *word).filter(is_plain).collect();
    let has_flag = arguments.iter().any(|word| word.starts_with('-') && word.len() > 1);
    if is_word_in(program, STOP_WORDS)
        || plain_words.iter().any(|word| is_word_in(word, STOP_WORDS) || word.ends_with([',', '.', ':']))
    {
        return false;
    }
    // As in `vulnscan + Renovate`.
    let joins_names = |[joiner, next]: &[&str; 2]| ["+", "/", "&"].contains(joiner) && is_plain(next);
    // As in `eslint commit hook`, but not `make hook`.
    let names_mechanism = plain_words.last().is_some_and(|word| MECHANISM_WORDS.contains(word))
        && (plain_words.len() > 1 || !is_word_in(program, RUNNERS));
    if words.array_windows().any(joins_names) || (names_mechanism && !has_flag && !program.contains('/')) {
        return false;
    }
    if program.contains(['/', '$', '"']) || (has_flag && !program.starts_with(char::is_uppercase)) {
        return true;
    }
    if plain_words.iter().chain([&program]).any(|word| is_word_in(word, DESCRIPTION_WORDS))
        || program.ends_with([':', ','])
    {
        return false;
    }
    if is_word_in(program, RUNNERS) {
        return true;
    }
    let max_plain_words =
        if is_word_in(program, AMBIGUOUS_PROGRAMS) { 0 } else { 1 + usize::from(program.contains(['-', '_'])) };
    !program.starts_with(char::is_uppercase) && plain_words.len() <= max_plain_words
}
