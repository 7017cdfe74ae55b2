//! Follows a checkout's refs: which commits and stashes the session made, and which refs a call deleted.

use std::collections::BTreeSet;

use super::Owner;
use super::journal::{Checkout, History};
use super::timeline::Call;
use super::tracker::Tracker;
use crate::util::path;
use crate::workspace::checkpoints::{RefName, SavedRef};
use crate::workspace::commits::compute_commit_key;
use crate::workspace::repository::{Branches, Repository, unquote_path};
use crate::workspace::version::{STALE_FINGERPRINT, compute_fingerprint, read_fingerprint};
use crate::workspace::{CLOCK_TOLERANCE, NANOS_PER_SECOND, Nanos, to_nanos};

/// The most directories of branch names that are watched.
const MAX_BRANCH_DIRECTORIES: usize = 8;
/// The most stashes that are compared with the working tree after one is applied.
const MAX_CHECKED_STASHES: usize = 4;
/// The reflog actions that create content, unlike a switch, a pull, a merge or a rebase.
const AUTHORING_ACTIONS: [&str; 5] = ["commit:", "commit (initial):", "commit (amend):", "revert:", "am:"];

/// A commit that was made during one of the session's turns.
pub(super) struct NewCommit {
    pub parent: Option<String>,
    pub paths: Vec<String>,
    key: String,
    /// Whether one of the session's calls authored it.
    is_own: bool,
}

impl Tracker<'_, '_> {
    /// The files that change with the refs, their fingerprints, and the time of the latest change.
    fn read_ref_files(&self, repository: Repository, branches: &Branches) -> (Vec<(String, u64)>, Nanos) {
        let (git_directory, common_directory) = (repository.git_directory(), repository.common_directory());
        let branch_directories: BTreeSet<_> = branches.keys().filter_map(|name| path::parent(name)).collect();
        let branch_directories = branch_directories.into_iter().take(MAX_BRANCH_DIRECTORIES);
        let paths =
            ["packed-refs", "refs/heads", "logs/refs/stash", "reftable/tables.list"].map(String::from).into_iter();
        let paths = paths.chain(branch_directories.map(|directory| format!("refs/heads/{directory}")));
        let paths = paths.map(|name| path::join(&common_directory, &name)).chain([path::join(&git_directory, "HEAD")]);
        // Dropping the last stash deletes its log, which leaves a time only on the directory.
        let log_directory = self.host().stat(&path::join(&common_directory, "logs/refs"));
        let mut latest_change = log_directory.map_or(Nanos::MIN, |metadata| to_nanos(metadata.changed));
        let now = to_nanos(self.host().now());
        let files = paths.map(|path| {
            let metadata = self.host().stat_link(&path);
            let changed = metadata.map_or(Nanos::MIN, |metadata| to_nanos(metadata.changed));
            latest_change = latest_change.max(changed);
            let is_racy = (now - CLOCK_TOLERANCE..=now).contains(&changed);
            (path, if is_racy { STALE_FINGERPRINT } else { compute_fingerprint(metadata.as_ref()) })
        });
        (files.collect(), latest_change)
    }

    fn have_ref_files_changed(&self, history: &History) -> bool {
        history.ref_files.iter().any(|(path, fingerprint)| read_fingerprint(self.host(), path) != *fingerprint)
    }

    fn read_stashes(&self, repository: Repository) -> Vec<(String, String)> {
        let exists = |name| self.host().stat(&path::join(&repository.common_directory(), name)).is_some();
        if exists("logs/refs/stash") || exists("reftable") { repository.read_stashes() } else { Vec::new() }
    }

    /// Whether a branch, a stash or `HEAD` of the checkout at `root` differs from the journal.
    pub(super) fn have_refs_changed(&mut self, root: &str) -> bool {
        let history = self.journal.histories.get(root).filter(|history| self.have_ref_files_changed(history));
        let Some(history) = history.cloned() else { return false };
        let repository = Repository::new(self.workspace.project, root);
        let (ref_files, _) = self.read_ref_files(repository, &history.branches);
        let has_changed =
            repository.read_branches() != history.branches || self.read_stashes(repository) != history.stashes;
        if !has_changed {
            self.journal.set_history(root, History { ref_files, ..history });
        }
        has_changed
    }

    fn read_index_fingerprint(&self, root: &str) -> u64 {
        let git_directory = Repository::new(self.workspace.project, root).git_directory();
        read_fingerprint(self.host(), &path::join(&git_directory, "index"))
    }

    pub(super) fn has_index_changed(&self, root: &str) -> bool {
        self.journal
            .histories
            .get(root)
            .is_none_or(|history| history.index_fingerprint != self.read_index_fingerprint(root))
    }

    /// The files that `git status` does not check in the checkout at `root`.
    pub(super) fn list_hidden_files(&mut self, root: &str) -> Vec<String> {
        let mut history = self.journal.histories.get(root).cloned().unwrap_or_default();
        let index_fingerprint = self.read_index_fingerprint(root);
        if history.index_fingerprint != index_fingerprint
            && let Ok(hidden_files) = Repository::new(self.workspace.project, root).list_hidden_files()
        {
            history = History { index_fingerprint, hidden_files, ..history };
            self.journal.set_history(root, history.clone());
        }
        history.hidden_files
    }

    /// Updates the refs of the checkout at `root`, and returns the session's new commits, oldest first.
    pub(super) fn update_history(&mut self, root: &str) -> Vec<NewCommit> {
        let previous = self.journal.histories.get(root).cloned();
        if previous.as_ref().is_some_and(|history| !self.have_ref_files_changed(history)) {
            return Vec::new();
        }
        let (repository, is_new) = (Repository::new(self.workspace.project, root), previous.is_none());
        let previous = previous.unwrap_or_else(|| {
            let checked_at = self.timeline().first_event_time.unwrap_or(Nanos::MAX);
            History { checked_at, ..History::default() }
        });
        let checked_at = to_nanos(self.host().now());
        let (branches, stashes) = (repository.read_branches(), self.read_stashes(repository));
        let (ref_files, changed_at) = self.read_ref_files(repository, &branches);
        let mut history = History { branches, stashes, ref_files, checked_at, ..previous.clone() };
        let changed_at = if is_new { changed_at } else { changed_at.max(previous.checked_at + 1) };
        let (author, call) = self.attribute(&repository.git_directory(), changed_at);
        let call = call.cloned();

        let mut commits = Vec::new();
        if author != Owner::Foreign && history.branches != previous.branches {
            commits = self.list_new_commits(repository, &previous, author);
            self.preserved_paths.extend(commits.iter().flat_map(|commit| commit.paths.clone()));
        }
        let new_stashes = history.stashes.iter().filter(|stash| !is_new && !previous.stashes.contains(stash));
        for (id, _) in new_stashes {
            let paths = repository.list_stashed_paths(id).unwrap_or_default();
            let is_own = |path: &String| self.journal.files.get(path).is_some_and(|file| file.owner == Owner::Session);
            history.own_commits.extend((author == Owner::Session && paths.iter().all(is_own)).then(|| id.clone()));
            self.preserved_paths.extend(paths);
        }
        if let Some(call) = call {
            self.record_lost_refs(repository, &previous, &history, &call);
        }
        let (checkout, head) =
            (self.journal.checkouts.get(root).cloned().unwrap_or_default(), history.branches.get("HEAD"));
        let first_head = commits.first().map_or(head, |commit| commit.parent.as_ref());
        let base = if is_new { first_head.cloned() } else { checkout.base.clone() };
        self.journal.set_checkout(root, Checkout { head: head.cloned(), base, ..checkout });
        self.journal.set_history(root, history);
        commits
    }

    fn list_new_commits(&self, repository: Repository, previous: &History, author: Owner) -> Vec<NewCommit> {
        let arguments = ["log", "-g", "--max-count=1000", "--date=unix", "--format=%H %gd %gs", "--no-show-signature"];
        let reflog = repository.run(&arguments).unwrap_or_default();
        let entries = reflog.lines().filter_map(|line| {
            let (id, rest) = line.split_once(' ')?;
            let (time, action) = rest.split_once('{')?.1.split_once("} ")?;
            Some((id, time.parse::<i64>().ok()?, action))
        });
        let recent_entries = entries.take_while(|(_, time, _)| *time >= previous.checked_at / NANOS_PER_SECOND);
        let is_authored = |action: &str| AUTHORING_ACTIONS.iter().any(|prefix| action.starts_with(prefix));
        let ids: BTreeSet<_> = recent_entries.filter(|(.., action)| is_authored(action)).map(|(id, ..)| id).collect();
        if ids.is_empty() {
            return Vec::new();
        }
        let known_tips = previous.branches.values().map(|id| format!("^{id}\n"));
        let revisions: String = ids.iter().map(|id| format!("{id}\n")).chain(known_tips).collect();
        let order = if previous.branches.is_empty() { "--no-walk" } else { "--topo-order" };
        #[rustfmt::skip]
        let arguments = [
            "log", "--stdin", "--ignore-missing", order, "--format=%x00%H %P%n%at %s", "--name-only", "--root",
            "--no-renames", "--no-relative", "--ignore-submodules", "--no-show-signature",
        ];
        let log = repository.run_with_stdin(&arguments, revisions).unwrap_or_default();
        let commits = log.rsplit('\0').filter_map(|record| {
            let mut lines = record.lines();
            let (mut commit_ids, summary) = (lines.next()?.split_whitespace(), lines.next()?);
            commit_ids.next().filter(|id| ids.contains(id))?;
            let author_time = summary.split(' ').next()?.parse().ok()?;
            let is_own = author == Owner::Session && self.timeline().was_script_running(author_time);
            let paths =
                lines.filter(|line| !line.is_empty()).map(|line| path::join(repository.root, &unquote_path(line)));
            let key = compute_commit_key(summary);
            Some(NewCommit { parent: commit_ids.next().map(String::from), paths: paths.collect(), key, is_own })
        });
        commits.collect()
    }

    /// Records which of `commits` contain only the session's work. Their files must have been observed.
    pub(super) fn record_own_commits(&mut self, root: &str, commits: &[NewCommit]) {
        let is_own = |path: &String| self.journal.files.get(path).is_some_and(|file| file.owner == Owner::Session);
        let keys = commits
            .iter()
            .filter(|commit| commit.is_own && commit.paths.iter().all(is_own))
            .map(|commit| commit.key.clone());
        let mut history = self.journal.histories.get(root).cloned().unwrap_or_default();
        history.own_commits.extend(keys);
        history.authored_commits.extend(commits.iter().map(|commit| commit.key.clone()));
        if !commits.is_empty() {
            self.journal.set_history(root, history);
        }
    }

    /// Lets the session drop a stash that it has applied, even after it edits the applied lines.
    pub(super) fn record_applied_stashes(&mut self) {
        for (root, mut history) in self.journal.histories.clone() {
            let repository = Repository::new(self.workspace.project, &root);
            let ids = history.stashes.iter().take(MAX_CHECKED_STASHES).map(|(id, _)| id.clone());
            history.own_commits.extend(ids.filter(|id| repository.is_stash_applied(id)));
            self.journal.set_history(&root, history);
        }
    }

    /// Whether the commit key or stash id `key` stands for the session's own work.
    pub(crate) fn is_own_commit(&self, key: &str) -> bool {
        self.journal.histories.values().any(|history| history.own_commits.contains(key))
    }

    fn record_lost_refs(&mut self, repository: Repository, previous: &History, current: &History, call: &Call) {
        const KEPT: [&str; 1] = ["--all"];
        let mut lost_refs = Vec::new();
        for (name, id) in previous.branches.iter().filter(|(name, _)| !current.branches.contains_key(*name)) {
            let keys = repository.list_unreachable_commits(&[id], &KEPT).unwrap_or_default();
            if !keys.is_empty() && !repository.has_equivalent_commits(id, &KEPT).unwrap_or(false) {
                lost_refs.push((RefName::Branch(name.clone()), id, keys.iter().all(|key| self.is_own_commit(key))));
            }
        }
        for (id, message) in previous.stashes.iter().filter(|stash| !call.restores && !current.stashes.contains(stash))
        {
            if !repository.is_stash_applied(id) {
                lost_refs.push((RefName::Stash(message.clone()), id, self.is_own_commit(id)));
            }
        }
        for (name, id, is_own) in lost_refs {
            let pack =
                self.transaction.as_mut().and_then(|transaction| transaction.save_commits(repository, id, &KEPT));
            let saved_ref = SavedRef { repository: repository.root.into(), name, commit: id.clone(), pack };
            self.lost_refs.push((call.clone(), saved_ref, is_own));
        }
    }
}
