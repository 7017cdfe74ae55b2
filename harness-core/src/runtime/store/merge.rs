//! Reads a whole database, and merges rows into one. A merge deletes nothing and is idempotent.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::database::Database;
use super::schema::{DEFAULT_SETTINGS, INTERNAL_TABLES};
use crate::continuity::store;
use crate::continuity::store::{Row, StoreContents};
use crate::error::Result;

/// The standard tables with an auto-incrementing `id`. Only verification rows in `rule_log` refer to these ids.
const TABLES_WITH_IDS: [&str; 6] = ["rules", "checks", "backlog", "session_summaries", "rule_log", "fact_references"];
/// The prefix of the key in `harness_changes` that identifies the database.
const DATABASE_ID_PREFIX: &str = "database-";

/// Returns, for each source row of a table, the index of the corresponding stored row.
type RowMatcher = fn(&str, &[Row], &[Row]) -> Vec<Option<usize>>;

impl Database {
    /// Reads every row of every table except `INTERNAL_TABLES`.
    pub(crate) fn read_contents(&mut self) -> Result<StoreContents> {
        self.with_transaction(|database| {
            let tables = database.list_tables()?.into_iter().filter(|table| !INTERNAL_TABLES.contains(&table.as_str()));
            let tables = tables.map(|table| database.select_rows(&table, "", &[]).map(|rows| (table, rows)));
            tables.collect::<Result<_>>().map(StoreContents)
        })
    }

    /// Inserts the missing rows of `contents` and verifies them. A conflicting row is an error unless `replace` is set.
    pub(crate) fn merge_contents(&mut self, contents: &StoreContents, replace: bool) -> Result<()> {
        self.with_transaction(|database| database.merge_tables(contents, store::match_rows_by_key, replace))
    }

    /// Like [`merge_contents`](Self::merge_contents), but applies only the edits that turned `base` into `edited`.
    pub(crate) fn merge_edits(&mut self, base: &StoreContents, edited: &StoreContents, replace: bool) -> Result<()> {
        self.with_transaction(|database| {
            let mut merged = StoreContents::default();
            for name in edited.0.keys().filter(|name| base.rows(name) != edited.rows(name)) {
                let stored = database.select_rows(name, "", &[])?.rows;
                *merged.rows_mut(name) = store::files::rebase_rows(name, base.rows(name), edited.rows(name), &stored)?;
            }
            database.merge_tables(&merged, store::match_rows, replace)
        })
    }

    /// Returns the id by which an import recognizes this database's own exports. It is assigned at the first export.
    pub(crate) fn find_database_id(&mut self) -> Result<Option<String>> {
        let query = "SELECT key FROM harness_changes WHERE key LIKE $1 ORDER BY key LIMIT 1";
        let rows = self.execute_sql(query, &[format!("{DATABASE_ID_PREFIX}%").into()])?;
        Ok(rows.first().map(|row| store::get_text(row, "key")))
    }

    /// Returns the database's id, and first derives one from `now` if it has none.
    pub(crate) fn ensure_database_id(&mut self, now: jiff::Timestamp) -> Result<String> {
        self.with_transaction(|database| {
            if let Some(id) = database.find_database_id()? {
                return Ok(id);
            }
            let id = format!("{DATABASE_ID_PREFIX}{}", now.as_nanosecond());
            database.insert_row("harness_changes", &store::into_row(json!({"key": id, "row_id": 0})), "").map(|_| id)
        })
    }

    fn merge_tables(&mut self, contents: &StoreContents, match_rows: RowMatcher, replace: bool) -> Result<()> {
        for (name, table) in &contents.0 {
            self.ensure_columns(name, &table.columns)?;
            let is_verification = |row: &Row| name == "rule_log" && store::parse_verified_id(row).is_some();
            let (mut verifications, rows): (Vec<_>, Vec<_>) = table.rows.iter().cloned().partition(is_verification);
            let ids = self.merge_rows(name, rows, match_rows, replace)?;
            for row in &mut verifications {
                let new_details =
                    store::parse_verified_id(row).and_then(|(id, rest)| Some(format!("{}{rest}", ids.get(&id)?)));
                row.extend(new_details.map(|details| ("details".into(), details.into())));
            }
            if !verifications.is_empty() {
                self.merge_rows(name, verifications, match_rows, replace)?;
            }
        }
        Ok(())
    }

    /// Returns a map from old id to new id for the rows that were renumbered.
    fn merge_rows(
        &mut self,
        table: &str,
        mut rows: Vec<Row>,
        match_rows: RowMatcher,
        replace: bool,
    ) -> Result<BTreeMap<i64, i64>> {
        let existing = self.select_rows(table, "", &[])?.rows;
        let counterparts = match_rows(table, &rows, &existing).into_iter().map(|index| existing.get(index?));
        let counterparts: Vec<_> = counterparts.collect();
        let has_ids = TABLES_WITH_IDS.contains(&table);
        let changed_ids = if has_ids { renumber_rows(&mut rows, &counterparts, &existing) } else { BTreeMap::new() };
        let key = if has_ids {
            "id"
        } else if table == "config" {
            "key"
        } else {
            "fact_key"
        };
        for (row, counterpart) in rows.iter().zip(counterparts) {
            let Some(counterpart) = counterpart else {
                self.insert_row(table, row, "")?;
                continue;
            };
            let Some(column) = store::find_differing_columns(row, counterpart).next() else { continue };
            let setting = (store::get_text(counterpart, "key"), store::get_text(counterpart, "value"));
            if !replace && (table != "config" || !DEFAULT_SETTINGS.contains(&(&setting.0, &setting.1))) {
                let name = ["name", "item", key]
                    .iter()
                    .find_map(|name| row.contains_key(*name).then(|| store::get_text(row, name)));
                let message = format!(
                    "`{}` of `{table}` has a different `{column}` in this database, so nothing was copied",
                    name.unwrap_or_default()
                );
                return Err(self.build_error(message).with_help("add --replace to overwrite it"));
            }
            self.update_row(table, row, key, row.get(key).cloned().unwrap_or(Value::Null))?;
        }
        if let Some(sql) = self.dialect().sync_sequence_query.filter(|_| has_ids) {
            self.execute_sql(&sql.replace("{table}", table), &[])?;
        }
        let stored = self.select_rows(table, "", &[])?.rows;
        let by_id: BTreeMap<_, _> = stored.iter().map(|row| (store::get_integer(row, "id"), row)).collect();
        for (row, index) in rows.iter().zip(match_rows(table, &rows, &stored)) {
            let stored_row = if has_ids {
                by_id.get(&store::get_integer(row, "id")).copied()
            } else {
                index.and_then(|index| stored.get(index))
            };
            self.verify_row(table, row, stored_row)?;
        }
        Ok(changed_ids)
    }
}

/// Assigns each row its counterpart's id, else its own id if unused, else a new id. Returns the changed ids.
fn renumber_rows(rows: &mut [Row], counterparts: &[Option<&Row>], existing: &[Row]) -> BTreeMap<i64, i64> {
    let id = |row: &Row| store::get_integer(row, "id");
    let mut used_ids: BTreeSet<_> = existing.iter().filter_map(id).collect();
    let mut max_id = existing.iter().chain(&*rows).filter_map(id).max().unwrap_or(0);
    let mut changed_ids = BTreeMap::new();
    for (row, counterpart) in rows.iter_mut().zip(counterparts) {
        let old_id = id(row);
        let new_id = counterpart
            .and_then(id)
            .or_else(|| old_id.filter(|old_id| used_ids.insert(*old_id)))
            .unwrap_or_else(|| {
                max_id = max_id.saturating_add(1);
                max_id
            });
        changed_ids.extend(old_id.filter(|old_id| *old_id != new_id).map(|old_id| (old_id, new_id)));
        row.insert("id".into(), new_id.into());
    }
    changed_ids
}
