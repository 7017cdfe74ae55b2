//! Copies each record of the decision log to a database exactly once.
//!
//! The log is the spool. A record's key depends only on its line, so resending it after a crash has no effect. The
//! offsets only avoid repeated work, and determine which files `prune_state` can delete.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use super::Store;
use super::database::{Database, format_placeholders};
use crate::continuity::store;
use crate::error::Result;
use crate::host::Host;
use crate::host::project::Project;
use crate::runtime::state::decision_log;
use crate::runtime::{Harness, Record, system};
use crate::util::path;

const OFFSETS_FILE: &str = "flushed.json";
const TIMESTAMP_END_OFFSET: usize = r#"{"version":1,"time":"2000-01-01T00:00:00"#.len();
const OFFSETS_VERSION: u32 = 1;
/// The maximum number of records in one transaction or query result.
const BATCH_SIZE: usize = 2000;
/// The maximum number of records in one `INSERT` statement.
const RECORDS_PER_STATEMENT: usize = 100;

/// How many bytes of each log file have been sent to the database.
#[derive(Default, Serialize, Deserialize)]
struct FlushState {
    version: u32,
    offsets: BTreeMap<String, u64>,
    /// The key of the record that was sent last. A database without it was replaced, or restored from a backup.
    #[serde(default)]
    last: Option<String>,
}

impl FlushState {
    fn load(project: Project<'_>, file: &str) -> Self {
        project.load_json(file).filter(|state: &Self| state.version == OFFSETS_VERSION).unwrap_or_default()
    }

    fn get_offset_and_length(&self, host: &dyn Host, file: &str) -> (u64, u64) {
        let length = host.stat(file).map_or(0, |metadata| metadata.len);
        (self.offsets.get(path::file_name(file)).copied().filter(|offset| *offset <= length).unwrap_or(0), length)
    }
}

impl Store<'_> {
    fn load_flush_state(&self) -> FlushState {
        FlushState::load(self.project, &self.state_path(OFFSETS_FILE))
    }

    /// Sends the unsent records and returns their count. After `deadline`, the rest is left for the next call.
    pub(crate) fn flush_records(&self, database: &mut Database, deadline: Option<Timestamp>) -> Result<usize> {
        let host = self.project.host;
        let _lock = host.lock(&self.state_path("flush.lock"))?;
        let (mut state, mut sent_count) = (FlushState { version: OFFSETS_VERSION, ..self.load_flush_state() }, 0);
        if let Some(last_key) = &state.last
            && database.execute_sql("SELECT id FROM harness_records WHERE key = $1", &[json!(last_key)])?.is_empty()
        {
            state = FlushState { version: OFFSETS_VERSION, ..FlushState::default() };
        }
        for file in self.harness.list_log_files() {
            let (offset, length) = state.get_offset_and_length(host, &file);
            if offset == length {
                continue;
            }
            let in_time = read_log(&file, offset, |lines, end| {
                database.add_records(lines)?;
                sent_count += lines.len();
                state.last = lines.last().map(|line| compute_record_key(line)).or(state.last.take());
                state.offsets.insert(path::file_name(&file).into(), end);
                self.project.save_json(&self.state_path(OFFSETS_FILE), &state)?;
                Ok(deadline.is_none_or(|deadline| host.now() < deadline))
            })?;
            if !in_time && sent_count >= BATCH_SIZE {
                break;
            }
        }
        Ok(sent_count)
    }
}

impl Harness {
    /// Calls `visit` once for each record in the database, or in the local log if there is no database. Memory use is
    /// bounded.
    ///
    /// The records of a session are in order. With a database, local records are flushed first, and sessions are in
    /// insertion order.
    pub fn for_each_record(&self, mut visit: impl FnMut(Record)) -> Result<()> {
        let Some(store) = self.find_store_for_inspection()? else {
            self.iter_records().for_each(visit);
            return Ok(());
        };
        let mut database = store.open()?;
        store.flush_records(&mut database, None)?;
        database.read_records(|lines| {
            lines.iter().filter_map(|line| decision_log::parse_record(line.as_bytes())).for_each(&mut visit);
            Ok(())
        })
    }

    /// Whether the log `file` has records that have not been sent to a database that this project has used.
    pub(in crate::runtime) fn has_unflushed_records(&self, file: &str) -> bool {
        let stores = self.project().state_path(super::STORE_DIRECTORY);
        let is_behind = |name: &str| {
            let state = FlushState::load(self.project(), &format!("{stores}/{name}/{OFFSETS_FILE}"));
            let (offset, length) = state.get_offset_and_length(&self.host, file);
            offset < length
        };
        let used_stores = self.host.list(&stores).unwrap_or_default();
        let current_key = self.find_store().ok().flatten().map(|store| store.key);
        current_key.map_or_else(
            || !used_stores.is_empty() && used_stores.iter().all(|store| is_behind(&store.name)),
            |key| is_behind(&key),
        )
    }

    /// Passes the lines of the local log to `on_batch`, in batches.
    pub(super) fn read_local_records(&self, mut on_batch: impl FnMut(&[String]) -> Result<()>) -> Result<()> {
        self.list_log_files()
            .iter()
            .try_for_each(|file| read_log(file, 0, |lines, _| on_batch(lines).map(|()| true)).map(drop))
    }

    /// Returns a function that appends lines to the local log, skipping those that it already contains.
    pub(super) fn create_log_writer(&self) -> Result<impl FnMut(&[String]) -> Result<()>> {
        let mut existing_hashes = HashSet::new();
        self.read_local_records(|lines| {
            existing_hashes.extend(lines.iter().map(|line| xxh3_128(line.as_bytes())));
            Ok(())
        })?;
        Ok(move |lines: &[String]| {
            let mut files = BTreeMap::<_, String>::new();
            for line in lines.iter().filter(|line| !existing_hashes.contains(&xxh3_128(line.as_bytes()))) {
                let time = decision_log::parse_record(line.as_bytes()).unwrap_or_default().time;
                files.entry(self.log_file_path(time)).or_default().extend([line, "\n"]);
            }
            files.iter().try_for_each(|(file, lines)| self.host.append(file, lines.as_bytes()))
        })
    }
}

/// Prefixes the line's hash with its timestamp, so that new keys are inserted at the end of the database index.
fn compute_record_key(line: &str) -> String {
    let time: String = line.chars().take(TIMESTAMP_END_OFFSET).filter(char::is_ascii_digit).collect();
    format!("{time}{:032x}", xxh3_128(line.as_bytes()))
}

/// Passes batches of complete lines, with the offset after each batch, to `on_batch` until it returns `false`. Returns
/// whether it always returned `true`.
fn read_log(file: &str, mut offset: u64, mut on_batch: impl FnMut(&[String], u64) -> Result<bool>) -> Result<bool> {
    let to_error = |error| system::io_error(file, error);
    let mut reader = BufReader::new(File::open(file).map_err(to_error)?);
    reader.seek(SeekFrom::Start(offset)).map_err(to_error)?;
    let (mut lines, mut line) = (Vec::new(), Vec::new());
    loop {
        line.clear();
        reader.read_until(b'\n', &mut line).map_err(to_error)?;
        // A line without a newline is still being written.
        let Some(complete_line) = line.strip_suffix(b"\n") else { return on_batch(&lines, offset) };
        offset += line.len() as u64;
        lines.extend(
            decision_log::extract_record_json(complete_line).map(|record| String::from_utf8_lossy(record).into_owned()),
        );
        if lines.len() == BATCH_SIZE && !on_batch(&std::mem::take(&mut lines), offset)? {
            return Ok(false);
        }
    }
}

impl Database {
    /// Inserts the records in `lines` that are not yet stored, and a `rule_log` row for each file that they edited.
    pub(super) fn add_records(&mut self, lines: &[String]) -> Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        self.with_transaction(|database| {
            lines.chunks(RECORDS_PER_STATEMENT).try_for_each(|lines| database.insert_records(lines))?;
            let records = lines.iter().filter(|line| line.contains("\"edited\":"));
            records
                .filter_map(|line| decision_log::parse_record(line.as_bytes()))
                .try_for_each(|record| database.log_edits(&record))
        })
    }

    fn insert_records(&mut self, lines: &[String]) -> Result<()> {
        let key = |line: &String| Value::from(compute_record_key(line));
        let cells: Vec<_> = lines.iter().flat_map(|line| [key(line), line.as_str().into()]).collect();
        let values = (0..lines.len()).map(|index| format_placeholders(index * 2, 2)).collect::<Vec<_>>().join(", ");
        self.execute_sql(
            &format!("INSERT INTO harness_records (key, record) VALUES {values} ON CONFLICT (key) DO NOTHING"),
            &cells,
        )?;
        let query = format!("SELECT record FROM harness_records WHERE key IN {}", format_placeholders(0, lines.len()));
        let stored = self.execute_sql(&query, &lines.iter().map(key).collect::<Vec<_>>())?;
        let stored: HashSet<_> = stored.iter().map(|row| store::get_text(row, "record")).collect();
        match lines.iter().all(|line| stored.contains(line)) {
            true => Ok(()),
            false => Err(self.build_error("`harness_records.record` reads back changed, so nothing was stored")),
        }
    }

    fn log_edits(&mut self, record: &Record) -> Result<()> {
        // The timestamp, in microseconds, identifies the rows of this event.
        let time = record.time.strftime("%Y-%m-%d %H:%M:%S%.6f").to_string();
        let session = record.session.replace('\0', "");
        let query = "SELECT id FROM rule_log WHERE session_id = $1 AND logged_at = $2 AND event_type = 'edit'";
        if !self.execute_sql(query, &[json!(session), json!(time)])?.is_empty() {
            return Ok(());
        }
        record.edited.iter().try_for_each(|file| {
            let details = format!("Edited: {}", path::file_name(file).replace('\0', ""));
            let row = json!({
                "event_type": "edit", "result": "logged", "details": details, "session_id": session, "logged_at": time,
            });
            self.insert_row("rule_log", &store::into_row(row), "").map(drop)
        })
    }

    /// Passes every record to `on_batch`, in batches. No lock is held between batches.
    pub(super) fn read_records(&mut self, mut on_batch: impl FnMut(&[String]) -> Result<()>) -> Result<()> {
        let query = format!("SELECT id, record FROM harness_records WHERE id > $1 ORDER BY id LIMIT {BATCH_SIZE}");
        let mut after_id = 0;
        loop {
            let rows = self.execute_sql(&query, &[after_id.into()])?;
            let Some(last_id) = rows.last().and_then(|row| store::get_integer(row, "id")) else { return Ok(()) };
            on_batch(&rows.iter().map(|row| store::get_text(row, "record")).collect::<Vec<_>>())?;
            after_id = last_id;
        }
    }
}
