//! One adapter per agent, which decodes its wire format to an [`Event`] and encodes a [`Verdict`] back to it.

mod capabilities;
mod claude;
mod claude_history;
mod claude_status;
mod codex;
mod copilot;
mod cursor;
mod custom;
mod foreign_hooks;
mod gemini;
mod gemini_paths;
mod mcp;
mod opencode;
mod reviewer;
mod wire;

pub use capabilities::{Capabilities, ContextDelivery};
pub use claude::Claude;
pub use claude_history::TranscriptCall;
pub use claude_status::StatusInput;
pub use codex::Codex;
pub use copilot::Copilot;
pub use cursor::Cursor;
pub use custom::Custom;
pub use foreign_hooks::{NativeHookRegistration, identify_sender};
pub use gemini::Gemini;
pub use opencode::OpenCode;
pub use reviewer::build_reviewer;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::host::Host;
use crate::host::project::Project;
use crate::model::event::{Event, EventKind, ToolCall};
use crate::model::verdict::Verdict;

/// Every agent that `harness hook` supports.
pub const ALL: &[&dyn Agent] = &[&Claude, &Codex, &Gemini, &Copilot, &OpenCode, &Cursor, &Custom];

/// Returns the agent called `name`, or an error that lists the supported names.
pub fn find_agent(name: &str) -> Result<&'static dyn Agent> {
    ALL.iter().copied().find(|agent| agent.name() == name).ok_or_else(|| {
        let known: Vec<_> = ALL.iter().map(|agent| agent.name()).collect();
        Error::input(format!("unknown agent `{name}`")).with_help(format!("use one of {}", known.join(", ")))
    })
}

/// One agent's hook protocol. `event` is always that agent's own name for the event.
///
/// ```
/// use harness_core::agents::{Agent, Claude};
/// let payload = serde_json::json!({"session_id": "s", "tool_name": "Bash", "tool_input": {"command": "ls"}});
/// assert!(Claude.decode("PreToolUse", payload)?.is_some_and(|event| event.tool_call().is_some()));
/// # Ok::<(), harness_core::Error>(())
/// ```
pub trait Agent: Sync {
    /// The agent's name on the command line.
    fn name(&self) -> &'static str;

    /// Returns what the agent's hook response to this kind of event supports.
    fn get_capabilities(&self, kind: &EventKind) -> Capabilities;

    /// Returns the directory in which the agent was started, if the hook's environment specifies it.
    fn get_start_directory(&self, _host: &dyn Host) -> Option<String> {
        None
    }

    /// Whether the start directory must be taken from the hook's working directory, because the payload's `cwd` changes
    /// with each call.
    fn runs_hooks_in_start_directory(&self) -> bool {
        false
    }

    /// An environment variable that the agent sets for the shell commands that its model runs.
    fn shell_variable(&self) -> Option<&'static str> {
        None
    }

    /// The environment variable that gives those commands the session id.
    fn session_variable(&self) -> Option<&'static str> {
        None
    }

    /// Returns the event name in `payload`, if present.
    fn event_name<'a>(&self, payload: &'a Value) -> Option<&'a str> {
        wire::get_text(payload, "hook_event_name")
    }

    /// Whether `event` precedes a tool call and can deny it.
    fn is_pre_tool(&self, event: &str) -> bool;

    /// The agent's hook timeout for `event` in seconds, unless the hook registration overrides it.
    fn get_timeout_seconds(&self, event: &str) -> u64;

    /// Decodes `payload`. Returns `None` for an event that harness ignores.
    fn decode(&self, event: &str, payload: Value) -> Result<Option<Event>>;

    /// Replaces the paths of a decoded `call` with those that the agent uses, where that depends on which files exist.
    /// `cwd` is the agent's absolute working directory.
    fn resolve_paths(&self, _project: Project<'_>, _cwd: &str, _call: &mut ToolCall) {}

    /// Whether the model made `call`. No gate holds another call, because the model cannot read rules and retry it.
    fn is_model_call(&self, _call: &ToolCall) -> bool {
        true
    }

    /// Encodes `verdict` as the agent's JSON response. Returns `None` if the response is empty.
    fn encode(&self, event: &str, verdict: &Verdict) -> Option<Value>;

    /// Returns a JSON line to print before the response, for agents that display notices that way.
    fn encode_notice_line(&self, _verdict: &Verdict) -> Option<Value> {
        None
    }

    /// If this agent sent `payload` to another agent's hook, returns where its own hook for the event would be
    /// registered.
    fn detect_foreign_hook_call(
        &self,
        _host: &dyn Host,
        _event: &str,
        _payload: &Value,
    ) -> Option<NativeHookRegistration> {
        None
    }

    /// Returns the profile of the subagent that the call starts, if the agent's events do not identify subagents.
    fn get_delegated_profile<'c>(&self, _call: &'c ToolCall) -> Option<&'c str> {
        None
    }

    /// Whether the call repeats the previous one in another form.
    fn repeats_call(&self, _call: &ToolCall) -> bool {
        false
    }

    /// The text that the last transcript line contains once the stop is written. Set by agents whose last message is
    /// available only in a transcript that is written with a delay.
    fn transcript_stop_marker(&self) -> Option<&'static str> {
        None
    }

    /// Extracts the assistant's text from one transcript line, excluding user messages and tool output.
    fn extract_assistant_text(&self, _transcript_line: &[u8]) -> Option<String> {
        None
    }
}
