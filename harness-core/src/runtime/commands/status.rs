//! `harness status`: the project's configuration and the state of the latest session. It runs no command.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::guards::Pack;
use crate::continuity::lifecycle::{SessionRecord, StoredHandoff};
use crate::engine::{Session, StartupStage};
use crate::error::{Error, Result};
use crate::host::Host;
use crate::runtime::Harness;
use crate::util::text;
use crate::validation::constraints::Overview;

/// Which session to show.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StatusRequest {
    /// The session id; by default the latest session.
    pub session: Option<String>,
}

/// The configuration and state of a project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ProjectStatus {
    /// The project root.
    pub root: String,
    /// Whether there is a config.
    pub configured: bool,
    /// `HARNESS_DISABLE` is set, so the hooks do nothing.
    pub disabled: bool,
    /// The config's errors and warnings.
    pub problems: Vec<Error>,
    /// The names of the tier 1 entries.
    pub tier1: Vec<String>,
    /// The names of the tier 2 entries.
    pub tier2: Vec<String>,
    /// The enabled guard packs.
    pub packs: Vec<Pack>,
    /// The names of the project's own guard rules.
    pub guard_rules: Vec<String>,
    /// The names of the proofs that a stop needs.
    pub proofs: Vec<String>,
    /// The state of the selected session.
    pub session: Option<SessionStatus>,
    /// The constraints of `HARNESS.md`, where there is one.
    pub constraints: Option<Overview>,
    /// The handoffs that have not been received.
    pub handoffs: Vec<StoredHandoff>,
}

/// The state of a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SessionStatus {
    /// The session id.
    pub id: String,
    /// Whether the main agent has received every tier 1 entry.
    pub stage: StartupStage,
    /// The entries that the agent has received.
    pub read: Vec<String>,
    /// The tier 1 files that the agent has not received.
    pub unread: Vec<String>,
    /// The startup checks that failed.
    pub failed_checks: Vec<String>,
    /// The suggestions from the cross-check.
    pub suggestions: Vec<String>,
    /// The number of prompts in the session.
    pub prompts: u32,
    /// The number of edits in the session.
    pub edits: u32,
    /// The session's phase, turns and subagents.
    pub lifecycle: Option<SessionRecord>,
}

impl Harness {
    /// Returns the project's configuration and the state of a session.
    pub fn status(&self, request: &StatusRequest) -> Result<ProjectStatus> {
        let loaded = self.load_enforced_policy();
        let policy = loaded.as_ref().map(|loaded| loaded.policy.clone()).unwrap_or_default();
        let session = match &request.session {
            Some(id) => Some(self.load_session(id).ok_or_else(|| Error::input(format!("there is no session `{id}`")))?),
            None => self.find_calling_session().or_else(|| self.find_latest_session().map(|(session, _)| session)),
        };
        let constraints = self.load_constraint_overview();
        let errors =
            loaded.as_ref().and_then(|loaded| loaded.error.clone()).into_iter().chain(constraints.clone().err());
        Ok(ProjectStatus {
            root: self.root.clone(),
            configured: loaded.is_some(),
            disabled: self.is_disabled(),
            problems: errors.chain(policy.warnings.clone()).collect(),
            tier1: policy.config.tiers.tier1.iter().map(|entry| entry.name.clone()).collect(),
            tier2: policy.tier2.decode_all().into_iter().map(|entry| entry.name).collect(),
            packs: if loaded.is_some() { policy.config.guards.packs.clone() } else { Vec::new() },
            guard_rules: policy.guard_rules.decode_all().into_iter().map(|rule| rule.name).collect(),
            proofs: policy.config.stop.proof.iter().map(|proof| proof.name.clone()).collect(),
            session: session.map(|session| SessionStatus {
                lifecycle: SessionRecord::load(self.project(), &session.session_id),
                ..session.into()
            }),
            handoffs: self.open_handoff_store().list_pending(),
            constraints: constraints.unwrap_or_default(),
        })
    }

    /// Returns the session of the agent whose shell runs this command, if the agent exports its session id.
    pub fn find_calling_session(&self) -> Option<Session> {
        crate::agents::ALL.iter().find_map(|agent| self.load_session(&self.host.env(agent.session_variable()?)?))
    }
}

impl From<Session> for SessionStatus {
    fn from(session: Session) -> Self {
        Self {
            unread: session.unread_files().map(|file| file.path.clone()).collect(),
            id: session.session_id,
            stage: session.stage,
            read: session.completed_reads,
            failed_checks: session.failed_checks,
            suggestions: session.write_back_suggestions,
            prompts: session.prompts,
            edits: session.edits,
            lifecycle: None,
        }
    }
}

fn format_names(names: &[String]) -> String {
    if names.is_empty() { "none".into() } else { text::format_list(names, 10) }
}

impl fmt::Display for ProjectStatus {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Project: {}", self.root)?;
        if self.disabled {
            writeln!(out, "Off: HARNESS_DISABLE is set, so the hooks do nothing.")?;
        }
        self.problems.iter().try_for_each(|problem| writeln!(out, "Problem: {problem}"))?;
        if self.configured {
            writeln!(out, "Tier 1: {}\nTier 2: {}", format_names(&self.tier1), format_names(&self.tier2))?;
            let packs: Vec<_> = self.packs.iter().map(|pack| format!("{pack:?}").to_lowercase()).collect();
            writeln!(out, "Guard packs: {}\nGuard rules: {}", format_names(&packs), format_names(&self.guard_rules))?;
            writeln!(out, "Proofs: {}", format_names(&self.proofs))?;
            self.session.as_ref().map_or(Ok(()), |session| session.fmt(out))?;
            if !self.handoffs.is_empty() {
                writeln!(out, "Pending handoffs: {}", self.handoffs.len())?;
            }
            self.handoffs.iter().rev().take(10).try_for_each(|handoff| writeln!(out, "  {handoff}"))?;
        } else {
            writeln!(out, "There is no {}; `harness init` writes one.", crate::config::FILE_NAME)?;
        }
        self.constraints.iter().try_for_each(|constraints| constraints.fmt(out))
    }
}

impl fmt::Display for SessionStatus {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stage = if self.stage == StartupStage::Complete { "tier 1 complete" } else { "tier 1 pending" };
        let (prompts, edits) =
            (text::format_count(self.prompts as usize, "prompt"), text::format_count(self.edits as usize, "edit"));
        writeln!(out, "Session {}: {stage}, {prompts}, {edits}\n  Read: {}", self.id, format_names(&self.read))?;
        if let Some(record) = &self.lifecycle {
            writeln!(out, "  State: {record}\n  Active agents: {}", format_names(&record.agent_names()))?;
        }
        self.unread.iter().try_for_each(|path| writeln!(out, "  Unread: {path}"))?;
        self.failed_checks.iter().chain(&self.suggestions).try_for_each(|line| writeln!(out, "  {line}"))
    }
}
