#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use serde_json::json;

use crate::support::{Sandbox, assert_contains_all};

const ROUTER: &str = "# Shop\n<!-- AUTO:INDEX:BEGIN -->\n<!-- AUTO:INDEX:END -->\n";
const FILES: [(&str, &str); 3] =
    [("CLAUDE.md", ROUTER), (".claude/rules/a.md", "See .claude/x"), (".claude/skills/ship/SKILL.md", "Ship.")];

fn set_mode(sandbox: &Sandbox, file: &str, mode: u32) {
    fs::set_permissions(sandbox.path(file), Permissions::from_mode(mode)).unwrap();
}

#[test]
fn sync_check_exits_1_on_drift_and_noop_sync_writes_nothing() {
    let sandbox = Sandbox::new(&FILES);
    let drifted = sandbox.run_harness(&["sync", "--check"]);
    assert_eq!((drifted.code, sandbox.exists(".agents")), (1, false));
    assert_contains_all(drifted.stdout, &[".agents/rules/a.md", "is not in the index"]);
    assert_contains_all(sandbox.run_harness(&["sync"]).ok().stdout, &["wrote CLAUDE.md, .agents/rules/a.md"]);
    let inodes = || {
        ["CLAUDE.md", "AGENTS.md", ".agents/rules/a.md", ".agents/.sync-manifest.json"]
            .map(|file| fs::metadata(sandbox.path(file)).unwrap().ino())
    };
    let before = inodes();
    assert_contains_all(sandbox.run_harness(&["sync"]).ok().stdout, &["nothing written"]);
    sandbox.run_harness(&["sync", "--check"]).ok();
    assert_eq!(inodes(), before);
    assert_eq!(Sandbox::new(&[]).run_harness(&["sync"]).code, 2);
}

#[test]
fn sync_propagates_file_permissions() {
    let sandbox = Sandbox::new(&FILES);
    for mode in [0o755, 0o400, 0o644] {
        set_mode(&sandbox, ".claude/rules/a.md", mode);
        assert_eq!(sandbox.run_harness(&["sync", "--check"]).code, 1);
        sandbox.run_harness(&["sync"]).ok();
        assert_eq!(fs::metadata(sandbox.path(".agents/rules/a.md")).unwrap().mode() & 0o777, mode);
    }
}

#[test]
fn sync_does_not_write_through_symlinks() {
    let sandbox = Sandbox::new(&FILES);
    fs::create_dir(sandbox.path(".agents")).unwrap();
    symlink("../.claude/skills", sandbox.path(".agents/skills")).unwrap();
    symlink("CLAUDE.md", sandbox.path("AGENTS.md")).unwrap();
    sandbox.run_harness(&["sync"]).ok();
    assert!(!sandbox.read("CLAUDE.md").contains(".agents/"));

    sandbox.write(".claude/commands/go.md", "Go.");
    symlink(&sandbox.home, sandbox.path(".agents/commands")).unwrap();
    assert_contains_all(
        sandbox.run_harness(&["sync", "--force"]).stdout,
        &[".agents/commands/go.md", "through a link"],
    );
    assert!(!sandbox.home.join("go.md").exists());
}

#[test]
fn symlinked_mirror_is_accepted_only_if_it_targets_source() {
    let shared = Sandbox::with_git_repo(&FILES);
    symlink(".claude", shared.path(".agents")).unwrap();
    shared.run_harness(&["sync"]).ok();
    shared.write("CLAUDE.md", "New.");
    shared.run_harness(&["sync"]).ok();
    assert_eq!([shared.read(".claude/rules/a.md"), shared.read("AGENTS.md")], ["See .claude/x", "New."]);

    let external = Sandbox::new(&FILES);
    symlink(&external.home, external.path(".agents")).unwrap();
    assert_eq!(external.run_harness(&["sync"]).code, 2);
    assert!(!external.home.join("rules").exists());
}

#[test]
fn git_ignored_file_is_not_mirrored_to_tracked_path() {
    let ignore = (".gitignore", ".claude/commands/mine.md\n*.log\n");
    let sandbox = Sandbox::with_git_repo(
        &[&FILES[..], &[ignore, (".claude/commands/mine.md", ""), (".claude/a.log", "")]].concat(),
    );
    sandbox.run_harness(&["sync"]).ok();
    assert_eq!([".agents/commands/mine.md", ".agents/a.log"].map(|file| sandbox.exists(file)), [false, true]);
    assert!(!sandbox.read("CLAUDE.md").contains("mine.md"));
}

#[test]
fn git_history_identifies_copies_when_manifest_has_no_digests() {
    let sandbox = Sandbox::with_git_repo(&[
        ("CLAUDE.md", "Old .claude/"),
        ("AGENTS.md", "Old .agents/"),
        (".claude/stale.md", "Old."),
        (".agents/stale.md", "Old."),
        (".claude/gone.md", "Old."),
        (".agents/gone.md", "Old."),
        (".claude/edited.md", "Old."),
        (".agents/edited.md", "Mine."),
        (
            ".agents/.sync-manifest.json",
            r#"{"files": ["edited.md", "gone.md", "stale.md"], "schema_version": 1, "source": ".claude"}"#,
        ),
    ]);
    sandbox.run_git(&["rm", "-q", ".claude/gone.md"]);
    sandbox.commit_all();
    ["CLAUDE.md", ".claude/stale.md"].iter().for_each(|file| sandbox.write(file, "New."));
    assert_eq!(sandbox.run_harness(&["sync"]).code, 1);
    assert_eq!(
        ["AGENTS.md", ".agents/stale.md", ".agents/edited.md"].map(|file| sandbox.read(file)),
        ["New.", "New.", "Mine."]
    );
    assert!(!sandbox.exists(".agents/gone.md"));
}

#[test]
fn integrity_check_passes_on_fresh_clone() {
    let extra_files = [
        ("startup-config.yaml", "mirror: {from: .claude, to: .agents}"),
        (".gitignore", ".claude/state/\n.claude/settings.local.json\n.claude/rules/mine.md\n"),
        (".claude/rules/mine.md", ""),
        (".claude/state/session.json", "{}"),
        (".claude/settings.local.json", "{}"),
        (".claude/memory/project.md", "Prices are in cents."),
    ];
    let origin = Sandbox::with_git_repo(&[&FILES[..], &extra_files].concat());
    assert_contains_all(origin.send_event("SessionStart", json!({})), &["INTEGRITY"]);
    origin.send_event("Stop", json!({}));
    origin.commit_all();
    let clone = Sandbox::new(&[]);
    clone.run_git(&["clone", "-q", &origin.path(""), "."]);
    assert!(!clone.send_event("SessionStart", json!({})).to_string().contains("INTEGRITY"));
    clone.run_harness(&["sync", "--check"]).ok();
    clone.run_harness(&["sync"]).ok();
    assert_eq!(clone.run_git(&["status", "--porcelain"]), "");
}

#[test]
fn init_and_sync_share_instruction_file_in_either_order() {
    let synced_first = Sandbox::new(&FILES);
    synced_first.run_harness(&["sync"]).ok();
    let (initialized_first, edited) = (Sandbox::new(&FILES), Sandbox::new(&FILES));
    synced_first.run_harness(&["init", "--platform", "codex"]).ok();
    for sandbox in [&initialized_first, &edited] {
        sandbox.run_harness(&["init", "--platform", "claude", "--platform", "codex"]).ok();
    }
    for sandbox in [synced_first, initialized_first] {
        sandbox.run_harness(&["sync"]).ok();
        assert_contains_all(sandbox.read("AGENTS.md"), &["# Shop", ".agents/rules/a.md", "## Startup"]);
    }
    edited.write("AGENTS.md", &(edited.read("AGENTS.md") + "Mine.\n"));
    assert_contains_all(edited.run_harness(&["sync"]).stdout, &["AGENTS.md: was not written by a sync"]);
}
