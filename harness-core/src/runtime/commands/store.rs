//! `harness store`.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::store::{DEFAULT_DATABASE, Location, URL_VARIABLE};
use crate::continuity::store::{Backlog, StoreContents, StoreSnapshot};
use crate::error::{Error, Result};
use crate::host::Host;
use crate::report::{CheckResult, Finding, Status, render};
use crate::runtime::Harness;
use crate::runtime::store::{Store, StoreEndpoint};
use crate::util::text;

/// Which database to set up.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StoreInitRequest {
    /// A SQLite file or a PostgreSQL URL; by default the project's database, or else `project.db`.
    pub url: Option<String>,
}

/// The source of an import or the target of an export.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StoreCopyRequest {
    /// A directory, a SQLite file or a PostgreSQL URL; by default the project's own files.
    pub place: Option<String>,
    /// Overwrite conflicting rows and files instead of failing.
    pub replace: bool,
}

/// A `db_store` row to verify.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StoreVerifyRequest {
    /// The row's id in `rule_log`.
    pub id: i64,
    /// The file that contains the expected content.
    pub file: String,
}

/// The entries to approve. Without `numbers` or `all`, the pending entries are only listed.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StoreApproveRequest {
    /// Entry numbers from the last displayed list.
    pub numbers: Vec<usize>,
    /// Approve every entry of the last displayed list.
    pub all: bool,
    /// The server URL; by default the project's database.
    pub url: Option<String>,
}

/// A summary of the data that a database provides to a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct StoreStatus {
    /// The database's path or URL, without a password.
    pub location: String,
    /// Whether this project is configured to use the database.
    pub in_use: bool,
    /// The row count of each table that a session receives.
    pub counts: BTreeMap<String, usize>,
    /// The commands and settings that await approval.
    pub withheld: Vec<String>,
}

/// The result of an import or an export.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct StoreCopy {
    /// The path or URL that was read.
    pub source: String,
    /// The path or URL that was written.
    pub target: String,
    /// The row count of each non-empty table, and the number of `records`.
    pub counts: BTreeMap<String, usize>,
    /// Commands from a shared server that the user has not approved, and that would run from `target` without approval.
    pub unapproved: Vec<String>,
}

/// The result of `store approve`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct StoreApproval {
    /// The entries that this call approved.
    pub approved: Vec<String>,
    /// The entries that still await approval, numbered from 1.
    pub waiting: Vec<String>,
}

impl Harness {
    /// Creates a database or migrates its schema, and inserts the missing default settings.
    pub fn store_init(&self, request: &StoreInitRequest) -> Result<StoreStatus> {
        let store = match (&request.url, self.find_store()?) {
            (None, Some(configured)) => configured,
            (url, _) => self.build_store(Location::parse(url.as_deref().unwrap_or(DEFAULT_DATABASE))?),
        };
        let snapshot = store.fetch_snapshot(&mut store.initialise_database()?)?;
        self.build_store_status(&store, &snapshot)
    }

    /// Sends the spooled changes and records to the database, and fetches its rules.
    pub fn store_sync(&self) -> Result<StoreStatus> {
        let store = self.require_store()?;
        let mut database = store.open()?;
        let changes = store.flush_changes(&mut database);
        store.flush_records(&mut database, None)?;
        let snapshot = store.fetch_snapshot(&mut database)?;
        // Compiling the policy detects invalid settings in the database.
        changes.and_then(|()| self.policy()).and_then(|_| self.build_store_status(&store, &snapshot))
    }

    /// Copies another store, by default the project's files, into the project's database.
    pub fn store_import(&self, request: &StoreCopyRequest) -> Result<StoreCopy> {
        let source = self.resolve_endpoint(request.place.as_deref().unwrap_or("."))?;
        let copied = copy_store(&source, &StoreEndpoint::Database(self.require_store()?), request.replace, true)?;
        self.store_sync().map(|_| copied)
    }

    /// Copies the project's database, or its files if it has no database, into another store.
    pub fn store_export(&self, request: &StoreCopyRequest) -> Result<StoreCopy> {
        let target = self.resolve_endpoint(request.place.as_deref().unwrap_or("."))?;
        let source = match self.find_store()? {
            Some(store) => {
                let mut database = store.open()?;
                store.flush_changes(&mut database)?;
                store.flush_records(&mut database, None)?;
                StoreEndpoint::Database(store)
            }
            None => StoreEndpoint::Directory(self.clone()),
        };
        let root = self.host.resolve(&self.root);
        let is_active_target =
            matches!(&target, StoreEndpoint::Directory(harness) if self.host.resolve(&harness.root) == root);
        copy_store(&source, &target, request.replace, is_active_target)
    }

    /// Compares manually stored content with its source file, and logs it as verified. The returned message names the
    /// matching column.
    pub fn store_verify(&self, request: &StoreVerifyRequest) -> Result<String> {
        let source = self.project().read_text(&request.file)?;
        let cell = self.require_store()?.open()?.verify_stored_content(request.id, &source)?;
        Ok(format!("Verified: {cell} contains all of {}.", request.file))
    }

    /// Lists or approves the unapproved commands of a shared server. Approving requires a user at a terminal.
    pub fn store_approve(&self, request: &StoreApproveRequest) -> Result<StoreApproval> {
        let location = request.url.as_deref().map(Location::parse).transpose()?;
        let store = location.map_or_else(|| self.require_store(), |location| Ok(self.build_store(location)))?;
        let mut database = store.open()?;
        let (mut approved, user_check) = (Vec::new(), self.require_interactive_user("approve a command"));
        if request.all || !request.numbers.is_empty() {
            user_check.clone()?;
            approved = store.approve_texts(&request.numbers, request.all)?;
        }
        let waiting = store.fetch_snapshot(&mut database)?.build_layer("/").unapproved;
        // Only a user's call saves the list, so that an agent's call cannot renumber the list that the user is reading.
        user_check
            .map_or(Ok(()), |()| store.save_displayed_list(&waiting))
            .map(|()| StoreApproval { approved, waiting })
    }

    /// Checks, for `doctor`, that the database is reachable and has no unapproved entries.
    pub(super) fn check_store(&self) -> Option<CheckResult> {
        self.find_store().transpose()?.ok();
        Some(match self.store_sync() {
            Ok(status) if status.withheld.is_empty() => {
                CheckResult::fail_on_findings("store", Vec::new()).with_detail(status.to_string())
            }
            Ok(status) => CheckResult::new("store", Status::Warn, vec![Finding::new(status.to_string())]),
            Err(error) => CheckResult::fail_on_findings("store", vec![error.into()]),
        })
    }

    /// Creates the database for `init`, and inserts `rules` if it has none.
    ///
    /// The database's backlog replaces the backlog file, so `import_backlog` copies the file's tasks into it.
    pub(super) fn seed_store(&self, location: Location, rules: &StoreContents, import_backlog: bool) -> Result<()> {
        let file_backlog =
            import_backlog.then(|| Backlog::load_for_copy(self.project(), &self.backlog_file())).transpose()?;
        let mut database = self.build_store(location).open_or_create()?;
        if let Some(file_backlog) = file_backlog.filter(|backlog| *backlog != Backlog::default()) {
            let stored = Backlog::from_contents(&database.read_contents()?);
            database.merge_contents(&file_backlog.difference_from(&stored).to_contents(), false)?;
        }
        if database.execute_sql("SELECT id FROM rules LIMIT 1", &[])?.is_empty() {
            database.merge_contents(rules, false)
        } else {
            Ok(())
        }
    }

    fn require_store(&self) -> Result<Store<'_>> {
        let help = format!("run `harness init --store sqlite`, or set `store.url` or {URL_VARIABLE}");
        self.find_store()?.ok_or_else(|| Error::config("this project has no database").with_help(help))
    }

    fn build_store_status(&self, store: &Store<'_>, snapshot: &StoreSnapshot) -> Result<StoreStatus> {
        let counts =
            ["rules", "checks", "config", "backlog"].map(|name| (name.into(), snapshot.contents.rows(name).len()));
        Ok(StoreStatus {
            location: store.location.to_string(),
            in_use: self.find_store()?.is_some_and(|configured| configured.location == store.location),
            counts: counts.into(),
            withheld: snapshot.build_layer("/").unapproved,
        })
    }
}

fn copy_store(
    source: &StoreEndpoint<'_>,
    target: &StoreEndpoint<'_>,
    replace: bool,
    is_active_target: bool,
) -> Result<StoreCopy> {
    let (from, to) = (source.to_string(), target.to_string());
    if from == to {
        return Err(Error::input("the source and the target are the same store")
            .in_file(to)
            .with_help("specify a different directory or database"));
    }
    let stats = source.copy_to(target, replace, is_active_target)?;
    Ok(StoreCopy { source: from, target: to, counts: stats.counts, unapproved: stats.unapproved })
}

fn format_counts(counts: &BTreeMap<String, usize>) -> String {
    let counts: Vec<_> =
        counts.iter().map(|(name, count)| format!("{} {count}", render::escape_control_chars(name))).collect();
    counts.join(", ")
}

/// Quotes and escapes `text` unless it is printable ASCII, so that the user who reviews it sees every character.
fn escape_for_review(text: &str) -> String {
    if text.chars().all(|c| c.is_ascii_graphic() || c == ' ') { text.into() } else { format!("{text:?}") }
}

impl fmt::Display for StoreStatus {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.location, format_counts(&self.counts))?;
        if !self.withheld.is_empty() {
            write!(
                out,
                "\nLeft out until `harness store approve`: {}.",
                text::format_count(self.withheld.len(), "command")
            )?;
        }
        if !self.in_use {
            write!(out, "\nTo use it, set `store.url` in the config, or {URL_VARIABLE}.")?;
        }
        Ok(())
    }
}

impl fmt::Display for StoreCopy {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Copied {} to {}: {}", self.source, self.target, format_counts(&self.counts))?;
        self.unapproved
            .iter()
            .try_for_each(|text| writeln!(out, "Not approved, but the copy would run it: {}", escape_for_review(text)))
    }
}

impl fmt::Display for StoreApproval {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.approved.iter().try_for_each(|text| writeln!(out, "Approved: {}", escape_for_review(text)))?;
        if self.waiting.is_empty() {
            return writeln!(out, "Nothing is waiting for approval.");
        }
        self.waiting
            .iter()
            .zip(1..)
            .try_for_each(|(text, n): (_, usize)| writeln!(out, "{n:>3}  {}", escape_for_review(text)))?;
        writeln!(out, "These would run on your machine. Read them, then: harness store approve NUMBER... (or --all)")
    }
}
