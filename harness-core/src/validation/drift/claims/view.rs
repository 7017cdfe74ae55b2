//! Normalizes a paragraph for pattern matching, and maps matches back to file offsets.

use std::collections::BTreeMap;
use std::ops::Range;

use super::number;
use crate::error::Result;
use crate::validation::drift::pattern::{Pattern, PatternMatch};

/// Text with the file offset of each of its bytes.
#[derive(Default)]
struct MappedText {
    text: String,
    source_offsets: Vec<usize>,
}

/// One paragraph, both as source text and as normalized text.
pub(crate) struct Paragraph {
    raw: MappedText,
    normalized: MappedText,
    /// The file range and value of every integer, in order.
    numbers: Vec<(Range<usize>, u64)>,
}

impl Paragraph {
    /// `start` is the offset of `source` in its file.
    pub(crate) fn new(source: &str, start: usize) -> Self {
        let mut raw = MappedText::default();
        source.char_indices().filter(|(_, c)| *c != '\r').for_each(|(index, c)| raw.push_char(c, start + index));
        let mut normalized = MappedText::from_markdown(source, start);
        let numbers = number::find_all(&normalized.text);
        // Replace separators inside numbers, so that `\w+` matches all of `twenty-two` and `\d+` all of `1,200`. The
        // length is preserved.
        let mut joined = String::with_capacity(normalized.text.len());
        for (range, _) in &numbers {
            joined.push_str(normalized.text.get(joined.len()..range.start).unwrap_or(""));
            joined
                .push_str(&normalized.text.get(range.clone()).unwrap_or("").replace(',', "0").replace([' ', '-'], "x"));
        }
        joined.push_str(normalized.text.get(joined.len()..).unwrap_or(""));
        normalized.text = joined;
        let numbers = numbers.into_iter().map(|(range, value)| (normalized.source_range(&range), value)).collect();
        Self { raw, normalized, numbers }
    }

    /// Returns the matches in order, with file offsets. Where matches overlap, the one in `raw` wins.
    pub(crate) fn find_matches(&self, pattern: &Pattern) -> Result<Vec<PatternMatch>> {
        Self::merge_matches([&self.raw, &self.normalized], pattern)
    }

    /// Like [`find_matches`](Self::find_matches), but prefers `normalized`, where a match can span a line wrap.
    pub(crate) fn find_unwrapped(&self, pattern: &Pattern) -> Result<Vec<PatternMatch>> {
        Self::merge_matches([&self.normalized, &self.raw], pattern)
    }

    /// Returns the integer whose range contains `range`.
    pub(crate) fn number_at(&self, range: &Range<usize>) -> Option<(Range<usize>, u64)> {
        let first = self.numbers.partition_point(|(number, _)| number.end < range.end);
        self.numbers.get(first).filter(|(number, _)| number.start <= range.start).cloned()
    }

    /// Returns the range of each integer inside `range`.
    pub(crate) fn find_numbers_in(&self, range: &Range<usize>) -> Vec<Range<usize>> {
        let first = self.numbers.partition_point(|(number, _)| number.start < range.start);
        let numbers = self.numbers.iter().skip(first).map(|(number, _)| number.clone());
        numbers.take_while(|number| number.end <= range.end).collect()
    }

    fn merge_matches(views: [&MappedText; 2], pattern: &Pattern) -> Result<Vec<PatternMatch>> {
        let mut by_start = BTreeMap::<usize, PatternMatch>::new();
        for view in views {
            for matched in pattern.find_all(&view.text)? {
                let group = view.source_range(&matched.group);
                let overlaps = by_start
                    .range(..group.end)
                    .next_back()
                    .is_some_and(|(_, previous)| previous.group.end > group.start);
                if !group.is_empty() && !overlaps {
                    by_start.insert(group.start, PatternMatch { whole: view.source_range(&matched.whole), group });
                }
            }
        }
        Ok(by_start.into_values().collect())
    }
}

impl MappedText {
    /// Removes emphasis, backticks, link targets, line prefixes and line wraps. List items, table rows and headings
    /// stay on separate lines.
    fn from_markdown(source: &str, start: usize) -> Self {
        let mut view = Self::default();
        let mut offset = start;
        let mut after_heading = false;
        for line in source.split_inclusive('\n') {
            let content = line.trim_start_matches([' ', '\t', '>', '/', '!']);
            if !view.text.is_empty()
                && (after_heading || content.starts_with(['|', '#']) || strip_list_marker(content).is_some())
            {
                view.text.pop();
                view.text.push('\n');
            }
            after_heading = content.starts_with('#');
            view.push_line(content, offset + line.len() - content.len());
            offset += line.len();
        }
        view
    }

    fn push_line(&mut self, line: &str, start: usize) {
        let mut chars = line.char_indices().peekable();
        let (mut previous, mut in_target) = (' ', false);
        while let Some((index, c)) = chars.next() {
            let next = chars.peek().map_or(' ', |(_, next)| *next);
            match c {
                _ if c.is_whitespace() && self.text.ends_with([' ', '\n']) => {}
                _ if c.is_whitespace() => self.push_char(' ', start + index),
                _ if in_target => in_target = c != ')',
                ']' => in_target = next == '(',
                '*' | '`' | '[' => {}
                '_' if !(previous.is_alphanumeric() && next.is_alphanumeric()) => {}
                _ => self.push_char(c, start + index),
            }
            previous = c;
        }
    }

    fn push_char(&mut self, c: char, source_offset: usize) {
        self.text.push(c);
        self.source_offsets.extend(source_offset..source_offset + c.len_utf8());
    }

    /// Maps `range` in `text` to a range in the file, excluding surrounding whitespace.
    fn source_range(&self, range: &Range<usize>) -> Range<usize> {
        let part = self.text.get(range.clone()).unwrap_or("");
        let start = range.start + part.len() - part.trim_start().len();
        match self.source_offsets.get(start..start + part.trim().len()) {
            Some([first, .., last]) => *first..last + 1,
            Some([only]) => *only..only + 1,
            _ => 0..0,
        }
    }
}

/// Returns the text after the bullet or number of a list item.
pub(crate) fn strip_list_marker(line: &str) -> Option<&str> {
    let (marker, rest) = line.trim_start().split_once([' ', '\t'])?;
    let numbered = marker.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u32>().is_ok());
    (numbered || matches!(marker, "-" | "*" | "+")).then_some(rest)
}
