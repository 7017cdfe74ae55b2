//! OpenCode, which has plugins instead of command hooks.

use serde_json::{Map, Value, json};

use super::{HookEvent, Platform, Plugin};
use crate::error::Result;
use crate::setup::parts::SetupContext;
use crate::setup::plan::Plan;
use crate::setup::{launcher, registration};

const PLUGIN: Plugin = Plugin {
    file: ".opencode/plugins/harness.js",
    events: &[
        HookEvent::new("session.created", "session_start"),
        HookEvent::new("chat.message", "prompt"),
        HookEvent::new("tool.execute.before", "pre_tool"),
        HookEvent::new("tool.execute.after", "post_tool"),
        HookEvent::new("experimental.session.compacting", "pre_compact"),
        HookEvent::new("session.idle", "stop"),
        HookEvent::new("dispose", "session_end"),
    ],
};

pub(super) static OPENCODE: Platform = Platform {
    name: "opencode",
    title: "OpenCode",
    marker_paths: &[".opencode", "opencode.json", "opencode.jsonc"],
    // OpenCode reads CLAUDE.md only if there is no AGENTS.md.
    instructions: &["AGENTS.md", "CLAUDE.md"],
    hooks: None,
    plugin: Some(PLUGIN),
    plan_extra: Some(plan_plugin),
};

fn plan_plugin(plan: &mut Plan<'_>, context: &SetupContext) -> Result<()> {
    let events = PLUGIN.events.iter().filter(|event| registration::is_event_required("opencode", event.role, context));
    let seconds: Map<String, Value> = events
        .map(|event| (event.name.into(), registration::compute_timeout_seconds(event.role, &context.config).into()))
        .collect();
    let command = launcher::build_command(".", r#"hook opencode "$@""#, "true");
    let script = include_str!("../templates/opencode.js")
        .replace(r#""{command}""#, &json!(command).to_string())
        .replace("{ seconds: 0 }", &format!("{:#}", Value::Object(seconds)));
    plan.generate_file(PLUGIN.file, &script).map(drop)
}
