//! Post-edit actions: the save reminder, Rule Zero and file sync.

use crate::effects::Effects;
use crate::enforcement::edits;
use crate::engine::EventContext;
use crate::engine::reported::ReportedMessages;
use crate::model::event::{Action, ToolCall};
use crate::model::verdict::Verdict;

/// Runs before a call, while each copy can still be compared with its unedited source.
pub(crate) fn record_sync_state(context: &EventContext<'_>, effects: &Effects) {
    for path in effects.modified_paths() {
        // Ignore the error: without a record the copy is kept, and `handle_edit` reports that.
        _ = edits::record_identical_copies(context.project, &context.policy.config.edits.sync, path);
    }
}

/// Updates the copies of the file at the absolute `path`.
pub(crate) fn sync_file(context: &EventContext<'_>, verdict: &mut Verdict, path: &str) {
    if let Err(error) = edits::sync_edited_file(context.project, &context.policy.config.edits.sync, path) {
        let name = context.project.relative_path(path);
        verdict.add_warning(&format!("harness: `edits.sync` could not copy {name}: {error}"));
    }
}

pub(crate) fn handle_edit(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    edit_count: &mut u32,
    reported: &mut ReportedMessages,
    call: &ToolCall,
    effects: &Effects,
) {
    let config = &context.policy.config;
    effects.modified_paths().for_each(|path| sync_file(context, verdict, path));
    if !call.actions.iter().any(|action| matches!(action, Action::Write { .. })) {
        return;
    }
    *edit_count = edit_count.saturating_add(1);
    if edit_count.is_multiple_of(config.edits.save_reminder_every) {
        verdict.add_context(format!(
            "SAVE REMINDER: {edit_count} edits so far. Write down any progress and decisions that exist only in this conversation."
        ));
    }
    for warning in
        effects.modified_paths().filter_map(|path| edits::check_rule_zero(context.project, &config.rule_zero, path))
    {
        if reported.mark_reported(&warning) {
            verdict.record_fired_rule("rule-zero");
            verdict.add_context(warning);
        }
    }
}
