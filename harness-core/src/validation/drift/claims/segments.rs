//! Splits a paragraph where a line break is not a line wrap, so that a match cannot join unrelated lines.

use std::collections::BTreeSet;
use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use super::document::Document;
use super::view::strip_list_marker;
use crate::formats::markdown;
use crate::util::path;

const MARKDOWN_EXTENSIONS: [&str; 4] = ["md", "markdown", "mdx", "mdc"];
const OTHER_PROSE_EXTENSIONS: [&str; 5] = ["txt", "rst", "adoc", "html", "htm"];
const HARD_BREAK_SUFFIXES: [&str; 5] = ["  ", "\\", "<br>", "<br/>", "<br />"];
const MAX_LABEL_WORDS: usize = 3;

/// Splits each of `paragraphs` around lines of code, table rows and headings, before list items, after hard
/// line breaks, and between `label: value` lines.
pub(crate) fn split_paragraphs(document: &Document<'_>, paragraphs: Vec<Range<usize>>) -> Vec<Range<usize>> {
    let is_prose = is_markdown(document)
        || get_extension(document).is_none_or(|extension| OTHER_PROSE_EXTENSIONS.contains(&extension.as_str()));
    let has_wraps = paragraphs.iter().any(|paragraph| document.text_in(paragraph).trim_end().contains('\n'));
    let code_ranges = if is_prose && has_wraps { find_code_ranges(document.text) } else { Vec::new() };
    let overlaps_code = |line: &Range<usize>| {
        let index = code_ranges.partition_point(|code| code.end <= line.start);
        code_ranges.get(index).is_some_and(|code| code.start < line.end)
    };
    let mut segments: Vec<Range<usize>> = Vec::new();
    for paragraph in paragraphs {
        let lines = || document.text_in(&paragraph).split_inclusive('\n');
        let has_table = lines().any(|line| line.contains('|') && line.chars().all(|c| "|-:> \t\r\n".contains(c)));
        let (mut start, mut can_continue, mut follows_field) = (paragraph.start, false, false);
        for line in lines() {
            let range = start..start + line.len();
            start = range.end;
            let content = line.trim_start_matches([' ', '\t', '>', '/', '!']);
            let is_row = content.starts_with('|') || (has_table && content.contains('|'));
            let is_standalone =
                is_row || if is_prose { content.starts_with('#') || overlaps_code(&range) } else { is_code(line) };
            // In a source file, `*` continues a block comment.
            let is_item = strip_list_marker(content).is_some() && (is_prose || !content.starts_with('*'));
            let is_field = has_label(content);
            let starts_segment = is_standalone || is_item || (is_field && follows_field);
            match segments.last_mut().filter(|_| can_continue && !starts_segment) {
                Some(segment) => segment.end = range.end,
                None => segments.push(range),
            }
            can_continue = !is_standalone && !has_hard_break(line);
            follows_field = is_field;
        }
    }
    segments
}

/// Returns the number of each line that ends in a Markdown soft break. No other line break is certain to be a line wrap.
pub(crate) fn find_wrapped_lines(document: &Document<'_>) -> BTreeSet<u32> {
    let events = Parser::new(if is_markdown(document) { document.text } else { "" }).into_offset_iter();
    events.filter(|(event, _)| *event == Event::SoftBreak).map(|(_, range)| document.line_number(range.start)).collect()
}

fn get_extension(document: &Document<'_>) -> Option<String> {
    path::file_name(document.file).rsplit_once('.').map(|(_, extension)| extension.to_lowercase())
}

fn is_markdown(document: &Document<'_>) -> bool {
    get_extension(document).is_some_and(|extension| MARKDOWN_EXTENSIONS.contains(&extension.as_str()))
}

fn has_hard_break(line: &str) -> bool {
    let line = line.trim_end_matches(['\r', '\n']).to_ascii_lowercase();
    HARD_BREAK_SUFFIXES.iter().any(|suffix| line.ends_with(suffix))
}

/// Whether `line` has the form `label: value`.
fn has_label(line: &str) -> bool {
    line.split_once(':').is_some_and(|(label, value)| {
        label.split_whitespace().count() <= MAX_LABEL_WORDS && value.starts_with([' ', '\t', '*'])
    })
}

/// Returns the byte range of the frontmatter and of each code block or `<pre>` block, in order.
fn find_code_ranges(text: &str) -> Vec<Range<usize>> {
    let body = markdown::split_frontmatter(text).map_or(text, |parts| parts.body);
    let start = text.len() - body.len();
    let blocks = Parser::new(body).into_offset_iter().filter(|(event, range)| match event {
        Event::Start(Tag::CodeBlock(_)) => true,
        Event::Start(Tag::HtmlBlock) => {
            body.get(range.clone()).is_some_and(|html| html.to_ascii_lowercase().contains("<pre"))
        }
        _ => false,
    });
    std::iter::once(0..start).chain(blocks.map(|(_, range)| start + range.start..start + range.end)).collect()
}

/// Whether `line`, of a source or data file, is code and not the prose of a comment or a docstring.
fn is_code(line: &str) -> bool {
    let is_comment = ["//", "/*", "*", "#", "--"].iter().any(|prefix| line.trim_start().starts_with(prefix));
    !is_comment && (line.contains(['=', ';', '{', '}']) || line.contains(": "))
}
