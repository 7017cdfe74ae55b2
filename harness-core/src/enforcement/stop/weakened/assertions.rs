//! Extracts the assertions and the table rows of a function.

use std::collections::HashSet;
use std::ops::Range;

use super::language::{Syntax, contains_word};
use super::outline::{Definition, Outline};
use super::reachability::{Branch, Suppression, find_regions, find_statement_end, parse_branch};
use super::strength::{Strength, classify_call, classify_condition};
use super::tokens::{Kind, Tokens};

const ASSERTION_PREFIXES: [&str; 5] = ["assert", "expect", "verify", "Assert", "Expect"];
/// Methods of an assertion receiver that assert nothing.
const OTHER_METHODS: &str =
    "test plan end after before beforeEach afterEach teardown skip todo log comment diagnostic New timeout";

#[derive(Clone, Debug)]
pub(super) struct Assertion {
    pub range: Range<usize>,
    pub line: u32,
    pub hash: u64,
    pub strength: Strength,
    /// Whether `range` is the condition under which the test fails.
    pub is_inverted: bool,
    /// Why the assertion may have no effect, and the line of the cause.
    pub suppression: Option<(Suppression, u32)>,
}

impl Assertion {
    /// Whether the assertion can fail its test.
    pub(super) fn is_effective(&self) -> bool {
        self.strength != Strength::Trivial && self.suppression.is_none_or(|(kind, _)| kind < Suppression::Swallowed)
    }
}

impl Outline<'_> {
    /// Returns the assertions in `body`, in order. A call of one of `helpers` is an assertion.
    pub(super) fn find_assertions(&self, body: Range<usize>, helpers: &HashSet<&str>) -> Vec<Assertion> {
        let tokens = &self.tokens;
        let parse = |index: usize| {
            let (range, strength) = self.parse_assertion(index, helpers)?;
            let (line, hash) = (tokens.line(range.start), tokens.hash_range(range.clone()));
            Some((
                index,
                Assertion { is_inverted: range.start < index, range, line, hash, strength, suppression: None },
            ))
        };
        let mut found: Vec<_> =
            body.clone().filter(|index| tokens.has_kind(*index, Kind::Word)).filter_map(parse).collect();
        let has_assertion = |range: Range<usize>| {
            found
                .get(found.partition_point(|(index, _)| *index < range.start))
                .is_some_and(|(index, _)| *index < range.end)
        };
        let mut regions = find_regions(self, body, &has_assertion);
        regions.sort_by_key(|region| std::cmp::Reverse(region.range.start));
        let mut open_regions = Vec::new();
        found.sort_by_key(|(_, assertion)| assertion.range.start);
        for (_, assertion) in &mut found {
            let start = assertion.range.start;
            open_regions.extend(std::iter::from_fn(|| regions.pop_if(|region| region.range.start <= start)));
            open_regions.retain(|region| start < region.range.end);
            assertion.suppression = open_regions.iter().map(|region| (region.suppression, region.line)).max();
        }
        found.into_iter().map(|(_, assertion)| assertion).collect()
    }

    fn parse_assertion(&self, index: usize, helpers: &HashSet<&str>) -> Option<(Range<usize>, Strength)> {
        let (tokens, language) = (&self.tokens, self.language);
        let name = tokens.text(index);
        if name == "assert" && matches!(language.syntax, Syntax::Python | Syntax::Java) {
            let end = tokens.iter_following(index).find(|next| contains_word("; ,", tokens.text(*next)))?;
            return Some((index..end, classify_condition(tokens, index + 1..end, false)));
        }
        let is_method = matches!(tokens.text_before(index, 1), "." | "?.");
        let receiver = if is_method { tokens.text_before(index, 2) } else { "" };
        let open = find_arguments(tokens, index);
        let is_property_chain =
            (name == "should" && is_method) || (name == "expect" && tokens.text(index + 2) == "soft");
        if (open.is_none() && !is_property_chain)
            || contains_word(language.definition_keywords, tokens.text_before(index, 1))
        {
            return None;
        }
        let arguments = open.map_or(0..0, |open| tokens.get_contents(open));
        let is_go = language.syntax == Syntax::Go;
        if contains_word(language.failure_calls, name) && (!is_go || contains_word("t b tb f", receiver)) {
            return Some(match self.find_enclosing_branch(index) {
                Some(Branch { condition, .. }) => (condition.clone(), classify_condition(tokens, condition, true)),
                None => (index..index + 1, Strength::Unknown),
            });
        }
        let is_library_call = self.is_assertion_name(name, is_method)
            || (contains_word(language.assertion_receivers, receiver) && !contains_word(OTHER_METHODS, name));
        let passes_test_handle = is_go
            && tokens
                .split_range(arguments.clone(), &[","])
                .iter()
                .any(|argument| argument.len() == 1 && tokens.text(argument.start) == "t");
        if !is_library_call && !passes_test_handle && !helpers.contains(name) {
            return None;
        }
        let mut end = open.map_or(index + 1, |open| tokens.skip_group(open));
        while tokens.text(end) == "."
            && tokens.has_kind(end + 1, Kind::Word)
            && !self.is_assertion_name(tokens.text(end + 1), true)
        {
            end = find_arguments(tokens, end + 1).map_or(end + 2, |open| tokens.skip_group(open));
        }
        let is_classifiable = is_library_call && !helpers.contains(name) && name != "should";
        Some((index..end, if is_classifiable { classify_call(tokens, index..end) } else { Strength::Unknown }))
    }

    fn is_assertion_name(&self, name: &str, is_method: bool) -> bool {
        // `Result::expect` is as often setup as it is a check.
        let is_unwrap = self.language.syntax == Syntax::Rust && name == "expect" && is_method;
        let has_prefix = |prefix: &&str| name.trim_start_matches('_').starts_with(prefix);
        let is_chained_matcher = self.language.syntax == Syntax::JavaScript && is_method && name != "should";
        // `assertAll` only groups the assertions in its arguments.
        (ASSERTION_PREFIXES.iter().any(has_prefix)
            && !is_unwrap
            && name != "assertAll"
            && !name.starts_with("expected"))
            || (contains_word(self.language.assertion_calls, name) && !is_chained_matcher)
    }

    /// Returns the `if` statement whose block directly contains the token at `index`.
    fn find_enclosing_branch(&self, index: usize) -> Option<Branch> {
        let tokens = &self.tokens;
        let keyword = tokens
            .iter_preceding(tokens.parent(index)?)
            .find(|previous| contains_word("if elif", tokens.text(*previous)))?;
        parse_branch(tokens, self.language.syntax, keyword).filter(|branch| branch.body.contains(&index))
    }

    /// Returns the rows of the tables of cases in `definition`.
    pub(super) fn find_table_rows(&self, definition: &Definition<'_>) -> Vec<Range<usize>> {
        let tokens = &self.tokens;
        let is_go = self.language.syntax == Syntax::Go;
        let find_rows = |index: usize| {
            if self.language.syntax == Syntax::Rust && contains_word("case test_case", tokens.text(index)) {
                return Some(vec![tokens.get_contents(index + 1)]);
            }
            if !contains_word(self.language.table_keywords, tokens.text(index)) {
                return None;
            }
            let open = match is_go {
                true => Some(tokens.skip_group(index + 1))
                    .filter(|open| tokens.text(*open) == "{" && tokens.text_before(index, 1) == "]"),
                false => tokens
                    .iter_top_level(tokens.get_contents(index + 1))
                    .find(|open| contains_word("[ {", tokens.text(*open))),
            };
            Some(tokens.split_range(tokens.get_contents(open?), &[","]))
        };
        let range = if is_go { definition.body.clone() } else { definition.header.clone() };
        let lists = definition.body.clone().filter_map(|index| find_case_list(tokens, index));
        let list_rows = lists.map(|open| tokens.split_range(tokens.get_contents(open), &[","]));
        range.filter_map(find_rows).chain(list_rows).flatten().collect()
    }
}

/// Returns the opening bracket of the literal list that the token at `index` names as test cases, or iterates over.
fn find_case_list(tokens: &Tokens<'_>, index: usize) -> Option<usize> {
    let open = match (tokens.text(index), tokens.text(index + 1)) {
        ("in" | "of", "[" | "(") => {
            tokens.iter_preceding(index).take(6).find(|previous| contains_word("for const", tokens.text(*previous)))?;
            index + 1
        }
        ("cases" | "tests" | "testCases" | "test_cases" | "testcases", "=" | ":=") => {
            tokens.iter_preceding(find_statement_end(tokens, index)).next()?
        }
        _ => return None,
    };
    let is_list = contains_word("[ {", tokens.text(open)) || (open == index + 1 && tokens.text(open) == "(");
    is_list.then_some(open)
}

/// Returns the opening bracket of the arguments, if the word at `index` is called.
fn find_arguments(tokens: &Tokens<'_>, index: usize) -> Option<usize> {
    match (tokens.text(index + 1), tokens.text(index + 2)) {
        ("(", _) => Some(index + 1),
        ("!", "(" | "[" | "{") => Some(index + 2),
        // Type arguments.
        ("<", _) | ("::", "<") => {
            let open = tokens.iter_following(index).take(24).find(|next| tokens.text(*next) == "(")?;
            (tokens.text_before(open, 1) == ">").then_some(open)
        }
        _ => None,
    }
}
