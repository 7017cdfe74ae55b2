//! Maintains the session record, and sends each new context window its work snapshot, handoffs and memory, in that
//! order.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::agents::ContextDelivery;
use crate::continuity::lifecycle;
use crate::continuity::lifecycle::{
    AgentMemory, HandoffStore, LifecyclePhase, Recipient, SessionPhase, SessionRecord, WorkSnapshot,
};
use crate::effects::Effects;
use crate::engine::EventContext;
use crate::error::Result;
use crate::host::project::STATE_DIRECTORY;
use crate::model::event::{Action, StartSource, ToolCall, ToolResult};
use crate::model::verdict::{Decision, Verdict};
use crate::util::redact::redact_secrets;
use crate::util::{path, text};

const MAX_EDITED_FILES: usize = 12;
const MAX_FAILURE_CHARS: usize = 120;
/// Capacity that the work snapshot must leave, so that pending handoffs can at least be listed by path.
const HANDOFF_RESERVE: usize = 200;

/// The session's work in progress, as inferred from its tool calls.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct WorkState {
    /// The files last edited, newest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    edited: Vec<String>,
    /// A one-line description of each check that failed on its last run, by rule.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    failing: BTreeMap<String, String>,
    /// A subagent has finished, so the main agent may have a handoff.
    #[serde(rename = "has_mail", skip_serializing_if = "std::ops::Not::not")]
    may_have_handoff: bool,
}

/// The fields of the session that a work snapshot is built from.
pub(crate) struct LifecycleState<'s> {
    pub(crate) work: &'s mut WorkState,
    pub(crate) failed_checks: &'s [String],
}

/// Runs the `lifecycle.on_start` commands. They precede the startup checks because they may fix what those verify.
pub(crate) fn run_start_commands(context: &EventContext<'_>, verdict: &mut Verdict, source: StartSource) {
    if source == StartSource::Compact {
        return;
    }
    let settings = &context.policy.config.lifecycle;
    for result in lifecycle::run_commands(context.project, settings, LifecyclePhase::Start) {
        result
            .findings
            .iter()
            .for_each(|failure| verdict.add_warning(&format!("harness: `{}` failed: {failure}", result.name)));
    }
    report_error(context, verdict, lifecycle::spawn_commands(context.project, settings, LifecyclePhase::Background));
}

pub(crate) fn handle_session_start(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    state: &mut LifecycleState<'_>,
    source: StartSource,
) {
    open_handoff_store(context).remove_expired();
    let record = update_record(context, verdict, |record| {
        if !matches!(record.status, SessionPhase::Compacting | SessionPhase::Ended) {
            record.snapshot = take_snapshot(context, state, record);
        }
        record.start_session(source);
    });
    let recap = match source {
        StartSource::Compact => record.snapshot.format_text("Before the context was compacted:"),
        StartSource::Resume => record.snapshot.format_text("When this session was last active:"),
        StartSource::Startup | StartSource::Clear => String::new(),
    };
    send_startup_context(context, verdict, state, &record, &recap);
}

/// Handles the start of a subagent, or its restart after a compaction.
pub(crate) fn handle_subagent_start(context: &EventContext<'_>, verdict: &mut Verdict, state: &mut LifecycleState<'_>) {
    let Some(agent) = &context.event.subagent else { return };
    let mut recap = String::new();
    let record = update_record(context, verdict, |record| {
        if record.active_agents.contains_key(&agent.id) {
            recap = take_snapshot(context, state, record).format_text("Before the context was compacted:");
        } else {
            record.start_agent(agent);
        }
    });
    send_startup_context(context, verdict, state, &record, &recap);
}

/// Saves `message` as a fallback handoff. Must run before any handler that could block the subagent or fail.
pub(crate) fn save_last_message(context: &EventContext<'_>, verdict: &mut Verdict, message: &str) {
    let Some(agent) = &context.event.subagent else { return };
    let record = SessionRecord::open(context.project, &context.event.session_id);
    if record.is_task_agent(agent) && !open_handoff_store(context).has_written_handoff(&record, agent) {
        report_error(
            context,
            verdict,
            open_handoff_store(context).save_last_message(&record.session_id, agent, message),
        );
    }
}

pub(crate) fn handle_subagent_stop(context: &EventContext<'_>, verdict: &mut Verdict, state: &mut LifecycleState<'_>) {
    let Some(agent) = context.event.subagent.as_ref().filter(|_| verdict.decision == Decision::Pass) else {
        return;
    };
    state.work.may_have_handoff = true;
    update_record(context, verdict, |record| {
        if record.is_task_agent(agent) {
            record.complete_agent(agent);
        }
    });
}

pub(crate) fn handle_prompt(context: &EventContext<'_>, verdict: &mut Verdict, state: &mut LifecycleState<'_>) {
    let record = update_record(context, verdict, |record| record.status = SessionPhase::Active);
    deliver_handoffs(context, verdict, state, &record, false, 0);
}

/// Records the edited files. Does no I/O unless a subagent has just finished.
pub(crate) fn handle_post_tool(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    state: &mut LifecycleState<'_>,
    effects: &Effects,
) {
    let project_files =
        effects.modified_paths().filter_map(|file| path::strip_directory_prefix(context.project.root, file));
    let edited = &mut state.work.edited;
    for file in
        project_files.filter(|file| !file.is_empty() && path::strip_directory_prefix(STATE_DIRECTORY, file).is_none())
    {
        edited.retain(|known| known != file);
        edited.insert(0, file.into());
        edited.truncate(MAX_EDITED_FILES);
    }
    if state.work.may_have_handoff && context.event.subagent.is_none() {
        deliver_handoffs(
            context,
            verdict,
            state,
            &SessionRecord::open(context.project, &context.event.session_id),
            false,
            0,
        );
    }
}

/// Records the result of a proof command that the agent ran itself.
pub(crate) fn record_proof_run(context: &EventContext<'_>, work: &mut WorkState, call: &ToolCall, result: &ToolResult) {
    let ([Action::Shell { command, .. }], true) = (call.actions.as_slice(), context.capabilities.reports_exit_status)
    else {
        return;
    };
    for proof in context.policy.config.stop.proof.iter().filter(|proof| command.trim() == proof.command.trim()) {
        let failure = result.failed.then(|| format!("The proof `{}` (`{}`) failed", proof.name, proof.command));
        record_check_result(work, &format!("proof.{}", proof.name), failure.as_deref());
    }
}

/// Records that `rule` failed with the reason `failure`, or passed if `failure` is `None`.
pub(crate) fn record_check_result(work: &mut WorkState, rule: &str, failure: Option<&str>) {
    let failing = &mut work.failing;
    match failure {
        Some(reason) => failing.insert(
            rule.into(),
            text::truncate_with_ellipsis(&text::collapse_whitespace(&redact_secrets(reason)), MAX_FAILURE_CHARS).into(),
        ),
        None => failing.remove(rule),
    };
}

/// Clears the recorded failures, except those of released rules. A stop reruns all the other checks.
pub(crate) fn clear_check_failures(work: &mut WorkState, is_released: impl Fn(&str) -> bool) {
    work.failing.retain(|rule, _| is_released(rule));
}

pub(crate) fn handle_pre_compact(context: &EventContext<'_>, verdict: &mut Verdict, state: &mut LifecycleState<'_>) {
    if context.event.subagent.is_none() {
        save_checkpoint_with(context, verdict, state, SessionRecord::start_compaction);
    }
}

/// Saves the work snapshot. A blocked stop saves it too, but does not complete the turn.
pub(crate) fn save_checkpoint(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    state: &mut LifecycleState<'_>,
    ends_turn: bool,
) {
    let ends_turn = ends_turn && verdict.decision == Decision::Pass;
    save_checkpoint_with(context, verdict, state, |record| {
        if ends_turn {
            record.complete_turn();
        }
    });
}

/// Spawns the `lifecycle.on_end` commands first, because agents apply a short timeout to this event.
pub(crate) fn handle_session_end(context: &EventContext<'_>, verdict: &mut Verdict, state: &mut LifecycleState<'_>) {
    report_error(
        context,
        verdict,
        lifecycle::spawn_commands(context.project, &context.policy.config.lifecycle, LifecyclePhase::End),
    );
    save_checkpoint_with(context, verdict, state, SessionRecord::end_session);
}

fn save_checkpoint_with(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    state: &mut LifecycleState<'_>,
    change: impl Fn(&mut SessionRecord),
) {
    update_record(context, verdict, |record| {
        record.snapshot = take_snapshot(context, state, record);
        change(record);
    });
}

fn update_record(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    change: impl FnMut(&mut SessionRecord),
) -> SessionRecord {
    let (record, save_result) = SessionRecord::update_locked(context.project, &context.event.session_id, change);
    report_error(context, verdict, save_result);
    record
}

/// Reports an error in `outcome` to the user. If state cannot be persisted at all, the caller reports that once
/// instead.
fn report_error(context: &EventContext<'_>, verdict: &mut Verdict, outcome: Result<()>) {
    if let (Err(error), true) = (outcome, context.engine.persists_state) {
        verdict.add_notice(format!("harness: {error}"));
    }
}

fn open_handoff_store<'a>(context: &EventContext<'a>) -> HandoffStore<'a> {
    HandoffStore::new(context.project, &context.policy.config.lifecycle)
}

fn take_snapshot(context: &EventContext<'_>, state: &LifecycleState<'_>, record: &SessionRecord) -> WorkSnapshot {
    let work = &state.work;
    let failing: Vec<_> = work.failing.values().chain(state.failed_checks).cloned().collect();
    let owner = Recipient { record, agent: context.event.subagent.as_ref(), is_starting: false };
    WorkSnapshot::from_state(&open_handoff_store(context), owner, &work.edited, &failing)
}

/// Sends `recap`, the handoffs and the memory in the capacity that the rules left. Each part reserves enough to list
/// the paths of the later parts.
fn send_startup_context(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    state: &mut LifecycleState<'_>,
    record: &SessionRecord,
    recap: &str,
) {
    let (project, settings) = (context.project, &context.policy.config.lifecycle);
    let mut memory = AgentMemory::load_shared(project, settings);
    if let Some(agent) = &context.event.subagent {
        memory.add_subagent_memory(project, &agent.kind, context.capabilities.loads_agent_memory);
    }
    memory.warnings.iter().for_each(|warning| verdict.add_warning(&format!("harness: {warning}")));
    memory.errors.iter().for_each(|error| verdict.add_warning(&format!("harness: the memory cannot be read: {error}")));
    if recap.is_empty()
        || text::utf16_len(recap) + HANDOFF_RESERVE + memory.min_capacity() <= context.remaining_capacity(verdict)
    {
        verdict.add_context(recap);
    } else {
        let file = SessionRecord::get_path(project, &record.session_id);
        verdict.add_context(format!("The work in progress is recorded in {}.", project.relative_path(&file)));
    }
    deliver_handoffs(context, verdict, state, record, true, memory.min_capacity());
    let contract = lifecycle::get_handoff_protocol_path(settings);
    if project.is_file(&contract) {
        let name = context.event.subagent.as_ref().map_or(lifecycle::MAIN_AGENT_NAME, |agent| &agent.kind);
        let command = format!(
            "{} handoff --from {} --to NAME --summary TEXT",
            project.quoted_executable(),
            text::shell_quote(name)
        );
        let handoff_hint = format!("To pass work on, follow {contract}: `{command}`");
        if text::utf16_len(&handoff_hint) + memory.min_capacity() <= context.remaining_capacity(verdict) {
            verdict.add_context(handoff_hint);
        }
    }
    verdict.add_context(memory.format_text(context.remaining_capacity(verdict)));
}

fn deliver_handoffs(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    state: &mut LifecycleState<'_>,
    record: &SessionRecord,
    is_starting: bool,
    reserved: usize,
) {
    if context.capabilities.context_delivery == ContextDelivery::BestEffort {
        return;
    }
    let agent = context.event.subagent.as_ref();
    state.work.may_have_handoff &= agent.is_some();
    let handoffs = open_handoff_store(context).deliver_handoffs(
        Recipient { record, agent, is_starting },
        context.remaining_capacity(verdict).saturating_sub(reserved),
    );
    if !handoffs.is_empty() {
        verdict.record_fired_rule("lifecycle.handoff");
        verdict.add_context(handoffs);
    }
}
