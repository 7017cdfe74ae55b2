//! Compares two assertions of the same strength by the form of their conditions.

use std::ops::Range;

use super::assertions::Assertion;
use super::language::contains_word;
use super::reachability::find_statement_end;
use super::strength::Strength;
use super::tokens::{Kind, Token, Tokens};

pub(super) struct Condition {
    /// The number of operators that add a requirement.
    pub conjunction_count: usize,
    /// The number of operators that add an accepted outcome.
    pub disjunction_count: usize,
    /// The only numeric bound. A lower bound is negated, so that a greater value always accepts more.
    bound: Option<f64>,
    /// The strings that the subject must contain or match.
    patterns: Vec<String>,
    /// Whether the expected value is a variable that was just assigned from the subject.
    pub is_self_comparison: bool,
}

impl Condition {
    pub(super) fn new(tokens: &Tokens<'_>, assertion: &Assertion, is_exception: bool) -> Self {
        let range = assertion.range.clone();
        let outer = tokens.parent(range.start);
        let is_outermost = |index: &usize| {
            tokens.parent(*index) == outer || tokens.parent(*index).is_some_and(|open| tokens.parent(open) == outer)
        };
        let outermost: Vec<usize> = range.clone().filter(is_outermost).collect();
        let count = |list: &str| outermost.iter().filter(|index| contains_word(list, tokens.text(**index))).count();
        let is_inverted =
            assertion.is_inverted != (count("assertFalse False false toBeFalsy isFalse") > 0 && count("== is") == 0);
        let (conjunctions, disjunctions) = if is_inverted { ("|| or", "&& and") } else { ("&& and", "|| or") };
        let is_negation = |index: &&usize| match tokens.text(**index) {
            "!" => **index == range.start || !tokens.has_kind(**index - 1, Kind::Word),
            text => tokens.has_kind(**index, Kind::Word) && (text == "not" || text.contains("Not")),
        };
        let is_negated = is_inverted != outermost.iter().any(|index| is_negation(&index));
        let has_patterns = !is_negated && (is_exception || assertion.strength == Strength::Partial);
        let strings = tokens.iter_terms(range.clone()).filter(|token| has_patterns && token.kind == Kind::String);
        let mut bounds = outermost.iter().filter_map(|index| parse_bound(tokens, *index));
        let bound = bounds.next().filter(|_| bounds.next().is_none());
        Self {
            conjunction_count: count(conjunctions),
            disjunction_count: count(disjunctions),
            bound: bound.map(|bound| if is_negated { -bound } else { bound }),
            patterns: strings.map(|token| token.text.trim_matches(['"', '\'', '`', '/']).into()).collect(),
            is_self_comparison: assertion.strength == Strength::Exact && is_self_comparison(tokens, range),
        }
    }

    /// Whether `self` has a wider bound than `old`, or at most half of one of its patterns.
    pub(super) fn accepts_more_than(&self, old: &Self) -> bool {
        let is_shortened =
            |(new, old): (&String, &String)| new != old && 2 * new.len() <= old.len() && old.contains(new.as_str());
        self.bound.zip(old.bound).is_some_and(|(new, old)| new > old)
            || (self.patterns.len() == old.patterns.len() && self.patterns.iter().zip(&old.patterns).any(is_shortened))
    }
}

/// Parses the operator or matcher at `index` and its number. A lower bound is negated.
fn parse_bound(tokens: &Tokens<'_>, index: usize) -> Option<f64> {
    let name = tokens.text(index);
    let has_part = |parts: &str| parts.split(' ').any(|part| name.contains(part));
    let (is_upper, number) = match name {
        "<" | "<=" | ">" | ">=" => (name.starts_with('<'), index + 1),
        _ if tokens.text(index + 1) != "(" => return None,
        _ if has_part("Less Below below AtMost") => (true, tokens.partner(index + 1) - 1),
        _ if has_part("Greater Above above AtLeast") => (false, tokens.partner(index + 1) - 1),
        _ => return None,
    };
    let is_whole_operand = !contains_word("+ - * /", tokens.text(number + 1))
        && !contains_word("+ - * /", tokens.text_before(number, 1))
        && tokens.has_kind(number, Kind::Number);
    let value: f64 = tokens.text(number).replace('_', "").parse().ok().filter(|_| is_whole_operand)?;
    Some(if is_upper { value } else { -value })
}

/// Whether the assertion in `range` has both the variable and the value of the assignment directly before it.
fn is_self_comparison(tokens: &Tokens<'_>, range: Range<usize>) -> bool {
    let is_assignment = |index: &usize| contains_word("= :=", tokens.text(*index));
    let Some(operator) = tokens.iter_preceding(range.start).take(24).find(is_assignment) else { return false };
    let value = operator + 1..find_statement_end(tokens, operator + 1);
    let is_value = |window: &[Token<'_>]| {
        window.iter().map(|token| token.hash).eq(tokens.slice(value.clone()).iter().map(|token| token.hash))
    };
    (3..64).contains(&value.len())
        && range.start <= value.end + 3
        && tokens.slice(range.clone()).iter().any(|token| token.text == tokens.text_before(operator, 1))
        && tokens.slice(range).windows(value.len()).any(is_value)
}
