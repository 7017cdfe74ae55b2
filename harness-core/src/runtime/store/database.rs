//! Table access and transactions, shared by both drivers.

use std::time::Duration;

use serde_json::Value;

use super::driver::{self, Dialect, Driver, store_error};
use crate::config::store::Location;
use crate::continuity::store;
use crate::continuity::store::{ColumnType, Row, Table};
use crate::error::{Error, Result};
use crate::host::project::Project;
use crate::util::trace::TraceError;

/// An open database with the current schema. Its errors include its location, without the password.
pub(crate) struct Database {
    driver: Box<dyn Driver>,
    name: String,
}

impl Database {
    /// Opens a database and migrates its schema. A missing or empty database is an error unless `create` is set.
    pub(crate) fn open(project: Project<'_>, location: &Location, create: bool, timeout: Duration) -> Result<Self> {
        let name = location.to_string();
        let driver = driver::open_driver(project, location, create, timeout).map_err(|error| error.in_file(&name))?;
        let mut database = Self { driver, name };
        database.migrate_schema(create)?;
        Ok(database)
    }

    pub(crate) fn dialect(&self) -> &'static Dialect {
        self.driver.dialect()
    }

    pub(crate) fn build_error(&self, message: impl Into<String>) -> Error {
        store_error(message).in_file(&self.name)
    }

    pub(crate) fn execute_sql(&mut self, sql: &str, parameters: &[Value]) -> Result<Vec<Row>> {
        self.driver.execute_sql(sql, parameters).map_err(|error| error.in_file(&self.name))
    }

    /// Whether the connection is alive, which distinguishes a rejected statement from a lost connection.
    pub(crate) fn is_connected(&mut self) -> bool {
        self.execute_sql("SELECT 1", &[]).is_ok()
    }

    /// Runs `body` atomically, while no other harness process writes.
    pub(crate) fn with_transaction<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let begun = self.dialect().begin_statements.iter().try_for_each(|sql| self.execute_sql(sql, &[]).map(drop));
        let result = begun.and_then(|()| body(self)).and_then(|value| self.execute_sql("COMMIT", &[]).map(|_| value));
        if result.is_err() {
            // If the connection was lost, the server has already rolled back.
            self.execute_sql("ROLLBACK", &[]).trace_error();
        }
        result
    }

    pub(crate) fn list_tables(&mut self) -> Result<Vec<String>> {
        Ok(self
            .execute_sql(self.dialect().tables_query, &[])?
            .iter()
            .map(|table| store::get_text(table, "name"))
            .collect())
    }

    /// Returns the columns of `table`, or an empty list if the table does not exist.
    pub(crate) fn list_columns(&mut self, table: &str) -> Result<Vec<(String, ColumnType)>> {
        let columns = self.execute_sql(self.dialect().columns_query, &[table.into()])?;
        Ok(columns
            .iter()
            .map(|column| (store::get_text(column, "name"), parse_column_kind(&store::get_text(column, "type"))))
            .collect())
    }

    /// Selects every column of the rows that match `clause`. An empty `clause` selects all rows, ordered by id.
    pub(crate) fn select_rows(&mut self, table: &str, clause: &str, parameters: &[Value]) -> Result<Table> {
        let columns = self.list_columns(table)?;
        let column_expression = |(name, kind): &(String, ColumnType)| match quote_identifier(name) {
            name if *kind == ColumnType::Text && self.dialect().casts_text => format!("CAST({name} AS TEXT) AS {name}"),
            name => name,
        };
        let column_list = columns.iter().map(column_expression).collect::<Vec<_>>().join(", ");
        let has_ids = columns.iter().any(|(name, _)| name == "id");
        let clause = if clause.is_empty() && has_ids { "ORDER BY id" } else { clause };
        let rows =
            self.execute_sql(&format!("SELECT {column_list} FROM {} {clause}", quote_identifier(table)), parameters)?;
        Ok(Table { columns, rows })
    }

    /// Inserts `row`. `suffix`, such as `RETURNING id`, is appended to the statement.
    pub(crate) fn insert_row(&mut self, table: &str, row: &Row, suffix: &str) -> Result<Vec<Row>> {
        let columns = row.keys().map(|name| quote_identifier(name)).collect::<Vec<_>>().join(", ");
        let sql = format!(
            "INSERT INTO {} ({columns}) VALUES {} {suffix}",
            quote_identifier(table),
            format_placeholders(0, row.len())
        );
        self.execute_sql(&sql, &row.values().cloned().collect::<Vec<_>>())
    }

    /// Inserts `row` into a table with an `id` column and returns the new id.
    pub(crate) fn insert_returning_id(&mut self, table: &str, row: &Row) -> Result<i64> {
        let id = self.insert_row(table, row, "RETURNING id")?.first().and_then(|added| store::get_integer(added, "id"));
        id.ok_or_else(|| self.build_error(format!("inserting into `{table}` returned no id")))
    }

    /// Writes the values of `row` to the row whose `key` column equals `value`.
    pub(crate) fn update_row(&mut self, table: &str, row: &Row, key: &str, value: Value) -> Result<()> {
        let cells: Vec<_> =
            row.keys().zip(1..).map(|(name, n): (_, usize)| format!("{} = ${n}", quote_identifier(name))).collect();
        let sql = format!(
            "UPDATE {} SET {} WHERE {} = ${}",
            quote_identifier(table),
            cells.join(", "),
            quote_identifier(key),
            row.len() + 1
        );
        self.execute_sql(&sql, &row.values().cloned().chain([value]).collect::<Vec<_>>()).map(drop)
    }

    /// Fails unless `stored`, the row that was read back, contains every value of `source`.
    pub(crate) fn verify_row(&self, table: &str, source: &Row, stored: Option<&Row>) -> Result<()> {
        let empty_row = Row::new();
        let stored = stored.unwrap_or(&empty_row);
        let Some(column) = store::find_differing_columns(source, stored).next() else { return Ok(()) };
        let [source_length, stored_length] = [source, stored].map(|row| store::get_text(row, column).chars().count());
        let message = format!(
            "`{table}.{column}` reads back changed ({stored_length} of {source_length} characters), so nothing was stored"
        );
        Err(self.build_error(message).with_help("look for a trigger or a length limit on that column"))
    }
}

/// Quotes and escapes `name` as an SQL identifier.
pub(crate) fn quote_identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Formats `count` placeholders that start after `offset`: `($3, $4)` if both are 2.
pub(crate) fn format_placeholders(offset: usize, count: usize) -> String {
    format!("({})", (offset + 1..=offset + count).map(|n| format!("${n}")).collect::<Vec<_>>().join(", "))
}

fn parse_column_kind(declared: &str) -> ColumnType {
    match declared.to_ascii_lowercase().split(['(', ' ']).next().unwrap_or("") {
        "integer" | "int" | "bigint" | "smallint" => ColumnType::Integer,
        "real" | "double" | "float" => ColumnType::Real,
        "blob" | "bytea" => ColumnType::Blob,
        _ => ColumnType::Text,
    }
}
