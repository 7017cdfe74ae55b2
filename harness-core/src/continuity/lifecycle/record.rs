//! The persisted status of a session, used for display and recovery.

use std::collections::BTreeMap;
use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::snapshot::WorkSnapshot;
use crate::error::Result;
use crate::formats::json;
use crate::host::project::Project;
use crate::model::event::{StartSource, Subagent};
use crate::util::text;

const RECORD_FILE_NAME: &str = "lifecycle.json";
const VERSION: u32 = 1;
const MAX_COMPLETED_AGENTS: usize = 20;

/// The status of a session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Phase")]
pub enum SessionPhase {
    /// A turn is in progress.
    #[default]
    Active,
    /// The context is being compacted.
    Compacting,
    /// Between turns.
    Waiting,
    /// The session has ended, but can be resumed.
    Ended,
}

/// The lifecycle record of one session.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SessionRecord {
    /// The version of this format.
    pub schema_version: u32,
    /// The agent's id for the session.
    pub session_id: String,
    /// The session's status.
    pub status: SessionPhase,
    /// The reason for the last session start.
    pub source: StartSource,
    /// When the session was first recorded.
    #[schemars(with = "String")]
    pub started_at: Timestamp,
    /// When this record last changed.
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
    /// The number of completed turns.
    pub turn_count: u64,
    /// When the last turn completed.
    #[schemars(with = "Option<String>")]
    pub last_turn_completed_at: Option<Timestamp>,
    /// When the context was last compacted.
    #[schemars(with = "Option<String>")]
    pub last_compaction_at: Option<Timestamp>,
    /// When the session ended.
    #[schemars(with = "Option<String>")]
    pub ended_at: Option<Timestamp>,
    /// The running subagents, by id.
    pub active_agents: BTreeMap<String, ActiveAgent>,
    /// The last 20 subagents that finished.
    pub completed_agents: Vec<CompletedAgent>,
    /// The work in progress at the last stop, compaction or session end.
    pub snapshot: WorkSnapshot,
}

/// A running subagent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ActiveAgent {
    /// The subagent's profile.
    #[serde(rename = "type")]
    pub kind: String,
    /// When the subagent started.
    #[schemars(with = "String")]
    pub started_at: Timestamp,
    /// Whether another subagent of the same type ran concurrently.
    #[serde(rename = "has_twin", default, skip_serializing_if = "std::ops::Not::not")]
    pub has_concurrent_peer: bool,
}

/// A subagent that has finished.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CompletedAgent {
    /// The subagent's id.
    pub id: String,
    /// The subagent's profile.
    #[serde(rename = "type")]
    pub kind: String,
    /// When the subagent finished.
    #[schemars(with = "String")]
    pub completed_at: Timestamp,
}

impl SessionRecord {
    /// Returns the path of a session's record.
    pub fn get_path(project: Project<'_>, session_id: &str) -> String {
        super::find_owning_project(project).session_path(session_id, RECORD_FILE_NAME)
    }

    /// Loads a session's record. Returns `None` if it is missing, corrupt or of another version.
    pub fn load(project: Project<'_>, session_id: &str) -> Option<Self> {
        Self::parse(&project.read(&Self::get_path(project, session_id)).ok()?)
    }

    /// Loads a session's record, or creates one, with `updated_at` set to the current time.
    pub fn open(project: Project<'_>, session_id: &str) -> Self {
        Self::refresh_or_create(project, session_id, Self::load(project, session_id))
    }

    /// Applies `change` to the stored record under a lock. Returns the changed record even if saving it failed.
    pub fn update_locked(
        project: Project<'_>,
        session_id: &str,
        mut change: impl FnMut(&mut Self),
    ) -> (Self, Result<()>) {
        let mut changed = None;
        let save_result = project.host.update_locked(&Self::get_path(project, session_id), &mut |content| {
            let record = changed.insert(Self::refresh_or_create(project, session_id, Self::parse(content)));
            change(record);
            json::to_pretty_json(record)
        });
        let change_in_memory = || {
            let mut record = Self::open(project, session_id);
            change(&mut record);
            record
        };
        (changed.unwrap_or_else(change_in_memory), save_result)
    }

    fn parse(content: &[u8]) -> Option<Self> {
        serde_json::from_slice(content).ok().filter(|record: &Self| record.schema_version == VERSION)
    }

    fn refresh_or_create(project: Project<'_>, session_id: &str, stored: Option<Self>) -> Self {
        let now = project.host.now();
        let new =
            || Self { schema_version: VERSION, session_id: session_id.into(), started_at: now, ..Self::default() };
        Self { updated_at: now, ..stored.unwrap_or_else(new) }
    }

    /// Records a session start. Subagents survive a compaction, but not a restart of the agent process.
    pub fn start_session(&mut self, source: StartSource) {
        if source != StartSource::Compact {
            self.active_agents.clear();
        }
        (self.status, self.source, self.ended_at) = (SessionPhase::Active, source, None);
    }

    /// Whether `agent` was given a task, as opposed to being the client's internal summarizer.
    pub fn is_task_agent(&self, agent: &Subagent) -> bool {
        !agent.kind.is_empty() || self.active_agents.contains_key(&agent.id)
    }

    /// Records that `agent` started.
    pub fn start_agent(&mut self, agent: &Subagent) {
        let mut has_concurrent_peer = false;
        for (_, peer) in
            self.active_agents.iter_mut().filter(|(id, other)| **id != agent.id && other.kind == agent.kind)
        {
            (peer.has_concurrent_peer, has_concurrent_peer) = (true, true);
        }
        let active = ActiveAgent { kind: agent.kind.clone(), started_at: self.updated_at, has_concurrent_peer };
        self.active_agents.insert(agent.id.clone(), active);
        self.status = SessionPhase::Active;
    }

    /// Records that `agent` finished.
    pub fn complete_agent(&mut self, agent: &Subagent) {
        self.active_agents.remove(&agent.id);
        self.completed_agents.retain(|completed| completed.id != agent.id);
        let completed_at = self.updated_at;
        self.completed_agents.push(CompletedAgent { id: agent.id.clone(), kind: agent.kind.clone(), completed_at });
        self.completed_agents.drain(..self.completed_agents.len().saturating_sub(MAX_COMPLETED_AGENTS));
    }

    /// Records that the context is about to be compacted.
    pub fn start_compaction(&mut self) {
        (self.status, self.last_compaction_at) = (SessionPhase::Compacting, Some(self.updated_at));
    }

    /// Records the end of a turn.
    pub fn complete_turn(&mut self) {
        self.turn_count = self.turn_count.saturating_add(1);
        (self.status, self.last_turn_completed_at) = (SessionPhase::Waiting, Some(self.updated_at));
    }

    /// Records the end of the session.
    pub fn end_session(&mut self) {
        self.active_agents.clear();
        (self.status, self.ended_at) = (SessionPhase::Ended, Some(self.updated_at));
    }

    /// Returns the running subagents, each as `type (id)`.
    pub fn agent_names(&self) -> Vec<String> {
        self.active_agents.iter().map(|(id, agent)| format!("{} ({id})", agent.kind).trim_start().into()).collect()
    }
}

/// Formats the record as a one-line summary.
impl fmt::Display for SessionRecord {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let phase = match self.status {
            SessionPhase::Active => "active",
            SessionPhase::Compacting => "compacting",
            SessionPhase::Waiting => "waiting",
            SessionPhase::Ended => "ended",
        };
        let turns = text::format_count(usize::try_from(self.turn_count).unwrap_or(usize::MAX), "turn");
        write!(out, "{phase}, {turns}, last seen {}", self.updated_at.strftime("%F %RZ"))
    }
}
