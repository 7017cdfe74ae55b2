//! The interface that abstracts over SQLite and PostgreSQL.

use std::time::Duration;

use serde_json::Value;

use crate::config::store::Location;
use crate::continuity::store::Row;
use crate::error::{Error, ErrorKind, Result};
use crate::host::project::Project;

/// The timeout for a connection, a lock or a query during a hook call.
pub(crate) const HOOK_TIMEOUT: Duration = Duration::from_secs(5);
/// The same timeout during a CLI or API command.
pub(crate) const COMMAND_TIMEOUT: Duration = Duration::from_secs(15);

/// An open connection.
pub(crate) trait Driver {
    /// Runs one statement. Its parameters are `$1`, `$2` and so on, in that order.
    fn execute_sql(&mut self, sql: &str, parameters: &[Value]) -> Result<Vec<Row>>;

    fn dialect(&self) -> &'static Dialect;
}

/// The SQL that differs between SQLite and PostgreSQL.
pub(crate) struct Dialect {
    /// Statements that begin a transaction, serialized with those of every other harness process.
    pub begin_statements: &'static [&'static str],
    /// The column type of an auto-incrementing primary key.
    pub id_type: &'static str,
    /// The column type and default of a timestamp.
    pub timestamp_type: &'static str,
    /// The column type and default of a date.
    pub date_type: &'static str,
    pub blob_type: &'static str,
    /// Lists each table's `name`.
    pub tables_query: &'static str,
    /// Lists the `name` and `type` of each column of the table `$1`.
    pub columns_query: &'static str,
    /// Advances the id sequence of `{table}` beyond the explicitly inserted ids.
    pub sync_sequence_query: Option<&'static str>,
    /// Whether a column that is neither a number nor a blob must be cast to be read as text.
    pub casts_text: bool,
}

/// Opens the database at `location`. A missing SQLite file is created only if `create` is set.
#[cfg_attr(not(all(feature = "sqlite", feature = "postgres")), allow(unused_variables))]
pub(crate) fn open_driver(
    project: Project<'_>,
    location: &Location,
    create: bool,
    timeout: Duration,
) -> Result<Box<dyn Driver>> {
    match location {
        #[cfg(feature = "sqlite")]
        Location::File(file) => Ok(Box::new(super::sqlite::open(project, file, create, timeout)?)),
        #[cfg(feature = "postgres")]
        Location::Server { url, password } => {
            Ok(Box::new(super::postgres::connect_to_server(project, url, password.as_deref(), timeout)?))
        }
        #[cfg(not(all(feature = "sqlite", feature = "postgres")))]
        _ => Err(fault("this build has no driver for this database")
            .with_help("build with the `sqlite` and `postgres` features")),
    }
}

pub(crate) fn store_error(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Store, message)
}
