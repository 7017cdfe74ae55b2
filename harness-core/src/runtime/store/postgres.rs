//! The PostgreSQL driver. Every operation has a timeout, because a server can stop responding without closing the
//! connection.

use std::collections::HashMap;
use std::time::Duration;
use std::{panic, thread};

use bytes::BytesMut;
use serde_json::Value;
use tokio::runtime::{Handle, Runtime};
use tokio_postgres::types::{Format, IsNull, ToSql, Type, to_sql_checked};
use tokio_postgres::{Client, Statement};

use super::driver::{Dialect, Driver, store_error};
use super::tls;
use crate::continuity::store;
use crate::continuity::store::Row;
use crate::error::{Error, Result};
use crate::host::project::Project;

// Timestamps are stored as text, as in SQLite. A typed column would reformat or reject them.
static DIALECT: Dialect = Dialect {
    begin_statements: &[
        "BEGIN ISOLATION LEVEL READ COMMITTED",
        "SELECT CAST(pg_advisory_xact_lock(29380550786970483) AS TEXT)",
    ],
    id_type: "BIGSERIAL PRIMARY KEY",
    timestamp_type: "TEXT DEFAULT to_char(now() AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS')",
    date_type: "TEXT DEFAULT to_char(now() AT TIME ZONE 'UTC', 'YYYY-MM-DD')",
    blob_type: "BYTEA",
    tables_query: "SELECT CAST(tablename AS TEXT) AS name FROM pg_tables WHERE schemaname = current_schema()",
    columns_query: "SELECT CAST(attname AS TEXT) AS name, format_type(atttypid, NULL) AS type FROM pg_attribute \
              WHERE attrelid = to_regclass(quote_ident($1)) AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
    sync_sequence_query: Some(
        "SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table} WHERE id > 0",
    ),
    casts_text: true,
};

/// A client that is suspended inside a transaction must not keep the shared advisory lock.
const SESSION_SETTINGS: &str = "SET idle_in_transaction_session_timeout = '60s'";

pub(crate) struct PostgresDriver {
    client: Client,
    statements: HashMap<String, Statement>,
    executor: TimeoutExecutor,
}

/// Runs the driver's futures, each with a timeout.
struct TimeoutExecutor {
    /// `None` after a timeout, because the connection's state is then unknown.
    runtime: Option<Runtime>,
    timeout: Duration,
}

pub(crate) fn connect_to_server(
    project: Project<'_>,
    url: &str,
    password: Option<&str>,
    timeout: Duration,
) -> Result<PostgresDriver> {
    let (mut config, connector) = tls::configure_connection(project, url, password)?;
    let first_env_value = |names: &[&str]| names.iter().find_map(|name| project.host.env(name));
    if let Some(user) = first_env_value(&["PGUSER", "USER", "USERNAME"]).filter(|_| config.get_user().is_none()) {
        config.user(user);
    }
    if let Some(password) = first_env_value(&["PGPASSWORD"]).filter(|_| config.get_password().is_none()) {
        config.password(password);
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let mut executor = TimeoutExecutor {
        runtime: Some(runtime.map_err(|error| store_error(error.to_string()).with_source(error))?),
        timeout,
    };
    let client = executor.run_with_timeout(async {
        let (client, connection) = config.application_name("harness").connect(connector).await?;
        tokio::spawn(connection);
        client.batch_execute(SESSION_SETTINGS).await.map(|()| client)
    })?;
    Ok(PostgresDriver { client, statements: HashMap::new(), executor })
}

impl TimeoutExecutor {
    fn run_with_timeout<T: Send>(
        &mut self,
        future: impl Future<Output = Result<T, tokio_postgres::Error>> + Send,
    ) -> Result<T> {
        let timeout = self.timeout;
        let with_timeout = async { tokio::time::timeout(timeout, future).await.ok() };
        let run = || self.runtime.as_ref()?.block_on(with_timeout);
        // Tokio panics if one runtime is run from inside another, such as an embedding program's.
        let completed = match Handle::try_current() {
            Ok(_) => thread::scope(|scope| scope.spawn(run).join()).unwrap_or_else(|cause| panic::resume_unwind(cause)),
            Err(_) => run(),
        };
        let Some(outcome) = completed else {
            self.shut_down();
            return Err(store_error(format!("the server did not respond within {} s", timeout.as_secs())));
        };
        outcome.map_err(|error| convert_error(&error).with_source(error))
    }

    /// Shuts down in the background, because dropping a runtime would block on a hung DNS lookup.
    fn shut_down(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

impl Drop for TimeoutExecutor {
    fn drop(&mut self) {
        self.shut_down();
    }
}

fn convert_error(error: &tokio_postgres::Error) -> Error {
    let cause = std::error::Error::source(error).map(|cause| format!(": {cause}")).unwrap_or_default();
    store_error(error.as_db_error().map_or_else(|| format!("{error}{cause}"), |db_error| db_error.message().into()))
}

impl Driver for PostgresDriver {
    fn execute_sql(&mut self, sql: &str, parameters: &[Value]) -> Result<Vec<Row>> {
        let Self { client, statements, executor } = self;
        // Adding a column invalidates the statements prepared for that table.
        if sql.starts_with("ALTER") {
            statements.clear();
        }
        let parameters: Vec<_> = parameters.iter().map(TextParameter).collect();
        let parameters: Vec<_> = parameters.iter().map(|cell| cell as &(dyn ToSql + Sync)).collect();
        executor.run_with_timeout(async {
            let statement = match statements.get(sql) {
                Some(statement) => statement.clone(),
                None => client.prepare(sql).await?,
            };
            statements.insert(sql.into(), statement.clone());
            client.query(&statement, &parameters).await?.iter().map(decode_row).collect()
        })
    }

    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }
}

fn decode_row(row: &tokio_postgres::Row) -> Result<Row, tokio_postgres::Error> {
    let cell = |(index, column): (usize, &tokio_postgres::Column)| {
        let value: Value = match *column.type_() {
            Type::INT2 => row.try_get::<_, Option<i16>>(index)?.into(),
            Type::INT4 => row.try_get::<_, Option<i32>>(index)?.into(),
            Type::INT8 => row.try_get::<_, Option<i64>>(index)?.into(),
            Type::FLOAT4 => row.try_get::<_, Option<f32>>(index)?.into(),
            Type::FLOAT8 => row.try_get::<_, Option<f64>>(index)?.into(),
            Type::BYTEA => row.try_get::<_, Option<Vec<u8>>>(index)?.into(),
            _ => row.try_get::<_, Option<String>>(index)?.into(),
        };
        Ok((column.name().into(), value))
    };
    row.columns().iter().enumerate().map(cell).collect()
}

/// A value sent in text format, which the server parses as the column's type.
#[derive(Debug)]
struct TextParameter<'a>(&'a Value);

impl ToSql for TextParameter<'_> {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Result<IsNull, Box<dyn std::error::Error + Sync + Send>> {
        let Some(bytes) = store::get_cell_bytes(self.0) else { return Ok(IsNull::Yes) };
        out.extend_from_slice(&bytes);
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    fn encode_format(&self, column: &Type) -> Format {
        if *column == Type::BYTEA { Format::Binary } else { Format::Text }
    }

    to_sql_checked!();
}
