//! Paths as strings. They are normalised once, on input: `/` separators, no `.` or `..`, no trailing slash.
//!
//! A path with a drive letter is a Windows path on any platform, and compares without regard to case.

use std::borrow::Cow;

/// A byte of a file name that is not UTF-8 is represented by this private-use code point plus its value.
const RAW_BYTE_BASE: u32 = 0x10_FF00;

/// The prefix of a canonicalized Windows path.
const VERBATIM_PREFIX: &str = r"\\?\";

/// Whether the path starts with a drive letter.
pub(crate) fn is_windows(path: &str) -> bool {
    matches!(path.as_bytes(), [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic())
}

/// Whether the path starts at a root.
pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || is_windows(path.strip_prefix(VERBATIM_PREFIX).unwrap_or(path))
}

/// Removes `.`, `..` and repeated separators, without accessing the file system.
///
/// ```
/// assert_eq!(harness_core::internal::util::path::normalize(r"e:\work\.\shop\..\keys"), "E:/work/keys");
/// ```
pub fn normalize(path: &str) -> String {
    if is_normalized(path) { path.into() } else { rebuild_normalized(path) }
}

/// The fast path of `normalize`: most paths are already normalised, and checking is much faster than rebuilding.
fn is_normalized(path: &str) -> bool {
    let is_name = |part: &[u8]| !matches!(part, [] | [b'.'] | [b'.', b'.']);
    let mut parts = path.strip_prefix('/').unwrap_or(path).as_bytes().split(|byte| *byte == b'/');
    !is_windows(path) && !path.starts_with('\\') && parts.all(is_name)
}

fn rebuild_normalized(path: &str) -> String {
    let path = path.strip_prefix(VERBATIM_PREFIX).unwrap_or(path);
    let windows = is_windows(path);
    let (mut normalized, rest) = match path.split_at_checked(2) {
        Some((drive, rest)) if windows => (drive.to_ascii_uppercase() + "/", rest),
        _ => (String::from(if path.starts_with('/') { "/" } else { "" }), path),
    };
    normalized.reserve(rest.len());
    let root_length = normalized.len();
    for part in rest.split(|c| c == '/' || (windows && c == '\\')) {
        match part {
            "" | "." => {}
            ".." if normalized.len() > root_length && file_name(&normalized) != ".." => {
                normalized.truncate(normalized.rfind('/').unwrap_or(0).max(root_length))
            }
            ".." if root_length > 0 => {}
            _ => {
                if normalized.len() > root_length {
                    normalized.push('/');
                }
                normalized.push_str(part);
            }
        }
    }
    normalized
}

/// Resolves `path` against the directory `base` and normalises the result.
pub fn join(base: &str, path: &str) -> String {
    if is_absolute(path) || base.is_empty() {
        return normalize(path);
    }
    let joined = [base, path].join("/");
    if is_normalized(&joined) { joined } else { rebuild_normalized(&joined) }
}

/// Returns `path` relative to `directory`: empty for `directory` itself, `None` for a path outside it.
pub fn strip_directory_prefix<'a>(directory: &str, path: &'a str) -> Option<&'a str> {
    let directory = directory.strip_suffix('/').unwrap_or(directory);
    let (head, rest) = path.split_at_checked(directory.len())?;
    let has_prefix = head == directory || (is_windows(path) && head.eq_ignore_ascii_case(directory));
    if !has_prefix {
        None
    } else if rest.is_empty() {
        Some(rest)
    } else {
        rest.strip_prefix('/')
    }
}

/// Returns the parent directory of `path`; `None` for a root or a bare name.
pub fn parent(path: &str) -> Option<&str> {
    let (directory, name) = path.rsplit_once('/')?;
    match directory.as_bytes() {
        _ if name.is_empty() => None,
        [] | [_, b':'] => path.get(..=directory.len()),
        _ => Some(directory),
    }
}

/// Iterates over `path` and its parent directories.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| parent(path))
}

/// Returns the last component of `path`.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// Encodes an arbitrary `id` as a safe file name. Different ids give different names.
pub fn to_safe_file_name(id: &str) -> String {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    if (1..=80).contains(&id.len()) && id.chars().all(is_safe) {
        return id.to_owned();
    }
    let sanitized: String = id.chars().take(40).map(|c| if is_safe(c) { c } else { '_' }).collect();
    format!("{sanitized}.{}", crate::util::text::compute_digest(id))
}

fn to_raw_byte(character: char) -> Option<u8> {
    u32::from(character).checked_sub(RAW_BYTE_BASE)?.try_into().ok()
}

/// Converts a file name to text, in a way that [`to_bytes`] reverses even if the name is not UTF-8.
pub(crate) fn from_bytes(bytes: &[u8]) -> String {
    let escape = |byte: &u8| char::from_u32(RAW_BYTE_BASE + u32::from(*byte));
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match to_raw_byte(character) {
                Some(_) => text.extend(character.to_string().as_bytes().iter().filter_map(escape)),
                None => text.push(character),
            }
        }
        text.extend(chunk.invalid().iter().filter_map(escape));
    }
    text
}

/// The bytes of the file name that [`from_bytes`] converted to `path`.
pub(crate) fn to_bytes(path: &str) -> Cow<'_, [u8]> {
    if path.is_ascii() {
        return Cow::Borrowed(path.as_bytes());
    }
    let to_utf8 = |character: char| character.to_string().into_bytes();
    path.chars()
        .flat_map(|character| to_raw_byte(character).map_or_else(|| to_utf8(character), |byte| vec![byte]))
        .collect()
}
