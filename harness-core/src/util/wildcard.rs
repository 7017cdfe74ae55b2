//! Matches one wildcard pattern against a whole text. `*`, `?` and `[a-z]` never match `/`.
//!
//! Compiling a pattern takes longer than a whole hook call, so a prefilter runs first. It is exact for literals, `*`,
//! `**`, `?` and `{a,b}`. globset compiles only a pattern with a character class or an escaped wildcard, and only
//! when the rest of that pattern has matched.

use std::cell::RefCell;
use std::collections::HashMap;
use std::iter::Peekable;
use std::str::Chars;

use globset::GlobBuilder;
use regex::bytes::{Regex, RegexBuilder};

/// The maximum number of brace alternatives multiplied by the pattern's length in bytes.
const MAX_EXPANDED_SIZE: usize = 1 << 22;
const MAX_CACHED_PATTERNS: usize = 256;

/// The reason why a pattern is invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SyntaxError {
    /// A `{` has no `}`.
    #[error(r"a `{{` is not closed; write `\{{` for the character itself")]
    UnclosedBrace,
    /// A `[` has no `]`.
    #[error(r"a `[` is not closed; write `\[` for the character itself")]
    UnclosedClass,
    /// The last character is an unescaped `\`.
    #[error(r"it ends with a backslash; write `\\` for the character itself")]
    TrailingBackslash,
    /// The brace groups have too many combinations.
    #[error("its braces expand to more than 4 MiB")]
    TooLarge,
}

/// Checks the syntax of `pattern`, without compiling it.
pub fn validate_pattern(pattern: &str) -> Result<(), SyntaxError> {
    if is_plain(pattern) { Ok(()) } else { expand_pattern(pattern).map(drop) }
}

/// Whether `pattern` matches all of `text`. An invalid pattern matches nothing.
pub fn is_match(pattern: &str, text: &str) -> bool {
    is_match_with(pattern, text, is_compiled_match)
}

/// Like [`is_match`], but calls `confirm_match` with a globset pattern and `text` where the prefilter is not exact.
pub fn is_match_with(pattern: &str, text: &str, mut confirm_match: impl FnMut(&str, &str) -> bool) -> bool {
    if is_plain(pattern) {
        return is_plain_match(pattern, text);
    }
    expand_pattern(pattern).unwrap_or_default().iter().any(|alternative| {
        is_plain_match(&alternative.prefilter, text)
            && (!alternative.needs_confirmation || confirm_match(&alternative.exact, text))
    })
}

/// Whether globset, after compiling `pattern` once per thread, matches it against `text`.
fn is_compiled_match(pattern: &str, text: &str) -> bool {
    thread_local! {
        static COMPILED: RefCell<HashMap<String, Option<Regex>>> = RefCell::default();
    }
    let compile = || {
        let glob = GlobBuilder::new(pattern).literal_separator(true).backslash_escape(true).build().ok()?;
        // `Glob::compile_matcher` panics if the regex is too large.
        RegexBuilder::new(glob.regex()).dot_matches_new_line(true).build().ok()
    };
    COMPILED.with_borrow_mut(|cache| {
        if cache.len() >= MAX_CACHED_PATTERNS {
            cache.clear();
        }
        cache
            .entry(pattern.into())
            .or_insert_with(compile)
            .as_ref()
            .is_some_and(|regex| regex.is_match(text.as_bytes()))
    })
}

/// Whether the only metacharacters of `pattern` are `*` and `?`.
fn is_plain(pattern: &str) -> bool {
    !pattern.bytes().any(|byte| matches!(byte, b'{' | b'[' | b'\\'))
}

fn is_plain_match(pattern: &str, text: &str) -> bool {
    let is_name_match = |pattern: &str, name: &str| {
        is_sequence_match(pattern.bytes(), name.bytes(), b'*', |expected, byte| expected == b'?' || expected == byte)
    };
    // A trailing `**` matches the content of a directory, but not the directory itself.
    let last_name = pattern.ends_with("/**").then_some("*");
    is_sequence_match(pattern.split('/').chain(last_name), text.split('/'), "**", is_name_match)
}

/// Matches two sequences item by item; `star` in `pattern` matches any number of items.
fn is_sequence_match<T: Copy + PartialEq>(
    mut pattern: impl Iterator<Item = T> + Clone,
    mut text: impl Iterator<Item = T> + Clone,
    star: T,
    is_item_match: impl Fn(T, T) -> bool,
) -> bool {
    let mut after_last_star = None;
    loop {
        let expected = pattern.next();
        if expected == Some(star) {
            after_last_star = Some((pattern.clone(), text.clone()));
            continue;
        }
        match (expected, text.next(), &mut after_last_star) {
            (expected, None, _) => return expected.is_none(),
            (Some(expected), Some(item), _) if is_item_match(expected, item) => {}
            (_, _, None) => return false,
            (_, _, Some((rest_of_pattern, rest_of_text))) => {
                rest_of_text.next();
                (pattern, text) = (rest_of_pattern.clone(), rest_of_text.clone());
            }
        }
    }
}

/// One result of brace expansion.
#[derive(Clone, Default)]
struct Alternative {
    /// A plain pattern that matches at least what `exact` matches.
    prefilter: String,
    /// The pattern in globset's syntax.
    exact: String,
    /// Whether `prefilter` has a `?` in place of a class or an escaped wildcard.
    needs_confirmation: bool,
}

/// An open brace group: the alternatives before its `{`, and those of its finished branches.
struct Group {
    prefixes: Vec<Alternative>,
    finished: Vec<Alternative>,
}

fn expand_pattern(pattern: &str) -> Result<Vec<Alternative>, SyntaxError> {
    let (mut current, mut groups) = (vec![Alternative::default()], Vec::<Group>::new());
    let mut alternative_count = 1;
    let mut chars = pattern.chars().peekable();
    while let Some(c) = chars.next() {
        match (c, groups.last_mut()) {
            ('{', _) => {
                alternative_count += current.len();
                groups.push(Group { prefixes: current.clone(), finished: Vec::new() });
            }
            (',', Some(group)) => {
                alternative_count += group.prefixes.len();
                group.finished.append(&mut current);
                current.clone_from(&group.prefixes);
            }
            ('}', Some(group)) => {
                current.append(&mut group.finished);
                groups.pop();
            }
            ('[', _) => append_to_all(&mut current, '?', &translate_class(&mut chars)?),
            _ => match (c, unescape_char(c, &mut chars)?) {
                ('\\', literal @ ('*' | '?')) => append_to_all(&mut current, '?', &format!("\\{literal}")),
                (_, literal @ ('[' | '{' | '}' | '\\')) => {
                    append_to_all(&mut current, literal, &format!("\\{literal}"))
                }
                (_, other) => append_to_all(&mut current, other, other.encode_utf8(&mut [0; 4])),
            },
        }
        if alternative_count.saturating_mul(pattern.len()) > MAX_EXPANDED_SIZE {
            return Err(SyntaxError::TooLarge);
        }
    }
    if groups.is_empty() { Ok(current) } else { Err(SyntaxError::UnclosedBrace) }
}

fn append_to_all(alternatives: &mut [Alternative], prefilter: char, exact: &str) {
    for alternative in alternatives {
        alternative.prefilter.push(prefilter);
        alternative.exact.push_str(exact);
        alternative.needs_confirmation |= prefilter == '?' && exact != "?";
    }
}

/// Returns `c`, or the character that it escapes if it is a backslash.
fn unescape_char(c: char, chars: &mut Peekable<Chars<'_>>) -> Result<char, SyntaxError> {
    if c != '\\' {
        return Ok(c);
    }
    Ok(match chars.next().ok_or(SyntaxError::TrailingBackslash)? {
        'b' => '\x08',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        other => other,
    })
}

/// Consumes a character class after its `[`, and rewrites it for globset, whose classes have no escapes.
fn translate_class(chars: &mut Peekable<Chars<'_>>) -> Result<String, SyntaxError> {
    let negation = chars.next_if(|c| matches!(c, '!' | '^')).map_or("", |_| "!");
    let read_member = |chars: &mut Peekable<Chars<'_>>| {
        chars.next().and_then(|c| unescape_char(c, chars).ok()).ok_or(SyntaxError::UnclosedClass)
    };
    let mut ranges = Vec::new();
    while ranges.is_empty() || chars.next_if_eq(&']').is_none() {
        let low = read_member(chars)?;
        let is_range = chars.clone().nth(1) != Some(']') && chars.next_if_eq(&'-').is_some();
        ranges.push(low..=if is_range { read_member(chars)? } else { low });
    }
    let select = |c: char| if ranges.iter().any(|range| range.contains(&c)) { c.to_string() } else { String::new() };
    let ascii: String = ('\0'..='\x7f').filter(|c| !matches!(c, '[' | ']' | '-')).map(select).collect();
    let non_ascii = ranges.iter().filter(|range| !range.is_empty() && !range.end().is_ascii());
    let non_ascii: String = non_ascii
        .map(|range| match (*range.start(), range.end()) {
            (low, high) if low == *high => low.to_string(),
            (low, high) => format!("{}-{high}", low.max('\x7f')),
        })
        .collect();
    // Position makes `]`, `[` and `-` literal. `/` never matches; it keeps a member `!` from negating the class.
    Ok(format!("[{negation}{}/{ascii}{non_ascii}{}{}]", select(']'), select('['), select('-')))
}
