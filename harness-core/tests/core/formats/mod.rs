//! JSON, YAML and Markdown.

mod json;
mod markdown;
mod yaml;
