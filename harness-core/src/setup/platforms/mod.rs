//! Each agent's files and hook events, as data.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;
mod ungated;

use serde_json::{Value, json};

use super::parts::SetupContext;
use super::plan::Plan;
use super::plan::json::JsonDocument;
use super::registration::Handler;
use crate::error::{Error, Result};
use crate::host::project::Project;
use crate::model::event::Event;
use crate::report::Finding;
use crate::util::path;

/// The agents that `init --platform` accepts. The first is the default.
pub static PLATFORMS: &[&Platform] = &[
    &claude::CLAUDE,
    &codex::CODEX,
    &gemini::GEMINI,
    &copilot::COPILOT,
    &opencode::OPENCODE,
    &cursor::CURSOR,
    &ungated::AIDER,
    &ungated::WINDSURF,
    &ungated::CUSTOM,
];

/// An agent that can be set up.
pub struct Platform {
    /// The name that `--platform` and `harness hook` accept.
    pub name: &'static str,
    /// The display name.
    pub title: &'static str,
    /// Files or directories whose presence shows that a project uses the agent.
    pub(super) marker_paths: &'static [&'static str],
    /// The instruction files. The first that exists gets the harness sections; if none exists, the first is created.
    pub(super) instructions: &'static [&'static str],
    /// Its command hooks, if it has any.
    pub(super) hooks: Option<HookSpec>,
    /// The plugin that is used instead of command hooks. `plan_extra` generates it.
    pub(super) plugin: Option<Plugin>,
    /// Plans any other agent-specific changes.
    pub(super) plan_extra: Option<fn(&mut Plan<'_>, &SetupContext) -> Result<()>>,
}

/// Command hooks that are listed by event under the `hooks` key of a JSON file.
pub(super) struct HookSpec {
    pub file: &'static str,
    /// Other files from which the agent loads hooks.
    pub other_files: &'static [&'static str],
    /// Whether handlers are nested in groups, as `{"hooks": [handler]}`, or directly in the event's list.
    pub grouped: bool,
    /// Builds a handler from a shell command and a timeout in seconds.
    pub build_handler: fn(&str, u64) -> Value,
    /// Returns a handler's timeout in seconds, if it is known.
    pub get_timeout_seconds: fn(&Value) -> Option<u64>,
    /// A shell expression for the project directory, for use between double quotes.
    pub root: &'static str,
    /// Builds the hook response that shows a notice to the user.
    pub build_notice: fn(&str) -> Value,
    /// The shell command whose output allows the event.
    pub allow_command: &'static str,
    pub events: &'static [HookEvent],
    /// Returns a message if the installed client would ignore every hook because of a [recent](HookEvent::is_recent)
    /// event.
    pub check_client_version: fn(Project<'_>) -> Option<String>,
    /// Finds the settings that stop the agent from running correctly registered hooks.
    pub find_blocking_settings: fn(Project<'_>) -> Vec<Finding>,
    /// Returns the step that the user must take before the agent trusts the harness handlers, if any.
    pub check_trust: Option<TrustCheck>,
    /// A warning about a condition under which the hooks do not load, and which `doctor` cannot detect.
    pub caveat: Option<&'static str>,
    /// If `None`, `doctor` skips the smoke test.
    pub simulator: Option<AgentSimulator>,
}

type TrustCheck = fn(Project<'_>, &[&Handler]) -> Option<String>;

impl HookSpec {
    /// The values that most agents share.
    const DEFAULT: Self = Self {
        file: "",
        other_files: &[],
        grouped: true,
        build_handler: |command, seconds| json!({"type": "command", "command": command, "timeout": seconds}),
        get_timeout_seconds: |handler| handler.get("timeout")?.as_u64(),
        root: ".",
        build_notice: |line| json!({"systemMessage": line}),
        allow_command: "true",
        events: &[],
        check_client_version: |_| None,
        find_blocking_settings: |_| Vec::new(),
        check_trust: None,
        caveat: None,
        simulator: None,
    };
}

/// A generated file that calls the hook itself.
pub(super) struct Plugin {
    pub file: &'static str,
    pub events: &'static [HookEvent],
}

/// The protocol details with which `doctor` simulates the agent.
pub(super) struct AgentSimulator {
    /// The environment variable in which the agent passes the project directory to hooks.
    pub root_variable: Option<&'static str>,
    /// Builds an event's payload, given the agent's name for the event. A call is one shell command or one read.
    pub build_payload: fn(&str, &Event) -> Value,
    /// Whether a hook response blocks a call or a stop.
    pub is_blocking_response: fn(&Value) -> bool,
}

/// One of an agent's events.
pub(super) struct HookEvent {
    /// The agent's name for the event.
    pub name: &'static str,
    /// The corresponding [`EventKind::name`](crate::model::event::EventKind::name).
    pub role: &'static str,
    /// Whether older clients do not support the event.
    pub is_recent: bool,
    /// The maximum timeout that the agent accepts for the event.
    pub max_timeout_seconds: u64,
}

impl HookEvent {
    pub(crate) const fn new(name: &'static str, role: &'static str) -> Self {
        Self { name, role, is_recent: false, max_timeout_seconds: u64::MAX }
    }
}

impl Platform {
    /// Finds the platform called `name`, ignoring case.
    pub fn find_by_name(name: &str) -> Result<&'static Self> {
        PLATFORMS.iter().copied().find(|platform| platform.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = PLATFORMS.iter().map(|platform| platform.name).collect();
            Error::input(format!("unknown platform `{name}`")).with_help(format!("use one of {}", names.join(", ")))
        })
    }

    /// Returns the agent's names for the events that hooks can be registered for.
    pub fn iter_event_names(&self) -> impl Iterator<Item = &'static str> {
        self.hooks.iter().flat_map(|hooks| hooks.events).map(|event| event.name)
    }

    /// Returns the platforms whose marker paths exist in `project`, or else the default platform.
    pub fn detect_all(project: Project<'_>) -> Vec<&'static Self> {
        let exists = |marker: &&str| project.host.stat(&project.path(marker)).is_some();
        let detected: Vec<_> =
            PLATFORMS.iter().copied().filter(|platform| platform.marker_paths.iter().any(exists)).collect();
        if detected.is_empty() { PLATFORMS.iter().copied().take(1).collect() } else { detected }
    }
}

/// Wraps `line` in `sh -c`, for agents that run hooks in the user's shell, which may be non-POSIX (fish).
fn wrap_in_sh(line: &str) -> String {
    format!("exec sh -c '{}'", line.replace('\'', r"'\''"))
}

/// Returns the path of `name` in the directory that `variable` specifies, or else in `default_directory`.
fn resolve_user_file(project: Project<'_>, variable: &str, default_directory: &str, name: &str) -> String {
    let directory = project.host.env(variable).filter(|directory| path::is_absolute(directory));
    format!("{}/{name}", directory.as_deref().unwrap_or(default_directory))
}

/// Reads a JSON file that may have comments. Returns null if it cannot be read or parsed.
fn read_json_settings(project: Project<'_>, file: &str) -> Value {
    let document = project.read_text(file).and_then(|text| JsonDocument::parse(file, &text)).ok();
    document.and_then(|document| document.get(&[""; 0])?.to_serde_value()).unwrap_or_default()
}
