use serde_json::{Value, json};

use super::{create_project, run_verify};
use crate::support::{HARNESS, Sandbox, assert_contains_all, run};

fn get_advice(response: Value) -> String {
    assert!(response["hookSpecificOutput"]["permissionDecision"].is_null(), "{response}");
    response["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().into()
}

#[test]
fn commit_advice_covers_committed_files_with_or_without_config() {
    for config in [None, Some("")] {
        let project = create_project();
        config.inspect(|config| project.write("startup-config.yaml", config));
        project.write("src/cart.rs", "dbg!(1)");
        project.write("new.rs", "dbg!(2)");
        let is_reported = |line: &str| {
            ["src/cart.rs:1", "new.rs:1"].map(|location| get_advice(project.send_pre_shell(line)).contains(location))
        };
        assert_eq!(is_reported("git commit -m tidy"), [false, false]);
        assert_eq!(is_reported("git commit -am tidy"), [true, false]);
        assert_eq!(is_reported("git add -A && git -C src commit -m tidy"), [true, true]);
        project.run_git(&["add", "new.rs"]);
        assert_eq!(is_reported("git commit -m tidy"), [false, true]);
        assert_eq!(is_reported("git -C ../home commit -m tidy"), [false, false]);
        assert_eq!(is_reported("git log --grep commit"), [false, false]);
        let edit = json!({"tool_name": "Write", "tool_input": {"file_path": project.path("src/cart.rs"), "content": "dbg!(1)"}});
        assert_contains_all(
            get_advice(project.send_event("PostToolUse", edit)),
            &["No debug prints", "src/cart.rs:1: dbg!(1)"],
        );
    }
}

#[test]
fn git_hook_blocks_violations_and_preserves_existing_hook() {
    let project = create_project();
    let user_hook = "#!/bin/sh\ntouch own-hook-ran\n";
    project.write(".git/hooks/pre-commit", user_hook);
    run(project.build_command("chmod").args(["+x", ".git/hooks/pre-commit"]), "").ok();
    project.run_harness(&["init", "--with", "git-hook"]).ok();
    let commit = |content: &str| {
        project.write("src/cart.rs", content);
        run(project.build_command("git").env("HARNESS_EXECUTABLE", HARNESS).args(["commit", "-qam", "change"]), "")
    };
    let rejected = commit("dbg!(1)");
    assert!(rejected.code == 1 && rejected.stderr.contains("src/cart.rs:1"), "{rejected:?}");
    commit("fine").ok();
    assert!(project.exists("own-hook-ran"));
    project.run_harness(&["uninstall"]).ok();
    assert_eq!(project.read(".git/hooks/pre-commit"), user_hook);
}

#[test]
fn init_writes_slash_commands_and_runnable_workflow() {
    let project = Sandbox::with_git_repo(&[]);
    project.run_git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    project.run_harness(&["init", "--with", "ci"]).ok();
    for name in ["audit", "status", "constrain"] {
        assert_contains_all(
            project.read(&format!(".claude/commands/harness-{name}.md")),
            &[&format!("launch.sh {name}")],
        );
    }
    let workflow = project.read(".github/workflows/harness.yml");
    let steps: Vec<_> = workflow.lines().filter_map(|line| line.trim().strip_prefix("run: harness ")).collect();
    assert_eq!(steps.len(), 2);
    for step in steps {
        let mut shell = project.build_command("sh");
        shell.env("PROJECT", ".").env("GITHUB_BASE_REF", "main").args(["-c", &format!("'{HARNESS}' {step}")]);
        assert_contains_all(run(&mut shell, "").ok().stdout, &["::notice", "no constraints"]);
    }
}

#[test]
fn fix_resolves_violation_and_rule_is_skipped_until_due() {
    let rule = "## Garbage Collection\n### No leftovers\n- Frequency: monthly\n- Enforcement: deterministic\n\
        - Tool: `test ! -f old.bak`\n- Fix: `mv old.bak archived`\n- Auto-fix: true\n";
    let project = Sandbox::with_git_repo(&[("HARNESS.md", rule), ("old.bak", "")]);
    assert_eq!(run_verify(&project, &["--scope", "weekly"])["status"], "fail");
    assert_eq!(project.run_harness(&["audit"]).code, 1);
    assert!(project.exists("old.bak"));
    assert_eq!(run_verify(&project, &["--scope", "weekly", "--fix"])["detail"], "fixed");
    assert_contains_all(run_verify(&project, &["--scope", "weekly"]), &["not due until"]);
}
