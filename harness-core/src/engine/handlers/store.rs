//! Database-backed session features: notices, stale facts and two stop requirements.

use super::stop::StopEvaluation;
use crate::continuity::store;
use crate::engine::EventContext;
use crate::model::verdict::Verdict;
use crate::util::text;

const MAX_LISTED_ITEMS: usize = 5;

/// Reports the notices that the caller collected while the database was open.
pub(crate) fn report_notices(context: &EventContext<'_>, verdict: &mut Verdict) {
    for notice in context.engine.store.iter().flat_map(|store_context| &store_context.notices) {
        verdict.add_warning(notice);
    }
}

pub(crate) fn handle_session_start(context: &EventContext<'_>, verdict: &mut Verdict) {
    report_notices(context, verdict);
    let Some(store_context) = context.engine.store else {
        if context.policy.config.stop.require_session_summary {
            verdict.add_notice("harness: `stop.require_session_summary` has no effect without a database.");
        }
        return;
    };
    let stale =
        store_context.snapshot.as_ref().map(|snapshot| store::find_stale_facts(context.project, &snapshot.contents));
    if let Some(stale) = stale.filter(|stale| !stale.is_empty()) {
        let list = crate::util::redact::redact_secrets(&text::format_list(&stale, MAX_LISTED_ITEMS)).into_owned();
        verdict.record_fired_rule("store.stale-facts");
        verdict.add_context(format!("STALE FACTS ({}): these files do not state the value: {list}", stale.len()));
    }
}

pub(crate) fn handle_stop(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    evaluation: &mut StopEvaluation<'_>,
    edit_count: u32,
) {
    let Some(session_status) = context.engine.store.and_then(|store_context| store_context.session_status.as_ref())
    else {
        return;
    };
    let executable = context.project.quoted_executable();
    if context.policy.config.stop.require_session_summary {
        let (edits, id) =
            (text::format_count(edit_count as usize, "edit"), text::shell_quote(&context.event.session_id));
        let reason = format!(
            "No session summary is saved ({edits} in this session). Run \
             `{executable} summary --session {id} --topic TOPIC --done ITEM --next ITEM`; both lists take more items."
        );
        evaluation
            .enforce_requirement(verdict, "stop.session-summary", |_| (!session_status.has_summary).then_some(reason));
    }
    evaluation.enforce_requirement(verdict, "stop.no-truncation", |_| {
        let rows: Vec<_> = session_status.unverified.iter().map(|(id, label)| format!("{label} (id {id})")).collect();
        (!rows.is_empty()).then(|| {
            format!(
                "No-truncation: nothing has verified what was stored as {}. For each, run \
                 `{executable} store verify ID FILE`, where FILE contains the text that should have been stored.",
                text::format_list(&rows, MAX_LISTED_ITEMS)
            )
        })
    });
}
