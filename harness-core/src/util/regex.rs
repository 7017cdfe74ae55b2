//! User-supplied regular expressions, with Python semantics.

use crate::error::{Error, Result};

const BACKTRACK_LIMIT: usize = 10_000_000;

/// Compiles a pattern in Python's dialect. Look-around and back-references work, with bounded backtracking.
///
/// ```
/// assert!(harness_core::internal::util::regex::compile_python_regex("ok$")?.is_match("ok\n").unwrap());
/// # Ok::<(), harness_core::Error>(())
/// ```
pub fn compile_python_regex(pattern: &str) -> Result<fancy_regex::Regex> {
    let syntax_error = |cause: &str| Error::config(format!("`{pattern}` is not a regular expression: {cause}"));
    if has_subroutine_call(pattern) {
        return Err(syntax_error(r"`\g` and `(?P>` are not supported"));
    }
    let built =
        fancy_regex::RegexBuilder::new(&translate_python_syntax(pattern)).backtrack_limit(BACKTRACK_LIMIT).build();
    built.map_err(|error| syntax_error(&crate::util::text::collapse_whitespace(&error.to_string())).with_source(error))
}

/// Detects subroutine calls. Python and JavaScript lack them, and `fancy_regex` allocates memory in proportion to the
/// group number.
pub(crate) fn has_subroutine_call(pattern: &str) -> bool {
    let plain = pattern.replace(r"\\", " ").replace(r"\(", " ");
    plain.contains(r"\g") || plain.contains("(?P>")
}

/// Rewrites the constructs that Python and `fancy_regex` interpret differently.
fn translate_python_syntax(pattern: &str) -> String {
    let flags = pattern.strip_prefix("(?").and_then(|rest| rest.split_once(')')).map_or("", |(flags, _)| flags);
    let multi_line = flags.contains('m') && flags.chars().all(|flag| flag.is_ascii_alphabetic());
    let mut translated = String::with_capacity(pattern.len());
    let mut class_start = None;
    let mut chars = pattern.chars().peekable();
    while let Some(c) = chars.next() {
        match (c, class_start) {
            ('\\', _) => match chars.next() {
                Some('Z') => translated.push_str(r"\z"),
                Some(plain @ ('<' | '>')) => translated.push(plain),
                escaped => translated.extend([Some(c), escaped].into_iter().flatten()),
            },
            ('[', None) => {
                translated.push(c);
                translated.extend(chars.next_if_eq(&'^'));
                class_start = Some(translated.len());
            }
            (']', Some(start)) if start < translated.len() => {
                translated.push(c);
                class_start = None;
            }
            // Python has no nested classes and no set operators.
            ('[' | ']' | '&' | '~', Some(_)) => translated.extend(['\\', c]),
            // Python's `$` also matches before a final newline.
            ('$', None) if !multi_line => translated.push_str(r"(?=\n?\z)"),
            ('{', None) if chars.peek() == Some(&',') => translated.push_str("{0"),
            _ => translated.push(c),
        }
    }
    translated
}
