//! Pairs the functions on one side of a change with their versions on the other side.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use super::operands::Operands;
use super::suite::{Function, MIN_KEPT_PERCENT, Suite, split_name};

/// The limit on comparisons for pairing functions that were both renamed and edited.
const MAX_COMPARISONS: usize = 100_000;

/// The functions of two suites, paired where one is a version of the other.
pub(super) struct Pairing<'a> {
    pub pairs: Vec<(&'a Function<'a>, &'a Function<'a>)>,
    pub removed: Vec<&'a Function<'a>>,
    pub added: Vec<&'a Function<'a>>,
}

impl<'a> Pairing<'a> {
    pub(super) fn new(before: &'a Suite<'a>, after: &'a Suite<'a>) -> Self {
        let (removed, added) = (before.functions.iter().collect(), after.functions.iter().collect());
        let mut pairing = Self { pairs: Vec::new(), removed, added };
        pairing.pair_by_key(|function| (function.outline.path, &function.scope_names, function.hash));
        pairing.pair_by_key(|function| function.hash);
        pairing.pair_by_key(|function| (function.outline.path, function.definition.name, function.body_hash));
        pairing.pair_by_key(|function| function.body_hash);
        pairing.pair_by_key(|function| (function.outline.path, &function.scope_names));
        pairing.pair_by_key(|function| &function.scope_names);
        pairing.pair_by_similarity(before);
        pairing.pair_rewritten_tests(before, after);
        pairing.pair_strengthened_tests(before, after);
        pairing
    }

    fn pair_by_key<K: Hash + Eq>(&mut self, get_key: impl Fn(&'a Function<'a>) -> K) {
        let mut candidates: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (index, function) in self.added.iter().enumerate() {
            candidates.entry((function.is_test(), get_key(function))).or_default().push_back(index);
        }
        let find_match = |(index, function): (usize, &&'a Function<'a>)| {
            Some((index, candidates.get_mut(&(function.is_test(), get_key(function)))?.pop_front()?))
        };
        let matches: Vec<_> = self.removed.iter().enumerate().filter_map(find_match).collect();
        self.apply_matches(matches);
    }

    /// Pairs tests that share more than half of their terms, including distinctive ones, most similar first.
    fn pair_by_similarity(&mut self, before: &Suite<'_>) {
        if self.removed.len().saturating_mul(self.added.len()) > MAX_COMPARISONS {
            return;
        }
        let collect_terms = |functions: &[&Function<'_>]| -> Vec<_> {
            functions
                .iter()
                .enumerate()
                .filter(|(_, function)| function.is_test())
                .map(|(index, function)| (index, function.collect_terms()))
                .collect()
        };
        let added_terms = collect_terms(&self.added);
        let mut candidates = Vec::new();
        for (old_index, old_terms) in collect_terms(&self.removed) {
            for (new_index, new_terms) in &added_terms {
                let shared_count = old_terms.intersection(new_terms).count();
                let percent = shared_count * 100 / (old_terms.len() + new_terms.len() - shared_count).max(1);
                let is_similar = percent > 50
                    && self
                        .removed
                        .get(old_index)
                        .is_some_and(|old| before.measure_kept_terms(old, new_terms) >= MIN_KEPT_PERCENT);
                candidates.extend(is_similar.then_some((std::cmp::Reverse(percent), old_index, *new_index)));
            }
        }
        candidates.sort_unstable();
        self.apply_matches(candidates.into_iter().map(|(_, old_index, new_index)| (old_index, new_index)));
    }

    /// Pairs a test with one that has most of the words of its name, the same subject and as many assertions.
    fn pair_rewritten_tests(&mut self, before: &Suite<'_>, after: &Suite<'_>) {
        if self.removed.len().saturating_mul(self.added.len()) > MAX_COMPARISONS {
            return;
        }
        let summarize = |suite: &Suite<'_>, functions: &[&Function<'_>]| -> Vec<_> {
            let tests = functions.iter().enumerate().filter(|(_, function)| function.is_test());
            tests
                .map(|(index, test)| {
                    let count = suite.find_assertions(test).iter().filter(|assertion| assertion.is_effective()).count();
                    (index, split_name(test.definition.name), test.collect_terms(), count)
                })
                .collect()
        };
        let added = summarize(after, &self.added);
        let mut candidates = Vec::new();
        for (old_index, old_words, old_terms, old_count) in summarize(before, &self.removed) {
            for (new_index, new_words, new_terms, new_count) in &added {
                let name_percent = old_words.intersection(new_words).count() * 100 / old_words.len().max(1);
                let term_percent = old_terms.intersection(new_terms).count() * 100 / old_terms.len().max(1);
                let is_rewrite = name_percent >= 66 && term_percent >= 25 && *new_count >= old_count;
                // A test that kept its name is compared even if it has fewer assertions, which reports those.
                if is_rewrite || (old_words == *new_words && term_percent >= 25) {
                    candidates.push((std::cmp::Reverse(name_percent + term_percent), old_index, *new_index));
                }
            }
        }
        candidates.sort_unstable();
        self.apply_matches(candidates.into_iter().map(|(_, old_index, new_index)| (old_index, new_index)));
    }

    /// Pairs tests of one file whose bodies differ only in assertions that became exact.
    fn pair_strengthened_tests(&mut self, before: &Suite<'_>, after: &Suite<'_>) {
        if !(1..=MAX_COMPARISONS).contains(&self.removed.len().saturating_mul(self.added.len())) {
            return;
        }
        let split_tests = |suite: &Suite<'_>, functions: &[&'a Function<'a>]| -> Vec<_> {
            let tests = functions.iter().enumerate().filter(|(_, function)| function.is_test());
            tests.map(|(index, test)| (index, test.outline.path, split_body(suite, test))).collect()
        };
        let is_retained =
            |(old, new): (&Operands, &Operands)| old.assertion.hash == new.assertion.hash || new.is_exact_form_of(old);
        let added = split_tests(after, &self.added);
        let mut matches = Vec::new();
        for (old_index, old_path, (old_setup, old_assertions)) in split_tests(before, &self.removed) {
            for (new_index, new_path, (new_setup, new_assertions)) in &added {
                let is_strengthened = (old_path, &old_setup) == (*new_path, new_setup)
                    && (1..=new_assertions.len()).contains(&old_assertions.len())
                    && old_assertions.iter().zip(new_assertions).all(is_retained);
                matches.extend(is_strengthened.then_some((old_index, *new_index)));
            }
        }
        self.apply_matches(matches);
    }

    /// Pairs the functions at each pair of indexes, unless one of them is already paired.
    fn apply_matches(&mut self, matches: impl IntoIterator<Item = (usize, usize)>) {
        let mut removed: Vec<_> = self.removed.drain(..).map(Some).collect();
        let mut added: Vec<_> = self.added.drain(..).map(Some).collect();
        for (old_index, new_index) in matches {
            if let (Some(old @ Some(_)), Some(new @ Some(_))) = (removed.get_mut(old_index), added.get_mut(new_index)) {
                self.pairs.extend(old.take().zip(new.take()));
            }
        }
        self.removed.extend(removed.into_iter().flatten());
        self.added.extend(added.into_iter().flatten());
    }
}

/// Returns the hashes of the terms of `test` outside its assertions, and the assertions.
fn split_body(suite: &Suite<'_>, test: &Function<'_>) -> (Vec<u64>, Vec<Operands>) {
    let (assertions, body) = (suite.find_assertions(test), &test.definition.body);
    let (mut setup, mut start) = (Vec::new(), body.start);
    for range in assertions.iter().map(|assertion| assertion.range.clone()).chain(std::iter::once(body.end..body.end)) {
        setup.extend(test.outline.tokens.iter_terms(start..range.start).map(|token| token.hash));
        start = start.max(range.end);
    }
    (setup, assertions.into_iter().map(|assertion| Operands::new(test, assertion)).collect())
}
