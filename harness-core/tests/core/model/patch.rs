use harness_core::event::Action;
use harness_core::internal::model::patch;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn create_write_action(path: &str, text: &str, replaces: Option<&str>) -> Action {
    Action::Write { path: path.into(), text: text.into(), replaces: replaces.map(String::from) }
}

fn create_delete_action(path: &str) -> Action {
    Action::Delete { path: path.into() }
}

#[test]
fn lines_resembling_diff_headers_are_parsed_as_content() {
    let patch = "*** Begin Patch\n*** Update File: a.sql\n@@\n--- old note\n+++ b/new\n*** End Patch";
    assert_eq!(patch::parse_actions(patch), [create_write_action("a.sql", "++ b/new\n", Some("-- old note\n"))]);
}

#[test]
fn header_is_recognized_regardless_of_whitespace() {
    let patch = "*** Begin Patch\r\n  *** Add File:a b.txt \r\n+*** Delete File: c\r\n\t*** Delete File:  d\r\n";
    assert_eq!(
        patch::parse_actions(patch),
        [create_write_action("a b.txt", "*** Delete File: c\n", None), create_delete_action("d")]
    );
}

#[test]
fn unified_diff_is_parsed_into_actions() {
    let diff = "--- a/x\t2026\n+++ b/x\t2026\n@@ -1 +1 @@\n-1\n+2\n--- a/y\n+++ /dev/null\t1970\n@@ -1 +0,0 @@\n-3\n";
    assert_eq!(patch::parse_actions(diff), [create_write_action("x", "2\n", Some("1\n")), create_delete_action("y")]);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(10), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_patch_path_is_extracted(
        files in prop::collection::vec((0..4usize, "[a-zé][a-z/ :]{0,8}[a-z]", "[-+*@ :aé]{0,12}"), 0..6),
    ) {
        let verbs = ["Add File", "Update File", "Delete File", "Move to"];
        let body: String = files.iter().map(|(verb, path, line)| format!("*** {}: {path}\n-{line}\n", verbs[*verb])).collect();
        let actions = patch::parse_actions(&format!("*** Begin Patch\n{body}*** End Patch\n"));
        let paths = actions.iter().map(|action| match action {
            Action::Write { path, .. } | Action::Delete { path } => path,
            other => panic!("{other:?}"),
        });
        prop_assert!(paths.eq(files.iter().map(|(_, path, _)| path)));
    }
}
