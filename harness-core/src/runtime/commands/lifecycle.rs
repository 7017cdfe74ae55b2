//! `harness handoff` and `harness lifecycle`.

use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::policy::Policy;
use crate::continuity::lifecycle;
use crate::continuity::lifecycle::{Draft, HandoffStore, LifecyclePhase, StoredHandoff};
use crate::error::{Error, Result};
use crate::report::Report;
use crate::runtime::Harness;

/// A handoff that has been stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[non_exhaustive]
pub struct SentHandoff(pub StoredHandoff);

/// Which handoffs to list.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct HandoffsRequest {
    /// Only the handoffs for this recipient.
    pub to: Option<String>,
    /// Include handoffs that have been received.
    pub all: bool,
}

/// Handoffs that have not expired.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct HandoffList {
    /// The handoffs, oldest first.
    pub handoffs: Vec<StoredHandoff>,
    /// One error for each handoff file that could not be read.
    pub unreadable: Vec<Error>,
}

/// Which of the session's commands to run.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LifecycleRequest {
    /// The session phase whose commands to run.
    pub moment: LifecyclePhase,
    /// Run only the commands of the user config, and write nothing in the project.
    pub user_only: bool,
}

impl Harness {
    /// Stores a handoff, with secrets redacted. It is delivered to its recipient once.
    pub fn handoff(&self, draft: &Draft) -> Result<SentHandoff> {
        let session_id = draft.session_id.clone().or_else(|| Some(self.find_calling_session()?.session_id));
        self.open_handoff_store().send_handoff(&Draft { session_id, ..draft.clone() }).map(SentHandoff)
    }

    /// Lists handoffs, without delivering them.
    pub fn handoffs(&self, request: &HandoffsRequest) -> Result<HandoffList> {
        let mut handoffs =
            if request.all { self.open_handoff_store().list_all() } else { self.open_handoff_store().list_pending() };
        handoffs.retain(|stored| request.to.as_ref().is_none_or(|to| to.eq_ignore_ascii_case(&stored.handoff.to)));
        Ok(HandoffList { handoffs, unreadable: self.open_handoff_store().list_read_errors() })
    }

    /// Runs the session's start or end commands now, and records their results for `doctor`.
    pub fn lifecycle(&self, request: &LifecycleRequest) -> Result<Report> {
        let untrusted = request.user_only.then(|| Self::from_root(self.root.clone()).into_untrusted());
        let harness = untrusted.as_ref().unwrap_or(self);
        let policy = harness.load_active_policy();
        Ok(Report::new(lifecycle::run_commands(harness.project(), &policy.config.lifecycle, request.moment)))
    }

    pub(super) fn open_handoff_store(&self) -> HandoffStore<'_> {
        HandoffStore::new(self.project(), &self.load_active_policy().config.lifecycle)
    }

    /// Returns the policy that hooks use, with a fallback if the config is invalid, so that no handoff is lost and the
    /// end commands still run.
    pub(in crate::runtime) fn load_active_policy(&self) -> Arc<Policy> {
        self.load_policy().map(|loaded| loaded.policy).unwrap_or_default()
    }
}

impl fmt::Display for SentHandoff {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.path)
    }
}

impl fmt::Display for HandoffList {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.unreadable.iter().try_for_each(|error| writeln!(out, "Unreadable: {error}"))?;
        if self.handoffs.is_empty() {
            return out.write_str("No handoffs.");
        }
        self.handoffs.iter().try_for_each(|stored| writeln!(out, "{stored}\n  {}", stored.path))
    }
}
