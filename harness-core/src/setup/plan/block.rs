//! Managed text between two marker lines in a user-owned file.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::util::text::{detect_line_ending, line_number_at};

/// The markers of one named block, in the comment syntax of its file.
pub(crate) struct ManagedBlock<'a> {
    path: &'a str,
    begin: String,
    end: String,
}

/// A block found in a text. `range` spans from the start of the begin marker to the end of the end marker.
pub(crate) struct BlockMatch<'t> {
    range: Range<usize>,
    pub body: &'t str,
}

impl<'a> ManagedBlock<'a> {
    pub(crate) fn new(path: &'a str, name: &str) -> Self {
        let is_markdown = [".md", ".mdc"].iter().any(|extension| path.to_lowercase().ends_with(extension));
        let marker = |edge| {
            if is_markdown { format!("<!-- harness:{edge} {name} -->") } else { format!("# harness:{edge} {name}") }
        };
        Self { path, begin: marker("begin"), end: marker("end") }
    }

    pub(crate) fn find_in<'t>(&self, text: &'t str) -> Result<Option<BlockMatch<'t>>> {
        let Some(begin) = find_marker_line(text, &self.begin, 0) else { return Ok(None) };
        let Some(end) = find_marker_line(text, &self.end, begin) else {
            let error = Error::config(format!("`{}` has no `{}` after it", self.begin, self.end));
            return Err(error
                .in_file(self.path)
                .at_line(line_number_at(text, begin))
                .with_help("add it, or delete the block"));
        };
        let body = text.get(begin + self.begin.len()..end).unwrap_or_default().trim_matches(['\r', '\n']);
        Ok(Some(BlockMatch { range: begin..end + self.end.len(), body }))
    }

    /// Returns `text` with the block replaced. A missing block is inserted at byte `offset`, or else appended after a
    /// blank line.
    pub(crate) fn insert_or_replace(&self, text: &str, body: &str, offset: Option<usize>) -> Result<String> {
        let newline = detect_line_ending(text);
        let lines: Vec<_> = [self.begin.as_str()].into_iter().chain(body.lines()).chain([self.end.as_str()]).collect();
        let block = lines.join(newline);
        let mut text = text.to_owned();
        match (self.find_in(&text)?.map(|block_match| block_match.range), offset.filter(|offset| *offset < text.len()))
        {
            (Some(range), _) => text.replace_range(range, &block),
            (None, Some(offset)) => text.insert_str(offset, &[&block, newline].concat()),
            (None, None) if text.is_empty() => text = block + newline,
            (None, None) if text.ends_with('\n') => text.extend([newline, &block, newline]),
            // Omit the final line ending, so that `remove_from` can restore a file that had none.
            (None, None) => text.extend([newline, newline, &block]),
        }
        Ok(text)
    }
}

impl BlockMatch<'_> {
    /// Returns `text` without the block and the blank line that was added with it.
    pub(crate) fn remove_from(&self, text: &str) -> String {
        let newline = detect_line_ending(text);
        let before = text.get(..self.range.start).unwrap_or_default();
        let after = text.get(self.range.end..).unwrap_or_default();
        match (before.strip_suffix(&newline.repeat(2)), after.strip_prefix(newline)) {
            (Some(before), Some(after)) => [before, newline, after].concat(),
            (Some(before), None) => [before, after].concat(),
            (None, Some(after)) if before.is_empty() => after.strip_prefix(newline).unwrap_or(after).into(),
            (None, rest) => [before, rest.unwrap_or(after)].concat(),
        }
    }
}

/// Returns the byte offset of the first line, at or after `from`, that equals `marker`.
fn find_marker_line(text: &str, marker: &str, from: usize) -> Option<usize> {
    let is_line = |offset: &usize| {
        let starts_line = text.get(..*offset).is_some_and(|before| before.is_empty() || before.ends_with('\n'));
        starts_line && matches!(text.as_bytes().get(offset + marker.len()), None | Some(b'\r' | b'\n'))
    };
    text.match_indices(marker).map(|(offset, _)| offset).filter(|offset| *offset >= from).find(is_line)
}
