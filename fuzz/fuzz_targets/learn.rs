//! Fuzzes rule files and the lessons file: a new rule must be on the reported line.

#![no_main]

use harness_core::internal::feedback::RuleInventory;
use harness_core::internal::feedback::learn::{LearnRequest, Learner};
use harness_core::internal::util::text::replace_bare_cr;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for file in ["rules.md", ".harness/lessons.jsonl"] {
        harness_fuzz::with_project(&[("rules.md", ""), (file, text)], |project| {
            let config = harness_fuzz::POLICY.to_full_config();
            let inventory = &RuleInventory::load(project, &config, &[]);
            let request = LearnRequest { rule: "Feed the walrus.".into(), ..LearnRequest::default() };
            let Ok(learned) = (Learner { inventory, is_set_up: true, extensions: &() }).learn(&request) else { return };
            let rules = project.read_text(&learned.file).unwrap();
            let rules = replace_bare_cr(&rules);
            assert_eq!(rules.lines().nth(learned.line as usize - 1), Some("- Feed the walrus."));
        });
    }
});
