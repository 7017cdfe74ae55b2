//! Finds added skip markers and deleted test files in languages that have no tokenizer.

use std::collections::HashSet;

use super::hunks::{LineDiff, to_line_number};
use super::language::{contains_word, get_subject_name, is_test_path, split_file_name};
use super::subjects::list_deleted_modules;
use super::{FileChange, Weakening};

/// File extensions, and the line prefixes that disable a test in those languages.
const SKIP_MARKERS: [(&str, &[&str]); 4] = [
    ("kt scala groovy", &["@Disabled", "@Ignore"]),
    ("rb", &["xit ", "xdescribe ", "xcontext ", "skip ", "skip(", "pending "]),
    ("cs", &["[Ignore", "[Fact(Skip", "[Theory(Skip"]),
    ("php", &["$this->markTestSkipped(", "$this->markTestIncomplete("]),
];

pub(super) fn find_skip_markers(path: &str) -> Option<&'static [&'static str]> {
    SKIP_MARKERS
        .iter()
        .find(|(extensions, _)| contains_word(extensions, split_file_name(path).1))
        .map(|(_, markers)| *markers)
}

pub(super) fn compare_files(changes: &[&FileChange<'_>]) -> Vec<Weakening> {
    let deleted_modules = list_deleted_modules(changes);
    let added_names: HashSet<_> =
        changes.iter().filter(|change| change.before.is_none()).map(|change| split_file_name(change.path)).collect();
    let mut findings = Vec::new();
    for FileChange { path, before, after } in changes {
        let (Some(markers), Some(before)) = (find_skip_markers(path), before) else { continue };
        let Some(after) = after else {
            if is_test_path(path)
                && !added_names.contains(&split_file_name(path))
                && !deleted_modules.contains(get_subject_name(path))
            {
                findings.push(Weakening::new(path, 1, "this test file was deleted".into(), "deleted"));
            }
            continue;
        };
        let diff = LineDiff::new(before, after);
        let find_marker =
            |line: &str| markers.iter().find(|marker| line.trim_start_matches("@Test ").starts_with(**marker));
        for (removed, added) in &diff.hunks {
            let had_marker =
                diff.before.get(removed.clone()).unwrap_or_default().iter().any(|line| find_marker(line).is_some());
            // A hunk that adds more than the marker is a new test.
            if had_marker || added.len() > removed.len() + 1 {
                continue;
            }
            for index in added.clone() {
                let Some(marker) = diff.after.get(index).and_then(|line| find_marker(line)) else { continue };
                let key = diff.after.iter().skip(index).take(2).copied().collect::<String>();
                findings.push(Weakening::new(
                    path,
                    to_line_number(index),
                    format!("a test is now disabled by `{}`", marker.trim()),
                    &key,
                ));
            }
        }
    }
    findings
}
