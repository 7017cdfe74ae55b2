//! Fuzzes lint with routers, skills, subagents, Makefiles, settings files and hook commands.

#![no_main]

use harness_core::config::Config;
use harness_core::lint::{LintRequest, lint};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let handler = serde_json::json!([{"matcher": text, "hooks": [{"type": "command", "command": text}]}]);
    let hooks = serde_json::json!({"hooks": {"PreToolUse": handler}}).to_string();
    let names = ["CLAUDE.md", "Makefile", ".claude/settings.json", ".claude/skills/a/SKILL.md", ".claude/agents/a.md"];
    let files: Vec<_> = names.iter().map(|name| (*name, text)).chain([(".codex/hooks.json", &*hooks)]).collect();
    harness_fuzz::with_project(&files, |project| {
        lint(project, &Config::default(), &LintRequest { fix: true, ..LintRequest::default() }, &[]).unwrap();
    });
});
