//! Checks claims that state one number or one value.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::LazyLock;

use super::document::{ClaimPattern, ClaimResults, Document};
use super::mismatch::{ClaimMismatch, Difference};
use super::view::Paragraph;
use super::{number, segments};
use crate::error::{Error, Result};
use crate::util::text;
use crate::validation::drift::pattern::PatternMatch;

const MAX_VERSION_CHARS: usize = 100;
/// Suffixes that are part of a version. Any other suffix, such as `-linux`, must not be overwritten.
const PRERELEASE_SUFFIXES: [&str; 7] = ["alpha", "beta", "rc", "pre", "preview", "dev", "snapshot"];
/// Suffixes that mark a prerelease only with a number. Without one they may name a variant, as in `shop:1.2.3-dev`.
const NUMBERED_SUFFIXES: [&str; 6] = ["a", "b", "canary", "dev", "m", "next"];

/// The value that the claim must state.
pub(crate) enum ExpectedScalar<'a> {
    Count(u64),
    Value(&'a str),
}

/// A number or value that a document states.
struct StatedScalar {
    range: Range<usize>,
    is_correct: bool,
    /// The replacement text, if an automatic correction is safe.
    correction: Option<String>,
}

pub(crate) fn check_scalars(
    document: &Document<'_>,
    search: &ClaimPattern,
    expected: &ExpectedScalar<'_>,
) -> Result<ClaimResults> {
    let mut results = ClaimResults::default();
    let mut checked_end = 0;
    let wrapped_lines = LazyCell::new(|| segments::find_wrapped_lines(document));
    let paragraphs = document.find_scopes().iter().flat_map(|scope| document.find_paragraphs(scope, search)).collect();
    for range in if search.has_newline { paragraphs } else { segments::split_paragraphs(document, paragraphs) } {
        let paragraph = Paragraph::new(document.text_in(&range), range.start);
        for matched in paragraph.find_matches(&search.pattern)? {
            let Some(group) = locate_scalar(document, &paragraph, search, &matched, expected)? else { continue };
            let Some(stated) = parse_stated_scalar(document, &paragraph, group, expected) else { continue };
            if stated.range.start < checked_end {
                continue;
            }
            checked_end = stated.range.end;
            results.claim_count += 1;
            let whole = matched.whole.start.min(stated.range.start)..matched.whole.end.max(stated.range.end);
            if stated.is_correct
                || document.is_exempt(document.line_number(whole.start), document.line_number(whole.end))
            {
                continue;
            }
            let difference = match *expected {
                ExpectedScalar::Count(actual) => {
                    let stated = paragraph.number_at(&stated.range).map_or(0, |(_, stated)| stated);
                    Difference::Count { stated, actual }
                }
                ExpectedScalar::Value(actual) => {
                    let stated = text::collapse_whitespace(document.text_in(&stated.range));
                    Difference::Value { stated, actual: actual.into() }
                }
            };
            results.mismatches.push(ClaimMismatch {
                excerpt: text::collapse_whitespace(&document.text_in(&whole).replace(['*', '`'], "")),
                ..document.build_mismatch(document.line_number(stated.range.start), difference)
            });
            // Replacing one of a pair of Markdown delimiters would leave the other unbalanced.
            let is_plain_text = !document.text_in(&stated.range).contains(['*', '`', '_', '[', ']']);
            // A match across any other line break may have joined unrelated lines, so it is only reported.
            let matched_text = document.text_in(&whole);
            let first_line = document.line_number(whole.end - matched_text.trim_start().len());
            let last_line = document.line_number(whole.start + matched_text.trim_end().len());
            let is_contiguous = search.has_newline || (first_line..last_line).all(|line| wrapped_lines.contains(&line));
            let correction = stated.correction.filter(|_| is_plain_text && is_contiguous);
            results.corrections.extend(correction.map(|text| (stated.range, text)));
        }
    }
    Ok(results)
}

/// Returns the range of the claim in `matched`: its group, or the one number or version in the whole match if the
/// pattern captures none. A match with several is an error.
fn locate_scalar(
    document: &Document<'_>,
    paragraph: &Paragraph,
    search: &ClaimPattern,
    matched: &PatternMatch,
    expected: &ExpectedScalar<'_>,
) -> Result<Option<Range<usize>>> {
    let PatternMatch { whole, group } = matched;
    let captures_phrase = group == whole && document.text_in(whole).contains(char::is_whitespace);
    let mut candidates = match *expected {
        _ if search.has_variable_group && !captures_phrase => return Ok(Some(group.clone())),
        ExpectedScalar::Value(value) if !is_numeric(value) => return Ok(Some(group.clone())),
        ExpectedScalar::Value(value) if value.parse::<u64>().is_err() => find_versions(document.text_in(whole))
            .map(|version| whole.start + version.start..whole.start + version.end)
            .collect(),
        _ => paragraph.find_numbers_in(whole),
    };
    if candidates.len() > 1 {
        let is_literal = |number: &str| {
            search
                .literals
                .split(|c: char| !c.is_alphanumeric() && c != '.')
                .any(|word| word.eq_ignore_ascii_case(number))
        };
        candidates.retain(|candidate| !is_literal(document.text_in(candidate)));
    }
    let line = document.line_number(whole.start);
    if candidates.len() > 1 && !document.is_exempt(line, document.line_number(whole.end)) {
        let excerpt = text::collapse_whitespace(document.text_in(whole));
        return Err(Error::config(format!(
            "the match \"{}\" has several numbers",
            text::truncate_with_ellipsis(&excerpt, MAX_VERSION_CHARS)
        ))
        .at_line(line)
        .with_help(format!("in `pattern`, put a group around the one that states `{}`", document.claim.equals)));
    }
    Ok(candidates.pop())
}

/// Returns the range of each dotted version in `text`, such as `1.2` or `1.2.3-rc.1`.
fn find_versions(text: &str) -> impl Iterator<Item = Range<usize>> {
    static VERSION: LazyLock<Option<regex::Regex>> = LazyLock::new(|| {
        let suffixes = PRERELEASE_SUFFIXES.join("|");
        regex::Regex::new(&format!(r"(?i-u)\d+(?:\.\d+)+(?:[-.]?(?:{suffixes})(?:\.?\d+)*\b)?")).ok()
    });
    VERSION.iter().flat_map(move |version| version.find_iter(text)).map(|version| version.range())
}

/// Returns `None` for a match that states no value, such as "all the adapters" or "version control".
fn parse_stated_scalar(
    document: &Document<'_>,
    paragraph: &Paragraph,
    group: Range<usize>,
    expected: &ExpectedScalar<'_>,
) -> Option<StatedScalar> {
    let range = trim_punctuation(document, group.clone());
    let as_count = |count: u64| {
        let (range, stated) = paragraph.number_at(&range)?;
        let correction = Some(number::format_like(document.text_in(&range), count));
        Some(StatedScalar { range, is_correct: stated == count, correction })
    };
    match *expected {
        _ if range.is_empty() => None,
        ExpectedScalar::Count(count) => as_count(count),
        ExpectedScalar::Value(value) if is_numeric(value) => {
            let count = value.parse().ok().filter(|count: &u64| count.to_string() == value);
            count.and_then(as_count).or_else(|| parse_stated_version(document, range.clone(), strip_v_prefix(value)))
        }
        ExpectedScalar::Value(value) => {
            let is_correct =
                [&range, &group].into_iter().any(|stated| text::collapse_whitespace(document.text_in(stated)) == value);
            Some(StatedScalar { range, is_correct, correction: None })
        }
    }
}

/// Compares a version with `expected`. A `v` prefix is preserved, and `1.2` matches any `1.2.x`.
fn parse_stated_version(document: &Document<'_>, range: Range<usize>, expected: &str) -> Option<StatedScalar> {
    let written = document.text_in(&range).trim_start_matches(['v', 'V', '^', '~', '=', '@']);
    if !written.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    // The match may end before the last component, or before a suffix such as `-rc1`.
    let start = range.end - written.len();
    let remainder = text::truncate_chars(document.text_in(&(start..document.text.len())), MAX_VERSION_CHARS);
    let take_while =
        |allowed: &dyn Fn(char) -> bool| remainder.split(|c| !allowed(c)).next().unwrap_or("").trim_end_matches('.');
    let numbers = take_while(&|c| c.is_ascii_digit() || c == '.');
    let token = take_while(&|c| c.is_ascii_alphanumeric() || ".-+".contains(c));
    let full_version = token.get(..numbers.len() + measure_prerelease(token, expected)).unwrap_or(numbers);
    let is_release = |text: &str| {
        let suffix = text.get(numbers.len()..).unwrap_or("").trim_start_matches(['-', '.']).to_ascii_lowercase();
        !numbers.is_empty() && (suffix.is_empty() || PRERELEASE_SUFFIXES.iter().any(|word| suffix.starts_with(word)))
    };
    let stated = if token == expected { token } else { written };
    let stated = if stated.len() < full_version.len() { full_version } else { stated };

    let is_short = stated == numbers && stated.split('.').count() == 2;
    let short = expected.match_indices('.').nth(1).and_then(|(end, _)| expected.get(..end)).filter(|_| is_short);
    let expected = short.unwrap_or(expected);
    let correction = (stated == full_version || is_release(stated)).then(|| expected.to_owned());
    Some(StatedScalar { range: start..start + stated.len(), is_correct: stated == expected, correction })
}

/// Returns the length of the prerelease suffix, such as `-rc.1` or `b2`, that follows the numbers of `version`.
fn measure_prerelease(version: &str, expected: &str) -> usize {
    static SUFFIX: LazyLock<Option<regex::Regex>> =
        LazyLock::new(|| regex::Regex::new(r"(?i-u)^\d+(?:\.\d+)*([-.]?([a-z]+)((?:[-.]?\d+)*))\b").ok());
    let parse_suffix = |version: &str| {
        let (_, [suffix, label, number]) = SUFFIX.as_ref()?.captures(version)?.extract();
        Some((suffix.len(), label.to_ascii_lowercase(), !number.is_empty()))
    };
    // Most versions have no suffix, and need no compiled regex.
    let has_letters = version.contains(|c: char| c.is_ascii_alphabetic());
    let Some((length, label, has_number)) = has_letters.then(|| parse_suffix(version)).flatten() else { return 0 };
    let is_prerelease = match label.as_str() {
        label if parse_suffix(expected).is_some_and(|(_, expected_label, _)| expected_label == label) => true,
        label if NUMBERED_SUFFIXES.contains(&label) => has_number,
        label => PRERELEASE_SUFFIXES.contains(&label),
    };
    if is_prerelease { length } else { 0 }
}

fn strip_v_prefix(value: &str) -> &str {
    value.strip_prefix(['v', 'V']).unwrap_or(value)
}

fn is_numeric(value: &str) -> bool {
    strip_v_prefix(value).starts_with(|c: char| c.is_ascii_digit()) && !value.contains(char::is_whitespace)
}

/// Trims from `range` the emphasis, quotes and punctuation that a loose pattern captures.
fn trim_punctuation(document: &Document<'_>, range: Range<usize>) -> Range<usize> {
    let rest = document.text_in(&range).trim_start_matches(['*', '_', '`', '"', '\'', '(', '[']);
    let start = range.end - rest.len();
    start..start + rest.trim_end_matches(['*', '_', '`', '"', '\'', ')', ']', '.', ',', ';', ':', '!', '?']).len()
}
