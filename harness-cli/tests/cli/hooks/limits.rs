//! Input that exceeds a documented limit is rejected, and large valid input is evaluated within a memory limit.

use serde_json::{Value, json};

use super::{CONFIG, is_denied};
use crate::support::{HARNESS, Sandbox, assert_contains_all, run};

const RULES: &str = "guards: {rules: [{name: old-root, write: ['**/*.md'], content: /etc/shop/, reason: Moved.}]}";

/// Runs the hook with its data segment limited to 512 MiB and returns the response.
fn run_memory_limited_hook(sandbox: &Sandbox, event: &str, payload: impl AsRef<[u8]>) -> Value {
    let mut shell = sandbox.build_command("sh");
    shell.args(["-c", "ulimit -d 524288 && exec \"$0\" hook claude \"$1\"", HARNESS, event]);
    run(&mut shell, payload).ok().json()
}

fn send_pre_tool(sandbox: &Sandbox, tool: &str, input: Value) -> Value {
    let payload = sandbox.build_payload("PreToolUse", json!({"tool_name": tool, "tool_input": input}));
    run_memory_limited_hook(sandbox, "PreToolUse", payload.to_string())
}

fn start_with_config(config: &str, prepare: impl FnOnce(&Sandbox)) -> Value {
    let sandbox = Sandbox::new(&[(CONFIG, config)]);
    prepare(&sandbox);
    run_memory_limited_hook(&sandbox, "SessionStart", sandbox.build_payload("SessionStart", json!({})).to_string())
}

#[test]
fn twenty_megabyte_write_is_fully_evaluated() {
    let sandbox = Sandbox::new(&[(CONFIG, RULES)]);
    for (suffix, denied) in [("/etc/shop/", true), ("/opt/shop/", false)] {
        let payload = json!({"tool_name": "Write", "tool_input": {"file_path": "a.md", "content": "@"}});
        let payload = sandbox.build_payload("PreToolUse", payload).to_string();
        let response = run_memory_limited_hook(
            &sandbox,
            "PreToolUse",
            payload.replace('@', &("word ".repeat(4_000_000) + suffix)),
        );
        assert_eq!(is_denied(&response), denied, "{response}");
    }
}

#[test]
fn oversized_or_deeply_nested_payload_is_denied() {
    let sandbox = Sandbox::new(&[(CONFIG, "")]);
    assert_contains_all(
        run_memory_limited_hook(&sandbox, "PreToolUse", vec![b' '; 129 << 20]),
        &["\"deny\"", "limit of 128 MiB"],
    );
    assert_contains_all(
        run_memory_limited_hook(&sandbox, "PreToolUse", "[".repeat(100_000)),
        &["\"deny\"", "recursion limit"],
    );
}

#[test]
fn deeply_nested_shell_command_is_not_allowed_silently() {
    let sandbox = Sandbox::new(&[(CONFIG, "")]);
    let nested = |depth: usize| json!({"command": format!("{}ls{}", "echo $(".repeat(depth), ")".repeat(depth))});
    assert!(send_pre_tool(&sandbox, "Bash", nested(10)).is_null());
    assert_contains_all(send_pre_tool(&sandbox, "Bash", nested(100_000)), &["permissionDecision", "48"]);
}

#[test]
fn lone_surrogate_does_not_change_verdict() {
    let sandbox = Sandbox::new(&[(CONFIG, "")]);
    for (command, denied) in [("git push --force # HALF", true), ("git status # HALF", false)] {
        let payload =
            sandbox.build_payload("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": command}}));
        assert_eq!(
            is_denied(&run_memory_limited_hook(&sandbox, "PreToolUse", payload.to_string().replace("HALF", "\\ud83d"))),
            denied
        );
    }
}

#[test]
fn oversized_or_exponentially_expanding_config_is_rejected() {
    assert_contains_all(start_with_config(&"#".repeat(9 << 20), |_| ()), &[CONFIG, "8 MiB"]);
    let levels = (1..30).map(|n| format!("x-{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9)));
    assert_contains_all(
        start_with_config(&format!("x-0: &a0 laugh\n{}", levels.collect::<String>()), |_| ()),
        &[CONFIG, "limit"],
    );
}

#[test]
fn unbounded_output_and_oversized_rule_file_are_rejected() {
    let config = "checks: [{name: flood, command: 'yes'}]\ntiers: {tier1: [{name: core, source: core.md}]}";
    let create_sparse_file =
        |sandbox: &Sandbox| std::fs::File::create(sandbox.path("core.md")).unwrap().set_len(1 << 30).unwrap();
    assert_contains_all(start_with_config(config, create_sparse_file), &["[FAIL] flood: ", "64 MiB", "256 MiB"]);
}
