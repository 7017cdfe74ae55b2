//! Blanks the inactive parts of the file: comments and fenced examples.
//!
//! Unlike in CommonMark, a comment marker in backticks neither opens nor closes a comment, as authors expect.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::util::text;
use crate::util::text::line_number_at;

/// A longer run of backticks opens no code span, which keeps the search for span ends linear.
const MAX_BACKTICK_RUN: usize = 8;

/// Replaces the inactive parts of `text` with spaces, preserving all byte offsets.
pub(super) fn blank_inactive_text(text: &str) -> Result<String> {
    // On macOS, the space typed after `#` is often a no-break space. Two ASCII spaces have the same byte length.
    let text = &*text::replace_bare_cr(text).replace("#\u{a0}", "#  ");
    let bytes = text.as_bytes();
    let mut out = bytes.to_vec();
    let mut blank_range = |range: Range<usize>| {
        out.get_mut(range).into_iter().flatten().filter(|byte| !b"\r\n".contains(byte)).for_each(|byte| *byte = b' ');
    };
    let unclosed_error = |construct: &str, marker: &str, offset: usize| {
        Error::config(format!("this {construct} is never closed, which would hide the rest of the file"))
            .at_line(line_number_at(text, offset))
            .with_help(format!("close it with {marker}"))
    };
    let (mut offset, mut paragraph_end, mut unclosed_until) = (0, 0, 0);
    while let Some(start) = memchr::memchr3(b'`', b'~', b'<', slice_from(bytes, offset)).map(|index| offset + index) {
        let rest = slice_from(bytes, start);
        if start >= paragraph_end {
            paragraph_end = start + paragraph_length(rest);
        }
        let paragraph = bytes.get(start..paragraph_end).unwrap_or_default();
        let before = bytes.get(..start).unwrap_or_default();
        let indent = before.iter().rev().take_while(|byte| b" \t".contains(byte)).count();
        let opens_line = matches!(before.get(..start - indent), Some([] | [.., b'\n'] | b"\xef\xbb\xbf"));
        let mut length = if rest.starts_with(b"<") { 1 } else { count_leading_run(rest) };
        if rest.starts_with(b"<!--") && opens_line {
            length = comment_length(rest).ok_or_else(|| unclosed_error("comment", "`-->`", start))?;
            blank_range(start..start + length);
        } else if rest.starts_with(b"<!--") && indent > 0 && start >= unclosed_until {
            match comment_length(paragraph) {
                Some(comment) => {
                    length = comment;
                    blank_range(start..start + length);
                }
                None => unclosed_until = paragraph_end,
            }
        } else if opens_line && length >= 3 && !first_line(slice_from(rest, length)).contains(&b'`') {
            length = fence_length(rest).ok_or_else(|| unclosed_error("code block", "the same fence", start))?;
            // An indented block is part of a field's value.
            if indent == 0 {
                blank_range(start..start + length);
            }
        } else if rest.starts_with(b"`") {
            length = span_length(paragraph).unwrap_or(length);
        }
        offset = start + length;
    }
    Ok(String::from_utf8_lossy(&out).into_owned())
}

fn slice_from(bytes: &[u8], start: usize) -> &[u8] {
    bytes.get(start..).unwrap_or_default()
}

fn first_line(bytes: &[u8]) -> &[u8] {
    bytes.split(|byte| *byte == b'\n').next().unwrap_or_default()
}

/// Counts the consecutive occurrences of the first byte.
fn count_leading_run(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|byte| Some(*byte) == bytes.first()).count()
}

/// Returns the byte length up to the next blank line, heading, bullet, table row or comment.
fn paragraph_length(bytes: &[u8]) -> usize {
    let ends_paragraph = |next: &[u8]| {
        matches!(next, [b'#' | b'|' | b'<', ..] | [b'-' | b'*', b' ', ..]) || next.iter().all(u8::is_ascii_whitespace)
    };
    memchr::memchr_iter(b'\n', bytes)
        .find(|offset| ends_paragraph(first_line(slice_from(bytes, offset + 1))))
        .unwrap_or(bytes.len())
}

/// The length of the code span that `bytes` starts with, if it is closed.
pub(in crate::validation::constraints) fn span_length(bytes: &[u8]) -> Option<usize> {
    let backtick_count = Some(count_leading_run(bytes)).filter(|backtick_count| *backtick_count <= MAX_BACKTICK_RUN)?;
    let mut offset = backtick_count;
    loop {
        offset += memchr::memchr(b'`', slice_from(bytes, offset))?;
        let closing = count_leading_run(slice_from(bytes, offset));
        offset += closing;
        if closing == backtick_count {
            return Some(offset);
        }
    }
}

fn comment_length(bytes: &[u8]) -> Option<usize> {
    // A marker is quoted when it ends a code span, as in `-->` or `<!-- note -->`.
    let is_quoted = |end: usize| bytes.get(end + 3) == Some(&b'`');
    memchr::memmem::find_iter(bytes, b"-->").find(|end| !is_quoted(*end)).map(|end| end + 3)
}

fn fence_length(bytes: &[u8]) -> Option<usize> {
    let opening = count_leading_run(bytes);
    let closes =
        |line: &[u8]| line.first() == bytes.first() && count_leading_run(line) == line.len() && line.len() >= opening;
    let mut later_lines =
        memchr::memchr_iter(b'\n', bytes).map(|offset| (offset + 1, first_line(slice_from(bytes, offset + 1))));
    later_lines.find(|(_, line)| closes(line.trim_ascii())).map(|(start, line)| start + line.len())
}
