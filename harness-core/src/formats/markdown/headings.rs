//! Parses a document's headings and their sections.

use std::ops::Range;

use pulldown_cmark::{Event, Tag};

use super::{LineIndex, parse_events};

/// One heading.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading<'a> {
    /// 1 for `#` to 6 for `######`.
    pub level: u8,
    /// Its text as written, without the `#` marks or the underline.
    pub text: &'a str,
    /// The 1-based number of its first line.
    pub line: u32,
    /// The byte range of the heading, including its line ending.
    pub range: Range<usize>,
    /// The byte range of its section, up to the next heading of the same or a higher level.
    pub body: Range<usize>,
}

/// Returns the headings in document order, except those in frontmatter, code, comments, block quotes and lists.
///
/// ```
/// let text = "# Shop\n~~~\n# not this\n~~~\n## Startup\nRun it.\n";
/// let headings = harness_core::internal::formats::markdown::parse_headings(text);
/// assert_eq!((headings[1].text, headings[1].line), ("Startup", 5));
/// assert_eq!(&text[headings[1].body.clone()], "Run it.\n");
/// ```
pub fn parse_headings(text: &str) -> Vec<Heading<'_>> {
    let lines = LineIndex::new(text);
    let mut headings: Vec<Heading<'_>> = Vec::new();
    let mut open_sections: Vec<usize> = Vec::new();
    let mut depth = 0_usize;
    for (event, range) in parse_events(text) {
        match event {
            Event::Start(Tag::Heading { level, .. }) if depth == 0 => {
                let level = level as u8;
                while let Some(previous) = open_sections.last().and_then(|index| headings.get_mut(*index)) {
                    if previous.level < level {
                        break;
                    }
                    previous.body.end = range.start;
                    open_sections.pop();
                }
                open_sections.push(headings.len());
                let (line, body) = (lines.line_number(range.start), range.end..text.len());
                headings.push(Heading {
                    level,
                    text: extract_title(text.get(range.clone()).unwrap_or("")),
                    line,
                    range,
                    body,
                });
                depth += 1;
            }
            Event::Start(_) => depth += 1,
            Event::End(_) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    headings
}

fn extract_title(source: &str) -> &str {
    let source = source.trim();
    if let Some((title_lines, _underline)) = source.rsplit_once('\n') {
        return title_lines.trim_end();
    }
    let title = source.trim_start_matches('#');
    // A closing `#` sequence must follow a space, so `C#` is kept intact.
    let without_closing = title.trim_end_matches('#');
    if without_closing.ends_with([' ', '\t']) { without_closing.trim() } else { title.trim() }
}
