//! Drops the findings that follow from a change to the code under test.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::language::{Syntax, contains_word, find_language, get_subject_name, is_test_path};
use super::outline::Outline;
use super::reachability::find_statement_end;
use super::removed_behavior::RemovedBehavior;
use super::suite::{Function, Suite};
use super::tokens::{Kind, Token, Tokens};
use super::{FileChange, FindSymbols, Weakening};

/// A finding that the code under test may yet explain.
pub(super) struct Candidate<'a> {
    weakening: Weakening,
    /// The terms of the test code that was removed.
    terms: Vec<Token<'a>>,
    /// The names of the test and its groups, if test code was removed and not merely loosened.
    names: Vec<&'a str>,
    /// The hashes of the names of the arguments and options that the removed test code passed.
    options: Vec<u64>,
    /// The hash of a `cfg` condition that was added. It is no weakening if the code under test has it too.
    pub condition: Option<u64>,
}

impl From<Weakening> for Candidate<'_> {
    fn from(weakening: Weakening) -> Self {
        Self { weakening, terms: Vec::new(), names: Vec::new(), options: Vec::new(), condition: None }
    }
}

impl<'a> Candidate<'a> {
    /// Makes the finding depend on the subjects of the code in `range` of `old`.
    pub(super) fn unless_subject_removed(mut self, old: &Function<'a>, range: Range<usize>) -> Self {
        self.names.clone_from(&old.scope_names);
        self.options.extend(iter_options(&old.outline.tokens, range.clone()));
        self.terms.extend(old.outline.tokens.iter_terms(range));
        self
    }

    /// Like `unless_subject_removed`, but a string that the code under test lost does not explain the finding.
    pub(super) fn unless_symbol_removed(mut self, old: &Function<'a>, range: Range<usize>) -> Self {
        self.terms.extend(old.outline.tokens.iter_terms(range).filter(|token| !token.is_literal()));
        self
    }

    /// Distinguishes the finding from others of its kind in the same function.
    pub(super) fn with_identity_suffix(mut self, suffix: u64) -> Self {
        self.weakening.identity += &format!(":{suffix:x}");
        self
    }

    /// Makes the finding depend on the terms that `old` has and `new` does not, such as the setup of an assertion.
    pub(super) fn unless_removed_code_has_subject(mut self, old: &Function<'a>, new: &Function<'_>) -> Self {
        let remaining = new.collect_terms();
        let options = iter_options(&old.outline.tokens, old.definition.range());
        self.options.extend(options.filter(|hash| !remaining.contains(hash)));
        self.terms.extend(
            old.outline.tokens.iter_terms(old.definition.range()).filter(|token| !remaining.contains(&token.hash)),
        );
        self
    }
}

/// Iterates over the hashes of the parameter names, named arguments and object keys in `range`.
fn iter_options(tokens: &Tokens<'_>, range: Range<usize>) -> impl Iterator<Item = u64> {
    let is_option = |(index, token): &(usize, &Token<'_>)| {
        token.kind == Kind::Word
            && matches!(tokens.text(index + 1), "=" | ":" | "?")
            && matches!(tokens.text_before(*index, 1), "(" | "{" | ",")
    };
    range.clone().zip(tokens.slice(range)).filter(is_option).map(|(_, token)| token.hash)
}

/// The terms of the changed code that is not test code, on one side of the change.
#[derive(Default)]
struct Inventory<'a> {
    terms: HashSet<u64>,
    /// The terms outside statements that raise an error, because the removal of a check removes no subject.
    subject_terms: HashSet<u64>,
    definition_counts: HashMap<&'a str, usize>,
    option_counts: HashMap<u64, usize>,
}

impl<'a> Inventory<'a> {
    fn new(files: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let mut inventory = Self::default();
        for (path, source) in files.filter(|(path, _)| !is_test_path(path)) {
            let Some(language) = find_language(path) else { continue };
            let Outline { tokens, test_ranges, .. } = Outline::parse(path, source, language);
            let mut error_end = 0;
            for (index, token) in tokens.slice(0..tokens.len()).iter().enumerate() {
                let next_range = test_ranges.get(test_ranges.partition_point(|range| range.end <= index));
                if token.kind == Kind::Punctuation || next_range.is_some_and(|range| range.contains(&index)) {
                    continue;
                }
                inventory.terms.insert(token.hash);
                if index >= error_end && contains_word("raise throw Err bail panic Errorf", token.text) {
                    error_end = find_statement_end(&tokens, index);
                }
                inventory.subject_terms.extend((index >= error_end).then_some(token.hash));
                for hash in iter_options(&tokens, index..index + 1) {
                    *inventory.option_counts.entry(hash).or_default() += 1;
                }
                let is_method = language.syntax != Syntax::Python
                    && language.syntax != Syntax::Rust
                    && tokens.text(index + 1) == "("
                    && !contains_word(". new if range", tokens.text_before(index, 1))
                    && !contains_word("if for while switch catch func function try", token.text)
                    && (contains_word("{ throws", tokens.text(tokens.skip_group(index + 1)))
                        || (language.syntax == Syntax::Go && tokens.parent(index).is_none()));
                if token.kind == Kind::Word
                    && (is_method || contains_word(language.definition_keywords, tokens.text_before(index, 1)))
                {
                    *inventory.definition_counts.entry(token.text).or_default() += 1;
                }
            }
        }
        inventory
    }
}

/// Returns the candidates whose subjects remain. Calls `find_symbols` at most once.
pub(super) fn filter_candidates(
    mut candidates: Vec<Candidate<'_>>,
    changes: &[&FileChange<'_>],
    remaining_tests: &Suite<'_>,
    find_symbols: FindSymbols<'_>,
) -> Vec<Weakening> {
    if candidates.iter().any(|candidate| !candidate.terms.is_empty() || candidate.condition.is_some()) {
        let before = Inventory::new(changes.iter().filter_map(|change| Some((change.path, change.before?))));
        let after = Inventory::new(changes.iter().filter_map(|change| Some((change.path, change.after?))));
        let deleted_modules = list_deleted_modules(changes);
        let remaining_options: HashSet<u64> = remaining_tests
            .functions
            .iter()
            .flat_map(|function| iter_options(&function.outline.tokens, function.definition.body.clone()))
            .collect();
        let is_removed =
            |token: &Token<'_>| before.subject_terms.contains(&token.hash) && !after.terms.contains(&token.hash);
        // The name of a removed parameter often remains elsewhere in the project, with another meaning.
        let is_option_removed = |hash: &u64| {
            let get_count = |inventory: &Inventory<'_>| inventory.option_counts.get(hash).copied().unwrap_or(0);
            2 * get_count(&after) < get_count(&before) && !remaining_options.contains(hash)
        };
        let is_certainly_removed = |token: &Token<'_>| match token.kind {
            Kind::Word => {
                before.definition_counts.contains_key(token.text) && !after.definition_counts.contains_key(token.text)
            }
            Kind::String => token.text.len() > 5 && is_removed(token),
            _ => false,
        };
        candidates.retain(|candidate| {
            let is_module_deleted =
                !candidate.terms.is_empty() && deleted_modules.contains(get_subject_name(&candidate.weakening.path));
            !is_module_deleted
                && !candidate.options.iter().any(is_option_removed)
                && !candidate.terms.iter().any(is_certainly_removed)
                && !candidate.condition.is_some_and(|condition| after.terms.contains(&condition))
        });
        if candidates.iter().any(|candidate| !candidate.names.is_empty()) {
            let mut behavior = RemovedBehavior::new(changes);
            candidates.retain(|Candidate { weakening, names, terms, .. }| {
                names.is_empty() || !behavior.explains(&weakening.path, names, terms, remaining_tests)
            });
        }
        let is_uncertain = |token: &&Token<'_>| token.kind == Kind::Word && is_removed(token);
        let symbols: BTreeSet<&str> = candidates
            .iter()
            .flat_map(|candidate| &candidate.terms)
            .filter(is_uncertain)
            .map(|token| token.text)
            .collect();
        if !symbols.is_empty() {
            let existing = find_symbols(&symbols);
            candidates.retain(|candidate| {
                candidate.terms.iter().filter(is_uncertain).all(|token| existing.contains(token.text))
            });
        }
    }
    candidates.into_iter().map(|candidate| candidate.weakening).collect()
}

/// Returns the names of the source files that were deleted and not added elsewhere.
pub(super) fn list_deleted_modules<'a>(changes: &[&FileChange<'a>]) -> HashSet<&'a str> {
    let sources = changes.iter().filter(|change| !is_test_path(change.path));
    let added: HashSet<&str> =
        sources.clone().filter(|change| change.before.is_none()).map(|change| get_subject_name(change.path)).collect();
    sources
        .filter(|change| change.after.is_none())
        .map(|change| get_subject_name(change.path))
        .filter(|name| !added.contains(name))
        .collect()
}
