//! Shared string helpers.

use std::borrow::Cow;

/// Decodes `bytes` as UTF-8, or in the encoding that a byte-order mark specifies. The result has no byte-order mark.
pub(crate) fn decode_bytes(bytes: &[u8]) -> Cow<'_, str> {
    match encoding_rs::UTF_8.decode(bytes).0 {
        Cow::Borrowed(text) => strip_bom(text).into(),
        Cow::Owned(text) => strip_bom(&text).to_owned().into(),
    }
}

/// Removes the leading byte-order marks; a PowerShell pipe can add several. [`decode_bytes`] does this already, so only
/// a public parser, whose caller may have decoded `text`, needs it.
pub(crate) fn strip_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// Returns a non-cryptographic hash of `content` in hexadecimal, for change detection only.
pub(crate) fn compute_digest(content: impl AsRef<[u8]>) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(content.as_ref()))
}

/// Returns the first `max_chars` characters of `text`.
pub(crate) fn truncate_chars(text: &str, max_chars: usize) -> &str {
    text.char_indices().nth(max_chars).and_then(|(end, _)| text.get(..end)).unwrap_or(text)
}

/// Truncates `text` to `max_chars` characters, and appends an ellipsis if it was longer.
pub(crate) fn truncate_with_ellipsis(text: &str, max_chars: usize) -> Cow<'_, str> {
    match truncate_chars(text, max_chars) {
        head if head.len() == text.len() => Cow::Borrowed(text),
        head => Cow::Owned(format!("{head}…")),
    }
}

/// Replaces each run of whitespace with one space, and trims both ends.
pub fn collapse_whitespace(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Removes parentheses and their content.
pub(crate) fn strip_parenthesized(text: &str) -> String {
    let mut depth = 0_usize;
    let is_outside = |c: &char| {
        depth += usize::from(*c == '(');
        let outside = depth == 0;
        depth = depth.saturating_sub(usize::from(*c == ')'));
        outside
    };
    text.chars().filter(is_outside).collect()
}

/// Removes ANSI escape sequences, and control characters other than whitespace, from `output`.
pub(crate) fn strip_ansi_escapes(output: &str) -> String {
    anstream::adapter::strip_str(output).to_string()
}

/// Returns the length in UTF-16 code units, the unit of the agents' size limits.
pub fn utf16_len(text: &str) -> usize {
    text.encode_utf16().count()
}

/// Returns the 1-based number of the line that contains the byte at `offset`.
pub(crate) fn line_number_at(text: &str, offset: usize) -> u32 {
    let before = text.as_bytes().get(..offset).unwrap_or(text.as_bytes());
    u32::try_from(memchr::memchr_iter(b'\n', before).count() + 1).unwrap_or(u32::MAX)
}

/// Formats `number` with a pluralized `noun`: `1 file`, `2 files`.
pub(crate) fn format_count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Joins the first `max_items` items with commas, and appends the number of omitted items.
pub(crate) fn format_list<T: AsRef<str>>(items: &[T], max_items: usize) -> String {
    let joined = items.iter().take(max_items).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    match items.len().saturating_sub(max_items) {
        0 => joined,
        omitted_count => format!("{joined} and {omitted_count} more"),
    }
}

/// Returns the candidate most similar to `word`, ignoring case.
pub(crate) fn find_closest_match<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = truncate_chars(word, 100).to_lowercase();
    let similarity = |candidate: &str| strsim::jaro_winkler(&word, &candidate.to_lowercase());
    candidates.into_iter().max_by(|a, b| similarity(a).total_cmp(&similarity(b)))
}

/// Quotes `word` as one argument of a POSIX shell command.
pub fn shell_quote(word: &str) -> String {
    // Only NUL cannot be quoted, and no argument can contain it.
    shlex::try_quote(&word.replace('\0', "")).map(Cow::into_owned).unwrap_or_default()
}

/// Returns the line ending of the first line of `text`, for use in inserted lines.
pub(crate) fn detect_line_ending(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" }
}

/// Replaces each bare CR with LF. Byte offsets are preserved.
pub fn replace_bare_cr(text: &str) -> Cow<'_, str> {
    let is_bare = |index: usize| text.as_bytes().get(index + 1) != Some(&b'\n');
    if !memchr::memchr_iter(b'\r', text.as_bytes()).any(is_bare) {
        return Cow::Borrowed(text);
    }
    text.char_indices().map(|(index, c)| if c == '\r' && is_bare(index) { '\n' } else { c }).collect()
}
