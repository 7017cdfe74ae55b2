//! Fuzzes replay and statistics with transcript and decision log lines.

#![no_main]

use harness_core::agents::{self, Claude};
use harness_core::internal::feedback::replay::Replay;
use harness_core::internal::feedback::rules::UsageCounter;
use harness_core::internal::feedback::{Record, RuleInventory, report};
use harness_core::internal::formats::json;
use harness_fuzz::POLICY;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    harness_fuzz::with_project(&[("rules.md", "One.\n")], |project| {
        let (mut replay, mut aggregator, mut usage) =
            (Replay::new(project, &POLICY, 3), report::EventAggregator::default(), UsageCounter::default());
        for line in bytes.split(|byte| *byte == b'\n') {
            agents::ALL.iter().for_each(|agent| drop(agent.extract_assistant_text(line)));
            for call in Claude::parse_transcript_calls(line, None).unwrap_or_default() {
                replay.add_event(call.event, call.time, "/elsewhere/shop");
            }
            if let Ok(record) = json::parse::<Record>(line) {
                aggregator.add_record(&record);
                usage.add_record(&record);
                replay.add_record(record);
            }
        }
        replay.into_result();
        usage.review_rules(&RuleInventory::load(project, &POLICY.to_full_config(), &[]), &[]).unwrap().to_string();
        let (figures, time) = (&aggregator.into_statistics(), project.host.now());
        report::PageData {
            project: "shop",
            scope: "",
            time,
            statistics: figures,
            constraints: Ok(None),
            drift: Ok(None),
        }
        .render_html();
    });
});
