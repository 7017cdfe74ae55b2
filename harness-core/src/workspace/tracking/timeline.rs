//! When a session's turns and tool calls ran, which decides who changed a file.

use serde::{Deserialize, Serialize};

use super::Owner;
use crate::host::Host;
use crate::workspace::{CLOCK_TOLERANCE, NANOS_PER_SECOND, Nanos, is_under, split_lines};

/// How long a call with no end event is assumed to run.
const MAX_OPEN_CALL_DURATION: Nanos = 600 * NANOS_PER_SECOND;

/// A tool call that may change files.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::workspace) struct Call {
    /// Also the id of the call's checkpoint.
    pub id: String,
    /// Equal for the call's start and end events.
    pub key: String,
    /// The command line, or the tool and its path, with secrets redacted.
    pub text: String,
    pub start: Nanos,
    /// Whether it may write files other than `paths`.
    pub is_script: bool,
    /// Whether it may keep running after its end event.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_background: bool,
    /// Whether it brings back earlier content, as `git stash pop` does, which is therefore not its own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub restores: bool,
    /// Whether it runs nothing but git, so that what it writes has a copy.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_git_only: bool,
    /// The files and directories that it is known to change.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// The source and destination of each move. An archiver or a trash command has no destination.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<(String, Option<String>)>,
    /// The time after which it cannot have run.
    #[serde(skip)]
    pub end: Nanos,
    #[serde(skip)]
    pub has_end_event: bool,
}

impl Call {
    pub(crate) fn names_path(&self, path: &str) -> bool {
        self.paths.iter().any(|named| is_under(named, path))
    }

    fn was_running(&self, time: Nanos) -> bool {
        (self.start - CLOCK_TOLERANCE..=self.end).contains(&time)
    }
}

/// One line of a session's timeline file.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum TimelineEvent {
    CallStart(Call),
    CallEnd { key: String, time: Nanos },
    TurnStart(Nanos),
    TurnEnd(Nanos),
}

#[derive(Default)]
pub(super) struct Timeline {
    pub calls: Vec<Call>,
    /// The periods in which the session waited for its user, and ran nothing in the background.
    idle_periods: Vec<(Nanos, Nanos)>,
    pub first_event_time: Option<Nanos>,
    pub last_event_time: Nanos,
    /// Set from the end of a turn, or from the start of one that has had no call yet.
    idle_since: Option<Nanos>,
    has_background_task: bool,
}

impl Timeline {
    pub(crate) fn load(host: &dyn Host, path: &str) -> Self {
        let mut timeline = Self { idle_since: Some(Nanos::MIN), ..Self::default() };
        let log = host.read(path).unwrap_or_default();
        split_lines(&log).filter_map(|line| serde_json::from_slice(line).ok()).for_each(|event| timeline.apply(event));
        timeline
    }

    fn apply(&mut self, event: TimelineEvent) {
        let time = match event {
            TimelineEvent::CallStart(call) => {
                let start = call.start;
                self.idle_since = None;
                self.has_background_task |= call.is_background;
                self.calls.push(Call { end: start.saturating_add(MAX_OPEN_CALL_DURATION), ..call });
                start
            }
            TimelineEvent::CallEnd { key, time } => {
                if let Some(call) = self.calls.iter_mut().rfind(|call| call.key == key && !call.has_end_event) {
                    (call.end, call.has_end_event) = (time, true);
                }
                time
            }
            TimelineEvent::TurnStart(time) => {
                self.close_calls(time);
                let idle_since = self.idle_since.replace(time);
                if !std::mem::take(&mut self.has_background_task) {
                    self.idle_periods.extend(idle_since.map(|since| (since, time)));
                }
                time
            }
            TimelineEvent::TurnEnd(time) => {
                self.close_calls(time);
                self.idle_since = Some(time - CLOCK_TOLERANCE);
                time
            }
        };
        self.first_event_time.get_or_insert(time);
        self.last_event_time = time;
    }

    fn close_calls(&mut self, time: Nanos) {
        let previous_event_time = self.last_event_time - MAX_OPEN_CALL_DURATION;
        let recent_calls = self.calls.iter_mut().rev().take_while(|call| call.start >= previous_event_time);
        recent_calls.for_each(|call| call.end = call.end.min(time));
    }

    /// Who changed `path` at `time` as far as this timeline tells, and the call that did.
    pub(crate) fn attribute(&self, path: &str, time: Nanos) -> (Owner, Option<&Call>) {
        let is_candidate = |call: &&Call| call.was_running(time) && (call.is_script || call.names_path(path));
        let mut candidates = self.calls.iter().rev().filter(is_candidate);
        // The tolerance must not take a change from the call that was really running.
        match candidates.clone().find(|call| call.start <= time).or_else(|| candidates.next()) {
            // A call with no end event may have been rejected, and never have run.
            Some(call) if !call.restores && call.has_end_event => (Owner::Session, Some(call)),
            Some(call) => (Owner::Unknown, Some(call)),
            None if self.idle_periods.iter().any(|(start, end)| (*start..=*end).contains(&time)) => {
                (Owner::Foreign, None)
            }
            None => (Owner::Unknown, None),
        }
    }

    /// The call that most likely deleted `path` between `earliest` and `latest`. A deletion leaves no exact time.
    pub(crate) fn find_deleting_call(&self, path: &str, earliest: Nanos, latest: Nanos) -> Option<&Call> {
        let mut calls =
            self.calls.iter().rev().filter(|call| call.end >= earliest && call.start - CLOCK_TOLERANCE <= latest);
        calls.clone().find(|call| call.names_path(path)).or_else(|| calls.find(|call| call.is_script))
    }

    /// Whether a script of this session ran during the second `unix_time`, the resolution of a commit's dates.
    pub(crate) fn was_script_running(&self, unix_time: i64) -> bool {
        let to_seconds = |time: Nanos| time / NANOS_PER_SECOND;
        let was_running = |call: &Call| (to_seconds(call.start)..=to_seconds(call.end)).contains(&unix_time);
        self.calls.iter().any(|call| call.is_script && was_running(call))
    }
}
