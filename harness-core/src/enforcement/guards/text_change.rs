//! The text of a file before and after a change, and the matches that the change adds or removes.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use crate::config::guards::Pattern;
use crate::effects::{AccessKind, FileAccess, UnknownParts};
use crate::host::project::Project;
use crate::util::text;

/// A larger file is not read before a call, and the call's own text is evaluated instead.
const MAX_FILE_BYTES: usize = 16 << 20;

/// A line number, starting at 1, and the line's text.
pub(super) type Line<'a> = (u32, &'a str);

/// Consecutive lines of a file.
struct Segment {
    first_line: u32,
    text: String,
}

pub(super) struct TextChange {
    before: Vec<Segment>,
    after: Vec<Segment>,
    /// Whether only a part of the new text is known, so that the absence of a line or a match proves nothing.
    pub is_partial: bool,
}

impl TextChange {
    pub(super) fn new(before: &str, after: &str) -> Self {
        let to_segments = |text: &str| vec![Segment { first_line: 1, text: normalize_text(text) }];
        Self { before: to_segments(before), after: to_segments(after), is_partial: false }
    }

    /// Creates a change from the lines of a diff, in ascending order.
    pub(super) fn from_lines(removed: &[Line<'_>], added: &[Line<'_>]) -> Self {
        let to_segments = |lines: &[Line<'_>]| {
            let runs = lines.chunk_by(|(left, _), (right, _)| left.saturating_add(1) == *right);
            runs.map(|run| Segment {
                first_line: run.first().map_or(1, |(number, _)| *number),
                text: run.iter().flat_map(|(_, line)| [*line, "\n"]).collect(),
            })
            .collect()
        };
        Self { before: to_segments(removed), after: to_segments(added), is_partial: false }
    }

    /// Creates a change from the lines of a diff and the whole new text. Returns `None` if they disagree, as they do
    /// for a symbolic link.
    pub(super) fn from_lines_and_text(removed: &[Line<'_>], added: &[Line<'_>], after: &str) -> Option<Self> {
        let (after, mut before) = (normalize_text(after), String::new());
        let (mut removed, mut added) = (removed.iter().peekable(), added.iter().peekable());
        let mut old_number = 1;
        for (number, line) in (1..=u32::MAX).zip(after.split_inclusive('\n')) {
            if let Some((_, added_line)) = added.next_if(|(added_number, _)| *added_number == number) {
                (added_line.trim_end() == line.trim_end()).then_some(())?;
                continue;
            }
            while let Some((_, removed_line)) = removed.next_if(|(number, _)| *number <= old_number) {
                before.extend([*removed_line, "\n"]);
                old_number += 1;
            }
            before.push_str(line);
            old_number += 1;
        }
        before.extend(removed.flat_map(|(_, line)| [*line, "\n"]));
        added.peek().is_none().then(|| Self::new(&before, &after))
    }

    /// Predicts the effect of `access` on the file `path`. Returns `None` if the new text is unknown.
    pub(super) fn from_access(project: Project<'_>, access: &FileAccess, path: &str) -> Option<Self> {
        let change = match (access.kind, access.replaced_text.as_deref()) {
            (AccessKind::Read | AccessKind::Load, _) => return None,
            (AccessKind::Delete | AccessKind::Move, _) => Self::new(&read_text_file(project, path)?, ""),
            (AccessKind::Write, Some("")) => Self::new("", &access.text),
            (AccessKind::Write, Some(replaced)) => {
                apply_edit(project, path, replaced, &access.text).unwrap_or_else(|| Self::new(replaced, &access.text))
            }
            // As for `cp` and `touch`.
            (AccessKind::Write, None) if access.text.is_empty() && access.command_index.is_some() => return None,
            (AccessKind::Write, None) => Self::new(&read_text_file(project, path).unwrap_or_default(), &access.text),
        };
        Some(Self { is_partial: access.text.has_unknown_part(), ..change })
    }

    pub(super) fn with_partial_text(self) -> Self {
        Self { is_partial: true, ..self }
    }

    pub(super) fn list_new_texts(&self) -> impl Iterator<Item = &str> {
        self.after.iter().map(|segment| segment.text.as_str())
    }

    /// Returns the change with each line emptied on which a match of one of `patterns` lies.
    pub(super) fn clear_matching_lines(&self, patterns: &[Rc<Pattern>]) -> Self {
        let clear_lines = |Segment { first_line, text }: &Segment| {
            let mut ranges: Vec<_> = patterns.iter().flat_map(|pattern| pattern.find_matches(text)).collect();
            ranges.sort_by_key(|range| range.start);
            let (mut ranges, mut line_end) = (ranges.into_iter().peekable(), 0);
            let lines = text.split_inclusive('\n').map(|line| {
                let line_start = line_end;
                line_end += line.len();
                while ranges.next_if(|range| range.end <= line_start).is_some() {}
                if ranges.peek().is_some_and(|range| range.start < line_end) { "\n" } else { line }
            });
            Segment { first_line: *first_line, text: lines.collect() }
        };
        let [before, after] = [&self.before, &self.after].map(|segments| segments.iter().map(clear_lines).collect());
        Self { before, after, is_partial: self.is_partial }
    }

    pub(super) fn count_new_text_matches(&self, pattern: &Pattern) -> usize {
        count_matches(&self.after, pattern)
    }

    /// Whether the new text has more matches of `pattern` than the old one.
    pub(super) fn adds_match(&self, pattern: &Pattern) -> bool {
        let new_count = count_matches(&self.after, pattern);
        new_count > 0 && new_count > count_matches(&self.before, pattern)
    }

    /// Returns the added or changed lines on which a match of `pattern` lies: the first one for each match.
    pub(super) fn find_added_matches(&self, pattern: &Pattern) -> Vec<Line<'_>> {
        let added_lines: BTreeMap<_, _> = subtract_lines(&self.after, &self.before).into_iter().collect();
        let mut lines = Vec::new();
        for Segment { first_line, text } in &self.after {
            let count_newlines = |start: usize, end: usize| {
                let count = memchr::memchr_iter(b'\n', text.as_bytes().get(start..end).unwrap_or_default()).count();
                u32::try_from(count).unwrap_or(u32::MAX)
            };
            let (mut offset, mut start_line) = (0, *first_line);
            for found in pattern.find_matches(text) {
                start_line = start_line.saturating_add(count_newlines(offset, found.start));
                offset = found.start;
                let end_line = start_line.saturating_add(count_newlines(found.start, found.end.saturating_sub(1)));
                // `^\s*` also matches the blank lines before the reported one.
                let mut candidates = added_lines.range(start_line..=end_line);
                let line = candidates.clone().find(|(_, line)| !line.trim().is_empty()).or_else(|| candidates.next());
                lines.extend(line.map(|(number, line)| (*number, *line)));
            }
        }
        lines
    }

    /// Returns the removed or changed lines that match `pattern`, numbered as in the old text.
    pub(super) fn find_removed_matches(&self, pattern: &Pattern) -> Vec<Line<'_>> {
        let mut lines = if self.is_partial { Vec::new() } else { subtract_lines(&self.before, &self.after) };
        lines.retain(|(_, line)| pattern.is_match(line));
        lines
    }
}

fn count_matches(segments: &[Segment], pattern: &Pattern) -> usize {
    let segments = segments.iter().filter(|segment| !segment.text.is_empty());
    segments.map(|segment| pattern.find_matches(&segment.text).count()).sum()
}

pub(super) fn normalize_text(text: &str) -> String {
    text::strip_bom(text).replace("\r\n", "\n")
}

/// Reads a regular file of at most [`MAX_FILE_BYTES`].
pub(super) fn read_text_file(project: Project<'_>, path: &str) -> Option<String> {
    let metadata = project.host.stat(path)?;
    let is_readable = metadata.kind == crate::host::FileKind::File && metadata.len <= MAX_FILE_BYTES as u64;
    is_readable.then(|| project.read_text(path).ok()).flatten()
}

/// Applies an edit to the whole file, because a match may extend beyond the edited text.
fn apply_edit(project: Project<'_>, path: &str, old_text: &str, new_text: &str) -> Option<TextChange> {
    let (before, old_text) = (normalize_text(&read_text_file(project, path)?), normalize_text(old_text));
    let count = before.matches(&old_text).count();
    let is_applicable = count > 0 && count.saturating_mul(new_text.len()) <= MAX_FILE_BYTES;
    is_applicable.then(|| TextChange::new(&before, &before.replace(&old_text, new_text)))
}

fn split_lines(segments: &[Segment]) -> Vec<Line<'_>> {
    segments.iter().flat_map(|segment| (segment.first_line..=u32::MAX).zip(segment.text.lines())).collect()
}

/// Returns the lines of `left` that `right` lacks. A line that only moves is in both.
fn subtract_lines<'a>(left: &'a [Segment], right: &[Segment]) -> Vec<Line<'a>> {
    let (mut left, mut right) = (split_lines(left), split_lines(right));
    // Without the common suffix, the right one of several equal lines is reported.
    while left.last().is_some_and(|(_, line)| right.last().is_some_and(|(_, other)| line == other)) {
        left.pop();
        right.pop();
    }
    let mut counts = HashMap::<&str, usize>::new();
    right.iter().for_each(|(_, line)| *counts.entry(line).or_default() += 1);
    left.retain(|(_, line)| counts.get_mut(*line).filter(|count| **count > 0).map(|count| *count -= 1).is_none());
    left
}
