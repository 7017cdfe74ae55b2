//! `harness replay`: evaluates recorded calls, from the decision log or from transcripts, against a config.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::agents::{Claude, TranscriptCall};
use crate::error::{Error, ErrorKind, Result};
use crate::feedback::Record;
use crate::feedback::replay::{Replay, Replayed};
use crate::formats::json;
use crate::host::{FileKind, Host};
use crate::runtime::{Harness, system};
use crate::util::{path, text};

/// A longer line is tool output or an image, and is skipped.
const LINE_LIMIT: u64 = 16 << 20;
const DEFAULT_EXAMPLE_COUNT: usize = 5;

/// The calls to replay and the config to evaluate them against.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ReplayRequest {
    /// A config file to evaluate instead of the project's config.
    pub config: Option<String>,
    /// Claude Code transcripts, decision logs or directories of them, to replay instead of the project's decision log.
    pub files: Vec<String>,
    /// Replay Claude Code's transcripts of this project instead of the decision log, omitting sessions that are in the
    /// log.
    pub transcripts: bool,
    /// Only the sessions whose ids start with this.
    pub session: Option<String>,
    /// How many calls to show of each kind of change; 5 when absent.
    pub examples: Option<usize>,
}

impl Harness {
    /// Shows which verdicts on past calls would change. It runs no command and changes no session's state.
    pub fn replay(&self, request: &ReplayRequest) -> Result<Replayed> {
        let project = self.project();
        // Without this fetch, a fresh checkout would be evaluated without the database's rules.
        if self.find_store_for_inspection()?.is_some_and(|store| store.load_snapshot().is_none()) {
            self.fetch_latest_config()?;
        }
        let policy = match &request.config {
            Some(file) => self.compile_proposed_policy(&project.path(file))?,
            None => self.policy()?,
        };
        let mut reader = ReplayReader {
            harness: self,
            replay: Replay::new(project, &policy, request.examples.unwrap_or(DEFAULT_EXAMPLE_COUNT)),
            session_prefix: request.session.as_deref().unwrap_or_default(),
            session_roots: HashMap::new(),
            seen: HashSet::new(),
            forked_calls: BTreeMap::new(),
            logged_sessions: None,
            warnings: policy.warnings.iter().map(ToString::to_string).collect(),
        };
        request.files.iter().try_for_each(|file| reader.read_path(&project.path(file)))?;
        if request.transcripts {
            reader.read_project_transcripts()?;
        } else if request.files.is_empty() {
            self.for_each_record(|record| reader.add_record(record))?;
        }
        for call in std::mem::take(&mut reader.forked_calls).into_values() {
            reader.add_call(TranscriptCall { is_copy: false, ..call });
        }
        Ok(Replayed { warnings: reader.warnings, ..reader.replay.into_result() })
    }
}

struct ReplayReader<'a> {
    harness: &'a Harness,
    replay: Replay<'a>,
    session_prefix: &'a str,
    /// The project root of each session in a transcript; `None` for an excluded session.
    session_roots: HashMap<String, Option<String>>,
    /// A hash of each call's id and time.
    seen: HashSet<u64>,
    /// Calls that a forked session duplicates, keyed by time and id. They are replayed only if the original is never
    /// read.
    forked_calls: BTreeMap<(Timestamp, String), TranscriptCall>,
    /// The ids of the sessions in the decision log. Set only when transcripts are discovered instead of listed in
    /// `files`.
    logged_sessions: Option<HashSet<String>>,
    warnings: Vec<String>,
}

impl ReplayReader<'_> {
    fn read_path(&mut self, path: &str) -> Result<()> {
        let files =
            if self.harness.project().is_directory(path) { self.list_jsonl_files(path)? } else { vec![path.into()] };
        let is_recognized = self.read_files(&files)?;
        let error = Error::input("the path contains no Claude Code transcript and no decision log").in_file(path);
        if is_recognized {
            Ok(())
        } else {
            Err(error.with_help("name a `.jsonl` file in UTF-8, or a directory of them"))
        }
    }

    fn read_project_transcripts(&mut self) -> Result<()> {
        let dirs = Claude::find_transcript_directories(self.harness.project());
        if dirs.is_empty() {
            let error = Error::new(ErrorKind::NotFound, "Claude Code has no transcripts of this project");
            return Err(error.with_help("specify their directory, or set `CLAUDE_CONFIG_DIR`"));
        }
        let mut logged_sessions = HashSet::new();
        self.harness.for_each_record(|record| _ = logged_sessions.insert(record.session))?;
        self.logged_sessions = Some(logged_sessions);
        for dir in dirs {
            self.read_files(&self.list_jsonl_files(&dir)?)?;
        }
        let skipped =
            self.session_roots.keys().filter(|id| self.logged_sessions.iter().any(|ids| ids.contains(*id))).count();
        if skipped > 0 {
            let skipped = text::format_count(skipped, "session");
            self.warnings.push(format!(
                "skipped {skipped} found in the decision log, which `harness replay` covers without `--transcripts`"
            ));
        }
        Ok(())
    }

    /// Lists a directory's own files before those of its subdirectories, so that a session is read before its
    /// subagents.
    fn list_jsonl_files(&self, dir: &str) -> Result<Vec<String>> {
        let (mut files, mut nested_files) = (Vec::new(), Vec::new());
        for entry in self.harness.host.list(dir)? {
            let path = path::join(dir, &entry.name);
            match entry.kind {
                FileKind::Folder => nested_files.extend(self.list_jsonl_files(&path)?),
                _ if entry.name.ends_with(".jsonl") && self.harness.project().is_file(&path) => files.push(path),
                _ => {}
            }
        }
        Ok([files, nested_files].concat())
    }

    /// Returns whether any of `files` is a transcript or a decision log.
    fn read_files(&mut self, files: &[String]) -> Result<bool> {
        let mut is_recognized = false;
        self.harness.host.report_progress(0, files.len(), "");
        for (file, completed) in files.iter().zip(1..) {
            is_recognized |= self.read_file(file)?;
            self.harness.host.report_progress(completed, files.len(), path::file_name(file));
        }
        Ok(is_recognized)
    }

    /// Returns whether `file` is a transcript or a decision log.
    fn read_file(&mut self, file: &str) -> Result<bool> {
        let to_error = |error| system::io_error(file, error);
        let subagent = Claude::read_subagent_type(self.harness.project(), file);
        let mut input = BufReader::with_capacity(1 << 16, File::open(file).map_err(to_error)?);
        let (mut line, mut is_known, mut skipped_lines) = (Vec::new(), false, Vec::new());
        for number in 1_u64.. {
            line.clear();
            let length = input.by_ref().take(LINE_LIMIT).read_until(b'\n', &mut line).map_err(to_error)?;
            if length == 0 {
                break;
            }
            let is_long = length as u64 == LINE_LIMIT && !line.ends_with(b"\n");
            if is_long {
                input.skip_until(b'\n').map_err(to_error)?;
            }
            match if is_long { None } else { self.add_line(&line, subagent.as_deref()).ok() } {
                Some(known) => is_known |= known,
                None => skipped_lines.push(number),
            }
        }
        if let Some(first) = skipped_lines.first() {
            let (lines, limit_mib) = (text::format_count(skipped_lines.len(), "line"), LINE_LIMIT >> 20);
            self.warnings
                .push(format!("{file}:{first}: skipped {lines} with invalid JSON or longer than {limit_mib} MiB"));
        }
        Ok(is_known)
    }

    fn add_line(&mut self, line: &[u8], subagent: Option<&str>) -> Result<bool> {
        if Claude::is_transcript_line(line) {
            Claude::parse_transcript_calls(line, subagent)?.into_iter().for_each(|call| self.add_call(call));
        } else if memchr::memmem::find(line, b"\"micros\"").is_some() {
            self.add_record(json::parse(line)?);
        } else {
            return if line.trim_ascii().is_empty() {
                Ok(false)
            } else {
                json::parse::<serde::de::IgnoredAny>(line).map(|_| false)
            };
        }
        Ok(true)
    }

    fn add_record(&mut self, record: Record) {
        if record.session.starts_with(self.session_prefix) {
            self.replay.add_record(record);
        }
    }

    fn add_call(&mut self, call: TranscriptCall) {
        let key = (call.time, call.id.clone());
        if call.is_copy {
            self.forked_calls.insert(key, call);
            return;
        }
        self.forked_calls.remove(&key);
        let TranscriptCall { id, time, event, .. } = call;
        let (host, root) = (&self.harness.host, self.harness.root.as_str());
        // The first call's `cwd` is the start directory, because no earlier call can have changed it.
        let start = self.session_roots.entry(event.session_id.clone()).or_insert_with(|| {
            let start = path::normalize(event.cwd.as_deref().unwrap_or(root));
            let project_root = [root.into(), host.resolve(root)]
                .into_iter()
                .find(|root| path::strip_directory_prefix(root, &start).is_some());
            match &self.logged_sessions {
                Some(logged_sessions) => project_root.filter(|_| !logged_sessions.contains(&event.session_id)),
                None => project_root.or(Some(start)),
            }
        });
        if let Some(start) = start
            && event.session_id.starts_with(self.session_prefix)
            && self.seen.insert(xxh3_64_with_seed(id.as_bytes(), time.as_millisecond().cast_unsigned()))
        {
            self.replay.add_event(event, time, start);
        }
    }
}
