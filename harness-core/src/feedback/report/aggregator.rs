//! Aggregates the decision log, one record at a time.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::tz::Offset;

use super::statistics::*;
use crate::feedback::Record;
use crate::feedback::replay::{self, CallOutcome};
use crate::feedback::sessions::SessionMap;
use crate::model::verdict::Decision;

const SECONDS_PER_DAY: i64 = 24 * 60 * 60;
/// The maximum number of periods in a plot.
const MAX_PERIODS: i64 = 60;
/// The first Monday after 1 January 1970, in days.
const FIRST_MONDAY: i64 = 4;
const MAX_LISTED_SESSIONS: usize = 20;

/// Running totals over the records added so far.
#[derive(Default)]
pub struct EventAggregator {
    /// Keyed by days since the Unix epoch.
    days: BTreeMap<i64, Activity>,
    sessions: SessionMap<(String, Activity)>,
    denials: BTreeMap<String, (RuleDenials, Option<Timestamp>)>,
    stops: BTreeMap<String, RuleStops>,
    context: BTreeMap<String, RuleContext>,
    /// For each kind of event, the number of hook calls by duration in microseconds.
    latency: BTreeMap<String, BTreeMap<u64, u64>>,
}

impl EventAggregator {
    /// Adds `record` to the totals.
    pub fn add_record(&mut self, record: &Record) {
        let mut activity = Activity { events: 1, message_characters: record.sent as u64, ..Activity::default() };
        match record.event.as_str() {
            "pre_tool" => self.add_call(record, &mut activity),
            "stop" => self.add_stop(record, &mut activity),
            _ => {}
        }
        for (rule, characters) in &record.loaded {
            let cost = self.context.entry(rule.clone()).or_default();
            (cost.loads, cost.characters) = (cost.loads + 1, cost.characters.saturating_add(*characters as u64));
            activity.rule_characters = activity.rule_characters.saturating_add(*characters as u64);
        }
        *self
            .latency
            .entry(record.event.clone())
            .or_default()
            .entry(round_up_to_two_digits(record.micros))
            .or_default() += 1;
        self.days.entry(to_epoch_day(record.time)).or_default().add_counts(&activity);
        self.sessions.update_session(record, |(agent, sum)| {
            agent.clone_from(&record.agent);
            sum.add_counts(&activity);
        });
    }

    fn add_call(&mut self, record: &Record, activity: &mut Activity) {
        let outcome = CallOutcome::from_record(record);
        let count_if = |expected| u64::from(outcome == expected);
        let (denied, asked, held) =
            (count_if(CallOutcome::Deny), count_if(CallOutcome::Ask), count_if(CallOutcome::Hold));
        *activity = Activity { calls: 1, denied, asked, held, ..*activity };
        for rule in record
            .iter_violated_rules()
            .filter(|rule| replay::is_tier_gate_rule(rule) == (outcome == CallOutcome::Hold))
        {
            let (row, last) = self.denials.entry(rule.into()).or_default();
            (row.denied, row.asked, row.held) = (row.denied + denied, row.asked + asked, row.held + held);
            if last.is_none_or(|last| last <= record.time) {
                (row.latest, *last) =
                    (replay::summarize_call(&record.root, &record.tool, &record.actions), Some(record.time));
            }
        }
    }

    fn add_stop(&mut self, record: &Record, activity: &mut Activity) {
        let blocked = u64::from(record.decision == Decision::BlockStop);
        let released = u64::from(blocked == 0 && record.rules.iter().any(|rule| rule == "stop.released"));
        *activity = Activity {
            stops_passed: 1 - blocked - released,
            stops_blocked: blocked,
            stops_released: released,
            ..*activity
        };
        for rule in record.iter_violated_rules() {
            let row = self.stops.entry(rule.into()).or_default();
            (row.blocked, row.released) = (row.blocked + blocked, row.released + released);
        }
    }

    /// Returns the statistics of all added records.
    pub fn into_statistics(mut self) -> RecordFigures {
        let sessions = self.sessions.list_newest_first();
        sessions
            .iter()
            .for_each(|(_, start_time, _)| self.days.entry(to_epoch_day(*start_time)).or_default().sessions += 1);
        let listed =
            sessions.into_iter().take(MAX_LISTED_SESSIONS).map(|(id, start_time, (agent, activity))| SessionActivity {
                session: id.into(),
                agent: agent.clone(),
                began: start_time,
                activity: Activity { sessions: 1, ..*activity },
            });
        let mut totals = Activity::default();
        self.days.values().for_each(|day| totals.add_counts(day));
        let (period_days, periods) = group_into_periods(&self.days);
        let denials = self.denials.into_iter().map(|(rule, (row, _))| RuleDenials { rule, ..row });
        let stops = self.stops.into_iter().map(|(rule, row)| RuleStops { rule, ..row });
        let context = self.context.into_iter().map(|(rule, row)| RuleContext { rule, ..row });
        RecordFigures {
            totals,
            period_days,
            periods,
            latest_sessions: listed.collect(),
            denials: sort_descending(denials, |row| row.denied + row.asked + row.held),
            stops: sort_descending(stops, |row| row.blocked + row.released),
            context: sort_descending(context, |row| row.characters),
            latency: sort_descending(self.latency.iter().map(|(event, times)| compute_latency(event, times)), |row| {
                row.count
            }),
            latency_histogram: build_histogram(self.latency.values().flatten()),
        }
    }
}

fn to_epoch_day(time: Timestamp) -> i64 {
    time.as_second().div_euclid(SECONDS_PER_DAY)
}

/// Rounds `micros` up to two significant digits, which limits the number of distinct durations.
fn round_up_to_two_digits(micros: u64) -> u64 {
    let unit = 10_u64.pow(micros.checked_ilog10().unwrap_or(0).saturating_sub(1));
    micros.div_ceil(unit).saturating_mul(unit)
}

fn sort_descending<T>(rows: impl Iterator<Item = T>, weight: impl Fn(&T) -> u64) -> Vec<T> {
    let mut rows: Vec<_> = rows.collect();
    rows.sort_by_key(|row| Reverse(weight(row)));
    rows
}

fn group_into_periods(days: &BTreeMap<i64, Activity>) -> (u32, Vec<ActivityPeriod>) {
    let Some((&first, &last)) = days.keys().next().zip(days.keys().next_back()) else { return (1, Vec::new()) };
    let (first, length) = match first - (first - FIRST_MONDAY).rem_euclid(7) {
        _ if last - first < MAX_PERIODS => (first, 1),
        monday => (monday, ((last - monday) / (7 * MAX_PERIODS) + 1) * 7),
    };
    let period = |start: i64| {
        let mut activity = Activity::default();
        days.range(start..start + length).for_each(|(_, day)| activity.add_counts(day));
        let start =
            Offset::UTC.to_datetime(Timestamp::from_second(start * SECONDS_PER_DAY).unwrap_or(Timestamp::MIN)).date();
        ActivityPeriod { start, activity }
    };
    let starts = (0..).map(|index| first + index * length).take_while(|start| *start <= last);
    (u32::try_from(length).unwrap_or(u32::MAX), starts.map(period).collect())
}

fn compute_latency(event: &str, times: &BTreeMap<u64, u64>) -> HookLatency {
    let count: u64 = times.values().sum();
    let [median, p95, p99, max] = [50, 95, 99, 100].map(|percent| {
        let mut cumulative_count = 0;
        let reached = times.iter().find(|(_, call_count)| {
            cumulative_count += **call_count;
            cumulative_count * 100 >= count * percent
        });
        reached.map_or(0, |(time, _)| *time)
    });
    HookLatency { event: event.into(), count, median, p95, p99, max }
}

/// Builds buckets with upper bounds of 10, 20, 50, 100 microseconds and so on. Empty buckets at both ends are omitted.
fn build_histogram<'a>(times: impl Iterator<Item = (&'a u64, &'a u64)>) -> Vec<LatencyBand> {
    let upper_bounds = (1..=18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
    let mut buckets: Vec<_> = upper_bounds.chain([u64::MAX]).map(|up_to| LatencyBand { up_to, count: 0 }).collect();
    for (time, call_count) in times {
        buckets
            .iter_mut()
            .find(|bucket| *time <= bucket.up_to)
            .into_iter()
            .for_each(|bucket| bucket.count += call_count);
    }
    buckets.truncate(buckets.iter().rposition(|bucket| bucket.count > 0).map_or(0, |last| last + 1));
    buckets.into_iter().skip_while(|bucket| bucket.count == 0).collect()
}
