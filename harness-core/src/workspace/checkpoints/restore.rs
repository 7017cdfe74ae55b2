//! Writes saved versions back, without ever being the cause of a loss.

use std::collections::BTreeSet;

use super::{CheckpointKind, Record, RestoreOutcome, RestoredItem, SavedFile, Transaction, UndoRequest, preview};
use crate::error::{Error, ErrorKind, Result};
use crate::host::{FILE_LIMIT, FileKind, Replacement};
use crate::util::path;
use crate::workspace::scan::Scan;
use crate::workspace::version::{read_fingerprint, stat_file};
use crate::workspace::{Version, Workspace};

/// One file to restore.
pub(super) struct Restoration {
    pub path: String,
    pub version: Version,
    /// The versions on disk that may be replaced, because the calls that are being undone left them.
    pub replaceable: Vec<Version>,
    private_directories: Vec<(String, u32)>,
}

impl Restoration {
    pub(super) fn new(file: &SavedFile, version: &Version, replaceable: Vec<Version>) -> Self {
        let (path, private_directories) = (file.path.clone(), file.private_directories.clone());
        Self { path, version: version.clone(), replaceable, private_directories }
    }
}

impl Workspace<'_> {
    pub(crate) fn read_current_version(&self, path: &str) -> (Version, Vec<u8>) {
        Version::read(self.project.host, path, stat_file(self.project.host, path).as_ref(), FILE_LIMIT)
    }

    /// Those of `paths` that exist with the content that `HEAD` has.
    pub(super) fn list_clean_paths<'p>(&self, paths: impl Iterator<Item = &'p str>) -> BTreeSet<&'p str> {
        let existing: Vec<_> = paths.filter(|path| stat_file(self.project.host, path).is_some()).collect();
        let mut scan = Scan::new(self.project);
        let is_scanned = scan.add_paths(&existing).is_ok();
        let is_versioned = |path: &str| crate::workspace::repository::find_root(self.project, path).is_some();
        existing
            .into_iter()
            .filter(|path| is_scanned && !scan.files.contains_key(*path) && is_versioned(path))
            .collect()
    }

    /// Restores each file that differs from the disk. What it replaces is first saved in `record`.
    pub(super) fn restore_files(
        &self,
        transaction: &mut Transaction,
        restorations: &[Restoration],
        request: &UndoRequest,
        record: &mut Record,
    ) -> Vec<RestoredItem> {
        transaction.pinned_hashes.extend(restorations.iter().filter_map(|file| file.version.hash().map(String::from)));
        let clean_paths = self.list_clean_paths(restorations.iter().map(|file| file.path.as_str()));
        let versions = restorations.iter().flat_map(|file| {
            file.replaceable.iter().chain([&file.version]).map(|version| (file.path.as_str(), version))
        });
        let versions: Vec<_> = versions.collect();
        // A deleted repository's own files come back first, since its commits are read from them.
        let committed_files = std::cell::LazyCell::new(|| self.store.read_committed_files(&versions));
        let (committed, saved): (Vec<_>, Vec<_>) =
            restorations.iter().partition(|file| matches!(file.version, Version::Committed { .. }));
        let mut items = Vec::new();
        for file in saved.into_iter().chain(committed) {
            let source = match &file.version {
                Version::File { hash, .. } => {
                    self.store.read_object(hash).map(|content| (file.version.clone(), content))
                }
                Version::Committed { .. } => {
                    match committed_files.as_ref().map(|files| files.get(&file.path, &file.version)) {
                        Ok(None) => continue,
                        Ok(Some(source)) => Ok(source),
                        Err(error) => Err(error.clone()),
                    }
                }
                version => Ok((version.clone(), Vec::new())),
            };
            // A clean file is newer if it was committed after the call left another version.
            let is_left_by_call = |version: &Version| match version {
                Version::Committed { .. } => {
                    let committed = committed_files.as_ref().ok().and_then(|files| files.get(&file.path, version));
                    committed.is_some_and(|(committed, _)| {
                        committed.has_same_content(&self.read_current_version(&file.path).0)
                    })
                }
                version => *version == file.version,
            };
            let is_clean = clean_paths.contains(file.path.as_str())
                && (file.replaceable.is_empty() || file.replaceable.iter().any(is_left_by_call));
            let name = self.project.relative_path(&file.path).to_owned();
            items.extend(
                match source.and_then(|source| self.restore_file(transaction, file, source, is_clean, request, record))
                {
                    Ok(item) => item,
                    Err(error) => Some(RestoredItem {
                        detail: Some(error.message),
                        ..RestoredItem::new(name, RestoreOutcome::Failed)
                    }),
                },
            );
        }
        items
    }

    fn restore_file(
        &self,
        transaction: &mut Transaction,
        Restoration { path, replaceable, private_directories, .. }: &Restoration,
        (version, content): (Version, Vec<u8>),
        is_clean: bool,
        request: &UndoRequest,
        record: &mut Record,
    ) -> Result<Option<RestoredItem>> {
        let (host, name) = (self.project.host, self.project.relative_path(path));
        let fingerprint = read_fingerprint(host, path);
        let (current, current_content) = self.read_current_version(path);
        if current == version {
            return Ok(None);
        }
        if matches!(version, Version::Unread { .. }) {
            return Err(Error::new(
                ErrorKind::Limit,
                "it was not saved, because it exceeded `checkpoints.max_file_mb` or was unreadable",
            ));
        }
        self.check_location(path)?;
        let is_newer = !current.is_empty()
            && !is_clean
            && !replaceable.iter().chain([&version]).any(|known| known.has_same_content(&current));
        let outcome = match version {
            _ if is_newer && !request.force => RestoreOutcome::Conflict,
            Version::Absent => RestoreOutcome::Removed,
            _ => RestoreOutcome::Restored,
        };
        let diff = request.dry_run.then(|| preview::format_diff(name, &current_content, &content)).flatten();
        let item = RestoredItem { diff, ..RestoredItem::new(name.into(), outcome) };
        if request.dry_run || outcome == RestoreOutcome::Conflict {
            return Ok(Some(item));
        }

        let unsaved = |error: Error| Error {
            message: format!("its current content cannot be saved first: {}", error.message),
            ..error
        };
        match &current {
            Version::File { hash, .. } => transaction.verify(hash, || Ok(current_content)).map_err(unsaved)?,
            Version::Unread { .. } => {
                return Err(unsaved(Error::new(ErrorKind::Limit, "it is too large or unreadable")));
            }
            _ => {}
        }
        let saved = SavedFile { after: Some(version.clone()), is_lost: is_newer, ..SavedFile::new(path, &current) };
        let appended = transaction.append(&Record {
            files: vec![saved.clone()],
            kind: CheckpointKind::Undo,
            ..record.clone_header()
        });
        // On a full disk, a missing file is still worth restoring.
        appended.or_else(|error| if saved.before.is_empty() { Ok(()) } else { Err(unsaved(error)) })?;
        if read_fingerprint(host, path) != fingerprint {
            return Ok(Some(RestoredItem::new(name.into(), RestoreOutcome::Conflict)));
        }
        let missing_directories: Vec<_> =
            private_directories.iter().filter(|(path, _)| host.stat(path).is_none()).collect();
        match &version {
            Version::File { mode, .. } => host.replace(path, Replacement::File { content: &content, mode: *mode })?,
            Version::Link { target } => host.replace(path, Replacement::Link { target })?,
            _ => host.remove(path)?,
        }
        missing_directories.into_iter().try_for_each(|(path, mode)| host.set_mode(path, *mode))?;
        record.files.push(saved);
        Ok(Some(item))
    }

    /// Fails if writing `path` would replace a directory, or would go through a link that has since replaced one.
    fn check_location(&self, path: &str) -> Result<()> {
        let host = self.project.host;
        if host.stat_link(path).is_some_and(|metadata| metadata.kind == FileKind::Folder) {
            return Err(Error::new(ErrorKind::Io, "a directory is at its path; move that away"));
        }
        let mut parents =
            path::ancestors(path).skip(1).take_while(|parent| !crate::workspace::is_under(parent, self.project.root));
        match parents.find(|parent| host.stat_link(parent).is_some_and(|metadata| metadata.kind != FileKind::Folder)) {
            Some(parent) => {
                let parent = self.project.relative_path(parent);
                Err(Error::new(ErrorKind::Io, format!("`{parent}` is no longer a directory; move that away")))
            }
            None => Ok(()),
        }
    }
}

impl Record {
    fn clone_header(&self) -> Self {
        let Self { id, time, kind, session, root, call, .. } = self;
        Self {
            id: id.clone(),
            time: *time,
            kind: *kind,
            session: session.clone(),
            root: root.clone(),
            call: call.clone(),
            ..Self::default()
        }
    }
}
