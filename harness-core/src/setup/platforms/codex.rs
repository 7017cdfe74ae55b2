//! Codex.

use serde_json::{Value, json};

use super::{AgentSimulator, HookEvent, HookSpec, Platform, claude, resolve_user_file, wrap_in_sh};
use crate::error::Result;
use crate::host::project::Project;
use crate::report::Finding;
use crate::setup::parts::SetupContext;
use crate::setup::plan::Plan;
use crate::setup::registration::Handler;
use crate::util::path;

const FILE: &str = ".codex/hooks.json";

pub(super) static CODEX: Platform = Platform {
    name: "codex",
    title: "Codex",
    marker_paths: &[".codex"],
    instructions: &["AGENTS.md"],
    hooks: Some(HookSpec {
        file: FILE,
        build_handler: |command, seconds| {
            // Hooks start in the session's working directory, and no variable has the project root, so search upward.
            let search = format!(r#"r=$PWD; until [ -f "$r/{FILE}" ] || [ -z "$r" ]; do r=${{r%/*}}; done"#);
            json!({"type": "command", "command": wrap_in_sh(&format!("{search}; {command}")), "timeout": seconds})
        },
        root: "$r",
        events: &[
            HookEvent::new("SessionStart", "session_start"),
            HookEvent::new("UserPromptSubmit", "prompt"),
            HookEvent::new("PreToolUse", "pre_tool"),
            HookEvent::new("PostToolUse", "post_tool"),
            HookEvent::new("SubagentStart", "subagent_start"),
            HookEvent::new("SubagentStop", "subagent_stop"),
            HookEvent::new("PreCompact", "pre_compact"),
            HookEvent::new("Stop", "stop"),
            HookEvent { max_timeout_seconds: 3, ..HookEvent::new("SessionEnd", "session_end") },
        ],
        find_blocking_settings,
        check_trust: Some(check_trust),
        simulator: Some(AgentSimulator {
            root_variable: None,
            build_payload: claude::build_payload,
            is_blocking_response: claude::is_blocking_response,
        }),
        ..HookSpec::DEFAULT
    }),
    plugin: None,
    plan_extra: Some(add_approval_note),
};

fn add_approval_note(plan: &mut Plan<'_>, _: &SetupContext) -> Result<()> {
    if plan.get_text(FILE)? != plan.project.read_text(FILE).ok() {
        plan.add_note("Codex skips a new or changed hook until you approve it: start `codex` here and type /hooks");
    }
    Ok(())
}

fn read_toml_settings(project: Project<'_>, file: &str) -> Value {
    project.read_text(file).ok().and_then(|text| crate::formats::json::from_toml(&text).ok()).unwrap_or_default()
}

fn get_user_config_path(project: Project<'_>) -> String {
    resolve_user_file(project, "CODEX_HOME", "~/.codex", "config.toml")
}

fn find_blocking_settings(project: Project<'_>) -> Vec<Finding> {
    let files = [".codex/config.toml".into(), get_user_config_path(project)].into_iter();
    let mut hook_flags = files
        .filter_map(|file| Some((read_toml_settings(project, &file).pointer("/features/hooks")?.as_bool()?, file)));
    let disabled = hook_flags.next().filter(|(is_enabled, _)| !is_enabled);
    disabled
        .map(|(_, file)| Finding::with_location(file, None, "`features.hooks` is off; remove it"))
        .into_iter()
        .collect()
}

/// Codex requires a trusted project and an approval for each handler. It identifies a handler by its position.
fn check_trust(project: Project<'_>, handlers: &[&Handler]) -> Option<String> {
    let (settings, root) =
        (read_toml_settings(project, &get_user_config_path(project)), project.host.resolve(project.root));
    let level =
        path::ancestors(&root).find_map(|directory| settings.get("projects")?.get(directory)?.get("trust_level"));
    if level.and_then(Value::as_str) != Some("trusted") {
        return Some(
            "Codex does not trust this project; start `codex` here, trust it, then approve its hooks in /hooks".into(),
        );
    }
    let is_approved = |handler: &Handler| {
        let (group, member) = handler.position;
        let key = format!("{}:{}:{group}:{member}", path::join(&root, FILE), to_snake_case(&handler.event));
        let state = settings.pointer("/hooks/state").and_then(|states| states.get(key));
        state.is_some_and(|state| state.get("trusted_hash").is_some() && state.get("enabled") != Some(&json!(false)))
    };
    let skipped: Vec<_> =
        handlers.iter().filter(|handler| !is_approved(handler)).map(|handler| &*handler.event).collect();
    (!skipped.is_empty())
        .then(|| format!("Codex skips {}; start `codex` here and approve them in /hooks", skipped.join(", ")))
}

fn to_snake_case(name: &str) -> String {
    let letters = name
        .char_indices()
        .flat_map(|(index, c)| (index > 0 && c.is_uppercase()).then_some('_').into_iter().chain([c]));
    letters.collect::<String>().to_lowercase()
}
