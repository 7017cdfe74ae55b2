//! Cursor, as its documentation describes it. No test runs the real client.

use serde_json::{Value, json};

use super::foreign_hooks::NativeHookRegistration;
use super::wire::{self, ToolArguments, get_text, take_field, take_text};
use super::{Agent, Capabilities, ContextDelivery, foreign_hooks, mcp};
use crate::error::Result;
use crate::host::Host;
use crate::model::event::{Action, Event, EventKind, OutputReplacement, ToolResult};
use crate::model::verdict::{Decision, Verdict};

/// Cursor's hook protocol.
#[derive(Clone, Copy, Debug)]
pub struct Cursor;

impl Agent for Cursor {
    fn name(&self) -> &'static str {
        "cursor"
    }

    fn get_capabilities(&self, kind: &EventKind) -> Capabilities {
        Capabilities {
            context_delivery: match kind {
                // Cursor does not wait for this response.
                EventKind::SessionStart { .. } => ContextDelivery::BestEffort,
                other => ContextDelivery::guaranteed_if(
                    matches!(other, EventKind::PostTool { result, .. } if !result.failed),
                ),
            },
            context_cap: 10_000,
            shows_notices: false,
            // Before a tool, `ask` has no effect.
            supports_ask: false,
            // The output of the read tool is not documented.
            reads_rules: false,
            reports_exit_status: false,
            restarts_after_compaction: false,
            output_replacement: OutputReplacement::Unsupported,
            ..Capabilities::default()
        }
    }

    fn get_start_directory(&self, host: &dyn Host) -> Option<String> {
        host.env("CURSOR_PROJECT_DIR")
    }

    fn shell_variable(&self) -> Option<&'static str> {
        Some("CURSOR_AGENT")
    }

    fn is_pre_tool(&self, event: &str) -> bool {
        event.eq_ignore_ascii_case("preToolUse")
    }

    fn get_timeout_seconds(&self, _event: &str) -> u64 {
        30
    }

    fn decode(&self, event: &str, mut payload: Value) -> Result<Option<Event>> {
        let payload = &mut payload;
        let kind = match to_native_event_name(event).as_str() {
            "sessionStart" => wire::decode_session_start(payload),
            "beforeSubmitPrompt" => wire::decode_prompt(payload),
            "preToolUse" => EventKind::PreTool { call: wire::decode_tool_call(payload, decode_actions) },
            name @ ("postToolUse" | "postToolUseFailure") => EventKind::PostTool {
                call: wire::decode_tool_call(payload, decode_actions),
                result: ToolResult {
                    failed: name != "postToolUse",
                    response: take_field(payload, "tool_output"),
                    ..ToolResult::default()
                },
            },
            "preCompact" => EventKind::PreCompact,
            // A turn that the user aborted must not be restarted.
            "stop" if !matches!(get_text(payload, "status"), Some("aborted" | "error")) => {
                EventKind::Stop { last_message: String::new(), waiting: false }
            }
            "sessionEnd" => EventKind::SessionEnd,
            _ => return Ok(None),
        };
        let event = wire::decode_event(payload, kind);
        Ok(Some(Event {
            session_id: take_text(payload, "conversation_id").unwrap_or(event.session_id),
            cwd: event.cwd.filter(|cwd| !cwd.is_empty()).or_else(|| get_workspace_root(payload)),
            ..event
        }))
    }

    fn encode(&self, event: &str, verdict: &Verdict) -> Option<Value> {
        let Verdict { reason, context, .. } = verdict;
        match (to_native_event_name(event).as_str(), verdict.decision) {
            // Cursor reportedly treats empty output as an invalid response, and `allow` could skip the user's
            // permission prompt.
            ("preToolUse", Decision::Pass) => Some(json!({})),
            ("preToolUse", _) => {
                let user_message = if verdict.notice.is_empty() { reason } else { &verdict.notice };
                Some(json!({"permission": "deny", "agent_message": reason, "user_message": user_message}))
            }
            ("beforeSubmitPrompt", Decision::Pass) => Some(json!({"continue": true})),
            ("beforeSubmitPrompt", _) => Some(json!({"continue": false, "user_message": reason})),
            (_, Decision::BlockStop) => Some(json!({"followup_message": reason})),
            _ => wire::build_object([("additional_context", context.as_str())]).map(Value::Object),
        }
    }

    fn detect_foreign_hook_call(
        &self,
        _host: &dyn Host,
        event: &str,
        payload: &Value,
    ) -> Option<NativeHookRegistration> {
        payload
            .get("cursor_version")
            .map(|_| NativeHookRegistration { path: ".cursor/hooks.json", event: to_native_event_name(event) })
    }
}

fn to_native_event_name(event: &str) -> String {
    foreign_hooks::to_native_event_name(event, "beforeSubmitPrompt", "stop")
}

/// Returns the first workspace root. On Windows, Cursor formats it as a URL path, such as `/C:/project`.
fn get_workspace_root(payload: &Value) -> Option<String> {
    let root = payload.pointer("/workspace_roots/0")?.as_str()?;
    Some(root.strip_prefix('/').filter(|rest| rest.get(1..3) == Some(":/")).unwrap_or(root).into())
}

fn decode_actions(tool: &str, input: ToolArguments<'_>) -> Option<Vec<Action>> {
    const PATH: &str = "file_path|path|target_file";
    match tool {
        "Shell" => input.decode_shell("command", "working_directory|cwd"),
        "Read" => input.decode_read(PATH),
        "Grep" => input.decode_search(PATH, "glob"),
        "Write" | "StrReplace" | "Edit" => input.decode_write(PATH, "content|contents|new_string", "old_string"),
        "Delete" => Some(vec![Action::Delete { path: input.get_text(PATH)?.into() }]),
        _ => mcp::decode_actions(tool.strip_prefix("MCP:")?, input),
    }
}
