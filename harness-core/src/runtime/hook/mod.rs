//! Handles one hook call. Agents run the tool when a hook fails, so every error is converted to an explicit response.

pub(crate) mod arguments;
mod dispatch;
pub(crate) mod global;
mod payload;
mod trace;

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

pub use payload::PAYLOAD_LIMIT;
use payload::read_payload;
use serde_json::Value;

use super::{Harness, SystemHost, root};
use crate::agents::{self, Agent};
use crate::error::{Error, ErrorKind, Result};
use crate::model::event::{Event, EventKind};
use crate::model::verdict::{Decision, Verdict};
use crate::util::trace::redact_field;

/// The arguments of a hook call: `harness hook AGENT [EVENT]`.
#[derive(Clone, Debug, Default)]
pub struct HookCall {
    /// The agent's name.
    pub agent: String,
    /// The agent's name for the event, required if the payload does not contain it.
    pub event: Option<String>,
    /// Overrides the start directory that the agent reports.
    pub dir: Option<PathBuf>,
    /// The agent's hook timeout in seconds, if it is not the agent's default.
    pub timeout: Option<u64>,
    /// Whether the hook is registered in the user's settings, for every project.
    pub global: bool,
}

/// The output of a hook process, which always exits with 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HookResponse {
    /// The agent's JSON, for stdout.
    pub json: Option<Value>,
    /// A JSON line printed before `json`, for an agent that displays such lines to the user.
    pub notice_line: Option<Value>,
    /// One line for stderr, if the call was invalid.
    pub stderr_message: Option<String>,
}

impl HookCall {
    /// Reads a payload from `input` and handles it. `prepare` can add extensions to the harness of the payload's
    /// project.
    pub fn handle_input(&self, input: impl Read, prepare: impl FnOnce(Harness) -> Harness) -> HookResponse {
        let response = read_payload(input).and_then(|payload| {
            let agent = agents::find_agent(&self.agent)?;
            self.handle_payload(agent, payload, |agent, event| Ok(prepare(self.open_project(agent, event)?)))
        });
        response.unwrap_or_else(|error| self.build_error_response(&error))
    }

    /// Returns the response to a call that cannot be evaluated: `error` on stderr, and a denial for a pre-tool event.
    pub fn build_error_response(&self, error: &Error) -> HookResponse {
        let json = agents::find_agent(&self.agent).ok().zip(self.event.as_deref()).and_then(|(agent, event)| {
            let should_deny = agent.is_pre_tool(event) && !super::is_disabled(&SystemHost::default());
            agent.encode(event, &build_error_verdict(true, error)).filter(|_| should_deny)
        });
        HookResponse { json, notice_line: None, stderr_message: Some(format!("harness: {error}")) }
    }

    fn handle_payload(
        &self,
        agent: &dyn Agent,
        payload: Value,
        open: impl FnOnce(&dyn Agent, &Event) -> Result<Harness>,
    ) -> Result<HookResponse> {
        if !payload.is_object() {
            return Err(Error::input("the payload is not a JSON object"));
        }
        let event_name = self.event.as_deref().or_else(|| agent.event_name(&payload)).map(String::from);
        let event_name = event_name.ok_or_else(|| {
            Error::input("the payload names no event").with_help("pass the event name after the agent name")
        })?;
        let timeout_seconds = self.timeout.unwrap_or_else(|| agent.get_timeout_seconds(&event_name));
        let Some(agent) = agents::identify_sender(agent, &SystemHost::default(), &event_name, &payload) else {
            return Ok(HookResponse::default());
        };
        let verdict = evaluate_or_fail_closed(agent.is_pre_tool(&event_name), || {
            let Some(mut event) = agent.decode(&event_name, payload)? else { return Ok(Verdict::default()) };
            let harness = open(agent, &event)?;
            if let EventKind::PreTool { call } | EventKind::PostTool { call, .. } = &mut event.kind {
                agent.resolve_paths(harness.project(), event.cwd.as_deref().unwrap_or(&harness.root), call);
            }
            let harness = if self.global {
                harness.resolve_for_global_hook(agent, (&self.agent, &event_name), &event)
            } else {
                Some(harness)
            };
            Ok(harness
                .map(|harness| harness.dispatch_event(Some(agent), &event, Some(timeout_seconds)))
                .unwrap_or_default())
        });
        Ok(HookResponse {
            json: agent.encode(&event_name, &verdict),
            notice_line: agent.encode_notice_line(&verdict),
            stderr_message: None,
        })
    }

    fn open_project(&self, agent: &dyn Agent, event: &Event) -> Result<Harness> {
        let host = SystemHost::default();
        let is_real_session = |_: &String| event.session_id != crate::setup::DOCTOR_SESSION;
        let start_dir =
            || if agent.runs_hooks_in_start_directory() { Some(".".into()) } else { agent.get_start_directory(&host) };
        let reported_dir = || start_dir().filter(is_real_session).or_else(|| event.cwd.clone()).map(PathBuf::from);
        let start = super::to_absolute_path(&self.dir.clone().or_else(reported_dir).unwrap_or_else(|| ".".into()))?;
        Ok(Harness::from_root(root::find_project_root(&host, &start)))
    }
}

impl Harness {
    /// Handles an agent's payload and returns that agent's JSON response, or `None` if there is no output.
    pub fn hook(&self, agent: &str, event: Option<&str>, payload: Value) -> Result<Option<Value>> {
        let call = HookCall { event: event.map(String::from), ..HookCall::default() };
        call.handle_payload(agents::find_agent(agent)?, payload, |_, _| Ok(self.clone())).map(|response| response.json)
    }
}

fn evaluate_or_fail_closed(is_pre_tool: bool, evaluate: impl FnOnce() -> Result<Verdict>) -> Verdict {
    super::debug_log::init_from_environment();
    let verdict = catch_panic(evaluate)
        .inspect_err(|error| tracing::debug!(error = redact_field(error), "evaluation failed"))
        .unwrap_or_else(|error| build_error_verdict(is_pre_tool, &error));
    trace::trace_verdict(&verdict);
    verdict
}

/// Converts a panic in `operation` to an error, so that it never reaches an agent or unwinds into another language.
pub fn catch_panic<T>(operation: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(operation)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
        Err(Error::new(ErrorKind::Internal, format!("internal error: {}", cause.unwrap_or("a panic"))))
    })
}

fn build_error_verdict(is_pre_tool: bool, error: &Error) -> Verdict {
    let mut verdict = Verdict::default();
    if is_pre_tool {
        verdict.add_violation(
            Decision::Deny,
            "harness.error",
            format!("harness could not evaluate this call: {error}"),
        );
    }
    verdict.add_notice(format!("harness: {error}"));
    verdict
}
