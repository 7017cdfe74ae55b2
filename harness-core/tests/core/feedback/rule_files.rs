//! Appending learned rules to hand-written files.

use proptest::prelude::*;
use serde_json::json;

use crate::support::{TestProject, assert_contains_all, create_seeded_config};

#[test]
fn rule_is_appended_to_list_preserving_other_bytes() {
    for (before, after, line) in [
        ("# Shop", "# Shop\n\n## Learned rules\n\n- Be kind.\n", 5),
        ("\u{feff}# Shop\r\n", "\u{feff}# Shop\r\n\r\n## Learned rules\r\n\r\n- Be kind.\r\n", 5),
        ("## Learned rules\nProse.\n", "## Learned rules\n\n- Be kind.\n\nProse.\n", 3),
        (
            "## Learned Rules\n- One,\nwrapped.\n\n<!-- x -->\n",
            "## Learned Rules\n- One,\nwrapped.\n- Be kind.\n\n<!-- x -->\n",
            4,
        ),
        ("```\n## Learned rules\n```\n", "```\n## Learned rules\n```\n\n## Learned rules\n\n- Be kind.\n", 7),
    ] {
        let project = TestProject::with_home(&[("CLAUDE.md", before)]);
        assert_eq!(project.learn_rule("Be kind.", json!({})).unwrap().line, line, "{before}");
        assert_eq!(project.read_file_or_empty("CLAUDE.md"), after);
    }
}

#[test]
fn unterminated_code_block_or_non_utf8_file_is_rejected() {
    let project = TestProject::with_home(&[("CLAUDE.md", "```sh\nmake\n")]);
    assert_contains_all(
        project.get_learn_error("Be kind.", json!({})),
        &["CLAUDE.md: the file ends inside a code block"],
    );
    project.write_file("CLAUDE.md", b"caf\xe9\n");
    assert_contains_all(project.get_learn_error("Be kind.", json!({})), &["CLAUDE.md: not UTF-8"]);
}

proptest! {
    #![proptest_config(create_seeded_config())]

    #[test]
    fn learning_only_appends(text in "\u{feff}?([a-zé][a-zé \t*]{0,12}(\r?\n){0,3}){0,4}") {
        let project = TestProject::with_home(&[("CLAUDE.md", &text)]);
        project.learn_rule("Be kind.", json!({})).unwrap();
        prop_assert!(project.read_file("CLAUDE.md").strip_prefix(&text).unwrap().contains("- Be kind."));
    }

    #[test]
    fn any_rule_is_rejected_when_learned_twice(rule in "[b-z][ -~é\n]{0,40}") {
        let project = TestProject::with_home(&[]);
        project.learn_rule(&rule, json!({})).unwrap();
        assert_contains_all(project.get_learn_error(&rule, json!({})), &["already exists"]);
    }
}
