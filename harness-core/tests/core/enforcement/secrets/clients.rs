//! Each agent's payload and response. `tests/test_secrets.py` checks the responses against the real clients.

use harness_core::agents::find_agent;
use serde_json::{Value, json};

use super::{API_KEY, create_project};
use crate::support::assert_contains_all;

const REDACTED: &str = "key [harness-redacted:API_KEY]";

/// Returns `agent`'s response to an `event` whose payload has `fields`, and the notice for the user.
fn send_payload(agent: &str, event: &str, fields: Value) -> (Value, String) {
    let mut project = create_project();
    let agent = *project.agent.insert(find_agent(agent).unwrap());
    let payload = serde_json::from_str(&fields.to_string().replace("OUTPUT", &format!("key {API_KEY}"))).unwrap();
    let verdict = project.send_event(agent.decode(event, payload).unwrap().unwrap().kind);
    let response = agent.encode(event, &verdict).unwrap();
    assert!(!response.to_string().contains(API_KEY));
    (response, verdict.notice)
}

#[test]
fn replacement_keeps_the_shape_of_claudes_response() {
    for response in [
        json!({"stdout": "", "stderr": "OUTPUT", "interrupted": false}),
        json!({"type": "text", "file": {"content": "OUTPUT", "numLines": 1}}),
        json!([{"type": "text", "text": "OUTPUT"}, {"type": "image", "data": "AAAA"}]),
    ] {
        let (encoded, _) = send_payload("claude", "PostToolUse", json!({"tool_response": response}));
        let replacement = &encoded["hookSpecificOutput"]["updatedToolOutput"];
        assert_eq!(replacement.to_string(), response.to_string().replace("OUTPUT", REDACTED));
    }
}

#[test]
fn replacement_is_encoded_in_each_agents_format() {
    let custom_payload = json!({"session_id": "s1", "call": {"name": "terminal"}, "result": {"output": "OUTPUT"}});
    for (agent, event, payload, pointer) in [
        (
            "copilot",
            "postToolUse",
            json!({"toolResult": {"textResultForLlm": "OUTPUT"}}),
            "/modifiedResult/textResultForLlm",
        ),
        ("codex", "PostToolUse", json!({"tool_response": "OUTPUT"}), "/reason"),
        ("gemini", "AfterTool", json!({"tool_response": {"llmContent": "OUTPUT"}}), "/reason"),
        ("opencode", "tool.execute.after", json!({"output": {"result": {"output": "OUTPUT"}}}), "/output/output"),
        ("custom", "post_tool", custom_payload, "/output"),
    ] {
        let (response, notice) = send_payload(agent, event, payload);
        assert!(response.pointer(pointer).unwrap().as_str().unwrap().ends_with(REDACTED), "{agent}");
        assert_eq!(notice, "");
    }
}

#[test]
fn user_is_told_of_a_secret_in_output_that_cannot_be_replaced() {
    for (agent, event, payload) in [
        ("claude", "PostToolUseFailure", json!({"error": "Exit code 1\nOUTPUT"})),
        ("copilot", "postToolUseFailure", json!({"error": "OUTPUT"})),
        ("cursor", "postToolUse", json!({"tool_output": "OUTPUT"})),
    ] {
        let (response, notice) = send_payload(agent, event, payload);
        assert_contains_all(notice, &["the model received them: API_KEY"]);
        assert!(!response.to_string().contains(REDACTED));
    }
}
