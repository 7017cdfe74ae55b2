//! The schema, as numbered migrations. They are additive, so the Python hooks and custom columns keep working.

use serde_json::json;

use super::database::{Database, quote_identifier};
use crate::continuity::store;
use crate::continuity::store::{ColumnType, OPTIONS_COLUMN};
use crate::error::Result;

enum MigrationStep {
    /// A table name and its columns, in which `{id}`, `{now}` and `{today}` are replaced with the dialect's types.
    Table(&'static str, &'static str),
    /// A text column of a table.
    Column(&'static str, &'static str),
    Index(&'static str),
}

/// The first migration is the schema of the Python hooks, whose databases are unversioned. Never edit a migration;
/// append a new one.
const MIGRATIONS: [&[MigrationStep]; 2] = [
    &[
        MigrationStep::Table(
            "rules",
            "id {id}, name TEXT NOT NULL UNIQUE, content TEXT NOT NULL, category TEXT DEFAULT 'general', \
             tier INTEGER DEFAULT 1, triggers TEXT, active INTEGER DEFAULT 1, created_at {now}, updated_at {now}",
        ),
        MigrationStep::Table(
            "checks",
            "id {id}, name TEXT NOT NULL, command TEXT NOT NULL, validator TEXT DEFAULT 'empty_output', \
             fail_message TEXT, optional INTEGER DEFAULT 0, active INTEGER DEFAULT 1",
        ),
        MigrationStep::Table(
            "backlog",
            "id {id}, item TEXT NOT NULL, status TEXT DEFAULT 'active', priority INTEGER DEFAULT 3, category TEXT, \
             created_at {now}, completed_at TEXT",
        ),
        MigrationStep::Table(
            "session_summaries",
            "id {id}, topic TEXT, completed_items TEXT, next_items TEXT, session_date {today}, \
             duration_minutes INTEGER, prompt_count INTEGER",
        ),
        MigrationStep::Table("config", "key TEXT PRIMARY KEY, value TEXT NOT NULL"),
        MigrationStep::Table(
            "rule_log",
            "id {id}, event_type TEXT NOT NULL, result TEXT NOT NULL, details TEXT, session_id TEXT, logged_at {now}",
        ),
        MigrationStep::Table(
            "system_facts",
            "fact_key TEXT PRIMARY KEY, fact_value TEXT NOT NULL, display_forms TEXT DEFAULT '[]', updated_at {now}",
        ),
        MigrationStep::Table("fact_references", "id {id}, fact_key TEXT NOT NULL, file_name TEXT NOT NULL"),
    ],
    &[
        MigrationStep::Column("rules", OPTIONS_COLUMN),
        MigrationStep::Column("checks", OPTIONS_COLUMN),
        MigrationStep::Column("backlog", OPTIONS_COLUMN),
        MigrationStep::Column("session_summaries", OPTIONS_COLUMN),
        MigrationStep::Column("session_summaries", "session_id"),
        MigrationStep::Table("harness_records", "id {id}, key TEXT NOT NULL UNIQUE, record TEXT NOT NULL"),
        MigrationStep::Table("harness_changes", "key TEXT PRIMARY KEY, row_id BIGINT NOT NULL"),
        MigrationStep::Index("harness_log_by_session ON rule_log (session_id, logged_at)"),
    ],
];

const MIGRATIONS_TABLE: &str = "harness_migrations";

/// Tables that are specific to one database, and are not merged row by row.
pub(crate) const INTERNAL_TABLES: [&str; 3] = [MIGRATIONS_TABLE, "harness_records", "harness_changes"];

/// The settings that `store init` inserts if they are missing.
pub(crate) const DEFAULT_SETTINGS: [(&str, &str); 8] = [
    ("gates.block_until_tier1", "true"),
    ("gates.tier2_keyword_scan", "true"),
    ("gates.keyword_scan_fields", r#"["command", "file_path", "prompt", "description"]"#),
    ("gates.keyword_scan_max_chars", "120"),
    ("gates.prompt_health_warnings", "[40, 60, 80]"),
    ("stop.require_clean_repos", "true"),
    ("stop.require_transcript", "false"),
    ("stop.require_session_summary", "true"),
];

impl Database {
    pub(super) fn migrate_schema(&mut self, create: bool) -> Result<()> {
        if self.read_schema_version()? == MIGRATIONS.len() {
            return Ok(());
        }
        if !create && self.list_columns("rules")?.is_empty() {
            return Err(self
                .build_error("the database has no `rules` table")
                .with_help("run `harness store init` to create the schema"));
        }
        self.with_transaction(|database| {
            database
                .apply_step(&MigrationStep::Table(MIGRATIONS_TABLE, "version INTEGER PRIMARY KEY, applied_at {now}"))?;
            // The version is read again inside the transaction, because another session may have migrated first.
            for (steps, version) in MIGRATIONS.iter().zip(1..).skip(database.read_schema_version()?) {
                steps.iter().try_for_each(|step| database.apply_step(step))?;
                database.insert_row(MIGRATIONS_TABLE, &store::into_row(json!({"version": version})), "")?;
            }
            Ok(())
        })
    }

    fn read_schema_version(&mut self) -> Result<usize> {
        let has_table = self.list_tables()?.iter().any(|table| table == MIGRATIONS_TABLE);
        let version = if has_table {
            self.execute_sql(&format!("SELECT version FROM {MIGRATIONS_TABLE}"), &[])?.len()
        } else {
            0
        };
        if version > MIGRATIONS.len() {
            let message = format!(
                "the schema is version {version}, but this harness supports up to version {}",
                MIGRATIONS.len()
            );
            return Err(self.build_error(message).with_help("upgrade harness"));
        }
        Ok(version)
    }

    fn apply_step(&mut self, step: &MigrationStep) -> Result<()> {
        let dialect = self.dialect();
        let sql = match step {
            MigrationStep::Table(name, columns) => {
                let columns = columns.replace("{id}", dialect.id_type).replace("{now}", dialect.timestamp_type);
                format!("CREATE TABLE IF NOT EXISTS {name} ({})", columns.replace("{today}", dialect.date_type))
            }
            MigrationStep::Column(table, name) => {
                return self.ensure_columns(table, &[((*name).into(), ColumnType::Text)]);
            }
            MigrationStep::Index(index) => format!("CREATE INDEX IF NOT EXISTS {index}"),
        };
        self.execute_sql(&sql, &[]).map(drop)
    }

    /// Adds the missing `columns` to `table`, creating the table if it does not exist.
    pub(super) fn ensure_columns(&mut self, table: &str, columns: &[(String, ColumnType)]) -> Result<()> {
        let (existing, blob) = (self.list_columns(table)?, self.dialect().blob_type);
        let missing = columns.iter().filter(|(name, _)| existing.iter().all(|(other, _)| other != name));
        let define = |(name, kind): &(String, ColumnType)| {
            let kind = match kind {
                ColumnType::Integer => "BIGINT",
                ColumnType::Real => "DOUBLE PRECISION",
                ColumnType::Blob => blob,
                ColumnType::Text => "TEXT",
            };
            format!("{} {kind}", quote_identifier(name))
        };
        let (table, missing): (_, Vec<_>) = (quote_identifier(table), missing.map(define).collect());
        if existing.is_empty() {
            return self.execute_sql(&format!("CREATE TABLE {table} ({})", missing.join(", ")), &[]).map(drop);
        }
        missing
            .iter()
            .try_for_each(|column| self.execute_sql(&format!("ALTER TABLE {table} ADD COLUMN {column}"), &[]).map(drop))
    }
}
