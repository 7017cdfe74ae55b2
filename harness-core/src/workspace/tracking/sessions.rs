//! The sessions of a store: parallel ones, and those whose work a new session continues.

use super::timeline::Timeline;
use crate::error::Result;
use crate::workspace::checkpoints::Store;
use crate::workspace::{NANOS_PER_SECOND, Nanos, Workspace, to_nanos};

/// The extensions of a session's files.
pub(in crate::workspace) const SESSION_FILES: [&str; 5] = ["timeline", "journal", "watch", "reads", "ended"];
/// The most parallel sessions that are consulted.
const MAX_PARALLEL_SESSIONS: usize = 16;
/// `/clear` ends one session and starts the next within this time.
const CLEAR_INTERVAL: Nanos = 30 * NANOS_PER_SECOND;
/// A fork continues a session that was active within this time.
const FORK_INTERVAL: Nanos = 3600 * NANOS_PER_SECOND;

/// A session in the store.
pub(in crate::workspace) struct StoredSession {
    /// The stem of its file names, which serves as its id.
    pub name: String,
    pub last_event_time: Nanos,
    /// When it ended, unless it was resumed.
    pub end_time: Option<Nanos>,
}

/// The sessions in `store`, the most recently active first.
pub(in crate::workspace) fn list_sessions(store: &Store) -> Vec<StoredSession> {
    let (host, directory) = (store.project.host, format!("{}/sessions", store.directory));
    let get_time =
        |name: &str, extension| Some(to_nanos(host.stat(&format!("{directory}/{name}.{extension}"))?.modified));
    let entries = host.list(&directory).unwrap_or_default();
    let sessions = entries.iter().filter_map(|entry| {
        let name = entry.name.strip_suffix(".timeline")?;
        let last_event_time = get_time(name, "timeline")?;
        let end_time = get_time(name, "ended").filter(|time| *time >= last_event_time);
        Some(StoredSession { name: name.into(), last_event_time, end_time })
    });
    let mut sessions: Vec<_> = sessions.collect();
    sessions.sort_by_key(|session| std::cmp::Reverse(session.end_time.unwrap_or(session.last_event_time)));
    sessions
}

impl Workspace<'_> {
    fn list_other_sessions(&self) -> Vec<StoredSession> {
        let mut sessions = list_sessions(&self.store);
        sessions.retain(|session| session.name != self.session_name);
        sessions
    }

    pub(super) fn load_other_timelines(&self, own: &Timeline) -> Vec<Timeline> {
        let since = own.first_event_time.unwrap_or(Nanos::MAX);
        let parallel = self.list_other_sessions().into_iter().filter(|session| session.last_event_time >= since);
        let load = |session: StoredSession| {
            Timeline::load(self.project.host, &self.store.session_file(&session.name, "timeline"))
        };
        parallel.take(MAX_PARALLEL_SESSIONS).map(load).collect()
    }

    /// Whether the store has a record of this session.
    pub(crate) fn is_known(&self) -> bool {
        self.project.host.stat(&self.session_file("timeline")).is_some()
    }

    /// Records that the session has ended, so that its checkpoints may expire and `/clear` can find it.
    pub(crate) fn end_session(&self) -> Result<()> {
        if self.is_known() { self.project.host.append(&self.session_file("ended"), b"\n") } else { Ok(()) }
    }

    /// Takes over the work of the session that this one continues after `/clear` or as a fork. No agent names that
    /// session, so it is the one that has just ended or, failing that, the one that was active last.
    pub(crate) fn continue_previous_session(&self) -> Result<()> {
        let (host, sessions) = (self.project.host, self.list_other_sessions());
        let now = to_nanos(host.now());
        let just_ended =
            sessions.iter().find(|session| session.end_time.is_some_and(|time| now - time < CLEAR_INTERVAL));
        let mut recent_sessions = sessions.iter().filter(|session| now - session.last_event_time < FORK_INTERVAL);
        let Some(previous) = just_ended.or(recent_sessions.next()).filter(|_| !self.is_known()) else { return Ok(()) };
        let is_ambiguous = just_ended.is_none() && recent_sessions.any(|session| session.end_time.is_none());
        self.store.transact(|_| {
            for extension in ["journal", "timeline"] {
                host.write(
                    &self.session_file(extension),
                    &host.read(&self.store.session_file(&previous.name, extension))?,
                )?;
            }
            Ok(())
        })??;
        let disown = |tracker: &mut super::Tracker| {
            tracker.journal.complete();
            for path in tracker.journal.files.keys().cloned().collect::<Vec<_>>() {
                tracker.journal.update_file(&path, |file| file.owner = file.owner.max(super::Owner::Unknown));
            }
        };
        if is_ambiguous { self.update(&[], disown).map(drop) } else { Ok(()) }
    }
}
