//! The parts of a word or path that depend on running the command.
//!
//! Such a part is stored in the text as NUL, which no real argument can contain. Only this module knows that.

const MARKER: char = '\0';

/// A text that consists of one unknown part.
pub(super) const PART: &str = "\0";

/// A wildcard pattern that starts with an unknown part, and so may match any subset of the names.
pub(super) const NAME_PATTERN: &str = "\0*";

/// Queries for text that may have unknown parts.
pub(crate) trait UnknownParts {
    fn has_unknown_part(&self) -> bool;

    fn has_unknown_prefix(&self) -> bool;

    /// Returns the text after a leading unknown part, or `None` if there is no such part.
    fn strip_unknown_prefix(&self) -> Option<&str>;

    /// Returns the text before the first unknown part.
    fn known_prefix(&self) -> &str;

    /// Returns the text with `value` in place of each unknown part.
    fn replace_unknown_parts(&self, value: &str) -> String;
}

impl UnknownParts for str {
    fn has_unknown_part(&self) -> bool {
        self.contains(MARKER)
    }

    fn has_unknown_prefix(&self) -> bool {
        self.starts_with(MARKER)
    }

    fn strip_unknown_prefix(&self) -> Option<&str> {
        self.strip_prefix(MARKER)
    }

    fn known_prefix(&self) -> &str {
        self.split_once(MARKER).map_or(self, |(prefix, _)| prefix)
    }

    fn replace_unknown_parts(&self, value: &str) -> String {
        self.replace(MARKER, value)
    }
}

/// Converts the code point of an escape sequence to a character; an invalid one is an unknown part.
pub(super) fn decode_char(code: u32) -> char {
    char::from_u32(code).unwrap_or(MARKER)
}
