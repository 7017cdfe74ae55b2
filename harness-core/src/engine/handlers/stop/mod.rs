//! Evaluates the stop requirements, and limits how many times one turn is blocked.

mod agent_runs;
mod formatters;
mod preconditions;
mod proof_state;
mod proofs;
mod requirements;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

pub(crate) use agent_runs::{record_run_end, record_run_start};
pub(crate) use formatters::{format_at_stop, format_edited_files};
pub(crate) use preconditions::enforce_preconditions;
use serde::{Deserialize, Serialize};

use super::lifecycle::{self, WorkState};
use super::workspace;
use crate::config::stop::CleanRepos;
use crate::enforcement::guards::find_protecting_rule;
use crate::enforcement::stop::PolicySnapshot;
use crate::engine::EventContext;
use crate::error::Result;
use crate::host::project::Project;
use crate::model::verdict::{Decision, Verdict};
use crate::util::trace::TraceError;
use crate::workspace::SessionChanges;

const BLOCKED_PREFIX: &str = "STOP BLOCKED";
const POLICY_SNAPSHOT_FILE: &str = "governing.json";

/// The stop state that persists between the events of a session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StopState {
    /// The number of blocked stops in this turn.
    blocks: u32,
    /// By rule, the content key at which its failure stopped blocking because `stop.max_retries` was reached.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    released: BTreeMap<String, String>,
    /// Protected files whose change a guard evaluated and the user approved.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    approved: BTreeSet<String>,
}

impl StopState {
    /// Whether a failure of `rule` stopped blocking because `stop.max_retries` was reached.
    pub(crate) fn has_released(&self, rule: &str) -> bool {
        self.released.contains_key(rule)
    }
}

/// Saves the policy file snapshot, unless it exists.
pub(crate) fn save_policy_snapshot(context: &EventContext<'_>) {
    let (project, session_id) = (context.project, &context.event.session_id);
    let path = project.session_path(session_id, POLICY_SNAPSHOT_FILE);
    if !project.is_file(&path) {
        project.save_json(&path, &PolicySnapshot::capture(project, context.policy)).trace_error();
    }
}

pub(crate) fn tracks_changes(context: &EventContext<'_>) -> bool {
    let stop = &context.policy.config.stop;
    stop.require_clean_repos == CleanRepos::Session
        || stop.require_pushed
        || !context.policy.config.edits.fix.is_empty()
        || !stop.proof.is_empty()
        || context.policy.protects_files
}

/// Updates the policy file snapshot after harness itself rewrote the config, so that the change requires no audit.
pub(crate) fn accept_config(context: &EventContext<'_>) {
    let path = context.project.session_path(&context.event.session_id, POLICY_SNAPSHOT_FILE);
    if let Some(mut snapshot) = PolicySnapshot::load(context.project, &path) {
        snapshot.accept_config(context.project);
        context.project.save_json(&path, &snapshot).trace_error();
    }
}

/// Whether `prompt` is the reason for a blocked stop, which some agents send back as a prompt. Treating it as a new
/// turn would reset the retry count.
pub(crate) fn is_echoed_block_reason(state: &StopState, prompt: &str) -> bool {
    state.blocks > 0 && prompt.contains(BLOCKED_PREFIX)
}

pub(crate) fn begin_turn(state: &mut StopState) {
    state.blocks = 0;
}

/// Marks changes to the protected files in `paths`, which are absolute, as approved.
pub(crate) fn approve_paths<'p>(
    context: &EventContext<'_>,
    state: &mut StopState,
    paths: impl Iterator<Item = &'p str>,
) {
    let protected = paths.filter(|path| find_protecting_rule(context.policy, context.project, path).is_some());
    state.approved.extend(protected.map(|path| context.project.relative_path(path).to_owned()));
}

/// The state of the evaluation of one stop event.
pub(crate) struct StopEvaluation<'a> {
    context: &'a EventContext<'a>,
    state: &'a mut StopState,
    work: &'a mut WorkState,
    project: Project<'a>,
    /// Computed lazily, because it runs git, and again only after a proof has run.
    changes: OnceCell<Result<SessionChanges>>,
    /// The content key at which each rule failed.
    failed: BTreeMap<String, String>,
    /// The name and directory of each proof that blocks this stop.
    blocking_proofs: Vec<(String, String)>,
}

impl<'a> StopEvaluation<'a> {
    pub(crate) fn new(context: &'a EventContext<'a>, state: &'a mut StopState, work: &'a mut WorkState) -> Self {
        Self {
            context,
            state,
            work,
            project: context.project,
            changes: OnceCell::new(),
            failed: BTreeMap::new(),
            blocking_proofs: Vec::new(),
        }
    }

    /// Blocks the stop with the reason that `check` returns, unless `rule` was released and the project is unchanged
    /// since.
    pub(crate) fn enforce_requirement(
        &mut self,
        verdict: &mut Verdict,
        rule: &str,
        check: impl FnOnce(&mut Self) -> Option<String>,
    ) {
        let compute_project_key = |this: &Self| {
            let key = |changes: &SessionChanges| {
                changes.compute_content_key(|_| true) + &changes.uncommitted_paths.len().to_string()
            };
            this.get_changes().map(key).unwrap_or_default()
        };
        self.enforce_requirement_with_key(verdict, rule, compute_project_key, check);
    }

    fn enforce_requirement_with_key(
        &mut self,
        verdict: &mut Verdict,
        rule: &str,
        content_key: impl Fn(&Self) -> String,
        check: impl FnOnce(&mut Self) -> Option<String>,
    ) {
        if self.state.released.get(rule).is_some_and(|released| *released == content_key(self)) {
            return;
        }
        self.state.released.remove(rule);
        let failure = check(self);
        lifecycle::record_check_result(self.work, rule, failure.as_deref());
        if let Some(reason) = failure {
            self.failed.insert(rule.into(), content_key(self));
            verdict.add_violation(Decision::BlockStop, rule, format!("- {}", reason.replace('\n', "\n  ")));
        }
    }

    /// Keeps the block while retries remain. Otherwise allows the stop and reports the remaining failures to the user.
    pub(crate) fn apply_retry_limit(self, verdict: &mut Verdict) {
        let (context, state) = (self.context, self.state);
        if let Some(Ok(changes)) = self.changes.get() {
            workspace::report_losses(context, verdict, &changes.losses);
        }
        let max_retries =
            if context.engine.persists_state { context.policy.config.stop.get_turn_block_limit() } else { 0 };
        if verdict.decision != Decision::Pass && state.blocks < max_retries {
            state.blocks += 1;
            verdict.reason = format!("{BLOCKED_PREFIX} ({} of {max_retries}):\n{}", state.blocks, verdict.reason);
            return;
        }
        state.blocks = 0;
        if verdict.decision != Decision::Pass {
            state.released.extend(self.failed);
            proofs::release_failures(context, &self.blocking_proofs);
            verdict.unblock_stop();
        }
    }

    fn get_changes(&self) -> Result<&SessionChanges> {
        self.changes.get_or_init(|| compute_changes(self.context)).as_ref().map_err(Clone::clone)
    }

    /// Scans again, and keeps the losses that the earlier scan found.
    fn refresh_changes(&mut self) -> Result<&SessionChanges> {
        let mut changes = compute_changes(self.context)?;
        changes.losses.extend(self.changes.take().and_then(Result::ok).into_iter().flat_map(|earlier| earlier.losses));
        self.changes = OnceCell::from(Ok(changes));
        self.get_changes()
    }
}

/// Returns the session's changes, without the SQLite file, to which each stop writes.
fn compute_changes(context: &EventContext<'_>) -> Result<SessionChanges> {
    let (project, mut changes) = (context.project, workspace::open(context).list_changes()?);
    let database = context.engine.store.and_then(|store| store.file.as_deref()).map(|file| project.relative_path(file));
    let is_database = |path: &str| {
        let suffix = database.and_then(|database| project.relative_path(path).strip_prefix(database));
        suffix.is_some_and(|suffix| ["", "-journal", "-wal", "-shm"].contains(&suffix))
    };
    changes.files.retain(|file| !is_database(&file.path));
    changes.uncommitted_paths.retain(|path| !is_database(path));
    Ok(changes)
}
