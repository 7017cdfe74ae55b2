//! One function per event kind, which calls the feature handlers in order and gives each its part of the session.

use super::handlers::{
    approvals, constraints, cross_check, drift, edits, gates, guard_changes, guards, integrity, lifecycle, mirror,
    secrets, startup, stop, store, tiers, workspace,
};
use super::{EventContext, Session, deferred_output};
use crate::effects::{self, Effects};
use crate::enforcement::gates::ReceivedRules;
use crate::model::event::{EventKind, StartSource, ToolCall, ToolResult};
use crate::model::verdict::{Decision, Verdict};
use crate::util::trace::redact_field;

pub(super) fn dispatch_event(context: &EventContext<'_>, verdict: &mut Verdict, session: &mut Session) {
    deferred_output::emit_deferred_context(context, verdict, &mut session.deferred_output);
    startup::report_config_error(context, verdict, &mut session.reported);
    verdict.merge(context.engine.extensions.gate(context.event));
    match &context.event.kind {
        EventKind::SessionStart { source } => handle_session_start(context, verdict, session, *source),
        EventKind::Prompt { text, synthetic } => handle_prompt(context, verdict, session, text, *synthetic),
        EventKind::PreTool { call } => handle_pre_tool(context, verdict, session, call),
        EventKind::PostTool { call, result } => handle_post_tool(context, verdict, session, call, result),
        EventKind::BatchEnd => handle_batch_end(context, session),
        EventKind::SubagentStart => handle_subagent_start(context, verdict, session),
        EventKind::SubagentStop { last_message } => handle_subagent_stop(context, verdict, session, last_message),
        EventKind::Stop { waiting, .. } => handle_stop(context, verdict, session, *waiting),
        EventKind::PreCompact => handle_pre_compact(context, verdict, session),
        EventKind::SessionEnd => {
            workspace::handle_session_end(context);
            lifecycle::handle_session_end(context, verdict, &mut session.lifecycle_state());
        }
    }
    let due = deferred_output::take_due_deliveries(context, &mut session.deferred_output);
    if due.tier1 {
        deliver_tier1(context, verdict, session, "ACTION REQUIRED");
    }
    if due.startup_context {
        lifecycle::handle_session_start(context, verdict, &mut session.lifecycle_state(), StartSource::Compact);
    }
    secrets::redact_verdict(context, verdict, &session.secret_files);
    deferred_output::defer_undeliverable_context(context, verdict, &mut session.deferred_output);
}

fn handle_session_start(context: &EventContext<'_>, verdict: &mut Verdict, session: &mut Session, source: StartSource) {
    if source != StartSource::Resume || !context.capabilities.resumes_with_context {
        *session.received_rules_mut(context.event) = ReceivedRules::default();
    }
    if context.event.subagent.is_some() {
        return handle_subagent_start(context, verdict, session);
    }
    lifecycle::run_start_commands(context, verdict, source);
    if matches!(source, StartSource::Startup | StartSource::Clear) {
        session.reset_context();
    }
    startup::start_session(context, verdict, &mut session.startup_state());
    secrets::find_secret_files(context, &mut session.secret_files);
    workspace::handle_session_start(context, verdict, source, session.session_id.is_empty());
    stop::save_policy_snapshot(context);
    drift::record_baseline(context, &mut session.drift);
    store::handle_session_start(context, verdict);
    deliver_tier1(context, verdict, session, "ACTION REQUIRED");
    integrity::check_at_start(context, verdict, &mut session.reported_integrity_digest);
    lifecycle::handle_session_start(context, verdict, &mut session.lifecycle_state(), source);
}

fn handle_prompt(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    session: &mut Session,
    text: &str,
    synthetic: bool,
) {
    session.received_rules_mut(context.event).end_response();
    if synthetic || stop::is_echoed_block_reason(&session.stop, text) {
        return lifecycle::handle_prompt(context, verdict, &mut session.lifecycle_state());
    }
    stop::begin_turn(&mut session.stop);
    workspace::begin_turn(context, verdict);
    secrets::find_secret_files(context, &mut session.secret_files);
    ensure_initialized(context, verdict, session);
    store::report_notices(context, verdict);
    startup::count_prompt(context, verdict, &mut session.startup_state());
    deliver_tier1(context, verdict, session, "STARTUP INCOMPLETE");
    tiers::deliver_tier2(context, verdict, &mut session.tier_state(context.event), text);
    lifecycle::handle_prompt(context, verdict, &mut session.lifecycle_state());
}

fn handle_pre_tool(context: &EventContext<'_>, verdict: &mut Verdict, session: &mut Session, call: &ToolCall) {
    let effects = analyze_effects(context, call);
    let assessed_call = guards::evaluate_guards(context, verdict, call, &effects);
    ensure_initialized(context, verdict, session);
    if verdict.decision != Decision::Deny {
        gates::enforce_gate(context, verdict, &mut session.tier_state(context.event), call, &effects);
    }
    if verdict.decision != Decision::Deny {
        stop::enforce_preconditions(context, verdict, &effects);
    }
    if verdict.decision != Decision::Deny {
        cross_check::run_once(context, verdict, session.cross_check_state());
        constraints::check_before_commit(context, verdict, &effects);
        edits::record_sync_state(context, &effects);
    }
    approvals::resolve_ask_decision(context, verdict, &mut session.just_allowed, call);
    if verdict.decision != Decision::Deny {
        stop::record_run_start(context, verdict, call);
    }
    assessed_call.confirm(verdict.decision);
}

fn handle_post_tool(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    session: &mut Session,
    call: &ToolCall,
    result: &ToolResult,
) {
    lifecycle::record_proof_run(context, &mut session.work, call, result);
    let effects = analyze_effects(context, call);
    secrets::redact_tool_result(context, verdict, &mut session.secret_files, &effects, result);
    workspace::handle_post_tool(context, verdict, call, &effects, result);
    stop::record_run_end(context, verdict, call, result);
    guard_changes::record_accepted_changes(context, verdict, call, &effects);
    if result.failed {
        return;
    }
    tiers::accept_own_edits(context, &mut session.tier_state(context.event), call);
    ensure_initialized(context, verdict, session);
    tiers::record_reads(context, verdict, &mut session.tier_state(context.event), call, &effects, result);
    stop::format_edited_files(context, verdict, &effects);
    edits::handle_edit(context, verdict, &mut session.edits, &mut session.reported, call, &effects);
    constraints::check_after_edit(context, verdict, &effects);
    stop::approve_paths(context, &mut session.stop, effects.modified_paths());
    integrity::check_after_edit(context, verdict, &mut session.reported_integrity_digest, &effects);
    lifecycle::handle_post_tool(context, verdict, &mut session.lifecycle_state(), &effects);
}

fn handle_batch_end(context: &EventContext<'_>, session: &mut Session) {
    session.batches_signalled = true;
    session.received_rules_mut(context.event).end_response();
}

fn handle_subagent_start(context: &EventContext<'_>, verdict: &mut Verdict, session: &mut Session) {
    ensure_initialized(context, verdict, session);
    deliver_tier1(context, verdict, session, "ACTION REQUIRED");
    lifecycle::handle_subagent_start(context, verdict, &mut session.lifecycle_state());
}

fn handle_subagent_stop(context: &EventContext<'_>, verdict: &mut Verdict, session: &mut Session, last_message: &str) {
    lifecycle::save_last_message(context, verdict, last_message);
    session.subagents.retain(|id, _| context.event.subagent.as_ref().is_none_or(|ended| ended.id != *id));
    lifecycle::handle_subagent_stop(context, verdict, &mut session.lifecycle_state());
}

fn handle_pre_compact(context: &EventContext<'_>, verdict: &mut Verdict, session: &mut Session) {
    lifecycle::handle_pre_compact(context, verdict, &mut session.lifecycle_state());
    if !context.capabilities.restarts_after_compaction {
        *session.received_rules_mut(context.event) = ReceivedRules::default();
        deferred_output::schedule_redelivery(context, &mut session.deferred_output);
    }
}

fn handle_stop(context: &EventContext<'_>, verdict: &mut Verdict, session: &mut Session, waiting: bool) {
    session.received_rules_mut(context.event).end_response();
    if waiting {
        return lifecycle::save_checkpoint(context, verdict, &mut session.lifecycle_state(), false);
    }
    stop::format_at_stop(context, verdict);
    let synced_paths = mirror::sync_at_stop(context, verdict, &mut session.reported_mirror_digest);
    stop::approve_paths(context, &mut session.stop, synced_paths.iter().map(String::as_str));
    lifecycle::clear_check_failures(&mut session.work, |rule| session.stop.has_released(rule));
    let mut evaluation = stop::StopEvaluation::new(context, &mut session.stop, &mut session.work);
    evaluation.check_project(verdict);
    store::handle_stop(context, verdict, &mut evaluation, session.edits);
    drift::handle_stop(context, verdict, &mut session.drift, &mut session.reported);
    evaluation.apply_retry_limit(verdict);
    if verdict.decision == Decision::Pass {
        workspace::end_turn(context, verdict);
    }
    lifecycle::save_checkpoint(context, verdict, &mut session.lifecycle_state(), true);
}

/// Initializes a session whose start event was missed or whose tier 1 config changed.
fn ensure_initialized(context: &EventContext<'_>, verdict: &mut Verdict, session: &mut Session) {
    if startup::ensure_initialized(context, verdict, &mut session.startup_state()) {
        drift::record_baseline(context, &mut session.drift);
        stop::save_policy_snapshot(context);
    }
}

fn deliver_tier1(context: &EventContext<'_>, verdict: &mut Verdict, session: &mut Session, heading: &str) {
    let has_remaining_rules = tiers::deliver_tier1(context, verdict, &mut session.tier_state(context.event), heading);
    deferred_output::set_rules_pending(context, &mut session.deferred_output, has_remaining_rules);
}

/// Traces programs without their arguments, because expansion can separate a secret from the name that identifies it.
fn analyze_effects<'a>(context: &EventContext<'a>, call: &'a ToolCall) -> Effects<'a> {
    let effects = effects::analyze_tool_call(context.project, &context.cwd, call);
    if tracing::enabled!(tracing::Level::DEBUG) {
        for command in &effects.commands {
            tracing::debug!(program = redact_field(command.words.first().map_or("", |word| &word.text)), "call runs");
        }
        for access in &effects.accesses {
            tracing::debug!(kind = ?access.kind, path = redact_field(&access.path), "call accesses");
        }
    }
    effects
}
