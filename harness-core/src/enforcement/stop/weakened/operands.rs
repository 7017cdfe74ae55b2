//! Relates two assertions by the terms of their operands.

use std::collections::HashSet;
use std::ops::Range;

use super::assertions::Assertion;
use super::conditions::Condition;
use super::language::{Syntax, contains_word};
use super::strength::Strength;
use super::suite::Function;
use super::tokens::{Kind, Tokens};
use super::tolerance::find_tolerance;

/// A tolerance up to this only absorbs floating-point rounding.
const ROUNDING_TOLERANCE: f64 = 1e-4;
const SIZE_WORDS: &str = "len length size count toHaveLength hasSize Len";

/// A changed assertion, with the terms of its operands.
pub(super) struct Operands {
    pub assertion: Assertion,
    words: HashSet<u64>,
    literals: HashSet<u64>,
    /// The text of each literal, without quotes.
    literal_texts: Vec<String>,
    /// The words of each compared expression. If `is_size`, those of the expressions whose size is checked.
    subjects: Vec<HashSet<u64>>,
    /// Whether it checks the size of its subject.
    is_size: bool,
    /// Whether it compares with a value for which a truth test is equivalent, such as `false` or `0`.
    is_boolean: bool,
    /// Whether it expects an exception. That is a different behavior from a value, not a weaker form of it.
    is_exception: bool,
    has_object_literal: bool,
    tolerance: Option<f64>,
    condition: Condition,
}

impl Operands {
    pub(super) fn new(function: &Function<'_>, assertion: Assertion) -> Self {
        let (tokens, range) = (&function.outline.tokens, assertion.range.clone());
        let is_statement = function.outline.language.syntax == Syntax::Python && tokens.text(range.start) == "assert";
        let is_call = matches!(tokens.text(range.start + 1), "(" | "!")
            && !is_statement
            && tokens.text_before(range.start, 1) != "if";
        let matchers: HashSet<usize> = tokens.iter_top_level(range.clone()).filter(|_| is_call).collect();
        let (mut words, mut literals) = (HashSet::new(), HashSet::new());
        for (index, token) in range.clone().zip(tokens.slice(range.clone())) {
            if token.is_literal() {
                literals.insert(token.hash);
            } else if token.kind == Kind::Word
                && !matchers.contains(&index)
                && !contains_word("assert t self is not in None nil null", token.text)
            {
                words.insert(token.hash);
            }
        }
        let is_size = tokens.find_text(range.clone(), SIZE_WORDS).is_some();
        let subjects = list_subjects(tokens, range.clone(), &words);
        let literal_texts = tokens
            .iter_terms(range.clone())
            .filter(|token| token.is_literal())
            .map(|token| token.text.trim_matches(['"', '\'', '`', '/']).to_owned())
            .collect();
        let is_exception = tokens
            .iter_top_level(range.clone())
            .any(|index| ["hrow", "aises", "rejects"].iter().any(|part| tokens.text(index).contains(part)));
        let has_object_literal = tokens.find_text(range.clone(), "{").is_some();
        let has_empty_list = range.clone().any(|index| {
            tokens.text(index) == "[" && tokens.text(index + 1) == "]" && tokens.text_before(index, 1) == "=="
        });
        let is_boolean = has_empty_list
            || tokens
                .find_text(range, "true True false False None null nil undefined 0 \"\" '' toBeNull toBeUndefined")
                .is_some();
        let tolerance = find_tolerance(tokens, assertion.range.clone());
        let condition = Condition::new(tokens, &assertion, is_exception);
        Self {
            assertion,
            words,
            literals,
            literal_texts,
            subjects,
            is_size,
            is_boolean,
            is_exception,
            has_object_literal,
            tolerance,
            condition,
        }
    }

    pub(super) fn count_shared_terms(&self, other: &Self) -> usize {
        2 * self.words.intersection(&other.words).count() + self.literals.intersection(&other.literals).count()
    }

    fn includes_terms(&self, other: &Self) -> bool {
        self.words.is_superset(&other.words) && self.literals.is_superset(&other.literals)
    }

    /// Whether `self`, which replaced `old`, also makes the assertion `lost`.
    pub(super) fn is_merge_of(&self, old: &Self, lost: &Self) -> bool {
        let is_conjunction = self.includes_terms(lost)
            && self.includes_terms(old)
            && self.assertion.range.len() > old.assertion.range.len() + 2;
        // One comparison of a whole object replaces those of its fields.
        let is_whole_object = self.assertion.strength == Strength::Exact
            && self.has_object_literal
            && !old.has_object_literal
            && !self.words.is_disjoint(&lost.words)
            && self.count_shared_terms(lost) > 2
            && lost.literals.is_subset(&self.literals);
        is_conjunction || is_whole_object
    }

    /// Whether `self` requires an exact value of a subject that `lost` only required to be present.
    pub(super) fn implies(&self, lost: &Self) -> bool {
        self.assertion.strength == Strength::Exact
            && !self.is_boolean
            && matches!(lost.assertion.strength, Strength::Exclusion | Strength::Boolean)
            && !lost.is_exception
            && !lost.words.is_empty()
            && self.includes_terms(lost)
    }

    /// Whether `self` requires an exact value of the expression that `old` only matched with a pattern or a bound.
    pub(super) fn is_exact_form_of(&self, old: &Self) -> bool {
        let is_retained = |text: &String| text == "0" || self.literal_texts.iter().any(|new| new.contains(text));
        self.assertion.strength == Strength::Exact
            && old.assertion.strength < Strength::Exact
            && self.is_exception == old.is_exception
            && !self.is_boolean
            && !self.words.is_empty()
            && self.words.is_subset(&old.words)
            // The additional word is the predicate, such as `startsWith`.
            && old.words.len() <= self.words.len() + usize::from(old.assertion.strength == Strength::Partial)
            && old.literal_texts.iter().all(is_retained)
    }

    /// Whether `self` checks only the size of an expression whose value `old` compared.
    fn is_size_check_of(&self, old: &Self) -> bool {
        let only_adds_size = old.words.is_subset(&self.words) && self.words.len() <= old.words.len() + 1;
        let replaces_expected_value = self.subjects.iter().any(|subject| old.subjects.contains(subject))
            && (old.literals.is_empty() || !old.literals.is_subset(&self.literals));
        self.is_size && !old.is_size && !self.is_boolean && (only_adds_size || replaces_expected_value)
    }

    fn has_weaker_condition_than(&self, old: &Self) -> bool {
        let (new_form, old_form) = (&self.condition, &old.condition);
        let has_fewer_requirements = new_form.conjunction_count < old_form.conjunction_count
            && new_form.disjunction_count >= old_form.disjunction_count
            && self.assertion.strength <= old.assertion.strength
            && old.includes_terms(self);
        let has_more_outcomes = new_form.disjunction_count > old_form.disjunction_count
            && new_form.conjunction_count <= old_form.conjunction_count
            && self.assertion.strength <= old.assertion.strength;
        has_fewer_requirements
            || has_more_outcomes
            || (self.words == old.words && new_form.accepts_more_than(old_form))
            || (new_form.is_self_comparison && !self.literals.is_superset(&old.literals))
    }

    pub(super) fn is_weaker_than(&self, old: &Self) -> bool {
        if self.tolerance.zip(old.tolerance).is_some_and(|(new, old)| new > old) || self.has_weaker_condition_than(old)
        {
            return true;
        }
        if self.tolerance.is_some_and(|tolerance| tolerance <= ROUNDING_TOLERANCE) {
            return false;
        }
        // An object may match one property exactly.
        if self.has_object_literal && !old.has_object_literal && self.literals.is_superset(&old.literals) {
            return false;
        }
        match (old.assertion.strength, self.assertion.strength) {
            (Strength::Unknown, _) | (_, Strength::Unknown) | (Strength::Boolean, _) => false,
            (Strength::Exact, Strength::Exact) => self.is_size_check_of(old),
            (old_strength, Strength::Boolean) => {
                old_strength > Strength::Boolean && !old.is_boolean && self.words.is_subset(&old.words)
            }
            (old_strength, new_strength) => new_strength < old_strength,
        }
    }
}

/// Returns those of `words` that each compared expression in `range` has, without `SIZE_WORDS`. If an expression takes
/// a size, the others are omitted.
fn list_subjects(tokens: &Tokens<'_>, range: Range<usize>, words: &HashSet<u64>) -> Vec<HashSet<u64>> {
    let separators = [",", "==", "===", "!=", "!=="];
    let mut expressions = tokens.split_range(range.clone(), &separators);
    if expressions.len() == 1 {
        let groups = tokens.iter_top_level(range).filter(|index| tokens.text(*index) == "(");
        expressions = groups.flat_map(|open| tokens.split_range(tokens.get_contents(open), &separators)).collect();
    }
    let takes_size = |expression: &Range<usize>| tokens.find_text(expression.clone(), SIZE_WORDS).is_some();
    if expressions.iter().any(takes_size) {
        expressions.retain(takes_size);
    }
    let collect_words = |expression: Range<usize>| -> HashSet<u64> {
        let terms = tokens.iter_terms(expression).filter(|token| !contains_word(SIZE_WORDS, token.text));
        terms.map(|token| token.hash).filter(|hash| words.contains(hash)).collect()
    };
    expressions.into_iter().map(collect_words).filter(|subject| !subject.is_empty()).collect()
}

/// Moves the assertions that have the same subject out of `lost` and `gained`, as pairs, most similar first.
pub(super) fn pair_assertions(lost: &mut Vec<Operands>, gained: &mut Vec<Operands>) -> Vec<(Operands, Operands)> {
    let mut scores = Vec::new();
    for (old_index, old) in lost.iter().enumerate() {
        for (new_index, new) in gained.iter().enumerate() {
            let shared_count = old.words.intersection(&new.words).count();
            let has_same_subject = shared_count > 0 && 2 * shared_count >= old.words.len().min(new.words.len());
            // The subject of `with raises(...)` is its block, which is not an operand.
            if old.is_exception == new.is_exception && (has_same_subject || old.is_exception) {
                scores.push((
                    std::cmp::Reverse(old.count_shared_terms(new)),
                    new.is_weaker_than(old),
                    old_index,
                    new_index,
                ));
            }
        }
    }
    scores.sort_unstable();
    let mut old_slots: Vec<_> = lost.drain(..).map(Some).collect();
    let mut new_slots: Vec<_> = gained.drain(..).map(Some).collect();
    let mut pairs = Vec::new();
    for (.., old_index, new_index) in scores {
        if let (Some(old @ Some(_)), Some(new @ Some(_))) = (old_slots.get_mut(old_index), new_slots.get_mut(new_index))
        {
            pairs.extend(old.take().zip(new.take()));
        }
    }
    lost.extend(old_slots.into_iter().flatten());
    gained.extend(new_slots.into_iter().flatten());
    pairs
}
