//! SQLite and PostgreSQL: one implementation over a thin [`driver`] layer.
//!
//! At session start a [`Snapshot`] is fetched into the state directory, and the policy is compiled from that file. A
//! session's changes are spooled next to it and sent at a stop, so no tool call opens a database.

mod approvals;
mod changes;
mod database;
mod driver;
mod hooks;
mod merge;
#[cfg(feature = "postgres")]
mod postgres;
mod records;
mod schema;
#[cfg(feature = "sqlite")]
mod sqlite;
#[cfg(feature = "postgres")]
mod tls;
mod transfer;

use std::time::Duration;

pub(super) use changes::SubmitOutcome;
use database::Database;
use serde_json::json;
pub(super) use transfer::StoreEndpoint;
use xxhash_rust::xxh3::xxh3_64;

use super::Harness;
use crate::config::Config;
use crate::config::store::{Location, URL_VARIABLE};
use crate::continuity::store;
use crate::continuity::store::{ConfigLayer, STORE_DIRECTORY, StoreContents, StoreSnapshot};
use crate::error::Result;
use crate::host::Host;
use crate::host::project::{Project, STATE_DIRECTORY};
use crate::util::text;
use crate::util::trace::TraceError;

const SNAPSHOT_FILE: &str = "snapshot.json";

/// The tables that a session needs, each with the SQL clause that selects its rows.
const SNAPSHOT_TABLES: [(&str, &str); 7] = [
    ("rules", ""),
    ("checks", ""),
    ("config", ""),
    ("backlog", ""),
    ("session_summaries", "ORDER BY id DESC LIMIT 1"),
    ("system_facts", ""),
    ("fact_references", ""),
];

/// A project's database, with its local snapshot and spool.
pub(super) struct Store<'a> {
    harness: &'a Harness,
    project: Project<'a>,
    pub location: Location,
    /// A digest of `location`, used as the name of the local directory.
    key: String,
    timeout: Duration,
}

impl Harness {
    /// Returns the project's database, if any. If the config is invalid, the fallback policy is used.
    pub(super) fn find_store(&self) -> Result<Option<Store<'_>>> {
        self.load_policy().map_or(Ok(None), |loaded| self.find_store_in_config(&loaded.policy.config))
    }

    /// Like [`find_store`](Self::find_store), for a command that is safe to run in a clone that nobody has reviewed.
    /// Such a clone's config must not get `PGPASSWORD` sent to a server of its choice.
    pub(super) fn find_store_for_inspection(&self) -> Result<Option<Store<'_>>> {
        let is_unapproved = |store: &Store| {
            matches!(store.location, Location::Server { .. })
                && self.host.env("PGPASSWORD").is_some()
                && self.read_store_url_variable().is_none()
                && store.snapshot_fingerprint().is_empty()
                && !self.is_trusted()
        };
        match self.find_store()? {
            Some(store) if is_unapproved(&store) => {
                let message =
                    format!("`PGPASSWORD` was not sent to {}, which this copy has never used", store.location);
                Err(crate::Error::config(message).with_help("if you trust `store.url`, run `harness store sync` once"))
            }
            store => Ok(store),
        }
    }

    pub(super) fn find_store_in_config(&self, config: &Config) -> Result<Option<Store<'_>>> {
        let from_variable = self
            .read_store_url_variable()
            .map(|url| Location::parse(&url).map_err(|error| error.in_file(URL_VARIABLE)));
        let location = from_variable.or_else(|| config.store.url.as_deref().map(Location::parse)).transpose()?;
        Ok(location.map(|location| self.build_store(location)))
    }

    pub(super) fn build_store(&self, location: Location) -> Store<'_> {
        let key = text::compute_digest(location.to_string());
        Store { harness: self, project: self.project(), location, key, timeout: driver::COMMAND_TIMEOUT }
    }

    /// Returns a hash that changes whenever the store's part of the policy may have changed, or 0 without a store.
    /// Makes at most one system call.
    pub(super) fn compute_store_hash(&self, config: &Config) -> u64 {
        let key = |store: Store<'_>| xxh3_64([store.snapshot_fingerprint(), store.key].concat().as_bytes());
        self.find_store_in_config(config).map_or(1, |store| store.map_or(0, key))
    }

    /// Ignored in an untrusted project, which could contain a database at that path whose commands would then run.
    pub(super) fn read_store_url_variable(&self) -> Option<String> {
        self.host.env(URL_VARIABLE).filter(|_| !self.host.is_untrusted)
    }
}

impl Store<'_> {
    pub(crate) fn open(&self) -> Result<Database> {
        Database::open(self.project, &self.location, false, self.timeout)
    }

    /// Opens the database, creating it if it does not exist.
    pub(crate) fn open_or_create(&self) -> Result<Database> {
        Database::open(self.project, &self.location, true, self.timeout)
    }

    /// Creates the database if it does not exist, and inserts the missing default settings.
    pub(crate) fn initialise_database(&self) -> Result<Database> {
        let mut database = self.open_or_create()?;
        for (key, value) in schema::DEFAULT_SETTINGS {
            database.insert_row(
                "config",
                &store::into_row(json!({"key": key, "value": value})),
                "ON CONFLICT (key) DO NOTHING",
            )?;
        }
        Ok(database)
    }

    /// Reads `SNAPSHOT_TABLES` and saves them as the snapshot from which the policy is compiled.
    pub(crate) fn fetch_snapshot(&self, database: &mut Database) -> Result<StoreSnapshot> {
        let tables =
            SNAPSHOT_TABLES.iter().map(|(name, clause)| Ok(((*name).into(), database.select_rows(name, clause, &[])?)));
        let snapshot = self.build_snapshot(StoreContents(tables.collect::<Result<_>>()?));
        self.project.save_json(&self.snapshot_path(), &snapshot).map(|()| snapshot)
    }

    fn build_snapshot(&self, contents: StoreContents) -> StoreSnapshot {
        StoreSnapshot {
            version: StoreSnapshot::VERSION,
            time: self.project.host.now(),
            contents,
            approved: self.load_approved_texts(),
        }
    }

    /// Loads the most recently fetched snapshot.
    pub(crate) fn load_snapshot(&self) -> Option<StoreSnapshot> {
        self.project
            .load_json(&self.snapshot_path())
            .filter(|snapshot: &StoreSnapshot| snapshot.version == StoreSnapshot::VERSION)
    }

    /// Returns a value that changes with each fetch, using one system call. It is empty before the first fetch.
    pub(crate) fn snapshot_fingerprint(&self) -> String {
        self.project.file_fingerprint(&self.snapshot_path())
    }

    /// Returns the config layer of the snapshot, after writing its rule files to the state directory.
    pub(crate) fn load_config_layer(&self) -> Option<ConfigLayer> {
        let layer =
            self.load_snapshot()?.build_layer(&format!("{STATE_DIRECTORY}/{STORE_DIRECTORY}/{}/files", self.key));
        for (file, content) in &layer.files {
            if self.project.read(file).ok().as_deref() != Some(content.as_bytes()) {
                // If the write fails, the missing rule file is reported when it is required.
                self.project.write(file, content).trace_error();
            }
        }
        Some(layer)
    }

    fn state_path(&self, name: &str) -> String {
        self.project.state_path(&format!("{STORE_DIRECTORY}/{}/{name}", self.key))
    }

    /// An agent can enter a worktree between two tool calls, so a worktree uses the snapshot in `session_root`.
    fn snapshot_path(&self) -> String {
        let origin =
            self.harness.session_root.as_deref().map_or(self.project, |root| Project::new(self.project.host, root));
        origin.state_path(&format!("{STORE_DIRECTORY}/{}/{SNAPSHOT_FILE}", self.key))
    }
}
