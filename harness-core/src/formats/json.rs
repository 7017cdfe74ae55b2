//! Parses JSON leniently, as agents and editors write it.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, Result};

/// Parses JSON that may start with byte-order marks or contain unpaired surrogates.
///
/// ```
/// let text: String = harness_core::internal::formats::json::parse(br#""cut \ud83d""#)?;
/// assert_eq!(text, "cut \u{fffd}");
/// # Ok::<(), harness_core::Error>(())
/// ```
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    // Fast path: decoding runs CPU feature detection, which in a virtual machine costs more than parsing a payload.
    if let Ok(value) = serde_json::from_slice(bytes) {
        return Ok(value);
    }
    let text = crate::util::text::decode_bytes(bytes);
    serde_json::from_slice(replace_lone_surrogates(&text).as_bytes()).map_err(|error| {
        let line = u32::try_from(error.line()).ok();
        if !error.is_syntax() {
            let kind = if error.is_data() { "the expected" } else { "valid" };
            return Error::input(format!("not {kind} JSON: {error}")).at_line(line).with_source(error);
        }
        let error_line = text.lines().nth(error.line().saturating_sub(1));
        let is_comment = error_line.and_then(|line| line.as_bytes().get(error.column().checked_sub(1)?)) == Some(&b'/');
        let comment = if is_comment { "; remove the comment" } else { "" };
        Error::input(format!("not valid JSON: {error}{comment}"))
            .at_line(line)
            .with_paste_hint(&text)
            .with_source(error)
    })
}

/// Parses TOML into a JSON value. Dates and times become strings.
pub(crate) fn from_toml(text: &str) -> Result<Value> {
    fn to_json(value: toml::Value) -> Value {
        match value {
            toml::Value::String(text) => text.into(),
            toml::Value::Integer(number) => number.into(),
            toml::Value::Float(number) => number.into(),
            toml::Value::Boolean(boolean) => boolean.into(),
            toml::Value::Datetime(time) => time.to_string().into(),
            toml::Value::Array(items) => items.into_iter().map(to_json).collect(),
            toml::Value::Table(table) => table.into_iter().map(|(key, value)| (key, to_json(value))).collect(),
        }
    }
    toml::from_str(text).map(to_json).map_err(|error| {
        let line = error.span().map(|span| crate::util::text::line_number_at(text, span.start));
        let message = format!("not valid TOML: {}", crate::util::text::collapse_whitespace(error.message()));
        Error::config(message).at_line(line).with_paste_hint(text).with_source(error)
    })
}

/// Replaces unpaired surrogate escapes such as `\uD83D` with U+FFFD. Agents produce them when they truncate text by
/// UTF-16 code units.
fn replace_lone_surrogates(json: &str) -> String {
    let parse_code_unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut repaired = String::with_capacity(json.len());
    let mut rest = json;
    while let Some((plain, escape)) = rest.find('\\').and_then(|index| rest.split_at_checked(index)) {
        repaired.push_str(plain);
        let (length, is_lone) = match (parse_code_unit(escape), escape.get(6..).and_then(parse_code_unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, false),
            (Some(0xD800..=0xDFFF), _) => (6, true),
            _ => (1 + usize::from(escape.starts_with("\\\\")), false),
        };
        let (kept, after) = escape.split_at_checked(length).unwrap_or((escape, ""));
        repaired.push_str(if is_lone { "\\ufffd" } else { kept });
        rest = after;
    }
    repaired + rest
}

/// Serializes `record` as indented JSON with a trailing newline.
pub(crate) fn to_pretty_json(record: &impl serde::Serialize) -> Result<Vec<u8>> {
    let encoded = serde_json::to_vec_pretty(record);
    let mut bytes =
        encoded.map_err(|error| Error::new(crate::ErrorKind::Internal, error.to_string()).with_source(error))?;
    bytes.push(b'\n');
    Ok(bytes)
}
