//! Parsers and in-place editors for JSON, YAML and Markdown.

pub(crate) mod json;
pub(crate) mod json_patch;
pub(crate) mod markdown;
pub(crate) mod yaml;
