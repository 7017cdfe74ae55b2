//! What a session knows about files and repositories, as a log in which a later line replaces an earlier one.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Owner;
use crate::error::Result;
use crate::host::Host;
use crate::util::path;
use crate::workspace::repository::Branches;
use crate::workspace::{Nanos, Version, split_lines, to_json_line};

/// The most owners of vanished versions that are kept.
const MAX_RETIRED_VERSIONS: usize = 10_000;

/// A file that is uncommitted, or that the session has changed or is about to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::workspace) struct TrackedFile {
    pub fingerprint: u64,
    pub version: Version,
    pub owner: Owner,
    /// It was read within one clock tick of its last change, so a second change may have the same fingerprint.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_racy: bool,
    /// The store has `version`.
    pub is_saved: bool,
    /// It equals `HEAD`, or is build output.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_clean: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_ignored: bool,
    /// It is someone else's work that a call moved into build output.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_moved: bool,
    /// The session has seen all of `version`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_read: bool,
    /// The directories above it that only their owner can enter, with their modes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub private_directories: Vec<(String, u32)>,
    /// The id of the call that is expected to destroy `version`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destroyed_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit: Option<Edit>,
}

/// The session's net change to a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::workspace) struct Edit {
    pub base: Version,
    pub result: Version,
    pub is_committed: bool,
}

/// A working tree that the session has touched, or a project with no git.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::workspace) struct Checkout {
    pub is_git: bool,
    pub head: Option<String>,
    /// `head` when the session first saw it.
    pub base: Option<String>,
    /// When all its uncommitted files were last listed.
    pub scanned_at: Nanos,
}

/// The refs and index state of a working tree.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::workspace) struct History {
    pub branches: Branches,
    /// The id and message of each stash.
    pub stashes: Vec<(String, String)>,
    /// The files that change when a ref does, with their fingerprints.
    pub ref_files: Vec<(String, u64)>,
    pub checked_at: Nanos,
    /// The keys of the commits, and the ids of the stashes, that contain only the session's work.
    pub own_commits: BTreeSet<String>,
    /// The keys of all commits that were authored during the session's turns, whoever's work they contain.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub authored_commits: BTreeSet<String>,
    pub index_fingerprint: u64,
    /// The files that `git status` does not check, as of `index_fingerprint`.
    pub hidden_files: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    File(String, Option<TrackedFile>),
    Checkout(String, Checkout),
    History(String, History),
    Retired(String, Owner),
}

/// The start of a serialized [`Line`], up to the end of its path or hash. `None` if that has an escape sequence.
fn find_key(line: &[u8]) -> Option<&[u8]> {
    let end = memchr::memchr2_iter(b'"', b'\\', line).nth(3)?;
    line.get(..=end).filter(|key| key.ends_with(b"\""))
}

#[derive(Default)]
pub(in crate::workspace) struct Journal {
    pub files: BTreeMap<String, TrackedFile>,
    pub checkouts: BTreeMap<String, Checkout>,
    pub histories: BTreeMap<String, History>,
    /// The owners of uncommitted versions that have left the disk, by hash, in case they come back.
    pub retired: Vec<(String, Owner)>,
    /// Whether every line was parsed, and not only those of some files.
    pub is_complete: bool,
    /// The paths whose entries changed since loading.
    pub updated_paths: BTreeSet<String>,
    log: Vec<u8>,
    pending: Vec<u8>,
}

impl Journal {
    /// Loads the checkouts and the entries of `paths`, so that one edit costs little however many files are tracked.
    pub(crate) fn load(host: &dyn Host, file: &str, paths: &[String]) -> Self {
        let mut journal = Self::default();
        let log = host.read(file).unwrap_or_default();
        let to_prefix = |path: &String| format!("{{\"file\":[{},", serde_json::Value::from(path.as_str()));
        let prefixes: Vec<_> = paths.iter().map(to_prefix).chain(["{\"checkout\"".into()]).collect();
        let is_needed = |line: &&[u8]| prefixes.iter().any(|prefix| line.starts_with(prefix.as_bytes()));
        journal.apply_lines(split_lines(&log).filter(is_needed).collect());
        Self { log, ..journal }
    }

    /// Parses the lines that [`load`](Self::load) skipped.
    pub(crate) fn complete(&mut self) {
        if !std::mem::replace(&mut self.is_complete, true) {
            let (log, pending) = (std::mem::take(&mut self.log), std::mem::take(&mut self.pending));
            self.apply_lines(split_lines(&log).chain(split_lines(&pending)).collect());
            (self.log, self.pending) = (log, pending);
        }
    }

    /// Applies `lines` in order. A line that a later one replaces is not parsed.
    fn apply_lines(&mut self, lines: Vec<&[u8]>) {
        let mut parsed_keys = BTreeSet::new();
        let parse_if_current = |line| {
            let key = find_key(line);
            if key.is_some_and(|key| parsed_keys.contains(key)) {
                return None;
            }
            serde_json::from_slice(line).ok().inspect(|_| parsed_keys.extend(key))
        };
        let current_lines: Vec<Line> = lines.into_iter().rev().filter_map(parse_if_current).collect();
        current_lines.into_iter().rev().for_each(|line| self.apply_line(line));
    }

    fn apply_line(&mut self, line: Line) {
        match line {
            Line::File(path, Some(file)) => _ = self.files.insert(path, file),
            Line::File(path, None) => _ = self.files.remove(&path),
            Line::Checkout(root, checkout) => _ = self.checkouts.insert(root, checkout),
            Line::History(root, history) => _ = self.histories.insert(root, history),
            Line::Retired(hash, owner) => self.retired.push((hash, owner)),
        }
    }

    fn record(&mut self, line: Line) {
        self.pending.extend(to_json_line(&line));
        self.apply_line(line);
    }

    pub(crate) fn set_file(&mut self, path: &str, file: Option<TrackedFile>) {
        if self.files.get(path) != file.as_ref() {
            self.updated_paths.insert(path.into());
            self.record(Line::File(path.into(), file));
        }
    }

    pub(crate) fn update_file(&mut self, path: &str, update: impl FnOnce(&mut TrackedFile)) {
        if let Some(mut file) = self.files.get(path).cloned() {
            update(&mut file);
            self.set_file(path, Some(file));
        }
    }

    pub(crate) fn set_checkout(&mut self, root: &str, checkout: Checkout) {
        self.record(Line::Checkout(root.into(), checkout));
    }

    pub(crate) fn set_history(&mut self, root: &str, history: History) {
        if self.histories.get(root) != Some(&history) {
            self.record(Line::History(root.into(), history));
        }
    }

    pub(crate) fn retire_version(&mut self, hash: &str, owner: Owner) {
        self.record(Line::Retired(hash.into(), owner));
    }

    /// The innermost known checkout that contains `path`, with its root.
    pub(crate) fn find_checkout(&self, path: &str) -> Option<(&str, &Checkout)> {
        let found = path::ancestors(path).find_map(|directory| self.checkouts.get_key_value(directory));
        found.map(|(root, checkout)| (root.as_str(), checkout))
    }

    /// The hashes of the stored objects that this journal refers to.
    pub(crate) fn list_hashes(&self) -> impl Iterator<Item = &str> {
        let edits = self.files.values().filter_map(|file| file.edit.as_ref());
        let versions = self.files.values().map(|file| &file.version);
        versions.chain(edits.flat_map(|edit| [&edit.base, &edit.result])).filter_map(Version::hash)
    }

    /// Appends the changes, or rewrites the file when most of its lines are outdated.
    pub(crate) fn flush(&mut self, host: &dyn Host, file: &str) -> Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let live_line_count =
            self.files.len() + 2 * self.checkouts.len() + self.retired.len().min(MAX_RETIRED_VERSIONS);
        if !self.is_complete || memchr::memchr_iter(b'\n', &self.log).count() < 2 * live_line_count + 200 {
            return host.append(file, &std::mem::take(&mut self.pending));
        }
        let retired = self.retired.iter().skip(self.retired.len().saturating_sub(MAX_RETIRED_VERSIONS));
        let lines = (self.files.iter().map(|(path, file)| Line::File(path.clone(), Some(file.clone()))))
            .chain(self.checkouts.iter().map(|(root, checkout)| Line::Checkout(root.clone(), checkout.clone())))
            .chain(self.histories.iter().map(|(root, history)| Line::History(root.clone(), history.clone())))
            .chain(retired.map(|(hash, owner)| Line::Retired(hash.clone(), *owner)));
        host.write(file, &lines.flat_map(|line| to_json_line(&line)).collect::<Vec<_>>())
    }
}
