//! Runs the engine on one event, with the project's policy, session state, store and decision log.

use jiff::SignedDuration;

use super::evaluate_or_fail_closed;
use crate::agents::Agent;
use crate::engine::{Engine, Session};
use crate::host::Host;
use crate::host::project::Project;
use crate::model::event::{Event, EventKind};
use crate::model::extensions::Extensions;
use crate::model::verdict::{Decision, Verdict};
use crate::runtime::state::sessions::{LockedSession, SessionCache};
use crate::runtime::{Harness, SystemHost, root};
use crate::util::path;
use crate::util::trace::TraceError;

impl Harness {
    /// Handles an event, updates the session state and logs the decision.
    pub fn handle(&self, event: &Event) -> Verdict {
        evaluate_or_fail_closed(matches!(event.kind, EventKind::PreTool { .. }), || {
            Ok(self.dispatch_event(None, event, None))
        })
    }

    pub(super) fn dispatch_event(
        &self,
        agent: Option<&dyn Agent>,
        event: &Event,
        timeout_seconds: Option<u64>,
    ) -> Verdict {
        super::trace::trace_event(event, &self.root);
        if self.is_disabled() {
            tracing::debug!("hooks are disabled by HARNESS_DISABLE");
            return Verdict::default();
        }
        let cwd = event.cwd.as_deref().map(|cwd| path::join(&self.root, cwd));
        let Some(root) = cwd.and_then(|cwd| root::find_worktree_root(&self.host, &self.root, &cwd)) else {
            if matches!(event.kind, EventKind::SessionStart { .. }) {
                return self.clone().inspect_state_location().evaluate_event(agent, event, timeout_seconds);
            }
            return self.evaluate_event(agent, event, timeout_seconds);
        };
        let mut worktree = Self {
            extensions: self.extensions.clone(),
            session_root: Some(self.root.clone()),
            ..Self::from_root(root)
        };
        if self.host.is_untrusted {
            worktree = worktree.into_untrusted();
        } else if !worktree.has_config() {
            worktree.config_source.clone_from(&self.config_source);
        }
        worktree.evaluate_event(agent, event, timeout_seconds)
    }

    fn evaluate_event(&self, agent: Option<&dyn Agent>, event: &Event, timeout_seconds: Option<u64>) -> Verdict {
        let started = self.host.now();
        let gates = PrecomputedGates { extensions: &*self.extensions, verdict: self.extensions.gate(event) };
        let deadline = timeout_seconds
            .and_then(|timeout_seconds| started.checked_add(compute_command_budget(timeout_seconds)).ok());
        let project = Project { deadline, ..self.project() };
        let Some(loaded) = self.load_enforced_policy() else {
            let mut verdict = gates.verdict;
            verdict.merge(Engine::new(project, &Default::default()).check_constraints(event));
            return verdict;
        };
        let store_session = self.open_store_session(&loaded.policy.config, event, deadline);
        // Reload the policy, which a fetch from the store may have changed.
        let loaded = store_session.as_ref().and_then(|_| self.load_enforced_policy()).unwrap_or(loaded);
        let engine = Engine {
            store: store_session.as_ref().map(|store_session| &store_session.context),
            agent,
            extensions: &gates,
            config_error: loaded.error.as_ref(),
            ..Engine::new(project, &loaded.policy)
        };
        let mut attributed = None;
        let mut verdict = run_with_session(engine, &self.host, event, &self.session_cache, |session| {
            attributed = engine.attribute_to_subagent(session, event)
        });
        let event = attributed.as_ref().unwrap_or(event);
        // This fails only if the state directory is not writable, which `verdict` already reports.
        self.log_event(&loaded.policy, agent.map_or("embedded", Agent::name), event, &verdict, started).trace_error();
        self.record_state_location();
        if let Some(store_session) = store_session {
            store_session.flush_spool(&mut verdict);
        }
        if matches!(event.kind, EventKind::SessionStart { .. }) {
            self.add_untrusted_notice(&mut verdict);
            self.prune_state();
        }
        verdict
    }
}

/// Extensions with a precomputed gate verdict. Gates run before the session is locked, because a gate may wait for a
/// thread that needs the lock.
struct PrecomputedGates<'a> {
    extensions: &'a dyn Extensions,
    verdict: Verdict,
}

impl Extensions for PrecomputedGates<'_> {
    fn validate(&self, name: &str, argument: &str, stdout: &str) -> Option<(bool, String)> {
        self.extensions.validate(name, argument, stdout)
    }

    fn gate(&self, _: &Event) -> Verdict {
        self.verdict.clone()
    }
}

/// Calls `inspect` with the stored session, then runs `engine` on it. If the state cannot be read or saved, falls back
/// to stateless handling so that the agent is not blocked permanently.
fn run_with_session(
    engine: Engine<'_>,
    host: &SystemHost,
    event: &Event,
    cache: &SessionCache,
    inspect: impl FnOnce(&Session),
) -> Verdict {
    let run_stateless = || Engine { persists_state: false, ..engine }.handle(&mut Session::default(), event);
    let (mut verdict, error) =
        match LockedSession::open(engine.project, &engine.policy.config, &event.session_id, cache) {
            Err(error) => (run_stateless(), error),
            Ok(mut locked) => {
                inspect(&locked.session);
                let host = SystemHost { session_lock: Some(locked.lock.clone()), ..host.clone() };
                let project = Project { host: &host, ..engine.project };
                let mut verdict = Engine { project, ..engine }.handle(&mut locked.session, event);
                let Err(error) = locked.save_if_changed() else { return verdict };
                match verdict.decision {
                    Decision::Deny => verdict = run_stateless(),
                    Decision::BlockStop => verdict.unblock_stop(),
                    Decision::Pass | Decision::Ask => {}
                }
                (verdict, error)
            }
        };
    verdict.add_notice(format!("harness: the session state cannot be saved, so only the guards are enforced: {error}"));
    verdict
}

/// Returns the part of the agent's hook timeout that commands may use, reserving time to write the response.
fn compute_command_budget(timeout_seconds: u64) -> SignedDuration {
    let limit = SignedDuration::from_secs(timeout_seconds.min(u32::MAX.into()).cast_signed());
    limit - (limit / 5).min(SignedDuration::from_secs(5))
}
