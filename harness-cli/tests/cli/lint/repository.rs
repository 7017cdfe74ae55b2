//! Lint rules that query git.

use super::{ROUTER, get_finding_locations};
use crate::support::{HARNESS, Sandbox, assert_contains_all, run};

const LINT_ARGUMENTS: [&str; 3] = ["lint", "--format", "json"];
const PATTERN_FILE: &str = "tests/sensitive-patterns.txt";

#[test]
fn tracked_secrets_fail_and_similar_safe_files_pass() {
    let key = format!("-----BEGIN {0}-----\nAAAA\n-----END {0}-----\n", "PRIVATE KEY");
    let sandbox = Sandbox::with_git_repo(&[
        ROUTER,
        ("startup-config.yaml", "lint: {hygiene: {sensitive: ['*.sqlite']}}"),
        (".gitignore", "ignored/\n"),
        (".claude/settings.local.json", "{}"),
        ("api/.env", "PORT=1"),
        ("api/.env.staging", "DB_PASSWORD=dummy-walrus-1"),
        ("døk/año 1.sqlite", ""),
        ("site.pem", &key),
        (".env.example", "DB_PASSWORD=dummy-walrus-1"),
        (".env.production", "PORT=80"),
        ("ca.pem", "-----BEGIN CERTIFICATE-----"),
        ("ignored/.env", ""),
        ("tests/fixtures/test.key", &key),
        ("api/test/tls.pem", &key),
        ("e2e-tests/app/.env", "SESSION_SECRET = 'foo'"),
        ("tests/.env", "DB_PASSWORD=dummy-walrus-1"),
    ]);
    let expected =
        [".claude/settings.local.json:0", "api/.env.staging:0", "døk/año 1.sqlite:0", "site.pem:0", "tests/.env:0"];
    assert_eq!(get_finding_locations(&sandbox.run_harness(&LINT_ARGUMENTS), "sensitive-file"), expected);
}

#[test]
fn link_to_missing_git_ignored_file_is_not_reported() {
    let router = "[a](dist/app.js) @CLAUDE.local.md [b](gone.md) [c](../../up.md)";
    let sandbox = Sandbox::with_git_repo(&[("CLAUDE.md", router), (".gitignore", "dist/\n*.local.md\n")]);
    let output = sandbox.run_harness(&LINT_ARGUMENTS);
    assert_eq!(
        (get_finding_locations(&output, "router-link").len(), get_finding_locations(&output, "router-import").len()),
        (1, 0)
    );
}

#[test]
fn private_patterns_match_staged_content() {
    let sandbox = Sandbox::new(&[
        ROUTER,
        (".gitignore", PATTERN_FILE),
        (PATTERN_FILE, "\u{feff}# clients\r\n\r\nacme(?! tools)\r\n"),
    ]);
    sandbox.run_git(&["init", "-q"]);
    sandbox.write("-x.txt", b"\xff\nfor ACME\n");
    sandbox.write("wide.txt", "\u{feff}acme".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    sandbox.write("acme.png", "");
    sandbox.write("later.txt", "acme tools");
    sandbox.run_git(&["add", "-A"]);
    sandbox.write("-x.txt", "clean now");
    sandbox.write("later.txt", "acme");
    let output = sandbox.run_harness(&LINT_ARGUMENTS);
    assert_eq!(get_finding_locations(&output, "private-pattern"), ["-x.txt:2", "acme.png:0", "wide.txt:1"]);
    assert_contains_all(&output.stdout, &["line 3 of"]);
    assert!(!output.stdout.contains("tools)"));
}

#[test]
fn private_patterns_match_commit_message_after_git_cleanup() {
    let sandbox = Sandbox::with_git_repo(&[ROUTER, (".gitignore", PATTERN_FILE), (PATTERN_FILE, "acme")]);
    let code = |message: &str, editor: &str| {
        sandbox.write(".git/MSG", message);
        run(sandbox.build_command(HARNESS).args(["lint", "--commit-msg", ".git/MSG"]).env("GIT_EDITOR", editor), "")
            .code
    };
    assert_eq!(code("Ship\n\nFor Acme", "vi"), 1);
    assert_eq!(code("Ship\n# On branch acme\n# ------ >8 ------\n-acme", "vi"), 0);
    assert_eq!(code("# acme", ":"), 1);
}

#[test]
fn tracked_or_invalid_pattern_file_fails() {
    let sandbox = Sandbox::with_git_repo(&[ROUTER, (PATTERN_FILE, "acme(")]);
    let output = sandbox.run_harness(&["lint"]);
    assert_eq!(output.code, 1);
    assert_contains_all(
        output.stdout,
        &["[FAIL] private-list", "[ERROR] private-pattern", "line 1 is not a regular expression"],
    );
}

#[test]
fn lint_does_not_run_commands_from_git_config() {
    let sandbox =
        Sandbox::with_git_repo(&[("CLAUDE.md", "[a](gone.md)"), (".gitignore", PATTERN_FILE), (PATTERN_FILE, "acme")]);
    sandbox.write(".gitattributes", "* diff=own filter=own");
    sandbox.run_git(&["add", "-A"]);
    for key in ["core.fsmonitor", "diff.external", "diff.own.textconv", "filter.own.clean"] {
        sandbox.run_git(&["config", key, "touch ran; true"]);
    }
    assert_eq!(sandbox.run_harness(&["lint"]).code, 1);
    assert!(!sandbox.exists("ran"));
}

#[cfg(unix)]
#[test]
fn symlinked_skill_resolves_links_relative_to_target() {
    let skill = "---\nname: ship\ndescription: Ships.\n---\n[a](steps.md)\n[b](gone.md)";
    let sandbox = Sandbox::with_git_repo(&[ROUTER, ("ops/ship.md", skill), ("ops/steps.md", "")]);
    std::fs::create_dir_all(sandbox.path(".claude/skills/ship")).unwrap();
    std::os::unix::fs::symlink("../../../ops/ship.md", sandbox.path(".claude/skills/ship/SKILL.md")).unwrap();
    assert_eq!(
        get_finding_locations(&sandbox.run_harness(&LINT_ARGUMENTS), "skill-link"),
        [".claude/skills/ship/SKILL.md:6"]
    );
}

#[test]
fn nested_files_are_found_unless_git_ignores_them() {
    let sandbox = Sandbox::with_git_repo(&[ROUTER, (".gitignore", "build/"), ("api/AGENTS.md", "[a](gone.md)")]);
    ["web/AGENTS.md", "build/AGENTS.md"].iter().for_each(|file| sandbox.write(file, "[a](gone.md)"));
    sandbox.write(".env", "DB_PASSWORD=dummy-walrus-1");
    let output = sandbox.run_harness(&LINT_ARGUMENTS);
    assert_eq!(get_finding_locations(&output, "router-link"), ["api/AGENTS.md:1", "web/AGENTS.md:1"]);
    assert!(get_finding_locations(&output, "sensitive-file").is_empty());
}

#[test]
fn user_directory_can_require_a_repository_that_ignores_history_and_credentials() {
    let sandbox = Sandbox::new(&[]);
    let files =
        ["CLAUDE.md", "history.jsonl", "projects/a/1.jsonl", "projects/a/2.jsonl", "projects/a/memory/MEMORY.md"];
    files.iter().for_each(|file| sandbox.write(&format!("../home/.claude/{file}"), ""));
    let lint = || sandbox.run_harness(&["lint", "--dir", "../home/.claude", "--format", "json"]);
    let git = |arguments: &[&str]| sandbox.run_git(&[&["-C", "../home/.claude"], arguments].concat());
    lint().ok();
    sandbox.write("../home/.config/harness/startup-config.yaml", "lint: {hygiene: {require_repository: true}}");
    assert_eq!(get_finding_locations(&lint(), "repository"), [":0"]);

    git(&["init", "-q"]);
    git(&["add", "-A"]);
    for file in [".credentials.json", "backups/.claude.json.backup.1", "backups/notes.md", "todos/1.json"] {
        sandbox.write(&format!("../home/.claude/{file}"), "{}");
    }
    assert_eq!(
        get_finding_locations(&lint(), "sensitive-file"),
        [".credentials.json:0", "backups/.claude.json.backup.1:0", "history.jsonl:0", "projects:0", "todos:0"]
    );
    git(&["rm", "-q", "--cached", "*.jsonl"]);
    sandbox.write("../home/.claude/.gitignore", "*.jsonl\n.credentials.json\n.claude.json*\ntodos\n");
    lint().ok();
}
