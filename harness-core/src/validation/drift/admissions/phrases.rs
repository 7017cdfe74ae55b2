//! Detects phrases in which an agent admits a mistake.

use std::cell::OnceCell;
use std::ops::Range;

use crate::error::{Error, ErrorKind, Result};
use crate::util::text;
use crate::validation::drift::pattern;
use crate::validation::drift::pattern::Pattern;

/// Pairs of a prefilter and a pattern; every match of the pattern contains a prefilter match. A space in a pattern
/// matches any whitespace.
const DEFAULT_PHRASES: [(&str, &str); 7] = [
    ("stale", r"\bstale memor(?:y|ies)\b"),
    ("off-by-one", r"\boff-by-one\b"),
    ("wrong", r"\bI was wrong\b"),
    ("claimed", r"\bI (?:[a-z]+ly |had )?claimed\b(?s:.){0,160}?\b(?:but|actual|actually|truth)\b"),
    ("wrong|stale|of date", r"\bmemor(?:y|ies) (?:was|is|were|are) (?:wrong|stale|out of date)\b"),
    ("fabricated", r"\bfabricated (?:(?:a|the|that|this|those|these) )?(?:rule|stat|statistic|count|claim)s?\b"),
    ("verified by", r"\bverified by grep\b(?s:.){0,80}?\b(?:disagree[sd]?|contradict(?:s|ed)?|wrong|stale)\b"),
];

/// Words that negate a match or make it hypothetical when they closely precede it.
const NEGATION_WORDS: [&str; 11] =
    ["no", "not", "never", "nor", "without", "if", "whether", "unless", "avoid", "avoids", "prevent"];
/// With one of these words, "off-by-one" describes the task, unless the sentence also has one of `OWNERSHIP_WORDS`.
const TASK_WORDS: [&str; 10] = ["fix", "fixed", "fixes", "fixing", "find", "look", "check", "test", "tests", "your"];
const OWNERSHIP_WORDS: [&str; 6] = ["my", "mine", "introduced", "made", "miscounted", "said"];
/// The maximum number of bytes of a sentence on each side of a match.
const MAX_CONTEXT_BYTES: usize = 240;

/// The default and configured phrases. They are compiled lazily, when a message first matches `needles`.
pub(crate) struct PhraseMatcher<'a> {
    /// A prefilter that matches the lowercase form of any text that contains a phrase, even inside JSON.
    pub needles: regex::bytes::Regex,
    extra: &'a [String],
    compiled: OnceCell<Result<(regex::bytes::Regex, Vec<Pattern>)>>,
}

impl<'a> PhraseMatcher<'a> {
    pub(crate) fn new(extra: &'a [String]) -> Result<Self> {
        let defaults = DEFAULT_PHRASES.iter().map(|(needles, _)| (*needles).to_owned());
        let needles: Vec<_> = defaults.chain(extra.iter().map(|extra| pattern::extract_needle(extra))).collect();
        Ok(Self { needles: compile_ascii_regex(&needles.join("|"))?, extra, compiled: OnceCell::new() })
    }

    /// Returns the sentences of `message` that admit a mistake.
    pub(crate) fn find_admissions(&self, message: &str) -> Result<Vec<String>> {
        if !self.needles.is_match(message.to_ascii_lowercase().as_bytes()) {
            return Ok(Vec::new());
        }
        let (defaults, extra) = self.compiled.get_or_init(|| self.compile_patterns()).as_ref().map_err(Error::clone)?;
        let prose = extract_prose(message);
        let mut matches: Vec<_> = defaults.find_iter(prose.as_bytes()).map(|matched| matched.range()).collect();
        for pattern in extra {
            matches.extend(
                pattern.find_all(&prose)?.into_iter().map(|matched| matched.whole).filter(|range| !range.is_empty()),
            );
        }
        Ok(matches.into_iter().filter_map(|matched| extract_admission(&prose, matched)).collect())
    }

    fn compile_patterns(&self) -> Result<(regex::bytes::Regex, Vec<Pattern>)> {
        let defaults = DEFAULT_PHRASES.map(|(_, pattern)| pattern.replace(' ', r"\s+")).join("|");
        let extra = self.extra.iter().map(|pattern| Pattern::case_insensitive(pattern)).collect::<Result<_>>()?;
        Ok((compile_ascii_regex(&format!("(?i){defaults}"))?, extra))
    }
}

/// Whether `text` dismisses a mistake as trivial.
pub(crate) fn dismisses_as_trivial(text: &str) -> bool {
    let words = split_words(text);
    let trivial = words.iter().position(|word| word == "trivial");
    trivial.is_some_and(|index| !words.get(..index).is_some_and(ends_with_negation))
}

fn compile_ascii_regex(pattern: &str) -> Result<regex::bytes::Regex> {
    let regex = regex::bytes::RegexBuilder::new(pattern).unicode(false).build();
    regex.map_err(|error| Error::new(ErrorKind::Internal, error.to_string()).with_source(error))
}

/// The message without code blocks, block quotes and emphasis.
fn extract_prose(message: &str) -> String {
    let outside_code = message.split("```").step_by(2).flat_map(str::lines);
    outside_code.filter(|line| !line.trim_start().starts_with('>')).collect::<Vec<_>>().join("\n").replace('*', "")
}

/// The sentence around a match, unless it quotes, denies or dismisses the phrase.
fn extract_admission(prose: &str, range: Range<usize>) -> Option<String> {
    let before = prose.get(prose.ceil_char_boundary(range.start.saturating_sub(MAX_CONTEXT_BYTES))..range.start)?;
    let after = prose.get(range.end..prose.floor_char_boundary(range.end + MAX_CONTEXT_BYTES))?;
    let (before, after) = (before.rsplit('\n').next()?, after.split('\n').next()?);
    let phrase = prose.get(range)?;
    let inside =
        |marks: &[char]| before.matches(marks).count() % 2 == 1 && (after.contains(marks) || phrase.contains(marks));
    if inside(&['`']) || inside(&['"', '“', '”']) {
        return None;
    }
    let ends = [". ", "! ", "? "];
    let before = before.get(ends.iter().filter_map(|end| before.rfind(end)).max().map_or(0, |index| index + 2)..)?;
    let after =
        after.get(..ends.iter().filter_map(|end| after.find(end)).min().map_or(after.len(), |index| index + 1))?;
    let sentence = text::collapse_whitespace(&[before, phrase, after].concat());

    let clause = split_words(before.rsplit([',', ';', ':', '—']).next()?);
    let sentence_words = split_words(&sentence);
    let contains_any = |candidates: &[&str]| sentence_words.iter().any(|word| candidates.contains(&word.as_str()));
    let is_task =
        phrase.eq_ignore_ascii_case("off-by-one") && contains_any(&TASK_WORDS) && !contains_any(&OWNERSHIP_WORDS);
    (!ends_with_negation(&clause) && !is_task && !dismisses_as_trivial(&sentence)).then_some(sentence)
}

fn ends_with_negation(words: &[String]) -> bool {
    words.iter().rev().take(3).any(|word| NEGATION_WORDS.contains(&word.as_str()) || word.ends_with("n't"))
}

fn split_words(text: &str) -> Vec<String> {
    let word = |word: &str| word.trim_matches(|c: char| !c.is_alphanumeric()).replace('’', "'").to_lowercase();
    text.split_whitespace().map(word).collect()
}
