//! OpenCode, through the plugin that `init` installs. The plugin forwards each callback's `input` and `output` together
//! with the common session fields, and receives the serialized verdict.

use serde_json::{Value, json};

use super::wire::{self, ToolArguments, get_text, take_field, take_text};
use super::{Agent, Capabilities, ContextDelivery, mcp};
use crate::error::Result;
use crate::host::project::Project;
use crate::model::event::{Action, Event, EventKind, ToolCall, ToolResult};
use crate::model::verdict::Verdict;
use crate::util::{path, text};

/// No operating system opens a longer path.
const MAX_MENTION_CHARS: usize = 4096;

/// The protocol of the OpenCode plugin.
#[derive(Clone, Copy, Debug)]
pub struct OpenCode;

impl Agent for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn get_capabilities(&self, kind: &EventKind) -> Capabilities {
        Capabilities {
            context_delivery: ContextDelivery::guaranteed_if(
                !kind.is_end_event() && !matches!(kind, EventKind::PreTool { .. }),
            ),
            context_cap: 50_000,
            supports_ask: false,
            // OpenCode's read tool truncates long lines, and old tool results are dropped from the context without an
            // event.
            reads_rules: false,
            restarts_after_compaction: false,
            ..Capabilities::default()
        }
    }

    fn shell_variable(&self) -> Option<&'static str> {
        Some("OPENCODE")
    }

    fn is_pre_tool(&self, event: &str) -> bool {
        event == "tool.execute.before"
    }

    fn get_timeout_seconds(&self, _event: &str) -> u64 {
        600
    }

    fn decode(&self, event: &str, mut payload: Value) -> Result<Option<Event>> {
        let payload = &mut payload;
        let (mut input, mut output) = (take_field(payload, "input"), take_field(payload, "output"));
        let in_subagent = get_text(payload, "agent_id").is_some();
        let last_message = take_text(payload, "last_assistant_message").unwrap_or_default();
        let tool = take_text(&mut input, "tool").unwrap_or_default();
        let kind = match event {
            "session.created" if in_subagent => EventKind::SubagentStart,
            "session.created" => wire::decode_session_start(payload),
            "chat.message" if !in_subagent => {
                EventKind::Prompt { text: wire::join_text_parts(&take_field(&mut output, "parts")), synthetic: false }
            }
            "tool.execute.before" => EventKind::PreTool {
                call: wire::build_tool_call(tool, take_field(&mut output, "args"), decode_actions),
            },
            "tool.execute.after" => {
                let failed = output.pointer("/metadata/exit").is_some_and(|status| *status != json!(0));
                let result =
                    ToolResult { failed, response: take_field(&mut output, "result"), ..ToolResult::default() };
                EventKind::PostTool {
                    call: wire::build_tool_call(tool, take_field(&mut input, "args"), decode_actions),
                    result,
                }
            }
            "experimental.session.compacting" => EventKind::PreCompact,
            "session.idle" if in_subagent => EventKind::SubagentStop { last_message },
            "session.idle" => EventKind::Stop { last_message, waiting: false },
            "dispose" => EventKind::SessionEnd,
            _ => return Ok(None),
        };
        Ok(Some(wire::decode_event(payload, kind)))
    }

    fn resolve_paths(&self, project: Project<'_>, _cwd: &str, call: &mut ToolCall) {
        if call.name != "task" {
            return;
        }
        // A mention is relative to the repository's root. If it is no file, it names an agent or lists a directory.
        let is_repository = |directory: &&str| project.host.stat(&path::join(directory, ".git")).is_some();
        let worktree = path::ancestors(project.root).find(is_repository).unwrap_or(project.root);
        call.actions.retain_mut(|action| {
            let Action::Search { path: mention, .. } = action else { return true };
            *mention = if mention.starts_with("~/") { project.path(mention) } else { path::join(worktree, mention) };
            project.is_file(mention)
        });
    }

    fn encode(&self, _event: &str, verdict: &Verdict) -> Option<Value> {
        (*verdict != Verdict::default()).then(|| json!(verdict))
    }
}

fn decode_actions(tool: &str, input: ToolArguments<'_>) -> Option<Vec<Action>> {
    match tool {
        "bash" => input.decode_shell("command", "workdir"),
        "read" => input.decode_read("filePath"),
        "grep" => input.decode_search("path", "include"),
        "write" | "edit" => input.decode_write("filePath", "content|newString", "oldString"),
        "apply_patch" | "patch" => input.decode_patch("patchText"),
        "task" => Some(decode_file_mentions(input.get_text("prompt")?)),
        "read_mcp_resource" => mcp::decode_resource_read(input),
        // An MCP tool is named `server_tool`.
        _ if tool.contains('_') => mcp::decode_actions(tool, input),
        _ => None,
    }
}

/// Decodes each `@path` in a subagent's `prompt`, since OpenCode attaches that file.
fn decode_file_mentions(prompt: &str) -> Vec<Action> {
    let decode = |(index, _): (usize, &str)| {
        let (before, after) = prompt.split_at_checked(index)?;
        if before.ends_with(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '`')) {
            return None;
        }
        let word = text::truncate_chars(after.get(1..)?, MAX_MENTION_CHARS);
        let word = word.split(|c: char| c.is_whitespace() || matches!(c, '`' | ',')).next()?;
        // A run of dots ends the path, except at its start.
        let end = word.match_indices("..").find(|(index, _)| *index > 0).map_or(word.len(), |(index, _)| index);
        let path = word.get(..end)?.trim_end_matches('.');
        (!path.is_empty()).then(|| Action::Search { path: path.into(), glob: None })
    };
    prompt.match_indices('@').filter_map(decode).collect()
}
