//! Finds provider keys in a tool's output, and keeps the example keys of documentation and tests.

use super::names::is_provider_key;

/// The length of the shortest key, an AWS access key id.
const MIN_KEY_LENGTH: usize = 20;
/// The number of bytes that are classified at once.
const BLOCK_SIZE: usize = u64::BITS as usize;
/// The number of equal or consecutive characters, as in `xxxxxx` and `123456`, that marks an example.
const MIN_PATTERN_LENGTH: usize = 6;
/// A key with fewer changes of character class is an identifier.
const MIN_CLASS_CHANGES: usize = 3;
const EXAMPLE_MARKERS: &[&str] = &[
    "example",
    "sample",
    "placeholder",
    "redacted",
    "invalid",
    "token",
    "_your",
    "-your",
    "_test",
    "-test",
    "_fake",
    "-fake",
    "_mock",
    "-mock",
];

/// Returns the words of `text` that are live keys.
pub(super) fn find_provider_keys(text: &str) -> Vec<&str> {
    let (bytes, mut keys, mut offset) = (text.as_bytes(), Vec::new(), 0);
    while offset < bytes.len() {
        let word_bits = mark_word_bytes(bytes, offset);
        // Each step keeps the bits that start a longer run: 2, 4, 8, 16 and then `MIN_KEY_LENGTH` bits.
        let long_run_starts =
            [1, 2, 4, 8, MIN_KEY_LENGTH - 16].iter().fold(word_bits, |bits, shift| bits & bits >> shift);
        if long_run_starts == 0 {
            // The next block starts with this one's last word.
            offset += BLOCK_SIZE - word_bits.leading_ones() as usize;
            continue;
        }
        let start = offset + long_run_starts.trailing_zeros() as usize;
        let mut lengths =
            (start..).step_by(BLOCK_SIZE).map(|block| (block, mark_word_bytes(bytes, block).trailing_ones()));
        offset = lengths
            .find(|(_, length)| *length < u64::BITS)
            .map_or(bytes.len(), |(block, length)| block + length as usize);
        let previous_byte = start.checked_sub(1).and_then(|index| bytes.get(index));
        let key = strip_escape_suffix(text.get(start..offset).unwrap_or_default(), previous_byte).trim_end_matches('.');
        keys.extend(is_live_key(key).then_some(key));
    }
    keys
}

/// Returns a bit for each of the `BLOCK_SIZE` bytes from `offset`, set for a letter, a digit, `_`, `-` or `.`.
fn mark_word_bytes(bytes: &[u8], offset: usize) -> u64 {
    let rest = bytes.get(offset..).unwrap_or_default();
    match rest.first_chunk() {
        Some(block) => mark_block(block),
        None => mark_block(&std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0))),
    }
}

/// In this form, with no branches and 16-bit masks, the compiler emits vector instructions. That is over ten times
/// faster than splitting words.
#[inline(never)]
fn mark_block(block: &[u8; BLOCK_SIZE]) -> u64 {
    let is_word_byte = |byte: u8| {
        let (is_letter, is_digit) = ((byte | 0x20).wrapping_sub(b'a') < 26, byte.wrapping_sub(b'0') < 10);
        is_letter | is_digit | (byte.wrapping_sub(b'-') < 2) | (byte == b'_')
    };
    let mark_chunk = |chunk: &[u8; 16]| {
        chunk.iter().enumerate().fold(0, |bits, (index, byte)| bits | u16::from(is_word_byte(*byte)) << index)
    };
    block.as_chunks().0.iter().rfold(0, |bits, chunk| bits << 16 | u64::from(mark_chunk(chunk)))
}

/// Strips the end of an escape sequence, such as `\n` or a color code, that `previous_byte` continues into `word`.
fn strip_escape_suffix<'a>(word: &'a str, previous_byte: Option<&u8>) -> &'a str {
    let stripped = match previous_byte {
        Some(b'\\') => word.strip_prefix(['n', 't']),
        Some(b'[' | b';') => word.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['m', 'K']),
        _ => None,
    };
    // A diff's `-` may precede a key.
    stripped.unwrap_or(word).trim_start_matches('-')
}

/// Whether `word` has a provider's key format and is not an example. A JSON web token is not a live key: most are test
/// fixtures, or short-lived tokens that the agent requested for its next call.
pub(super) fn is_live_key(word: &str) -> bool {
    if !is_provider_key(word) || word.starts_with("eyJ") {
        return false;
    }
    let has_key_shape = if word.starts_with("AKIA") || word.starts_with("ASIA") {
        word.len() == MIN_KEY_LENGTH && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
    } else {
        count_class_changes(word) >= MIN_CLASS_CHANGES
    };
    has_key_shape && !is_example(word)
}

fn is_example(key: &str) -> bool {
    let lowercase = key.to_ascii_lowercase();
    let has_step = |window: &[u8], step: u8| window.array_windows().all(|[left, right]| left + step == *right);
    // Some providers' keys are base64 data, in which `AAAAAA` encodes zeros.
    let is_pattern = |window: &[u8]| has_step(window, 1) || (has_step(window, 0) && key.len() < 128);
    EXAMPLE_MARKERS.iter().any(|marker| lowercase.contains(marker))
        || (key.is_ascii() && lowercase.as_bytes().windows(MIN_PATTERN_LENGTH).any(is_pattern))
}

/// Counts the changes between letters and digits, and from lower case to upper case.
pub(super) fn count_class_changes(text: &str) -> usize {
    let is_change = |[left, right]: &&[u8; 2]| {
        (left.is_ascii_lowercase() && right.is_ascii_uppercase())
            || (left.is_ascii_alphabetic() && right.is_ascii_digit())
            || (left.is_ascii_digit() && right.is_ascii_alphabetic())
    };
    text.as_bytes().array_windows().filter(is_change).count()
}
