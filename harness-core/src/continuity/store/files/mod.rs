//! The directory backend of the store: the config, its rule files and `backlog.json`.
//!
//! Those files cannot represent ids, inactive rules, facts, logs or custom columns. An export therefore also writes
//! every row to [`TABLE_DUMP_FILE`], and reading applies later edits of the files to those rows.

mod read;
mod rebase;
mod write;

pub use rebase::rebase_rows;
use serde::{Deserialize, Serialize};
use write::Destination;

use super::backlog::Backlog;
use super::table::{self, Row, StoreContents};
use crate::config::Config;
use crate::config::location::get_config_name;
use crate::error::{Error, Optional, Result};
use crate::formats::json;
use crate::host::MemoryHost;
use crate::host::project::Project;
use crate::util::{path, text};

/// The file that contains every exported row.
pub const TABLE_DUMP_FILE: &str = ".harness/store.json";

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct TableDump {
    version: u32,
    /// Set if `tables` were exported from a database.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    origin: Option<ExportOrigin>,
    tables: StoreContents,
}

#[derive(Serialize, Deserialize)]
struct ExportOrigin {
    database_id: String,
    tables_digest: String,
}

impl TableDump {
    fn load(project: Project<'_>) -> Result<Option<Self>> {
        let Some(bytes) = project.read(TABLE_DUMP_FILE).optional()? else { return Ok(None) };
        let dump: Self = json::parse(&bytes).map_err(|error| error.in_file(TABLE_DUMP_FILE))?;
        if dump.version > VERSION {
            return Err(Error::config("written by a newer version of harness")
                .in_file(TABLE_DUMP_FILE)
                .with_help("upgrade harness"));
        }
        Ok(Some(dump))
    }

    fn serialize(tables: &StoreContents, database_id: Option<&str>) -> String {
        let origin = database_id.map(|database_id| {
            // Parsing can change the last digit of a float, so the digest is of the tables as they are read back.
            let parsed = serde_json::to_vec(tables).and_then(|bytes| serde_json::from_slice(&bytes));
            ExportOrigin { database_id: database_id.into(), tables_digest: compute_digest(&parsed.unwrap_or_default()) }
        });
        serde_json::to_string_pretty(&Self { version: VERSION, origin, tables: tables.clone() }).unwrap_or_default()
            + "\n"
    }
}

fn compute_digest(tables: &StoreContents) -> String {
    text::compute_digest(serde_json::to_vec(tables).unwrap_or_default())
}

/// Returns the rows that the directory was exported with, if they came from the database `database_id`.
pub(crate) fn read_base(project: Project<'_>, database_id: &str) -> Result<Option<StoreContents>> {
    let Some(TableDump { origin: Some(origin), tables, .. }) = TableDump::load(project)? else { return Ok(None) };
    if origin.database_id != database_id {
        return Ok(None);
    }
    if origin.tables_digest != compute_digest(&tables) {
        let error = Error::input("was edited, so an import cannot tell which rows are newer in the database");
        return Err(error.in_file(project.path(TABLE_DUMP_FILE)).with_help("restore it, and edit the other files"));
    }
    Ok(Some(tables))
}

/// Records `contents`, just imported into the database `database_id`, as the base of the next import.
pub(crate) fn write_base(project: Project<'_>, contents: &StoreContents, database_id: &str) -> Result<()> {
    project.write(TABLE_DUMP_FILE, TableDump::serialize(contents, Some(database_id)))
}

/// Reads the rows of a directory store.
///
/// ```
/// use harness_core::internal::continuity::store::files;
/// use harness_core::{host::MemoryHost, project::Project};
/// let host = MemoryHost::default();
/// host.put("/shop/startup-config.yaml", "checks: [{name: build, command: make}]");
/// assert_eq!(files::read(Project::new(&host, "/shop"))?.rows("checks").len(), 1);
/// # Ok::<(), harness_core::Error>(())
/// ```
pub fn read(project: Project<'_>) -> Result<StoreContents> {
    let current = read::read_editable_files(project)?;
    let Some(TableDump { mut tables, .. }) = TableDump::load(project)? else { return Ok(current) };
    let host = MemoryHost::default();
    let pristine = Project::new(&host, "/export");
    write::render_files(&tables, Destination::Export(None))?
        .iter()
        .try_for_each(|(file, content)| pristine.write(file, content))?;
    let original = read::read_editable_files(pristine)?;
    for name in ["rules", "checks", "config", "backlog", "session_summaries"] {
        if original.rows(name) != current.rows(name) {
            let rows = tables.rows_mut(name);
            // One tree can be flattened to many sets of keys, so settings are compared with the stored rows directly.
            let original = if name == "config" { rows.clone() } else { original.rows(name).into() };
            apply_edits(name, rows, &original, current.rows(name));
        }
    }
    Ok(tables)
}

/// Writes `contents` as a directory store and verifies each file by reading it back. Unless `replace` is set, fails if
/// an existing file would change. `database_id` identifies the database that `contents` came from.
pub fn write(project: Project<'_>, contents: &StoreContents, database_id: Option<&str>, replace: bool) -> Result<()> {
    write_files(project, contents, database_id, Destination::Export(read::read_config_tree(project)?), replace)
}

/// Like [`write()`], but into the project that uses these rows. The project's own files take precedence.
pub fn merge_into_project(
    project: Project<'_>,
    contents: &StoreContents,
    database_id: Option<&str>,
    replace: bool,
) -> Result<()> {
    let name = get_config_name(project);
    let text = project.read_text(&name).optional()?.unwrap_or_default();
    let tiers = Config::parse(&name, &text)?.value.tiers;
    let (tree, backlog) =
        (read::read_config_tree(project)?.unwrap_or_default(), Backlog::load(project, tiers.backlog_file())?);
    write_files(
        project,
        contents,
        database_id,
        Destination::Project { project, tree, tiers: &tiers, backlog: &backlog },
        replace,
    )
}

fn write_files(
    project: Project<'_>,
    contents: &StoreContents,
    database_id: Option<&str>,
    destination: Destination<'_>,
    replace: bool,
) -> Result<()> {
    let mut files = write::render_files(contents, destination)?;
    if let Some(config) = files.remove(crate::config::FILE_NAME) {
        files.insert(get_config_name(project), config);
    }
    files.insert(TABLE_DUMP_FILE.into(), TableDump::serialize(contents, database_id));
    let has_content = |file: &str, content: &str| project.read_for_edit(file).map(|actual| Some(actual? == content));
    for (file, content) in &files {
        if has_content(file, content)? == Some(false) && !replace {
            let error = Error::input("the export would change this file, so nothing was written");
            return Err(error.in_file(project.path(file)).with_help("use another directory, or add --replace"));
        }
    }
    files.iter().try_for_each(|(file, content)| project.write_edited(file, content))?;
    match files.iter().find(|(file, content)| has_content(file, content) != Ok(Some(true))) {
        Some((file, _)) => {
            Err(Error::input("the content read back differs from the content written").in_file(project.path(file)))
        }
        None => Ok(()),
    }
}

/// Applies to `rows` the edits that turned `original` into `current`.
fn apply_edits(table_name: &str, rows: &mut Vec<Row>, original: &[Row], current: &[Row]) {
    let origins = table::match_rows(table_name, original, rows);
    let mut deleted: std::collections::BTreeSet<_> = origins.iter().flatten().copied().collect();
    let mut added = Vec::new();
    for (edited, index) in current.iter().zip(table::match_rows(table_name, current, original)) {
        let Some((earlier, origin)) = index.and_then(|index| original.get(index).zip(origins.get(index))) else {
            added.push(edited.clone());
            continue;
        };
        let Some((origin, row)) = origin.and_then(|origin| Some((origin, rows.get_mut(origin)?))) else { continue };
        deleted.remove(&origin);
        let changed = table::find_differing_columns(edited, earlier).filter_map(|column| edited.get_key_value(column));
        row.extend(changed.map(|(column, cell)| (column.clone(), cell.clone())));
    }
    // The file contains only the last summary, so a new summary deletes no row.
    let is_retained = |(index, _): &(usize, Row)| table_name == "session_summaries" || !deleted.contains(index);
    *rows = std::mem::take(rows).into_iter().enumerate().filter(is_retained).map(|(_, row)| row).chain(added).collect();
}

fn default_source_path(rule_name: &str) -> String {
    format!("rules/{}.md", path::to_safe_file_name(rule_name))
}
