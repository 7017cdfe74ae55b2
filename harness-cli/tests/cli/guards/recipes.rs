//! Runs the documented recipes that need a session. The library's tests run the others.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_contains_all, is_denied, run};

/// Replaces `pnpm`. Its checks fail while `src/cart.ts` contains `defect`, and its formatter replaces tabs.
const MOCK_PNPM: &str = r#"#!/bin/sh
if [ "$1" = prettier ]; then text=$(tr '\t' ' ' < "$3") && echo "$text" > "$3"; else ! grep defect src/cart.ts; fi
"#;

fn start_recipe_session(title: &str) -> Sandbox {
    let (_, recipe) = include_str!("../../../../docs/recipes.md").split_once(title).unwrap();
    let config = recipe.split("```").nth(1).unwrap().strip_prefix("yaml").unwrap();
    let sandbox = Sandbox::with_git_repo(&[("startup-config.yaml", config), ("bin/pnpm", MOCK_PNPM)]);
    std::fs::set_permissions(sandbox.path("bin/pnpm"), PermissionsExt::from_mode(0o755)).unwrap();
    sandbox.commit_all();
    send_event(&sandbox, "SessionStart", json!({"source": "startup"}));
    sandbox
}

fn send_event(sandbox: &Sandbox, event: &str, fields: Value) -> Value {
    let search_path = format!("{}:{}", sandbox.path("bin"), std::env::var("PATH").unwrap());
    let payload = sandbox.build_payload(event, fields).to_string();
    run(sandbox.build_hook_command().env("PATH", search_path), payload).ok().json()
}

fn write_file(sandbox: &Sandbox, path: &str, content: &str) {
    let fields = json!({"tool_name": "Write", "tool_input": {"file_path": sandbox.path(path), "content": content}});
    assert!(!is_denied(&send_event(sandbox, "PreToolUse", fields.clone())));
    sandbox.write(path, content);
    send_event(sandbox, "PostToolUse", fields);
}

fn is_stop_blocked(sandbox: &Sandbox) -> bool {
    send_event(sandbox, "Stop", json!({}))["decision"] == "block"
}

#[test]
fn proof_recipe_blocks_stop_until_check_passes() {
    let sandbox = start_recipe_session("### Pass the checks before finishing");
    write_file(&sandbox, "src/cart.ts", "defect\n");
    assert!(is_stop_blocked(&sandbox));
    write_file(&sandbox, "src/cart.ts", "fixed\n");
    assert!(!is_stop_blocked(&sandbox));
}

#[test]
fn before_recipe_denies_commit_until_check_passes() {
    let sandbox = start_recipe_session("### Pass the checks before a commit");
    let commit = json!({"tool_name": "Bash", "tool_input": {"command": "git commit -am Fix"}});
    write_file(&sandbox, "src/cart.ts", "defect\n");
    assert!(is_denied(&send_event(&sandbox, "PreToolUse", commit.clone())));
    write_file(&sandbox, "src/cart.ts", "fixed\n");
    assert!(!is_denied(&send_event(&sandbox, "PreToolUse", commit)));
}

#[test]
fn changed_recipe_blocks_stop_until_both_paths_change() {
    let sandbox = start_recipe_session("### Change two things together");
    write_file(&sandbox, "src/cart.ts", "fixed\n");
    assert!(is_stop_blocked(&sandbox));
    write_file(&sandbox, ".changeset/totals.md", "Round totals.\n");
    assert!(!is_stop_blocked(&sandbox));
}

#[test]
fn fix_recipe_formats_only_matching_files() {
    let sandbox = start_recipe_session("### Format what changed");
    write_file(&sandbox, "src/cart.ts", "a\tb\n");
    write_file(&sandbox, "Makefile", "a\tb\n");
    assert_contains_all(send_event(&sandbox, "Stop", json!({})), &["src/cart.ts"]);
    assert_eq!([sandbox.read("src/cart.ts"), sandbox.read("Makefile")], ["a b\n", "a\tb\n"]);
}
