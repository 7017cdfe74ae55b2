//! Fuzzes the search for weakened tests. The input is two versions of a file, separated by a NUL.

#![no_main]

use harness_core::weakened::{FileChange, find_weakenings};

const PATHS: [&str; 9] = [
    "test_a.py",
    "a.test.ts",
    "a.rs",
    "a_test.go",
    "ATest.java",
    "a_spec.rb",
    "package.json",
    "pytest.ini",
    "Makefile",
];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (before, after) = text.split_once('\0').unwrap_or((text, ""));
    for path in PATHS {
        let compare = |before, after| find_weakenings(&[FileChange { path, before, after }], &|_| Default::default());
        assert!(compare(Some(before), Some(after)).iter().all(|finding| finding.path == path && finding.line > 0));
        assert!(compare(Some(before), Some(before)).is_empty());
    }
});
