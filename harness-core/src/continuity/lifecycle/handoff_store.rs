//! Stores each handoff in its own file, so that concurrent writers never share a file.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};

use super::handoff::{Draft, Handoff, MAIN_AGENT_NAME, MAX_MESSAGE_CHARS, StoredHandoff, VERSION};
use super::record::SessionRecord;
use crate::config::lifecycle::Lifecycle;
use crate::error::{Error, Optional, Result};
use crate::formats::json;
use crate::host::project::Project;
use crate::model::event::Subagent;
use crate::util::redact::redact_secrets_and_pii;
use crate::util::{path, text};

/// The file name suffix of a fallback handoff. There can be many, and the suffix lets readers skip them unopened.
const FALLBACK_SUFFIX: &str = ".last.json";
/// Where script-based setups store their handoffs.
const SCRIPT_DIRECTORY: &str = ".claude/state/handoffs";
/// Scripts never marked a handoff as received, and displayed only the newest few.
const IMPORTS_PER_RECIPIENT: usize = 3;

/// A project's handoffs.
///
/// ```
/// use harness_core::{config::lifecycle::Lifecycle, host::MemoryHost, project::Project};
/// use harness_core::internal::continuity::lifecycle::{Draft, HandoffStore};
/// let host = MemoryHost::default();
/// let store = HandoffStore::new(Project::new(&host, "/shop"), &Lifecycle::default());
/// store.send_handoff(&Draft { from: "root".into(), to: "qa".into(), summary: "token=dummy".into(), ..Draft::default() })?;
/// assert_eq!(store.list_pending()[0].handoff.summary, "token=[REDACTED]");
/// # Ok::<(), harness_core::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct HandoffStore<'a> {
    pub(super) project: Project<'a>,
    expiry_hours: u32,
}

impl<'a> HandoffStore<'a> {
    /// Opens the handoff store of `project`.
    pub fn new(project: Project<'a>, settings: &Lifecycle) -> Self {
        Self { project, expiry_hours: settings.handoff_hours }
    }

    /// Validates `draft`, redacts its secrets and stores it.
    pub fn send_handoff(&self, draft: &Draft) -> Result<StoredHandoff> {
        draft.validate_fields()?;
        let handoff = Handoff::new(draft, self.project.host.now());
        let stem = format!(
            "{}-{}",
            handoff.created_at.strftime("%Y-%m-%dT%H%M%S_0000"),
            path::to_safe_file_name(&handoff.from)
        );
        let _lock = self.acquire_lock()?;
        let mut path = self.get_storage_path(&format!("{stem}.json"));
        let mut number = 1;
        while self.project.is_file(&path) {
            number += 1;
            path = self.get_storage_path(&format!("{stem}-{number}.json"));
        }
        self.project.save_json(&path, &handoff)?;
        Ok(StoredHandoff { path, handoff })
    }

    /// Whether `agent` has written a handoff since it started. A handoff that a concurrent subagent of the same type
    /// may have written does not count.
    pub fn has_written_handoff(&self, record: &SessionRecord, agent: &Subagent) -> bool {
        let active = record.active_agents.get(&agent.id);
        let last_stop = || {
            record
                .completed_agents
                .iter()
                .find(|completed| completed.id == agent.id)
                .map(|completed| completed.completed_at)
        };
        let since = active.map(|active| active.started_at).or_else(last_stop).unwrap_or(record.started_at);
        let is_only_one = active.is_none_or(|active| !active.has_concurrent_peer);
        self.read_handoffs(false).iter().map(|stored| &stored.handoff).any(|handoff| {
            (handoff.from == agent.id || (is_only_one && handoff.from == agent.kind))
                && handoff.created_at >= since
                && handoff.session_id.as_ref().is_none_or(|session| *session == record.session_id)
        })
    }

    /// Saves a subagent's last `message` as a fallback handoff to the main agent. If the subagent continues and stops
    /// again, the new message is appended.
    pub fn save_last_message(&self, session_id: &str, agent: &Subagent, message: &str) -> Result<()> {
        let path =
            self.get_storage_path(&(path::to_safe_file_name(&format!("{}-{session_id}", agent.id)) + FALLBACK_SUFFIX));
        let message = text::truncate_chars(&redact_secrets_and_pii(message.trim()), MAX_MESSAGE_CHARS).to_owned();
        let _lock = self.acquire_lock()?;
        let earlier = self.project.load_json::<Handoff>(&path).filter(Handoff::is_pending);
        let summary = match earlier.map(|earlier| earlier.summary + &earlier.rest) {
            Some(earlier) if earlier.ends_with(&message) => return Ok(()),
            Some(earlier) => format!("{earlier}\nLater: {message}"),
            None if message.is_empty() => "It finished without a message.".into(),
            None => message,
        };
        let from = if agent.kind.is_empty() { &agent.id } else { &agent.kind }.clone();
        let draft =
            Draft { from, to: MAIN_AGENT_NAME.into(), summary, files: Vec::new(), session_id: Some(session_id.into()) };
        self.project.save_json(&path, &Handoff { fallback: true, ..Handoff::new(&draft, self.project.host.now()) })
    }

    /// Returns the unexpired handoffs, oldest first.
    pub fn list_all(&self) -> Vec<StoredHandoff> {
        self.read_handoffs(true)
    }

    /// Returns the unexpired handoffs that have not been delivered.
    pub fn list_pending(&self) -> Vec<StoredHandoff> {
        self.list_all().into_iter().filter(|stored| stored.handoff.is_pending()).collect()
    }

    /// Returns an error for each file that cannot be parsed as a handoff and is therefore never delivered.
    pub fn list_read_errors(&self) -> Vec<Error> {
        let files = self.list_file_names(&self.get_directory()).into_iter().map(|name| self.get_storage_path(&name));
        files.filter_map(|file| self.parse_file(&file).optional().err()).collect()
    }

    /// Removes the files that have expired.
    pub fn remove_expired(&self) {
        let host = self.project.host;
        for file in self
            .list_file_names(&self.get_directory())
            .iter()
            .map(|name| self.project.path(&self.get_storage_path(name)))
        {
            if host.stat(&file).is_some_and(|metadata| metadata.modified < self.get_expiry_cutoff()) {
                // Ignore errors: another session may have removed the file, and an expired file is never read again.
                _ = host.remove(&file);
            }
        }
    }

    pub(super) fn get_directory(&self) -> String {
        self.project.relative_path(&super::find_owning_project(self.project).state_path("handoffs")).into()
    }

    fn get_storage_path(&self, file_name: &str) -> String {
        path::join(&self.get_directory(), file_name)
    }

    pub(super) fn acquire_lock(&self) -> Result<Box<dyn Send>> {
        self.project.host.lock(&super::find_owning_project(self.project).state_path("handoffs.lock"))
    }

    /// Reads the unexpired handoffs, oldest first. Corrupt files are skipped.
    pub(super) fn read_handoffs(&self, with_fallbacks: bool) -> Vec<StoredHandoff> {
        let names = self.list_file_names(&self.get_directory());
        let selected = names.iter().filter(|name| with_fallbacks || !name.ends_with(FALLBACK_SUFFIX));
        let mut handoffs: Vec<_> =
            selected.filter_map(|name| self.load_if_current(self.get_storage_path(name))).collect();
        // A name with a numeric suffix is longer and newer than the name that it collided with.
        handoffs.sort_by_key(|stored| (stored.handoff.created_at, stored.path.len()));
        handoffs
    }

    /// Copies the newest unexpired handoffs from `.claude/state/handoffs`, which is not modified, and returns their
    /// count. A copy keeps its file name, so no handoff is imported twice.
    pub fn import_script_handoffs(&self) -> Result<usize> {
        let (mut counts, mut imported_count) = (BTreeMap::new(), 0);
        for name in self.list_file_names(SCRIPT_DIRECTORY).iter().rev() {
            let Some(stored) = self.load_if_current(path::join(SCRIPT_DIRECTORY, name)) else { continue };
            let Handoff { created_at, from, to, summary, files, .. } = stored.handoff;
            let count = *counts.entry(to.clone()).and_modify(|count| *count += 1).or_insert(1);
            let destination = self.get_storage_path(name);
            if count <= IMPORTS_PER_RECIPIENT && !self.project.is_file(&destination) {
                let draft = Draft { from, to, summary, files, session_id: None };
                self.project.save_json(&destination, &Handoff::new(&draft, created_at))?;
                imported_count += 1;
            }
        }
        Ok(imported_count)
    }

    fn load_if_current(&self, path: String) -> Option<StoredHandoff> {
        let handoff = self.parse_file(&path).ok()?;
        (handoff.schema_version <= VERSION && handoff.created_at >= self.get_expiry_cutoff())
            .then_some(StoredHandoff { path, handoff })
    }

    fn parse_file(&self, path: &str) -> Result<Handoff> {
        json::parse(&self.project.read(path)?).map_err(|error| error.in_file(path).with_help("fix or delete it"))
    }

    fn list_file_names(&self, directory: &str) -> BTreeSet<String> {
        let entries = self.project.host.list(&self.project.path(directory)).unwrap_or_default();
        entries.into_iter().map(|entry| entry.name).filter(|name| name.ends_with(".json")).collect()
    }

    /// Returns the earliest creation time of an unexpired handoff.
    fn get_expiry_cutoff(&self) -> Timestamp {
        self.project
            .host
            .now()
            .checked_sub(SignedDuration::from_hours(self.expiry_hours.into()))
            .unwrap_or(Timestamp::MIN)
    }
}
