//! Follows someone else's work into build output, which scans skip although no build recreates such a file.

use super::Owner;
use super::journal::TrackedFile;
use super::timeline::Call;
use super::tracker::{GitState, Tracker};
use crate::util::path;
use crate::workspace::disposable;
use crate::workspace::repository::PathStatus;
use crate::workspace::scan::UncommittedFile;

impl TrackedFile {
    fn has_uncommitted_content(&self) -> bool {
        !self.is_clean && !self.version.is_empty()
    }

    pub(super) fn is_moved_work(&self) -> bool {
        self.is_moved && self.has_uncommitted_content()
    }
}

impl Tracker<'_, '_> {
    /// Marks the foreign files that `call` moved to a path named like output. Returns whether there are any, in which
    /// case a scan must follow to unmark those that git lists.
    pub(super) fn mark_moved_work(&mut self, call: &Call) -> bool {
        let files = &self.journal.files;
        let foreign_files =
            files.iter().filter(|(_, file)| file.has_uncommitted_content() && file.owner != Owner::Session);
        let find_destination = |path: &str| {
            let mut moves = call.moves.iter();
            moves.find_map(|(source, to)| Some(path::join(to.as_ref()?, path::strip_directory_prefix(source, path)?)))
        };
        let is_new_output = |path: &String| {
            let root = self.journal.find_checkout(path).map(|(root, _)| root);
            root.and_then(|root| path::strip_directory_prefix(root, path)).is_some_and(disposable::is_ignored_output)
                && files.get(path).is_none_or(|file| file.is_clean || file.is_moved)
        };
        let paths: Vec<_> =
            foreign_files.filter_map(|(path, _)| find_destination(path)).filter(is_new_output).collect();
        for path in &paths {
            self.observe(path, GitState::Uncommitted(PathStatus::Ignored));
            self.journal.update_file(path, |file| file.is_moved = true);
        }
        !paths.is_empty()
    }

    /// The files that [`mark_moved_work`](Self::mark_moved_work) marked.
    pub(super) fn list_moved_work(&self) -> impl Iterator<Item = (String, UncommittedFile)> {
        self.journal.files.iter().filter(|(_, file)| file.is_moved_work()).map(|(path, _)| {
            let checkout = self.journal.find_checkout(path).filter(|(_, checkout)| checkout.is_git);
            let repository = checkout.map(|(root, _)| root.into());
            (
                path.clone(),
                UncommittedFile { status: PathStatus::Ignored, repository, is_in_untracked_directory: false },
            )
        })
    }
}
