//! Gemini CLI.

use serde_json::Value;

use super::wire::{self, ToolArguments, get_text, take_field, take_text};
use super::{Agent, Capabilities, ContextDelivery, gemini_paths, mcp};
use crate::error::Result;
use crate::host::Host;
use crate::host::project::Project;
use crate::model::event::{Action, Event, EventKind, ToolCall, ToolResult};
use crate::model::verdict::Verdict;

/// Gemini appends context to a tool's output and truncates the two together, so no context is sent after longer output.
const MAX_OUTPUT_BYTES_WITH_CONTEXT: usize = 10_000;

/// Gemini limits a tool's output to this size, but not the reason that replaces it.
const MAX_OUTPUT_BYTES: usize = 65_536;

/// Gemini CLI's hook protocol.
#[derive(Clone, Copy, Debug)]
pub struct Gemini;

impl Agent for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn get_capabilities(&self, kind: &EventKind) -> Capabilities {
        Capabilities {
            context_delivery: ContextDelivery::guaranteed_if(match kind {
                EventKind::SessionStart { .. } | EventKind::Prompt { .. } => true,
                EventKind::PostTool { result, .. } => result.output.len() <= MAX_OUTPUT_BYTES_WITH_CONTEXT,
                _ => false,
            }),
            context_cap: 24_000,
            // A headless run would wait for approval indefinitely.
            supports_ask: false,
            // Gemini's read tool rejects git-ignored files.
            reads_rules: false,
            restarts_after_compaction: false,
            resumes_with_context: false,
            ..Capabilities::default()
        }
    }

    fn get_start_directory(&self, host: &dyn Host) -> Option<String> {
        host.env("GEMINI_PROJECT_DIR")
    }

    fn shell_variable(&self) -> Option<&'static str> {
        Some("GEMINI_CLI")
    }

    fn is_pre_tool(&self, event: &str) -> bool {
        event == "BeforeTool"
    }

    fn get_timeout_seconds(&self, _event: &str) -> u64 {
        60
    }

    fn decode(&self, event: &str, mut payload: Value) -> Result<Option<Event>> {
        let payload = &mut payload;
        let kind = match event {
            "SessionStart" => wire::decode_session_start(payload),
            "BeforeAgent" => {
                // In headless mode, the first prompt is prefixed with the `SessionStart` hook's context.
                let prompt = get_text(payload, "prompt").unwrap_or_default();
                let user_text =
                    prompt.strip_prefix("<hook_context>").and_then(|rest| rest.split_once("</hook_context>"));
                EventKind::Prompt {
                    text: user_text.map_or(prompt, |(_, user_text)| user_text.trim()).into(),
                    synthetic: false,
                }
            }
            "BeforeTool" => EventKind::PreTool { call: decode_tool_call(payload) },
            "AfterTool" => EventKind::PostTool {
                call: decode_tool_call(payload),
                result: decode_tool_result(&take_field(payload, "tool_response")),
            },
            // With the `auto` trigger, this event fires before every model call, even without a compaction.
            "PreCompress" if get_text(payload, "trigger") == Some("manual") => EventKind::PreCompact,
            "AfterAgent" => EventKind::Stop {
                last_message: take_text(payload, "prompt_response").unwrap_or_default(),
                waiting: false,
            },
            "SessionEnd" => EventKind::SessionEnd,
            _ => return Ok(None),
        };
        Ok(Some(wire::decode_event(payload, kind)))
    }

    fn encode(&self, event: &str, verdict: &Verdict) -> Option<Value> {
        // Gemini ignores `permissionDecision` and treats a block as a denial.
        wire::encode_with_blocked_output(event, verdict, truncate_output)
    }

    fn resolve_paths(&self, project: Project<'_>, cwd: &str, call: &mut ToolCall) {
        gemini_paths::resolve_paths(project, cwd, call);
    }

    fn get_delegated_profile<'c>(&self, call: &'c ToolCall) -> Option<&'c str> {
        get_text(&call.input, "agent_name").filter(|_| call.name == "invoke_agent")
    }

    fn extract_assistant_text(&self, transcript_line: &[u8]) -> Option<String> {
        let record = wire::parse_record_containing(transcript_line, "\"gemini\"")?;
        record.get("content").filter(|_| get_text(&record, "type") == Some("gemini")).map(wire::join_text_parts)
    }
}

/// Returns the text of `output`, without its middle if it exceeds `MAX_OUTPUT_BYTES`.
fn truncate_output(output: &Value) -> String {
    let mut text = wire::join_text_parts(output);
    if text.len() > MAX_OUTPUT_BYTES {
        let tail_start = text.ceil_char_boundary(text.len() - MAX_OUTPUT_BYTES / 2);
        text.replace_range(text.floor_char_boundary(MAX_OUTPUT_BYTES / 2)..tail_start, "\n[truncated]\n");
    }
    text
}

fn decode_tool_call(payload: &mut Value) -> ToolCall {
    let mut call = wire::decode_tool_call(payload, decode_actions);
    // Use the other agents' MCP tool name format, so that one `tool` pattern matches in all agents.
    if let Some(context) = payload.get("mcp_context")
        && let Some((server, tool)) = get_text(context, "server_name").zip(get_text(context, "tool_name"))
    {
        call.name = format!("mcp__{server}__{tool}");
        call.actions = mcp::decode_actions(&call.name, ToolArguments(&call.input)).unwrap_or_default();
    }
    call
}

fn decode_actions(tool: &str, input: ToolArguments<'_>) -> Option<Vec<Action>> {
    match tool {
        "run_shell_command" => input.decode_shell("command", "dir_path"),
        "read_file" => input.decode_read("file_path"),
        "read_many_files" => {
            let read = |file: &str| match file.contains(['*', '?', '[', '{']) {
                true => Action::Search { path: ".".into(), glob: Some(file.into()) },
                false => Action::Search { path: file.into(), glob: None },
            };
            Some(input.get_text_list("include").into_iter().map(read).collect())
        }
        "grep_search" | "search_file_content" => input.decode_search("dir_path", "include_pattern|include"),
        "write_file" | "replace" => input.decode_write("file_path", "content|new_string", "old_string"),
        "read_mcp_resource" => mcp::decode_resource_read(input),
        _ => None,
    }
}

fn decode_tool_result(response: &Value) -> ToolResult {
    let output = response.get("llmContent").map(wire::join_text_parts).unwrap_or_default();
    // A command's exit status appears only in the last lines of its output, and only if it is nonzero.
    let has_exit_code = output.lines().rev().take(5).any(|line| line.starts_with("Exit Code: "));
    let failed = response.get("error").is_some_and(|error| !error.is_null());
    let exit_status_unknown = [
        "Command is running in background",
        "Command moved to background",
        "Command was cancel",
        "Command was automatically cancel",
    ]
    .iter()
    .any(|message| output.contains(message))
        || output.lines().rev().take(5).any(|line| line.starts_with("Signal: "));
    ToolResult {
        failed: failed || (has_exit_code && output.contains("Process Group PGID")),
        exit_status_unknown,
        output,
        ..ToolResult::default()
    }
}
