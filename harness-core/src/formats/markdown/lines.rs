//! Converts byte offsets to line numbers.

/// The offsets of a text's line feeds, so that each lookup is a binary search rather than a scan.
#[derive(Clone, Debug)]
pub(crate) struct LineIndex(Vec<usize>);

impl LineIndex {
    /// Indexes the text.
    pub(crate) fn new(text: &str) -> Self {
        Self(memchr::memchr_iter(b'\n', text.as_bytes()).collect())
    }

    /// Returns the 1-based number of the line that contains the byte at `offset`.
    pub(crate) fn line_number(&self, offset: usize) -> u32 {
        u32::try_from(self.0.partition_point(|end| *end < offset) + 1).unwrap_or(u32::MAX)
    }
}
