use harness_core::internal::feedback::rules::{RuleAction, RulesReview, UsageCounter};
use harness_core::internal::feedback::{Record, RuleInventory};
use serde_json::json;

use super::{CONFIG, create_record, create_shell_record};
use crate::support::{TestProject, assert_contains_all};

fn create_project() -> TestProject {
    let config = "tiers:
  tier1: [{name: core, source: core.md}]
  tier2: [{name: ship, source: ship.md, triggers: [deploy]}]
guards:
  rules:
    - {name: careful, command: make clean, action: warn}
    - {name: firm, command: yarn}
";
    TestProject::with_home(&[(CONFIG, config), ("core.md", "Café.\n"), ("ship.md", "One.\nTwo.\n")])
}

fn review_rules(project: &TestProject, records: impl IntoIterator<Item = Record>) -> RulesReview {
    let mut usage = UsageCounter::default();
    records.into_iter().for_each(|record| usage.add_record(&record));
    usage
        .review_rules(&RuleInventory::load(project.as_project(), &project.load_merged_config(), &[]), &["Tidy".into()])
        .unwrap()
}

/// Generates one session per letter, oldest first. `L`: loaded `ship`; `n`: did not load it; `x`: was not offered it;
/// `i`: made no tool calls.
fn generate_sessions(letters: &str) -> Vec<Record> {
    let session = |(minute, letter): (usize, char)| {
        let common_fields =
            json!({"session": format!("s{}", 99 - minute), "time": format!("2026-03-02T09:{minute:02}:00Z")});
        let offered = if letter == 'x' { "other" } else { "ship" };
        let matched_rules = if letter == 'L' { json!(["tier2.ship"]) } else { json!([]) };
        let start =
            create_record("session_start", super::merge_json(common_fields.clone(), json!({"offered": [offered]})));
        [start].into_iter().chain(
            (letter != 'i')
                .then(|| create_shell_record("ls", super::merge_json(common_fields, json!({"rules": matched_rules})))),
        )
    };
    letters.chars().enumerate().flat_map(session).collect()
}

fn list_advice(review: &RulesReview) -> Vec<(RuleAction, &str)> {
    review.advice.iter().map(|advice| (advice.action, advice.rule.as_str())).collect()
}

#[test]
fn tier2_entry_is_promoted_or_retired_only_at_threshold() {
    let unused = |count| "n".repeat(count);
    for (history, expected) in [
        ("LLLnn".into(), Some(RuleAction::Promote)),
        ("LLLnnn".into(), None),
        ("LLLL".into(), None),
        ("xxxxxxLLLnn".into(), Some(RuleAction::Promote)),
        (unused(20), Some(RuleAction::Retire)),
        ("L".repeat(30) + &unused(20), Some(RuleAction::Retire)),
        ("L".to_owned() + &unused(19), None),
        (unused(19) + "iiii", None),
        ("x".repeat(30) + "n", None),
    ] {
        let review = review_rules(&create_project(), generate_sessions(&history));
        assert_eq!(list_advice(&review), Vec::from_iter(expected.map(|action| (action, "ship"))), "{history}");
    }
}

#[test]
fn review_reports_size_and_usage_and_promotion_respects_tier1_limit() {
    let project = create_project();
    let rows = review_rules(&project, generate_sessions("LLLnn")).rules;
    assert_eq!((rows[0].lines, rows[0].characters, rows[0].sessions), (Some(1), Some(6), Some(0)));
    assert_eq!((rows[1].sessions, rows[1].last_used), (Some(3), "2026-03-02T09:02:00Z".parse().ok()));
    project.write_file("core.md", "Line.\n".repeat(1499));
    assert_contains_all(
        review_rules(&project, generate_sessions("LLLnn")),
        &["3 of the last 5 sessions needed it; move it to tier 1, but first free 1 line there"],
    );
}

#[test]
fn three_violations_escalate_rules_without_blocking_guard() {
    let project = create_project();
    let generate_matches =
        |times| vec![create_shell_record("ls", json!({"rules": ["careful", "firm", "constraint.Tidy"]})); times];
    let record_violation = || project.learn_rule("kind", json!({"again": true})).unwrap();
    project.learn_rule("Be kind.", json!({"name": "kind"})).unwrap();
    record_violation();
    record_violation();
    assert_eq!(list_advice(&review_rules(&project, generate_matches(2))), []);
    record_violation();
    assert_eq!(
        list_advice(&review_rules(&project, generate_matches(3))),
        ["kind", "careful", "Tidy"].map(|rule| (RuleAction::Escalate, rule))
    );
    project.learn_rule("kind", json!({"again": true, "guard_command": ["sl"]})).unwrap();
    assert_eq!(list_advice(&review_rules(&project, [])), []);
}
