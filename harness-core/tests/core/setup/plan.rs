use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::SETTINGS;
use crate::support::TestProject;

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn uninstall_in_clone_restores_file_with_managed_blocks(lines in "\u{feff}?[aé# \n]{0,6}", newline in "\r?\n") {
        let original = lines.replace('\n', &newline);
        let project = TestProject::new(&[("notes.md", &original)]);
        for body in ["one\ntwo", "three"] {
            project.apply_plan(|plan| plan.set_block("notes.md", "a", body).and(plan.set_block("notes.md", "b", body)));
        }
        prop_assert!(project.read_file("notes.md").contains("three") && !project.read_file("notes.md").contains("two"));
        let clone = project.clone_repository();
        clone.run_uninstall();
        prop_assert_eq!(clone.read_file("notes.md"), original);
    }
}

#[test]
fn surrounding_text_and_edited_blocks_are_preserved() {
    let project = TestProject::new(&[("a.md", "top\n"), ("b.md", "")]);
    project.apply_plan(|plan| plan.set_block("a.md", "ours", "one").and(plan.set_block("b.md", "ours", "one")));
    project.write_file("a.md", &(project.read_file("a.md") + "bottom\n"));
    project.write_file("b.md", project.read_file("b.md").replace("one", "mine"));
    project.apply_plan(|plan| plan.set_block("a.md", "ours", "two").and(plan.set_block("b.md", "ours", "two")));
    project.run_uninstall();
    assert_eq!(project.read_file("a.md"), "top\nbottom\n");
    assert!(project.read_file("b.md").contains("mine"));
}

#[test]
fn uninstall_removes_only_added_json() {
    let original = "{\n  \"model\": \"opus\",\n  \"permissions\": {\n    \"deny\": [\"a\"]\n  }\n}\n";
    let project = TestProject::new(&[(SETTINGS, original)]);
    for _ in 0..2 {
        project.apply_plan(|plan| {
            plan.add_json_items(SETTINGS, &["permissions", "deny"], &[json!("a"), json!("b")])?;
            plan.add_json_value(SETTINGS, &["model"], &json!("haiku"))?;
            plan.add_json_value(SETTINGS, &["env", "A"], &json!("1"))
        });
    }
    let merged: serde_json::Value = serde_json::from_str(&project.read_file(SETTINGS)).unwrap();
    assert_eq!(merged, json!({"model": "opus", "permissions": {"deny": ["a", "b"]}, "env": {"A": "1"}}));
    let clone = project.clone_repository();
    clone.run_uninstall();
    assert_eq!(clone.read_file(SETTINGS), original);
}

#[test]
fn generated_file_containing_block_remains_managed() {
    let project = TestProject::new(&[]);
    for content in ["a: 1\n", "a: 2\n", "a: 2\n"] {
        project.apply_plan(|plan| plan.generate_file("x.yaml", content).and(plan.set_block("x.yaml", "more", "b: 1")));
        assert_eq!(project.read_file("x.yaml"), format!("{content}\n# harness:begin more\nb: 1\n# harness:end more\n"));
    }
    project.run_uninstall();
    assert!(project.snapshot_files().is_empty());
}
