//! The tool calls in Claude Code's transcripts.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::wire::{self, get_text, take_field};
use super::{Agent, Claude};
use crate::error::Result;
use crate::formats::json;
use crate::host::project::Project;
use crate::model::event::Event;
use crate::util::path;

/// Claude Code truncates a longer project directory name to this length and appends a hash.
const MAX_DIRECTORY_NAME_LENGTH: usize = 200;

/// A tool call in a transcript.
#[derive(Clone, Debug, PartialEq)]
pub struct TranscriptCall {
    /// The call's id. A forked session repeats its parent's calls with the same ids.
    pub id: String,
    /// The call is such a repeat, so its working directory is the fork's and not the one in which it ran.
    pub is_copy: bool,
    /// When the call was made.
    pub time: Timestamp,
    /// The event that the hook would have received.
    pub event: Event,
}

impl Claude {
    /// Returns the directories that may contain transcripts of `project`. They are matched by prefix, so those of a
    /// sibling such as `app-old` are included for `app`.
    pub fn find_transcript_directories(project: Project<'_>) -> Vec<String> {
        let config_directory = project.host.env("CLAUDE_CONFIG_DIR").unwrap_or_else(|| "~/.claude".into());
        let projects = path::join(&project.path(&config_directory), "projects");
        let sanitize_char =
            |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
        let name: String = project
            .host
            .resolve(project.root)
            .encode_utf16()
            .take(MAX_DIRECTORY_NAME_LENGTH)
            .map(sanitize_char)
            .collect();
        let entries = project.host.list(&projects).unwrap_or_default().into_iter();
        entries.filter(|entry| entry.name.starts_with(&name)).map(|entry| path::join(&projects, &entry.name)).collect()
    }

    /// Reads the subagent type of `transcript` from the adjacent `.meta.json` file.
    pub fn read_subagent_type(project: Project<'_>, transcript: &str) -> Option<String> {
        let metadata: Value = project.load_json(&format!("{}.meta.json", transcript.strip_suffix(".jsonl")?))?;
        get_text(&metadata, "agentType").map(String::from)
    }

    /// Whether `line` appears to come from a Claude Code transcript.
    pub fn is_transcript_line(line: &[u8]) -> bool {
        memchr::memmem::find(line, b"\"sessionId\"").is_some()
    }

    /// Parses the tool calls in one transcript `line`. `subagent` is the type of the subagent that owns the transcript,
    /// if any.
    pub fn parse_transcript_calls(line: &[u8], subagent: Option<&str>) -> Result<Vec<TranscriptCall>> {
        if memchr::memmem::find(line, b"\"tool_use\"").is_none() {
            return Ok(Vec::new());
        }
        let mut record: Value = json::parse(line)?;
        let content = take_field(&mut take_field(&mut record, "message"), "content");
        let (Some("assistant"), Value::Array(blocks)) = (get_text(&record, "type"), content) else {
            return Ok(Vec::new());
        };
        let time = get_text(&record, "timestamp").and_then(|time| time.parse().ok()).unwrap_or_default();
        let is_copy = record.get("requestSessionId").is_some_and(|origin| Some(origin) != record.get("sessionId"));
        let parse_call = |mut block: Value| {
            let mut payload = json!({
                "session_id": record.get("sessionId"), "cwd": record.get("cwd"), "tool_name": block.get("name"),
                "agent_id": record.get("agentId"), "agent_type": subagent,
            });
            payload.as_object_mut()?.insert("tool_input".into(), take_field(&mut block, "input"));
            let event = Self.decode("PreToolUse", payload).ok()??;
            Some(TranscriptCall { id: wire::take_text(&mut block, "id")?, is_copy, time, event })
        };
        Ok(blocks
            .into_iter()
            .filter(|block| get_text(block, "type") == Some("tool_use"))
            .filter_map(parse_call)
            .collect())
    }
}
