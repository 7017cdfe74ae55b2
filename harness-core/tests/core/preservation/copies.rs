//! `sync` and `edits.sync`.

use harness_core::event::ToolCall;
use harness_core::internal::continuity::mirror::{self, SyncScope};
use proptest::prelude::*;

use super::{arbitrary_prose, arbitrary_style, create_quick_config};
use crate::support::{TestProject, assert_contains_all};

const SYNC_CONFIG: &str = "edits: {sync: [{paths: ['memory/**'], to: [first, second]}]}";

const MIRRORED_REFERENCES: [&str; 10] = [
    ".claude/rules/a.md",
    "See .claude/rules/a.md.",
    "[a](../../.claude/rules/a.md#top)",
    "@./.claude/rules/año 1.md",
    "`.claude/rules/`",
    "`.claude/rules`",
    "`.claude/`",
    ".claude/rules/*.md",
    ".claude/rules/<name>.md",
    "\"$CLAUDE_PROJECT_DIR\"/.claude/rules/a.md",
];

const OTHER_REFERENCES: [&str; 10] = [
    "~/.claude/projects/x",
    "~/.claude/rules/a.md",
    "\"$HOME\"/.claude/rules/a.md",
    "https://example.com/.claude/rules/a.md",
    "packages/web/.claude/rules/a.md",
    "my.claude/rules/a.md",
    ".claude/settings.local.json",
    ".claude/state/notes.md",
    ".claude/rules/a.md.bak",
    ".claude/rules/missing.md",
];

fn sync_mirror(files: &[(&str, &str)], scope: SyncScope) -> TestProject {
    let rules = [(".claude/rules/a.md", ""), (".claude/rules/año 1.md", ""), (".claude/settings.local.json", "{}")];
    let project = TestProject::new(&[&rules, files].concat());
    assert_eq!(mirror::sync(project.as_project(), &Default::default(), scope).unwrap().skipped, []);
    project
}

#[test]
fn imported_instruction_file_is_not_replaced() {
    for router in ["@AGENTS.md\n", "\u{feff}@./AGENTS.md\r\n\r\nUse plan mode.\r\n", "See @docs/all.md."] {
        let files = [("CLAUDE.md", router), ("docs/all.md", "@../AGENTS.md"), ("AGENTS.md", "Rules.\n")];
        for scope in [SyncScope::Safe, SyncScope::Forced] {
            assert_eq!(sync_mirror(&files, scope).read_file("AGENTS.md"), "Rules.\n");
        }
    }
    let router = "Never write `@AGENTS.md`.\n";
    let project = sync_mirror(&[("CLAUDE.md", router), ("AGENTS.md", "Rules.\n")], SyncScope::Forced);
    assert_eq!(project.read_file("AGENTS.md"), router);
}

#[test]
fn existing_copy_that_equals_its_source_is_updated() {
    let files = [("memory/a.md", "old"), ("first/a.md", "old"), ("second/a.md", "by hand")];
    let mut project = TestProject::with_config(SYNC_CONFIG, &files).with_started_session();
    project.request_tool_call(ToolCall::write("memory/a.md", "new"));
    assert_contains_all(project.edit_file("memory/a.md", "new").context, &["kept second/a.md"]);
    assert_eq!([project.read_file("first/a.md"), project.read_file("second/a.md")], ["new", "by hand"]);
}

proptest! {
    #![proptest_config(create_quick_config())]

    #[test]
    fn sync_rewrites_only_references_to_mirrored_files(style in arbitrary_style(), prose in arbitrary_prose(), separator in "[ \t\n]") {
        let (mirrored, other) = (MIRRORED_REFERENCES.join(&separator), OTHER_REFERENCES.join(&separator));
        let format_file = |mirrored: &str| style.format_text(&format!("{mirrored}\n{prose}{other}"));
        let source = format_file(&mirrored);
        let project = sync_mirror(&[("CLAUDE.md", &source), (".agents/own.md", &prose)], SyncScope::Forced);
        prop_assert_eq!(project.read_file("AGENTS.md"), format_file(&mirrored.replace(".claude", ".agents")));
        prop_assert_eq!([project.read_file("CLAUDE.md"), project.read_file(".agents/own.md")], [source, prose]);
    }

    #[test]
    fn edits_sync_keeps_and_reports_an_edited_destination(prose in arbitrary_prose()) {
        let mut project = TestProject::with_config(SYNC_CONFIG, &[]).with_started_session();
        project.edit_file("memory/a.md", "1");
        prop_assert_eq!(project.edit_file("memory/a.md", "2").context, "");
        project.write_file("first/a.md", &prose);
        project.request_tool_call(ToolCall::write("memory/a.md", "3"));
        assert_contains_all(project.edit_file("memory/a.md", "3").context, &["kept first/a.md"]);
        prop_assert_eq!([project.read_file("first/a.md"), project.read_file("second/a.md")], [prose, "3".into()]);
    }
}

#[test]
fn forced_sync_keeps_the_rules_that_the_source_refers_to() {
    let rules = "# AGENTS.md\n\nTest first.\n";
    for (router, is_reference) in [
        ("Read [AGENTS.md](AGENTS.md).\n", true),
        ("Read [the rules](./AGENTS.md#tests).\r\n", true),
        ("Follow `AGENTS.md`.\n", true),
        ("See AGENTS.md.\n", true),
        ("See docs/AGENTS.md.\n", false),
    ] {
        for was_synced in [false, true] {
            let rules_file = if was_synced { "CLAUDE.md" } else { "AGENTS.md" };
            let project = TestProject::new(&[(rules_file, rules), (".claude/rules/a.md", "Lint.")]);
            if was_synced {
                mirror::sync(project.as_project(), &Default::default(), SyncScope::Safe).unwrap();
            }
            project.as_project().write("CLAUDE.md", router).unwrap();
            mirror::sync(project.as_project(), &Default::default(), SyncScope::Forced).unwrap();
            assert_eq!(project.read_file("AGENTS.md"), if is_reference { rules } else { router });
        }
    }
}
