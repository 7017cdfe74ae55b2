//! `harness backlog` and `harness summary`, on a database or on `backlog.json`.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::continuity::store::{Backlog, BacklogChange, NewTask, Summary, Task, TaskUpdate};
use crate::error::{Error, Result};
use crate::report::render::escape_control_chars;
use crate::runtime::Harness;
use crate::runtime::store::SubmitOutcome;

/// Which tasks to list.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BacklogRequest {
    /// Include completed and deferred tasks.
    pub all: bool,
}

/// A session summary to record.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SummaryRequest {
    /// The topic of the session.
    pub topic: String,
    /// The items that the session completed.
    pub completed: Vec<String>,
    /// The items to do next.
    pub next_items: Vec<String>,
    /// The session id; by default that of the agent whose shell runs this command.
    pub session: Option<String>,
}

/// The current backlog.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct BacklogList {
    /// The tasks, the most urgent first.
    pub tasks: Vec<Task>,
    /// The latest summary.
    pub last_session: Option<Summary>,
    /// The database error, if this list comes from the last fetched snapshot instead.
    pub outage: Option<Error>,
}

/// The result of saving a task or a summary.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Saved {
    /// The file or database.
    pub location: String,
    /// The id of the task or summary in `location`, if it has one.
    pub id: Option<String>,
    /// The database error, if the change was queued locally to be sent at a later stop.
    pub outage: Option<Error>,
    /// One message for each field in which a credential was redacted.
    #[serde(default)]
    pub warnings: Vec<String>,
}

impl Harness {
    /// Returns the tasks and the latest session summary.
    pub fn backlog(&self, request: &BacklogRequest) -> Result<BacklogList> {
        let (mut backlog, outage) = match self.find_store_for_inspection()? {
            None => (Backlog::load(self.project(), &self.backlog_file())?, None),
            Some(store) => {
                let fetched = store.open().and_then(|mut database| store.fetch_snapshot(&mut database));
                let outage = fetched.as_ref().err().cloned();
                let mut backlog =
                    Backlog::from_contents(&fetched.or_else(|error| store.load_snapshot().ok_or(error))?.contents);
                store.apply_pending_changes(&mut backlog);
                (backlog, outage)
            }
        };
        backlog.assign_ids();
        backlog.filter_and_sort(request.all);
        Ok(BacklogList { tasks: backlog.tasks, last_session: backlog.last_session, outage })
    }

    /// Adds a task, with credentials redacted.
    pub fn backlog_add(&self, task: &NewTask) -> Result<Saved> {
        self.save_change(BacklogChange::Add(task.clone()), None)
    }

    /// Changes a task's status or priority.
    pub fn backlog_update(&self, update: &TaskUpdate) -> Result<Saved> {
        self.save_change(BacklogChange::Update(update.clone()), None)
    }

    /// Records a session summary, with credentials redacted. The next session receives it at startup.
    pub fn summary(&self, request: &SummaryRequest) -> Result<Saved> {
        let SummaryRequest { topic, completed, next_items, session } = request.clone();
        self.save_change(
            BacklogChange::Summarise(Summary { topic: Some(topic), completed, next_items, ..Summary::default() }),
            session,
        )
    }

    fn save_change(&self, change: BacklogChange, session: Option<String>) -> Result<Saved> {
        let (change, warnings) = change.validate_and_redact()?;
        let Some(store) = self.find_store()? else { return self.save_in_file(&change, warnings) };
        let session = session.or_else(|| Some(self.find_calling_session()?.session_id));
        let (id, outage) = match store.submit_change(change, session)? {
            SubmitOutcome::Stored(id) => (Some(id.to_string()), None),
            SubmitOutcome::Spooled(outage) => (None, Some(outage)),
        };
        Ok(Saved { location: store.location.to_string(), id, outage, warnings })
    }

    fn save_in_file(&self, change: &BacklogChange, warnings: Vec<String>) -> Result<Saved> {
        let file = self.backlog_file();
        let id = change.apply_to_file(self.project(), &file)?;
        Ok(Saved { location: file, id, outage: None, warnings })
    }

    pub(super) fn backlog_file(&self) -> String {
        self.load_active_policy().config.tiers.backlog_file().into()
    }
}

impl fmt::Display for BacklogList {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.outage
            .iter()
            .try_for_each(|error| writeln!(out, "As last fetched, since the store cannot be read: {error}"))?;
        if self.tasks.is_empty() {
            writeln!(out, "No tasks.")?;
        }
        for task in &self.tasks {
            let status = task.status.as_ref().filter(|_| !task.is_active()).map(|status| format!(", {status}"));
            writeln!(
                out,
                "{}",
                escape_control_chars(&format!("{:>3}  {task}{}", task.display_id(), status.unwrap_or_default()))
            )?;
        }
        let last = self.last_session.as_ref().map(|last| format!("\nLast session\n{last}")).unwrap_or_default();
        last.lines().try_for_each(|line| writeln!(out, "{}", escape_control_chars(line)))
    }
}

impl fmt::Display for Saved {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.outage, &self.id) {
            (Some(error), _) => write!(out, "Saved on this machine, to be sent when the store is reachable: {error}"),
            (None, Some(id)) => write!(out, "Saved in {} with the id {id}.", self.location),
            (None, None) => write!(out, "Saved in {}.", self.location),
        }?;
        self.warnings.iter().try_for_each(|warning| write!(out, "\nWarning: {warning}."))
    }
}
