//! OpenAI Codex CLI. It discards a hook response that contains any unknown field.

use serde_json::{Value, json};

use super::wire::{self, ToolArguments, get_text, take_field, take_text};
use super::{Agent, Capabilities, ContextDelivery, mcp};
use crate::error::Result;
use crate::model::event::{Action, Event, EventKind, ToolCall, ToolResult};
use crate::model::verdict::{Decision, Verdict};

/// Marks a patch that Codex extracted from the preceding shell call.
const PARENT_CALL_FIELD: &str = "parent_tool_use_id";
/// A longer denial contains more than a reason, such as the text of a rule file.
const MAX_REASON_LENGTH: usize = 200;

/// Codex's hook protocol.
#[derive(Clone, Copy, Debug)]
pub struct Codex;

impl Agent for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn get_capabilities(&self, kind: &EventKind) -> Capabilities {
        Capabilities {
            context_delivery: ContextDelivery::guaranteed_if(!kind.is_end_event()),
            context_cap: 9_800,
            cap_in_bytes: true,
            // Codex treats `ask` as a hook failure and runs the tool.
            supports_ask: false,
            // The model calls tools from a script, which can discard their output.
            reads_rules: false,
            reports_exit_status: false,
            ..Capabilities::default()
        }
    }

    fn runs_hooks_in_start_directory(&self) -> bool {
        true
    }

    fn shell_variable(&self) -> Option<&'static str> {
        Some("CODEX_THREAD_ID")
    }

    fn is_pre_tool(&self, event: &str) -> bool {
        event == "PreToolUse"
    }

    fn get_timeout_seconds(&self, event: &str) -> u64 {
        if event == "SessionEnd" { 3 } else { 600 }
    }

    fn decode(&self, event: &str, mut payload: Value) -> Result<Option<Event>> {
        let payload = &mut payload;
        let last_message = take_text(payload, "last_assistant_message").unwrap_or_default();
        let kind = match event {
            "SessionStart" => wire::decode_session_start(payload),
            "UserPromptSubmit" => wire::decode_prompt(payload),
            "PreToolUse" => EventKind::PreTool { call: decode_tool_call(payload) },
            "PostToolUse" => EventKind::PostTool {
                call: decode_tool_call(payload),
                result: ToolResult { response: take_field(payload, "tool_response"), ..ToolResult::default() },
            },
            "SubagentStart" => EventKind::SubagentStart,
            "SubagentStop" => EventKind::SubagentStop { last_message },
            "PreCompact" => EventKind::PreCompact,
            "Stop" => EventKind::Stop { last_message, waiting: false },
            "SessionEnd" => EventKind::SessionEnd,
            _ => return Ok(None),
        };
        Ok(Some(wire::decode_event(payload, kind)))
    }

    fn encode(&self, event: &str, verdict: &Verdict) -> Option<Value> {
        if !self.is_pre_tool(event) || verdict.decision == Decision::Pass {
            return wire::encode_with_blocked_output(event, verdict, format_response);
        }
        let mut denial = Verdict { decision: Decision::Deny, ..verdict.clone() };
        // A denial is an error that the model's script can catch, whereas context is always delivered.
        if denial.reason.len() > MAX_REASON_LENGTH || denial.reason.contains('\n') {
            denial.add_context(&verdict.reason);
            let first_line = verdict.reason.lines().next().unwrap_or_default();
            denial.reason = crate::util::text::truncate_with_ellipsis(first_line, MAX_REASON_LENGTH).into();
        }
        wire::encode_nested_response(event, &denial, true)
    }

    fn repeats_call(&self, call: &ToolCall) -> bool {
        call.name == "apply_patch" && call.input.get(PARENT_CALL_FIELD).is_some()
    }

    fn extract_assistant_text(&self, transcript_line: &[u8]) -> Option<String> {
        let record = wire::parse_record_containing(transcript_line, "\"assistant\"")?;
        let item = record.get("payload").filter(|_| get_text(&record, "type") == Some("response_item"))?;
        item.get("content").filter(|_| get_text(item, "role") == Some("assistant")).map(wire::join_text_parts)
    }
}

/// A shell tool's response is text, and an MCP tool's is an object.
fn format_response(response: &Value) -> String {
    response.as_str().map_or_else(|| response.to_string(), String::from)
}

fn decode_tool_call(payload: &mut Value) -> ToolCall {
    let mut call = wire::decode_tool_call(payload, decode_actions);
    if let (Some(input), Some(parent)) = (call.input.as_object_mut(), get_text(payload, PARENT_CALL_FIELD)) {
        input.insert(PARENT_CALL_FIELD.into(), json!(parent));
    }
    call
}

fn decode_actions(tool: &str, input: ToolArguments<'_>) -> Option<Vec<Action>> {
    match tool {
        "Bash" => input.decode_shell("command", "workdir"),
        "apply_patch" => input.decode_patch("command"),
        "view_image" => input.decode_read("path"),
        "read_mcp_resource" => mcp::decode_resource_read(input),
        _ if tool.starts_with("mcp__") => mcp::decode_actions(tool, input),
        _ => None,
    }
}
