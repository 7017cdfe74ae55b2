//! Error handling in hooks.

use std::sync::Arc;

use harness_core::Harness;
use harness_core::event::Event;
use harness_core::extensions::Extensions;
use harness_core::verdict::Verdict;
use serde_json::json;

use super::{
    CONFIG, GATED_CONFIG, build_read_fields, get_stop_block_reason, is_denied, send_prompt, send_session_start,
};
use crate::support::{HARNESS, Sandbox, assert_contains_all, run};

fn create_gated_project() -> Sandbox {
    Sandbox::with_git_repo(&[(CONFIG, GATED_CONFIG), ("core.md", "Be brief.\n")])
}

#[test]
fn missing_config_and_unknown_events_produce_no_response() {
    let unconfigured = Sandbox::with_git_repo(&[]);
    assert!(
        send_session_start(&unconfigured).is_null()
            && unconfigured.send_pre_shell("ls").is_null()
            && !unconfigured.exists(".harness")
    );
    assert!(create_gated_project().send_event("TeammateIdle", json!({"new": [1]})).is_null());
}

#[test]
fn invalid_config_keeps_last_valid_policy_and_is_reported() {
    let sandbox = create_gated_project();
    send_session_start(&sandbox);
    sandbox.write(CONFIG, format!("{GATED_CONFIG}checks: [\n"));
    let response = sandbox.send_pre_shell("ls");
    assert!(is_denied(&response));
    assert_contains_all(&response["systemMessage"], &["startup-config.yaml:4"]);
    sandbox.send_event("PostToolUse", build_read_fields(&sandbox, "core.md"));
    assert!(sandbox.send_pre_shell("ls").is_null());
    assert_contains_all(&send_prompt(&sandbox)["hookSpecificOutput"], &["startup-config.yaml:4"]);
    sandbox.write(CONFIG, GATED_CONFIG);
    assert!(send_prompt(&sandbox).is_null());
}

#[test]
fn invalid_config_without_previous_policy_does_not_block() {
    let sandbox = Sandbox::with_git_repo(&[(CONFIG, "gates: {block_until_tier1: maybe}\n")]);
    assert_contains_all(send_session_start(&sandbox), &["startup-config.yaml:1", "maybe"]);
    assert!(sandbox.send_pre_shell("ls").is_null());
}

#[test]
fn invalid_payload_is_denied_only_for_explicit_pre_tool_event() {
    let sandbox = create_gated_project();
    for (arguments, denied) in [(&["PreToolUse"][..], true), (&["Stop"], false), (&[], false), (&["Stop", "-x"], false)]
    {
        let output = run(sandbox.build_hook_command().args(arguments), "{\"tool_name\":").ok();
        assert_eq!((is_denied(&output.json()), output.stderr.lines().count()), (denied, 1), "{output:?}");
    }
    assert_contains_all(
        run(sandbox.build_command(HARNESS).args(["hook", "clod"]), "{}").ok().stderr,
        &["unknown agent `clod`"],
    );
}

#[test]
fn payload_with_two_byte_order_marks_is_evaluated() {
    let sandbox = create_gated_project();
    let payload = sandbox.build_payload("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "ls"}}));
    let output = run(&mut sandbox.build_hook_command(), format!("\u{feff}\u{feff}{payload}"));
    assert_contains_all(output.stdout, &["core.md"]);
}

#[test]
fn corrupt_state_is_rebuilt() {
    let sandbox = create_gated_project();
    send_session_start(&sandbox);
    for garbage in ["", "{\"version\":", "[]", "{\"version\": 99}"] {
        sandbox.send_event("PostToolUse", build_read_fields(&sandbox, "core.md"));
        assert!(sandbox.send_pre_shell("ls").is_null());
        sandbox.write(".harness/state/sessions/s1/sentinel.json", garbage);
        sandbox.write(".harness/state/policy.bin", garbage);
        assert_contains_all(sandbox.send_pre_shell("ls"), &["deny", "core.md"]);
    }
}

#[test]
fn unwritable_state_is_reported_and_does_not_block() {
    let config = format!("{GATED_CONFIG}stop: {{require_clean_repos: true}}\n");
    let sandbox = Sandbox::with_git_repo(&[(CONFIG, &config), ("core.md", "Be brief.\n")]);
    sandbox.write(".harness/state", "a file in the way");
    send_session_start(&sandbox);
    let response = sandbox.send_pre_shell("ls");
    assert!(!is_denied(&response));
    assert_contains_all(&response["systemMessage"], &["state cannot be saved"]);
    assert_eq!(get_stop_block_reason(&sandbox), None);
}

#[test]
fn panic_denies_tool_call_and_is_reported_for_other_events() {
    struct PanickingGate;
    impl Extensions for PanickingGate {
        fn gate(&self, _: &Event) -> Verdict {
            std::panic::resume_unwind(Box::new("out of range"))
        }
    }
    let sandbox = Sandbox::with_git_repo(&[(CONFIG, "")]);
    let harness = Harness::open(&sandbox.root).unwrap();
    let panicking = harness.clone().with_extensions(Arc::new(PanickingGate));
    let call = sandbox.build_payload("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "ls"}}));
    assert_contains_all(panicking.hook("claude", None, call.clone()).unwrap().unwrap(), &["\"deny\"", "out of range"]);
    assert_eq!(harness.hook("claude", None, call).unwrap(), None);
    let stop = panicking.hook("claude", None, sandbox.build_payload("Stop", json!({}))).unwrap().unwrap();
    assert_eq!(stop, json!({"systemMessage": "harness: internal error: out of range"}));
}

#[test]
fn harness_disable_variable_disables_hooks() {
    let sandbox = create_gated_project();
    let payload = sandbox.build_payload("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "ls"}}));
    for (value, denied) in [("1", false), ("0", true)] {
        let response = run(sandbox.build_hook_command().env("HARNESS_DISABLE", value), payload.to_string()).json();
        assert_eq!(is_denied(&response), denied);
    }
    assert_contains_all(
        run(sandbox.build_command(HARNESS).arg("status").env("HARNESS_DISABLE", "1"), "").stdout,
        &["HARNESS_DISABLE"],
    );
}

#[test]
fn commands_and_their_children_are_killed_before_hook_timeout() {
    // Each `sleep` process owns a lock, which is released only when the process is killed.
    let config = "checks:
  - {name: held, command: 'flock held.lock sleep 600 & sleep 0.2; echo up'}
  - {name: hung, command: 'flock hung.lock sleep 600', timeout: 600}
  - {name: flood, command: 'yes'}
";
    let sandbox = Sandbox::with_git_repo(&[(CONFIG, config)]);
    let payload = sandbox.build_payload("SessionStart", json!({})).to_string();
    let output = run(sandbox.build_hook_command().args(["--timeout", "3"]), payload);
    assert_contains_all(output.stdout, &["[OK] held: up", "[FAIL] hung: timed out", "[FAIL] flood: "]);
    for lock in ["held.lock", "hung.lock"] {
        run(sandbox.build_command("flock").args(["-w", "20", lock, "true"]), "").ok();
    }
}
