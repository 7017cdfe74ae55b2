//! Each command that rewrites a user's file or row preserves, byte for byte, the content that it does not own.

mod copies;
mod documents;
mod records;

use proptest::prelude::*;
use proptest::test_runner::Config;

use crate::support::create_seeded_config;

fn create_quick_config() -> Config {
    Config { cases: 32, ..create_seeded_config() }
}

/// A file's byte-order mark and line ending.
#[derive(Clone, Debug)]
struct FileStyle {
    bom: String,
    newline: String,
}

impl FileStyle {
    fn format_text(&self, text: &str) -> String {
        format!("{}{}", self.bom, text.replace('\n', &self.newline))
    }
}

fn arbitrary_style() -> impl Strategy<Value = FileStyle> {
    ("\u{feff}?", "\r?\n").prop_map(|(bom, newline)| FileStyle { bom, newline })
}

/// Lines of prose with irregular whitespace and non-ASCII characters.
fn arbitrary_prose() -> impl Strategy<Value = String> {
    "([a-zé🦭][a-zé🦭 \t\u{a0}*_.]{0,12}\n{1,3}){1,4}"
}

/// Asserts that `after` is `before` with text inserted at one offset.
#[track_caller]
fn assert_only_inserted(before: &str, after: &str) {
    let prefix_length = before.bytes().zip(after.bytes()).take_while(|(old, new)| old == new).count();
    let is_insertion = after.len() > before.len() && after.as_bytes().ends_with(&before.as_bytes()[prefix_length..]);
    assert!(is_insertion, "before: {before:?}\nafter: {after:?}");
}
