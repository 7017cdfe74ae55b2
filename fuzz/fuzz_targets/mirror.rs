//! Fuzzes indexed routers, skills and mirror manifests: a second sync must write nothing.

#![no_main]

use harness_core::config::mirror::Mirror;
use harness_core::internal::continuity::mirror::{SyncScope, sync};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let files = [("CLAUDE.md", text), (".claude/skills/a/SKILL.md", text), (".agents/.sync-manifest.json", text)];
    harness_fuzz::with_project(&files, |project| {
        if sync(project, &Mirror::default(), SyncScope::Safe).is_ok() {
            assert!(sync(project, &Mirror::default(), SyncScope::Safe).unwrap().written.is_empty());
        }
    });
});
