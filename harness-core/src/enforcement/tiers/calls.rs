//! Determines which tier 2 entries a tool call requires.

use super::{extract_scan_text, find_triggered_entries};
use crate::config::policy::Policy;
use crate::config::tiers::Tier2;
use crate::effects::targets::list_resolved_paths;
use crate::effects::{self, Effects};
use crate::host::project::Project;
use crate::model::event::ToolCall;

/// Returns the tier 2 entries whose `paths` or `triggers` match `call`, which runs in the absolute directory `cwd`.
/// Triggers count only if `gates.tier2_keyword_scan` is set.
pub fn match_tier2_entries(project: Project<'_>, policy: &Policy, cwd: &str, call: &ToolCall) -> Vec<Tier2> {
    match_tier2_with_effects(project, policy, cwd, call, &effects::analyze_tool_call(project, cwd, call))
}

/// Like [`match_tier2_entries`], for a `call` whose `effects` are known.
pub(crate) fn match_tier2_with_effects(
    project: Project<'_>,
    policy: &Policy,
    cwd: &str,
    call: &ToolCall,
    effects: &Effects,
) -> Vec<Tier2> {
    if policy.tier2.is_empty() {
        return Vec::new();
    }
    let gates = &policy.config.gates;
    let scanned = gates.tier2_keyword_scan.then(|| extract_scan_text(project, gates, cwd, call));
    let paths = list_resolved_paths(project, effects);
    let paths: Vec<_> = paths.iter().map(|path| project.relative_path(path)).collect();
    find_triggered_entries(project, &policy.tier2, &scanned.unwrap_or_default(), &paths)
}
