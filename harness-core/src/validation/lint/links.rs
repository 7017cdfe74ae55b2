//! Distinguishes file references from URLs, placeholders and examples.

use percent_encoding::percent_decode_str;

use crate::effects::is_word_in;
use crate::formats::markdown::Mention;
use crate::util::path;

/// How far before a link the start of a quotation is searched for.
const MAX_QUOTE_BYTES: usize = 2000;

/// Words that mark a line as being about a file that need not exist.
#[rustfmt::skip]
const HYPOTHETICAL_WORDS: &[&str] = &[
    "e.g", "example", "examples", "like", "such", "create", "creates", "created", "creating", "generate", "generates",
    "generated", "write", "writes", "written", "writing", "save", "saves", "saved", "output", "outputs", "add",
    "adding", "new", "if", "optional", "optionally", "when", "not", "no", "never", "don't", "avoid", "instead",
    "removed", "deleted", "renamed", "former", "formerly", "old", "legacy", "previously", "was", "would", "planned",
];

#[rustfmt::skip]
const PLACEHOLDERS: &[&str] = &[
    "foo", "bar", "baz", "xxx", "yyy", "name", "your", "my", "example", "path", "filename", "yyyy", "nnn", "nnnn", "x",
];

/// File stems that often stand for any file of their kind, as in `locales/en/namespace.json`.
#[rustfmt::skip]
const GENERIC_STEMS: &[&str] = &[
    "namespace", "feature", "component", "module", "service", "provider", "entity", "resource", "locale", "lang",
    "language", "slug", "id", "topic", "domain", "file",
];

/// Whether the name of `file` may be a placeholder.
pub(super) fn has_generic_stem(file: &str) -> bool {
    is_word_in(&path::file_name(file).split('.').next().unwrap_or("").to_lowercase(), GENERIC_STEMS)
}

/// Returns the local file path of the link `mention` in `text`, unless the link is part of a quoted template.
pub(super) fn parse_link(text: &str, mention: &Mention) -> Option<String> {
    parse_link_target(&mention.text).filter(|_| !is_quoted(text, mention))
}

/// Whether `mention` is in text that the agent should write elsewhere: a quotation, or a block quote that is no callout.
fn is_quoted(text: &str, mention: &Mention) -> bool {
    let before =
        text.get(text.ceil_char_boundary(mention.offset.saturating_sub(MAX_QUOTE_BYTES))..mention.offset).unwrap_or("");
    let lines = || before.rsplit('\n').map(str::trim_start);
    let is_callout = |line: &str| {
        let content = line.trim_start_matches(['>', ' ']);
        let label = content.split([':', ' ']).next().unwrap_or("").to_lowercase();
        content.starts_with("[!")
            || content.starts_with("**")
            || is_word_in(&label, &["note", "tip", "warning", "important"])
    };
    let prose = lines().next().unwrap_or("").split('`').step_by(2);
    prose.map(|part| part.matches(['"', '“', '”']).count()).sum::<usize>() % 2 == 1
        || lines().take_while(|line| line.starts_with('>')).last().is_some_and(|first| !is_callout(first))
}

fn parse_link_target(target: &str) -> Option<String> {
    let file = percent_decode_str(target.split(['#', '?']).next()?).decode_utf8_lossy().into_owned();
    // `[title](url)` and `[page](wiki/page)` are templates for links that the agent should write.
    let is_file = file.starts_with('.') || file.ends_with('/') || path::file_name(&file).contains('.');
    let is_local = is_file && !file.starts_with("//") && !file.starts_with("www.");
    (is_local && is_literal(&file)).then_some(file)
}

/// Returns the path in the code span `code`, if it has a directory and either an extension or a trailing `/`.
pub(super) fn parse_code_path(code: &str) -> Option<&str> {
    let file = code.split(['#', ':']).next().filter(|file| !code.contains("://") && !file.contains(' '))?;
    let (first, _) = file.trim_end_matches('/').split_once('/')?;
    let is_host = first.contains('.') && !first.starts_with('.');
    let is_path = (file.ends_with('/') || get_extension(file).is_some()) && !first.is_empty() && !is_host;
    let has_placeholder = file.split(['/', '-', '_', '.']).any(|word| is_word_in(&word.to_lowercase(), PLACEHOLDERS))
        || ["YYYY", "NNN", "XX", "X.Y"].iter().any(|pattern| file.contains(pattern));
    (is_path && is_literal(file) && !has_placeholder && !file.contains(".local.") && !file.starts_with('@'))
        .then_some(file)
}

pub(super) fn get_extension(file: &str) -> Option<&str> {
    let (_, extension) = path::file_name(file).rsplit_once('.')?;
    let is_word = extension.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
    (is_word && extension.len() <= 6 && extension.starts_with(char::is_alphabetic)).then_some(extension)
}

/// Whether the line around `mention` describes an example, a file to create, or a removed file.
pub(super) fn is_hypothetical(text: &str, mention: &Mention) -> bool {
    let Some((before, after)) = text.split_at_checked(mention.offset) else { return false };
    let mut before: Vec<char> = before.chars().rev().take_while(|c| *c != '\n').take(200).collect();
    before.reverse();
    let line: String = before.into_iter().chain(after.chars().take_while(|c| *c != '\n').take(300)).collect();
    let prose = line.split('`').step_by(2).flat_map(str::split_whitespace);
    prose
        .map(|word| word.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase())
        .any(|word| is_word_in(&word, HYPOTHETICAL_WORDS))
}

fn is_literal(file: &str) -> bool {
    !file.contains(|c| "*{}<>[]()$~:|\\=,'\"…".contains(c)) && !file.contains("...") && !file.contains("path/to")
}
