//! Response encoding. The expected fields were verified against each client.

use harness_core::agents::{self, Agent, Codex, Copilot};
use harness_core::verdict::{Decision, Verdict};
use serde_json::{Value, json};

fn encode_response(agent: &str, event: &str, decision: Decision, context: &str) -> Value {
    let reason = if decision == Decision::Pass { "" } else { "R" }.into();
    let verdict = Verdict { decision, reason, context: context.into(), ..Verdict::default() };
    agents::find_agent(agent).unwrap().encode(event, &verdict).unwrap_or_default()
}

fn wrap_hook_output(event: &str, mut fields: Value) -> Value {
    fields["hookEventName"] = json!(event);
    json!({"hookSpecificOutput": fields})
}

#[test]
fn deny_is_encoded_in_each_agents_format() {
    let permission = json!({"permissionDecision": "deny", "permissionDecisionReason": "R"});
    for (agent, event, expected) in [
        ("claude", "PreToolUse", wrap_hook_output("PreToolUse", permission.clone())),
        ("codex", "PreToolUse", wrap_hook_output("PreToolUse", permission.clone())),
        ("gemini", "BeforeTool", json!({"decision": "block", "reason": "R"})),
        ("copilot", "preToolUse", permission.clone()),
        ("copilot", "PreToolUse", permission),
        ("cursor", "preToolUse", json!({"permission": "deny", "agent_message": "R", "user_message": "R"})),
    ] {
        assert_eq!(encode_response(agent, event, Decision::Deny, ""), expected, "{agent}");
    }
}

#[test]
fn ask_is_encoded_as_deny_for_agents_without_ask_support() {
    for (agent, event) in [("claude", "PreToolUse"), ("copilot", "preToolUse"), ("custom", "pre_tool")] {
        assert!(encode_response(agent, event, Decision::Ask, "").to_string().contains("\"ask\""), "{agent}");
    }
    for (agent, event) in [("codex", "PreToolUse"), ("gemini", "BeforeTool"), ("cursor", "preToolUse")] {
        assert_eq!(
            encode_response(agent, event, Decision::Ask, ""),
            encode_response(agent, event, Decision::Deny, ""),
            "{agent}"
        );
    }
}

#[test]
fn pass_is_not_encoded_as_explicit_allow() {
    for (agent, event) in [("claude", "PreToolUse"), ("codex", "PreToolUse"), ("gemini", "BeforeTool")] {
        assert_eq!(encode_response(agent, event, Decision::Pass, ""), Value::Null);
    }
    assert_eq!(encode_response("copilot", "preToolUse", Decision::Pass, ""), Value::Null);
    assert_eq!(encode_response("cursor", "preToolUse", Decision::Pass, ""), json!({}));
    assert_eq!(encode_response("custom", "pre_tool", Decision::Pass, "")["decision"], "pass");
}

#[test]
fn context_is_encoded_in_each_agents_format() {
    let flat = json!({"additionalContext": "C"});
    for (agent, event, expected) in [
        ("codex", "PostToolUse", wrap_hook_output("PostToolUse", flat.clone())),
        ("gemini", "AfterTool", wrap_hook_output("AfterTool", flat.clone())),
        ("copilot", "PostToolUse", flat),
        ("cursor", "postToolUse", json!({"additional_context": "C"})),
    ] {
        assert_eq!(encode_response(agent, event, Decision::Pass, "C"), expected, "{agent}");
    }
}

#[test]
fn blocked_stop_is_encoded_in_each_agents_format() {
    for (agent, event) in [("claude", "Stop"), ("codex", "Stop"), ("gemini", "AfterAgent"), ("copilot", "agentStop")] {
        assert_eq!(encode_response(agent, event, Decision::BlockStop, ""), json!({"decision": "block", "reason": "R"}));
    }
    assert_eq!(encode_response("cursor", "stop", Decision::BlockStop, ""), json!({"followup_message": "R"}));
}

#[test]
fn codex_multiline_denial_is_also_sent_as_context() {
    let verdict = Verdict { decision: Decision::Deny, reason: "Held.\nUse tabs.".into(), ..Verdict::default() };
    let fields =
        json!({"permissionDecision": "deny", "permissionDecisionReason": "Held.", "additionalContext": verdict.reason});
    assert_eq!(Codex.encode("PreToolUse", &verdict), Some(wrap_hook_output("PreToolUse", fields)));
}

#[test]
fn copilot_notice_is_a_separate_progress_line() {
    let verdict = Verdict { notice: "N".into(), ..Verdict::default() };
    assert_eq!(Copilot.encode_notice_line(&verdict), Some(json!({"type": "progress", "message": "N"})));
    assert_eq!(Copilot.encode_notice_line(&Verdict::default()), None);
}
