//! The SQLite driver.

use std::time::Duration;

use rusqlite::types::{Value as Cell, ValueRef};
use rusqlite::{Connection, OpenFlags};
use serde_json::Value;

use super::driver::{Dialect, Driver, store_error};
use crate::continuity::store;
use crate::continuity::store::Row;
use crate::error::Result;
use crate::host::project::Project;
use crate::runtime::root;

static DIALECT: Dialect = Dialect {
    begin_statements: &["BEGIN IMMEDIATE"],
    id_type: "INTEGER PRIMARY KEY AUTOINCREMENT",
    timestamp_type: "TIMESTAMP DEFAULT CURRENT_TIMESTAMP",
    date_type: "DATE DEFAULT CURRENT_DATE",
    blob_type: "BLOB",
    tables_query: "SELECT name FROM sqlite_master WHERE type = 'table' AND substr(name, 1, 7) <> 'sqlite_'",
    columns_query: "SELECT name, type FROM pragma_table_info($1) ORDER BY cid",
    sync_sequence_query: None,
    casts_text: false,
};

pub(crate) fn open(project: Project<'_>, file: &str, create: bool, timeout: Duration) -> Result<Connection> {
    // The database file is gitignored, so a linked worktree uses that of the main checkout.
    let main_checkout_path =
        || Some(crate::util::path::join(&root::find_main_checkout_root(project.host, project.root)?, file));
    let existing = Some(project.path(file)).filter(|path| project.is_file(path));
    let path = match existing.or_else(|| main_checkout_path().filter(|path| project.is_file(path))) {
        Some(path) if create => {
            store::restrict_database_mode(project, &path);
            path
        }
        Some(path) => path,
        // An empty file is a valid database. An empty append creates it and its parent directories without truncating a
        // file that another process has just created.
        None if create => {
            let path = project.path(file);
            project.host.append(&path, &[])?;
            // The decision log is copied into the database, so it is as private as the state directory.
            project.host.set_mode(&path, 0o600)?;
            path
        }
        None => return Err(store_error("there is no such database").with_help("run `harness store init` to create it")),
    };
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection =
        Connection::open_with_flags(path, flags).map_err(|error| store_error(error.to_string()).with_source(error))?;
    connection.busy_timeout(timeout).map_err(|error| store_error(error.to_string()).with_source(error))?;
    Ok(connection)
}

impl Driver for Connection {
    fn execute_sql(&mut self, sql: &str, parameters: &[Value]) -> Result<Vec<Row>> {
        let query = || -> rusqlite::Result<Vec<Row>> {
            let mut statement = self.prepare(sql)?;
            let names: Vec<_> = statement.column_names().map(String::from).collect();
            let read = |row: &rusqlite::Row<'_>| -> rusqlite::Result<Row> {
                names
                    .iter()
                    .enumerate()
                    .map(|(index, name)| Ok((name.clone(), decode_value(row.get_ref(index)?))))
                    .collect()
            };
            statement.query_map(rusqlite::params_from_iter(parameters.iter().map(encode_value)), read)?.collect()
        };
        query().map_err(|error| store_error(error.to_string()).with_source(error))
    }

    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }
}

fn encode_value(value: &Value) -> Cell {
    match value {
        Value::String(text) => Cell::Text(text.clone()),
        Value::Number(number) => {
            number.as_i64().map_or_else(|| Cell::Real(number.as_f64().unwrap_or(0.0)), Cell::Integer)
        }
        other => store::get_cell_bytes(other).map_or(Cell::Null, |bytes| Cell::Blob(bytes.into())),
    }
}

fn decode_value(cell: ValueRef<'_>) -> Value {
    match cell {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) if number.is_finite() => number.into(),
        ValueRef::Real(number) => number.to_string().into(),
        ValueRef::Text(bytes) => std::str::from_utf8(bytes).map_or_else(|_| bytes.into(), Value::from),
        ValueRef::Blob(bytes) => bytes.into(),
    }
}
