//! The three-way merge of an edited export with the database that it came from.

use crate::continuity::store::table::{self, Row};
use crate::error::{Error, Result};

/// Returns the `stored` rows with the edits that turned `base` into `edited`. No row is deleted.
///
/// Fails if `edited` and `stored` changed one cell to different values, or if an edited row is no longer stored.
pub fn rebase_rows(table_name: &str, base: &[Row], edited: &[Row], stored: &[Row]) -> Result<Vec<Row>> {
    let mut merged = stored.to_vec();
    let base_indexes = table::match_rows(table_name, edited, base);
    let stored_indexes = table::match_rows_by_key(table_name, edited, stored);
    // An edit may change a row's key, so a row of `base` is looked up by its key before the edit.
    let stored_base_indexes = table::match_rows_by_key(table_name, base, stored);
    for ((row, base_index), stored_index) in edited.iter().zip(base_indexes).zip(stored_indexes) {
        let base_row = base_index.and_then(|index| base.get(index));
        let stored_index = base_index.and_then(|index| stored_base_indexes.get(index).copied()).unwrap_or(stored_index);
        let edited_columns: Vec<_> = match base_row {
            Some(base_row) => table::find_differing_columns(row, base_row).collect(),
            // The database assigns the id of a new row.
            None => row.keys().map(String::as_str).filter(|column| *column != "id").collect(),
        };
        let Some(target) = stored_index.and_then(|index| merged.get_mut(index)) else {
            match base_row {
                None => merged.push(row.clone()),
                Some(_) if edited_columns.is_empty() => {}
                Some(_) => return Err(build_conflict_error(table_name, row, "was deleted or renamed in the database")),
            }
            continue;
        };
        let differing_columns: Vec<_> = table::find_differing_columns(row, target).map(String::from).collect();
        for column in differing_columns.into_iter().filter(|column| edited_columns.contains(&column.as_str())) {
            if base_row.is_none_or(|base_row| !table::has_same_cell(base_row, target, &column)) {
                let cause = format!("has a `{column}` that changed in the database");
                return Err(build_conflict_error(table_name, row, &cause));
            }
            target.extend(row.get(&column).cloned().map(|cell| (column, cell)));
        }
    }
    Ok(merged)
}

fn build_conflict_error(table_name: &str, row: &Row, cause: &str) -> Error {
    let key_column = table::get_key_columns(table_name).and_then(<[_]>::first);
    let name = key_column.map(|column| table::get_text(row, column)).unwrap_or_default();
    Error::input(format!("`{name}` of `{table_name}` was edited in the files and {cause}, so nothing was copied"))
        .with_help("export to a new directory, and repeat the edit there")
}
