//! Compares the tests before and after a change.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::marker_changes::{
    find_added_skip, find_discarded_panic, find_focused_tests, find_forced_success, find_loosened_panic,
    find_skipped_case, is_disabled,
};
use super::outline::Role;
use super::pairing::Pairing;
use super::suite::{Function, MIN_KEPT_PERCENT, Suite};
use super::tokens::Token;
use super::{Candidate, Weakening};

pub(super) struct Comparison<'a> {
    pub before: &'a Suite<'a>,
    pub after: &'a Suite<'a>,
    /// The hashes of the effective assertions and table rows that a function gained.
    pub gained_hashes: HashSet<u64>,
    /// The terms of the functions that were added or edited, and those that test code gained outside functions.
    edited_terms: HashSet<u64>,
    /// The terms that occur more often in a function, or outside functions, than before.
    gained_terms: HashSet<u64>,
}

pub(super) fn compare_suites<'a>(before: &'a Suite<'a>, after: &'a Suite<'a>) -> Vec<Candidate<'a>> {
    let pairing = Pairing::new(before, after);
    let comparison = Comparison::new(before, after, &pairing);
    let mut candidates = find_focused_tests(before, after);
    candidates.extend(find_forced_success(before, after));
    let added_names: HashSet<_> = pairing.added.iter().map(|new| (new.outline.path, &new.scope_names)).collect();
    for (old, new) in &pairing.pairs {
        if let Some(candidate) = find_added_skip(old, new) {
            // The test now has one version for each value of a `cfg` condition.
            let is_forked =
                candidate.condition.is_some() && added_names.contains(&(new.outline.path, &new.scope_names));
            candidates.extend((!is_forked).then_some(candidate));
        } else if old.hash != new.hash && !is_disabled(old) {
            candidates.extend(comparison.compare_assertions(old, new));
            candidates.extend(comparison.find_removed_rows(old, new));
            candidates.extend(find_skipped_case(old, new));
            candidates.extend(find_loosened_panic(old, new));
            candidates.extend(find_discarded_panic(old, new));
        }
    }
    let remaining_bodies: HashSet<u64> =
        after.functions.iter().filter(|function| after.is_used(function)).map(|function| function.body_hash).collect();
    let remaining_names: HashSet<_> = after
        .functions
        .iter()
        .filter(|function| function.is_test())
        .map(|function| (function.outline.path, &function.scope_names))
        .collect();
    let undiscovered: HashMap<u64, &Function<'_>> =
        pairing.added.iter().map(|function| (function.body_hash, *function)).collect();
    for old in
        pairing.removed.iter().filter(|old| old.is_test() && !is_disabled(old) && !old.definition.body.is_empty())
    {
        let has_duplicate = remaining_bodies.contains(&old.body_hash)
            || remaining_names.contains(&(old.outline.path, &old.scope_names));
        let helper = undiscovered.get(&old.body_hash).filter(|new| !new.is_test());
        // A test that is named after its subject has no caller merely because that name occurs.
        let name = old.definition.name;
        let is_uncalled = helper.is_some_and(|new| new.definition.name == name)
            && after.count_occurrences(name) <= before.count_occurrences(name);
        if has_duplicate && !is_uncalled {
            continue;
        }
        if let Some(new) = helper {
            candidates.push(build_candidate(new, new.definition.line, "is no longer discovered as a test"));
        } else if before.measure_kept_terms(old, &comparison.edited_terms) < MIN_KEPT_PERCENT
            || !comparison.is_preserved(old, old.definition.range())
        {
            let candidate = build_candidate(old, old.definition.line, "was removed or commented out");
            let candidate = candidate.unless_subject_removed(old, old.definition.range());
            candidates.push(candidate.unless_subject_removed(old, old.outline.get_group_preamble(old.definition)));
        }
    }
    candidates
}

pub(super) fn build_candidate<'a>(function: &Function<'_>, line: u32, problem: &str) -> Candidate<'a> {
    let key = format!("{}:{problem}", function.scope_names.join("/"));
    let name: String = function
        .definition
        .name
        .chars()
        .take(80)
        .map(|character| if character.is_control() { ' ' } else { character })
        .collect();
    Weakening::new(function.outline.path, line, format!("`{name}` {problem}"), &key).into()
}

impl<'a> Comparison<'a> {
    fn new(before: &'a Suite<'a>, after: &'a Suite<'a>, pairing: &Pairing<'a>) -> Self {
        let mut comparison = Self {
            before,
            after,
            gained_hashes: HashSet::new(),
            edited_terms: HashSet::new(),
            gained_terms: HashSet::new(),
        };
        let edited =
            pairing.pairs.iter().filter(|(old, new)| old.hash != new.hash).map(|(old, new)| (Some(*old), *new));
        let added = pairing.added.iter().filter(|new| after.is_used(new)).map(|new| (None, *new));
        for (old, new) in edited.chain(added) {
            let list_hashes = |suite: &Suite<'_>, function: &Function<'_>| -> Vec<u64> {
                let rows = function
                    .outline
                    .find_table_rows(function.definition)
                    .into_iter()
                    .map(|row| function.outline.tokens.hash_range(row));
                let assertions =
                    suite.find_assertions(function).into_iter().filter(|assertion| assertion.is_effective());
                assertions.map(|assertion| assertion.hash).chain(rows).collect()
            };
            let list_terms = |function: &Function<'_>| -> Vec<u64> {
                function.outline.tokens.iter_terms(function.definition.range()).map(|token| token.hash).collect()
            };
            let old_hashes = old.map(|old| list_hashes(before, old)).unwrap_or_default();
            comparison.gained_hashes.extend(subtract_multiset(list_hashes(after, new), old_hashes, |hash| *hash));
            comparison.gained_terms.extend(subtract_multiset(
                list_terms(new),
                old.map(list_terms).unwrap_or_default(),
                |hash| *hash,
            ));
            comparison.edited_terms.extend(list_terms(new));
        }
        let shared_data =
            subtract_multiset(list_terms_outside_functions(after), list_terms_outside_functions(before), |hash| *hash);
        comparison.gained_terms.extend(&shared_data);
        comparison.edited_terms.extend(shared_data);
        comparison
    }

    /// Whether the code in `range` of `old` is now part of other test code, as after a merge or a parametrization.
    pub(super) fn is_preserved(&self, old: &Function<'_>, range: Range<usize>) -> bool {
        let terms: HashMap<u64, &Token<'_>> =
            old.outline.tokens.iter_terms(range).map(|token| (token.hash, token)).collect();
        let has_share = |set: &HashSet<u64>, is_literal: bool, min_percent: usize| {
            let selected = terms.values().filter(|token| token.is_literal() == is_literal);
            selected.clone().filter(|token| set.contains(&token.hash)).count() * 100 >= selected.count() * min_percent
        };
        let has_literals = terms.values().any(|token| token.is_literal());
        let has_words = terms.values().any(|token| !token.is_literal());
        let is_name = |token: &Token<'_>| token.text.trim_matches(['"', '\'', '`']) == old.definition.name;
        let is_merged = terms.values().all(|token| is_name(token) || self.edited_terms.contains(&token.hash))
            && terms.keys().any(|hash| self.gained_terms.contains(hash));
        is_merged
            || (has_words && has_share(&self.gained_terms, false, 70))
            || (has_literals && has_share(&self.gained_terms, true, 50) && has_share(&self.edited_terms, false, 40))
    }

    fn find_removed_rows(&self, old: &'a Function<'a>, new: &Function<'_>) -> Option<Candidate<'a>> {
        let list_rows = |function: &Function<'_>| -> Vec<_> {
            let rows = function.outline.find_table_rows(function.definition).into_iter();
            rows.map(|row| (function.outline.tokens.hash_range(row.clone()), row)).collect()
        };
        let (old_rows, new_rows) = (list_rows(old), list_rows(new));
        let new_hashes: HashSet<u64> = new_rows.iter().map(|(hash, _)| *hash).collect();
        let is_deletion =
            !new_rows.is_empty() && subtract_multiset(new_rows, old_rows.clone(), |(hash, _)| *hash).is_empty();
        let is_lost = |(hash, row): &(u64, Range<usize>)| {
            !new_hashes.contains(hash) && !self.gained_hashes.contains(hash) && !self.is_preserved(old, row.clone())
        };
        let (_, row) = old_rows.into_iter().find(is_lost).filter(|_| is_deletion)?;
        Some(build_candidate(new, new.definition.line, "lost a test case").unless_subject_removed(old, row))
    }
}

fn list_terms_outside_functions(suite: &Suite<'_>) -> Vec<u64> {
    let mut terms = Vec::new();
    for outline in suite.outlines {
        for range in &outline.test_ranges {
            let functions = outline
                .definitions
                .iter()
                .filter(|definition| definition.role != Role::Group)
                .map(|definition| definition.range());
            let mut start = range.start;
            for function in functions
                .filter(|function| range.contains(&function.start))
                .chain(std::iter::once(range.end..range.end))
            {
                terms.extend(outline.tokens.iter_terms(start..function.start).map(|token| token.hash));
                start = start.max(function.end);
            }
        }
    }
    terms
}

/// Removes from `items` one item for each item of `others` that has the same key.
pub(super) fn subtract_multiset<T>(mut items: Vec<T>, others: Vec<T>, get_key: impl Fn(&T) -> u64) -> Vec<T> {
    let mut counts: HashMap<u64, usize> = HashMap::new();
    others.iter().for_each(|other| *counts.entry(get_key(other)).or_default() += 1);
    items.retain(|item| counts.get_mut(&get_key(item)).filter(|count| **count > 0).map(|count| *count -= 1).is_none());
    items
}
