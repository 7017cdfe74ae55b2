//! Maintains a copy of one agent's configuration for other agents, and the generated regions of documents.
//!
//! A sync first computes a [`SyncPlan`] without writing. A check reports the plan; a sync applies it.

mod copy;
mod documents;
mod index;
mod legacy;
mod manifest;
mod markers;
mod plan;
mod references;
mod regions;
mod selection;
mod tree;

pub use index::{INDEX_BEGIN, INDEX_END};
pub use plan::SyncPlan;
pub(crate) use regions::RegionSource;

use crate::config::mirror::Mirror;
use crate::error::Result;
use crate::host::project::Project;
use crate::report::{CheckResult, Finding};
use crate::util::{path, text};

/// Which files a sync may write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SyncScope {
    /// The generated regions and every unmodified copy.
    #[default]
    Safe,
    /// Also edited copies, and unmanaged files at a copy's path.
    Forced,
    /// Only the generated regions.
    Index,
    /// As `Safe`, but the source directory and the instruction files may be gone, and their copies are then removed.
    Uninstall,
}

/// The result of a sync. Paths are relative to the project root.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SyncOutcome {
    /// Files that were created or updated.
    pub written: Vec<String>,
    /// Copies that were removed because their source was deleted.
    pub removed: Vec<String>,
    /// Files that were skipped, each with the reason.
    pub skipped: Vec<Finding>,
}

impl From<SyncOutcome> for CheckResult {
    fn from(synced: SyncOutcome) -> Self {
        let actions = [("wrote", &synced.written), ("removed", &synced.removed)];
        let actions = actions.iter().filter(|(_, files)| !files.is_empty());
        let detail = actions
            .map(|(verb, files)| format!("{verb} {}", text::format_list(files, 10)))
            .collect::<Vec<_>>()
            .join("; ");
        Self::fail_on_findings("mirror", synced.skipped).with_detail(if detail.is_empty() {
            "nothing written"
        } else {
            &detail
        })
    }
}

/// Updates the index and the mirror. Writes nothing if they are up to date.
///
/// ```
/// use harness_core::internal::continuity::mirror;
/// use harness_core::{config::mirror::Mirror, host::MemoryHost, project::Project};
/// let host = MemoryHost::default();
/// let project = Project::new(&host, "/shop");
/// project.write("CLAUDE.md", "Read .claude/rules/tests.md")?;
/// project.write(".claude/rules/tests.md", "Test first.")?;
/// mirror::sync(project, &Mirror::default(), mirror::SyncScope::Safe)?;
/// assert_eq!(project.read_text("AGENTS.md")?, "Read .agents/rules/tests.md");
/// # Ok::<(), harness_core::Error>(())
/// ```
pub fn sync(project: Project<'_>, settings: &Mirror, scope: SyncScope) -> Result<SyncOutcome> {
    sync_with_regions(project, settings, scope, None)
}

/// Like [`sync`], but with `regions` it also regenerates the files of `mirror.index`.
pub(crate) fn sync_with_regions(
    project: Project<'_>,
    settings: &Mirror,
    scope: SyncScope,
    regions: Option<&dyn RegionSource>,
) -> Result<SyncOutcome> {
    let plan = SyncPlan::with_regions(project, settings, scope, regions)?;
    if plan.is_up_to_date() {
        return Ok(SyncOutcome { skipped: plan.skipped_files(), ..SyncOutcome::default() });
    }
    // Another sync may finish while this one waits for the lock, so the plan is computed again.
    let _lock = project.host.lock(&project.state_path("sync.lock"))?;
    SyncPlan::with_regions(project, settings, scope, regions)?.apply_changes()
}

/// Whether a sync copies files. A project with `mirror.index` and no agent setup to copy only has regions.
fn makes_copies(project: Project<'_>, settings: &Mirror) -> bool {
    let has_source = || {
        settings.from != Mirror::default().from
            || project.is_directory(&settings.from)
            || has_manifest(project, settings)
    };
    settings.copy && (settings.index.is_empty() || has_source())
}

/// Removes the manifest if it lists no copy. Returns its path if it was removed.
pub(crate) fn remove_empty_manifest(project: Project<'_>, settings: &Mirror) -> Result<Option<String>> {
    let stored = manifest::Manifest::read(project, settings)?.and_then(Result::ok);
    let is_empty = stored.is_some_and(|stored| stored.files.is_empty() && stored.routers.is_empty());
    let file = manifest::get_path(settings);
    is_empty.then(|| project.host.remove(&project.path(&file)).map(|()| file)).transpose()
}

/// Whether the project has been synced before.
pub(crate) fn has_manifest(project: Project<'_>, settings: &Mirror) -> bool {
    project.is_file(&manifest::get_path(settings))
}

/// Whether an instruction file has the markers of a managed index.
pub fn has_index(project: Project<'_>, settings: &Mirror) -> bool {
    let has_markers = |text: String| {
        !markers::find_regions(&text, markers::MarkerFilter::Index).is_ok_and(|regions| regions.is_empty())
    };
    settings.routers.keys().any(|router| project.read_text(router).is_ok_and(has_markers))
}

/// Whether a change to `file`, relative to the project root, can make the index or the mirror stale.
pub(crate) fn affects_mirror(settings: &Mirror, file: &str) -> bool {
    let Mirror { from, to, routers, .. } = settings.to_normalized();
    let relative_path = path::strip_directory_prefix(&from, file).or(path::strip_directory_prefix(&to, file));
    relative_path.is_some_and(|name| !tree::is_local(name))
        || routers.iter().any(|(source, copy)| file == source || file == copy)
}
