use harness_core::internal::formats::markdown::{parse_headings, split_frontmatter};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn list_headings(text: &str) -> Vec<(u8, &str, u32)> {
    parse_headings(text).iter().map(|heading| (heading.level, heading.text, heading.line)).collect()
}

#[test]
fn headings_exclude_frontmatter_code_comments_and_quotes() {
    let text = "---\nname: x\n---\n# C#\n```\n# code\n```\n<!--\n## hidden\n\n-->\n> # quoted\n\nSetext\n---\n### `a` b ##\n#no\n";
    let expected = [(1, "C#", 4), (2, "Setext", 14), (3, "`a` b", 16)];
    assert_eq!(list_headings(text), expected);
    assert_eq!(list_headings(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), expected);
}

#[test]
fn section_ends_at_next_heading_of_same_or_higher_level() {
    let text = "## A\r\na\r\n### B\r\nb\r\n## C\r\nc";
    let bodies: Vec<_> = parse_headings(text).into_iter().map(|heading| &text[heading.body]).collect();
    assert_eq!(bodies, ["a\r\n### B\r\nb\r\n", "b\r\n", "c"]);
}

#[test]
fn frontmatter_requires_both_delimiters() {
    assert_eq!(split_frontmatter("---\n---").map(|findings| (findings.yaml, findings.body)), Some(("", "")));
    assert_eq!(split_frontmatter("---\nname: x\n"), None);
    assert_eq!(split_frontmatter("text\n---\nname: x\n---\n"), None);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn heading_ranges_are_within_text(text in "(#|##| |é|\n|\r\n|---|===|```|<!--|-->|>|- |a){0,40}") {
        for heading in parse_headings(&text) {
            prop_assert!(text.get(heading.range).is_some() && text.get(heading.body).is_some());
        }
    }
}
