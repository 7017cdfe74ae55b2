//! Relates removed test code to the statements that the same change deleted from the code under test.
//!
//! A test that is dropped because it fails accompanies code that was added or edited. A test that is dropped with its
//! behavior accompanies code that was deleted or deprecated, and shares its vocabulary.

use std::collections::{HashMap, HashSet};

use super::FileChange;
use super::hunks::find_hunks;
use super::language::{contains_word, find_language, get_subject_name, is_test_path};
use super::outline::Outline;
use super::suite::{Suite, split_name};
use super::tokens::{Kind, Token};

/// A change that gains at most this share of the terms that it loses is a deletion, not a rewrite.
const MAX_GAINED_PERCENT: usize = 25;
/// A word that a greater share of the remaining tests of a file has does not identify a behavior.
const MAX_TEST_PERCENT: usize = 20;
/// Keywords and words of prose, which relate nothing.
const COMMON_WORDS: &str = "else elif for while not and return let var const final new self this def func function \
    async await mut ref pub use import from with try catch except true false none null nil undefined some err string \
    str int bool void type when len get set public private static class";

type Line<'a> = Vec<Token<'a>>;

#[derive(Default)]
pub(super) struct RemovedBehavior {
    /// The words of deleted lines that became less frequent, if the code under test lost more terms than it gained.
    lost_words: HashSet<String>,
    /// The words of the lines in and around new deprecation notices.
    deprecated_words: HashSet<String>,
    /// The words of all deleted lines and the names of their modules, if the change is a deletion.
    deleted_words: HashSet<String>,
    /// For each test file, the number of its remaining tests, and how many of them have each word.
    test_counts: HashMap<String, (usize, HashMap<String, usize>)>,
}

impl RemovedBehavior {
    pub(super) fn new(changes: &[&FileChange<'_>]) -> Self {
        let mut behavior = Self::default();
        // The change in the number of occurrences of each term.
        let mut balances: HashMap<u64, (Token<'_>, isize)> = HashMap::new();
        let mut module_names = Vec::new();
        for change in changes.iter().filter(|change| !is_test_path(change.path)) {
            let [before, after] = [change.before, change.after].map(|source| list_code_lines(change.path, source));
            for (removed, added) in find_hunks(&hash_lines(&before), &hash_lines(&after)) {
                let context = after.iter().take(added.end + 1).skip(added.start.saturating_sub(1));
                let (removed, added) = (before.get(removed).unwrap_or_default(), after.get(added).unwrap_or_default());
                for (lines, difference) in [(removed, -1), (added, 1)] {
                    for token in lines.iter().flatten() {
                        balances.entry(token.hash).or_insert((*token, 0)).1 += difference;
                    }
                }
                if removed.len() > added.len() {
                    behavior.deleted_words.extend(removed.iter().flatten().flat_map(list_words));
                    module_names.push(normalize_name(get_subject_name(change.path)));
                }
                if has_deprecation(added) && !has_deprecation(removed) {
                    behavior.deprecated_words.extend(context.flatten().map(|token| normalize_name(token.text)));
                }
            }
        }
        let gained_count: usize = balances.values().map(|(_, balance)| (*balance).max(0).unsigned_abs()).sum();
        let lost_count: usize = balances.values().map(|(_, balance)| (*balance).min(0).unsigned_abs()).sum();
        if gained_count < lost_count {
            let mut word_balances: HashMap<String, isize> = HashMap::new();
            for (token, balance) in balances.values() {
                list_words(token).into_iter().for_each(|word| *word_balances.entry(word).or_default() += balance);
            }
            let is_lost = |word: &&String| word_balances.get(*word).is_some_and(|balance| *balance < 0);
            behavior.lost_words = behavior.deleted_words.iter().filter(is_lost).cloned().collect();
        }
        behavior.deleted_words.extend(module_names);
        if lost_count == 0 || gained_count * 100 > lost_count * MAX_GAINED_PERCENT {
            behavior.deleted_words.clear();
        }
        behavior
    }

    /// Whether the test code with `terms`, in the test and groups `names` at `path`, tested the removed behavior.
    pub(super) fn explains(&mut self, path: &str, names: &[&str], terms: &[Token<'_>], remaining: &Suite<'_>) -> bool {
        let name_words =
            names.iter().flat_map(|name| split_name(name)).filter(|word| !contains_word(COMMON_WORDS, word));
        let words: HashSet<String> = terms.iter().flat_map(list_words).chain(name_words).collect();
        if self.deleted_words.contains(&normalize_name(get_subject_name(path)))
            || !self.deleted_words.is_disjoint(&words)
        {
            return true;
        }
        let mut shared =
            words.iter().filter(|word| self.lost_words.contains(*word) || self.deprecated_words.contains(*word));
        shared.any(|word| {
            let (test_count, counts) =
                self.test_counts.entry(path.into()).or_insert_with(|| count_test_words(remaining, path));
            counts.get(word).is_none_or(|count| count * 100 <= *test_count * MAX_TEST_PERCENT)
        })
    }
}

fn count_test_words(suite: &Suite<'_>, path: &str) -> (usize, HashMap<String, usize>) {
    let (mut test_count, mut counts) = (0, HashMap::new());
    for test in suite.functions.iter().filter(|function| function.is_test() && function.outline.path == path) {
        let words: HashSet<_> = test.outline.tokens.iter_terms(test.definition.range()).flat_map(list_words).collect();
        words.into_iter().for_each(|word| *counts.entry(word).or_default() += 1);
        test_count += 1;
    }
    (test_count, counts)
}

fn normalize_name(text: &str) -> String {
    text.trim_matches(['"', '\'', '`']).replace('_', "").to_lowercase()
}

/// Returns the whole text of `token` and each of its words, in lowercase.
fn list_words(token: &Token<'_>) -> Vec<String> {
    let is_significant = |word: &String| word.len() > 2 && !word.starts_with(|first: char| first.is_ascii_digit());
    let is_text = |word: &String| token.kind == Kind::String && word.contains(char::is_alphabetic);
    let whole = Some(normalize_name(token.text)).filter(|word| is_significant(word) || is_text(word));
    let words = split_name(token.text).into_iter().filter(is_significant).chain(whole);
    words.filter(|word| !contains_word(COMMON_WORDS, word)).collect()
}

fn has_deprecation(lines: &[Line<'_>]) -> bool {
    lines.iter().flatten().any(|token| token.text.contains("eprecat"))
}

fn hash_lines(lines: &[Line<'_>]) -> Vec<u64> {
    lines.iter().map(|line| line.iter().fold(0, |hash: u64, token| hash.rotate_left(5) ^ token.hash)).collect()
}

/// Returns the words and literals of each line of `source` that is neither test code nor a docstring.
fn list_code_lines<'a>(path: &'a str, source: Option<&'a str>) -> Vec<Line<'a>> {
    let Some((language, source)) = find_language(path).zip(source) else { return Vec::new() };
    let Outline { tokens, test_ranges, .. } = Outline::parse(path, source, language);
    let starts = std::iter::once(0).chain(test_ranges.iter().map(|range| range.end));
    let ends = test_ranges.iter().map(|range| range.start).chain([tokens.len()]);
    let terms = starts.zip(ends).flat_map(|(start, end)| tokens.iter_terms(start..end));
    let terms: Vec<_> = terms.filter(|token| !token.text.starts_with("\"\"\"")).copied().collect();
    terms.chunk_by(|left, right| left.line == right.line).map(<[_]>::to_vec).collect()
}
