//! What a session has changed, for the conditions of a stop.

use std::collections::BTreeMap;

use super::Loss;
use crate::error::Result;
use crate::util::text;
use crate::workspace::version::stat_file;
use crate::workspace::{Version, Workspace};

/// A file that the session has modified, added or deleted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ChangedFile {
    /// Its absolute path.
    pub path: String,
    /// Its version before the session's change.
    pub base: Version,
    /// Its version as the session left it. Someone else may have changed it since.
    pub result: Version,
    /// Whether it differs from `HEAD`.
    pub is_uncommitted: bool,
}

/// The state of the checkouts that a session has touched. Ignored files and files outside them are left out.
#[derive(Clone, Debug, Default)]
pub(crate) struct SessionChanges {
    /// The session's changes, committed or not, sorted by path.
    pub files: Vec<ChangedFile>,
    /// Every file that git reports as uncommitted, whoever changed it.
    pub uncommitted_paths: Vec<String>,
    /// The commit at which the session found each checkout, by the checkout's root.
    pub base_commits: BTreeMap<String, String>,
    /// The losses that only this scan revealed.
    pub losses: Vec<Loss>,
}

impl SessionChanges {
    /// Identifies the content of the changed files that `is_selected` accepts. A commit does not change it.
    pub(crate) fn compute_content_key(&self, is_selected: impl Fn(&str) -> bool) -> String {
        let files = self.files.iter().filter(|file| is_selected(&file.path));
        text::compute_digest(format!("{:?}", files.map(|file| (&file.path, &file.result)).collect::<Vec<_>>()))
    }
}

impl Workspace<'_> {
    /// Scans the session's checkouts, with one `git status` each, and returns what it has changed.
    pub(crate) fn list_changes(&self) -> Result<SessionChanges> {
        let (changes, losses) = self.update(&[], |tracker| -> Result<_> {
            tracker.scan_all()?;
            let (journal, mut changes) = (&tracker.journal, SessionChanges::default());
            for (path, file) in journal.files.iter().filter(|(_, file)| !file.is_ignored) {
                let Some((root, checkout)) = journal.find_checkout(path) else { continue };
                let is_hidden = journal.histories.get(root).is_some_and(|history| history.hidden_files.contains(path));
                let is_uncommitted = checkout.is_git && !file.is_clean && !is_hidden;
                changes.uncommitted_paths.extend(is_uncommitted.then(|| path.clone()));
                let edit = file.edit.clone();
                changes.files.extend(edit.map(|edit| ChangedFile {
                    path: path.clone(),
                    base: edit.base,
                    result: edit.result,
                    is_uncommitted,
                }));
            }
            let checkouts = journal.checkouts.iter();
            changes.base_commits =
                checkouts.filter_map(|(root, checkout)| Some((root.clone(), checkout.base.clone()?))).collect();
            Ok(changes)
        })?;
        Ok(SessionChanges { losses, ..changes? })
    }

    /// The content of each path's version, with two git processes for each commit. It is `None` for a version that is
    /// no regular file, or that neither the disk nor the store has.
    pub(crate) fn read_versions(&self, versions: &[(&str, &Version)]) -> Result<Vec<Option<Vec<u8>>>> {
        let host = self.project.host;
        let committed_files = self.store.read_committed_files(versions)?;
        let read = |(path, version): &(&str, &Version)| match version {
            Version::Committed { .. } => committed_files
                .get(path, version)
                .filter(|(found, _)| found.hash().is_some())
                .map(|(_, content)| content),
            Version::File { hash, .. } => self.store.read_object(hash).ok().or_else(|| {
                let (current, content) = Version::read(host, path, stat_file(host, path).as_ref(), version.size());
                current.has_same_content(version).then_some(content)
            }),
            _ => None,
        };
        Ok(versions.iter().map(read).collect())
    }
}
