//! The paths that are checked with `stat` around every script, with the fingerprints that they should have.
//!
//! The first record has the project root and the time of its last scan. The list is small and needs no lock, so a call
//! that finds its files unchanged costs a bounded number of system calls and never opens the journal.

use std::collections::{BTreeMap, BTreeSet};

use super::Owner;
use super::journal::{Journal, TrackedFile};
use crate::error::Result;
use crate::host::{Host, Metadata};
use crate::util::path;
use crate::workspace::version::{compute_fingerprint, hash_content, read_fingerprint};
use crate::workspace::{CLOCK_TOLERANCE, Nanos, to_nanos};

/// With more files than this, the rest are watched through their directories, which shows deletions. A file that is
/// not covered at all is checked at the end of the turn.
const MAX_FILES: usize = 96;
const MAX_DIRECTORIES: usize = 128;
/// Appends make earlier records outdated. Above this count, a script causes a full check, which rewrites the list.
const MAX_OUTDATED_RECORDS: usize = 64;

/// The expected state of one path.
#[derive(Clone, Copy, Default)]
struct Record<'l> {
    fingerprint: u64,
    /// The journal has all that it needs to know before an edit of the file.
    is_editable: bool,
    /// The content hash if a change could leave `fingerprint` as it is, and otherwise empty.
    racy_hash: &'l str,
}

impl<'l> Record<'l> {
    fn from_fingerprint(fingerprint: u64) -> Self {
        Self { fingerprint, ..Self::default() }
    }

    fn from_file(file: &'l TrackedFile) -> Self {
        Self {
            fingerprint: file.fingerprint,
            is_editable: file.is_clean || file.is_saved && (file.is_read || file.owner == Owner::Session),
            racy_hash: file.version.hash().filter(|_| file.is_racy).unwrap_or(""),
        }
    }

    fn encode(self, list: &mut Vec<u8>, path: &str) {
        let fields: [&[u8]; _] = [
            &self.fingerprint.to_le_bytes(),
            &[self.is_editable.into()],
            path.as_bytes(),
            b"\0",
            self.racy_hash.as_bytes(),
            b"\0",
        ];
        fields.iter().for_each(|field| list.extend_from_slice(field));
    }

    /// Removes the first record from `list`, and returns it with its path.
    fn decode(list: &mut &'l [u8]) -> Option<(&'l str, Self)> {
        let (fingerprint, rest) = list.split_first_chunk()?;
        let (is_editable, rest) = rest.split_first()?;
        *list = rest;
        let mut take_text = || {
            let (text, rest) = list.split_at_checked(memchr::memchr(0, list)?)?;
            *list = rest.get(1..)?;
            str::from_utf8(text).ok()
        };
        let (path, racy_hash) = (take_text()?, take_text()?);
        Some((path, Self { fingerprint: u64::from_le_bytes(*fingerprint), is_editable: *is_editable == 1, racy_hash }))
    }
}

/// A decoded list.
pub(super) struct WatchList<'l> {
    host: &'l dyn Host,
    file: &'l str,
    root: &'l str,
    scanned_at: Nanos,
    records: BTreeMap<&'l str, Record<'l>>,
    outdated_count: usize,
}

impl<'l> WatchList<'l> {
    fn decode(host: &'l dyn Host, file: &'l str, mut bytes: &'l [u8]) -> Option<Self> {
        let (root, header) = Record::decode(&mut bytes)?;
        let (mut records, mut outdated_count) = (BTreeMap::new(), 0);
        while !bytes.is_empty() {
            let (path, record) = Record::decode(&mut bytes)?;
            outdated_count += usize::from(records.insert(path, record).is_some());
        }
        Some(Self { host, file, root, scanned_at: header.fingerprint.cast_signed(), records, outdated_count })
    }

    /// Applies `query` to the list in `file`. Returns `None` if there is none, and false if it is not valid for `root`.
    pub(super) fn query(
        host: &dyn Host,
        file: &str,
        root: &str,
        query: impl FnOnce(&WatchList<'_>) -> bool,
    ) -> Option<bool> {
        let (bytes, _) = host.read_regular(file).ok()?;
        Some(WatchList::decode(host, file, &bytes).is_some_and(|list| list.root == root && query(&list)))
    }

    /// Whether every path in the list is unchanged.
    pub(super) fn is_unchanged(&self) -> bool {
        self.outdated_count <= MAX_OUTDATED_RECORDS
            && self.records.len() <= 2 * (MAX_FILES + MAX_DIRECTORIES)
            && self.records.iter().all(|(path, record)| self.matches(path, *record, self.host.stat_link(path).as_ref()))
    }

    /// Whether the last scan, or the list, has the file at `path` as `metadata` describes it.
    pub(super) fn knows_file(&self, path: &str, metadata: &Metadata) -> bool {
        to_nanos(metadata.changed) <= self.scanned_at
            || self.records.get(path).is_some_and(|record| self.matches(path, *record, Some(metadata)))
    }

    /// Whether the journal needs no update before an edit of `path`. `is_scanned` tells whether the last scan covered
    /// the file's directory.
    pub(super) fn is_editable(&self, path: &str, is_scanned: impl FnOnce() -> bool) -> bool {
        let Some(metadata) = self.host.stat_link(path) else { return false };
        match self.records.get(path) {
            Some(record) => record.is_editable && self.matches(path, *record, Some(&metadata)),
            // A list with room for more files has every uncommitted one, so this file is as it was committed.
            None => self.records.len() < MAX_FILES && to_nanos(metadata.changed) <= self.scanned_at && is_scanned(),
        }
    }

    fn matches(&self, path: &str, record: Record<'_>, metadata: Option<&Metadata>) -> bool {
        let Some(metadata) = metadata.filter(|_| !record.racy_hash.is_empty()) else {
            return compute_fingerprint(metadata) == record.fingerprint;
        };
        let is_settled = to_nanos(self.host.now()) - to_nanos(metadata.changed) >= CLOCK_TOLERANCE;
        let is_same = compute_fingerprint(Some(metadata)) == record.fingerprint
            && self.host.read(path).is_ok_and(|content| hash_content(&content) == record.racy_hash);
        if is_same && is_settled {
            // From now on the fingerprint shows any change. Without this record, the next call reads the file again.
            let mut bytes = Vec::new();
            Record { racy_hash: "", ..record }.encode(&mut bytes, path);
            self.host.append(self.file, &bytes).ok();
        }
        is_same
    }
}

/// Brings the list in `file` up to date with `journal`.
pub(super) fn update(host: &dyn Host, file: &str, root: &str, journal: &Journal) -> Result<()> {
    let mut list = Vec::new();
    if !journal.is_complete {
        let updated_files = journal.updated_paths.iter().filter_map(|path| journal.files.get_key_value(path));
        updated_files.for_each(|(path, tracked)| Record::from_file(tracked).encode(&mut list, path));
        return if list.is_empty() { Ok(()) } else { host.append(file, &list) };
    }
    let scanned_at = journal.find_checkout(root).map_or(0, |(_, checkout)| checkout.scanned_at);
    Record::from_fingerprint(scanned_at.cast_unsigned()).encode(&mut list, root);
    for (path, fingerprint) in journal.histories.values().flat_map(|history| &history.ref_files) {
        Record::from_fingerprint(*fingerprint).encode(&mut list, path);
    }
    let mut files: Vec<_> = journal.files.iter().filter(|(_, tracked)| !tracked.is_clean).collect();
    files.sort_by_key(|(_, tracked)| tracked.owner == Owner::Session);
    let directories: BTreeSet<_> = files.iter().skip(MAX_FILES).filter_map(|(path, _)| path::parent(path)).collect();
    files.iter().take(MAX_FILES).for_each(|(path, tracked)| Record::from_file(tracked).encode(&mut list, path));
    for directory in directories.into_iter().take(MAX_DIRECTORIES) {
        Record::from_fingerprint(read_fingerprint(host, directory)).encode(&mut list, directory);
    }
    // Renaming over a file makes some file systems flush it. A reader that finds no list does a full check.
    host.remove(file).ok();
    host.append(file, &list)
}
