//! The test code on one side of a change.

use std::collections::{HashMap, HashSet};

use super::assertions::Assertion;
use super::outline::{Definition, Outline, Role};
use super::skips::Skip;
use super::strength::Strength;

/// Code that has a smaller share of the distinctive terms of a test is not a version of that test.
pub(super) const MIN_KEPT_PERCENT: usize = 35;

/// A test or a helper function.
pub(super) struct Function<'a> {
    pub outline: &'a Outline<'a>,
    pub definition: &'a Definition<'a>,
    /// The names of the function and the groups around it.
    pub scope_names: Vec<&'a str>,
    pub body_hash: u64,
    /// The hash of the header and the body.
    pub hash: u64,
    /// The markers of the function, its groups and its file.
    pub skips: Vec<Skip<'a>>,
}

impl Function<'_> {
    pub(super) fn is_test(&self) -> bool {
        self.definition.role == Role::Test
    }

    /// Returns the hashes of the words and literals of the function.
    pub(super) fn collect_terms(&self) -> HashSet<u64> {
        self.outline.tokens.iter_terms(self.definition.range()).map(|token| token.hash).collect()
    }
}

pub(super) struct Suite<'a> {
    pub outlines: &'a [Outline<'a>],
    pub functions: Vec<Function<'a>>,
    /// The names of the helper functions that contain an assertion.
    helpers: HashSet<&'a str>,
    /// How often each word and literal occurs in the test code.
    term_counts: HashMap<u64, usize>,
}

impl<'a> Suite<'a> {
    pub(super) fn new(outlines: &'a [Outline<'a>]) -> Self {
        let mut suite = Self { outlines, functions: Vec::new(), helpers: HashSet::new(), term_counts: HashMap::new() };
        for outline in outlines {
            let tokens = &outline.tokens;
            for token in outline.test_ranges.iter().flat_map(|range| tokens.iter_terms(range.clone())) {
                *suite.term_counts.entry(token.hash).or_default() += 1;
            }
            let file_skips = outline.find_skips(None);
            let mut skips_by_index: Vec<Vec<Skip<'a>>> = Vec::new();
            for definition in &outline.definitions {
                let mut skips = outline.find_skips(Some(definition));
                skips.extend(definition.parent.and_then(|parent| skips_by_index.get(parent)).unwrap_or(&file_skips));
                skips_by_index.push(skips.clone());
                if definition.role != Role::Group {
                    let scope_names = outline.iter_scopes(definition).map(|scope| scope.name).collect();
                    let (body_hash, hash) =
                        (tokens.hash_range(definition.body.clone()), tokens.hash_range(definition.range()));
                    suite.functions.push(Function { outline, definition, scope_names, body_hash, hash, skips });
                }
            }
        }
        // The second pass finds the helpers that only call other helpers.
        for _ in 0..2 {
            let is_new_helper = |function: &&Function<'a>| {
                !function.is_test()
                    && !suite.helpers.contains(function.definition.name)
                    && !suite.find_assertions(function).is_empty()
            };
            let names: Vec<_> =
                suite.functions.iter().filter(is_new_helper).map(|function| function.definition.name).collect();
            suite.helpers.extend(names);
        }
        suite
    }

    pub(super) fn find_assertions(&self, function: &Function<'_>) -> Vec<Assertion> {
        let mut assertions = function.outline.find_assertions(function.definition.body.clone(), &self.helpers);
        let is_test = function.is_test();
        // An unconditional failure in a helper, such as a stub that panics, checks nothing.
        assertions.retain(|assertion| is_test || assertion.range.len() > 1 || assertion.strength != Strength::Unknown);
        // An assertion that directly repeats the previous one adds nothing.
        assertions.dedup_by(|next, previous| next.hash == previous.hash && next.range.start <= previous.range.end + 1);
        assertions
    }

    /// Whether `function` is a test, or a helper whose name occurs outside its definition.
    pub(super) fn is_used(&self, function: &Function<'_>) -> bool {
        function.is_test() || self.count_occurrences(function.definition.name) > 1
    }

    /// Returns the percentage of the terms of `test` that are in `kept`. A term counts by the share of its occurrences
    /// that `test` has, so that the setup which all tests repeat does not make two of them alike.
    pub(super) fn measure_kept_terms(&self, test: &Function<'_>, kept: &HashSet<u64>) -> usize {
        let terms = test.outline.tokens.iter_terms(test.definition.body.clone());
        let (mut kept_weight, mut total_weight) = (1, 1);
        for token in terms {
            let weight = 10_000 / self.term_counts.get(&token.hash).copied().unwrap_or(1);
            total_weight += weight;
            kept_weight += if kept.contains(&token.hash) { weight } else { 0 };
        }
        kept_weight * 100 / total_weight
    }

    pub(super) fn count_occurrences(&self, word: &str) -> usize {
        self.term_counts.get(&xxhash_rust::xxh3::xxh3_64(word.as_bytes())).copied().unwrap_or(0)
    }
}

/// Splits the name of a test, in any letter case convention, into lowercase words.
pub(super) fn split_name(name: &str) -> HashSet<String> {
    let mut spaced = String::new();
    for (previous, character) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        spaced.extend((character.is_uppercase() && !previous.is_uppercase()).then_some(' '));
        spaced.extend(character.to_lowercase());
    }
    let words = spaced.split(|character: char| !character.is_alphanumeric());
    words.filter(|word| !matches!(*word, "" | "test" | "should" | "the" | "a")).map(String::from).collect()
}
