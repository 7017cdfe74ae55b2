//! Sender detection: Copilot and Cursor also run the hooks in Claude Code's settings.

use harness_core::agents::{self, Claude};
use harness_core::host::MemoryHost;
use serde_json::{Value, json};

use super::load_payload;

fn detect_sender(host: &MemoryHost, event: &str, payload: &Value) -> Option<&'static str> {
    agents::identify_sender(&Claude, host, event, payload).map(|agent| agent.name())
}

fn create_copilot_host() -> MemoryHost {
    let host = MemoryHost::default();
    host.set_env("COPILOT_PROJECT_DIR", "/shop");
    host
}

#[test]
fn copilot_is_detected_as_sender_unless_its_native_hook_is_registered() {
    let (host, payload) = (create_copilot_host(), load_payload("copilot", "claude-settings-PreToolUse-Write"));
    let write_hook_settings = |settings: Value| host.put("/shop/.github/hooks/any.json", settings.to_string());
    let native_hook = json!({"bash": "harness hook copilot preToolUse"});
    assert_eq!(detect_sender(&host, "PreToolUse", &payload), Some("copilot"));

    write_hook_settings(json!({"hooks": {"preToolUse": [native_hook]}}));
    assert_eq!(detect_sender(&host, "PreToolUse", &payload), None);
    assert_eq!(detect_sender(&host, "Stop", &load_payload("copilot", "claude-settings-Stop")), Some("copilot"));

    for settings in [
        json!({"hooks": {"preToolUse": [{"bash": "./lint.sh"}]}}),
        json!({"hooks": {"preToolUse": [{"bash": native_hook["bash"], "matcher": "bash"}]}}),
        json!({"hooks": {"preToolUse": [native_hook]}, "disableAllHooks": true}),
    ] {
        write_hook_settings(settings);
        assert_eq!(detect_sender(&host, "PreToolUse", &payload), Some("copilot"));
    }
}

#[test]
fn claude_code_launched_from_copilot_is_detected_as_claude() {
    assert_eq!(
        detect_sender(&create_copilot_host(), "PreToolUse", &load_payload("claude", "PreToolUse-Bash")),
        Some("claude")
    );
}

#[test]
fn cursor_is_detected_from_its_payload() {
    let (host, payload) = (MemoryHost::default(), load_payload("cursor", "stop"));
    host.set_env("CURSOR_PROJECT_DIR", "/shop");
    assert_eq!(detect_sender(&host, "Stop", &payload), Some("cursor"));
    host.put("/shop/.cursor/hooks.json", r#"{"hooks": {"stop": [{"command": "harness hook cursor"}]}}"#);
    assert_eq!(detect_sender(&host, "Stop", &payload), None);
}
