//! Enforces `retention_days` and `max_size_mb`, oldest first.

use std::collections::{BTreeMap, BTreeSet};

use super::store::{Header, to_allocated_size};
use super::{CheckpointKind, Record, Store, Transaction, log};
use crate::error::Result;
use crate::host::FileKind;
use crate::util::path;
use crate::workspace::tracking::{Journal, SESSION_FILES, list_sessions};
use crate::workspace::{NANOS_PER_SECOND, Nanos, to_json_line, to_nanos};

const DAY: Nanos = 86_400 * NANOS_PER_SECOND;
/// A session with no end event counts as live for this long after its last event.
const LIVE_DURATION: Nanos = DAY;
/// Keeps the log quick to read, and far under the limit on a file that is read whole.
const MAX_LOG_SIZE: u64 = 64 << 20;

impl Store<'_> {
    /// Deletes the other projects' stores in which everything has expired, since no session will prune them.
    fn remove_abandoned_stores(&self) {
        let Some(parent) = path::parent(&self.directory).filter(|_| self.is_private) else { return };
        let (host, now) = (self.project.host, to_nanos(self.project.host.now()));
        for entry in host.list(parent).unwrap_or_default().iter().filter(|entry| entry.kind == FileKind::Folder) {
            let store = Store { directory: path::join(parent, &entry.name), ..self.clone() };
            let Some(metadata) = host.stat(&store.path("store.json")) else { continue };
            let age = now - to_nanos(metadata.modified);
            let has_expired =
                |header: Header| header.pruned_at > 0 && age > DAY.saturating_mul(header.retention_days.into());
            let is_other = store.directory != self.directory;
            if is_other
                && age > LIVE_DURATION
                && self.project.load_json(&store.path("store.json")).is_some_and(has_expired)
            {
                self.remove_tree(&store.directory);
            }
        }
    }

    /// Deletes the directory at `path` with everything in it, without following links.
    pub(super) fn remove_tree(&self, path: &str) {
        let host = self.project.host;
        for entry in host.list(path).unwrap_or_default() {
            let child = path::join(path, &entry.name);
            if entry.kind == FileKind::Folder { self.remove_tree(&child) } else { _ = host.remove(&child) }
        }
        host.remove(path).ok();
    }
}

impl Transaction<'_> {
    /// Prunes once a day, and whenever the store is over a limit. `journal` is the caller's, not yet written.
    pub(crate) fn prune_if_due(&mut self, journal: &Journal) -> Result<()> {
        let host = self.store.project.host;
        let log_size = host.stat(&self.store.path(log::FILE_NAME)).map_or(0, |metadata| metadata.len);
        let is_due = to_nanos(host.now()).saturating_sub(self.header.pruned_at) > DAY;
        if !is_due && self.header.size <= self.store.max_size() && log_size <= MAX_LOG_SIZE {
            return Ok(());
        }
        self.pinned_hashes.extend(journal.list_hashes().map(String::from));
        self.store.remove_abandoned_stores();
        self.prune(0)
    }

    /// Deletes what has expired, then the oldest checkpoints until `needed_size` bytes fit with some to spare.
    pub(super) fn prune(&mut self, needed_size: u64) -> Result<()> {
        let (store, host) = (&self.store, self.store.project.host);
        let now = to_nanos(host.now());
        let expiry = now.saturating_sub(DAY.saturating_mul(store.settings.retention_days.into()));
        let (mut live_sessions, mut pinned_hashes) = (BTreeSet::new(), self.pinned_hashes.clone());
        for session in list_sessions(store) {
            if session.end_time.is_none() && now - session.last_event_time < LIVE_DURATION {
                let mut journal = Journal::load(host, &store.session_file(&session.name, "journal"), &[]);
                journal.complete();
                pinned_hashes.extend(journal.list_hashes().map(String::from));
                live_sessions.insert(session.name);
            } else if session.last_event_time < expiry.min(now - LIVE_DURATION) {
                SESSION_FILES
                    .iter()
                    .for_each(|extension| _ = host.remove(&store.session_file(&session.name, extension)));
            } else {
                // If it is resumed, it must not take its objects for granted.
                host.remove(&store.session_file(&session.name, "watch")).ok();
            }
        }

        let objects = host.list(&store.path("objects")).unwrap_or_default().into_iter();
        let get_size =
            |name: &str| host.stat(&store.path(&format!("objects/{name}"))).map_or(0, |metadata| metadata.len);
        let sizes: BTreeMap<_, _> = objects
            .map(|entry| (to_allocated_size(get_size(&entry.name)), entry.name))
            .map(|(size, name)| (name, size))
            .collect();
        let records = store.read_records()?;
        let lines: Vec<_> = records.iter().map(to_json_line).collect();
        let mut reference_counts: BTreeMap<&str, usize> = BTreeMap::new();
        for hash in records.iter().flat_map(Record::list_hashes).chain(pinned_hashes.iter().map(String::as_str)) {
            *reference_counts.entry(hash).or_default() += 1;
        }
        let mut log_size: u64 = lines.iter().map(|line| line.len() as u64).sum();
        let mut object_size: u64 = reference_counts.keys().filter_map(|hash| sizes.get(*hash)).sum();
        let target_size = (store.max_size() / 10 * 9).saturating_sub(needed_size);
        let mut kept_log = Vec::new();
        for (record, line) in records.iter().zip(&lines) {
            let is_loss = matches!(record.kind, CheckpointKind::Destructive | CheckpointKind::Undo);
            let is_over_limit = object_size + log_size > target_size || log_size > MAX_LOG_SIZE / 2;
            if is_loss && live_sessions.contains(&record.session) || record.time >= expiry && !is_over_limit {
                kept_log.extend(line);
                continue;
            }
            log_size -= line.len() as u64;
            for hash in record.list_hashes() {
                let count = reference_counts.entry(hash).and_modify(|count| *count -= 1).or_default();
                object_size -= sizes.get(hash).filter(|_| *count == 0).unwrap_or(&0);
            }
        }
        // The log goes first, so that a kill leaves no checkpoint without its objects.
        if !records.is_empty() {
            host.write(&store.path(log::FILE_NAME), &kept_log)?;
        }
        let unreferenced =
            sizes.keys().filter(|name| reference_counts.get(name.as_str()).is_none_or(|count| *count == 0));
        unreferenced.for_each(|name| _ = host.remove(&store.path(&format!("objects/{name}"))));
        store.remove_stale_staging(now - LIVE_DURATION);
        (self.header.size, self.header.pruned_at) = (object_size + log_size, now);
        self.header.retention_days = store.settings.retention_days;
        Ok(())
    }
}
