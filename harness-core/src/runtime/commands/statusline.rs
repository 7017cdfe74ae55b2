//! `harness statusline`: one line from Claude Code's status input. It starts no process and writes nothing.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::agents::StatusInput;
use crate::error::Result;
use crate::host::git::Git;
use crate::report::render::escape_control_chars;
use crate::runtime::{Harness, SystemHost, root, to_absolute_path};
use crate::util::{path, text};

const MAX_SEGMENT_WIDTH: usize = 40;

/// The input of the status line.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StatuslineRequest {
    /// Claude Code's status input. Missing or malformed fields are omitted from the line.
    pub input: Value,
}

impl Harness {
    /// Formats the model, directory, branch, context usage, cost and gate state. The input determines the project.
    pub fn statusline(&self, request: &StatuslineRequest) -> Result<String> {
        Ok(status_line(&request.input, self.root.as_ref()))
    }
}

/// Like [`status_line`], for the unparsed JSON in `input`. Invalid JSON is treated as an empty input.
pub fn format_status_line(input: &[u8], fallback: &std::path::Path) -> String {
    status_line(&crate::formats::json::parse(input).unwrap_or_default(), fallback)
}

/// Like [`Harness::statusline`], without an open project. `fallback` is the directory to use if `input` has none.
///
/// ```
/// let input = serde_json::json!({"model": {"display_name": "Opus"}, "cwd": "/no/app", "cost": {"total_cost_usd": 1.5}});
/// assert_eq!(harness_core::runtime::status_line(&input, ".".as_ref()), "Opus | app | $1.50");
/// ```
pub fn status_line(input: &Value, fallback: &std::path::Path) -> String {
    let input = StatusInput::from_json(input);
    let cwd = input.cwd.or_else(|| to_absolute_path(fallback).ok()).unwrap_or_default();
    let host = SystemHost::default();
    let root = root::find_project_root(&host, input.start_directory.as_ref().unwrap_or(&cwd));
    let harness = Harness::from_root(root::find_worktree_root(&host, &root, &cwd).unwrap_or(root));
    let parts = [
        input.model.map(String::from),
        Some(path::file_name(&cwd)).filter(|name| !name.is_empty()).map(String::from),
        Git::discover(crate::host::project::Project::new(&host, &cwd)).and_then(|git| git.current_branch()),
        input.context_used.map(|percent| format!("context {:.0}%", percent.min(100.0))),
        input.cost.map(|cost| format!("${cost:.2}")),
        format_gate_status(harness, input.session_id),
    ];
    let segments: Vec<String> = parts
        .iter()
        .flatten()
        .map(|part| escape_control_chars(&text::truncate_with_ellipsis(part, MAX_SEGMENT_WIDTH)))
        .collect();
    if segments.is_empty() { "harness".into() } else { segments.join(" | ") }
}

fn format_gate_status(harness: Harness, session_id: Option<&str>) -> Option<String> {
    if harness.is_disabled() {
        return Some("gate off".into());
    }
    let session = session_id
        .and_then(|id| harness.load_session(id).or_else(|| harness.clone().into_untrusted().load_session(id)));
    let Some(session) = session else { return harness.has_policy().then(|| "gate not started".into()) };
    let state = match session.unread_files().count() {
        0 => "gate open".into(),
        unread => format!("gate: {unread} unread"),
    };
    Some(match session.failed_checks.len() {
        0 => state,
        failed => format!("{state}, {} failed", text::format_count(failed, "check")),
    })
}
