//! Reads a hook's payload within limits that bound its memory use.

use std::io::Read;

use serde_json::Value;

use crate::error::{Error, ErrorKind, Result};
use crate::formats::json;
use crate::util::text;

/// The maximum payload size, in bytes.
pub const PAYLOAD_LIMIT: u64 = 128 << 20;

/// The maximum number of keys and values in a payload. Two bytes of JSON can take hundreds of bytes when parsed.
const VALUE_LIMIT: usize = 500_000;

pub(super) fn read_payload(input: impl Read) -> Result<Value> {
    let mut bytes = Vec::with_capacity(8 << 10);
    let read = input.take(PAYLOAD_LIMIT + 1).read_to_end(&mut bytes);
    read.map_err(|error| Error::input(format!("the payload cannot be read: {error}")))?;
    let limit_error = |limit| Err(Error::new(ErrorKind::Limit, format!("the payload exceeds the limit of {limit}")));
    if bytes.len() as u64 > PAYLOAD_LIMIT {
        return limit_error(format!("{} MiB", PAYLOAD_LIMIT >> 20));
    }
    if bytes.len() > VALUE_LIMIT
        && count_delimiters(&bytes) > VALUE_LIMIT
        && count_values(text::decode_bytes(&bytes).as_bytes()) > VALUE_LIMIT
    {
        return limit_error(format!("{VALUE_LIMIT} JSON keys and values"));
    }
    json::parse(&bytes).map_err(|error| Error::input(format!("the payload is {}", error.message)))
}

/// Returns an upper bound of [`count_values`] that is much faster to compute: 8-bit sums are vectorized.
fn count_delimiters(json: &[u8]) -> usize {
    let count_in = |chunk: &[u8]| {
        chunk.iter().map(|byte| u8::from((byte | 0x20 == b'{') | (*byte == b',') | (*byte == b':'))).sum::<u8>()
    };
    json.chunks(128).map(|chunk| usize::from(count_in(chunk))).sum()
}

/// Counts the delimiters outside strings that precede a key or a value.
fn count_values(mut json: &[u8]) -> usize {
    let mut value_count = 0;
    while let Some((byte, rest)) = json.split_first() {
        value_count += usize::from(matches!(byte, b'[' | b'{' | b',' | b':'));
        json = if *byte == b'"' { skip_string(rest) } else { rest };
    }
    value_count
}

/// Returns the bytes after the first unescaped quote.
fn skip_string(mut json: &[u8]) -> &[u8] {
    loop {
        match memchr::memchr2(b'"', b'\\', json).and_then(|offset| json.get(offset..)) {
            Some([b'\\', _, rest @ ..]) => json = rest,
            Some([_, rest @ ..]) => return rest,
            _ => return &[],
        }
    }
}
