//! A line diff that ignores indentation and line endings.

use std::hash::Hash;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

/// The two versions of a file as trimmed lines, and the ranges of lines that differ.
pub(super) struct LineDiff<'a> {
    pub before: Vec<&'a str>,
    pub after: Vec<&'a str>,
    pub hunks: Vec<(Range<usize>, Range<usize>)>,
}

impl<'a> LineDiff<'a> {
    pub(super) fn new(before: &'a str, after: &'a str) -> Self {
        let split_lines = |text: &'a str| crate::util::text::strip_bom(text).lines().map(str::trim).collect::<Vec<_>>();
        let (before, after) = (split_lines(before), split_lines(after));
        let hunks = find_hunks(&before, &after);
        Self { before, after, hunks }
    }
}

/// Returns the ranges in which `before` and `after` differ.
pub(super) fn find_hunks<T: Copy + Default + Eq + Hash>(
    before: &[T],
    after: &[T],
) -> Vec<(Range<usize>, Range<usize>)> {
    let mut input = InternedInput::default();
    input.update_before(before.iter().copied());
    input.update_after(after.iter().copied());
    let to_indexes = |range: Range<u32>| range.start as usize..range.end as usize;
    let diff = Diff::compute(Algorithm::Histogram, &input);
    diff.hunks().map(|hunk| (to_indexes(hunk.before), to_indexes(hunk.after))).collect()
}

/// Converts the index of a line to its number.
pub(super) fn to_line_number(index: usize) -> u32 {
    u32::try_from(index + 1).unwrap_or(u32::MAX)
}
