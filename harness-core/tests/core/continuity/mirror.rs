use harness_core::config::Config;
use harness_core::config::mirror::Mirror;
use harness_core::host::Host;
use harness_core::internal::continuity::mirror;
use harness_core::internal::continuity::mirror::{SyncOutcome, SyncPlan, SyncScope};
use harness_core::internal::util::glob::Glob;

use super::create_project;
use crate::support::{TestProject, assert_contains_all};

const MANIFEST: &str = ".agents/.sync-manifest.json";

fn create_source_project() -> TestProject {
    create_project(&[
        ("CLAUDE.md", "See .claude/rules/a.md\n"),
        (".claude/rules/a.md", "Then .claude/skills/ship/SKILL.md\n"),
        (".claude/skills/ship/SKILL.md", "Ship.\n"),
    ])
}

fn sync_mirror(project: &TestProject) -> SyncOutcome {
    mirror::sync(project.as_project(), &Mirror::default(), SyncScope::Safe).unwrap()
}

fn create_synced_project() -> TestProject {
    let project = create_source_project();
    sync_mirror(&project);
    project
}

fn list_skipped_files(synced: &SyncOutcome) -> Vec<&str> {
    synced.skipped.iter().filter_map(|finding| finding.file.as_deref()).collect()
}

#[test]
fn paths_are_rewritten_in_text_files_and_binary_files_are_copied() {
    let project = create_source_project();
    project.write_file(".claude/logo.bin", b"\xff.claude/");
    project.write_file(".claude/saved.md", "\u{feff}.claude/rules\r\n");
    sync_mirror(&project);
    assert_eq!(project.read_file("AGENTS.md"), "See .agents/rules/a.md\n");
    assert_eq!(project.read_file(".agents/rules/a.md"), "Then .agents/skills/ship/SKILL.md\n");
    assert_eq!(project.host.read("/shop/.agents/logo.bin").unwrap(), b"\xff.claude/");
    assert_eq!(project.host.read("/shop/.agents/saved.md").unwrap(), "\u{feff}.agents/rules\r\n".as_bytes());
}

#[test]
fn manifest_retains_legacy_keys() {
    let manifest: serde_json::Value = serde_json::from_str(&create_synced_project().read_file(MANIFEST)).unwrap();
    assert_eq!(manifest["files"], serde_json::json!(["rules/a.md", "skills/ship/SKILL.md"]));
    assert_eq!((manifest["schema_version"].as_u64(), manifest["source"].as_str()), (Some(1), Some(".claude")));
}

#[test]
fn only_changed_files_are_written() {
    let project = create_synced_project();
    assert_eq!(sync_mirror(&project), SyncOutcome::default());
    project.write_file(".claude/rules/a.md", "New.");
    assert_eq!(sync_mirror(&project).written, [".agents/rules/a.md", MANIFEST]);
}

#[test]
fn plan_reports_new_stale_and_orphaned_copies_without_writing() {
    let project = create_synced_project();
    let drift = || SyncPlan::new(project.as_project(), &Mirror::default(), SyncScope::Safe).unwrap().list_drift();
    assert_eq!(drift(), []);
    project.write_file(".claude/rules/a.md", "New.");
    project.write_file(".claude/rules/b.md", "New.");
    project.host.remove("/shop/.claude/skills/ship/SKILL.md").unwrap();
    let lines = drift().iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
    assert_contains_all(lines, &["a.md: is out of date", "b.md: is missing", "SKILL.md: has no source file"]);
    assert_eq!(drift().len(), 3);
}

#[test]
fn local_excluded_and_symlinked_sources_are_not_copied() {
    let project = create_source_project();
    let skipped =
        ["settings.local.json", "x/launch.json", "state/a", "x/agent-memory-local/a", "worktrees/w/a", "big/a"];
    skipped.iter().for_each(|file| project.host.put(&format!("/shop/.claude/{file}"), "x"));
    project.host.create_symlink("/shop/.claude/linked.md", "/shop/CLAUDE.md");
    let settings = Mirror { exclude: vec![Glob::new("big").unwrap()], ..Mirror::default() };
    mirror::sync(project.as_project(), &settings, SyncScope::Safe).unwrap();
    assert_eq!(
        project.host.walk("/shop/.agents").unwrap(),
        [".sync-manifest.json", "rules/a.md", "skills/ship/SKILL.md"]
    );
}

#[test]
fn edited_copy_is_reported_and_other_files_still_sync() {
    let project = create_synced_project();
    project.write_file(".agents/rules/a.md", "Mine.");
    project.write_file(".claude/rules/a.md", "Theirs.");
    project.write_file(".claude/rules/b.md", "New.");
    for _ in 0..2 {
        assert_contains_all(
            &sync_mirror(&project).skipped[0],
            &[".agents/rules/a.md: was edited in the mirror", ".claude/rules/a.md"],
        );
    }
    assert_eq!([project.read_file(".agents/rules/a.md"), project.read_file(".agents/rules/b.md")], ["Mine.", "New."]);
    mirror::sync(project.as_project(), &Mirror::default(), SyncScope::Forced).unwrap();
    assert_eq!(project.read_file(".agents/rules/a.md"), "Theirs.");
}

#[test]
fn unmanaged_files_are_not_overwritten() {
    let project = create_source_project();
    project.write_file("AGENTS.md", "By hand.");
    project.write_file(".agents/rules/a.md", "By hand.");
    for _ in 0..2 {
        assert_eq!(list_skipped_files(&sync_mirror(&project)), [".agents/rules/a.md", "AGENTS.md"]);
    }
    project.host.remove("/shop/.claude/rules/a.md").unwrap();
    sync_mirror(&project);
    assert_eq!([project.read_file("AGENTS.md"), project.read_file(".agents/rules/a.md")], ["By hand."; 2]);
}

#[test]
fn only_unmodified_generated_files_are_removed() {
    let project = create_synced_project();
    project.write_file(".agents/skills/mine/SKILL.md", "By hand.");
    project.write_file(".agents/rules/a.md", "Edited.");
    project.write_file(".claude/settings.json", "{}");
    project.host.remove("/shop/.claude/rules/a.md").unwrap();
    project.host.remove("/shop/.claude/skills/ship/SKILL.md").unwrap();
    let synced = sync_mirror(&project);
    assert_eq!(list_skipped_files(&synced), [".agents/rules/a.md"]);
    assert_eq!(synced.removed, [".agents/skills/ship/SKILL.md"]);
    assert_eq!(project.read_file(".agents/skills/mine/SKILL.md"), "By hand.");
}

#[test]
fn line_ending_difference_is_not_an_edit() {
    let project = create_synced_project();
    project.write_file(".agents/skills/ship/SKILL.md", "Ship.\r\n");
    assert_eq!(sync_mirror(&project), SyncOutcome::default());
    project.write_file(".claude/skills/ship/SKILL.md", "Wait.\r\n");
    assert_eq!(sync_mirror(&project).skipped, []);
    assert_eq!(project.read_file(".agents/skills/ship/SKILL.md"), "Wait.\r\n");
}

#[test]
fn manifest_paths_outside_mirror_are_ignored() {
    let project = create_source_project();
    project.write_file("notes.md", "Mine.");
    project.write_file(MANIFEST, r#"{"files": ["../notes.md", "/shop/notes.md"], "schema_version": 1}"#);
    mirror::sync(project.as_project(), &Mirror::default(), SyncScope::Forced).unwrap();
    assert_eq!(project.read_file("notes.md"), "Mine.");
    assert!(!project.read_file(MANIFEST).contains("notes.md"));
}

#[test]
fn manifest_without_digests_updates_stale_copies_and_preserves_edits() {
    let project = create_synced_project();
    let old = r#"{"files": ["rules/a.md", "skills/ship/SKILL.md"], "schema_version": 1, "source": ".claude"}"#;
    project.write_file(MANIFEST, format!("\u{feff}{old}\r\n"));
    project.host.advance_clock(60);
    for file in ["CLAUDE.md", ".claude/rules/a.md", ".claude/skills/ship/SKILL.md"] {
        project.write_file(file, "New.");
    }
    project.write_file(".agents/skills/ship/SKILL.md", "Mine.");
    for _ in 0..2 {
        assert_eq!(list_skipped_files(&sync_mirror(&project)), [".agents/skills/ship/SKILL.md"]);
    }
    assert_eq!([project.read_file(".agents/rules/a.md"), project.read_file("AGENTS.md")], ["New."; 2]);
}

#[test]
fn corrupt_manifest_is_rebuilt_and_newer_version_is_rejected() {
    let project = create_synced_project();
    let original = project.read_file(MANIFEST);
    project.write_file(MANIFEST, "<<<<<<< HEAD");
    assert_eq!(sync_mirror(&project).written, [MANIFEST]);
    assert_eq!(project.read_file(MANIFEST), original);
    project.write_file(MANIFEST, r#"{"schema_version": 2}"#);
    assert_contains_all(
        mirror::sync(project.as_project(), &Mirror::default(), SyncScope::Safe).unwrap_err(),
        &["version 2", "upgrade"],
    );
}

#[test]
fn missing_source_is_an_error_and_deletes_nothing() {
    for removed_files in [&["CLAUDE.md"][..], &[".claude/rules/a.md", ".claude/skills/ship/SKILL.md"]] {
        let project = create_synced_project();
        removed_files.iter().for_each(|file| project.host.remove(&format!("/shop/{file}")).unwrap());
        assert_contains_all(
            mirror::sync(project.as_project(), &Mirror::default(), SyncScope::Safe).unwrap_err(),
            &["no such"],
        );
        assert!(project.as_project().is_file(".agents/rules/a.md"));
    }
}

#[test]
fn overlapping_or_external_paths_are_rejected_with_line_number() {
    for setting in ["to: .claude/copy", "to: ../other", "to: .", "from: /etc", "routers: {CLAUDE.md: ./CLAUDE.md}"] {
        assert_eq!(Config::parse("c.yaml", &format!("mirror:\n  {setting}\n")).unwrap_err().line, Some(2), "{setting}");
    }
    assert!(Config::parse("c.yaml", "mirror: {from: ./.claude/, to: tools/agents}").is_ok());
}

#[test]
fn corrupt_manifest_is_reported_when_it_prevents_an_update() {
    let project = create_synced_project();
    project.write_file(MANIFEST, "<<<<<<< HEAD");
    project.write_file(".claude/rules/a.md", "New.");
    let synced = sync_mirror(&project);
    assert_eq!(list_skipped_files(&synced), [".agents/rules/a.md", MANIFEST]);
    assert_contains_all(&synced.skipped[1], &["resolve the merge conflict"]);
}

#[test]
fn index_is_found_in_file_with_cr_line_endings() {
    let project = create_source_project();
    project.write_file("CLAUDE.md", format!("# Shop\r\r{}\r{}\r", mirror::INDEX_BEGIN, mirror::INDEX_END));
    sync_mirror(&project);
    assert_contains_all(project.read_file("CLAUDE.md"), &["`.claude/rules/a.md`"]);
    assert!(sync_mirror(&project).written.is_empty());
}
