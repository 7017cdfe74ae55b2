//! The statistics shown on the report page.

use std::fmt;

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::util::text::format_count;

/// The statistics of the decision log. Dates are in UTC.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RecordFigures {
    /// The sums of `periods`.
    pub totals: Activity,
    /// The length of each period in days: 1, or a multiple of 7.
    pub period_days: u32,
    /// Every period from the first event to the last, including empty ones.
    pub periods: Vec<ActivityPeriod>,
    /// The latest sessions, newest first.
    pub latest_sessions: Vec<SessionActivity>,
    /// The rules that stopped calls, most frequent first.
    pub denials: Vec<RuleDenials>,
    /// The rules that blocked stops, most frequent first.
    pub stops: Vec<RuleStops>,
    /// The rule files sent to the model, by total characters in descending order.
    pub context: Vec<RuleContext>,
    /// The hook latency for each kind of event.
    pub latency: Vec<HookLatency>,
    /// The histogram of hook latency over all events.
    pub latency_histogram: Vec<LatencyBand>,
}

/// The event counts of a period or a session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Activity {
    /// Sessions that started.
    pub sessions: u64,
    /// Events of any kind.
    pub events: u64,
    /// Tool calls.
    pub calls: u64,
    /// Tool calls that were denied.
    pub denied: u64,
    /// Tool calls that required the user's approval.
    pub asked: u64,
    /// Tool calls that were blocked until a rule file was read.
    pub held: u64,
    /// Stops that passed.
    pub stops_passed: u64,
    /// Stops that were blocked.
    pub stops_blocked: u64,
    /// Stops that were allowed although a check still failed.
    pub stops_released: u64,
    /// Characters of rule files sent to the model.
    pub rule_characters: u64,
    /// Characters of other harness messages sent to the model.
    pub message_characters: u64,
}

impl Activity {
    pub(super) fn add_counts(&mut self, other: &Self) {
        for (sum, addend) in [
            (&mut self.sessions, other.sessions),
            (&mut self.events, other.events),
            (&mut self.calls, other.calls),
            (&mut self.denied, other.denied),
            (&mut self.asked, other.asked),
            (&mut self.held, other.held),
            (&mut self.stops_passed, other.stops_passed),
            (&mut self.stops_blocked, other.stops_blocked),
            (&mut self.stops_released, other.stops_released),
            (&mut self.rule_characters, other.rule_characters),
            (&mut self.message_characters, other.message_characters),
        ] {
            *sum = sum.saturating_add(addend);
        }
    }
}

/// One day, or one or more weeks starting on a Monday.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ActivityPeriod {
    /// The first day of the period.
    #[schemars(with = "String")]
    pub start: Date,
    /// The event counts of the period.
    pub activity: Activity,
}

/// One session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SessionActivity {
    /// The session's id.
    pub session: String,
    /// The agent's name.
    pub agent: String,
    /// The time of the session's first event.
    #[schemars(with = "String")]
    pub began: Timestamp,
    /// The event counts of the session.
    pub activity: Activity,
}

/// The calls that one rule stopped.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RuleDenials {
    /// The rule.
    pub rule: String,
    /// Calls that were denied.
    pub denied: u64,
    /// Calls that required the user's approval.
    pub asked: u64,
    /// Calls that were blocked until a rule file was read.
    pub held: u64,
    /// A summary of the latest such call.
    pub latest: String,
}

/// The stops that one rule blocked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RuleStops {
    /// The rule.
    pub rule: String,
    /// Stops that were blocked.
    pub blocked: u64,
    /// Stops that were allowed although the rule still failed.
    pub released: u64,
}

/// The model context that one rule file used.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RuleContext {
    /// The rule file's key, such as `tier2.schema`.
    pub rule: String,
    /// The number of times that the file, or part of it, was sent to a model.
    pub loads: u64,
    /// The total characters over all loads.
    pub characters: u64,
}

/// The time spent inside the hook, in microseconds, rounded up to two significant digits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct HookLatency {
    /// The kind of event.
    pub event: String,
    /// The number of events.
    pub count: u64,
    /// The median.
    pub median: u64,
    /// The 95th percentile.
    pub p95: u64,
    /// The 99th percentile.
    pub p99: u64,
    /// The maximum.
    pub max: u64,
}

/// One bucket of the latency histogram.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LatencyBand {
    /// The bucket's inclusive upper bound, in microseconds. Its lower bound is the previous bucket's `up_to`.
    pub up_to: u64,
    /// The number of hook calls in the bucket.
    pub count: u64,
}

/// A report that was written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ReportPage {
    /// The page's absolute path.
    pub file: String,
    /// The statistics shown on the page.
    pub figures: RecordFigures,
}

impl fmt::Display for ReportPage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Activity { sessions, events, .. } = self.figures.totals;
        let [sessions, events] = [sessions, events].map(|number| usize::try_from(number).unwrap_or(usize::MAX));
        writeln!(out, "Wrote {} ({}, {})", self.file, format_count(sessions, "session"), format_count(events, "event"))
    }
}
