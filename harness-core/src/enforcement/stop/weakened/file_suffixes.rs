//! Finds JavaScript test files that stay in a test directory but lose the suffix by which runners select them.

use std::collections::{HashMap, HashSet};

use super::language::{Syntax, find_language, is_excluded_path, is_test_path};
use super::runner_config::is_runner_file;
use super::{FileChange, MAX_FILE_BYTES, Weakening, count_tests};

/// The words in the suffixes that test runners conventionally select.
const TEST_SUFFIX_WORDS: [&str; 7] = ["test", "spec", "tst", "e2e", "cy", "unit", "integration"];

/// Splits a JavaScript `path` such as `test/cart.test.js` into `test/cart` and `test`.
fn split_suffix(path: &str) -> Option<(&str, &str)> {
    find_language(path).filter(|language| language.syntax == Syntax::JavaScript && !is_excluded_path(path))?;
    path.rsplit_once('.')?.0.rsplit_once('.').filter(|(_, suffix)| !suffix.contains('/'))
}

pub(super) fn find_replaced_suffixes(changes: &[FileChange<'_>]) -> Vec<Weakening> {
    // A changed runner config may select the new name.
    if changes.iter().any(|change| is_runner_file(change.path) && change.before != change.after) {
        return Vec::new();
    }
    let deleted_suffixes: HashMap<_, _> = changes
        .iter()
        .filter(|change| change.after.is_none())
        .filter_map(|change| split_suffix(change.path))
        .filter(|(_, suffix)| matches!(*suffix, "test" | "spec"))
        .collect();
    let added = changes.iter().filter(|change| change.before.is_none());
    let selected_prefixes: HashSet<_> = added
        .clone()
        .filter_map(|change| split_suffix(change.path))
        .filter(|(_, suffix)| {
            suffix.split(['-', '_']).any(|word| TEST_SUFFIX_WORDS.contains(&word.trim_end_matches('s')))
        })
        .map(|(prefix, _)| prefix)
        .collect();
    let check_file = |&FileChange { path, after, .. }: &FileChange<'_>| {
        let (prefix, suffix) = split_suffix(path).filter(|(prefix, _)| !selected_prefixes.contains(prefix))?;
        let old_suffix = deleted_suffixes.get(prefix)?;
        // Outside a test directory the tests are reported as removed. Jest selects every file in `__tests__`.
        let source = after.filter(|_| is_test_path(path) && !path.contains("__tests__/"))?;
        let message =
            format!("this file was renamed from `.{old_suffix}` to `.{suffix}`, so the runner may not discover it");
        (source.len() <= MAX_FILE_BYTES && count_tests(path, source) > 0)
            .then(|| Weakening::new(path, 1, message, "suffix"))
    };
    added.filter_map(check_file).collect()
}
