use harness_core::config::mirror::Mirror;
use harness_core::internal::continuity::mirror;
use harness_core::internal::continuity::mirror::{INDEX_BEGIN, INDEX_END, SyncOutcome, SyncPlan, SyncScope};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::create_project;
use crate::support::{TestProject, assert_contains_all};

fn create_router_project(router: &str) -> TestProject {
    create_project(&[
        ("CLAUDE.md", router),
        (".claude/rules/db/año 1.md", ""),
        (".claude/skills/ship/SKILL.md", ""),
        (".claude/skills/ship/notes.md", ""),
        (".claude/agents/qa.md", ""),
        (".claude/commands/go.md", ""),
    ])
}

fn sync_mirror(project: &TestProject, scope: SyncScope) -> SyncOutcome {
    mirror::sync(project.as_project(), &Mirror::default(), scope).unwrap()
}

#[test]
fn index_is_rewritten_between_markers_in_source_and_mirror() {
    let project = create_router_project(&format!("# Shop\n{INDEX_BEGIN}\nold\n{INDEX_END}\nAfter\n"));
    sync_mirror(&project, SyncScope::Safe);
    let entries = "\n**Rules**\n\n- `.claude/rules/db/año 1.md`\n\n**Skills**\n\n- `.claude/skills/ship/SKILL.md`\n\n\
        **Agents**\n\n- `.claude/agents/qa.md`\n\n**Commands**\n\n- `.claude/commands/go.md`\n\n";
    let expected = format!("# Shop\n{INDEX_BEGIN}\n{entries}{INDEX_END}\nAfter\n");
    assert_eq!(project.as_project().read_text("CLAUDE.md").unwrap(), expected);
    assert_eq!(project.as_project().read_text("AGENTS.md").unwrap(), expected.replace(".claude/", ".agents/"));
    assert_eq!(sync_mirror(&project, SyncScope::Safe), SyncOutcome::default());
}

#[test]
fn byte_order_mark_and_crlf_are_preserved() {
    let project = create_router_project(&format!("\u{feff}{INDEX_BEGIN}\r\n{INDEX_END}\r\n"));
    assert_eq!(sync_mirror(&project, SyncScope::Index).written, ["CLAUDE.md"]);
    let router = String::from_utf8(project.as_project().read("CLAUDE.md").unwrap()).unwrap();
    assert!(router.starts_with('\u{feff}') && router.contains("qa.md`\r\n"));
    assert_eq!(router.matches('\n').count(), router.matches("\r\n").count());
}

#[test]
fn markers_in_code_are_ignored() {
    let project = create_router_project(&format!("Use `{INDEX_BEGIN}`:\n```\n{INDEX_BEGIN}\n{INDEX_END}\n```\n"));
    assert!(!mirror::has_index(project.as_project(), &Mirror::default()));
    assert_eq!(sync_mirror(&project, SyncScope::Index), SyncOutcome::default());
}

#[test]
fn unpaired_marker_is_reported_without_losing_text() {
    let project = create_router_project(&format!("# Shop\n{INDEX_BEGIN}\nMine.\n"));
    assert_contains_all(
        &sync_mirror(&project, SyncScope::Safe).skipped[0],
        &["CLAUDE.md:2: the markers of the region `INDEX` do not pair up"],
    );
    assert_contains_all(project.as_project().read_text("AGENTS.md").unwrap(), &["Mine."]);
}

#[test]
fn unindexed_files_and_stale_entries_are_reported() {
    let project = create_router_project(&format!(
        "{INDEX_BEGIN}\n- `.claude/agents/qa.md`\n- `.claude/agents/gone.md`\n{INDEX_END}\n"
    ));
    let plan = SyncPlan::new(project.as_project(), &Mirror::default(), SyncScope::Index).unwrap();
    assert_eq!((plan.unindexed_files().len(), plan.dead_entries().len()), (3, 1));
    assert_contains_all(&plan.dead_entries()[0], &["CLAUDE.md:3: `.claude/agents/gone.md`"]);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 100, ..Config::default() })]

    #[test]
    fn text_outside_markers_is_preserved(before in "[a-zé#> `\n-]{0,30}", inside in "[a-z`\n-]{0,20}", after in "[a-zé\r\n]{0,20}") {
        let (head, tail) = (format!("{before}\n{INDEX_BEGIN}\n"), format!("\n{INDEX_END}\n{after}"));
        let project = create_router_project(&format!("{head}{inside}{tail}"));
        sync_mirror(&project, SyncScope::Index);
        let router = project.as_project().read_text("CLAUDE.md").unwrap();
        prop_assert!(router.starts_with(&head) && router.ends_with(&tail));
        prop_assert!(sync_mirror(&project, SyncScope::Index).written.is_empty());
    }
}
