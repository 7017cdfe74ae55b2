//! Event in, verdict out: `policy + session + event -> verdict + next session`.
//!
//! `dispatch` has one function per event kind, which calls the feature handlers in order. Each module in `handlers`
//! applies one feature: it takes the read-only `EventContext`, the `Verdict`, and its own part of the `Session`.

mod context;
mod deferred_output;
mod delegation;
mod dispatch;
mod handlers;
mod reported;
mod rule_packing;
mod session;

pub use handlers::integrity::INTEGRITY_RULES;
pub use session::{Session, StartupStage};

use self::context::EventContext;
use crate::agents::{Agent, Capabilities};
use crate::config::policy::Policy;
use crate::continuity::store::StoreContext;
use crate::error::Error;
use crate::host::project::Project;
use crate::model::event::Event;
use crate::model::extensions::Extensions;
use crate::model::verdict::Verdict;

/// Applies a policy to the events of a project.
///
/// ```
/// use harness_core::engine::{Engine, Session};
/// use harness_core::event::{Event, EventKind, ToolCall};
/// use harness_core::{host::MemoryHost, policy::Policy, project::Project, verdict::Decision};
///
/// let host = MemoryHost::default();
/// host.put("/shop/rules.md", "Test before you stop.");
/// let policy = Policy::parse("{tiers: {tier1: [{name: core, source: rules.md}]}, gates: {block_until_tier1: true}}")?;
/// let engine = Engine::new(Project::new(&host, "/shop"), &policy);
///
/// let event = Event::new("s1", EventKind::PreTool { call: ToolCall::shell("ls") });
/// assert_eq!(engine.handle(&mut Session::default(), &event).decision, Decision::Deny);
/// # Ok::<(), harness_core::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Engine<'a> {
    /// The project in which the policy is enforced.
    pub project: Project<'a>,
    /// The policy to enforce.
    pub policy: &'a Policy,
    /// The agent that sends the events; `None` for a program that embeds the engine.
    pub agent: Option<&'a dyn Agent>,
    /// The embedding program's own validators and gates.
    pub extensions: &'a dyn Extensions,
    /// The error from loading the config, if it is invalid and `policy` is a fallback.
    pub config_error: Option<&'a Error>,
    /// The data that the caller read from the project's database for this event.
    #[doc(hidden)] // Set only by `runtime`; public so that struct update syntax works.
    pub store: Option<&'a StoreContext>,
    /// Whether the caller saves the updated [`Session`]. If `false`, blocks that only session state can clear are not
    /// enforced.
    pub persists_state: bool,
}

impl<'a> Engine<'a> {
    /// Creates an engine for a program that stores each [`Session`] itself.
    pub fn new(project: Project<'a>, policy: &'a Policy) -> Self {
        Self { project, policy, agent: None, extensions: &(), config_error: None, store: None, persists_state: true }
    }

    /// Returns the verdict for `event` and updates `session`.
    pub fn handle(&self, session: &mut Session, event: &Event) -> Verdict {
        delegation::handle_event(self, session, event)
    }

    /// Returns a copy of `event` with `subagent` set, if only `session` shows that a subagent sent it.
    pub fn attribute_to_subagent(&self, session: &Session, event: &Event) -> Option<Event> {
        let subagent = delegation::find_active_subagent(self, session, event)?;
        Some(Event { subagent: Some(subagent.clone()), ..event.clone() })
    }

    fn evaluate_event(&self, session: &mut Session, event: &Event) -> Verdict {
        let context = EventContext::new(self, event);
        let mut verdict = Verdict::default();
        dispatch::dispatch_event(&context, &mut verdict, session);
        session.update_derived_fields(&event.session_id);
        for text in [&mut verdict.reason, &mut verdict.notice] {
            truncate_to_cap(text, &context.capabilities);
        }
        verdict
    }
}

/// Truncates `text` to `context_cap`, because agents replace a longer response entirely with a stub.
fn truncate_to_cap(text: &mut String, capabilities: &Capabilities) {
    const TRUNCATION_MARKER: &str = "\n[truncated]";
    if capabilities.measure_text(text) > capabilities.context_cap {
        *text = [
            capabilities.split_text(text, capabilities.context_cap.saturating_sub(TRUNCATION_MARKER.len())).0,
            TRUNCATION_MARKER,
        ]
        .concat();
    }
}
