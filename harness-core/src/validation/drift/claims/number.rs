//! Parses and formats integers in digits and in English words.

use std::ops::Range;

const SMALL_NUMBERS: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const WORD_FORM_LIMIT: u64 = 1_000_000;

/// Returns the range and value of every integer in `text`, in order. Digits in `2.5`, `v2` and `3rd` are skipped.
pub(crate) fn find_all(text: &str) -> Vec<(Range<usize>, u64)> {
    let mut numbers = Vec::new();
    let mut offset = 0;
    while let Some(rest) = text.get(offset..).filter(|rest| !rest.is_empty()) {
        let parsed =
            if rest.starts_with(|c: char| c.is_ascii_digit()) { parse_digits(rest) } else { parse_words(rest) };
        let (length, value) = parsed.unwrap_or((leading_word(rest).len(), None));
        numbers.extend(value.map(|value| (offset..offset + length, value)));
        let after = rest.get(length..).unwrap_or("");
        offset += length + after.find(char::is_alphanumeric).unwrap_or(after.len());
    }
    numbers
}

/// Formats `value` in the style of `example`: digits with or without grouping, or words in the same case.
pub(crate) fn format_like(example: &str, value: u64) -> String {
    if example.starts_with(|c: char| c.is_ascii_digit()) || value >= WORD_FORM_LIMIT {
        return if example.contains(',') { format_grouped(value) } else { value.to_string() };
    }
    let mut words = format_words(value);
    if example.chars().all(|c| !c.is_lowercase()) {
        words.make_ascii_uppercase();
    } else if let Some(first) = words.get_mut(..1).filter(|_| example.starts_with(char::is_uppercase)) {
        first.make_ascii_uppercase();
    }
    words
}

/// Returns the leading letters and digits, including the dots and commas in `v1.2` and `1,200`.
fn leading_word(text: &str) -> &str {
    let joins_digits = |offset: usize| {
        let digit = |offset: Option<usize>| {
            offset.and_then(|offset| text.as_bytes().get(offset)).is_some_and(u8::is_ascii_digit)
        };
        digit(offset.checked_sub(1)) && digit(Some(offset + 1))
    };
    let inside = |(offset, c): &(usize, char)| c.is_alphanumeric() || (matches!(c, '.' | ',') && joins_digits(*offset));
    text.char_indices().find(|c| !inside(c)).and_then(|(end, _)| text.get(..end)).unwrap_or(text)
}

fn parse_digits(text: &str) -> Option<(usize, Option<u64>)> {
    let word = leading_word(text);
    let value = word.replace(',', "").parse().ok();
    Some((word.len(), value.filter(|value| !word.contains(',') || format_grouped(*value) == word)))
}

/// Parses the longest prefix of `text` that is a well-formed number in words. Returns its length and value.
fn parse_words(text: &str) -> Option<(usize, Option<u64>)> {
    let (mut thousands, mut rest, mut parsed_words) = (0, 0, Vec::new());
    let (mut longest, mut end) = (None, 0);
    loop {
        let word = leading_word(text.get(end..)?).to_ascii_lowercase();
        end += word.len();
        let position = |names: &[&str]| names.iter().position(|name| *name == word).map(|index| index as u64);
        if word != "and" || !matches!(parsed_words.last().map(String::as_str), Some("hundred" | "thousand")) {
            match (word.as_str(), position(&SMALL_NUMBERS).or_else(|| Some((position(&TENS)? + 2) * 10))) {
                (_, Some(value)) => rest += value,
                ("hundred", _) => rest *= 100,
                ("thousand", _) => (thousands, rest) = (rest, 0),
                _ => return longest,
            }
            parsed_words.push(word);
            let value = thousands * 1000 + rest;
            if !format_words(value).split([' ', '-']).eq(parsed_words.iter().map(String::as_str)) {
                return longest;
            }
            longest = Some((end, Some(value)));
        }
        if !text.get(end..)?.starts_with([' ', '-']) {
            return longest;
        }
        end += 1;
    }
}

fn format_words(value: u64) -> String {
    let name = |names: &[&str], index: u64| names.get(index as usize).copied().unwrap_or("").to_owned();
    let (head, separator, rest) = match value {
        0..20 => return name(&SMALL_NUMBERS, value),
        20..100 => (name(&TENS, value / 10 - 2), '-', value % 10),
        100..1000 => (format_words(value / 100) + " hundred", ' ', value % 100),
        _ => (format_words(value / 1000) + " thousand", ' ', value % 1000),
    };
    if rest == 0 { head } else { format!("{head}{separator}{}", format_words(rest)) }
}

fn format_grouped(value: u64) -> String {
    if value < 1000 { value.to_string() } else { format!("{},{:03}", format_grouped(value / 1000), value % 1000) }
}
