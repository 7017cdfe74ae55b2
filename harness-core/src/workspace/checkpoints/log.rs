//! The list of checkpoints.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Store;
use crate::error::{Optional, Result};
use crate::util::text;
use crate::workspace::{Nanos, Version, Workspace, split_lines};

pub(super) const FILE_NAME: &str = "log.jsonl";
const ID_LENGTH: usize = 8;

/// Why a checkpoint was taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CheckpointKind {
    /// A turn started. It has every uncommitted file.
    #[default]
    Turn,
    /// A call wrote files.
    Write,
    /// A call removed or replaced something.
    Destructive,
    /// A call would have removed or replaced something, but was denied.
    Denied,
    /// `undo` restored files. It has the versions that they replaced.
    Undo,
}

/// A checkpoint, or the part of it that one line of the log adds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::workspace) struct Record {
    pub id: String,
    pub time: Nanos,
    pub kind: CheckpointKind,
    pub session: String,
    /// The project root, which differs between worktrees.
    pub root: String,
    /// The call's text, with secrets redacted.
    pub call: String,
    pub files: Vec<SavedFile>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refs: Vec<SavedRef>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(in crate::workspace) struct SavedFile {
    pub path: String,
    /// The version that restoring the checkpoint brings back.
    pub before: Version,
    /// What the call left, if it was seen to finish.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<Version>,
    /// What the call was predicted to leave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<Version>,
    /// The modes of the directories above it that must not come back readable to others.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub private_directories: Vec<(String, u32)>,
    /// Whether the call removes or replaces `before`, rather than editing it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_lost: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::workspace) enum RefName {
    Branch(String),
    /// A stash, with its message.
    Stash(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(in crate::workspace) struct SavedRef {
    pub repository: String,
    pub name: RefName,
    pub commit: String,
    /// The hash of a git pack of the objects that only this ref reaches, which `git gc` would delete.
    pub pack: Option<String>,
}

impl fmt::Display for RefName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Branch(name) => write!(formatter, "branch {name}"),
            Self::Stash(message) => write!(formatter, "stash \"{}\"", text::truncate_with_ellipsis(message, 60)),
        }
    }
}

pub(in crate::workspace) fn compute_id(session_name: &str, time: Nanos) -> String {
    text::truncate_chars(&text::compute_digest([session_name.as_bytes(), &time.to_le_bytes()].concat()), ID_LENGTH)
        .into()
}

impl SavedFile {
    pub(crate) fn new(path: &str, before: &Version) -> Self {
        Self {
            path: path.into(),
            before: before.clone(),
            after: None,
            expected: None,
            private_directories: Vec::new(),
            is_lost: false,
        }
    }
}

impl Record {
    pub(crate) fn new(workspace: &Workspace, kind: CheckpointKind, time: Nanos) -> Self {
        let (session, root) = (workspace.session_name.clone(), workspace.project.root.into());
        Self { id: compute_id(&session, time), time, kind, session, root, ..Self::default() }
    }

    /// The hashes of the objects that it refers to.
    pub(super) fn list_hashes(&self) -> impl Iterator<Item = &str> {
        let versions = self.files.iter().flat_map(|file| file.after.iter().chain([&file.before]));
        versions.filter_map(Version::hash).chain(self.refs.iter().filter_map(|saved| saved.pack.as_deref()))
    }

    fn merge(&mut self, later: Self) {
        self.kind = self.kind.max(later.kind);
        let mut files: BTreeMap<_, _> = self.files.drain(..).map(|file| (file.path.clone(), file)).collect();
        for later_file in later.files {
            let file = files.entry(later_file.path.clone()).or_insert_with(|| later_file.clone());
            (file.after, file.is_lost) = (later_file.after.or(file.after.take()), file.is_lost || later_file.is_lost);
        }
        self.files = files.into_values().collect();
        for saved in later.refs {
            if !self.refs.iter().any(|known| known.name == saved.name && known.commit == saved.commit) {
                self.refs.push(saved);
            }
        }
    }
}

impl Store<'_> {
    /// Every checkpoint, oldest first. A damaged line is skipped.
    pub(super) fn read_records(&self) -> Result<Vec<Record>> {
        let log = self.project.host.read(&self.path(FILE_NAME)).optional()?.unwrap_or_default();
        let (mut records, mut indexes) = (Vec::<Record>::new(), BTreeMap::new());
        for record in split_lines(&log).filter_map(|line| serde_json::from_slice::<Record>(line).ok()) {
            let index = *indexes.entry(record.id.clone()).or_insert(records.len());
            match records.get_mut(index) {
                Some(earlier) => earlier.merge(record),
                None => records.push(record),
            }
        }
        records.sort_by_key(|record| record.time);
        Ok(records)
    }
}
