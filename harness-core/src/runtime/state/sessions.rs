//! Stores each session's state on disk under a file lock, and prunes expired state.

use std::fs;
use std::sync::{Arc, Mutex, PoisonError};

use jiff::Timestamp;

use super::session_merge::merge_sessions;
use crate::config::Config;
use crate::config::cross_check::ExpectedCount;
use crate::engine::Session;
use crate::error::Result;
use crate::formats::json;
use crate::host::project::Project;
use crate::host::{Command, Host};
use crate::runtime::Harness;
use crate::runtime::system::locked_file::LockedFile;
use crate::runtime::system::state_links;
use crate::util::path;
use crate::util::trace::TraceError;

const SESSION_FILE: &str = "sentinel.json";

const SESSION_RETENTION_DAYS: i64 = 30;
const LOG_RETENTION_DAYS: i64 = 180;
/// State subdirectories that would grow without bound: reviewer replies, and copies left by a killed `verify`.
const CACHE_DIRECTORIES: [&str; 2] = ["reviews", "staged"];

/// The lock on a session's file. The host releases it before it runs a configured command, so that other calls do not
/// wait for the command.
pub(crate) struct SessionLock {
    file: Mutex<Option<LockedFile>>,
    /// The commands of a cross-check that has not run yet.
    cross_check_commands: Vec<String>,
}

impl SessionLock {
    pub(crate) fn release_before(&self, command: &Command) {
        let Some(file) = (!command.is_internal_git()).then(|| self.take_file()).flatten() else { return };
        // Concurrent calls must not start the cross-check again, because it may run commands that modify the project.
        if self.cross_check_commands.contains(&command.command_line())
            && let Some(mut session) = parse_session(&file.content)
        {
            session.cross_check_done = true;
            // The final save reports an unwritable file.
            json::to_pretty_json(&session).and_then(|content| file.replace_content(content)).trace_error();
        }
    }

    fn take_file(&self) -> Option<LockedFile> {
        self.file.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

/// A session's state, locked until it is saved or a configured command runs.
pub(crate) struct LockedSession<'a> {
    path: String,
    pub lock: Arc<SessionLock>,
    stored: Session,
    /// The mutable state, which `save_if_changed` writes.
    pub session: Session,
    cache: &'a SessionCache,
}

/// Caches the last session state that a call left unchanged, as most calls do: the file content and two parsed copies.
///
/// An embedding program then neither parses nor clones the state on the next call.
#[derive(Default)]
pub(crate) struct SessionCache(Mutex<Option<(Vec<u8>, Session, Session)>>);

impl<'a> LockedSession<'a> {
    /// Waits for the lock and reads the state. A missing or corrupt file yields the default `Session`.
    pub(crate) fn open(
        project: Project<'_>,
        config: &Config,
        session_id: &str,
        cache: &'a SessionCache,
    ) -> Result<Self> {
        let path = project.session_path(session_id, SESSION_FILE);
        let file = LockedFile::open(path.clone())?;
        let (stored, session) = match cache.0.try_lock().ok().and_then(|mut slot| slot.take()) {
            Some((content, stored, session)) if content == file.content => (stored, session),
            _ => {
                let stored = parse_session(&file.content).unwrap_or_default();
                (stored.clone(), stored)
            }
        };
        let pending_counts = config.cross_check.expected_counts.iter().filter(|_| !stored.cross_check_done);
        let get_command = |(_, count): (_, &ExpectedCount)| match count {
            ExpectedCount::Full(count) => Some(count.command.clone()),
            ExpectedCount::Bare(_) => config.cross_check.verify_command.clone(),
        };
        let cross_check_commands = pending_counts.filter_map(get_command).collect();
        let lock = Arc::new(SessionLock { file: Mutex::new(Some(file)), cross_check_commands });
        Ok(Self { path, lock, stored, session, cache })
    }

    /// Saves `session`. If the lock was released, merges it with the changes that other calls have saved since.
    pub(crate) fn save_if_changed(self) -> Result<()> {
        let (file, is_changed) = (self.lock.take_file(), self.session != self.stored);
        match file {
            Some(file) if is_changed => return file.replace_content(json::to_pretty_json(&self.session)?),
            Some(file) => {
                if let Ok(mut slot) = self.cache.0.try_lock() {
                    *slot = Some((file.content, self.stored, self.session));
                }
            }
            None if is_changed => {
                let file = LockedFile::open(self.path)?;
                let merged = parse_session(&file.content)
                    .and_then(|current| merge_sessions(&self.stored, &self.session, &current).ok());
                return file.replace_content(json::to_pretty_json(&merged.unwrap_or(self.session))?);
            }
            None => {}
        }
        Ok(())
    }
}

fn remove_state_entry(path: &str) -> std::io::Result<()> {
    state_links::reject_parent_links(path)?;
    fs::remove_file(path).or_else(|_| fs::remove_dir_all(path))
}

fn parse_session(content: &[u8]) -> Option<Session> {
    serde_json::from_slice(content).ok().filter(|session: &Session| session.version == Session::VERSION)
}

impl Harness {
    /// Reads the current state of a session without taking its lock.
    pub fn load_session(&self, session_id: &str) -> Option<Session> {
        parse_session(&self.host.read(&self.project().session_path(session_id, SESSION_FILE)).ok()?)
    }

    pub(crate) fn has_session(&self, session_id: &str) -> bool {
        self.project().is_file(&self.project().session_path(session_id, SESSION_FILE))
    }

    /// Returns the most recently modified session and its modification time.
    pub fn find_latest_session(&self) -> Option<(Session, Timestamp)> {
        let mut dirs = self.list_session_directories();
        dirs.sort_unstable_by_key(|(_, modified)| std::cmp::Reverse(*modified));
        let load = |(dir, modified): (String, _)| {
            Some((parse_session(&self.host.read(&path::join(&dir, SESSION_FILE)).ok()?)?, modified))
        };
        dirs.into_iter().find_map(load)
    }

    /// Deletes sessions, caches and log files older than their retention period. Failed deletions are retried on the
    /// next call.
    pub(crate) fn prune_state(&self) {
        let is_expired = |time: Timestamp, days: i64| self.host.now().duration_since(time).as_hours() > days * 24;
        for (dir, _) in self
            .list_session_directories()
            .into_iter()
            .filter(|(_, modified)| is_expired(*modified, SESSION_RETENTION_DAYS))
        {
            remove_state_entry(&dir).trace_error();
        }
        for dir in CACHE_DIRECTORIES.map(|name| self.project().state_path(name)) {
            for entry in self.host.list(&dir).unwrap_or_default() {
                let path = path::join(&dir, &entry.name);
                if self.host.stat(&path).is_some_and(|metadata| is_expired(metadata.modified, SESSION_RETENTION_DAYS)) {
                    remove_state_entry(&path).trace_error();
                }
            }
        }
        for file in self.list_log_files() {
            if self.host.stat(&file).is_some_and(|metadata| is_expired(metadata.modified, LOG_RETENTION_DAYS))
                && !self.has_unflushed_records(&file)
            {
                self.host.remove(&file).trace_error();
            }
        }
    }

    fn list_session_directories(&self) -> Vec<(String, Timestamp)> {
        let sessions = self.project().state_path("sessions");
        let dirs = self.host.list(&sessions).unwrap_or_default().into_iter();
        let dirs = dirs.map(|entry| path::join(&sessions, &entry.name));
        let stat_session = |dir: &str| self.host.stat(&path::join(dir, SESSION_FILE)).or_else(|| self.host.stat(dir));
        dirs.filter_map(|dir| stat_session(&dir).map(|metadata| (dir, metadata.modified))).collect()
    }
}
