//! Schemaless tables whose rows preserve all of their columns.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::backlog::Task;

/// The column that stores, as JSON, the fields of a config entry that have no column of their own.
pub(crate) const OPTIONS_COLUMN: &str = "harness_options";

/// Cells by column. A cell is null, a number, a string, or a blob as a list of bytes.
pub(crate) type Row = Map<String, Value>;

/// A column type that both SQLite and PostgreSQL support.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ColumnType {
    /// An integer.
    Integer,
    /// A floating-point number.
    Real,
    /// Bytes.
    Blob,
    /// Anything else.
    Text,
}

/// One table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// The columns, in order. Rows read from files use only the standard columns, which are not listed.
    pub columns: Vec<(String, ColumnType)>,
    /// The rows. A row that omits a column takes that column's default.
    pub rows: Vec<Row>,
}

/// The tables of a store, by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoreContents(pub BTreeMap<String, Table>);

impl StoreContents {
    /// Returns the rows of `table`, or an empty slice if it does not exist.
    pub fn rows(&self, table: &str) -> &[Row] {
        self.0.get(table).map_or(&[], |table| &table.rows)
    }

    /// Returns the rows of `table`, creating it if needed.
    pub fn rows_mut(&mut self, table: &str) -> &mut Vec<Row> {
        &mut self.0.entry(table.into()).or_default().rows
    }

    /// Returns the rows of `table` whose `active` column is true or absent.
    pub(super) fn active_rows(&self, table: &str) -> impl Iterator<Item = &Row> {
        self.rows(table).iter().filter(|row| !row.contains_key("active") || is_true(row, "active"))
    }
}

/// Converts a JSON object to a row. Any other value gives an empty row.
pub fn into_row(object: Value) -> Row {
    if let Value::Object(row) = object { row } else { Row::new() }
}

/// Returns the content of `cell`, or `None` if it is null.
pub(crate) fn get_cell_bytes(cell: &Value) -> Option<Cow<'_, [u8]>> {
    Some(match cell {
        Value::Null => return None,
        Value::String(text) => text.as_bytes().into(),
        Value::Array(bytes) => bytes.iter().filter_map(|byte| u8::try_from(byte.as_u64()?).ok()).collect(),
        other => other.to_string().into_bytes().into(),
    })
}

/// Returns the cell in `column` as text, which is empty if the cell is null or absent.
pub(crate) fn get_text(row: &Row, column: &str) -> String {
    row.get(column)
        .and_then(get_cell_bytes)
        .map(|bytes| crate::util::text::decode_bytes(&bytes).into_owned())
        .unwrap_or_default()
}

/// Parses the cell in `column` as an integer.
pub(crate) fn get_integer(row: &Row, column: &str) -> Option<i64> {
    get_text(row, column).trim().parse().ok()
}

pub(super) fn is_true(row: &Row, column: &str) -> bool {
    crate::formats::yaml::parse_bool(&get_text(row, column)) == Some(true)
}

/// Parses the cell in `column` as a JSON array. Hand-written plain text is split at `separator` instead.
pub(super) fn get_list(row: &Row, column: &str, separator: char) -> Vec<String> {
    let cell = get_text(row, column);
    match serde_json::from_str(&cell) {
        Ok(Value::Array(items)) => items.iter().map(to_plain_text).collect(),
        Ok(Value::Null) => Vec::new(),
        Ok(Value::String(item)) => vec![item],
        _ => cell.split(separator).map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect(),
    }
}

/// Formats `value` as plain text: a string has no quotes, and null is empty.
pub(super) fn to_plain_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        real if real.is_f64() => real.as_f64().unwrap_or_default().to_string(),
        other => other.to_string(),
    }
}

/// Parses the fields in the [`OPTIONS_COLUMN`] of `row`.
pub(super) fn parse_options(row: &Row) -> Row {
    serde_json::from_str(&get_text(row, OPTIONS_COLUMN)).unwrap_or_default()
}

/// Serializes `fields` as a cell of [`OPTIONS_COLUMN`].
pub(super) fn serialize_options(fields: Row) -> Value {
    if fields.is_empty() { Value::Null } else { Value::Object(fields).to_string().into() }
}

/// Returns the columns of `source` whose content differs in `stored`.
pub(crate) fn find_differing_columns<'a>(source: &'a Row, stored: &'a Row) -> impl Iterator<Item = &'a str> {
    let differs =
        |(column, cell): &(&String, &Value)| normalize_cell(Some(cell)) != normalize_cell(stored.get(*column));
    source.iter().filter(differs).map(|(column, _)| column.as_str())
}

/// Whether both rows have the same content in `column`.
pub(super) fn has_same_cell(row: &Row, other: &Row, column: &str) -> bool {
    normalize_cell(row.get(column)) == normalize_cell(other.get(column))
}

/// Returns comparable bytes for `cell`. A column's type can losslessly convert the number 2 to `2.0` or `'2'`.
fn normalize_cell(cell: Option<&Value>) -> Option<Cow<'_, [u8]>> {
    match cell? {
        real if real.is_f64() => Some(real.as_f64()?.to_string().into_bytes().into()),
        other => get_cell_bytes(other),
    }
}

/// Returns the columns that identify a row of a standard table across stores.
pub(super) fn get_key_columns(table: &str) -> Option<&'static [&'static str]> {
    Some(match table {
        "rules" | "checks" => &["name"],
        "config" => &["key"],
        "backlog" => &["item"],
        "session_summaries" => &["topic", "completed_items", "next_items", "session_date"],
        "rule_log" => &["event_type", "result", "details", "session_id", "logged_at"],
        "system_facts" => &["fact_key"],
        "fact_references" => &["fact_key", "file_name"],
        _ => return None,
    })
}

/// Returns, for each of `rows`, the index of the row in `others` with the same key. Duplicates are matched in order.
pub(crate) fn match_rows_by_key(table: &str, rows: &[Row], others: &[Row]) -> Vec<Option<usize>> {
    let every_column = || rows.first().into_iter().flat_map(Row::keys).map(String::as_str).collect();
    let columns: Vec<&str> = get_key_columns(table).map_or_else(every_column, Vec::from);
    let mut indexes = vec![None; rows.len()];
    match_remaining_rows(&mut indexes, rows, others, |row| {
        Some(columns.iter().map(|name| normalize_cell(row.get(*name)).map(Vec::from)).collect::<Vec<_>>())
    });
    indexes
}

/// Like [`match_rows_by_key`], for two versions of one table. They share ids, so a task whose `item` was edited is
/// matched by its id.
pub(crate) fn match_rows(table: &str, rows: &[Row], others: &[Row]) -> Vec<Option<usize>> {
    if table != "backlog" {
        return match_rows_by_key(table, rows, others);
    }
    let get_id = |row: &Row| Some(Task::from_row(row).display_id()).filter(|id| !id.is_empty());
    let mut indexes = vec![None; rows.len()];
    match_remaining_rows(&mut indexes, rows, others, |row| Some((get_id(row)?, get_text(row, "item"))));
    match_remaining_rows(&mut indexes, rows, others, |row| Some(get_text(row, "item")));
    match_remaining_rows(&mut indexes, rows, others, get_id);
    indexes
}

/// Sets each `None` in `indexes` to the index of the first unmatched row in `others` with an equal `get_key`.
fn match_remaining_rows<Key: std::hash::Hash + Eq>(
    indexes: &mut [Option<usize>],
    rows: &[Row],
    others: &[Row],
    get_key: impl Fn(&Row) -> Option<Key>,
) {
    let matched: HashSet<usize> = indexes.iter().flatten().copied().collect();
    let mut unmatched = HashMap::<Key, VecDeque<usize>>::new();
    for (index, other) in others.iter().enumerate().filter(|(index, _)| !matched.contains(index)) {
        if let Some(key) = get_key(other) {
            unmatched.entry(key).or_default().push_back(index);
        }
    }
    for (index, row) in indexes.iter_mut().zip(rows).filter(|(index, _)| index.is_none()) {
        *index = get_key(row).and_then(|key| unmatched.get_mut(&key)?.pop_front());
    }
}
