//! `lint`, the starter kit, the global install and the status line.

mod baseline;
mod global;
mod kit;
mod private_patterns;
mod repository;
mod statusline;

use serde_json::Value;

use crate::support::{CommandOutput, Sandbox, assert_contains_all};

const ROUTER: (&str, &str) = ("CLAUDE.md", "# Shop\n");

/// Returns the location of each finding of `rule` as `file:line`.
fn get_finding_locations(output: &CommandOutput, rule: &str) -> Vec<String> {
    let report = output.json();
    let results = report["results"].as_array().unwrap().iter().filter(|result| result["name"] == rule);
    let format_location = |finding: &Value| {
        format!("{}:{}", finding["file"].as_str().unwrap_or(""), finding["line"].as_u64().unwrap_or(0))
    };
    results.flat_map(|result| result["findings"].as_array().unwrap().iter().map(format_location)).collect()
}

#[test]
fn lint_works_without_config_and_counts_results_by_section() {
    let sandbox = Sandbox::with_git_repo(&[ROUTER]);
    assert_contains_all(
        sandbox.run_harness(&["lint"]).ok().stdout,
        &["router: 8 passed, 0 failed", "hygiene: 2 passed"],
    );
    assert!(!sandbox.exists(".harness"));

    let output = Sandbox::new(&[]).run_harness(&["lint"]);
    assert_eq!(output.code, 1);
    assert_contains_all(output.stdout, &["[FAIL] router-exists", "[FAIL] repository", "git init"]);
}

#[test]
fn invalid_arguments_exit_with_code_2() {
    let sandbox = Sandbox::with_git_repo(&[ROUTER]);
    assert_eq!(sandbox.run_harness(&["lint", "--dir", "gone"]).code, 2);
    let output = sandbox.run_harness(&["lint", "--off", "router-lnk"]);
    assert_eq!(output.code, 2);
    assert_contains_all(output.stderr, &["did you mean `router-link`"]);
}

#[test]
fn user_config_directory_is_linted_inside_repository() {
    let sandbox =
        Sandbox::with_git_repo(&[(".claude/CLAUDE.md", "Run `make it-so`."), (".claude/skills/a/SKILL.md", "# A")]);
    let output = sandbox.run_harness(&["lint", "--dir", ".claude", "--format", "json"]);
    assert_eq!(get_finding_locations(&output, "skill-frontmatter"), ["skills/a/SKILL.md:1"]);
    assert!(get_finding_locations(&output, "router-task").is_empty());
}

#[test]
fn fix_makes_script_executable_and_reports_it() {
    let settings = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "./stop.sh"}]}]}}"#;
    let sandbox = Sandbox::with_git_repo(&[ROUTER, (".claude/settings.json", settings), ("stop.sh", "touch ran")]);
    assert_eq!(sandbox.run_harness(&["lint"]).code, 1);
    assert_contains_all(sandbox.run_harness(&["lint", "--fix"]).ok().stdout, &["fixed", "not executable"]);
    assert_contains_all(sandbox.run_git(&["diff"]), &["new mode 100755", "CLAUDE_PROJECT_DIR"]);
    assert!(!sandbox.exists("ran"));
}

#[test]
fn audit_includes_lint() {
    let sandbox = Sandbox::with_git_repo(&[("CLAUDE.md", "[a](gone.md)")]);
    let output = sandbox.run_harness(&["audit", "--format", "json"]);
    assert_eq!((output.code, get_finding_locations(&output, "router-link")), (1, vec!["CLAUDE.md:1".into()]));
    sandbox.write("gone.md", "");
    sandbox.run_harness(&["audit"]).ok();
}

#[test]
fn rule_reference_is_up_to_date() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/lint.md");
    let page = std::fs::read_to_string(file).unwrap();
    let (written, _) = page.split_once("\n## Rules\n").unwrap();
    let current = format!("{written}\n## Rules\n\n{}", Sandbox::new(&[]).run_harness(&["lint", "--rules"]).ok().stdout);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(file, current).unwrap();
    }
    assert!(page == current, "docs/lint.md is stale; run `UPDATE_DOCS=1 cargo test rule_reference`");
}
