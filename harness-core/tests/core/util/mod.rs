//! Paths, globs, regular expressions and redaction.

mod glob;
mod path;
mod redact;
mod regex;
mod wildcard;
