//! Cursor, as its documentation describes it.

use serde_json::json;

use super::{AgentSimulator, HookEvent, HookSpec, Platform, claude, wrap_in_sh};

const FILE: &str = ".cursor/hooks.json";

pub(super) static CURSOR: Platform = Platform {
    name: "cursor",
    title: "Cursor",
    marker_paths: &[".cursor", ".cursorrules"],
    instructions: &["AGENTS.md"],
    hooks: Some(HookSpec {
        file: FILE,
        grouped: false,
        build_handler: |command, seconds| json!({"command": wrap_in_sh(command), "timeout": seconds}),
        build_notice: |line| json!({"continue": true, "user_message": line, "additional_context": line}),
        allow_command: "echo {}",
        events: &[
            HookEvent::new("sessionStart", "session_start"),
            HookEvent::new("beforeSubmitPrompt", "prompt"),
            HookEvent::new("preToolUse", "pre_tool"),
            HookEvent::new("postToolUse", "post_tool"),
            HookEvent::new("preCompact", "pre_compact"),
            HookEvent::new("stop", "stop"),
            HookEvent::new("sessionEnd", "session_end"),
        ],
        caveat: Some("these hooks are built from Cursor's documentation, and run only in a workspace that you trust"),
        simulator: Some(AgentSimulator {
            root_variable: Some("CURSOR_PROJECT_DIR"),
            build_payload: |name, event| claude::build_payload_with(name, event, [("tool_name", json!("Shell"))]),
            is_blocking_response: |response| response.get("permission").or(response.get("followup_message")).is_some(),
        }),
        ..HookSpec::DEFAULT
    }),
    plugin: None,
    plan_extra: Some(|plan, _| plan.add_json_value(FILE, &["version"], &json!(1))),
};
