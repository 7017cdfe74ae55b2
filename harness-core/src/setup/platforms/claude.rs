//! Claude Code.

use serde_json::{Value, json};

use super::{AgentSimulator, HookEvent, HookSpec, Platform};
use crate::host::Program;
use crate::host::project::Project;
use crate::model::event::{Action, Event, EventKind};
use crate::report::Finding;

/// From this version on, an unknown event is ignored. Earlier versions ignore the whole settings file.
const MIN_VERSION_IGNORING_UNKNOWN_EVENTS: [u32; 3] = [2, 1, 101];

pub(super) static CLAUDE: Platform = Platform {
    name: "claude",
    title: "Claude Code",
    marker_paths: &[".claude", "CLAUDE.md"],
    // Claude Code reads AGENTS.md only if there is no CLAUDE.md, so creating CLAUDE.md would hide AGENTS.md.
    instructions: &["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"],
    hooks: Some(HookSpec {
        file: ".claude/settings.json",
        other_files: &[".claude/settings.local.json"],
        root: "${CLAUDE_PROJECT_DIR:-.}",
        events: &[
            HookEvent::new("SessionStart", "session_start"),
            HookEvent::new("UserPromptSubmit", "prompt"),
            HookEvent::new("PreToolUse", "pre_tool"),
            HookEvent { is_recent: true, ..HookEvent::new("PreSkillShellCommand", "pre_tool") },
            HookEvent::new("PostToolUse", "post_tool"),
            HookEvent::new("PostToolUseFailure", "post_tool"),
            HookEvent { is_recent: true, ..HookEvent::new("PostToolBatch", "batch_end") },
            HookEvent::new("SubagentStart", "subagent_start"),
            HookEvent::new("SubagentStop", "subagent_stop"),
            HookEvent::new("PreCompact", "pre_compact"),
            HookEvent::new("Stop", "stop"),
            HookEvent::new("SessionEnd", "session_end"),
        ],
        check_client_version,
        find_blocking_settings,
        caveat: Some("always start Claude Code in the project's root: started in a subdirectory, it loads no hooks"),
        simulator: Some(AgentSimulator {
            root_variable: Some("CLAUDE_PROJECT_DIR"),
            build_payload,
            is_blocking_response,
        }),
        ..HookSpec::DEFAULT
    }),
    plugin: None,
    plan_extra: None,
};

fn check_client_version(project: Project<'_>) -> Option<String> {
    let program = Program::Exec(vec![project.host.which("claude")?, "--version".into()]);
    let output = project.host.run(&project.build_command(program, 5)).stdout;
    let version = output.split_whitespace().next()?;
    let numbers: Vec<u32> = version.split('.').map(str::parse).collect::<Result<_, _>>().ok()?;
    (numbers.as_slice() < MIN_VERSION_IGNORING_UNKNOWN_EVENTS.as_slice())
        .then(|| format!("Claude Code {version} ignores a whole settings file that has an unknown event"))
}

fn find_blocking_settings(project: Project<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut is_decided = false;
    // The first file that sets `disableAllHooks` takes precedence.
    for file in [".claude/settings.local.json", ".claude/settings.json", "~/.claude/settings.json"] {
        match project.read(file).map(|bytes| crate::formats::json::parse::<Value>(&bytes)) {
            Ok(Ok(settings)) => {
                let hooks_disabled = settings.get("disableAllHooks").and_then(Value::as_bool).filter(|_| !is_decided);
                is_decided |= hooks_disabled.is_some();
                findings.extend(
                    (hooks_disabled == Some(true))
                        .then(|| Finding::with_location(file, None, "`disableAllHooks` is on; remove it")),
                );
            }
            Ok(Err(error)) if file == ".claude/settings.json" => {
                let message =
                    "Claude Code ignores this whole file because it has a comment or a trailing comma; remove it";
                findings.push(Finding::with_location(file, error.line, message));
            }
            _ => {}
        }
    }
    findings
}

pub(super) fn is_blocking_response(response: &Value) -> bool {
    response.get("decision").or(response.pointer("/hookSpecificOutput/permissionDecision")).is_some()
}

/// Builds the Claude Code payload and overrides `fields`, for agents with a similar format.
pub(super) fn build_payload_with<const N: usize>(name: &str, event: &Event, fields: [(&str, Value); N]) -> Value {
    let mut payload = build_payload(name, event);
    payload
        .as_object_mut()
        .into_iter()
        .for_each(|object| object.extend(fields.clone().map(|(key, value)| (key.into(), value))));
    payload
}

pub(super) fn build_payload(name: &str, event: &Event) -> Value {
    let (tool, input) = match event.tool_call().and_then(|call| call.actions.first()) {
        Some(Action::Shell { command, .. }) => (Some("Bash"), json!({"command": command})),
        Some(Action::Read { path }) => (Some("Read"), json!({"file_path": path})),
        _ => (None, Value::Null),
    };
    let response = match &event.kind {
        EventKind::PostTool { result, .. } => {
            json!({"file": {"content": result.output, "startLine": 1, "numLines": result.page.map(|page| page.lines)}})
        }
        _ => Value::Null,
    };
    json!({
        "hook_event_name": name, "session_id": event.session_id, "cwd": event.cwd,
        "tool_name": tool, "tool_input": input, "tool_response": response,
    })
}
