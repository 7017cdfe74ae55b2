//! Records each uncommitted file's version and owner as a session's events arrive.
//!
//! A session has four files in the store: a `timeline` of its calls, a `journal` of files and refs, the `watch` list
//! that is derived from the journal, and the `reads` of files.

mod calls;
mod changes;
mod checkouts;
mod commands;
mod history;
mod journal;
mod losses;
mod moves;
mod reads;
mod sessions;
mod timeline;
mod tracker;
mod unpushed;
mod watch_list;

pub(crate) use calls::PendingCall;
pub(crate) use changes::{ChangedFile, SessionChanges};
pub(super) use journal::Journal;
use serde::{Deserialize, Serialize};
pub(super) use sessions::{SESSION_FILES, list_sessions};
pub(super) use tracker::{GitState, Tracker};

use self::timeline::{Call, TimelineEvent};
use super::checkpoints::{CheckpointKind, Record};
use super::{Version, Workspace, to_json_line, to_nanos};
use crate::error::Result;

/// Whose change a file contains. A file with changes of several owners has the greatest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Owner {
    /// The session's tool calls or subagents made it.
    #[default]
    Session,
    /// It happened during a turn, but in no known call. It is foreign to a guard, and the session's to a stop.
    Unknown,
    /// It predates the session, or the user or another session made it.
    Foreign,
}

/// Someone else's uncommitted work that one tool call destroyed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Loss {
    /// The id of the checkpoint that restores it.
    pub checkpoint: String,
    /// The files, branches and stashes that the checkpoint has.
    pub restorable: Vec<String>,
    /// Those that it does not have.
    pub unsaved: Vec<String>,
}

/// A change of one file between two observations.
struct Transition {
    path: String,
    before: Version,
    after: Version,
    previous_owner: Owner,
    was_clean: bool,
    /// The session's call that made it.
    call: Option<Call>,
    /// Whether `call` was predicted to destroy `before`.
    is_expected: bool,
    /// Whether `after` is what the file contained before the session edited it.
    is_reverted: bool,
}

impl<'a> Workspace<'a> {
    /// Runs `update` on the journal with the store locked, and returns its result and the losses that it found.
    fn update<T>(&self, paths: &[String], update: impl FnOnce(&mut Tracker<'_, 'a>) -> T) -> Result<(T, Vec<Loss>)> {
        self.store.transact(|transaction| {
            let mut tracker = Tracker::new(self, Some(transaction), paths);
            (update(&mut tracker), tracker.finish())
        })
    }

    fn append_event(&self, event: &TimelineEvent) -> Result<()> {
        self.project.host.append(&self.session_file("timeline"), &to_json_line(event))
    }

    fn new_record(&self, call: &Call, kind: CheckpointKind) -> Record {
        Record { id: call.id.clone(), call: call.text.clone(), ..Record::new(self, kind, call.start) }
    }

    /// Scans the session's checkouts, and takes a checkpoint of every uncommitted file.
    pub(crate) fn begin_turn(&self) -> Result<Vec<Loss>> {
        let now = to_nanos(self.project.host.now());
        let (result, losses) = self.update(&[], |tracker| {
            self.append_event(&TimelineEvent::TurnStart(now))?;
            let is_first_scan = tracker.journal.checkouts.is_empty();
            tracker.scan_all()?;
            if is_first_scan || !tracker.transitions.is_empty() {
                tracker.record_snapshot(now)?;
            }
            let Some(transaction) = &mut tracker.transaction else { return Ok(()) };
            transaction.prune_if_due(&tracker.journal)?;
            transaction.write_error.take().map_or(Ok(()), Err)
        })?;
        // A loss is reported only once, whereas a failed write is retried at the next turn.
        if losses.is_empty() { result.map(|()| losses) } else { Ok(losses) }
    }

    /// Scans the session's checkouts for the changes that no call was seen to make.
    pub(crate) fn synchronize(&self) -> Result<Vec<Loss>> {
        self.update(&[], |tracker| tracker.scan_all()).and_then(|(result, losses)| result.map(|()| losses))
    }

    /// Records that the session now waits for its user, whose changes the next ones are.
    pub(crate) fn end_turn(&self) -> Vec<Loss> {
        let checked = (!self.is_unchanged()).then(|| self.update(&[], |tracker| tracker.check_tracked_files()));
        // Without this record, the user's next changes are attributed to nobody, which is the safe side.
        self.append_event(&TimelineEvent::TurnEnd(to_nanos(self.project.host.now()))).ok();
        checked.and_then(Result::ok).map_or_default(|((), losses)| losses)
    }
}

impl Tracker<'_, '_> {
    fn record_snapshot(&mut self, time: super::Nanos) -> Result<()> {
        let uncommitted =
            self.journal.files.iter().filter(|(_, file)| !file.is_clean && file.version != Version::Absent);
        let files: Vec<_> =
            uncommitted.map(|(path, file)| super::checkpoints::SavedFile::new(path, &file.version)).collect();
        match &mut self.transaction {
            Some(transaction) if !files.is_empty() => {
                transaction.append(&Record { files, ..Record::new(self.workspace, CheckpointKind::Turn, time) })
            }
            _ => Ok(()),
        }
    }
}
