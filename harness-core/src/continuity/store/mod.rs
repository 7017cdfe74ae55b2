//! The store's data model, shared by the directory, SQLite and PostgreSQL backends.
//!
//! [`StoreContents`] is the rows of any backend. A session uses a [`StoreSnapshot`] of them, whose [`ConfigLayer`] has
//! lower precedence than the project's config. [`files`] converts between rows and a directory. The database backends
//! are in `runtime`.

mod backlog;
mod backlog_file;
mod change;
mod facts;
pub(crate) mod files;
mod layer;
mod settings;
mod table;

pub use backlog::{Backlog, Summary, Task};
pub use change::{BacklogChange, NewTask, TaskStatus, TaskUpdate};
pub(crate) use facts::find_stale_facts;
pub use layer::{ConfigLayer, StoreSnapshot};
pub use table::{ColumnType, StoreContents, Table, into_row};
pub(crate) use table::{
    OPTIONS_COLUMN, Row, find_differing_columns, get_cell_bytes, get_integer, get_text, match_rows, match_rows_by_key,
};

use crate::error::{Optional, Result};
use crate::host::project::Project;

/// The subdirectory of the state directory that contains one directory per database.
pub(crate) const STORE_DIRECTORY: &str = "store";
/// The subdirectory of a database's directory that contains the changes not yet sent.
pub(crate) const SPOOL_DIRECTORY: &str = "pending";

/// Returns the absolute path of each spooled change, for every database.
pub(crate) fn list_spooled_files(project: Project<'_>) -> Vec<String> {
    let list_paths = |directory: String| {
        let entries = project.host.list(&directory).unwrap_or_default();
        entries.into_iter().map(move |entry| format!("{directory}/{}", entry.name))
    };
    let stores = list_paths(project.state_path(STORE_DIRECTORY));
    stores.flat_map(|store| list_paths(format!("{store}/{SPOOL_DIRECTORY}"))).collect()
}

/// Sets the mode of the project's SQLite `file` to 0600 if every user can access it, because it contains the decision
/// log. A file that is shared only with a group, or is outside the project, keeps its mode.
pub(crate) fn restrict_database_mode(project: Project<'_>, file: &str) {
    use crate::util::trace::TraceError;
    let path = project.path(file);
    let is_public = project.host.stat(&path).is_some_and(|metadata| metadata.mode & 0o007 != 0);
    if is_public && project.is_file(&path) && project.contains_path(&path) {
        // Only the owner can change the mode, and other users must still be able to open the database.
        project.host.set_mode(&path, 0o600).trace_error();
    }
}

/// Reads a file whose text is copied into rows. Fails if decoding would replace a character.
fn read_lossless_text(project: Project<'_>, file: &str) -> Result<Option<String>> {
    match project.read_text(file).optional()? {
        Some(text) if text.contains(char::REPLACEMENT_CHARACTER) => project.read_for_edit(file),
        text => Ok(text),
    }
}

/// The data read from a database for one event.
#[derive(Clone, Debug, Default)]
pub struct StoreContext {
    /// The absolute path of the database, if it is a file.
    pub file: Option<String>,
    /// Messages for both the model and the user, such as that the server is unreachable.
    pub notices: Vec<String>,
    /// The snapshot that the session uses. Set at session start.
    pub snapshot: Option<StoreSnapshot>,
    /// The session's status in the database. Set at a stop; `None` if the database could not be queried.
    pub session_status: Option<StoredSessionStatus>,
}

/// The status of a session as stored in the database.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StoredSessionStatus {
    /// Whether a session summary is stored.
    pub has_summary: bool,
    /// The id and label of each unverified `db_store` row.
    pub unverified: Vec<(i64, String)>,
}

/// Returns the id and label of each `db_store` row in `log` that no `db_store_verified` row refers to.
pub(crate) fn find_unverified_rows(log: &[Row]) -> Vec<(i64, String)> {
    let verified: std::collections::BTreeSet<_> =
        log.iter().filter_map(|row| Some(parse_verified_id(row)?.0)).collect();
    let stored = log.iter().filter(|row| get_text(row, "event_type") == "db_store");
    let get_id_and_label =
        |row| Some((get_integer(row, "id")?, get_text(row, "details").split('|').next()?.trim().to_owned()));
    stored.filter_map(get_id_and_label).filter(|(id, _)| !verified.contains(id)).collect()
}

/// Returns the id that a `db_store_verified` row refers to, and the rest of its `details` column.
pub(crate) fn parse_verified_id(row: &Row) -> Option<(i64, String)> {
    let details = (get_text(row, "event_type") == "db_store_verified").then(|| get_text(row, "details"))?;
    let details = details.trim_start();
    let rest = details.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((details.strip_suffix(rest)?.parse().ok()?, rest.into()))
}
