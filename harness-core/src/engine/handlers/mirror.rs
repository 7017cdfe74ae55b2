//! Syncs a configured mirror at each stop.

use super::integrity;
use crate::continuity::mirror;
use crate::continuity::mirror::SyncScope;
use crate::engine::EventContext;
use crate::model::verdict::Verdict;
use crate::validation::drift::RegionRenderer;

/// Reports sync errors to the user only, because sending them to the model would start another turn.
/// Returns the absolute paths that were written or removed.
pub(crate) fn sync_at_stop(
    context: &EventContext<'_>,
    verdict: &mut Verdict,
    reported_digest: &mut Option<String>,
) -> Vec<String> {
    let Some(settings) = &context.policy.config.mirror else { return Vec::new() };
    let mut changed_paths = Vec::new();
    let regions = RegionRenderer::new(context.project, &context.policy.config);
    let errors = match mirror::sync_with_regions(context.project, settings, SyncScope::Safe, Some(&regions)) {
        Ok(synced) => {
            let changed = synced.written.iter().chain(&synced.removed);
            changed_paths = changed.map(|file| context.project.path(file)).collect();
            synced.skipped.iter().map(ToString::to_string).collect()
        }
        Err(error) => vec![error.to_string()],
    };
    if let Some(list) = integrity::format_errors_if_changed(reported_digest, &errors) {
        verdict.add_notice(format!("harness: the mirror is not fully synced.{list}"));
    }
    changed_paths
}
