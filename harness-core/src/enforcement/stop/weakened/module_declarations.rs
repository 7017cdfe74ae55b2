//! Finds Rust test modules that are no longer declared, so that their files are not compiled.

use std::collections::HashSet;

use super::language::{Syntax, split_file_name};
use super::outline::Outline;
use super::{FileChange, Weakening};

/// Iterates over the indexes of the names in the `mod name;` declarations of `outline`.
fn iter_declarations<'a>(outline: &'a Outline<'_>) -> impl Iterator<Item = usize> + 'a {
    let tokens = &outline.tokens;
    let end = if outline.language.syntax == Syntax::Rust { tokens.len() } else { 0 };
    (0..end).filter(|index| tokens.text_before(*index, 1) == "mod" && tokens.text(index + 1) == ";")
}

pub(super) fn find_undeclared_modules(
    before: &[Outline<'_>],
    after: &[Outline<'_>],
    changes: &[FileChange<'_>],
) -> Vec<Weakening> {
    // A module whose file was deleted or moved is compared as a file.
    let deleted_paths = changes.iter().filter(|change| change.after.is_none()).map(|change| change.path);
    let mut explained: HashSet<&str> =
        deleted_paths.flat_map(|path| path.split('/').rev().take(2)).map(|name| split_file_name(name).0).collect();
    let remaining_paths: HashSet<&str> =
        changes.iter().filter_map(|change| change.after.and(Some(change.path))).collect();
    explained
        .extend(after.iter().flat_map(|outline| iter_declarations(outline).map(|index| outline.tokens.text(index))));
    let mut findings = Vec::new();
    for outline in before.iter().filter(|outline| remaining_paths.contains(outline.path)) {
        let tokens = &outline.tokens;
        for index in iter_declarations(outline).filter(|index| !explained.contains(tokens.text(*index))) {
            let name = tokens.text(index);
            let is_test_code = name.contains("test") || outline.test_ranges.iter().any(|range| range.contains(&index));
            // A module of helpers has its macros or its path used.
            let is_helper =
                tokens.text_before(index, 3) == "macro_use" || outline.source.contains(&format!("{name}::"));
            if is_test_code && !is_helper {
                let message = format!("the test module `{name}` is no longer declared");
                findings.push(Weakening::new(outline.path, tokens.line(index), message, name));
            }
        }
    }
    findings
}
