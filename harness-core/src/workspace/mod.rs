//! What changed in a session, whose change it is, and what has no other copy.
//!
//! Guards, checkpoints and stop conditions all get those answers here:
//!
//! | Module | Job |
//! |---|---|
//! | `tracking` | Records each uncommitted file's version and owner as a session's events arrive |
//! | `risk` | Predicts what a tool call would destroy |
//! | `checkpoints` | Stores at-risk content, and restores it |
//!
//! Every path is absolute and normalized.

pub(crate) mod checkpoints;
mod commits;
mod disposable;
mod outgoing;
mod repository;
pub(crate) mod risk;
mod scan;
mod tracking;
mod version;
mod worktrees;

pub(crate) use disposable::is_build_output;
pub(crate) use outgoing::OutgoingFiles;
pub(crate) use tracking::{ChangedFile, Loss, Owner, PendingCall, SessionChanges};
pub(crate) use version::Version;

use self::checkpoints::Store;
use crate::config::checkpoints::Checkpoints;
use crate::host::project::Project;
use crate::util::path;

/// The files and repositories that one session works on.
pub(crate) struct Workspace<'a> {
    project: Project<'a>,
    store: Store<'a>,
    /// The session's id in a form that is safe in a file name.
    session_name: String,
}

impl<'a> Workspace<'a> {
    /// Creates the view of the session `session_id`. Nothing is read yet.
    pub(crate) fn new(project: Project<'a>, settings: &'a Checkpoints, session_id: &str) -> Self {
        Self { project, store: Store::new(project, settings), session_name: path::to_safe_file_name(session_id) }
    }

    /// Whether the host has a real file system and git. If not, guards evaluate the worst case.
    pub(crate) fn is_inspectable(&self) -> bool {
        self.store.is_private
    }

    /// The path of one of this session's files in the store.
    fn session_file(&self, extension: &str) -> String {
        self.store.session_file(&self.session_name, extension)
    }
}

/// A time in nanoseconds since the Unix epoch, which is cheaper to store and compare than a formatted one.
type Nanos = i64;

const NANOS_PER_SECOND: Nanos = 1_000_000_000;

/// File times come from a clock that lags the system clock by up to one scheduler tick.
const CLOCK_TOLERANCE: Nanos = 10_000_000;

fn to_nanos(time: jiff::Timestamp) -> Nanos {
    time.as_nanosecond().try_into().unwrap_or(Nanos::MAX)
}

/// Whether `path` is `directory` or under it.
fn is_under(directory: &str, path: &str) -> bool {
    path::strip_directory_prefix(directory, path).is_some()
}

/// Serializes `record` as a line to append to a log. The leading newline isolates a line that a full disk truncated.
fn to_json_line(record: &impl serde::Serialize) -> Vec<u8> {
    let mut line = vec![b'\n'];
    serde_json::to_writer(&mut line, record).ok();
    line
}

/// Splits a log into its lines.
fn split_lines(log: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', log).chain([log.len()]);
    ends.filter_map(move |end| log.get(std::mem::replace(&mut start, end + 1)..end).filter(|line| !line.is_empty()))
}
