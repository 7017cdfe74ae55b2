//! Compares files with the journal, attributes each change, and saves the new content.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::journal::{Edit, Journal, TrackedFile};
use super::timeline::{Call, Timeline};
use super::{Owner, Transition};
use crate::host::{Host, Metadata};
use crate::util::path;
use crate::workspace::checkpoints::{SavedRef, Transaction};
use crate::workspace::repository::PathStatus;
use crate::workspace::version::{compute_fingerprint, stat_file};
use crate::workspace::{CLOCK_TOLERANCE, Nanos, Version, Workspace, is_under, to_nanos};

/// What git says about a file.
#[derive(Clone, Copy)]
pub(in crate::workspace) enum GitState<'a> {
    NotChecked,
    Uncommitted(PathStatus),
    /// It equals `HEAD` or is build output, and no commit of the session changed it.
    Clean,
    /// A new commit of the session changed it, from its content in `parent`.
    Committed {
        parent: Option<&'a str>,
    },
}

/// One update of a session's journal.
pub(in crate::workspace) struct Tracker<'t, 'a> {
    pub workspace: &'t Workspace<'a>,
    pub journal: Journal,
    /// `None` when nothing may or can be stored.
    pub transaction: Option<&'t mut Transaction<'a>>,
    /// The call that has just finished.
    pub(super) finished_call: Option<Call>,
    pub(super) transitions: Vec<Transition>,
    /// Whether every checkout was scanned.
    pub(super) is_scanned: bool,
    /// The paths that new commits and stashes contain.
    pub(super) preserved_paths: BTreeSet<String>,
    /// The refs that a call deleted, and whether they contain only the session's work.
    pub(super) lost_refs: Vec<(Call, SavedRef, bool)>,
    pub(super) timeline: OnceCell<Timeline>,
    pub(super) other_timelines: OnceCell<Vec<Timeline>>,
}

impl<'t, 'a> Tracker<'t, 'a> {
    /// Creates a tracker that has loaded the entries of `paths`.
    pub(crate) fn new(
        workspace: &'t Workspace<'a>,
        transaction: Option<&'t mut Transaction<'a>>,
        paths: &[String],
    ) -> Self {
        Self {
            workspace,
            journal: Journal::load(workspace.project.host, &workspace.session_file("journal"), paths),
            transaction,
            finished_call: None,
            transitions: Vec::new(),
            is_scanned: false,
            preserved_paths: BTreeSet::new(),
            lost_refs: Vec::new(),
            timeline: OnceCell::new(),
            other_timelines: OnceCell::new(),
        }
    }

    pub(crate) fn host(&self) -> &'a dyn Host {
        self.workspace.project.host
    }

    pub(super) fn timeline(&self) -> &Timeline {
        self.timeline.get_or_init(|| Timeline::load(self.host(), &self.workspace.session_file("timeline")))
    }

    /// Brings the entry of `path` up to date.
    pub(crate) fn observe(&mut self, path: &str, state: GitState) {
        let metadata = stat_file(self.host(), path);
        let fingerprint = compute_fingerprint(metadata.as_ref());
        let is_new = !self.journal.files.contains_key(path);
        let mut file = self.journal.files.get(path).cloned().unwrap_or_else(|| self.infer_entry(path, state));
        let (was_clean, is_touched) = (file.is_clean, file.fingerprint != fingerprint);
        file.is_clean = match state {
            GitState::NotChecked => was_clean && !is_touched,
            GitState::Uncommitted(_) => false,
            GitState::Clean | GitState::Committed { .. } => true,
        };
        if let GitState::Uncommitted(status) = state {
            file.is_ignored = status == PathStatus::Ignored;
        }
        let needs_content = !file.is_clean && (matches!(file.version, Version::Committed { .. }) || !file.is_saved);
        if !is_touched && !file.is_racy && !needs_content {
            return self.journal.set_file(path, Some(file));
        }

        let (version, content) = match state {
            GitState::Clean if metadata.is_some() => (self.get_head_version(path), Vec::new()),
            _ if file.is_clean && !is_touched && !file.is_racy => (file.version.clone(), Vec::new()),
            _ => Version::read(self.host(), path, metadata.as_ref(), self.workspace.store.max_file_size()),
        };
        let now = to_nanos(self.host().now());
        file.fingerprint = fingerprint;
        file.is_racy = version.hash().is_some()
            && metadata.is_some_and(|metadata| (0..CLOCK_TOLERANCE).contains(&(now - to_nanos(metadata.changed))));
        let is_same = version == file.version || matches!(state, GitState::Clean) && (is_new || !is_touched);
        let before = std::mem::replace(&mut file.version, version);
        if !is_same {
            let (author, call) = self.attribute_change(path, metadata.as_ref(), is_new);
            let is_destroyer = |call: &Call| call.has_end_event && file.destroyed_by.as_ref() == Some(&call.id);
            let is_expected = call.as_ref().is_some_and(is_destroyer);
            let is_reverted = file.edit.as_ref().is_some_and(|edit| {
                edit.result == before && edit.base.hash().is_some() && edit.base.has_same_content(&file.version)
            });
            file.is_clean |= is_expected && call.as_ref().is_some_and(|call| call.is_git_only && metadata.is_some());
            let after = file.version.clone();
            let transition = Transition {
                path: path.into(),
                before,
                after,
                previous_owner: file.owner,
                was_clean,
                is_expected,
                is_reverted,
                call,
            };
            Self::apply_transition(&mut file, &transition, author, state);
            self.transitions.push(transition);
        }
        if metadata.is_some() && !file.is_clean {
            file.private_directories = self.list_private_directories(path);
        }
        file.is_saved = !file.is_clean && self.save_content(&file, &content);
        self.journal.set_file(path, Some(file));
    }

    fn list_private_directories(&self, path: &str) -> Vec<(String, u32)> {
        let parents = path::ancestors(path).skip(1).take_while(|parent| !is_under(parent, self.workspace.project.root));
        let modes = parents.filter_map(|parent| Some((parent.to_owned(), self.host().stat(parent)?.mode)));
        modes.filter(|(_, mode)| mode & 0o077 == 0).collect()
    }

    /// The entry of a file that was clean, or missing, when its checkout was last scanned.
    fn infer_entry(&self, path: &str, state: GitState) -> TrackedFile {
        let version = match (state, self.journal.find_checkout(path)) {
            (GitState::Uncommitted(PathStatus::Untracked | PathStatus::Ignored), _)
            | (GitState::Committed { parent: None }, _) => Version::Absent,
            (GitState::Committed { parent: Some(commit) }, Some((root, _))) => {
                Version::Committed { repository: root.into(), commit: commit.into() }
            }
            _ => self.get_head_version(path),
        };
        TrackedFile { version, is_clean: true, ..TrackedFile::default() }
    }

    pub(crate) fn get_head_version(&self, path: &str) -> Version {
        let head = self.journal.find_checkout(path).and_then(|(root, checkout)| Some((root, checkout.head.clone()?)));
        head.map_or_default(|(root, commit)| Version::Committed { repository: root.into(), commit })
    }

    fn apply_transition(file: &mut TrackedFile, transition: &Transition, author: Owner, state: GitState) {
        let Transition { path, before, after, was_clean, is_expected, is_reverted, call, .. } = transition;
        let keeps_earlier_change = !was_clean && (!is_expected || *is_reverted) && !before.is_empty();
        file.owner = if keeps_earlier_change { file.owner.max(author) } else { author };
        file.is_read &= author == Owner::Session && call.as_ref().is_some_and(|call| call.names_path(path));
        file.destroyed_by = None;
        let is_committed = matches!(state, GitState::Committed { .. });
        // Content that a switch, a pull or a restore brought is not the session's edit.
        if is_committed || author != Owner::Foreign && !matches!(state, GitState::Clean) {
            let earlier = file.edit.take().filter(|edit| edit.result == *before || edit.is_committed);
            let is_committed = is_committed || earlier.as_ref().is_some_and(|edit| edit.is_committed);
            let base = earlier.map_or_else(|| before.clone(), |edit| edit.base);
            file.edit = (base != *after).then(|| Edit { base, result: after.clone(), is_committed });
        }
    }

    fn save_content(&mut self, file: &TrackedFile, content: &[u8]) -> bool {
        let Some(transaction) = &mut self.transaction else { return false };
        match &file.version {
            Version::File { hash, .. } if file.is_ignored => transaction.save_if_affordable(hash, content),
            // A file that cannot be saved is reported when a call would destroy it.
            Version::File { hash, .. } => transaction.save(hash, content).is_ok(),
            // There is nothing to retry for any other version.
            _ => true,
        }
    }

    fn attribute_change(&self, path: &str, metadata: Option<&Metadata>, is_new: bool) -> (Owner, Option<Call>) {
        if let Some(call) = self.finished_call.as_ref().filter(|call| call.names_path(path) && !call.restores) {
            return (Owner::Session, Some(call.clone()));
        }
        // A deletion leaves its time on the nearest directory that remains.
        let changed =
            metadata.copied().or_else(|| path::ancestors(path).find_map(|parent| self.host().stat_link(parent)));
        let scanned_at = self.journal.find_checkout(path).map_or(Nanos::MIN, |(_, checkout)| checkout.scanned_at);
        // Renaming a directory leaves the times of its files unchanged, so only an ancestor shows when they arrived.
        let is_recent = |metadata: &Metadata| to_nanos(metadata.changed) + CLOCK_TOLERANCE > scanned_at;
        if metadata.is_some_and(|metadata| !is_recent(metadata))
            && let Some((root, _)) = self.journal.find_checkout(path)
            && let Some(directory) = path::ancestors(path)
                .skip(1)
                .take_while(|parent| *parent != root)
                .find_map(|parent| self.host().stat(parent).filter(is_recent))
        {
            // The content may still be someone else's, so a guard must treat it as foreign.
            let (owner, _) = self.attribute(path, to_nanos(directory.changed).max(scanned_at + 1));
            return (owner.max(Owner::Unknown), None);
        }
        let time = match changed.map_or(Nanos::MAX, |metadata| to_nanos(metadata.changed)) {
            time if time + CLOCK_TOLERANCE > scanned_at => time.max(scanned_at + 1),
            time => time,
        };
        let (owner, call) = self.attribute(path, time);
        if metadata.is_none() && is_new && owner != Owner::Foreign {
            let deleting_call = self.timeline().find_deleting_call(path, scanned_at, time);
            return (owner, deleting_call.cloned());
        }
        (owner, call.cloned())
    }

    /// Who changed `path` at `time`, considering parallel sessions too, and the call of this session that did.
    pub(crate) fn attribute(&self, path: &str, time: Nanos) -> (Owner, Option<&Call>) {
        let (owner, call) = self.timeline().attribute(path, time);
        if owner == Owner::Foreign || call.is_some_and(|call| call.names_path(path)) {
            return (owner, call);
        }
        let others = self.other_timelines.get_or_init(|| self.workspace.load_other_timelines(self.timeline()));
        let other_calls = others.iter().filter_map(|timeline| timeline.attribute(path, time).1);
        match other_calls.max_by_key(|other| other.names_path(path)) {
            Some(other) if other.names_path(path) || call.is_none() && other.has_end_event => (Owner::Foreign, None),
            Some(_) => (Owner::Unknown, call),
            None => (owner, call),
        }
    }
}
