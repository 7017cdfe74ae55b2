//! The history of each learned rule. It is stored separately from the rule, so that it uses no model context.

use std::collections::HashMap;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Optional, Result};
use crate::formats::json;
use crate::host::project::Project;
use crate::util::text;

pub(super) const PROJECT_FILE: &str = ".harness/lessons.jsonl";
pub(super) const USER_FILE: &str = "~/.config/harness/lessons.jsonl";
pub(super) const VERSION: u32 = 1;

/// One line of a lessons file: a new rule, or an update to the rule with the same `name`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct LessonEntry {
    pub version: u32,
    pub date: Date,
    pub name: String,
    pub rule: String,
    pub file: String,
    /// Whether the entry records a violation of an existing rule.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub violation: bool,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub happened: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub cause: String,
}

/// The state of a rule after applying all of its entries.
pub(super) struct Lesson {
    pub name: String,
    pub rule: String,
    pub file: String,
    pub violations: usize,
}

/// Loads the project's lessons, then the user's, oldest first.
pub(super) fn load_lessons(project: Project<'_>) -> Result<Vec<Lesson>> {
    let mut lessons: Vec<Lesson> = Vec::new();
    for file in [PROJECT_FILE, USER_FILE] {
        let mut indices = HashMap::new();
        for LessonEntry { name, rule, file, violation, .. } in read_entries(project, file)? {
            let index = *indices.entry(name.clone()).or_insert(lessons.len());
            let lesson = Lesson { name, rule, file, violations: violation.into() };
            match lessons.get_mut(index) {
                Some(existing) => *existing = Lesson { violations: existing.violations + lesson.violations, ..lesson },
                None => lessons.push(lesson),
            }
        }
    }
    Ok(lessons)
}

fn read_entries(project: Project<'_>, file: &str) -> Result<Vec<LessonEntry>> {
    let content = project.read_text(file).optional()?.unwrap_or_default();
    let content = text::replace_bare_cr(&content);
    let entry = |(line, number): (&str, u32)| {
        let error = match json::parse::<LessonEntry>(line.as_bytes()) {
            Ok(entry) if entry.version == VERSION => return Ok(entry),
            Ok(entry) => {
                Error::config(format!("unsupported lesson `version` {}", entry.version)).with_help("update harness")
            }
            Err(error) => Error::config(error.message).with_help("keep one lesson on each line, and nothing else"),
        };
        Err(error.in_file(file).at_line(number))
    };
    content.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()).map(entry).collect()
}

/// Returns the line on which `text` states `rule`, ignoring case, punctuation, line wrapping and articles.
///
/// Whole sentences are compared, so `Use npm` is not found in `Never use npm`.
pub(super) fn find_rule_line(text: &str, rule: &str) -> Option<u32> {
    let (rule_words, text_words) = (split_words(rule), split_words(text));
    let starts_sentence = |index: usize| {
        index.checked_sub(1).and_then(|index| text_words.get(index)).is_none_or(|word| word.ends_sentence)
    };
    let matches_rule = |(index, window): &(usize, &[Word])| {
        window.iter().zip(&rule_words).all(|(actual, expected)| actual.text == expected.text)
            && starts_sentence(*index)
            && window.last().is_some_and(|word| word.ends_sentence)
    };
    let (_, window) =
        text_words.windows(Some(rule_words.len()).filter(|length| *length > 0)?).enumerate().find(matches_rule)?;
    Some(window.first()?.line)
}

struct Word {
    text: String,
    line: u32,
    /// Whether the word ends a sentence, a list item or a paragraph.
    ends_sentence: bool,
}

fn split_words(text: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    for (content, line) in text::replace_bare_cr(text).replace("<\\!--", "<!--").lines().zip(1..) {
        let content = content.trim_start();
        let opens_block = !content.starts_with(|c: char| c.is_lowercase() || "`(".contains(c));
        words.last_mut().into_iter().for_each(|word| word.ends_sentence |= opens_block);
        for token in content.split_whitespace() {
            // Symbols distinguish `-f` from `-F` and `C` from `C++`, so only enclosing delimiters are removed.
            let is_delimiter = |c: char| "`*_\"'“”‘’()[]".contains(c);
            let unwrapped = token.trim_matches(is_delimiter);
            let trimmed = unwrapped.trim_end_matches(|c| is_delimiter(c) || ".,;:!?。".contains(c));
            let text = if trimmed.starts_with('-') { trimmed.into() } else { trimmed.to_lowercase() };
            if !["", "-", "#", "##", "###", ">", "a", "an", "the", "always", "please"].contains(&text.as_str()) {
                words.push(Word { text, line, ends_sentence: unwrapped.ends_with(['.', ';', ':', '!', '?', '。']) });
            }
        }
    }
    words.last_mut().into_iter().for_each(|word| word.ends_sentence = true);
    words
}
