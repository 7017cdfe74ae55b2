//! Computes and applies the changes of a sync.

use std::collections::BTreeSet;

use super::copy::{MirrorState, MirroredFile, SyncAction};
use super::documents::DocumentPlan;
use super::manifest::{self, Manifest, ManifestEntry};
use super::regions::RegionSource;
use super::selection::{filter_shareable_files, needs_directory_copy};
use super::tree::FileTree;
use super::{SyncOutcome, SyncScope};
use crate::config::mirror::Mirror;
use crate::error::{Error, ErrorKind, Result};
use crate::host::Host;
use crate::host::project::Project;
use crate::report::Finding;

/// Below this many files a thread costs more than it saves.
const FILES_PER_WORKER: usize = 100;
const MAX_WORKERS: usize = 4;

/// The differences between the source and the index and mirror. Computing a plan writes nothing.
pub struct SyncPlan<'a> {
    project: Project<'a>,
    documents: DocumentPlan,
    changes: Vec<PlannedChange>,
    /// Files that cannot or must not be synced.
    skipped: Vec<Finding>,
    manifest_file: String,
    /// The manifest on disk, and the new manifest before any of `changes` is applied.
    manifests: (Option<Manifest>, Option<Manifest>),
}

/// A write or a removal.
struct PlannedChange {
    name: String,
    is_router: bool,
    target: String,
    action: SyncAction,
}

impl<'a> SyncPlan<'a> {
    /// Compares the source with the mirror. Fails if the source is missing or either directory cannot be listed.
    /// Of the generated regions, it covers only the index in each instruction file.
    pub fn new(project: Project<'a>, settings: &Mirror, scope: SyncScope) -> Result<Self> {
        Self::with_regions(project, settings, scope, None)
    }

    /// Like [`new`](Self::new), but with `regions` it also covers the files of `mirror.index`.
    pub(crate) fn with_regions(
        project: Project<'a>,
        settings: &Mirror,
        scope: SyncScope,
        regions: Option<&dyn RegionSource>,
    ) -> Result<Self> {
        let settings = settings.to_normalized();
        let scope = if super::makes_copies(project, &settings) { scope } else { SyncScope::Index };
        let (stored, manifest_file) = (Manifest::read(project, &settings)?, manifest::get_path(&settings));
        let (stored, manifest_error) =
            stored.transpose().map_or_else(|error| (None, Some(error)), |stored| (stored, None));
        let has_manifest = stored.is_some();
        let manifest = stored.unwrap_or_else(|| Manifest::empty(&settings));
        let mut state = MirrorState {
            project,
            settings,
            manifest,
            files: BTreeSet::new(),
            mirror: FileTree::default(),
            force: scope == SyncScope::Forced,
        };
        let copies_directory = scope != SyncScope::Index && needs_directory_copy(&state, scope)?;
        let roots = [&state.settings.from, &state.settings.to];
        let roots: Vec<_> = roots.into_iter().take(1 + usize::from(copies_directory)).collect();
        let mut trees = state
            .project
            .host
            .map_parallel(&roots, choose_worker_count(project.host, state.manifest.files.len()), |root| {
                FileTree::read(project, root)
            })
            .into_iter();
        let source = trees.next().transpose()?.unwrap_or_default();
        state.mirror = trees.next().transpose()?.unwrap_or_default();
        state.files = filter_shareable_files(&state, source.files)?;

        let manifests = (None, (scope != SyncScope::Index).then(|| Manifest::empty(&state.settings)));
        let mut plan = Self {
            project,
            documents: DocumentPlan::new(&state, regions),
            changes: Vec::new(),
            skipped: Vec::new(),
            manifest_file,
            manifests,
        };
        if copies_directory {
            plan.add_files(&state, &state.files);
        }
        if scope != SyncScope::Index {
            plan.add_routers(&state, scope)?;
        }
        if !plan.skipped.is_empty() {
            plan.skipped.extend(manifest_error.map(Finding::from));
        }
        plan.manifests.0 = (has_manifest && scope != SyncScope::Index).then_some(state.manifest);
        Ok(plan)
    }

    /// Returns the files that are missing from a managed index, and the errors that prevent regenerating an index.
    pub fn unindexed_files(&self) -> Vec<Finding> {
        let unindexed = self.documents.stale.iter().flat_map(|document| document.unindexed.clone());
        unindexed.chain(self.documents.errors.clone()).collect()
    }

    /// Returns the entries of a managed index whose file does not exist.
    pub fn dead_entries(&self) -> Vec<Finding> {
        self.documents.stale.iter().flat_map(|document| document.dead.clone()).collect()
    }

    /// Returns the copies that a sync would change or skip.
    pub fn list_drift(&self) -> Vec<Finding> {
        let pending = self.changes.iter().map(|change| {
            let reason =
                if let SyncAction::Write { reason, .. } = change.action { reason } else { "has no source file" };
            Finding::with_location(&change.target, None, reason)
        });
        pending.chain(self.skipped.clone()).collect()
    }

    /// Returns the findings for every region that a sync would rewrite, or cannot generate.
    pub fn list_stale_regions(&self) -> Vec<Finding> {
        let outdated = self.documents.stale.iter().flat_map(|document| document.outdated.clone());
        self.unindexed_files().into_iter().chain(self.dead_entries()).chain(outdated).collect()
    }

    /// Returns the files that a sync would skip.
    pub(super) fn skipped_files(&self) -> Vec<Finding> {
        [self.documents.errors.as_slice(), &self.skipped].concat()
    }

    pub(super) fn is_up_to_date(&self) -> bool {
        self.documents.stale.is_empty() && self.changes.is_empty() && self.manifests.0 == self.manifests.1
    }

    /// Writes the manifest last. After a crash, the copies already written match their source, so the next sync adopts
    /// them.
    pub(super) fn apply_changes(self) -> Result<SyncOutcome> {
        let mut synced = SyncOutcome { skipped: self.skipped_files(), ..SyncOutcome::default() };
        let Self { project, manifests: (stored, mut manifest), .. } = self;
        for document in self.documents.stale {
            match project.write(&document.file, &document.text) {
                Ok(()) => synced.written.push(document.file),
                Err(error) => synced.skipped.push(error.into()),
            }
        }
        for change in self.changes {
            match change.apply_change(project, manifest.as_mut()) {
                Ok(()) if matches!(change.action, SyncAction::Remove) => synced.removed.push(change.target),
                Ok(()) => synced.written.push(change.target),
                Err(error) => synced.skipped.push(error.in_file(change.target).into()),
            }
        }
        if let Some(manifest) = manifest.filter(|manifest| Some(manifest) != stored.as_ref()) {
            project.save_json(&self.manifest_file, &manifest)?;
            synced.written.push(self.manifest_file);
        }
        Ok(synced)
    }

    /// Removes only files that the directory walk found, so a path in the manifest cannot escape the mirror.
    fn add_files(&mut self, state: &MirrorState<'_>, files: &BTreeSet<String>) {
        for name in state.manifest.files.difference(files).filter(|name| state.mirror.files.contains(*name)) {
            let copy = state.locate_file(name);
            self.add_action(&copy, state.plan_removal(&copy));
        }
        let copies: Vec<_> = files.iter().map(|name| state.locate_file(name)).collect();
        let host = state.project.host;
        let plan_copy = |copy: &MirroredFile<'_>| state.plan_update(copy, self.read_source(state, copy)?);
        let actions = host.map_parallel(&copies, choose_worker_count(host, copies.len()), plan_copy);
        for (copy, action) in copies.iter().zip(actions) {
            self.add_action(copy, action);
        }
    }

    fn add_routers(&mut self, state: &MirrorState<'_>, scope: SyncScope) -> Result<()> {
        for (source, target) in &state.settings.routers {
            let copy = state.locate_router(source, target);
            if self.project.is_file(source) {
                let content = self.read_source(state, &copy)?;
                self.add_action(&copy, state.plan_update(&copy, content));
            } else if scope != SyncScope::Uninstall {
                let error = Error::new(ErrorKind::NotFound, "no such file").in_file(source);
                return Err(error.with_help("create it, or name the files to copy in `mirror.routers`"));
            } else if state.manifest.routers.contains_key(target) && self.project.is_file(target) {
                self.add_action(&copy, state.plan_removal(&copy));
            }
        }
        Ok(())
    }

    /// Returns the content that the source of `copy` has once its regions are regenerated, and its permission bits.
    fn read_source(&self, state: &MirrorState<'_>, copy: &MirroredFile<'_>) -> Result<(Vec<u8>, u32)> {
        let (content, mode) = state.read(&copy.source)?;
        Ok((self.documents.get_new_text(&copy.source).map_or(content, Vec::from), mode))
    }

    fn add_action(&mut self, copy: &MirroredFile<'_>, action: Result<SyncAction>) {
        let &MirroredFile { name, is_router, .. } = copy;
        let mut manifest_entry = match copy.manifest_entry {
            ManifestEntry::Absent => None,
            ManifestEntry::WithoutDigest => Some(None),
            ManifestEntry::WithDigest(digest) => Some(Some(digest.to_owned())),
        };
        // A copy that no manifest lists yet may match `mirror.index`, but gets its regions from its source.
        if matches!(action, Ok(SyncAction::Keep(_) | SyncAction::Write { .. })) {
            self.documents.stale.retain(|document| document.file != copy.target);
        }
        match action {
            Ok(SyncAction::Keep(digest)) => manifest_entry = Some(Some(digest)),
            Ok(SyncAction::Shared) => manifest_entry = None,
            Ok(SyncAction::Skip(reason)) => self.skipped.push(Finding::with_location(&copy.target, None, reason)),
            Ok(action) => {
                self.changes.push(PlannedChange { name: name.into(), is_router, target: copy.target.clone(), action })
            }
            Err(error) => self.skipped.push(error.into()),
        }
        if let Some((manifest, digest)) = self.manifests.1.as_mut().zip(manifest_entry) {
            manifest.insert_entry(name, is_router, digest);
        }
    }
}

impl PlannedChange {
    fn apply_change(&self, project: Project<'_>, manifest: Option<&mut Manifest>) -> Result<()> {
        let target = project.path(&self.target);
        project.check_write_target(&target)?;
        let SyncAction::Write { content, mode, .. } = &self.action else {
            project.host.remove(&target)?;
            manifest.into_iter().for_each(|manifest| manifest.remove_entry(&self.name, self.is_router));
            return Ok(());
        };
        project.host.write(&target, content)?;
        if let Some(manifest) = manifest {
            manifest.insert_entry(&self.name, self.is_router, Some(manifest::compute_digest(content)));
        }
        project.host.set_mode(&target, *mode)
    }
}

fn choose_worker_count(host: &dyn Host, file_count: usize) -> usize {
    match file_count / FILES_PER_WORKER {
        0 | 1 => 1,
        useful_count => host.get_cpu_count().min(useful_count).min(MAX_WORKERS),
    }
}
