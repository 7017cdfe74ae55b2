//! GitHub Copilot CLI.

use serde_json::{Value, json};

use super::{AgentSimulator, HookEvent, HookSpec, Platform, claude, read_json_settings, resolve_user_file};
use crate::host::project::Project;
use crate::model::event::{Action, Event, EventKind};
use crate::report::Finding;
use crate::setup::registration::Handler;
use crate::util::path;

const FILE: &str = ".github/hooks/harness.json";
const SETTINGS: [&str; 2] = [".github/copilot/settings.json", ".github/copilot/settings.local.json"];

pub(super) static COPILOT: Platform = Platform {
    name: "copilot",
    title: "Copilot CLI",
    marker_paths: &[".github/copilot-instructions.md", ".github/copilot", FILE],
    // Copilot CLI reads all of these files.
    instructions: &["AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md"],
    hooks: Some(HookSpec {
        file: FILE,
        other_files: &SETTINGS,
        grouped: false,
        build_handler: |command, seconds| json!({"type": "command", "bash": command, "timeoutSec": seconds}),
        get_timeout_seconds: |handler| {
            handler.get("timeoutSec").or(handler.get("timeout")).map_or(Some(30), Value::as_u64)
        },
        build_notice: |line| json!({"type": "progress", "message": line}),
        events: &[
            HookEvent::new("sessionStart", "session_start"),
            HookEvent::new("userPromptSubmitted", "prompt"),
            HookEvent::new("preToolUse", "pre_tool"),
            HookEvent::new("postToolUse", "post_tool"),
            HookEvent::new("subagentStart", "subagent_start"),
            HookEvent::new("subagentStop", "subagent_stop"),
            HookEvent::new("preCompact", "pre_compact"),
            HookEvent::new("agentStop", "stop"),
            HookEvent::new("sessionEnd", "session_end"),
        ],
        find_blocking_settings,
        check_trust: Some(check_trust),
        simulator: Some(AgentSimulator {
            root_variable: Some("COPILOT_PROJECT_DIR"),
            build_payload,
            is_blocking_response: |response| response.get("decision").or(response.get("permissionDecision")).is_some(),
        }),
        ..HookSpec::DEFAULT
    }),
    plugin: None,
    plan_extra: Some(|plan, _| plan.add_json_value(FILE, &["version"], &json!(1))),
};

fn find_blocking_settings(project: Project<'_>) -> Vec<Finding> {
    let disables_hooks = |file: &&str| read_json_settings(project, file).get("disableAllHooks") == Some(&json!(true));
    let files = SETTINGS.into_iter().chain([FILE]).filter(disables_hooks);
    files.map(|file| Finding::with_location(file, None, "`disableAllHooks` is on; remove it")).collect()
}

fn check_trust(project: Project<'_>, _: &[&Handler]) -> Option<String> {
    let config = read_json_settings(project, &resolve_user_file(project, "COPILOT_HOME", "~/.copilot", "config.json"));
    let root = project.host.resolve(project.root);
    let mut trusted_directories =
        config.get("trustedFolders").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    let is_set = |name: &str| project.host.env(name).as_deref() == Some("true");
    let trusted = is_set("COPILOT_ALLOW_ALL")
        || is_set("GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS")
        || trusted_directories.any(|directory| {
            path::strip_directory_prefix(&project.host.resolve(&path::normalize(directory)), &root).is_some()
        });
    (!trusted).then(|| {
        "Copilot CLI does not trust this directory, so `copilot -p` skips its hooks; start `copilot` here and trust it permanently"
            .into()
    })
}

fn build_payload(name: &str, event: &Event) -> Value {
    match (&event.kind, event.tool_call().and_then(|call| call.actions.first())) {
        (EventKind::PostTool { result, .. }, Some(Action::Read { path })) => {
            let result = json!({"textResultForLlm": result.output});
            claude::build_payload_with(name, event, [("toolArgs", json!({"path": path})), ("toolResult", result)])
        }
        _ => claude::build_payload(name, event),
    }
}
