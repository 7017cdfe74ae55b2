//! Wildcard matching, and when it compiles a pattern.

use globset::GlobBuilder;
use harness_core::internal::util::wildcard::{SyntaxError, is_match, is_match_with, validate_pattern};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn each_construct_matches_only_its_texts() {
    for (pattern, matching, non_matching) in [
        ("a/**", "a/b/c", "a"),
        ("a/**/b", "a/b", "a/xb"),
        ("a**b", "axb", "a/b"),
        ("a?c", "abc", "a/c"),
        ("{a,b{c,d}}e", "bde", "be"),
        ("a{,.b}", "a", "a."),
        ("a},b", "a},b", "a"),
        ("[!a]", "b", "/"),
        (r"[\]a-]", "]", r"\"),
        ("[z-ab]", "b", "m"),
        (r"[\!a]", "!", "b"),
        (r"a\*", "a*", "ab"),
        (r"\[id]/*", "[id]/page", "i/page"),
    ] {
        assert!(is_match(pattern, matching) && !is_match(pattern, non_matching), "{pattern}");
    }
}

#[test]
fn only_a_class_that_may_match_is_compiled() {
    let needs_compilation = |pattern: &str, text: &str| {
        let mut is_compiled = false;
        is_match_with(pattern, text, |_, _| std::mem::replace(&mut is_compiled, true));
        is_compiled
    };
    for pattern in ["src/a.rs", "src/**", "**/a.rs", "*.rs", "src/**/*.{rs,py}", "src/?.rs", r"\[a]", "**/*.[ch]"] {
        assert!(!needs_compilation(pattern, "src/a.rs"), "{pattern}");
    }
    assert!(needs_compilation("**/*.[ch]", "src/a.c"));
}

#[test]
fn invalid_pattern_is_reported_and_matches_nothing() {
    for (pattern, expected) in [
        ("{a", SyntaxError::UnclosedBrace),
        ("[]", SyntaxError::UnclosedClass),
        ("a\\", SyntaxError::TrailingBackslash),
        (&"{a,b}".repeat(40), SyntaxError::TooLarge),
    ] {
        assert_eq!(validate_pattern(pattern), Err(expected));
        assert!(!is_match(pattern, pattern));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(15), ..ProptestConfig::default() })]

    #[test]
    fn prefilter_agrees_with_globset(
        pattern in r"(\*\*/)?(a|b|\*a|\?|\[ab\]|\[!a\]|\{a,b/a\}|a/|a/\*\*/){0,3}(a|\?|b\*|a/\*\*)",
        texts in prop::collection::vec("[ab]{1,2}(/[ab]{1,2}){0,2}", 16),
    ) {
        let reference = GlobBuilder::new(&pattern).literal_separator(true).build().unwrap().compile_matcher();
        for text in texts {
            prop_assert_eq!(is_match(&pattern, &text), reference.is_match(&text), "{}", text);
        }
    }
}
