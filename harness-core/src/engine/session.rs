//! Per-session engine state. Every tool call reads it, so it must stay small.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::deferred_output::DeferredOutputs;
use super::handlers::cross_check::CrossCheckState;
use super::handlers::lifecycle::{LifecycleState, WorkState};
use super::handlers::startup::StartupState;
use super::handlers::stop::StopState;
use super::handlers::tiers::TierState;
use super::reported::ReportedMessages;
use crate::enforcement::cross_check::CrossCheckCounts;
use crate::enforcement::gates::{ReceivedRules, format_entry_key};
use crate::enforcement::tiers::{PreparedEntry, RuleFile};
use crate::model::event::{Event, Subagent};
use crate::validation::drift::AdmissionState;

/// The state of one session and its subagents, stored in `sentinel.json`. The default is a session that has not
/// started.
///
/// ```
/// use harness_core::engine::Session;
///
/// let stored = serde_json::to_string(&Session::default())?;
/// assert_eq!(serde_json::from_str::<Session>(&stored)?, Session::default());
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    /// The version of this format.
    pub version: u32,
    /// The agent's id for the session.
    pub session_id: String,
    /// Whether the main agent has received all tier 1 files.
    pub stage: StartupStage,
    /// The names of the entries, of both tiers, that the main agent has received.
    pub completed_reads: Vec<String>,
    /// The cross-check has run.
    pub cross_check_done: bool,
    /// The result counts of the cross-check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cross_check_results: Option<CrossCheckCounts>,
    /// Suggested fixes for the drift that the cross-check found.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub write_back_suggestions: Vec<String>,
    /// How many prompts the user has sent.
    pub prompts: u32,
    /// How many edits the agent has made.
    pub edits: u32,
    /// How many calls were blocked until a rule file was read.
    #[serde(rename = "held")]
    pub blocked_call_count: u32,
    /// The startup checks that failed, one line each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failed_checks: Vec<String>,

    #[serde(rename = "failed_checks_told")]
    pub(super) failed_checks_reported: bool,
    /// `None` until the session has started.
    pub(super) tier1: Option<Vec<PreparedEntry>>,
    /// The key of each tier 2 file that had to be copied, by the copy's path.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) tier2_copies: BTreeMap<String, String>,
    pub(super) main: ReceivedRules,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) subagents: BTreeMap<String, ReceivedRules>,
    /// The agent has sent at least one `BatchEnd` event, which marks the end of a model response.
    pub(super) batches_signalled: bool,
    /// Undelivered output by agent.
    #[serde(rename = "owed", skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) deferred_output: DeferredOutputs,
    /// The running subagents whose events are indistinguishable from their parent's, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) delegates: Vec<Subagent>,
    /// The rules that a user's approval overrode for the previous call.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) just_allowed: Vec<String>,
    /// Digests of the messages that are reported only once.
    #[serde(rename = "told", skip_serializing_if = "ReportedMessages::is_empty")]
    pub(super) reported: ReportedMessages,
    /// The paths of the secret files in the project's subdirectories.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) secret_files: Vec<String>,
    pub(super) stop: StopState,
    pub(super) work: WorkState,
    /// Digests of the last reported integrity errors and, below, of the last reported mirror sync errors.
    #[serde(rename = "integrity_told", skip_serializing_if = "Option::is_none")]
    pub(super) reported_integrity_digest: Option<String>,
    #[serde(rename = "mirror_told", skip_serializing_if = "Option::is_none")]
    pub(super) reported_mirror_digest: Option<String>,
    #[serde(skip_serializing_if = "AdmissionState::is_empty")]
    pub(super) drift: AdmissionState,
}

/// Whether the main agent has received all tier 1 files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Stage")]
pub enum StartupStage {
    /// At least one tier 1 file has not been received.
    #[default]
    Tier1Pending,
    /// All tier 1 files have been received.
    Complete,
}

impl Session {
    /// The format version that this build writes. State of any other version is rebuilt.
    pub const VERSION: u32 = 1;

    /// Returns the tier 1 files that the main agent has not received.
    pub fn unread_files(&self) -> impl Iterator<Item = &RuleFile> {
        self.tier1_files().filter(|file| !self.main.is_complete(&format_entry_key(1, &file.name), &file.digest))
    }

    /// Returns the non-empty tier 1 files.
    pub fn tier1_files(&self) -> impl Iterator<Item = &RuleFile> {
        self.tier1.iter().flatten().map(|prepared| &prepared.file).filter(|file| file.line_count > 0)
    }

    /// Resets the session for a new model context. That does not undo the session's changes, so the stop and drift
    /// state is kept.
    pub(super) fn reset_context(&mut self) {
        let Self { stop, drift, reported, .. } = std::mem::take(self);
        *self = Self { stop, drift, reported, ..Self::default() };
    }

    /// Returns the rule delivery state of the agent or subagent that sent `event`.
    pub(super) fn received_rules_mut(&mut self, event: &Event) -> &mut ReceivedRules {
        self.tier_state(event).received
    }

    pub(super) fn tier_state(&mut self, event: &Event) -> TierState<'_> {
        TierState {
            tier1: self.tier1.as_deref().unwrap_or_default(),
            tier2_copies: &mut self.tier2_copies,
            received: match &event.subagent {
                Some(subagent) => self.subagents.entry(subagent.id.clone()).or_default(),
                None => &mut self.main,
            },
            batches_signalled: self.batches_signalled,
            blocked_call_count: &mut self.blocked_call_count,
            reported: &mut self.reported,
        }
    }

    pub(super) fn startup_state(&mut self) -> StartupState<'_> {
        StartupState {
            tier1: &mut self.tier1,
            failed_checks: &mut self.failed_checks,
            failed_checks_reported: &mut self.failed_checks_reported,
            prompt_count: &mut self.prompts,
        }
    }

    pub(super) fn cross_check_state(&mut self) -> CrossCheckState<'_> {
        let has_unread_tier1 = self.unread_files().next().is_some();
        CrossCheckState {
            is_done: &mut self.cross_check_done,
            counts: &mut self.cross_check_results,
            suggestions: &mut self.write_back_suggestions,
            has_unread_tier1,
        }
    }

    pub(super) fn lifecycle_state(&mut self) -> LifecycleState<'_> {
        LifecycleState { work: &mut self.work, failed_checks: &self.failed_checks }
    }

    /// Updates the derived fields, which exist for external readers of `sentinel.json`.
    pub(super) fn update_derived_fields(&mut self, session_id: &str) {
        self.version = Self::VERSION;
        session_id.clone_into(&mut self.session_id);
        self.stage =
            if self.unread_files().next().is_none() { StartupStage::Complete } else { StartupStage::Tier1Pending };
        self.completed_reads =
            self.main.complete_keys().filter_map(|key| Some(key.split_once('.')?.1.into())).collect();
    }
}
