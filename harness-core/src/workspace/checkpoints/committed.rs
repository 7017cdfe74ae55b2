//! Reads files from commits and from the index. Git writes them to a staging directory, which keeps binary content,
//! modes, links and filters exact.

use std::collections::BTreeMap;

use super::{Store, compute_id};
use crate::error::Result;
use crate::host::FILE_LIMIT;
use crate::util::path;
use crate::workspace::repository::{self, Repository};
use crate::workspace::version::stat_file;
use crate::workspace::{Nanos, Version, to_nanos};

/// A temporary directory in the store, which is deleted when this is dropped.
pub(in crate::workspace) struct Staging<'s> {
    store: &'s Store<'s>,
    pub directory: String,
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        self.store.remove_tree(&self.directory);
    }
}

impl Staging<'_> {
    /// The version and content of what was exported for `path`, which is under `root`.
    pub(crate) fn read(&self, root: &str, path: &str) -> Option<(Version, Vec<u8>)> {
        let (host, staged_path) =
            (self.store.project.host, path::join(&self.directory, path::strip_directory_prefix(root, path)?));
        Some(Version::read(host, &staged_path, Some(&stat_file(host, &staged_path)?), FILE_LIMIT))
    }
}

/// Exported files, by the root of their working tree and their commit.
pub(in crate::workspace) struct CommittedFiles<'s>(BTreeMap<(&'s str, &'s str), Staging<'s>>);

impl CommittedFiles<'_> {
    /// What the commit of `version` has at `path`.
    pub(crate) fn get(&self, path: &str, version: &Version) -> Option<(Version, Vec<u8>)> {
        let Version::Committed { repository, commit } = version else { return None };
        self.0.get(&(repository.as_str(), commit.as_str()))?.read(repository, path)
    }
}

impl<'s> Store<'s> {
    /// Creates a staging directory. `label` tells apart those of one moment.
    pub(super) fn create_staging(&'s self, label: &str) -> Result<Staging<'s>> {
        let name = compute_id(label, to_nanos(self.project.host.now()));
        let staging = Staging { store: self, directory: self.path(&format!("staging/{name}")) };
        // Git tracks nothing under this name, so it cannot collide with an exported file.
        self.project.host.write(&path::join(&staging.directory, ".git/version"), b"1")?;
        Ok(staging)
    }

    /// Deletes the staging directories that killed processes left before `time`.
    pub(super) fn remove_stale_staging(&self, time: Nanos) {
        let entries = self.project.host.list(&self.path("staging")).unwrap_or_default();
        for directory in entries.iter().map(|entry| self.path(&format!("staging/{}", entry.name))) {
            if self.project.host.stat(&directory).is_some_and(|metadata| to_nanos(metadata.changed) < time) {
                self.remove_tree(&directory);
            }
        }
    }

    /// Exports `paths` from `commit`, or from the index, of the working tree at `root`.
    pub(crate) fn export_files(&'s self, root: &str, commit: Option<&str>, paths: &[&str]) -> Result<Staging<'s>> {
        let staging = self.create_staging(&[root, commit.unwrap_or_default()].concat())?;
        // A worktree that was removed shared its commits with the project's.
        let surviving_root = Some(root).filter(|root| repository::is_root(self.project, root));
        let repository = Repository::new(
            self.project,
            surviving_root.or_else(|| repository::find_root(self.project, self.project.root)).unwrap_or(root),
        );
        let names: Vec<_> = paths.iter().filter_map(|path| path::strip_directory_prefix(root, path)).collect();
        repository.export_files(commit, &names, &staging.directory).map(|()| staging)
    }

    /// Exports the committed ones of `versions`.
    pub(crate) fn read_committed_files(&'s self, versions: &[(&'s str, &'s Version)]) -> Result<CommittedFiles<'s>> {
        let mut paths_by_commit: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (path, version) in versions {
            if let Version::Committed { repository, commit } = version {
                paths_by_commit.entry((repository.as_str(), commit.as_str())).or_default().push(*path);
            }
        }
        let export = |((root, commit), paths): ((&'s str, &'s str), Vec<_>)| {
            Ok(((root, commit), self.export_files(root, Some(commit), &paths)?))
        };
        paths_by_commit.into_iter().map(export).collect::<Result<_>>().map(CommittedFiles)
    }
}
