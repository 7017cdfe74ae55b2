//! Claude Code, and the Claude Agent SDK.

use serde_json::{Value, json};

use super::wire::{self, ToolArguments, get_text, take_field, take_text};
use super::{Agent, Capabilities, ContextDelivery, mcp};
use crate::error::Result;
use crate::host::Host;
use crate::model::event::{Action, Event, EventKind, OutputReplacement, Page, ToolCall, ToolResult};
use crate::model::verdict::Verdict;

/// For longer command output, the model receives only a short preview and the path of the full output.
const SHELL_OUTPUT_CAP: usize = 30_000;

/// The event for a skill's inline `!` command, which has no `PreToolUse` and no `PostToolUse`.
const SKILL_COMMAND_EVENT: &str = "PreSkillShellCommand";
/// The field that names that skill. It is copied into the call's input to mark the call.
const SKILL_FIELD: &str = "command_name";

/// Claude Code's hook protocol.
#[derive(Clone, Copy, Debug)]
pub struct Claude;

impl Agent for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn get_capabilities(&self, kind: &EventKind) -> Capabilities {
        // The response to a skill's command has no context, and `ask` refuses it.
        let is_skill_command = matches!(kind, EventKind::PreTool { call } if !self.is_model_call(call));
        Capabilities {
            // At a stop, context would make the agent take another turn.
            context_delivery: ContextDelivery::guaranteed_if(!kind.is_end_event() && !is_skill_command),
            supports_ask: !is_skill_command,
            context_cap: 10_000,
            signals_batch_end: true,
            loads_agent_memory: true,
            output_replacement: if is_skill_command {
                OutputReplacement::Unsupported
            } else {
                OutputReplacement::UnlessFailed
            },
            ..Capabilities::default()
        }
    }

    fn get_start_directory(&self, host: &dyn Host) -> Option<String> {
        host.env("CLAUDE_PROJECT_DIR")
    }

    fn shell_variable(&self) -> Option<&'static str> {
        Some("CLAUDECODE")
    }

    fn session_variable(&self) -> Option<&'static str> {
        Some("CLAUDE_CODE_SESSION_ID")
    }

    fn is_pre_tool(&self, event: &str) -> bool {
        matches!(event, "PreToolUse" | SKILL_COMMAND_EVENT)
    }

    fn is_model_call(&self, call: &ToolCall) -> bool {
        !matches!(call.name.as_str(), "Bash" | "PowerShell") || call.input.get(SKILL_FIELD).is_none()
    }

    fn get_timeout_seconds(&self, event: &str) -> u64 {
        if event == "UserPromptSubmit" { 30 } else { 600 }
    }

    fn decode(&self, event: &str, mut payload: Value) -> Result<Option<Event>> {
        let payload = &mut payload;
        let last_message = take_text(payload, "last_assistant_message").unwrap_or_default();
        let kind = match event {
            "SessionStart" => wire::decode_session_start(payload),
            "UserPromptSubmit" => {
                let text = take_text(payload, "prompt").unwrap_or_default();
                EventKind::Prompt { synthetic: text.starts_with("<task-notification>"), text }
            }
            "PreToolUse" => EventKind::PreTool { call: wire::decode_tool_call(payload, decode_actions) },
            SKILL_COMMAND_EVENT => {
                let (mut call, skill) =
                    (wire::decode_tool_call(payload, decode_actions), take_field(payload, SKILL_FIELD));
                call.input.as_object_mut().map(|input| input.insert(SKILL_FIELD.into(), skill));
                EventKind::PreTool { call }
            }
            "PostToolUse" => {
                let call = wire::decode_tool_call(payload, decode_actions);
                EventKind::PostTool { result: decode_tool_result(&call.name, payload), call }
            }
            "PostToolUseFailure" => EventKind::PostTool {
                call: wire::decode_tool_call(payload, decode_actions),
                result: ToolResult { failed: true, response: take_field(payload, "error"), ..ToolResult::default() },
            },
            "PostToolBatch" => EventKind::BatchEnd,
            "SubagentStart" => EventKind::SubagentStart,
            // The compaction summarizer sends `SubagentStop` with no type and without a preceding `SubagentStart`.
            "SubagentStop" if get_text(payload, "agent_type").is_some_and(|profile| !profile.is_empty()) => {
                EventKind::SubagentStop { last_message }
            }
            "PreCompact" => EventKind::PreCompact,
            "Stop" => EventKind::Stop { last_message, waiting: waits_for_agents(payload) },
            "SessionEnd" => EventKind::SessionEnd,
            _ => return Ok(None),
        };
        Ok(Some(wire::decode_event(payload, kind)))
    }

    fn encode(&self, event: &str, verdict: &Verdict) -> Option<Value> {
        let response = wire::encode_nested_response(event, verdict, self.is_pre_tool(event));
        let Some(output) = &verdict.output else { return response };
        let mut response = response.unwrap_or_else(|| json!({}));
        let specific = response.as_object_mut()?.entry("hookSpecificOutput").or_insert(json!({"hookEventName": event}));
        specific.as_object_mut()?.insert("updatedToolOutput".into(), output.clone());
        Some(response)
    }

    fn extract_assistant_text(&self, transcript_line: &[u8]) -> Option<String> {
        let record = wire::parse_record_containing(transcript_line, "\"assistant\"")?;
        record
            .pointer("/message/content")
            .filter(|_| get_text(&record, "type") == Some("assistant"))
            .map(wire::join_text_parts)
    }
}

fn decode_actions(tool: &str, input: ToolArguments<'_>) -> Option<Vec<Action>> {
    match tool {
        "Bash" | "Monitor" | "PowerShell" => input.decode_shell("command", ""),
        "ExitWorktree" if input.0.get("discard_changes")? == true && input.get_text("action") == Some("remove") => {
            Some(vec![Action::Shell { command: "git worktree remove --force .".into(), cwd: None }])
        }
        "Read" => input.decode_read("file_path"),
        "Grep" => Some(decode_grep(input)),
        // These tools upload or run a file.
        "Artifact" => input.decode_uploads("file_path|file_paths"),
        "Projects" => input.decode_uploads("local_path"),
        "Workflow" => input.decode_uploads("scriptPath"),
        "ReadMcpResourceTool" => mcp::decode_resource_read(input),
        "Write" | "Edit" => input.decode_write("file_path", "content|new_string", "old_string"),
        "NotebookEdit" => input.decode_write("notebook_path", "new_source", ""),
        "MultiEdit" => {
            let (path, edits) = (input.get_text("file_path")?, input.0.get("edits")?.as_array()?);
            Some(edits.iter().map(|edit| ToolArguments(edit).decode_edit(path, "new_string", "old_string")).collect())
        }
        _ if tool.starts_with("mcp__") => mcp::decode_actions(tool, input),
        _ => None,
    }
}

/// Decodes a search whose `glob` is a list, separated by spaces and by commas outside braces.
fn decode_grep(input: ToolArguments<'_>) -> Vec<Action> {
    let mut depth = 0_usize;
    let is_separator = |c: char| {
        depth = (depth + usize::from(c == '{')).saturating_sub(usize::from(c == '}'));
        c.is_whitespace() || (c == ',' && depth == 0)
    };
    let shows_content = input.get_text("output_mode") == Some("content");
    let globs = input.get_text("glob").unwrap_or_default().split(is_separator).filter(|glob| !glob.is_empty());
    // A glob that matches every name overrides `.gitignore`, so ignored files such as `.env` are searched too.
    let globs = globs.map(|glob| if shows_content && matches!(glob, "*" | "**" | "**/*") { "*.*" } else { glob });
    let search = |glob: Option<&str>| Action::Search {
        path: input.get_text("path").unwrap_or(".").into(),
        glob: glob.map(String::from),
    };
    let searches: Vec<_> = globs.map(|glob| search(Some(glob))).collect();
    if searches.is_empty() { vec![search(None)] } else { searches }
}

fn decode_tool_result(tool: &str, payload: &mut Value) -> ToolResult {
    // An edit's response contains the whole file, but the model receives only a confirmation.
    if matches!(tool, "Write" | "Edit" | "MultiEdit" | "NotebookEdit") {
        return ToolResult::default();
    }
    let response = take_field(payload, "tool_response");
    let file = response.get("file").unwrap_or_default();
    let get_number = |key| usize::try_from(file.get(key)?.as_u64()?).ok();
    let page = get_number("numLines").map(|lines| Page { start: get_number("startLine").unwrap_or(1), lines });
    let is_preview = response.get("persistedOutputPath").is_some();
    let stdout = get_text(&response, "stdout").filter(|stdout| !is_preview && stdout.len() <= SHELL_OUTPUT_CAP);
    // `returnCodeInterpretation` marks a nonzero exit code that Claude Code does not treat as an error, as for `diff`.
    let exit_status_unknown = ["backgroundTaskId", "returnCodeInterpretation", "interrupted"]
        .iter()
        .any(|key| response.get(key).is_some_and(|value| value == true || value.is_string()));
    ToolResult {
        failed: false,
        exit_status_unknown,
        output: get_text(file, "content").or(stdout).unwrap_or_default().into(),
        page,
        response,
    }
}

fn waits_for_agents(payload: &Value) -> bool {
    let mut tasks = payload.get("background_tasks").and_then(Value::as_array).into_iter().flatten();
    tasks.any(|task| {
        matches!(get_text(task, "type"), Some("subagent" | "workflow")) && get_text(task, "status") == Some("running")
    })
}
