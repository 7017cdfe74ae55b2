use super::{NO_DEBUG, constraint_with_tool, create_project, run_verify};
use crate::support::{HARNESS, Sandbox, assert_contains_all};

#[test]
fn text_output_shows_violating_line() {
    let project = create_project();
    assert_eq!(project.run_harness(&["verify"]).ok().stdout.lines().next(), Some("[OK] No debug prints"));
    project.write("src/cart.rs", "fn cart() {\n    dbg!(1);\n}\n");
    let output = project.run_harness(&["verify"]);
    assert_eq!(output.code, 1);
    assert_contains_all(
        output.stdout,
        &["[FAIL] No debug prints\n", "  src/cart.rs:2: dbg!(1);\n      2 | dbg!(1);\n"],
    );
}

#[test]
fn verify_fails_on_missing_file_and_reports_empty_file() {
    let project = Sandbox::new(&[]);
    let output = project.run_harness(&["verify"]);
    assert!(output.code == 2 && output.stderr.contains("harness constrain"), "{output:?}");
    project.write("HARNESS.md", "# Wiring harness\n");
    assert_contains_all(project.run_harness(&["verify"]).ok().stdout, &["no constraints"]);
}

#[test]
fn constraints_run_concurrently() {
    let waiting_constraint = |name: &str, other: &str| {
        format!(
            "### {name}\n- Enforcement: deterministic\n- Timeout: 30\n- Tool: `touch {name}; until [ -f {other} ]; do sleep 0.01; done`\n"
        )
    };
    Sandbox::new(&[(
        "HARNESS.md",
        &format!("## Constraints\n{}{}", waiting_constraint("a", "b"), waiting_constraint("b", "a")),
    )])
    .run_harness(&["verify"])
    .ok();
}

#[test]
fn recursive_verify_is_rejected() {
    let project = Sandbox::new(&[("HARNESS.md", &constraint_with_tool(&format!("'{HARNESS}' verify"))), ("a.rs", "")]);
    assert_contains_all(run_verify(&project, &[]), &["would recurse forever"]);
}

#[test]
fn configured_reviewer_evaluates_agent_constraints() {
    let project = create_project();
    project.write("HARNESS.md", NO_DEBUG.replace("deterministic", "agent"));
    assert_eq!(run_verify(&project, &[])["status"], "unchecked");
    project.write("reply.json", r#"{"findings": [{"message": "vague"}]}"#);
    project.write(
        "startup-config.yaml",
        "constraints:\n  reviewer: grep -q 'fn cart' && cat\n  reviewer_args: [reply.json]\n",
    );
    assert_eq!(run_verify(&project, &[])["findings"][0]["message"], "vague");
    project.write("startup-config.yaml", "constraints: {reviewer: cat}");
    assert_eq!(run_verify(&project, &[])["status"], "error");
}

#[test]
fn audit_writes_only_with_write_flag_and_status_shows_result() {
    let project = create_project();
    project.write("ruff.toml", "");
    project.write(".gitlab-ci.yml", "script: harness verify");
    assert_contains_all(project.run_harness(&["audit"]).ok().stdout, &["[OK] No debug prints", "ruff.toml: `ruff`"]);
    assert_eq!(project.read("HARNESS.md"), NO_DEBUG);
    project.run_harness(&["audit", "--write"]).ok();
    assert_contains_all(project.read("HARNESS.md"), &[NO_DEBUG, "Constraints enforced: 1/1", "Drift detected: yes"]);
    assert_contains_all(
        project.run_harness(&["status"]).ok().stdout,
        &[", today", "No debug prints  deterministic  inner  OK on"],
    );
}

#[test]
fn constrain_rejects_tool_that_cannot_run() {
    let project = create_project();
    let add = |tool: &str, extra_flags: &[&str]| {
        project.run_harness(
            &[&["constrain", "--name", "Licensed", "--rule", "Has one", "--tool", tool], extra_flags].concat(),
        )
    };
    for tool in ["no-such-program --check", ".github/workflows/ci.yml"] {
        assert_eq!(add(tool, &[]).code, 2);
    }
    assert_contains_all(add("test -f LICENSE", &["--dry-run"]).ok().stdout, &["Would add", "does not pass yet"]);
    assert_eq!(project.read("HARNESS.md"), NO_DEBUG);
    assert_contains_all(
        add("test -f LICENSE", &[]).ok().stdout,
        &["Added `Licensed` (deterministic) at HARNESS.md:11"],
    );
    assert_eq!(run_verify(&project, &["--scope", "pr"])["status"], "fail");
    assert_contains_all(project.run_harness(&["constrain"]).stderr, &["--name"]);
}

#[test]
fn negated_search_does_not_pass_on_error() {
    for (tool, status) in [
        ("! grep -E '(' {files}", "error"),
        ("! grep -rn dbg! gone", "error"),
        ("! git grep -n cart -- src", "fail"),
        ("! grep -rn 'a|b' src", "pass"),
        ("! grep -rn dbg! gone 2>/dev/null", "pass"),
    ] {
        let project = create_project();
        project.write("HARNESS.md", super::constraint_with_tool(tool));
        assert_eq!(super::run_verify(&project, &[])["status"], status, "{tool}");
    }
}

#[cfg(unix)]
#[test]
fn interrupt_terminates_running_tools() {
    use std::os::unix::process::ExitStatusExt;

    // The tool sends SIGTERM to its parent to simulate a user interrupt.
    let project = create_project();
    project.write("HARNESS.md", super::constraint_with_tool("echo $$ > pid; kill -TERM $PPID; exec sleep 30"));
    let status = project.build_command(crate::support::HARNESS).arg("verify").status().unwrap();
    assert_eq!(status.signal(), Some(15));
    let is_alive = project.build_command("sh").args(["-c", "kill -0 $(cat pid)"]).output().unwrap().status.success();
    assert!(!is_alive);
}
