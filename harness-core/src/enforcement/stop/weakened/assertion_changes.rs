//! Compares the assertions of two versions of one function.

use std::collections::HashMap;

use super::Candidate;
use super::assertions::Assertion;
use super::comparison::{Comparison, build_candidate, subtract_multiset};
use super::language::contains_word;
use super::operands::{Operands, pair_assertions};
use super::reachability::Suppression;
use super::strength::Strength;
use super::suite::Function;
use super::tokens::{Kind, Token};

/// The limit on the changed assertions of one function that are paired with each other.
const MAX_PAIRED_ASSERTIONS: usize = 200;
/// Parts of the name of a function that is likely to assert. Its file may be unchanged, so its body is unknown.
const CHECK_NAME_PARTS: [&str; 11] =
    ["check", "valid", "ensure", "test", "compare", "must", "should", "match", "equal", "require", "unwrap"];

impl<'a> Comparison<'a> {
    pub(super) fn compare_assertions(&self, old: &'a Function<'a>, new: &Function<'_>) -> Vec<Candidate<'a>> {
        let (old_assertions, new_assertions) = (self.before.find_assertions(old), self.after.find_assertions(new));
        let is_empty = |function: &Function<'_>| {
            function
                .outline
                .tokens
                .iter_terms(function.definition.body.clone())
                .all(|token| token.kind == Kind::String || contains_word("pass return Ok", token.text))
        };
        if new.is_test() && is_empty(new) && !is_empty(old) && !self.is_preserved(old, old.definition.body.clone()) {
            return vec![build_candidate(new, new.definition.line, "was emptied")];
        }
        let get_hash = |assertion: &Assertion| assertion.hash;
        let mut lost = subtract_multiset(old_assertions.clone(), new_assertions.clone(), get_hash);
        let gained = subtract_multiset(new_assertions.clone(), old_assertions.clone(), get_hash);
        // A condition may replace a conditional skip.
        let is_otherwise_unchanged = lost.is_empty() && gained.is_empty() && new.skips.len() >= old.skips.len();
        let mut candidates: Vec<_> = find_suppressed(&old_assertions, &new_assertions, is_otherwise_unchanged)
            .map(|(line, problem)| build_candidate(new, line, problem))
            .into_iter()
            .collect();

        let old_ineffective_count = lost.iter().filter(|assertion| !assertion.is_effective()).count();
        lost.retain(|assertion| assertion.is_effective() && !self.gained_hashes.contains(&assertion.hash));
        let (gained, ineffective): (Vec<_>, Vec<_>) = gained.into_iter().partition(Assertion::is_effective);
        let to_operands = |function, assertions: Vec<Assertion>| -> Vec<_> {
            assertions
                .into_iter()
                .take(MAX_PAIRED_ASSERTIONS)
                .map(|assertion| Operands::new(function, assertion))
                .collect()
        };
        let has_repeated_assertion = lost
            .iter()
            .take(MAX_PAIRED_ASSERTIONS)
            .any(|lost| new_assertions.iter().any(|remaining| remaining.hash == lost.hash));
        let is_bounded = gained.len() <= MAX_PAIRED_ASSERTIONS;
        let (mut lost, mut gained) = (to_operands(old, lost), to_operands(new, gained));
        let pairs = pair_assertions(&mut lost, &mut gained);
        lost.retain(|lost| !pairs.iter().any(|(old, new)| new.is_merge_of(old, lost)));
        if !lost.is_empty() && ineffective.is_empty() {
            let remaining = to_operands(new, new_assertions.into_iter().filter(Assertion::is_effective).collect());
            lost.retain(|lost| !remaining.iter().any(|remaining| remaining.implies(lost)));
        }
        let is_opaque = |operands: &Operands| operands.assertion.strength == Strength::Unknown;
        // An additional or stronger assertion, or a helper function, may cover what the others lost.
        let is_compensated = !is_bounded
            || !gained.is_empty()
            || pairs.iter().any(|(old, new)| old.is_weaker_than(new) || (is_opaque(new) && !is_opaque(old)));
        let is_covered = |old: &Operands| gained.iter().any(|new| new.count_shared_terms(old) > 1);
        for (old_operands, new_operands) in
            pairs.iter().filter(|(old, new)| new.is_weaker_than(old) && !is_covered(old))
        {
            let candidate = build_candidate(new, new_operands.assertion.line, "has an assertion that was loosened");
            candidates.push(
                candidate
                    .with_identity_suffix(old_operands.assertion.hash)
                    .unless_symbol_removed(old, old_operands.assertion.range.clone()),
            );
        }
        if let Some(replacement) = ineffective.get(old_ineffective_count).filter(|_| lost.len() > gained.len()) {
            let candidate = build_candidate(new, replacement.line, "has an assertion that can no longer fail");
            candidates.push(candidate.with_identity_suffix(ineffective.len() as u64));
        } else if !is_compensated && !is_restructured(old, new, has_repeated_assertion || !pairs.is_empty()) {
            for Operands { assertion, .. } in
                lost.iter().filter(|lost| !self.is_preserved(old, lost.assertion.range.clone()))
            {
                let line = (new.definition.line + assertion.line.saturating_sub(old.definition.line))
                    .min(new.outline.tokens.line(new.definition.body.end.saturating_sub(1)));
                let mut candidate = build_candidate(new, line.max(new.definition.line), "lost an assertion");
                candidate =
                    candidate.with_identity_suffix(assertion.hash).unless_subject_removed(old, assertion.range.clone());
                candidates.push(candidate.unless_removed_code_has_subject(old, new));
            }
        }
        candidates
    }
}

/// Whether `new` may make the lost assertions in another way: in a function that it now calls, in a loop, or as a
/// helper that was rewritten.
fn is_restructured(old: &Function<'_>, new: &Function<'_>, has_similar_assertion: bool) -> bool {
    let count_loops = |function: &Function<'_>| {
        let tokens = function.outline.tokens.slice(function.definition.range()).iter();
        tokens
            .filter(|token| contains_word("for forEach each parametrize ParameterizedTest case test_case", token.text))
            .count()
    };
    let (tokens, old_terms) = (&new.outline.tokens, old.collect_terms());
    let is_new_check = |(index, token): (usize, &Token<'_>)| {
        tokens.text(index + 1) == "("
            && !old_terms.contains(&token.hash)
            && CHECK_NAME_PARTS.iter().any(|part| token.text.to_lowercase().contains(part))
    };
    new.definition.body.clone().zip(tokens.slice(new.definition.body.clone())).any(is_new_check)
        || (has_similar_assertion && count_loops(new) > count_loops(old))
        || (!new.is_test() && new.collect_terms().difference(&old_terms).count() > 2)
}

/// Finds an assertion that is unchanged but no longer has its effect, and returns the line of the cause.
fn find_suppressed(old: &[Assertion], new: &[Assertion], is_otherwise_unchanged: bool) -> Option<(u32, &'static str)> {
    let collect_least_suppressed = |assertions: &[Assertion]| {
        let mut by_hash: HashMap<u64, Vec<Option<Suppression>>> = HashMap::new();
        assertions.iter().for_each(|assertion| {
            by_hash.entry(assertion.hash).or_default().push(assertion.suppression.map(|(kind, _)| kind))
        });
        by_hash
    };
    let (old_by_hash, new_by_hash) = (collect_least_suppressed(old), collect_least_suppressed(new));
    new.iter().find_map(|assertion| {
        let (suppression, line) = assertion.suppression?;
        let threshold =
            if suppression < Suppression::Swallowed { Suppression::Conditional } else { Suppression::Swallowed };
        let count_active =
            |states: &Vec<Option<Suppression>>| states.iter().filter(|state| **state < Some(threshold)).count();
        if count_active(new_by_hash.get(&assertion.hash)?) >= count_active(old_by_hash.get(&assertion.hash)?) {
            return None;
        }
        let problem = match suppression {
            Suppression::Conditional | Suppression::ConditionalReturn if !is_otherwise_unchanged => return None,
            Suppression::Conditional => "now makes an assertion only under a condition",
            Suppression::ConditionalReturn | Suppression::EarlyReturn => "now returns before its assertions",
            Suppression::Swallowed => "now catches and ignores the failure of an assertion",
            Suppression::Unreachable => "has an assertion that can no longer run",
        };
        Some((line, problem))
    })
}
