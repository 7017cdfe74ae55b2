//! Finds the owner and the size of what a simulation lost, and saves it.

use std::collections::{BTreeMap, BTreeSet};

use super::AtRisk;
use super::plan::{Operation, Plan};
use super::refs::LostRef;
use super::simulation::{Content, ContentKind, Simulation};
use crate::error::{Error, ErrorKind, Result};
use crate::host::FileKind;
use crate::util::{path, text};
use crate::workspace::checkpoints::{CheckpointKind, Record, RefName, SavedFile, SavedRef};
use crate::workspace::repository::{PathStatus, Repository, unquote_path};
use crate::workspace::scan::Scan;
use crate::workspace::tracking::{GitState, Tracker};
use crate::workspace::version::stat_file;
use crate::workspace::{Owner, Version, to_nanos};

/// The most files whose lines are counted. The others get their size in bytes.
const MAX_MEASURED_FILES: usize = 12;
const MAX_MEASURED_SIZE: u64 = 1 << 20;

pub(super) fn describe_failure(error: &Error) -> AtRisk {
    let name = "whatever is there".into();
    AtRisk { name, size: "not known".into(), is_foreign: true, unsaved_reason: Some(error.message.clone()) }
}

fn format_size(size: u64) -> String {
    match size {
        ..10_000 => text::format_count(usize::try_from(size).unwrap_or(0), "byte"),
        10_000..10_000_000 => format!("{} KiB", size >> 10),
        _ => format!("{} MiB", size >> 20),
    }
}

struct Reporter<'r, 't, 'a> {
    tracker: &'r mut Tracker<'t, 'a>,
    record: &'r mut Option<Record>,
}

/// What each step loses, by the step's index.
pub(super) fn describe_losses(
    tracker: &mut Tracker,
    plan: &Plan,
    simulation: &Simulation,
    lost_refs: &[LostRef],
    record: &mut Option<Record>,
) -> BTreeMap<usize, Vec<AtRisk>> {
    let contents: Vec<_> = simulation.list_lost_contents().collect();
    let is_journaled =
        |content: &&Content| content.kind == ContentKind::File && tracker.journal.updated_paths.contains(content.path);
    if !lost_refs.is_empty() || !contents.iter().all(is_journaled) {
        tracker.journal.complete();
    }
    let repositories = contents
        .iter()
        .filter_map(|content| content.file.map_or(Some(content.path), |file| file.repository.as_deref()));
    for root in repositories.chain(lost_refs.iter().map(|lost| lost.root.as_str())).collect::<BTreeSet<_>>() {
        tracker.track_checkout(root);
    }
    let mut reporter = Reporter { tracker, record };
    let mut items = Vec::new();
    for content in &contents {
        let item = match content.kind {
            ContentKind::File => reporter.describe_file(content),
            ContentKind::Staged => reporter.describe_staged_version(content),
            ContentKind::Repository => reporter.describe_repository(content.path),
        };
        let item = item
            .map(|item| AtRisk { is_foreign: item.is_foreign && !reporter.reverts_own_edit(plan, content), ..item });
        items.extend(content.destroyed_by.zip(item).map(|(step_index, item)| (step_index, item, *content)));
    }
    reporter.count_lines(&mut items);
    reporter.record_overwritten_paths(plan);
    let ref_items = lost_refs.iter().filter_map(|lost| Some((lost.step_index, reporter.describe_ref(lost)?)));
    let mut items_by_step: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (step_index, item) in items.into_iter().map(|(step_index, item, _)| (step_index, item)).chain(ref_items) {
        if plan.steps.get(step_index).is_some_and(|step| !step.is_conditional) {
            items_by_step.entry(step_index).or_default().push(item);
        }
    }
    if let (Some(record), Some(transaction)) = (reporter.record, &mut reporter.tracker.transaction)
        && (!record.files.is_empty() || !record.refs.is_empty())
        && let Err(error) = transaction.append(record)
    {
        items_by_step.values_mut().flatten().for_each(|item| item.unsaved_reason = Some(error.message.clone()));
    }
    items_by_step
}

impl Reporter<'_, '_, '_> {
    fn to_name(&self, path: &str) -> String {
        self.tracker.workspace.project.relative_path(path).into()
    }

    /// Whether `content` is replaced by what it was before the session edited it, as from a backup.
    fn reverts_own_edit(&self, plan: &Plan, content: &Content) -> bool {
        let step = content.destroyed_by.and_then(|index| plan.steps.get(index));
        let Some(Operation::Transfer { source, .. }) = step.map(|step| &step.operation) else { return false };
        let Some(file) = self.tracker.journal.files.get(content.path) else { return false };
        let (host, edit) = (self.tracker.host(), file.edit.as_ref().filter(|edit| edit.result == file.version));
        let read_source = |size| Version::read(host, source, stat_file(host, source).as_ref(), size).0;
        edit.is_some_and(|edit| {
            edit.base.hash().is_some() && edit.base.has_same_content(&read_source(edit.base.size()))
        })
    }

    fn add_lost_file(&mut self, path: &str, version: &Version) {
        let private_directories =
            self.tracker.journal.files.get(path).map_or_default(|file| file.private_directories.clone());
        if let Some(record) = &mut self.record {
            record.files.push(SavedFile { is_lost: true, private_directories, ..SavedFile::new(path, version) });
        }
    }

    /// Makes sure that the store has `version`. With checkpoints turned off, nobody expects it to.
    fn save(&mut self, version: &Version, read_content: impl FnOnce() -> Result<Vec<u8>>) -> Option<String> {
        let store = &self.tracker.workspace.store;
        let result = match (version, &mut self.tracker.transaction) {
            _ if !store.is_enabled() => Ok(()),
            (Version::Unread { size, .. }, _) if *size > store.max_file_size() => Err(Error::new(
                ErrorKind::Limit,
                format!("it exceeds `checkpoints.max_file_mb` ({})", store.settings.max_file_mb),
            )),
            (Version::Unread { .. }, _) => Err(Error::new(ErrorKind::Io, "it is not readable")),
            (Version::File { hash, .. }, Some(transaction)) => transaction.verify(hash, read_content),
            _ => Ok(()),
        };
        result.err().map(|error| error.message)
    }

    fn describe_file(&mut self, content: &Content) -> Option<AtRisk> {
        let (path, host) = (content.path, self.tracker.host());
        let status = content.file.filter(|file| file.repository.is_some()).map(|file| file.status);
        self.tracker.observe(path, status.map_or(GitState::NotChecked, GitState::Uncommitted));
        let call_id = self.record.as_ref().map(|record| record.id.clone());
        self.tracker.journal.update_file(path, |file| file.destroyed_by = call_id);
        let file = self.tracker.journal.files.get(path)?;
        let (version, is_foreign) = (file.version.clone(), file.owner != Owner::Session);
        let unsaved_reason = self.save(&version, || host.read(path));
        self.add_lost_file(path, &version);
        let size = if matches!(version, Version::Link { .. }) { "a link".into() } else { format_size(version.size()) };
        (!version.is_empty()).then(|| AtRisk { name: self.to_name(path), size, is_foreign, unsaved_reason })
    }

    fn describe_staged_version(&mut self, content: &Content) -> Option<AtRisk> {
        let (path, workspace) = (content.path, self.tracker.workspace);
        let root = content.file?.repository.as_deref()?;
        let is_foreign = self.tracker.journal.files.get(path).is_none_or(|file| file.owner != Owner::Session);
        let mut item =
            AtRisk { name: self.to_name(path), size: "its staged version".into(), is_foreign, unsaved_reason: None };
        let Some(record) = self.record.as_ref().filter(|_| workspace.store.is_enabled()) else { return Some(item) };
        // The disk's version is the one that a plain `undo` restores, so this one gets an earlier checkpoint.
        let earlier =
            Record { call: record.call.clone(), ..Record::new(workspace, CheckpointKind::Write, record.time - 1) };
        match workspace.store.export_files(root, None, &[path]).map(|staging| staging.read(root, path)) {
            Ok(Some((version, staged_content))) => {
                item.unsaved_reason = self.save(&version, || Ok(staged_content));
                match &mut self.tracker.transaction {
                    Some(transaction) if stat_file(workspace.project.host, path).is_some() => {
                        let appended =
                            transaction.append(&Record { files: vec![SavedFile::new(path, &version)], ..earlier });
                        item.unsaved_reason = item.unsaved_reason.or(appended.err().map(|error| error.message));
                    }
                    _ => self.add_lost_file(path, &version),
                }
            }
            Ok(None) => return None,
            Err(error) => item.unsaved_reason = Some(error.message),
        }
        Some(item)
    }

    /// Describes the commits that only the repository at `root` has, and saves what `undo` needs to rebuild it.
    fn describe_repository(&mut self, root: &str) -> Option<AtRisk> {
        let (project, host) = (self.tracker.workspace.project, self.tracker.host());
        let (repository, dot_git) = (Repository::new(project, root), path::join(root, ".git"));
        let has_own_objects = host.stat(&dot_git).is_some_and(|metadata| metadata.kind == FileKind::Folder);
        let list = |tips: &[&str], kept: &[&str]| {
            repository.list_unreachable_commits(tips, kept).unwrap_or_else(|error| vec![error.message])
        };
        let mut keys = list(&["HEAD"], &["--branches", "--tags", "--remotes"]);
        keys.extend(if has_own_objects { list(&["--branches", "refs/stash"], &["--remotes"]) } else { Vec::new() });
        let created_at = host.stat(&path::join(&dot_git, "description")).map(|metadata| to_nanos(metadata.changed));
        let is_own = created_at.is_some_and(|time| self.tracker.attribute(&dot_git, time).0 == Owner::Session)
            || keys.iter().all(|key| self.tracker.is_own_commit(key));

        let mut unsaved_reason = None;
        if self.record.is_some() && has_own_objects && !keys.is_empty() {
            let mut scan = Scan::new(project);
            scan.add_git_directory(&dot_git);
            unsaved_reason = scan.truncated_directories.first().map(|_| "it has too many files".into());
            for path in scan.files.keys() {
                let (version, content) = Version::read(
                    host,
                    path,
                    stat_file(host, path).as_ref(),
                    self.tracker.workspace.store.max_file_size(),
                );
                unsaved_reason = unsaved_reason.or_else(|| self.save(&version, || Ok(content)));
                self.add_lost_file(path, &version);
            }
        }
        if self.record.is_some()
            && (!has_own_objects || !keys.is_empty())
            && let Some(commit) = repository.resolve_commit("HEAD")
        {
            let listed: BTreeSet<_> =
                self.record.iter().flat_map(|record| &record.files).map(|file| file.path.clone()).collect();
            let version = Version::Committed { repository: root.into(), commit };
            let tracked_paths = repository.list_paths(&["ls-files"]).unwrap_or_default().into_iter();
            let is_clean = |path: &String| !listed.contains(path) && stat_file(host, path).is_some();
            tracked_paths.filter(is_clean).for_each(|path| self.add_lost_file(&path, &version));
        }
        let size = format!("{} that no remote has", text::format_count(keys.len(), "commit"));
        (!keys.is_empty()).then(|| AtRisk { name: self.to_name(&dot_git), size, is_foreign: !is_own, unsaved_reason })
    }

    fn describe_ref(&mut self, lost: &LostRef) -> Option<AtRisk> {
        let repository = Repository::new(self.tracker.workspace.project, &lost.root);
        if let (Some(record), Some(transaction)) = (&mut self.record, &mut self.tracker.transaction) {
            let kept_revisions: Vec<_> = lost.kept_revisions.iter().map(String::as_str).collect();
            let pack = transaction.save_commits(repository, &lost.commit, &kept_revisions);
            record.refs.push(SavedRef {
                repository: lost.root.clone(),
                name: lost.name.clone(),
                commit: lost.commit.clone(),
                pack,
            });
        }
        let size = match lost.name {
            _ if lost.commit_keys.is_empty() => return None,
            RefName::Branch(_) => {
                format!("{} on no other branch", text::format_count(lost.commit_keys.len(), "commit"))
            }
            RefName::Stash(_) => {
                text::format_count(repository.list_stashed_paths(&lost.commit).map_or(0, |paths| paths.len()), "file")
            }
        };
        let is_foreign = !lost.commit_keys.iter().all(|key| self.tracker.is_own_commit(key));
        Some(AtRisk { name: lost.name.to_string(), size, is_foreign, unsaved_reason: None })
    }

    /// Adds what `undo` needs beyond the lost content: committed files that are overwritten, the source of a move onto
    /// a file, and what each overwritten file becomes in case no end event reports it.
    fn record_overwritten_paths(&mut self, plan: &Plan) {
        let host = self.tracker.host();
        let Some(record) = self.record.as_mut() else { return };
        for step in plan.steps.iter().filter(|step| step.is_destructive && !step.is_conditional) {
            let (path, source, after) = match &step.operation {
                Operation::Write { path, text, .. }
                    if text.is_none() || record.files.iter().any(|file| file.path == *path) =>
                {
                    (path, None, text.clone())
                }
                Operation::Transfer { source, destination, is_move, .. } => {
                    let metadata = stat_file(host, source);
                    let version =
                        Version::read(host, source, metadata.as_ref(), self.tracker.workspace.store.max_file_size()).0;
                    (destination, is_move.then_some(source), metadata.map(|_| version))
                }
                Operation::Delete(paths) if paths.is_literal() => (&paths.base, None, None),
                _ => continue,
            };
            let is_listed = |record: &Record, path: &str| record.files.iter().any(|file| file.path == path);
            let journal = &mut self.tracker.journal;
            let is_committed =
                journal.files.get(path).is_some_and(|file| file.is_clean && file.version != Version::Absent);
            let is_replaced = is_listed(record, path) || is_committed;
            for path in [path].into_iter().chain(source).filter(|_| is_replaced) {
                let version =
                    journal.files.get(path).map(|file| &file.version).filter(|version| **version != Version::Absent);
                if let Some(version) = version.filter(|_| !is_listed(record, path)) {
                    record.files.push(SavedFile { is_lost: true, ..SavedFile::new(path, version) });
                    journal.update_file(path, |file| file.destroyed_by = Some(record.id.clone()));
                }
            }
            record.files.iter_mut().filter(|file| file.path == *path).for_each(|file| file.expected.clone_from(&after));
        }
    }

    /// Replaces the first sizes with line counts: those of the diff from `HEAD` for a tracked file.
    fn count_lines(&self, items: &mut [(usize, AtRisk, &Content)]) {
        let project = self.tracker.workspace.project;
        let is_measured = |(_, item, content): &&mut (usize, AtRisk, &Content)| {
            item.stops_call() && content.kind == ContentKind::File
        };
        let mut tracked_items: BTreeMap<&str, BTreeMap<&str, &mut AtRisk>> = BTreeMap::new();
        for (_, item, content) in items.iter_mut().filter(is_measured).take(MAX_MEASURED_FILES) {
            let is_small =
                |metadata: crate::host::Metadata| metadata.kind == FileKind::File && metadata.len <= MAX_MEASURED_SIZE;
            if let Some(file) = content.file.filter(|file| matches!(file.status, PathStatus::Tracked { .. })) {
                tracked_items
                    .entry(file.repository.as_deref().unwrap_or_default())
                    .or_default()
                    .insert(content.path, item);
            } else if stat_file(project.host, content.path).is_some_and(is_small)
                && let Some(text) = project.host.read(content.path).ok().and_then(|bytes| String::from_utf8(bytes).ok())
                && !text.contains('\0')
            {
                item.size = text::format_count(text.lines().count(), "line");
            }
        }
        for (root, mut items) in tracked_items {
            let paths: Vec<_> = items.keys().copied().collect();
            let arguments =
                [&["--literal-pathspecs", "diff-index", "--numstat", "--no-renames", "HEAD", "--"], paths.as_slice()]
                    .concat();
            for line in Repository::new(project, root).run(&arguments).unwrap_or_default().lines() {
                if let [added, removed, name] = line.splitn(3, '\t').collect::<Vec<_>>().as_slice()
                    && *added != "-"
                    && let Some(item) = items.get_mut(path::join(root, &unquote_path(name)).as_str())
                {
                    item.size = format!("+{added} -{removed} lines");
                }
            }
        }
    }
}
