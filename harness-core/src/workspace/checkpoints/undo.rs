//! `harness undo`: chooses what to restore.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::restore::Restoration;
use super::{Checkpoint, CheckpointKind, Record, RestoreOutcome, SavedFile, Store, UndoRequest, UndoResult};
use crate::config::checkpoints::Checkpoints;
use crate::error::{Error, ErrorKind, Result};
use crate::util::{path, redact, text};
use crate::workspace::tracking::list_sessions;
use crate::workspace::{NANOS_PER_SECOND, Nanos, Version, Workspace, is_under, to_nanos};

/// The most sessions whose interrupted calls are examined first.
const MAX_SYNCHRONIZED_SESSIONS: usize = 4;
/// A session that was last active longer ago than this is not examined, unless it is the latest.
const RECENT_DURATION: Nanos = 3600 * NANOS_PER_SECOND;
const MAX_CALL_CHARS: usize = 200;

impl SavedFile {
    /// The versions that the call is known to have left.
    fn list_results(&self) -> Vec<Version> {
        self.after.iter().chain(&self.expected).cloned().collect()
    }
}

impl Record {
    /// The files that restoring this checkpoint brings back.
    fn list_restored_files(&self) -> impl Iterator<Item = &SavedFile> {
        self.files.iter().filter(|file| match self.kind {
            CheckpointKind::Destructive => file.is_lost,
            CheckpointKind::Undo => true,
            _ => file.before != Version::Absent || file.after.is_some(),
        })
    }
}

/// What restoring `file` of `record` writes. `later_records` follow `record`.
fn plan_restoration(record: &Record, file: &SavedFile, later_records: &[Record]) -> Restoration {
    if file.is_lost || record.kind == CheckpointKind::Undo {
        return Restoration::new(file, &file.before, file.list_results());
    }
    // A write's checkpoint is the state after it. The calls that have changed the file since can be undone too, as
    // long as nobody else changed it in between.
    let version = file.after.as_ref().filter(|after| **after != Version::Absent).unwrap_or(&file.before);
    let mut latest = file.after.as_ref().unwrap_or(version);
    for later in later_records.iter().flat_map(|record| &record.files).filter(|later| later.path == file.path) {
        latest = later.after.as_ref().filter(|_| later.before.has_same_content(latest)).unwrap_or(latest);
    }
    Restoration::new(file, version, vec![latest.clone()])
}

impl Workspace<'_> {
    /// The directory of this project's checkpoints, if it has any.
    pub(crate) fn find_checkpoint_directory(&self) -> Option<&str> {
        self.project.is_file(&self.store.path(super::log::FILE_NAME)).then_some(&self.store.directory)
    }

    /// The checkpoints, newest first.
    pub(crate) fn list_checkpoints(&self) -> Result<Vec<Checkpoint>> {
        self.synchronize_recent_sessions();
        Ok(self.store.read_records()?.iter().rev().map(|record| self.summarize(record)).collect())
    }

    fn summarize(&self, record: &Record) -> Checkpoint {
        let call = text::collapse_whitespace(&record.call);
        Checkpoint {
            id: record.id.clone(),
            time: Timestamp::from_second(record.time / NANOS_PER_SECOND).unwrap_or_default(),
            kind: record.kind,
            session: record.session.clone(),
            call: text::truncate_with_ellipsis(&call, MAX_CALL_CHARS).into(),
            files: record.list_restored_files().map(|file| self.project.relative_path(&file.path).into()).collect(),
            refs: record
                .refs
                .iter()
                .map(|saved| text::collapse_whitespace(&redact::redact_secrets(&saved.name.to_string())))
                .collect(),
        }
    }

    /// Records what calls destroyed without an end event, or in files that git has.
    fn synchronize_recent_sessions(&self) {
        let since = to_nanos(self.project.host.now()) - RECENT_DURATION;
        let sessions = list_sessions(&self.store).into_iter().take(MAX_SYNCHRONIZED_SESSIONS).enumerate();
        for (_, session) in sessions.filter(|(index, session)| *index == 0 || session.last_event_time > since) {
            // What is already recorded can be restored either way.
            Workspace { project: self.project, store: self.store.clone(), session_name: session.name }
                .synchronize()
                .ok();
        }
    }

    /// Restores what `request` selects. Its paths are absolute or relative to the project root.
    pub(crate) fn undo(&self, request: &UndoRequest) -> Result<UndoResult> {
        self.synchronize_recent_sessions();
        let records = self.store.read_records()?;
        let paths: Vec<_> = request.paths.iter().map(|name| self.resolve_request_path(name)).collect();
        let is_selected = |file: &&SavedFile| paths.is_empty() || paths.iter().any(|path| is_under(path, &file.path));
        let index = match &request.to {
            Some(id) => Some(self.find_record(&records, id)?),
            None if paths.is_empty() => self.find_latest_loss(&records),
            None => None,
        };
        let selected = index.and_then(|index| records.get(index..)?.split_first());
        let restorations: Vec<_> = match selected {
            Some((record, later_records)) => {
                let files = if paths.is_empty() {
                    record.list_restored_files().collect()
                } else {
                    record.files.iter().collect::<Vec<_>>()
                };
                files
                    .into_iter()
                    .filter(is_selected)
                    .map(|file| plan_restoration(record, file, later_records))
                    .collect()
            }
            None if paths.is_empty() => Vec::new(),
            None => self.find_latest_versions(&records, &paths, is_selected),
        };
        let searched_records = selected.map_or(records.as_slice(), |(record, _)| std::slice::from_ref(record));
        let has_version = |path: &&String| {
            searched_records.iter().flat_map(|record| &record.files).any(|file| is_under(path, &file.path))
        };
        if let Some(path) = paths.iter().find(|path| !has_version(path)) {
            let error = Error::new(ErrorKind::NotFound, "no saved version of this path was found");
            let help = "see `harness undo --list`; for a committed file, use `git restore`";
            return Err(error.in_file(self.project.relative_path(path)).with_help(help));
        }

        let mut result = UndoResult {
            dry_run: request.dry_run,
            checkpoint: selected.map(|(record, _)| self.summarize(record)),
            ..UndoResult::default()
        };
        let saved_refs = selected.iter().flat_map(|(record, _)| &record.refs).filter(|_| paths.is_empty());
        if !restorations.is_empty() {
            let mut record = Record {
                call: "harness undo".into(),
                ..Record::new(self, CheckpointKind::Undo, to_nanos(self.project.host.now()))
            };
            // What a restore replaces is saved even if checkpoints have since been turned off.
            let settings = Checkpoints { enabled: true, ..self.store.settings.clone() };
            let store = Store { settings: &settings, ..self.store.clone() };
            result.items =
                store.transact(|transaction| self.restore_files(transaction, &restorations, request, &mut record))?;
            result.revert_id = (!record.files.is_empty()).then_some(record.id);
        }
        if result.revert_id.is_some() {
            // The sessions must know the restored files, to notice if they are lost again.
            self.synchronize_recent_sessions();
        }
        // Each restored stash goes on top, so the oldest is first.
        let missing_refs = saved_refs.rev().filter(|saved| !saved.exists(&self.store));
        result.items.extend(missing_refs.map(|saved| saved.restore(&self.store, request.dry_run)));
        result.ok =
            result.items.iter().all(|item| matches!(item.outcome, RestoreOutcome::Restored | RestoreOutcome::Removed));
        Ok(result)
    }

    /// The form in which checkpoints name the path `name`: its directory resolved, and under the project root.
    fn resolve_request_path(&self, name: &str) -> String {
        let (host, path) = (self.project.host, self.project.path(name));
        let resolved = path::parent(&path)
            .map_or(path.clone(), |parent| path::join(&host.resolve(parent), path::file_name(&path)));
        let in_project = path::strip_directory_prefix(&host.resolve(self.project.root), &resolved);
        in_project.map(|relative| path::join(self.project.root, relative)).unwrap_or(resolved)
    }

    fn find_record(&self, records: &[Record], id: &str) -> Result<usize> {
        records.iter().position(|record| record.id.eq_ignore_ascii_case(id.trim())).ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format!("no checkpoint has the id `{id}`"))
                .with_help("see `harness undo --list`")
        })
    }

    /// The index of the latest call that did remove or replace something. A call in this worktree comes first.
    fn find_latest_loss(&self, records: &[Record]) -> Option<usize> {
        let has_effect = |record: &Record| {
            let lost_files = || record.files.iter().filter(|file| file.is_lost);
            let is_gone = |file: &SavedFile| {
                let (current, _) = self.read_current_version(&file.path);
                let is_expected = file.expected.as_ref().is_some_and(|expected| expected.has_same_content(&current));
                (current.is_empty() || is_expected) && !current.has_same_content(&file.before)
            };
            let uncommitted_paths = lost_files()
                .filter(|file| !matches!(file.before, Version::Committed { .. }))
                .map(|file| file.path.as_str());
            matches!(record.kind, CheckpointKind::Destructive | CheckpointKind::Undo)
                && (lost_files().any(|file| file.after.is_some() || is_gone(file))
                    || record.refs.iter().any(|saved| !saved.exists(&self.store))
                    || !self.list_clean_paths(uncommitted_paths).is_empty())
        };
        let is_here =
            |record: &Record| is_under(self.project.root, &record.root) || !self.project.is_directory(&record.root);
        records
            .iter()
            .rposition(|record| is_here(record) && has_effect(record))
            .or_else(|| records.iter().rposition(has_effect))
    }

    /// For each selected file, its latest saved version that differs from the disk.
    fn find_latest_versions(
        &self,
        records: &[Record],
        paths: &[String],
        is_selected: impl Fn(&&SavedFile) -> bool,
    ) -> Vec<Restoration> {
        let mut files_by_path: BTreeMap<&str, Vec<&SavedFile>> = BTreeMap::new();
        for file in records.iter().rev().flat_map(|record| &record.files).filter(is_selected) {
            files_by_path.entry(&file.path).or_default().push(file);
        }
        let restorations = files_by_path.into_iter().filter_map(|(path, files)| {
            let (current, _) = self.read_current_version(path);
            // Naming a directory brings back what was lost in it, and reverts no edit.
            let is_named = paths.iter().any(|named| named == path);
            let count = if is_named || current.is_empty() {
                usize::MAX
            } else {
                files.iter().take(2).rposition(|file| file.is_lost).map_or(0, |index| index + 1)
            };
            files.into_iter().take(count).find_map(|file| {
                let versions = file.after.iter().filter(|_| !file.is_lost).chain([&file.before]);
                let version =
                    versions.into_iter().find(|version| **version != Version::Absent && **version != current)?;
                Some(Restoration::new(file, version, file.list_results()))
            })
        });
        restorations.collect()
    }
}
