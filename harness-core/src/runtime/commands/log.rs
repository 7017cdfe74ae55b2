//! `harness log`: recent decisions.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::model::event::Action;
use crate::model::verdict::Decision;
use crate::runtime::{Harness, Record};
use crate::util::text;

/// Which decisions to show.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LogRequest {
    /// The maximum number of decisions; 20 by default.
    pub limit: Option<usize>,
    /// Only the decisions of sessions whose id starts with this prefix.
    pub session: Option<String>,
    /// Only decisions other than `pass`.
    pub objections: bool,
    /// Include every event, not only tool calls, stops and events that matched a rule.
    pub all: bool,
}

/// Recent decisions, oldest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Log {
    /// The decisions.
    pub records: Vec<Record>,
}

impl Harness {
    /// Returns the most recent decisions.
    pub fn log(&self, request: &LogRequest) -> Result<Log> {
        let matches_request = |record: &Record| {
            request.session.as_ref().is_none_or(|id| record.session.starts_with(id))
                && (!request.objections || record.decision != Decision::Pass)
                && (request.all || !record.rules.is_empty() || ["pre_tool", "stop"].contains(&record.event.as_str()))
        };
        let mut records: Vec<_> =
            self.iter_records_reversed().filter(matches_request).take(request.limit.unwrap_or(20)).collect();
        records.reverse();
        Ok(Log { records })
    }
}

impl fmt::Display for Log {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.records.is_empty() {
            return writeln!(out, "No decisions are on record.");
        }
        for record in &self.records {
            let subject = record.actions.first().map_or("", Action::command_or_path);
            let label = if record.tool.is_empty() { &record.event } else { &record.tool };
            let rules = if record.rules.is_empty() { String::new() } else { format!("[{}]", record.rules.join(", ")) };
            let prefix = if record.event == "post_tool" { "after" } else { "" };
            let line = format!("{prefix} {label} {} {rules}", text::truncate_with_ellipsis(subject, 120));
            let line = crate::report::render::escape_control_chars(&text::collapse_whitespace(&line));
            writeln!(out, "{:.0}  {:<10}  {line}", record.time, record.decision.name())?;
        }
        Ok(())
    }
}
