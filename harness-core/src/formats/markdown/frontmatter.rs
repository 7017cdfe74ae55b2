//! The block of YAML between two `---` lines at the top of a file.

use crate::util::text::strip_bom;

/// A file split at its frontmatter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frontmatter<'a> {
    /// The text between the two `---` lines. It starts on line 2.
    pub yaml: &'a str,
    /// Everything after the closing line.
    pub body: &'a str,
    /// The line on which the body starts, counted from 1.
    pub body_line: u32,
}

/// Splits off the frontmatter; `None` unless the first line opens a block that a later line closes.
///
/// ```
/// let found = harness_core::internal::formats::markdown::split_frontmatter("---\r\nname: deploy\r\n---\r\nSteps\r\n").unwrap();
/// assert_eq!((found.yaml, found.body, found.body_line), ("name: deploy\r\n", "Steps\r\n", 4));
/// ```
pub fn split_frontmatter(text: &str) -> Option<Frontmatter<'_>> {
    let is_fence = |line: &str| line.trim_end() == "---";
    let (_, rest) = strip_bom(text).split_once('\n').filter(|(first, _)| is_fence(first))?;
    let mut end = 0;
    for (line, body_line) in rest.split_inclusive('\n').zip(3..=u32::MAX) {
        if is_fence(line) {
            return Some(Frontmatter { yaml: rest.get(..end)?, body: rest.get(end + line.len()..)?, body_line });
        }
        end += line.len();
    }
    None
}
