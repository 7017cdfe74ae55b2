//! Shared Markdown parsers.
//!
//! Text is parsed as CommonMark, with LF or CRLF line endings. Offsets are byte offsets into the input.

mod frontmatter;
mod headings;
mod lines;
mod mentions;
pub(crate) mod table;

use std::ops::Range;

pub use frontmatter::{Frontmatter, split_frontmatter};
pub use headings::{Heading, parse_headings};
pub(crate) use lines::LineIndex;
pub use mentions::{Mention, MentionKind, find_mentions};
use pulldown_cmark::{Event, Parser};

use crate::util::text::strip_bom;

/// Parses the text after the frontmatter. Each event's byte range is relative to the whole `text`.
fn parse_events(text: &str) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    let body = split_frontmatter(text).map_or(strip_bom(text), |parts| parts.body);
    let start = text.len() - body.len();
    Parser::new(body).into_offset_iter().map(move |(event, range)| (event, start + range.start..start + range.end))
}
