//! General-purpose helpers with no product logic.

pub(crate) mod command_line;
pub(crate) mod file_names;
pub(crate) mod glob;
pub(crate) mod identifier;
pub(crate) mod path;
pub(crate) mod redact;
pub(crate) mod regex;
pub(crate) mod text;
pub(crate) mod trace;
pub(crate) mod typed_path;
pub(crate) mod wildcard;
