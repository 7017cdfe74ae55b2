//! Glob matching.

use harness_core::internal::util::glob::Glob;

#[test]
fn globs_follow_gitignore_semantics() {
    let cases = [
        ("Cargo.*", "core/Cargo.toml", "Cargo"),
        ("./Cargo.*", "Cargo.toml", "core/Cargo.toml"),
        ("vendor/", "a/vendor/b.c", "vendors/b.c"),
        ("data/payroll", "data/payroll/2026.csv", "x/data/payroll/a"),
        ("**/*.{rs,py}", "a.py", "a.js"),
        ("src/*", "src/a.rs", "src/b/a.rs"),
    ];
    for (pattern, matching, non_matching) in cases {
        let glob = Glob::new(pattern).unwrap();
        assert!(
            glob.matches(matching) && matching.contains(glob.longest_literal()) && !glob.matches(non_matching),
            "{pattern}"
        );
    }
}

#[test]
fn anchored_pattern_cannot_be_negated() {
    assert!(Glob::new("./!notes").unwrap_err().message.ends_with("`!` is not supported"));
    let escaped = Glob::new(r"./\!notes").unwrap();
    assert!(escaped.matches("!notes") && !escaped.matches("src"));
}
