//! Brings the journal up to date with whole checkouts, or with the files that changed in them.

use std::collections::BTreeSet;

use super::journal::{Checkout, TrackedFile};
use super::tracker::{GitState, Tracker};
use super::{Loss, Owner};
use crate::effects::Effects;
use crate::effects::targets::AccessTarget;
use crate::error::Result;
use crate::util::path;
use crate::workspace::repository::{self, PathStatus, Repository};
use crate::workspace::scan::{Scan, UncommittedFile};
use crate::workspace::version::{compute_fingerprint, read_fingerprint, stat_file};
use crate::workspace::{Nanos, Workspace, is_under, to_nanos};

/// The most checkouts that are found by scanning. One that a call writes to is always tracked.
const MAX_CHECKOUTS: usize = 32;
const HIDDEN_STATUS: PathStatus = PathStatus::Tracked { is_staged: false, is_unstaged: true };

impl Workspace<'_> {
    /// Starts to track the other worktrees that a finished call ran a script in, or created and wrote to.
    pub(crate) fn track_visited_worktrees(&self, effects: &Effects, targets: &[AccessTarget]) -> Vec<Loss> {
        if effects.commands.is_empty() || effects.is_read_only() {
            return Vec::new();
        }
        let roots = self.list_visited_worktrees(effects, targets);
        if roots.is_empty() {
            return Vec::new();
        }
        // The next turn reports a store that cannot be opened.
        let updated = self.update(&[], |tracker| roots.iter().for_each(|root| tracker.track_checkout(root)));
        updated.map_or_default(|((), losses)| losses)
    }
}

impl Tracker<'_, '_> {
    fn find_project_checkout(&self) -> String {
        let project = self.workspace.project;
        repository::find_root(project, project.root).unwrap_or(project.root).into()
    }

    /// Scans every checkout that the session has touched, and checks the files outside them.
    pub(super) fn scan_all(&mut self) -> Result<()> {
        self.journal.complete();
        self.is_scanned = true;
        let project_checkout = self.find_project_checkout();
        let mut pending: BTreeSet<_> = self.journal.checkouts.keys().cloned().collect();
        pending.insert(project_checkout.clone());
        let mut result = Ok(());
        // A parent sorts before the checkouts in it.
        while let Some(root) = pending.pop_first() {
            match self.scan_checkout(&root) {
                Ok(nested_roots) if self.journal.checkouts.len() < MAX_CHECKOUTS => {
                    pending.extend(nested_roots.into_iter().take(MAX_CHECKOUTS));
                }
                Err(error) if root == project_checkout => result = Err(error),
                _ => {}
            }
        }
        let outside = self.journal.files.keys().filter(|path| self.journal.find_checkout(path).is_none());
        outside.cloned().collect::<Vec<_>>().iter().for_each(|path| self.observe(path, GitState::NotChecked));
        result
    }

    /// Scans the checkout at `root`, and returns the roots of the checkouts in it.
    fn scan_checkout(&mut self, root: &str) -> Result<Vec<String>> {
        let project = self.workspace.project;
        let (is_git, scanned_at) = (repository::is_root(project, root), to_nanos(project.host.now()));
        let mut scan = Scan::for_snapshot(project);
        if is_git {
            scan.add_pathspecs(root, root, &[])?;
        } else if root == project.root && !project.home_directory().is_some_and(|home| is_under(root, &home)) {
            scan.add_unversioned(root);
        }
        let previous = self.journal.checkouts.get(root).cloned();
        if previous.is_none() {
            self.journal.set_checkout(root, Checkout { is_git, scanned_at: Nanos::MIN, ..Checkout::default() });
        }
        let commits = if is_git { self.update_history(root) } else { Vec::new() };
        let hidden_files = if is_git { self.list_hidden_files(root) } else { Vec::new() };
        let checkout = self.journal.checkouts.get(root).cloned().unwrap_or_default();
        let has_new_head = previous.is_some_and(|previous| previous.head != checkout.head);

        let mut seen_paths = BTreeSet::new();
        for commit in &commits {
            for path in commit.paths.iter().filter(|path| seen_paths.insert(path.as_str())) {
                self.observe(path, GitState::Committed { parent: commit.parent.as_deref() });
                self.journal.update_file(path, |file| file.edit.iter_mut().for_each(|edit| edit.is_committed = true));
            }
        }
        self.record_own_commits(root, &commits);
        let statuses = scan.files.iter().map(|(path, file)| (path, file.status));
        // If the store fills up, ignored files are the ones to go without.
        let (ignored, others): (Vec<_>, Vec<_>) = statuses.partition(|(_, status)| *status == PathStatus::Ignored);
        for (path, status) in
            others.into_iter().chain(hidden_files.iter().map(|path| (path, HIDDEN_STATUS))).chain(ignored)
        {
            self.observe(path, GitState::Uncommitted(status));
            if self.journal.files.get(path).is_some_and(|file| file.is_moved) {
                self.journal.update_file(path, |file| file.is_moved = false);
            }
        }

        let is_unlisted = |path: &&String| {
            !scan.files.contains_key(*path)
                && !hidden_files.contains(path)
                && self.journal.find_checkout(path).is_some_and(|(innermost, _)| innermost == root)
        };
        let skipped: BTreeSet<_> =
            scan.truncated_directories.iter().chain(&scan.nested_roots).map(String::as_str).collect();
        for path in self.journal.files.keys().filter(is_unlisted).cloned().collect::<Vec<_>>() {
            let is_skipped = path::ancestors(&path).any(|directory| skipped.contains(directory))
                || self.journal.files.get(&path).is_some_and(TrackedFile::is_moved_work);
            if is_skipped || !is_git && scan.files.is_empty() && root != project.root {
                self.observe(&path, GitState::NotChecked);
            } else if is_git || stat_file(project.host, &path).is_some() {
                self.observe_clean_file(&path, has_new_head);
            } else {
                self.observe(&path, GitState::NotChecked);
            }
        }
        self.journal.set_checkout(root, Checkout { is_git, scanned_at, ..checkout });
        // A linked worktree in the project is another session's until this one writes to it.
        let is_linked = |root: &String| {
            let repository = Repository::new(project, root);
            repository.git_directory() != repository.common_directory()
        };
        Ok(scan.nested_roots.into_iter().filter(|root| !is_linked(root)).collect())
    }

    fn observe_clean_file(&mut self, path: &str, has_new_head: bool) {
        let fingerprint = read_fingerprint(self.host(), path);
        // A file that became clean without changing was committed, even if no reflog says so.
        let is_committed =
            has_new_head && self.journal.files.get(path).is_some_and(|file| file.fingerprint == fingerprint);
        self.observe(path, GitState::Clean);
        self.journal.update_file(path, |file| {
            file.edit.iter_mut().for_each(|edit| edit.is_committed |= is_committed);
            file.edit.take_if(|edit| !edit.is_committed);
        });
    }

    /// Checks every tracked file with `stat`, and asks git only if that cannot explain what happened.
    pub(super) fn check_tracked_files(&mut self) {
        self.journal.complete();
        let host = self.host();
        let (mut changed_paths, mut has_unexpected_change, mut has_unexpected_loss) = (Vec::new(), false, false);
        for (path, file) in self.journal.files.iter().filter(|(_, file)| !file.is_clean) {
            let metadata = stat_file(host, path);
            let is_changed = compute_fingerprint(metadata.as_ref()) != file.fingerprint;
            if is_changed && file.destroyed_by.is_none() {
                has_unexpected_change = true;
                // Only git can tell whether someone else's change was reverted.
                has_unexpected_loss |= file.owner != Owner::Session && !file.is_ignored && !self.is_named_by_call(path);
                has_unexpected_loss |= !file.version.is_empty() && metadata.is_none_or(|metadata| metadata.len == 0);
            }
            changed_paths.extend((is_changed || file.is_racy).then(|| path.clone()));
        }
        let roots: Vec<_> = self.journal.histories.keys().cloned().collect();
        let needs_scan = has_unexpected_loss
            || !self.journal.checkouts.contains_key(&self.find_project_checkout())
            // Git rewrites the index whenever it discards a change.
            || has_unexpected_change && roots.iter().any(|root| self.has_index_changed(root))
            || roots.iter().any(|root| self.have_refs_changed(root));
        if !needs_scan || self.scan_all().is_err() {
            changed_paths.iter().for_each(|path| self.observe(path, GitState::NotChecked));
        }
    }

    fn is_named_by_call(&self, path: &str) -> bool {
        self.finished_call.as_ref().is_some_and(|call| call.names_path(path))
    }

    /// Starts to track the checkout that contains `path`, if it is new. Returns whether `path` is worth tracking.
    pub(crate) fn track_location(&mut self, path: &str) -> bool {
        let project = self.workspace.project;
        let in_project = is_under(project.root, path).then_some(project.root);
        let root = path::parent(path).and_then(|directory| repository::find_root(project, directory)).or(in_project);
        match root {
            Some(root) if is_under(&path::join(root, ".git"), path) => false,
            Some(root) => {
                self.track_checkout(root);
                true
            }
            None => true,
        }
    }

    /// The files that a scan omits: those that `git status` does not check, and work that was moved into build output.
    pub(crate) fn list_hidden_changes(&self) -> Vec<(String, UncommittedFile)> {
        let files = self
            .journal
            .histories
            .iter()
            .flat_map(|(root, history)| history.hidden_files.iter().map(move |path| (root, path)));
        let to_file = |root: &String| UncommittedFile {
            status: HIDDEN_STATUS,
            repository: Some(root.clone()),
            is_in_untracked_directory: false,
        };
        files.map(|(root, path)| (path.clone(), to_file(root))).chain(self.list_moved_work()).collect()
    }

    pub(crate) fn track_checkout(&mut self, root: &str) {
        if !self.journal.checkouts.contains_key(root) {
            self.journal.complete();
            // The files of a checkout that git cannot read are still tracked one by one.
            self.scan_checkout(root).ok();
        }
    }

    /// Records the state of `path` when a call reads it or is about to write it, so that a later change is told apart
    /// from earlier ones.
    pub(super) fn track_file(&mut self, path: &str) {
        if self.workspace.project.is_directory(path) || !self.track_location(path) {
            return;
        }
        let checkout =
            self.journal.find_checkout(path).map(|(_, checkout)| checkout).filter(|checkout| checkout.is_git);
        let (metadata, entry) = (stat_file(self.host(), path), self.journal.files.get(path));
        let is_known = entry.is_some_and(|file| file.fingerprint == compute_fingerprint(metadata.as_ref()));
        let state = match (metadata, checkout) {
            _ if is_known || entry.is_some_and(|file| !file.is_clean) => GitState::NotChecked,
            (None, _) if entry.is_none() => GitState::Clean,
            (Some(metadata), Some(checkout)) if to_nanos(metadata.changed) <= checkout.scanned_at => GitState::Clean,
            (_, Some(_)) => {
                let mut scan = Scan::new(self.workspace.project);
                match (scan.add_paths(&[path]), scan.files.get(path)) {
                    (Ok(()), None) => GitState::Clean,
                    (_, file) => file.map_or(GitState::NotChecked, |file| GitState::Uncommitted(file.status)),
                }
            }
            (_, None) => GitState::NotChecked,
        };
        self.observe(path, state);
        let is_unread = |file: &&TrackedFile| !file.is_clean && !file.is_read && file.owner != Owner::Session;
        if let Some(file) = self.journal.files.get(path).filter(is_unread)
            && self.workspace.has_read(path, file.fingerprint)
        {
            self.journal.update_file(path, |file| file.is_read = true);
        }
    }
}
