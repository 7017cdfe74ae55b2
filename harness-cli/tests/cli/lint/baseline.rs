//! The baseline of `lint` and `audit`.

use super::get_finding_locations;
use crate::support::{Sandbox, assert_contains_all};

const BASELINE: &str = ".harness/baseline.json";
const CONSTRAINT: &str = "## Constraints\n\n### No debug prints\n\n- **Rule**: None.\n- **Enforcement**: deterministic\n\
    - **Tool**: `! grep -Hn dbg cart.rs`\n- **Scope**: pr\n";

#[test]
fn moved_findings_stay_accepted_and_new_ones_fail() {
    let sandbox = Sandbox::with_git_repo(&[("CLAUDE.md", &format!("[a](gone.md)\n{}", "Rule.\n".repeat(200)))]);
    let find_new_links = |router: &str| {
        sandbox.write("CLAUDE.md", format!("{router}{}", "Rule.\n".repeat(210)));
        let output = sandbox.run_harness(&["lint", "--format", "json"]);
        assert!(get_finding_locations(&output, "router-long").is_empty());
        (output.code, get_finding_locations(&output, "router-link").concat())
    };
    assert_eq!(sandbox.run_harness(&["lint"]).code, 1);
    assert_contains_all(sandbox.run_harness(&["lint", "--update-baseline"]).ok().stdout, &["accepts 2 findings"]);
    assert_eq!(find_new_links("# Shop\r\n\r\n  [a](gone.md)\r\n"), (0, String::new()));
    assert_eq!(sandbox.run_harness(&["lint", "--no-baseline"]).code, 1);
    assert_eq!(find_new_links("[b](lost.md)\n[a](gone.md)\n"), (1, "CLAUDE.md:1".into()));
    assert_eq!(find_new_links("[a](gone.md)\n[a](gone.md)\n"), (1, "CLAUDE.md:2".into()));
    assert_eq!(find_new_links("[b](lost.md)\n"), (1, "CLAUDE.md:1".into()));
    assert_eq!(find_new_links(""), (0, String::new()));
    assert_contains_all(sandbox.run_harness(&["lint"]).ok().stdout, &["1 more can be removed"]);
}

#[test]
fn audit_accepts_old_findings_and_lint_keeps_its_entries() {
    let checks = "checks: [{name: version, command: 'cat version; false'}]";
    let files = [
        ("CLAUDE.md", "[a](gone.md)"),
        ("HARNESS.md", CONSTRAINT),
        ("cart.rs", "dbg!(1);\n"),
        ("audit-checks.yaml", checks),
        ("version", "1"),
    ];
    let sandbox = Sandbox::with_git_repo(&files);
    assert_eq!(sandbox.run_harness(&["audit"]).code, 1);
    sandbox.run_harness(&["audit", "--update-baseline"]).ok();
    let recorded = sandbox.read(BASELINE);
    sandbox.run_harness(&["lint", "--update-baseline"]).ok();
    assert_eq!(sandbox.read(BASELINE), recorded);

    sandbox.write("cart.rs", "fn main() {\n    dbg!(1);\n");
    assert_contains_all(sandbox.run_harness(&["audit"]).ok().stdout, &["[WARN] version", "[OK] No debug prints"]);
    sandbox.write("cart.rs", "dbg!(2);\ndbg!(1);\n");
    sandbox.write("version", "2");
    let output = sandbox.run_harness(&["audit", "--format", "json"]);
    assert_eq!((output.code, get_finding_locations(&output, "No debug prints")), (1, vec!["cart.rs:1".into()]));
    assert_contains_all(sandbox.run_harness(&["audit"]).stdout, &["[FAIL] version"]);
}

#[test]
fn constraint_failure_without_location_is_accepted_only_with_the_same_output() {
    let document = CONSTRAINT.replace("! grep -Hn dbg cart.rs", "cat output; false");
    let sandbox = Sandbox::with_git_repo(&[("HARNESS.md", &document), ("output", "1 failed in 0.73s")]);
    sandbox.run_harness(&["audit", "--update-baseline"]).ok();
    sandbox.write("output", "1 failed in 1.20s");
    assert_contains_all(sandbox.run_harness(&["audit"]).ok().stdout, &["[WARN] No debug prints"]);
    sandbox.write("output", "40 failed in 1.20s");
    assert_contains_all(sandbox.run_harness(&["audit"]).stdout, &["[FAIL] No debug prints"]);

    sandbox.write("HARNESS.md", CONSTRAINT.replace("! grep -Hn dbg", "missing-linter"));
    assert_contains_all(sandbox.run_harness(&["audit", "--update-baseline"]).stdout, &["[FAIL] No debug prints"]);
}

#[test]
fn new_secret_in_an_accepted_file_fails() {
    let old_secret = "DB_PASSWORD=dummy-walrus-1\n";
    let sandbox = Sandbox::with_git_repo(&[("CLAUDE.md", ""), (".env", old_secret)]);
    sandbox.run_git(&["add", "-f", ".env"]);
    assert_contains_all(sandbox.run_harness(&["lint", "--update-baseline"]).ok().stdout, &["accepts 1 finding"]);
    sandbox.write(".env", format!("PORT=8080\r\n{old_secret}"));
    sandbox.run_harness(&["lint"]).ok();
    sandbox.write(".env", format!("{old_secret}SMTP_PASSWORD=dummy-walrus-2\n"));
    assert_contains_all(sandbox.run_harness(&["lint"]).stdout, &["[FAIL] sensitive-file"]);
}

#[test]
fn errors_and_private_patterns_are_never_accepted() {
    let patterns = ".harness/private-patterns.txt";
    let sandbox = Sandbox::with_git_repo(&[("CLAUDE.md", ""), (".gitignore", patterns), (patterns, "acme")]);
    sandbox.write("notes.md", "For Acme");
    sandbox.run_git(&["add", "notes.md"]);
    sandbox.write("AGENTS.md", "x".repeat(9 << 20));
    let output = sandbox.run_harness(&["lint", "--update-baseline"]);
    assert_contains_all(output.stdout, &["[FAIL] private-pattern", "[ERROR] router-size", "accepts 0 findings"]);
}

#[test]
fn invalid_newer_or_missing_baseline_is_an_error_and_is_not_overwritten() {
    let sandbox = Sandbox::with_git_repo(&[("CLAUDE.md", "")]);
    for (content, expected) in [("{\n<<<<<<< HEAD", "baseline.json:2"), (r#"{"version": 2}"#, "upgrade harness")] {
        sandbox.write(BASELINE, content);
        let output = sandbox.run_harness(&["lint", "--update-baseline"]);
        assert_eq!((output.code, sandbox.read(BASELINE)), (2, content.into()));
        assert_contains_all(output.stderr, &[expected]);
    }
    assert_eq!(sandbox.run_harness(&["lint", "--baseline", "other.json"]).code, 2);
    sandbox.run_harness(&["lint", "--baseline", "other.json", "--update-baseline"]).ok();
    sandbox.run_harness(&["lint", "--baseline", "other.json"]).ok();
}

#[test]
fn agent_needs_approval_to_change_the_baseline() {
    let sandbox = Sandbox::with_git_repo(&[("startup-config.yaml", "")]);
    for command in ["harness audit --update-baseline", "echo {} > .harness/baseline.json"] {
        assert_eq!(sandbox.send_pre_shell(command)["hookSpecificOutput"]["permissionDecision"], "ask", "{command}");
    }
    assert!(sandbox.send_pre_shell("harness audit --no-baseline").is_null());
}
