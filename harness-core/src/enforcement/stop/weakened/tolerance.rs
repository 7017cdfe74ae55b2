//! Reads the tolerance of an approximate comparison.

use std::ops::Range;

use super::language::contains_word;
use super::tokens::Tokens;

/// Returns the difference that the assertion in `range` accepts, if a literal gives it.
pub(super) fn find_tolerance(tokens: &Tokens<'_>, mut range: Range<usize>) -> Option<f64> {
    let parse_number = |range: Range<usize>| {
        let text: String = tokens.slice(range).iter().map(|token| token.text).collect();
        text.trim_end_matches(['f', 'F', 'd', 'D']).parse::<f64>().ok()
    };
    let digits_to_tolerance = |digit_count: f64| 10f64.powf(-digit_count);
    range.find_map(|index| {
        let parse_argument = |position: usize| {
            parse_number(tokens.split_range(tokens.get_contents(index + 1), &[","]).get(position)?.clone())
        };
        let parse_value = || {
            let end = tokens.iter_following(index).find(|next| tokens.text(*next) == ",");
            parse_number(index + 2..end.or_else(|| Some(tokens.partner(tokens.parent(index)?)))?)
        };
        match (tokens.text(index), tokens.text(index + 1)) {
            (name, "=") if contains_word("abs rel delta epsilon atol rtol abs_tol rel_tol", name) => parse_value(),
            ("places" | "decimal", "=") => parse_value().map(digits_to_tolerance),
            ("toBeCloseTo", "(") => Some(digits_to_tolerance(parse_argument(1).unwrap_or(2.0))),
            ("within" | "offset", "(") if tokens.text_before(index, 1) != "." => parse_argument(0),
            // JUnit 4 takes a message first, in which case the third argument is a value.
            ("assertEquals" | "assertArrayEquals", "(") if !tokens.text(index + 2).starts_with('"') => {
                parse_argument(2)
            }
            ("InDelta" | "InEpsilon", "(") => parse_argument(3),
            _ => None,
        }
    })
}
