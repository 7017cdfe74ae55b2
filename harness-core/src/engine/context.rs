//! The read-only inputs of the handlers.

use super::Engine;
use crate::agents::Capabilities;
use crate::config::policy::Policy;
use crate::host::project::Project;
use crate::model::event::Event;
use crate::model::verdict::Verdict;
use crate::util::path;

/// The read-only inputs for one event.
pub(crate) struct EventContext<'a> {
    pub(crate) engine: &'a Engine<'a>,
    pub(crate) project: Project<'a>,
    pub(crate) policy: &'a Policy,
    pub(crate) capabilities: Capabilities,
    pub(crate) event: &'a Event,
    /// The agent's working directory, as an absolute path.
    pub(crate) cwd: String,
}

impl<'a> EventContext<'a> {
    pub(crate) fn new(engine: &'a Engine<'a>, event: &'a Event) -> Self {
        Self {
            engine,
            project: engine.project,
            policy: engine.policy,
            capabilities: engine.agent.map(|agent| agent.get_capabilities(&event.kind)).unwrap_or_default(),
            event,
            cwd: path::join(engine.project.root, event.cwd.as_deref().unwrap_or("")),
        }
    }

    /// Returns how much more text `verdict` can deliver to the model, in the units of `context_cap`.
    pub(crate) fn remaining_capacity(&self, verdict: &Verdict) -> usize {
        // The 2 units are for the blank line between paragraphs.
        let used =
            self.capabilities.measure_text(&verdict.context) + self.capabilities.measure_text(&verdict.reason) + 2;
        self.capabilities.context_cap.saturating_sub(used)
    }
}
