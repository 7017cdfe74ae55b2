//! Finds the regions of a Markdown text between `<!-- AUTO:NAME:BEGIN -->` and `<!-- AUTO:NAME:END -->`.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::config::mirror::is_region_name_char;
use crate::error::{Error, Result};
use crate::formats::markdown::LineIndex;
use crate::util::text;

/// The name of the region that lists the agent setup.
pub(super) const INDEX_REGION: &str = "INDEX";
const PREFIX: &str = "AUTO:";

/// Which markers of a file count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MarkerFilter {
    All,
    /// Only `INDEX` markers on lines of their own. Any other region may belong to another tool.
    Index,
}

/// The text between a pair of markers.
pub(super) struct MarkedRegion {
    pub name: String,
    /// The line of the `BEGIN` marker.
    pub line: u32,
    pub content: Range<usize>,
    /// The indentation or quote prefix of each line; `None` if both markers are on one line.
    pub line_prefix: Option<String>,
}

struct Marker<'a> {
    name: &'a str,
    is_begin: bool,
    range: Range<usize>,
}

/// Whether `text` may contain a marker. It is much cheaper than [`find_regions`].
fn may_have_markers(text: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), "<!--")
        .any(|start| text.get(start + "<!--".len()..).and_then(strip_marker_prefix).is_some())
}

/// Returns the regions of `text` in order. Markers in Markdown code are ignored.
pub(super) fn find_regions(text: &str, filter: MarkerFilter) -> Result<Vec<MarkedRegion>> {
    if !may_have_markers(text) {
        return Ok(Vec::new());
    }
    let text = &*text::replace_bare_cr(text);
    let lines = LineIndex::new(text);
    let pairing_error = |marker: &Marker<'_>, cause: &str| {
        let name = marker.name;
        Error::config(format!("the markers of the region `{name}` do not pair up: {cause}"))
            .at_line(lines.line_number(marker.range.start))
            .with_help(format!("follow each `<!-- AUTO:{name}:BEGIN -->` with one `<!-- AUTO:{name}:END -->`"))
    };
    let mut regions = Vec::new();
    let mut markers = find_markers(text, filter)?.into_iter();
    while let Some(begin) = markers.next() {
        let end = match markers.next() {
            _ if !begin.is_begin => return Err(pairing_error(&begin, "this `END` has no `BEGIN`")),
            Some(end) if !end.is_begin && end.name.eq_ignore_ascii_case(begin.name) => end,
            Some(next) => {
                let cause =
                    format!("the next marker, on line {}, is not its `END`", lines.line_number(next.range.start));
                return Err(pairing_error(&begin, &cause));
            }
            None => return Err(pairing_error(&begin, "this `BEGIN` has no `END`")),
        };
        let line = lines.line_number(begin.range.start);
        let (content, line_prefix) = locate_content(text, begin.range.end..end.range.start).ok_or_else(|| {
            Error::config(format!("the region `{}` spans lines, but has text beside a marker", begin.name))
                .at_line(line)
                .with_help("put both markers on one line, or each on a line of its own")
        })?;
        regions.push(MarkedRegion { name: begin.name.into(), line, content, line_prefix });
    }
    Ok(regions)
}

/// Narrows the range `between` two markers to its whole lines, and returns their prefix.
fn locate_content(text: &str, between: Range<usize>) -> Option<(Range<usize>, Option<String>)> {
    let inner = text.get(between.clone())?;
    let Some(((first, _), (_, prefix))) = inner.split_once('\n').zip(inner.rsplit_once('\n')) else {
        return Some((between, None));
    };
    (first.trim().is_empty() && is_line_prefix(prefix))
        .then(|| (between.start + first.len() + 1..between.end - prefix.len(), Some(prefix.into())))
}

fn is_line_prefix(text: &str) -> bool {
    text.chars().all(|c| matches!(c, ' ' | '\t' | '>'))
}

fn find_markers(text: &str, filter: MarkerFilter) -> Result<Vec<Marker<'_>>> {
    let body = text::strip_bom(text);
    let mut markers = Vec::new();
    for (event, range) in Parser::new(body).into_offset_iter() {
        let (offset, html) = (text.len() - body.len() + range.start, body.get(range).unwrap_or_default());
        let is_fence = matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))));
        if is_fence && filter == MarkerFilter::All && may_have_markers(html) && !has_closing_fence(html) {
            return Err(Error::config("this code fence never closes, so it hides the region markers below it")
                .at_line(text::line_number_at(text, offset))
                .with_help("close the fence"));
        }
        let (Event::Html(_) | Event::InlineHtml(_)) = event else { continue };
        for (start, opening) in html.match_indices("<!--") {
            let Some(rest) = html.get(start + opening.len()..).and_then(strip_marker_prefix) else { continue };
            let parsed = parse_marker(rest).map(|(name, is_begin, length)| Marker {
                name,
                is_begin,
                range: offset + start..offset + html.len() - rest.len() + length,
            });
            match parsed {
                Some(marker) if filter == MarkerFilter::All => markers.push(marker),
                Some(marker) => {
                    let is_alone = matches!(event, Event::Html(_)) && html.trim().len() == marker.range.len();
                    markers.extend((is_alone && marker.name.eq_ignore_ascii_case(INDEX_REGION)).then_some(marker));
                }
                // A comment such as `<!-- auto: generated -->` is prose.
                None if filter == MarkerFilter::Index || !resembles_marker(rest) => {}
                None => {
                    return Err(Error::config("this region marker is malformed")
                        .at_line(text::line_number_at(text, offset + start))
                        .with_help("write `<!-- AUTO:NAME:BEGIN -->` or `<!-- AUTO:NAME:END -->`"));
                }
            }
        }
    }
    Ok(markers)
}

/// Whether the last line of the fenced code `block` closes it.
fn has_closing_fence(block: &str) -> bool {
    let last_line =
        block.trim_end().rsplit_once('\n').map_or("", |(_, line)| line.trim_start_matches([' ', '\t', '>']));
    let opening_length = block.trim_start().chars().take_while(|c| matches!(c, '`' | '~')).count();
    last_line.len() >= opening_length && last_line.chars().all(|c| block.trim_start().starts_with(c))
}

fn strip_marker_prefix(comment: &str) -> Option<&str> {
    let (prefix, rest) = comment.trim_start_matches([' ', '\t']).split_at_checked(PREFIX.len())?;
    prefix.eq_ignore_ascii_case(PREFIX).then_some(rest)
}

/// Parses `NAME:BEGIN -->` at the start of `rest`. Returns the name, whether it is a `BEGIN`, and the length.
fn parse_marker(rest: &str) -> Option<(&str, bool, usize)> {
    let (name, after_name) = rest.split_at_checked(rest.find(|c| !is_region_name_char(c))?)?;
    let side_and_tail = after_name.strip_prefix(':')?;
    let (side, tail) = side_and_tail.split_at_checked(side_and_tail.find(|c: char| !c.is_ascii_alphabetic())?)?;
    let after = tail.trim_start_matches([' ', '\t']).strip_prefix("-->")?;
    let is_begin = side.eq_ignore_ascii_case("BEGIN");
    (!name.is_empty() && (is_begin || side.eq_ignore_ascii_case("END"))).then_some((
        name,
        is_begin,
        rest.len() - after.len(),
    ))
}

fn resembles_marker(rest: &str) -> bool {
    let comment = rest.split("-->").next().unwrap_or(rest);
    !comment.starts_with(char::is_whitespace) || comment.contains(':')
}
