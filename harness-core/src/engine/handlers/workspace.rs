//! Keeps the workspace informed of the session's turns and calls, and reports the work that a call destroyed.

use crate::effects::{Effects, targets};
use crate::engine::EventContext;
use crate::model::event::{StartSource, ToolCall, ToolResult};
use crate::model::verdict::Verdict;
use crate::report::render::escape_control_chars;
use crate::util::text;
use crate::workspace::{Loss, Workspace};

const MAX_LISTED_ITEMS: usize = 10;

pub(crate) fn open<'a>(context: &EventContext<'a>) -> Workspace<'a> {
    Workspace::new(context.project, &context.policy.config.checkpoints, &context.event.session_id)
}

/// The workspace, unless the host has no checkpoints and no stop condition needs the session's changes.
pub(crate) fn open_if_needed<'a>(context: &EventContext<'a>) -> Option<Workspace<'a>> {
    Some(open(context)).filter(|workspace| workspace.is_inspectable() || super::stop::tracks_changes(context))
}

/// `is_new` is false for a session whose state exists, which a fork's does not.
pub(crate) fn handle_session_start(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    source: StartSource,
    is_new: bool,
) {
    if is_new && matches!(source, StartSource::Clear | StartSource::Resume) {
        // Without it, the earlier work counts as someone else's.
        open_if_needed(context).map(|workspace| workspace.continue_previous_session());
    }
    if source != StartSource::Compact {
        begin_turn(context, verdict);
    }
}

pub(crate) fn begin_turn(context: &EventContext<'_>, verdict: &mut Verdict) {
    match open_if_needed(context).map(|workspace| workspace.begin_turn()) {
        Some(Ok(losses)) => report_losses(context, verdict, &losses),
        Some(Err(error)) if context.policy.config.checkpoints.enabled => {
            verdict.add_notice(format!("harness: no checkpoint of the uncommitted work could be taken: {error}"));
        }
        _ => {}
    }
}

pub(crate) fn end_turn(context: &EventContext<'_>, verdict: &mut Verdict) {
    report_losses(context, verdict, &open_if_needed(context).map_or_default(|workspace| workspace.end_turn()));
}

pub(crate) fn handle_session_end(context: &EventContext<'_>) {
    // Without it, the session expires a day later.
    open_if_needed(context).map(|workspace| workspace.end_session());
}

pub(crate) fn handle_post_tool(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    call: &ToolCall,
    effects: &Effects,
    result: &ToolResult,
) {
    let is_relevant = !effects.accesses.is_empty() || Workspace::may_change_files(call, effects);
    let Some(workspace) = is_relevant.then(|| open_if_needed(context)).flatten() else { return };
    let has_mutations = effects.accesses.iter().any(|access| access.is_mutation());
    let targets = if has_mutations { targets::resolve_targets(context.project, effects) } else { Vec::new() };
    report_losses(context, verdict, &workspace.end_call(call, effects, &targets, result));
    report_losses(context, verdict, &workspace.track_visited_worktrees(effects, &targets));
}

/// Tells the model and the user. At the end of a turn, context would make some agents continue, so only the user is.
pub(crate) fn report_losses(context: &EventContext<'_>, verdict: &mut Verdict, losses: &[Loss]) {
    for Loss { checkpoint, restorable, unsaved } in losses {
        let list = |names: &[String]| escape_control_chars(&text::format_list(names, MAX_LISTED_ITEMS));
        let names = list(&[restorable.as_slice(), unsaved].concat());
        let mut message = format!("A tool call removed or replaced someone else's uncommitted work: {names}.");
        if !restorable.is_empty() {
            message += &format!(" `{} undo --to {checkpoint}` restores it.", context.project.quoted_executable());
        }
        if !unsaved.is_empty() {
            message += &format!(" No checkpoint has {}.", list(unsaved));
        }
        verdict.record_fired_rule("checkpoints.loss");
        verdict.add_notice(format!("harness: {message}"));
        if !context.event.kind.is_end_event() {
            verdict.add_context(format!("{message} Unless the user asked for this, restore it now and tell them."));
        }
    }
}
