//! Writes tasks and summaries to a database. Each change is first spooled to a local file, so an outage or a crash
//! loses none.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Store;
use super::database::Database;
use crate::config::store::Location;
use crate::continuity::store;
use crate::continuity::store::{
    Backlog, BacklogChange, Row, SPOOL_DIRECTORY, StoreContents, StoredSessionStatus, Summary,
};
use crate::error::{Error, Optional, Result};
use crate::util::trace::TraceError;
use crate::util::{path, text};

const SPOOL_VERSION: u32 = 1;

/// A spooled change, with its session and date.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PendingChange {
    version: u32,
    /// An idempotency key that sorts by time. The database stores it, so the change is applied at most once.
    key: String,
    day: Date,
    session: Option<String>,
    prompts: Option<u32>,
    change: BacklogChange,
}

/// The result of submitting a change.
pub(crate) enum SubmitOutcome {
    /// The change is stored in the row with this id.
    Stored(i64),
    /// The change remains in the spool, because the database failed with this error.
    Spooled(Error),
}

impl Store<'_> {
    /// Stores `change`, or spools it if the database is unreachable.
    pub(crate) fn submit_change(&self, change: BacklogChange, session: Option<String>) -> Result<SubmitOutcome> {
        let host = self.project.host;
        let prompts = session.as_ref().and_then(|id| self.harness.load_session(id)).map(|session| session.prompts);
        let unique =
            text::compute_digest(format!("{change:?} {session:?} {} {}", std::process::id(), self.project.root));
        let key = format!("{}-{unique}", host.now().as_nanosecond());
        let pending = PendingChange { version: SPOOL_VERSION, key, day: host.today(), session, prompts, change };
        let mut database = match self.open() {
            Ok(database) => database,
            Err(error) => {
                // Without a snapshot, only the database can check that the task exists.
                if let (BacklogChange::Update(_), Some(snapshot)) = (&pending.change, self.load_snapshot()) {
                    pending.change.apply_to(&mut Backlog::from_contents(&snapshot.contents), pending.day)?;
                }
                return self
                    .project
                    .save_json(&self.spool_path(&pending), &pending)
                    .map(|()| SubmitOutcome::Spooled(error));
            }
        };
        // Earlier changes are sent first. A rejected one is reported at the next stop.
        self.flush_changes(&mut database).trace_error();
        self.project.save_json(&self.spool_path(&pending), &pending)?;
        match database.apply_change(&pending) {
            Err(error) if !database.is_connected() => Ok(SubmitOutcome::Spooled(error)),
            result => self.remove_from_spool(&pending).and(result).map(SubmitOutcome::Stored),
        }
    }

    /// Returns the spooled changes, oldest first.
    pub(crate) fn list_pending_changes(&self) -> Vec<PendingChange> {
        self.read_spool_directory(&self.state_path(SPOOL_DIRECTORY)).into_iter().map(|(_, pending)| pending).collect()
    }

    fn read_spool_directory(&self, dir: &str) -> Vec<(String, PendingChange)> {
        let entries = self.project.host.list(dir).unwrap_or_default();
        let files = entries.iter().filter(|entry| entry.name.ends_with(".json"));
        let files = files.map(|entry| path::join(dir, &entry.name));
        // A file with another format version is left for the harness version that wrote it.
        let load = |file: &str| {
            self.project.load_json(file).filter(|pending: &PendingChange| pending.version == SPOOL_VERSION)
        };
        files.filter_map(|file| load(&file).map(|pending| (file, pending))).collect()
    }

    /// Moves changes spooled for a previous store URL (mistyped or relocated) into this store's spool. Task updates are
    /// not moved, because their id may refer to a different task in this database.
    fn migrate_orphaned_changes(&self) -> Result<()> {
        let stores = self.project.state_path(store::STORE_DIRECTORY);
        let policy = self.harness.load_active_policy();
        let configured = policy.config.store.url.as_deref().map(Location::parse);
        let configured = configured.transpose()?.map(|location| self.harness.build_store(location).key);
        let store_dirs = self.project.host.list(&stores).unwrap_or_default();
        let previous_stores =
            store_dirs.iter().filter(|entry| entry.name != self.key && Some(&entry.name) != configured.as_ref());
        for (file, pending) in previous_stores
            .flat_map(|entry| self.read_spool_directory(&format!("{stores}/{}/{SPOOL_DIRECTORY}", entry.name)))
        {
            if !matches!(pending.change, BacklogChange::Update(_)) {
                self.project.save_json(&self.spool_path(&pending), &pending)?;
                self.project.host.remove(&file).optional()?;
            }
        }
        Ok(())
    }

    /// Applies the spooled changes to `backlog` in memory.
    pub(crate) fn apply_pending_changes(&self, backlog: &mut Backlog) {
        for pending in self.list_pending_changes() {
            let task_count = backlog.tasks.len();
            pending.change.apply_to(backlog, pending.day).trace_error();
            // Only the database assigns task ids. A later update by a guessed id could change someone else's task.
            backlog.tasks.iter_mut().skip(task_count).for_each(|task| task.id = "new".into());
        }
    }

    /// Sends every spooled change. A rejected change stays in the spool and does not block the others.
    pub(crate) fn flush_changes(&self, database: &mut Database) -> Result<()> {
        let send = |pending: PendingChange| {
            let help = format!("the change is queued in {}, which can be edited or deleted", self.spool_path(&pending));
            database
                .apply_change(&pending)
                .map_err(|error| error.with_help(help))
                .and_then(|_| self.remove_from_spool(&pending))
        };
        let adopted = self.migrate_orphaned_changes();
        self.list_pending_changes().into_iter().map(send).chain([adopted]).collect::<Vec<_>>().into_iter().collect()
    }

    /// Queries whether `session` has a summary, and which of its `db_store` rows are unverified.
    pub(crate) fn query_session_status(&self, database: &mut Database, session: &str) -> Result<StoredSessionStatus> {
        // A summary without a session id was inserted manually, and may have the local date or the UTC date.
        let host = self.project.host;
        let today = host.today().min(jiff::tz::Offset::UTC.to_datetime(host.now()).date());
        let query =
            "SELECT id FROM session_summaries WHERE session_id = $1 OR (session_id IS NULL AND session_date >= $2)";
        let summarised = !database.execute_sql(query, &[json!(session), json!(today)])?.is_empty();
        let query =
            "SELECT id, event_type, details FROM rule_log WHERE session_id = $1 AND event_type <> 'edit' ORDER BY id";
        Ok(StoredSessionStatus {
            has_summary: summarised,
            unverified: store::find_unverified_rows(&database.execute_sql(query, &[json!(session)])?),
        })
    }

    fn spool_path(&self, pending: &PendingChange) -> String {
        self.state_path(&format!("{SPOOL_DIRECTORY}/{}.json", path::to_safe_file_name(&pending.key)))
    }

    fn remove_from_spool(&self, pending: &PendingChange) -> Result<()> {
        self.project.host.remove(&self.spool_path(pending)).optional().map(drop)
    }
}

impl Database {
    /// Applies `pending` unless it was already applied, verifies it by reading it back, and returns its row id.
    fn apply_change(&mut self, pending: &PendingChange) -> Result<i64> {
        self.with_transaction(|database| {
            let existing =
                database.execute_sql("SELECT row_id FROM harness_changes WHERE key = $1", &[json!(pending.key)])?;
            if let Some(id) = existing.first().and_then(|row| store::get_integer(row, "row_id")) {
                return Ok(id);
            }
            let (table, id, row) = database.write_change(pending)?;
            let stored = database.select_rows(table, "WHERE id = $1", &[id.into()])?.rows;
            database.verify_row(table, &row, stored.first())?;
            let label = format!("{table} {id}");
            let entry =
                json!({"event_type": "db_store", "result": "logged", "details": label, "session_id": pending.session});
            let entry = database.insert_returning_id("rule_log", &store::into_row(entry))?;
            database.log_verification(entry, json!(pending.session))?;
            database
                .insert_row("harness_changes", &store::into_row(json!({"key": pending.key, "row_id": id})), "")
                .map(|_| id)
        })
    }

    /// Returns the table name, the row id and the values that were written.
    fn write_change(&mut self, pending: &PendingChange) -> Result<(&'static str, i64, Row)> {
        if let BacklogChange::Summarise(summary) = &pending.change {
            let mut row = Summary { date: Some(pending.day.to_string()), ..summary.clone() }.to_row();
            row.extend(store::into_row(json!({"session_id": pending.session, "prompt_count": pending.prompts})));
            return Ok(("session_summaries", self.insert_returning_id("session_summaries", &row)?, row));
        }
        let contents = StoreContents([("backlog".into(), self.select_rows("backlog", "", &[])?)].into());
        let mut backlog = Backlog::from_contents(&contents);
        let changed = pending.change.apply_to(&mut backlog, pending.day)?.map(|(index, task)| (index, task.to_row()));
        let (position, mut row) = changed.unwrap_or_default();
        row.remove("id");
        let id = match contents.rows("backlog").get(position).and_then(|existing| store::get_integer(existing, "id")) {
            Some(id) => self.update_row("backlog", &row, "id", id.into()).map(|()| id),
            None => self.insert_returning_id("backlog", &row),
        };
        Ok(("backlog", id?, row))
    }

    /// Logs that the content of a `db_store` row was compared with its source.
    fn log_verification(&mut self, entry_id: i64, session: serde_json::Value) -> Result<()> {
        let row = json!({"event_type": "db_store_verified", "result": "ok", "details": entry_id.to_string(), "session_id": session});
        self.insert_row("rule_log", &store::into_row(row), "").map(drop)
    }

    /// Marks the `db_store` row `entry_id`, logged by another program, as verified if a cell contains all of `source`.
    /// Returns that cell's `table.column`.
    pub(crate) fn verify_stored_content(&mut self, entry_id: i64, source: &str) -> Result<String> {
        let contents = self.read_contents()?;
        let is_log_entry = |row: &&Row| {
            store::get_integer(row, "id") == Some(entry_id) && store::get_text(row, "event_type") == "db_store"
        };
        let logged = contents.rows("rule_log").iter().find(is_log_entry);
        let logged =
            logged.ok_or_else(|| Error::input(format!("`rule_log` has no `db_store` row with the id {entry_id}")))?;
        // Shell command substitution strips trailing newlines.
        let cell_matches = |row: &Row, column: &str| store::get_text(row, column).trim_end() == source.trim_end();
        let find_cell = |(name, table): (&String, &store::Table)| {
            let column = table.rows.iter().find_map(|row| row.keys().find(|column| cell_matches(row, column)))?;
            Some(format!("{name}.{column}"))
        };
        let cell = contents.0.iter().find_map(find_cell).filter(|_| !source.trim().is_empty()).ok_or_else(|| {
            let message = format!("no cell contains all {} characters of the source", source.chars().count());
            self.build_error(message).with_help("store the complete content again")
        })?;
        self.log_verification(entry_id, logged.get("session_id").cloned().unwrap_or_default()).map(|()| cell)
    }
}
