//! Runs the cross-check once per session, after the main agent has received tier 1.

use super::stop;
use crate::config::location::get_config_name;
use crate::enforcement::cross_check::{self, CountResult, CountStatus, CrossCheckCounts};
use crate::engine::EventContext;
use crate::model::verdict::Verdict;
use crate::util::redact::redact_secrets;

/// The cross-check fields of the session.
pub(crate) struct CrossCheckState<'s> {
    pub(crate) is_done: &'s mut bool,
    pub(crate) counts: &'s mut Option<CrossCheckCounts>,
    pub(crate) suggestions: &'s mut Vec<String>,
    pub(crate) has_unread_tier1: bool,
}

pub(crate) fn run_once(context: &EventContext<'_>, verdict: &mut Verdict, state: CrossCheckState<'_>) {
    let config = &context.policy.config;
    let is_waiting_for_tier1 = config.gates.block_until_tier1 && state.has_unread_tier1;
    if *state.is_done || is_waiting_for_tier1 || context.event.subagent.is_some() || !context.engine.persists_state {
        return;
    }
    *state.is_done = true;
    let total = config.cross_check.expected_counts.len();
    if total == 0 {
        return;
    }
    let results = cross_check::run(context.project, &config.cross_check);
    let counts = CrossCheckCounts::from_results(&results);
    let config_name = get_config_name(context.project);
    let messages: Vec<_> = results.iter().filter_map(|result| format_message(result, &config_name)).collect();
    let suggestions: Vec<_> = results.iter().filter_map(|result| format_suggestion(result, &config_name)).collect();
    if !messages.is_empty() {
        let heading = format!("Cross-check: {}/{total} passed", counts.passed);
        verdict.record_fired_rule("cross-check");
        verdict.add_context([&[heading][..], &messages, &suggestions].concat().join("\n"));
    }
    if results.iter().any(CountResult::has_updated_config) {
        verdict.add_notice(format!("harness cross-check:\n{}", messages.join("\n")));
        stop::accept_config(context);
    }
    *state.counts = Some(counts);
    *state.suggestions = suggestions;
}

/// Returns `None` for a count that passed.
fn format_message(CountResult { name, count, status }: &CountResult, config_name: &str) -> Option<String> {
    let expected = count.expected;
    Some(match (status, count.heal_command.as_deref().map(redact_secrets)) {
        (CountStatus::Passed, _) => return None,
        (CountStatus::Error(error), _) => format!("ERROR: {name}: {error}"),
        (CountStatus::Healed { actual }, Some(command)) => {
            format!("HEALED: {name}: ran `{command}`; the count went from {actual} to {expected}")
        }
        (CountStatus::Healed { actual }, None) => {
            format!("HEALED: {name}: updated `expected` from {expected} to {actual} in {config_name}")
        }
        (CountStatus::Drifted { actual, heal_error }, _) => {
            let cause = heal_error.as_ref().map(|error| format!(" (healing failed: {error})")).unwrap_or_default();
            format!("DRIFT: {name}: expected {expected}, got {actual}{cause}")
        }
    })
}

/// Returns the suggested fix for a count that drifted.
fn format_suggestion(CountResult { name, count, status }: &CountResult, config_name: &str) -> Option<String> {
    let CountStatus::Drifted { actual, .. } = status else { return None };
    Some(match count.heal_command.as_deref().map(redact_secrets) {
        Some(command) => format!("SUGGESTED FIX for {name}: run `{command}`, then check the count again."),
        None => format!(
            "UNRESOLVED DRIFT in {name}: if {actual} is right, write it to `expected` in {config_name}; if not, fix the project."
        ),
    })
}
