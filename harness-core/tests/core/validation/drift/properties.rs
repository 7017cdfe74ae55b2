use harness_core::drift::log::Slip;
use harness_core::drift::{AdmissionState, AssistantOutput, log};
use harness_core::internal::formats::markdown::table;
use harness_core::report::Status;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::claims::{create_claim_project, create_count_project};

const PIECES: &str = "(all |adapters|twenty|-|one|hundred| and |1,200|4|\\.| |\n|\r\n|\\*\\*|_|`|```|\\[|\\]\\(|\\)|\\||\\\\|\
                      ---|> |- |## |2031-02-0|é|“|<|I was wrong|\\*\\*Truth:\\*\\*){0,30}";

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn count_written_in_words_round_trips(count in 1..1300_usize) {
        let project = create_count_project(count, "all ([a-z]+) adapters", "all zero adapters");
        prop_assert_eq!(project.check_drift(true)[1].status, Status::Pass);
        let next = create_count_project(count + 1, "all ([a-z]+) adapters", &project.read_file("README.md"));
        prop_assert_eq!(next.get_drift_result("drift.claim").0, Status::Fail);
    }

    #[test]
    fn checking_any_document_preserves_markup(text in PIECES) {
        let count_markup = |text: &str| text.matches(['*', '`', '[', '|']).count();
        let counts = create_count_project(3, "([a-z0-9é]+) ?", &text);
        prop_assert_ne!(counts.check_drift(true)[1].status, Status::Error);
        prop_assert_eq!(count_markup(&counts.read_file("README.md")), count_markup(&text));
        let list = create_claim_project("a", "section: S, equals: it.names", &format!("# S\n{text}"));
        prop_assert_eq!(list.get_drift_result("drift.claim").0, Status::Fail);
    }

    #[test]
    fn any_text_is_stored_as_one_table_cell(text in PIECES) {
        let project = super::log::create_log_project("## 2031-02-05\n");
        let entry = Slip { claim: format!("c{text}"), truth: format!("{text}t"), slip: "s".into(), gate: "test".into() };
        log::add_entry(project.as_project(), &project.policy.to_full_config().drift, &entry).unwrap();
        prop_assert_eq!(table::parse_tables(&project.read_file("log.md"))[0].rows[0].cells.len(), 5);
        let stats = log::compute_stats(project.as_project(), &project.policy.to_full_config().drift).unwrap();
        prop_assert_eq!((stats.sections, stats.entries, stats.gated), (1, 1, 1));
    }

    #[test]
    fn any_log_can_be_checked_and_no_message_blocks_twice(text in PIECES) {
        let project = super::log::create_log_project(&text);
        prop_assert_ne!(project.get_drift_result("drift.log").0, Status::Error);
        let output = AssistantOutput { last_message: &text, transcript: None, extract_assistant_text: &|_| None };
        let mut watch = AdmissionState::default();
        watch.check_admissions(project.as_project(), &project.policy.to_full_config().drift, &output).unwrap();
        prop_assert_eq!(watch.check_admissions(project.as_project(), &project.policy.to_full_config().drift, &output), Ok(None));
    }
}
