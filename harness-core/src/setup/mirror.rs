//! Keeps an existing mirror current when `init` or `uninstall` changes its source.

use super::outcome::{FileAction, FileChange, SetupOutcome};
use crate::config::Config;
use crate::config::mirror::Mirror;
use crate::continuity::mirror::{self, SyncOutcome, SyncScope};
use crate::error::Result;
use crate::host::project::Project;
use crate::util::path;
use crate::validation::drift::{CommandPolicy, RegionRenderer};

/// Syncs a mirror that is configured or was synced before.
pub(super) fn sync_after_init(project: Project<'_>, config: &Config, outcome: &mut SetupOutcome) {
    let settings = config.mirror.clone().unwrap_or_default();
    if config.mirror.is_some() || mirror::has_manifest(project, &settings) {
        let regions = RegionRenderer::new(project, config);
        record_sync(outcome, || mirror::sync_with_regions(project, &settings, SyncScope::Safe, Some(&regions)));
    }
}

/// Removes from the mirror what `uninstall` removed from its source. `config` is the config before the uninstall.
pub(super) fn sync_after_uninstall(project: Project<'_>, config: &Config, outcome: &mut SetupOutcome) {
    let settings = config.mirror.clone().unwrap_or_default().to_normalized();
    if !outcome.has_changes() || (settings.index.is_empty() && !mirror::has_manifest(project, &settings)) {
        return;
    }
    let settings = Mirror { copy: settings.copy && mirror::has_manifest(project, &settings), ..settings };
    let regions = RegionRenderer::new(project, config).with_commands(CommandPolicy::Skip);
    record_sync(outcome, || {
        let mut synced = mirror::sync_with_regions(project, &settings, SyncScope::Uninstall, Some(&regions))?;
        synced.removed.extend(mirror::remove_empty_manifest(project, &settings)?);
        synced.written.retain(|file| !synced.removed.contains(file));
        let directories = synced.removed.iter().flat_map(|file| path::ancestors(file).skip(1));
        for directory in directories.filter(|directory| path::strip_directory_prefix(&settings.to, directory).is_some())
        {
            // Removal fails if the directory still contains files, which is intended.
            _ = project.host.remove(&project.path(directory));
        }
        Ok(synced)
    });
}

/// Runs `sync`, unless `outcome` is a dry run. A failure is a note, because the setup itself is complete.
fn record_sync(outcome: &mut SetupOutcome, sync: impl FnOnce() -> Result<SyncOutcome>) {
    if outcome.dry_run {
        return outcome.notes.push("the mirror would be synced too".into());
    }
    let synced = sync().unwrap_or_else(|error| SyncOutcome { skipped: vec![error.into()], ..SyncOutcome::default() });
    let written = synced.written.into_iter().map(|path| (path, FileAction::Update));
    for (path, action) in written.chain(synced.removed.into_iter().map(|path| (path, FileAction::Delete))) {
        if !outcome.changes.iter().any(|change| change.path == path && change.action != FileAction::Keep) {
            outcome.changes.push(FileChange { path, action, detail: "the mirror".into() });
        }
    }
    outcome.notes.extend(synced.skipped.iter().map(|finding| format!("the mirror is not fully synced: {finding}")));
}
