//! The decision log: one JSON line per event, in one file per day.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader};

use jiff::Timestamp;
use memchr::memmem::Finder;
use xxhash_rust::xxh3::xxh3_64;

use crate::config::policy::Policy;
use crate::error::Result;
use crate::feedback::Record;
use crate::host::Host;
use crate::model::event::{Action, Event, EventKind};
use crate::model::verdict::Verdict;
use crate::runtime::Harness;
use crate::util::{path, redact, text};

const MAX_REASON_CHARS: usize = 300;

/// Redacts before truncating to `max_chars`, because a truncated secret might no longer match its pattern.
fn redact_and_truncate(text: &str, max_chars: usize) -> String {
    text::truncate_with_ellipsis(&redact::redact_secrets(text), max_chars).into_owned()
}

fn strip_content(action: &Action) -> Action {
    match action {
        Action::Shell { command, cwd } => {
            Action::Shell { command: redact_and_truncate(command, Record::MAX_COMMAND_CHARS), cwd: cwd.clone() }
        }
        Action::Write { path, .. } => Action::Write { path: path.clone(), text: String::new(), replaces: None },
        other => other.clone(),
    }
}

impl Harness {
    pub(crate) fn log_event(
        &self,
        policy: &Policy,
        agent: &str,
        event: &Event,
        verdict: &Verdict,
        time: Timestamp,
    ) -> Result<()> {
        let pre_tool_call = event.tool_call().filter(|_| matches!(event.kind, EventKind::PreTool { .. }));
        let offered = matches!(event.kind, EventKind::SessionStart { .. }).then(|| policy.tier2.decode_all());
        let sent_chars = verdict.reason.chars().count() + verdict.context.chars().count();
        let record = Record {
            version: Record::VERSION,
            time,
            agent: agent.into(),
            session: event.session_id.clone(),
            subagent: event.subagent.clone(),
            event: event.kind.name().into(),
            tool: event.tool_call().map(|call| call.name.clone()).unwrap_or_default(),
            root: pre_tool_call.map(|_| self.root.clone()).unwrap_or_default(),
            cwd: event.cwd.as_deref().map(|cwd| self.project().relative_path(cwd).to_owned()).unwrap_or_default(),
            actions: pre_tool_call
                .iter()
                .flat_map(|call| &call.actions)
                .take(Record::MAX_ACTIONS)
                .map(strip_content)
                .collect(),
            edited: self.list_edited_files(event),
            decision: verdict.decision,
            rules: verdict.rules.clone(),
            objected: verdict.trace.violated_rules.clone(),
            reason: redact_and_truncate(&verdict.reason, MAX_REASON_CHARS),
            offered: offered.into_iter().flatten().map(|entry| entry.name).collect(),
            loaded: verdict.trace.loaded_rules.iter().cloned().collect(),
            sent: sent_chars.saturating_sub(verdict.trace.inlined_chars),
            micros: self.host.now().duration_since(time).as_micros().try_into().unwrap_or(0),
        };
        let mut line = serde_json::to_vec(&record).unwrap_or_default();
        line.push(b'\n');
        self.host.append(&self.log_file_path(time), &line)
    }

    fn list_edited_files(&self, event: &Event) -> Vec<String> {
        let EventKind::PostTool { call, result } = &event.kind else { return Vec::new() };
        let written_path = |action: &Action| {
            let Action::Write { path, .. } = action else { return None };
            let cwd = path::join(&self.root, event.cwd.as_deref().unwrap_or(""));
            Some(self.project().relative_path(&path::join(&cwd, path)).to_owned())
        };
        call.actions.iter().filter(|_| !result.failed).filter_map(written_path).collect()
    }

    /// Returns the log file for the UTC date of `time`.
    pub(crate) fn log_file_path(&self, time: Timestamp) -> String {
        self.project().state_path(&format!("log/{}.jsonl", jiff::tz::Offset::UTC.to_datetime(time).date()))
    }

    /// Lists the log files, oldest first.
    pub(crate) fn list_log_files(&self) -> Vec<String> {
        let dir = self.project().state_path("log");
        let entries = self.host.list(&dir).unwrap_or_default();
        entries
            .iter()
            .filter(|entry| entry.name.ends_with(".jsonl"))
            .map(|entry| path::join(&dir, &entry.name))
            .collect()
    }

    /// Lazily reads every record, oldest first.
    pub fn iter_records(&self) -> impl Iterator<Item = Record> {
        let files = self.list_log_files().into_iter().filter_map(|file| File::open(file).ok());
        files.flat_map(|file| {
            BufReader::new(file).split(b'\n').map_while(Result::ok).filter_map(|line| parse_record(&line))
        })
    }

    /// Lazily reads every record, newest first.
    pub fn iter_records_reversed(&self) -> impl Iterator<Item = Record> {
        self.list_log_files()
            .into_iter()
            .rev()
            .flat_map(|file| self.iter_lines_reversed(file))
            .filter_map(|line| parse_record(&line))
    }

    /// Returns the latest record for each pair of agent and event within the last `max_lines` lines. Other lines are
    /// not parsed.
    pub(crate) fn find_latest_records_by_kind(&self, max_lines: usize) -> Vec<Record> {
        let keys = [r#""agent":""#, r#""event":""#].map(Finder::new);
        let mut seen = HashSet::new();
        let parse_if_new_kind = |line: Vec<u8>| {
            // These keys cannot match inside a JSON string, where quotes are escaped.
            let value = |key: &Finder<'_>| {
                let rest = line.get(key.find(&line)? + key.needle().len()..)?;
                rest.split(|byte| *byte == b'"').next().map(xxh3_64)
            };
            let kind = keys.each_ref().map(value);
            (!seen.contains(&kind)).then(|| parse_record(&line)).flatten().inspect(|_| _ = seen.insert(kind))
        };
        let lines = self.list_log_files().into_iter().rev().flat_map(|file| self.iter_lines_reversed(file));
        lines.take(max_lines).filter_map(parse_if_new_kind).collect()
    }

    fn iter_lines_reversed(&self, file: String) -> impl Iterator<Item = Vec<u8>> {
        const BLOCK_SIZE: u64 = 256 << 10;
        let mut end = self.host.stat(&file).map_or(0, |metadata| metadata.len);
        let mut partial_line = Vec::new();
        let blocks = std::iter::from_fn(move || {
            let start = end.checked_sub(1).map(|last| last / BLOCK_SIZE * BLOCK_SIZE)?;
            let mut block = self.host.read_range(&file, start, usize::try_from(end - start).ok()?).ok()?;
            block.append(&mut partial_line);
            end = start;
            let mut lines: Vec<_> = block.rsplit(|byte| *byte == b'\n').map(Vec::from).collect();
            partial_line.extend(lines.pop_if(|_| start > 0).unwrap_or_default());
            Some(lines)
        });
        blocks.flatten()
    }
}

pub(crate) fn parse_record(line: &[u8]) -> Option<Record> {
    iter_record_candidates(line).find_map(|record| serde_json::from_slice(record).ok())
}

/// Returns the valid JSON object in `line`, even if it is a record in a newer format.
pub(crate) fn extract_record_json(line: &[u8]) -> Option<&[u8]> {
    iter_record_candidates(line)
        .find(|record| record.starts_with(b"{") && serde_json::from_slice::<serde::de::IgnoredAny>(record).is_ok())
}

/// Yields the whole line and then its last record: after a partial write on a full disk, the next record is on the same
/// line.
fn iter_record_candidates(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let last = std::iter::once_with(|| line.get(memchr::memmem::rfind(line, b"{\"version\":")?..));
    std::iter::once(line).chain(last.flatten())
}
