//! Detects personally identifiable information (PII).

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

#[expect(clippy::expect_used, reason = "the pattern is a constant")]
static PII_REGEX: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"\b\d{3}-\d\d-\d{4}\b|\b[2-6]\d{3}(?:[ -]?\d{4}){3}\b";
    RegexBuilder::new(pattern).unicode(false).build().expect("a valid pattern")
});

/// Returns the byte ranges of social security numbers and card numbers that are not part of a path or an identifier.
pub(super) fn find_pii(text: &str) -> Vec<Range<usize>> {
    let is_pii = |span: &Range<usize>| {
        let (before, matched, after) = (text.get(..span.start)?, text.get(span.clone())?, text.get(span.end..)?);
        let is_embedded = before.ends_with(['/', '\\', '-']) || after.starts_with(['/', '-']);
        Some(!is_embedded && (matched.len() == "000-00-0000".len() || has_luhn_checksum(matched)))
    };
    let spans = PII_REGEX.find_iter(text.as_bytes()).map(|matched| matched.range());
    spans.filter(|span| is_pii(span) == Some(true)).collect()
}

fn has_luhn_checksum(number: &str) -> bool {
    let digits = number.chars().rev().filter_map(|c| c.to_digit(10));
    let terms =
        digits.enumerate().map(|(index, digit)| if index % 2 == 0 { digit } else { digit * 2 % 10 + digit / 5 });
    terms.sum::<u32>().is_multiple_of(10)
}
