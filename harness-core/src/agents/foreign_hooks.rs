//! Some agents load Claude Code's settings as well as their own, so one event can start two hooks.

use serde_json::Value;

use super::{ALL, Agent};
use crate::formats::json;
use crate::host::{FileKind, Host};
use crate::util::path;

/// Where an agent registers its own hook for an event that it also sends to another agent's hook.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NativeHookRegistration {
    /// The hooks file, or a directory of hooks files, relative to the project root.
    pub path: &'static str,
    /// The event's name in that file.
    pub event: String,
}

/// Returns the agent that sent `payload` to the hook of `addressed`, or `None` if the sender's own hook handles
/// `event`.
///
/// ```
/// use harness_core::{agents::{self, Claude}, host::MemoryHost};
/// let payload = serde_json::json!({"cursor_version": "3.1", "workspace_roots": ["/shop"]});
/// let sender = agents::identify_sender(&Claude, &MemoryHost::default(), "PreToolUse", &payload);
/// assert_eq!(sender.map(|agent| agent.name()), Some("cursor"));
/// ```
pub fn identify_sender<'a>(
    addressed: &'a dyn Agent,
    host: &dyn Host,
    event: &str,
    payload: &Value,
) -> Option<&'a dyn Agent> {
    let mut others = ALL.iter().copied().filter(|agent| agent.name() != addressed.name());
    let Some((agent, registration)) =
        others.find_map(|agent| Some((agent, agent.detect_foreign_hook_call(host, event, payload)?)))
    else {
        return Some(addressed);
    };
    let start_directory = agent.get_start_directory(host).or_else(|| payload.get("cwd")?.as_str().map(String::from));
    let hooks_path =
        start_directory.map(|start_directory| path::join(&path::normalize(&start_directory), registration.path));
    (!hooks_path.is_some_and(|hooks_path| is_hook_registered(host, &hooks_path, &registration.event, agent.name())))
        .then_some(agent)
}

fn is_hook_registered(host: &dyn Host, hooks_path: &str, event: &str, agent: &str) -> bool {
    let files = match host.list(hooks_path) {
        Ok(entries) => {
            let files = entries.iter().filter(|entry| entry.kind != FileKind::Folder && entry.name.ends_with(".json"));
            files.map(|entry| path::join(hooks_path, &entry.name)).collect()
        }
        Err(_) => vec![hooks_path.to_owned()],
    };
    let command = format!("hook {agent}");
    files.iter().filter_map(|file| json::parse::<Value>(&host.read(file).ok()?).ok()).any(|settings| {
        let handlers = settings.get("hooks").and_then(|hooks| hooks.get(event)?.as_array());
        // A handler with a matcher skips some calls, and evaluating a call twice is safer than not at all.
        let is_harness_handler =
            |handler: &Value| handler.get("matcher").is_none() && handler.to_string().contains(&command);
        settings.get("disableAllHooks") != Some(&Value::Bool(true))
            && handlers.into_iter().flatten().any(is_harness_handler)
    })
}

/// Converts a Claude Code event name to the camelCase native name. `prompt` and `stop` are the native names of
/// `UserPromptSubmit` and `Stop`.
pub(super) fn to_native_event_name(event: &str, prompt: &str, stop: &str) -> String {
    match (event, event.split_at_checked(1)) {
        ("UserPromptSubmit", _) => prompt.into(),
        ("Stop", _) => stop.into(),
        (_, Some((first, rest))) => first.to_ascii_lowercase() + rest,
        _ => event.into(),
    }
}
