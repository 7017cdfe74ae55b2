use harness_core::Error;
use harness_core::internal::feedback::Record;
use harness_core::internal::feedback::report::{Activity, EventAggregator, PageData, RecordFigures};
use serde_json::json;

use super::{create_denial_fields, create_record, create_shell_record};
use crate::support::assert_contains_all;

fn compute_statistics(records: impl IntoIterator<Item = Record>) -> RecordFigures {
    let mut aggregator = EventAggregator::default();
    records.into_iter().for_each(|record| aggregator.add_record(&record));
    aggregator.into_statistics()
}

fn render_page(name: &str, statistics: &RecordFigures) -> String {
    let (time, constraints) = (jiff::Timestamp::UNIX_EPOCH, Err(Error::config(name)));
    PageData { project: name, scope: name, time, statistics, constraints, drift: Ok(None) }.render_html()
}

#[test]
fn each_event_is_counted_once_and_attributed_to_violated_rule() {
    let statistics = compute_statistics([
        create_record("session_start", json!({"loaded": {"tier1.core": 700}, "sent": 40})),
        create_shell_record("ls", json!({})),
        create_shell_record(
            "later",
            json!({"time": "2026-03-04T00:00:00Z", "decision": "deny", "rules": ["warns", "a"], "objected": ["a"]}),
        ),
        create_shell_record("earlier", create_denial_fields("a")),
        create_shell_record(
            "ls",
            json!({"decision": "deny", "rules": ["b", "approval.needed"], "objected": ["b", "approval.needed"]}),
        ),
        create_shell_record("ls", create_denial_fields("tier2.ship")),
        create_record("stop", json!({"decision": "block_stop", "rules": ["stop.audit"], "objected": ["stop.audit"]})),
        create_record("stop", json!({"rules": ["stop.audit", "stop.released"], "objected": ["stop.audit"]})),
        create_record("stop", json!({"session": "s2"})),
    ]);
    let expected = Activity {
        sessions: 2,
        events: 9,
        calls: 5,
        denied: 2,
        asked: 1,
        held: 1,
        stops_passed: 1,
        stops_blocked: 1,
        stops_released: 1,
        rule_characters: 700,
        message_characters: 40,
    };
    assert_eq!(statistics.totals, expected);
    let denials: Vec<_> = statistics
        .denials
        .iter()
        .map(|denial| (denial.rule.as_str(), [denial.denied, denial.asked, denial.held]))
        .collect();
    assert_eq!(denials, [("a", [2, 0, 0]), ("b", [0, 1, 0]), ("tier2.ship", [0, 0, 1])]);
    assert_eq!(statistics.denials[0].latest, "Bash later");
    assert_eq!((statistics.stops.len(), statistics.stops[0].blocked, statistics.stops[0].released), (1, 1, 1));
    assert_eq!(statistics.periods.iter().map(|period| period.activity.events).collect::<Vec<_>>(), [8, 0, 1]);
}

#[test]
fn latency_has_percentiles_and_histogram() {
    let statistics =
        compute_statistics((1..=100).map(|number| create_shell_record("ls", json!({"micros": number * 10}))));
    let row = &statistics.latency[0];
    assert_eq!([row.median, row.p95, row.p99, row.max], [500, 950, 990, 1000]);
    let buckets: Vec<_> = statistics.latency_histogram.iter().map(|bucket| (bucket.up_to, bucket.count)).collect();
    assert_eq!(buckets, [(10, 1), (20, 1), (50, 3), (100, 5), (200, 10), (500, 30), (1000, 50)]);
}

#[test]
fn long_history_is_grouped_by_week_and_extreme_values_do_not_overflow() {
    let create_stop_at =
        |time: &str| create_record("stop", json!({"time": time, "micros": u64::MAX, "sent": usize::MAX}));
    let weekly = compute_statistics([create_stop_at("2026-03-04T00:00:00Z"), create_stop_at("2026-06-01T00:00:00Z")]);
    assert_eq!(
        (weekly.period_days, weekly.periods.len(), weekly.periods[0].start.to_string()),
        (7, 14, "2026-03-02".into())
    );
    let millennia =
        compute_statistics([create_stop_at("0001-01-01T00:00:00Z"), create_stop_at("9999-01-01T00:00:00Z")]);
    assert!(millennia.periods.len() <= 60);
    assert_eq!(millennia.periods.iter().map(|period| period.activity.events).sum::<u64>(), 2);
    assert_contains_all(render_page("shop", &millennia), &["Stops per 8695 weeks"]);
}

#[test]
fn recorded_text_is_html_escaped() {
    let count_markup = |text: &str| {
        let extra_fields = json!({"agent": text, "session": text, "tool": text, "loaded": {text: 1}});
        let stop = json!({"decision": "block_stop", "objected": [text]});
        let records = [
            create_shell_record(text, super::merge_json(create_denial_fields(text), extra_fields)),
            create_record(text, json!({})),
            create_record("stop", stop),
        ];
        render_page(text, &compute_statistics(records)).matches(['<', '>', '"']).count()
    };
    assert_eq!(count_markup("\"><b>x</b>"), count_markup("plain"));
}
