use harness_core::checks::validate;
use harness_core::event::StartSource;
use harness_core::host::{Exit, Output};

use crate::support::{TestProject, assert_contains_all};

#[test]
fn validators_evaluate_stdout() {
    let cases = [
        ("empty_output", " \n", "x"),
        ("not_empty", "x", " \n"),
        ("contains:a: B", "XA: b", "a:B"),
        ("equals:0", " 0\r\n", "00"),
        ("equals:OK", "OK", "ok"),
        ("regex:ok$", "ok\n", "ok\nmore"),
        (r"regex:ok\Z", "ok", "ok\n"),
        ("regex:(?m)^b$", "a\nb\nc", "ab"),
        (r"regex:(?<!un)done (\d)\1", "done 22", "undone 22"),
        (r"regex:^[$[]a{,2}\<$", "[aa<", "[aaa<"),
    ];
    for (spec, accepted, rejected) in cases {
        assert!(validate(spec, accepted, &()).unwrap().passed, "{spec} on {accepted:?}");
        assert!(!validate(spec, rejected, &()).unwrap().passed, "{spec} on {rejected:?}");
    }
}

fn run_check(check: &str, output: Output) -> String {
    let mut project = TestProject::with_config(&format!("checks: [{{name: c, command: run, {check}}}]"), &[]);
    project.host.answer("run", output);
    project.start_session(StartSource::Startup).context.lines().nth(1).unwrap().into()
}

#[test]
fn check_status_reflects_exit_code_validator_and_execution_errors() {
    let timed_out = Output { exit: Exit::TimedOut(std::time::Duration::from_secs(30)), ..Output::new(0, "", "") };
    let cases = [
        ("validator: empty_output", Output::new(127, "", "sh: 1: run: not found"), "[FAIL] c: exit code 127"),
        ("validator: 'equals:0'", Output::new(0, "0", "/bin/sh: 1: tool: not found"), "[FAIL] c: /bin/sh: 1: tool"),
        ("validator: 'equals:0'", Output::new(0, "0", "bash: line 1: tool: command not found"), "[FAIL] c: bash: line"),
        ("validator: 'equals:0'", Output::new(0, "0", "tool: cache: not found"), "[OK] c: 0"),
        ("validator: empty_output", Output::new(128, "", "fatal: no"), "[FAIL] c: exit code 128: fatal: no"),
        ("validator: empty_output", timed_out, "[FAIL] c: timed out after 30 s"),
        ("validator: 'contain:ok'", Output::new(0, "ok", ""), "[FAIL] c: unknown validator `contain:ok`"),
        ("validator: 'regex:('", Output::new(0, "", ""), "[FAIL] c: `(` is not a regular"),
        ("validator: empty_output", Output::new(1, "", ""), "[OK] c: no output"),
        ("validator: 'contains:ok'", Output::new(1, "ok", "noise"), "[OK] c: ok"),
        ("optional: no", Output::new(0, "\x1b[32m3 passed\x1b[0m", ""), "[OK] c: 3 passed"),
        ("optional: yes", Output::new(1, "", ""), "[WARN] c: exit code 1"),
        ("fail_message: Build it", Output::new(2, "", ""), "[FAIL] c: Build it (exit code 2)"),
    ];
    for (check, output, expected_prefix) in cases {
        let line = run_check(check, output);
        assert!(line.starts_with(expected_prefix), "{line}");
    }
}

#[test]
fn check_failures_appear_in_report_and_first_prompt_only() {
    let config =
        "tiers: {tier1: [{name: health, type: checks}]}\nchecks: [{name: a, command: good}, {name: b, command: bad}]";
    let mut project = TestProject::with_config(config, &[]);
    project.host.answer("good", Output::new(0, "fine", ""));
    assert_contains_all(&project.start_session(StartSource::Startup).context, &["STARTUP: 1 OK, 1 FAIL"]);
    assert_contains_all(
        project.read_file(".harness/state/sessions/s1/tier1-health.md"),
        &["- [OK] a: fine\n- [FAIL] b: "],
    );
    assert_contains_all(&project.submit_prompt("go").context, &["ACTION REQUIRED", "[FAIL] b"]);
    assert!(!project.submit_prompt("go").context.contains("[FAIL]"));
}
