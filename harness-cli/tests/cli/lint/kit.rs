//! The optional components that `init --with` installs.

use crate::support::{Sandbox, assert_contains_all, run};

pub const STRICT: &str = "
lint:
  prerequisites: [git]
  router: {file: CLAUDE.md, max_lines: 149, required_sections: [Startup, Delegation], forbidden: [TBD]}
  skills: {required: [capture-learning], description_prefix: Use when, min_body_lines: 10}
  agents: {models: {bulk-researcher: haiku, visual-qa: sonnet}, min_description: 40}
  hygiene: {min_deny_rules: 20}
";

#[test]
fn strict_lint_passes_only_with_kit() {
    let sandbox = Sandbox::with_git_repo(&[("startup-config.yaml", STRICT)]);
    sandbox.run_harness(&["init"]).ok();
    assert_contains_all(
        sandbox.run_harness(&["lint"]).stdout,
        &["[FAIL] skill-required", "[FAIL] agent-required", "[FAIL] deny-count"],
    );
    sandbox.run_harness(&["init", "--with", "kit,statusline"]).ok();
    let report = sandbox.run_harness(&["lint"]).ok().stdout;
    assert!(!report.contains("[WARN]"), "{report}");
}

#[test]
fn kit_preserves_user_files_and_uninstalls_cleanly() {
    let settings = r#"{"statusLine": {"type": "command", "command": "date"}, "permissions": {"deny": ["WebFetch"]}}"#;
    let sandbox = Sandbox::with_git_repo(&[
        (".claude/settings.json", settings),
        (".claude/agents/visual-qa.md", "mine"),
        ("CLAUDE.md", "# Shop\n"),
    ]);
    sandbox.run_harness(&["init", "--with", "kit,statusline"]).ok();
    assert_contains_all(sandbox.read(".claude/settings.json"), &["WebFetch", "\"date\"", "git push --force"]);
    assert_eq!(sandbox.read(".claude/agents/visual-qa.md"), "mine");
    sandbox.run_harness(&["uninstall"]).ok();
    assert_eq!(sandbox.run_git(&["status", "--porcelain"]), "");
}

#[test]
fn git_hook_rejects_private_pattern_in_content_or_message() {
    let sandbox = Sandbox::with_git_repo(&[("notes.md", "")]);
    sandbox.run_harness(&["init", "--with", "private-patterns"]).ok();
    sandbox.write(".harness/private-patterns.txt", "acme\n");
    sandbox.commit_all();
    let commit = |content: &str, message: &str| {
        sandbox.write("notes.md", content);
        run(sandbox.build_command("git").args(["commit", "-am", message]), "").code
    };
    assert_eq!(
        [commit("for Acme", "Add notes"), commit("for a client", "For Acme"), commit("for a client", "Add notes")],
        [1, 1, 0]
    );
    sandbox.run_harness(&["uninstall"]).ok();
    assert!(sandbox.exists(".harness/private-patterns.txt"));
    assert!(!sandbox.run_git(&["status", "--porcelain", "-uall"]).contains("private-patterns"));
}
