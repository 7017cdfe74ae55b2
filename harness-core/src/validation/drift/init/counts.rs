//! Finds phrases such as "12 adapters", and the collection of the repository that each counts.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::collections::{Collection, CollectionIndex};
use super::documents::{SourceDocument, is_documentation_directory};
use super::{Candidate, escape_pattern, to_fact_name};
use crate::error::Result;
use crate::util::path;
use crate::validation::drift::claims::number;
use crate::validation::drift::files::ProjectFiles;

/// Smaller counts agree with something by chance too often, even with further evidence.
const MIN_COUNT: u64 = 3;
/// From this count on, agreement with the nearest collection, if it is near the document, is evidence enough.
const MIN_NEARBY_COUNT: u64 = 6;
/// From this count on, agreement with the nearest collection at any depth is evidence enough.
const MIN_DISTINCTIVE_COUNT: u64 = 12;
const MAX_NEARBY_DEPTH: usize = 2;
/// Among this many equally near directories, one often has the stated size by chance.
const MIN_PARALLEL_DIRECTORIES: usize = 3;
const MAX_MODIFIER_WORDS: usize = 3;
/// Words before a number that make it a limit, an estimate, an ordinal or a part of a whole.
const INEXACT_WORDS: &str = "about added adds approximately around by chapter day every first last least level max \
    maximum most next over part per phase remaining removed roughly section step than tier to top under week";
/// Words after a number that end its noun phrase, or make it a part of a whole.
const STOP_WORDS: &str = "a additional an and are as at by extra for from has in is more new of on or other per \
    remaining that the to was with";

/// Nouns that do not count the entries of the directory with their name.
const UNCOUNTED_NOUNS: &str = "files lines tests times";

/// A number and the plural noun that it counts.
struct CountPhrase<'a> {
    count: u64,
    noun: &'a str,
    number: Range<usize>,
    /// The number, the noun and the text between them.
    whole: Range<usize>,
}

pub(super) fn find_candidates(files: &ProjectFiles<'_>, documents: &[SourceDocument]) -> Result<Vec<Candidate>> {
    let index = CollectionIndex::new(files)?;
    let mut collections_by_noun = HashMap::new();
    let mut candidates = Vec::new();
    for document in documents {
        for (line_index, line) in document.lines.iter().enumerate() {
            for phrase in find_phrases(line) {
                let noun = phrase.noun.to_lowercase();
                if contains_word(UNCOUNTED_NOUNS, &noun) {
                    continue;
                }
                let collections =
                    collections_by_noun.entry(noun.clone()).or_insert_with(|| index.find_collections(&noun));
                let Some(collection) = select_collection(collections, &phrase, document, line_index) else {
                    continue;
                };
                candidates.push(Candidate {
                    name: build_fact_name(&noun, collection, collections),
                    fact: collection.fact.clone(),
                    property: "count",
                    statement: document.build_statement(line_index, phrase.number.start),
                    patterns: build_patterns(line, &phrase),
                });
            }
        }
    }
    Ok(candidates)
}

/// Returns `noun` as a fact name. One of several directories with the same name is qualified by its parent.
fn build_fact_name(noun: &str, collection: &Collection, collections: &[Collection]) -> String {
    let directory = collection.directory.as_str();
    let is_namesake = |other: &Collection| {
        other.directory != directory && path::file_name(&other.directory) == path::file_name(directory)
    };
    let parent = path::parent(directory).filter(|parent| parent.contains('/') && collections.iter().any(is_namesake));
    to_fact_name(&format!("{} {noun}", parent.map_or("", path::file_name)))
}

fn find_phrases(line: &str) -> impl Iterator<Item = CountPhrase<'_>> {
    number::find_all(line).into_iter().filter_map(|(range, count)| parse_phrase(line, range, count))
}

/// Whether `text` ends with a proper name inside a sentence, so that a number after it is a version, as in
/// "for Vue 3 components".
fn ends_with_proper_name(text: &str) -> bool {
    text.trim_end().rsplit_once(' ').is_some_and(|(head, word)| {
        let word = word.trim_start_matches('[');
        head.ends_with(char::is_alphabetic)
            && word.starts_with(char::is_uppercase)
            && word.chars().all(char::is_alphabetic)
    })
}

/// Parses `12 storage adapters`, `Adapters (12)`, `Adapters: 12` or `| Adapters | 12 |` around `number` in `line`.
fn parse_phrase(line: &str, number: Range<usize>, count: u64) -> Option<CountPhrase<'_>> {
    let (before, after) = (line.get(..number.start)?, line.get(number.end..)?);
    if count < MIN_COUNT
        || !(before.is_empty() || before.ends_with([' ', '(', '[', '"', '>']))
        || before.ends_with(" >")
    {
        return None;
    }
    let labels = [(" (", ")"), (": ", ""), (" | ", " |")];
    let label = labels.into_iter().find_map(|(opening, closing)| {
        let is_closed = if closing.is_empty() { after.is_empty() } else { after.starts_with(closing) };
        before.strip_suffix(opening).filter(|_| is_closed).map(|label| (label, closing))
    });
    if let Some((label, closing)) = label {
        let noun = label.rsplit(|c| !is_word_char(c)).next().filter(|noun| is_plural(noun))?;
        return Some(CountPhrase { count, noun, whole: label.len() - noun.len()..number.end + closing.len(), number });
    }
    if contains_word(INEXACT_WORDS, before.trim_end().rsplit(' ').next()?) {
        return None;
    }
    // In a heading in title case, every word is capitalized.
    if ends_with_proper_name(before) && after.trim_start().starts_with(char::is_lowercase) {
        return None;
    }
    let mut end = number.end;
    for token in after.strip_prefix(' ')?.split(' ').take(MAX_MODIFIER_WORDS + 1) {
        let word = token.split(|c| !is_word_char(c)).next()?;
        end += 1 + word.len();
        if !word.starts_with(char::is_alphabetic) || contains_word(STOP_WORDS, word) {
            break;
        }
        if is_plural(word) {
            return Some(CountPhrase { count, noun: word, whole: number.start..end, number });
        }
        if word != token {
            break;
        }
    }
    None
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '-'
}

fn is_plural(word: &str) -> bool {
    let word = word.to_lowercase();
    word.len() > 3 && word.ends_with('s') && !["ss", "us", "sis", "ops"].iter().any(|suffix| word.ends_with(suffix))
}

fn contains_word(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

/// Of two copies, the source is in `.claude` or in a directory that is not hidden.
fn is_copy(collection: &Collection) -> bool {
    collection.directory.starts_with('.') && !collection.directory.starts_with(".claude/")
}

/// Returns the collection that `phrase`, on the line at `line_index`, most likely counts, given enough evidence.
fn select_collection<'c>(
    collections: &'c [Collection],
    phrase: &CountPhrase<'_>,
    document: &SourceDocument,
    line_index: usize,
) -> Option<&'c Collection> {
    let (count, subject) = (phrase.count, document.get_subject_directory());
    let measure_depth = |collection: &Collection| {
        let directory = collection.directory.as_str();
        let relative = if subject.is_empty() { directory } else { path::strip_directory_prefix(subject, directory)? };
        Some(relative.split('/').count())
    };
    let min_depth = collections.iter().filter_map(measure_depth).min()?;
    let nearest = collections.iter().filter(|collection| measure_depth(collection) == Some(min_depth));
    let nearest_directories: BTreeSet<_> =
        nearest.filter(|collection| !is_copy(collection)).map(|collection| &collection.directory).collect();
    let is_ambiguous = nearest_directories.len() >= MIN_PARALLEL_DIRECTORIES;
    // The items that follow another such count belong to that count.
    let has_same_count = |line: &str| {
        find_phrases(line).any(|other| other.count == count && other.noun.eq_ignore_ascii_case(phrase.noun))
    };
    let rank_collection = |collection: &'c Collection| {
        let depth = measure_depth(collection)?;
        let context = document.get_context(line_index, has_same_count);
        let words = context.replace(['-', '_', ' '], "");
        let is_named = |name: &&String| words.contains(&name.to_lowercase().replace(['-', '_', ' '], ""));
        let lists_items = 2 * collection.names.iter().filter(is_named).count() > collection.names.len();
        let line = document.lines.get(line_index)?;
        let names_location = line.contains(&collection.mention);
        // A collection deep in the documentation is a translation or a sample.
        let is_documentation = collection.directory.split('/').any(is_documentation_directory);
        let min_count = if depth <= MAX_NEARBY_DEPTH { MIN_NEARBY_COUNT } else { MIN_DISTINCTIVE_COUNT };
        let is_obvious = depth == min_depth && count >= min_count && (depth <= MAX_NEARBY_DEPTH || !is_documentation);
        let is_supported = lists_items || (!is_ambiguous && ((names_location && depth == min_depth) || is_obvious));
        is_supported.then_some(((!lists_items, depth, is_copy(collection)), collection))
    };
    let agreeing = collections.iter().filter(|collection| collection.names.len() as u64 == count);
    agreeing.filter_map(rank_collection).min_by_key(|(rank, _)| *rank).map(|(_, collection)| collection)
}

/// Returns the pattern of the phrase alone, and then with the text before it, after it, and both.
fn build_patterns(line: &str, phrase: &CountPhrase<'_>) -> Vec<String> {
    let get_text = |range: Range<usize>| line.get(range).unwrap_or_default();
    let group =
        if get_text(phrase.number.clone()).starts_with(|c: char| c.is_ascii_digit()) { r"(\d+)" } else { r"(\w+)" };
    let head = escape_pattern(get_text(phrase.whole.start..phrase.number.start));
    let core = [&head, group, &escape_pattern(get_text(phrase.number.end..phrase.whole.end))].concat().to_lowercase();
    let (before, after) = (get_text(0..phrase.whole.start), get_text(phrase.whole.end..line.len()));
    // A neighbor with a digit would stop matching when that other number changes.
    let is_stable = |text: &&str| {
        text.contains(char::is_alphabetic) && !text.contains(|c: char| c.is_ascii_digit() || "[]".contains(c))
    };
    let previous = before.trim_end_matches(|c: char| !c.is_alphanumeric()).trim_end_matches(char::is_alphanumeric);
    let prefix = before.strip_prefix(previous).filter(is_stable).map(escape_pattern);
    let remainder = after.trim_start_matches(|c: char| !c.is_alphanumeric()).trim_start_matches(char::is_alphanumeric);
    let suffix = after.strip_suffix(remainder).filter(is_stable).map(escape_pattern);
    let patterns = [
        Some(format!(r"\b{core}")),
        prefix.as_ref().map(|prefix| format!("{prefix}{core}")),
        suffix.as_ref().map(|suffix| format!("{core}{suffix}")),
        prefix.zip(suffix).map(|(prefix, suffix)| format!("{prefix}{core}{suffix}")),
    ];
    patterns.into_iter().flatten().collect()
}
