//! Classifies how much an assertion demands of its subject.

use std::ops::Range;

use super::language::contains_word;
use super::tokens::{Kind, Tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strength {
    /// It cannot fail.
    Trivial,
    /// It excludes one value: not null, not empty, not equal.
    Exclusion,
    /// It requires a value to be true or false.
    Boolean,
    /// It accepts a range of values: a substring, a bound, a type.
    Partial,
    Exact,
    /// A helper function or an unknown matcher. It is never weaker or stronger than another assertion.
    Unknown,
}

const EXACT_MATCHERS: &str = "equal equals eq eql equalto be is strictequal deepequal deepstrictequal same sameas \
    strictsame exactly equalvalues jsoneq arrayequals listequal dictequal containsexactly null none nil undefined \
    empty zero noerror iferror length lengthof size len calledwith calledoncewith calledonce calledtimes equalerror \
    matchsnapshot matchinlinesnapshot dataeq erroris";
const PARTIAL_MATCHERS: &str = "contain contains containequal in include includes match matches regex regexp \
    startswith endswith hasprefix hassuffix greater greaterthan greaterequal greaterorequal greaterthanorequal less \
    lessthan lessequal lessorequal lessthanorequal above below atleast atmost closeto almostequal indelta instance \
    instanceof type typeof matchobject property subset errorcontains erroras called search any some approx \
    success successful clienterror servererror";
const EXCLUSION_MATCHERS: &str = "defined ne exist exists error anything";
const BOOLEAN_MATCHERS: &str = "true false ok truthy falsy";
const EXCEPTION_MATCHERS: &str = "raises raisesregex warns throws throw throwerror rejects";
const WILDCARDS: &str = "any anything approx objectContaining arrayContaining stringContaining stringMatching";
const CONSTANTS: &str = "true True false False null None nil undefined not t";

/// Reduces a matcher such as `assertIsNotNone` or `toBeNull` to its base name, and returns whether it is negated.
fn normalize_matcher(name: &str) -> (String, bool) {
    let lowercase = name.replace('_', "").to_lowercase();
    let (mut base, mut is_negated) = (lowercase.as_str(), false);
    for prefix in ["debug", "prop", "assert", "to", "is", "does", "not", "be", "have", "has", "been"] {
        if is_known_matcher(base) {
            break;
        }
        if let Some(rest) = base.strip_prefix(prefix) {
            (base, is_negated) = (rest, is_negated || prefix == "not");
        }
    }
    (base.to_owned(), is_negated)
}

fn is_known_matcher(base: &str) -> bool {
    [EXACT_MATCHERS, PARTIAL_MATCHERS, EXCLUSION_MATCHERS, BOOLEAN_MATCHERS, EXCEPTION_MATCHERS]
        .iter()
        .any(|list| contains_word(list, base))
}

fn has_wildcard(tokens: &Tokens<'_>, mut range: Range<usize>) -> bool {
    range.any(|index| {
        tokens.text(index) == "ANY" || (tokens.text(index + 1) == "(" && contains_word(WILDCARDS, tokens.text(index)))
    })
}

fn is_constant(tokens: &Tokens<'_>, range: Range<usize>) -> bool {
    tokens.iter_terms(range).all(|token| match token.kind {
        Kind::String => !token.text.contains('{'),
        Kind::Word => contains_word(CONSTANTS, token.text),
        _ => true,
    })
}

/// Classifies the assertion call in `range`, which starts at its function name and includes chained matchers.
pub(super) fn classify_call(tokens: &Tokens<'_>, range: Range<usize>) -> Strength {
    let top_level: Vec<usize> = tokens.iter_top_level(range.clone()).collect();
    let mut names = top_level.iter().filter(|index| tokens.has_kind(**index, Kind::Word));
    let groups = top_level.iter().filter(|index| tokens.text(**index) == "(");
    let mut arguments: Vec<_> =
        groups.flat_map(|open| tokens.split_range(tokens.get_contents(*open), &[","])).collect();
    arguments.retain(|argument| argument.len() > 1 || tokens.text(argument.start) != "t");
    let is_chained = names.clone().nth(1).is_some();
    let has_not = names.clone().any(|index| tokens.text(*index) == "not");
    let name = names.next_back().map_or("", |index| tokens.text(*index));
    if tokens.text(range.start) == "verify" && is_chained {
        return classify_verification(tokens, range.start + 1);
    }
    let (matcher, is_negated) = normalize_matcher(name);
    let is_in = |list: &str| contains_word(list, &matcher);
    let is_method = tokens.text_before(range.start, 1) == ".";
    let Some(first) = arguments.first().cloned() else {
        return match matcher.as_str() {
            "called" => Strength::Exclusion,
            "calledonce" => Strength::Partial,
            _ => Strength::Unknown,
        };
    };
    if contains_word("expect assertThat", name) && !is_method && arguments.len() == 1 {
        return Strength::Trivial;
    }
    if is_in(EXCEPTION_MATCHERS) {
        let details = arguments.get(usize::from(is_chained)..).unwrap_or_default();
        return classify_exception(tokens, details);
    }
    if matcher.is_empty() || is_in(BOOLEAN_MATCHERS) {
        // JUnit 4 takes the message first.
        let condition =
            arguments.iter().find(|argument| argument.len() > 1 || !tokens.has_kind(argument.start, Kind::String));
        let is_inverted = (is_negated || has_not) != matcher.starts_with("fals");
        return classify_condition(tokens, condition.cloned().unwrap_or(first), is_inverted);
    }
    let is_mock = matcher.starts_with("called");
    if !is_known_matcher(&matcher) {
        return Strength::Unknown;
    }
    let is_tautology =
        arguments.get(1).is_some_and(|second| tokens.hash_range(second.clone()) == tokens.hash_range(first.clone()));
    if !is_mock && (is_tautology || arguments.iter().all(|argument| is_constant(tokens, argument.clone()))) {
        return Strength::Trivial;
    }
    let is_zero_bound = ["greater", "above"].iter().any(|prefix| matcher.starts_with(prefix))
        && arguments.last().is_some_and(|bound| tokens.text(bound.start) == "0");
    if ((is_negated || has_not) && !contains_word("contain include in match", &matcher))
        || is_in(EXCLUSION_MATCHERS)
        || is_zero_bound
    {
        // `not.toHaveBeenCalled()` and `not.toBeDefined()` accept one outcome only.
        let is_single_outcome = (is_negated || has_not) && (is_mock || is_in(EXCLUSION_MATCHERS));
        return if is_single_outcome { Strength::Exact } else { Strength::Exclusion };
    }
    if is_in(PARTIAL_MATCHERS) || has_wildcard(tokens, range) { Strength::Partial } else { Strength::Exact }
}

/// Classifies Mockito's `verify(mock, mode)`, whose arguments start at `open`, by its mode.
fn classify_verification(tokens: &Tokens<'_>, open: usize) -> Strength {
    let mode = tokens.get_contents(open).find(|index| contains_word("atLeast atLeastOnce atMost", tokens.text(*index)));
    match mode {
        Some(index) if tokens.text(index) == "atLeast" && tokens.text(index + 2) == "0" => Strength::Trivial,
        Some(_) => Strength::Partial,
        None => Strength::Exact,
    }
}

/// A message is exact, a specific type is partial, and anything else accepts every exception.
fn classify_exception(tokens: &Tokens<'_>, arguments: &[Range<usize>]) -> Strength {
    let is_callback = |argument: &Range<usize>| tokens.find_text(argument.clone(), "-> => function lambda").is_some();
    let classify_argument = |argument: &Range<usize>| match tokens.text(argument.start) {
        "Exception" | "BaseException" | "Throwable" | "Error" | "RuntimeException" => Strength::Exclusion,
        "match" | "{" => Strength::Exact,
        _ if tokens.has_kind(argument.start, Kind::String) => Strength::Exact,
        _ => Strength::Partial,
    };
    arguments
        .iter()
        .filter(|argument| !is_callback(argument))
        .map(classify_argument)
        .max()
        .unwrap_or(Strength::Exclusion)
}

/// Classifies the requirement that the expression in `range` is true, or false if `is_inverted`.
pub(super) fn classify_condition(tokens: &Tokens<'_>, mut range: Range<usize>, mut is_inverted: bool) -> Strength {
    if tokens.text(range.start) == "(" && tokens.skip_group(range.start) == range.end {
        range = tokens.get_contents(range.start);
    }
    for (separators, is_disjunction) in [(["or", "||"], true), (["and", "&&"], false)] {
        let parts = tokens.split_range(range.clone(), &separators);
        if parts.len() > 1 {
            let strengths = parts.into_iter().map(|part| classify_condition(tokens, part, is_inverted));
            let combined = match is_disjunction != is_inverted {
                true => strengths.min().map(|weakest| weakest.min(Strength::Partial)),
                false => strengths.max(),
            };
            return combined.unwrap_or(Strength::Unknown);
        }
    }
    while matches!(tokens.text(range.start), "not" | "!") && range.len() > 1 {
        (range.start, is_inverted) = (range.start + 1, !is_inverted);
    }
    let operators = "== === != !== is in < > <= >= instanceof";
    let is_operator = |index: &usize| contains_word(operators, tokens.text(*index));
    let find_operator =
        |list: &str| tokens.iter_top_level(range.clone()).find(|index| contains_word(list, tokens.text(*index)));
    let operator = find_operator("== === != !==").or_else(|| tokens.iter_top_level(range.clone()).find(is_operator));
    if is_constant(tokens, range.clone()) {
        let always_fails =
            operator.is_none() && contains_word("false False 0", tokens.text(range.start)) != is_inverted;
        return if always_fails { Strength::Unknown } else { Strength::Trivial };
    }
    let Some(operator) = operator else { return classify_predicate(tokens, range, is_inverted) };
    let (left, right) = (range.start..operator, operator + 1..range.end);
    let is_negated = is_inverted != (tokens.text(operator).starts_with('!') || tokens.text(operator + 1) == "not");
    let is_against = |list: &str| right.len() == 1 && contains_word(list, tokens.text(right.start));
    match tokens.text(operator) {
        _ if tokens.hash_range(left) == tokens.hash_range(right.clone()) => Strength::Trivial,
        "==" | "===" | "!=" | "!==" | "is" if is_negated => Strength::Exclusion,
        "==" | "===" | "!=" | "!==" | "is" if !has_wildcard(tokens, range.clone()) => Strength::Exact,
        "<" | ">" | "<=" | ">=" if is_against("0") => Strength::Exclusion,
        _ => Strength::Partial,
    }
}

/// Classifies a condition without an operator by the last function that it calls.
fn classify_predicate(tokens: &Tokens<'_>, range: Range<usize>, is_inverted: bool) -> Strength {
    let last = range.end.saturating_sub(1);
    if tokens.text(last) != ")" {
        return Strength::Boolean;
    }
    let open = tokens.partner(last);
    if tokens.text_before(open, 2) == "matches" {
        return classify_pattern(tokens, tokens.get_contents(open));
    }
    let (matcher, is_negated) = normalize_matcher(tokens.text_before(open, 1));
    let is_reflexive = open == range.start + 3
        && tokens.hash_range(range.start..range.start + 1) == tokens.hash_range(tokens.get_contents(open));
    match (contains_word(EXACT_MATCHERS, &matcher), is_inverted != is_negated) {
        (true, false) if is_reflexive => Strength::Trivial,
        (true, false) if matcher == "none" => Strength::Unknown,
        (true, false) => Strength::Exact,
        (true, true) => Strength::Exclusion,
        _ if contains_word("some ok err", &matcher) => Strength::Exclusion,
        _ if contains_word(PARTIAL_MATCHERS, &matcher) => Strength::Partial,
        _ => Strength::Unknown,
    }
}

/// Classifies the `arguments` of Rust's `matches!` by the wildcards of the pattern.
fn classify_pattern(tokens: &Tokens<'_>, arguments: Range<usize>) -> Strength {
    let Some(pattern) = tokens.split_range(arguments, &[","]).into_iter().nth(1) else { return Strength::Unknown };
    match tokens.slice(pattern).iter().map(|token| token.text).collect::<Vec<_>>().as_slice() {
        ["_"] => Strength::Trivial,
        ["Some" | "Ok" | "Err", "(", "_", ")"] => Strength::Exclusion,
        texts if texts.contains(&"if") => Strength::Unknown,
        texts if texts.iter().any(|text| contains_word("_ . |", text)) => Strength::Partial,
        _ => Strength::Exact,
    }
}
