//! Starts a session: runs its checks, prepares its tier 1 files and reports the results.

use crate::config::gates::Delivery;
use crate::config::tiers::Tier1Kind;
use crate::enforcement::checks::CheckDefaults;
use crate::enforcement::tiers::PreparedEntry;
use crate::enforcement::{checks, tiers};
use crate::engine::EventContext;
use crate::engine::reported::ReportedMessages;
use crate::error::{Error, ErrorKind};
use crate::model::event::EventKind;
use crate::model::verdict::Verdict;
use crate::report::{Report, Status};
use crate::util::text;

/// The maximum number of checks listed in one response.
const MAX_LISTED_CHECKS: usize = 20;

/// The fields of the session that are set when it starts.
pub(crate) struct StartupState<'s> {
    pub(crate) tier1: &'s mut Option<Vec<PreparedEntry>>,
    pub(crate) failed_checks: &'s mut Vec<String>,
    pub(crate) failed_checks_reported: &'s mut bool,
    pub(crate) prompt_count: &'s mut u32,
}

/// Initializes the session and reports the startup results to the model.
pub(crate) fn start_session(context: &EventContext<'_>, verdict: &mut Verdict, state: &mut StartupState<'_>) {
    let (report, manifest) = run_checks_and_prepare_tier1(context, verdict, state);
    report_startup_summary(context, verdict, &report, manifest);
    for warning in &context.policy.warnings {
        verdict.add_warning(&format!("harness: {warning}"));
    }
    let line_count: usize = state.tier1.iter().flatten().map(|prepared| prepared.file.line_count).sum();
    if line_count > tiers::LINE_BUDGET {
        let budget = tiers::LINE_BUDGET;
        verdict.add_warning(&format!(
            "harness: tier 1 has {line_count} lines, over the advised {budget}; move some of it to tier 2."
        ));
    }
}

/// Initializes the session if needed, and refreshes tier 1 to match the current config and files. Returns
/// `true` if it initialized the session.
pub(crate) fn ensure_initialized(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    state: &mut StartupState<'_>,
) -> bool {
    if !context.engine.persists_state {
        return false;
    }
    let (project, entries) = (context.project, &context.policy.config.tiers.tier1);
    let Some(tier1) = state.tier1.as_mut().filter(|tier1| tier1.iter().map(|prepared| &prepared.entry).eq(entries))
    else {
        run_checks_and_prepare_tier1(context, verdict, state);
        return true;
    };
    let session_id = &context.event.session_id;
    let refreshed = tier1
        .iter_mut()
        .filter_map(|prepared| Some((prepared.refresh_if_changed(project, session_id)?, prepared.entry.name.clone())));
    for (error, name) in refreshed {
        report_unavailable_rules(verdict, &name, &error);
    }
    false
}

fn run_checks_and_prepare_tier1(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    state: &mut StartupState<'_>,
) -> (Report, Option<String>) {
    let (project, config, session_id) = (context.project, &context.policy.config, &context.event.session_id);
    let report = Report::new(checks::run(project, &config.checks, CheckDefaults::CHECK, context.engine.extensions));
    let lines: Vec<_> = report.results.iter().map(checks::format_result_line).collect();
    let failed = report.results.iter().filter(|result| result.is_failure());
    let failed: Vec<_> = failed.take(MAX_LISTED_CHECKS).map(checks::format_result_line).collect();
    *state.failed_checks_reported &= failed == *state.failed_checks;
    *state.failed_checks = failed;

    let mut tier1 = Vec::new();
    let report_text = tiers::format_check_report(project, &report, &lines);
    for (prepared, error) in tiers::prepare_entries(project, session_id, &config.tiers.tier1, &report_text) {
        error.inspect(|error| report_unavailable_rules(verdict, &prepared.entry.name, error));
        tier1.push(prepared);
    }
    // The caller that saves the session reports an unwritable state directory.
    let manifest = tiers::write_manifest(project, context.policy, session_id, &tier1).ok();
    *state.tier1 = Some(tier1);
    (report, manifest)
}

fn report_unavailable_rules(verdict: &mut Verdict, name: &str, error: &Error) {
    verdict.add_warning(&format!("harness: the tier 1 rules `{name}` are not available: {error}"));
}

fn report_startup_summary(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    report: &Report,
    manifest: Option<String>,
) {
    let config = &context.policy.config;
    // A global hook runs in every project, and says nothing where the user has no checks and no rule files.
    if context.project.host.is_untrusted()
        && report.results.is_empty()
        && config.tiers.tier1.is_empty()
        && context.policy.tier2.is_empty()
    {
        return;
    }
    let [passed, failed, warned] =
        [Status::Pass, Status::Fail, Status::Warn].map(|status| report.count_with_status(status));
    let warned = if warned > 0 { format!(", {warned} WARN") } else { String::new() };
    let origin = if context.engine.store.is_some() { " (DB)" } else { "" };
    let mut lines = vec![format!("STARTUP{origin}: {passed} OK, {failed} FAIL{warned}")];
    // Passing checks are omitted when the full report is inlined in this response.
    let has_report = config.tiers.tier1.iter().any(|entry| entry.kind == Tier1Kind::Checks);
    let lists_all =
        report.results.len() <= MAX_LISTED_CHECKS && !(has_report && config.gates.delivery == Delivery::Inline);
    let listed = report.results.iter().filter(|result| lists_all || result.status != Status::Pass);
    lines.extend(listed.take(MAX_LISTED_CHECKS).map(checks::format_result_line));
    lines.extend(manifest.map(|path| format!("Manifest: {path}")));
    verdict.add_context(lines.join("\n"));
}

/// Counts a prompt. Reports failed checks once, and warns at each count in `gates.prompt_health_warnings`.
pub(crate) fn count_prompt(context: &EventContext<'_>, verdict: &mut Verdict, state: &mut StartupState<'_>) {
    if !state.failed_checks.is_empty() && !std::mem::replace(state.failed_checks_reported, true) {
        let failed = text::format_count(state.failed_checks.len(), "startup check");
        let list = state.failed_checks.join("\n");
        verdict.add_context(format!("ACTION REQUIRED: {failed} failed. Fix this, or tell the user, first:\n{list}"));
    }
    *state.prompt_count = state.prompt_count.saturating_add(1);
    if context.policy.config.gates.prompt_health_warnings.contains(state.prompt_count) {
        verdict.add_context(format!(
            "CONTEXT HEALTH: this session has had {} prompts. Save what matters to files, and suggest a fresh session \
             when the present task is done.",
            state.prompt_count
        ));
    }
}

/// Reports an invalid config immediately, and again at each session start and prompt until it is fixed.
pub(crate) fn report_config_error(context: &EventContext<'_>, verdict: &mut Verdict, reported: &mut ReportedMessages) {
    let Some(error) = context.engine.config_error else { return };
    let problem = if error.kind == ErrorKind::NotFound { "missing" } else { "broken" };
    let message = format!("harness: the config is {problem}, so the last good rules and guards stay in force: {error}");
    match context.event.kind {
        EventKind::SessionStart { .. } | EventKind::Prompt { .. } => {
            reported.mark_reported(&message);
            verdict.add_warning(&message);
        }
        EventKind::PreTool { .. } | EventKind::PostTool { .. } if reported.mark_reported(&message) => {
            verdict.add_warning(&message)
        }
        EventKind::Stop { .. } if reported.mark_reported(&format!("stop {message}")) => verdict.add_notice(message),
        _ => {}
    }
}
