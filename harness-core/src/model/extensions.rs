//! Validators and gates that an embedding program adds.

use crate::model::event::Event;
use crate::model::verdict::Verdict;

/// A program's own validators and gates. Both are called on the thread that called the harness.
///
/// ```
/// use harness_core::engine::{Engine, Session};
/// use harness_core::event::{Event, EventKind, ToolCall};
/// use harness_core::verdict::{Decision, Verdict};
/// use harness_core::{extensions::Extensions, host::MemoryHost, policy::Policy, project::Project};
///
/// struct Freeze;
///
/// impl Extensions for Freeze {
///     fn gate(&self, event: &Event) -> Verdict {
///         let mut verdict = Verdict::default();
///         if matches!(event.kind, EventKind::PreTool { .. }) {
///             verdict.add_violation(Decision::Ask, "freeze", "A release is under way.");
///         }
///         verdict
///     }
/// }
///
/// let (host, policy) = (MemoryHost::default(), Policy::default());
/// let engine = Engine { extensions: &Freeze, ..Engine::new(Project::new(&host, "/shop"), &policy) };
/// let event = Event::new("s1", EventKind::PreTool { call: ToolCall::shell("ls") });
/// assert_eq!(engine.handle(&mut Session::default(), &event).rules, ["freeze"]);
/// ```
pub trait Extensions: Send + Sync {
    /// Validates a check's stdout for `validator: NAME` or `NAME:ARGUMENT`. Returns whether it passed and a detail
    /// message, or `None` if this extension has no validator of that name.
    fn validate(&self, _name: &str, _argument: &str, _stdout: &str) -> Option<(bool, String)> {
        None
    }

    /// Returns an additional verdict for the event. The stricter decision wins.
    fn gate(&self, _event: &Event) -> Verdict {
        Verdict::default()
    }
}

/// No validators and no gates.
impl Extensions for () {}
