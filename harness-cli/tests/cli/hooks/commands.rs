//! `audit`, `status`, `log` and `schema`.

use serde_json::json;

use super::{CONFIG, GATED_CONFIG, send_session_start};
use crate::support::{Sandbox, assert_contains_all};

#[test]
fn audit_accepts_legacy_flags_and_fails_only_on_critical_checks() {
    let non_critical_checks = "checks:\n- {name: a, command: echo seen}\n- {name: b, command: 'false', critical: no}\n- {name: c, command: 'false', optional: true}\n";
    let sandbox = Sandbox::new(&[("soft.yaml", non_critical_checks), ("hard.yaml", "checks: [{command: 'false'}]")]);
    let audit = |extra: &[&str]| sandbox.run_harness(&[&["audit", "--checks", "soft.yaml"], extra].concat());
    assert_contains_all(audit(&["--verbose"]).ok().stdout, &["[OK] a", "seen", "[FAIL] b", "[WARN] c"]);
    let output = audit(&["--merge", "hard.yaml", "--critical-only", "--format", "json"]);
    let names: Vec<_> =
        output.json()["results"].as_array().unwrap().iter().map(|result| result["name"].clone()).collect();
    assert_eq!((output.code, json!(names)), (1, json!(["a", "c", "unnamed"])));
    assert_eq!(audit(&["--merge", "absent.yaml"]).code, 2);
}

#[test]
fn eight_checks_run_concurrently_and_serial_check_runs_alone() {
    // Each check blocks until all eight have started.
    let barrier_check =
        |n| format!("- {{command: 'touch m{n}; until [ $(ls m? | wc -l) = 8 ]; do sleep 0.05; done; touch d{n}'}}\n");
    let serial =
        "- {command: 'sleep 0.1; ls d? late | wc -l', validator: 'equals:8', serial: true}\n- {command: touch late}\n";
    let sandbox =
        Sandbox::new(&[("a.yaml", &format!("checks:\n{}{serial}", (1..=8).map(barrier_check).collect::<String>()))]);
    sandbox.run_harness(&["audit", "--checks", "a.yaml", "--critical-only"]).ok();
}

#[test]
fn status_and_log_show_session_with_secrets_redacted() {
    let sandbox = Sandbox::with_git_repo(&[(CONFIG, GATED_CONFIG), ("core.md", "rule\n"), ("src/a.rs", "")]);
    send_session_start(&sandbox);
    sandbox.send_pre_shell("DB_PASSWORD=dummy-walrus-1 make");
    assert_contains_all(sandbox.run_harness(&["status", "--dir", "src"]).ok().stdout, &["tier 1 pending", "core.md"]);
    assert_contains_all(sandbox.run_harness(&["log"]).ok().stdout, &["deny", "make", "[tier1.core]"]);
    let mut grep = sandbox.build_command("grep");
    assert_eq!(crate::support::run(grep.args(["-r", "walrus", ".harness"]), "").code, 1);
}

#[test]
fn schema_and_completions_are_printed() {
    let sandbox = Sandbox::new(&[]);
    assert_eq!(sandbox.run_harness(&["schema"]).ok().json()["title"], CONFIG);
    assert_contains_all(sandbox.run_harness(&["completions", "bash"]).ok().stdout, &["--critical-only"]);
}

#[test]
fn audit_file_is_relative_to_working_directory() {
    let check = |command: &str| format!("checks: [{{name: c, command: '{command}'}}]");
    let sandbox = Sandbox::with_git_repo(&[("more.yaml", &check("false")), ("web/more.yaml", &check("true"))]);
    let audit = |dir| sandbox.run_harness(&["audit", "--critical-only", "--merge", "more.yaml", "--dir", dir]).code;
    assert_eq!((audit("."), audit("web")), (1, 0));
}

#[test]
fn status_lists_guards_and_proofs() {
    let config = "guards: {packs: [git], rules: [{name: pnpm-only, command: npm install, reason: No.}]}
stop: {proof: [{name: unit, command: 'true'}]}";
    let stdout = Sandbox::new(&[(CONFIG, config)]).run_harness(&["status"]).ok().stdout;
    assert_contains_all(stdout, &["Guard packs: git\nGuard rules: pnpm-only\nProofs: unit\n"]);
}
