//! GitHub Copilot CLI, in both of its payload formats: native camelCase, and the one it sends to Claude Code's hooks.

use serde_json::{Value, json};

use super::foreign_hooks::NativeHookRegistration;
use super::wire::{self, ToolArguments, get_text, take_field, take_text};
use super::{Agent, Capabilities, ContextDelivery, foreign_hooks, mcp};
use crate::error::{Error, Result};
use crate::host::Host;
use crate::model::event::{Action, Event, EventKind, OutputReplacement, ToolCall, ToolResult};
use crate::model::verdict::Verdict;

const PROJECT_VARIABLE: &str = "COPILOT_PROJECT_DIR";

/// Copilot's field names and their canonical names. A subagent has its own session id, so the parent's id is listed
/// last and overrides it.
const FIELD_ALIASES: [(&str, &str); 10] = [
    ("sessionId", "session_id"),
    ("transcriptPath", "transcript_path"),
    ("agentId", "agent_id"),
    ("agentType", "agent_type"),
    ("toolName", "tool_name"),
    ("toolArgs", "tool_input"),
    ("toolResult", "tool_result"),
    ("response", "last_assistant_message"),
    ("parentAgentId", "session_id"),
    ("parent_agent_id", "session_id"),
];

/// Copilot CLI's hook protocol.
#[derive(Clone, Copy, Debug)]
pub struct Copilot;

impl Agent for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn get_capabilities(&self, kind: &EventKind) -> Capabilities {
        Capabilities {
            context_delivery: ContextDelivery::guaranteed_if(
                !kind.is_end_event() && !matches!(kind, EventKind::PreTool { .. }),
            ),
            context_cap: if matches!(kind, EventKind::PostTool { .. }) { 9_800 } else { 30_000 },
            restarts_after_compaction: false,
            resumes_with_context: false,
            output_replacement: match kind {
                // A tool's error has no `output`. A command's nonzero exit code is not such an error.
                EventKind::PostTool { result, .. } if result.output.is_empty() => OutputReplacement::Unsupported,
                _ => OutputReplacement::Supported,
            },
            ..Capabilities::default()
        }
    }

    fn get_start_directory(&self, host: &dyn Host) -> Option<String> {
        host.env(PROJECT_VARIABLE)
    }

    fn shell_variable(&self) -> Option<&'static str> {
        Some("COPILOT_CLI")
    }

    fn is_pre_tool(&self, event: &str) -> bool {
        event.eq_ignore_ascii_case("preToolUse")
    }

    fn get_timeout_seconds(&self, _event: &str) -> u64 {
        30
    }

    fn decode(&self, event: &str, mut payload: Value) -> Result<Option<Event>> {
        let payload = &mut payload;
        if let Some(fields) = payload.as_object_mut() {
            for (alias, canonical) in FIELD_ALIASES {
                fields
                    .remove(alias)
                    .filter(|value| !value.is_null())
                    .map(|value| fields.insert(canonical.into(), value));
            }
        }
        // Such a call would decode to no action, and pass every guard unreported.
        if get_text(payload, "tool_input").is_some_and(|arguments| arguments.starts_with("{\"")) {
            return Err(
                Error::input("`toolArgs` is a JSON-encoded string, not an object").with_help("upgrade Copilot CLI")
            );
        }
        let in_subagent = get_text(payload, "agent_id").is_some();
        let last_message = take_text(payload, "last_assistant_message").unwrap_or_default();
        let kind = match to_native_event_name(event).as_str() {
            "sessionStart" => wire::decode_session_start(payload),
            // A subagent's task also arrives as a prompt, and its end as a stop, in addition to the subagent events.
            "userPromptSubmitted" if !in_subagent => wire::decode_prompt(payload),
            "agentStop" if !in_subagent => EventKind::Stop { last_message, waiting: false },
            "preToolUse" => EventKind::PreTool { call: decode_tool_call(payload) },
            "postToolUse" | "postToolUseFailure" => {
                EventKind::PostTool { call: decode_tool_call(payload), result: decode_tool_result(payload) }
            }
            "subagentStart" if in_subagent => EventKind::SubagentStart,
            "subagentStop" if in_subagent => EventKind::SubagentStop { last_message },
            "preCompact" => EventKind::PreCompact,
            "sessionEnd" => EventKind::SessionEnd,
            _ => return Ok(None),
        };
        Ok(Some(wire::decode_event(payload, kind)))
    }

    fn encode(&self, event: &str, verdict: &Verdict) -> Option<Value> {
        // Only top-level fields are read in both formats.
        let decision_fields = wire::encode_decision_fields(verdict, self.is_pre_tool(event)).into_iter().flatten();
        let mut response = wire::build_object(decision_fields.chain([("additionalContext", verdict.context.as_str())]));
        if let Some(output) = &verdict.output {
            let result = json!({"resultType": "success", "textResultForLlm": output});
            response.get_or_insert_default().insert("modifiedResult".into(), result);
        }
        response.map(Value::Object)
    }

    fn encode_notice_line(&self, verdict: &Verdict) -> Option<Value> {
        (!verdict.notice.is_empty()).then(|| json!({"type": "progress", "message": verdict.notice}))
    }

    fn detect_foreign_hook_call(
        &self,
        host: &dyn Host,
        event: &str,
        payload: &Value,
    ) -> Option<NativeHookRegistration> {
        // Require both `timestamp` and the variable: an agent that Copilot started inherits the variable, and another
        // agent may add the field.
        payload.get("timestamp")?;
        host.env(PROJECT_VARIABLE)
            .map(|_| NativeHookRegistration { path: ".github/hooks", event: to_native_event_name(event) })
    }

    fn transcript_stop_marker(&self) -> Option<&'static str> {
        Some(r#""hookType":"agentStop""#)
    }

    fn extract_assistant_text(&self, transcript_line: &[u8]) -> Option<String> {
        let record = wire::parse_record_containing(transcript_line, "\"assistant.message\"")?;
        let is_assistant_message = get_text(&record, "type") == Some("assistant.message");
        record.pointer("/data/content").filter(|_| is_assistant_message).map(wire::join_text_parts)
    }
}

fn to_native_event_name(event: &str) -> String {
    foreign_hooks::to_native_event_name(event, "userPromptSubmitted", "agentStop")
}

fn decode_tool_call(payload: &mut Value) -> ToolCall {
    let input = take_field(payload, "tool_input");
    wire::build_tool_call(take_text(payload, "tool_name").unwrap_or_default(), input, decode_actions)
}

fn decode_actions(tool: &str, input: ToolArguments<'_>) -> Option<Vec<Action>> {
    match tool {
        "bash" | "powershell" | "Bash" => input.decode_shell("command", ""),
        "write_bash" | "write_powershell" => input.decode_shell("input", ""),
        "view" | "Read" => input.decode_read("path"),
        "str_replace_editor" | "Edit" if input.get_text("command") == Some("view") => input.decode_read("path"),
        "grep" | "rg" | "Grep" => input.decode_search("paths|path", "glob"),
        "create" | "edit" | "str_replace_editor" | "apply_patch" | "Write" | "Edit" => {
            input.decode_write("path", "file_text|new_str", "old_str").or_else(|| input.decode_patch("input|patch"))
        }
        // An MCP tool is named `server-tool`, and no built-in tool has a hyphen.
        _ if tool.contains('-') || tool.starts_with("mcp__") => mcp::decode_actions(tool, input),
        _ => None,
    }
}

fn decode_tool_result(payload: &mut Value) -> ToolResult {
    let mut result = take_field(payload, "tool_result");
    let output = ["textResultForLlm", "text_result_for_llm"].iter().find_map(|key| take_text(&mut result, key));
    let last_line = output.as_deref().and_then(|output| output.lines().next_back()).unwrap_or_default();
    let status = last_line.strip_prefix("<shellId: ").and_then(|line| line.split_once("exit code "));
    let failed = output.is_none() || status.is_some_and(|(_, code)| code != "0>");
    let exit_status_unknown = status.is_none() && last_line.contains("shellId");
    let response = if output.is_some() { Value::Null } else { take_field(payload, "error") };
    ToolResult { failed, exit_status_unknown, output: output.unwrap_or_default(), page: None, response }
}
