//! Fuzzes the parsers for configs, audit files, guard cases, validators and globs.

#![no_main]

use harness_core::internal::formats::yaml;
use harness_core::internal::util::glob::Glob;
use harness_core::policy::Policy;
use harness_core::{checks, guards};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(policy) = Policy::parse(text) {
        let cached = Policy::from_bytes(policy.to_bytes().into()).unwrap();
        assert_eq!(cached.to_full_config(), policy.to_full_config());
    }
    harness_fuzz::with_project(&[("a.yaml", text)], |project| {
        checks::read_audit_file(project, "a.yaml").ok();
        guards::run_test_cases(&harness_fuzz::POLICY, project, "a.yaml").ok();
    });
    yaml::find_line(text, &[yaml::PathSegment::Key("checks".into()), yaml::PathSegment::Index(1)]);
    let (pattern, subject) = text.split_once('\n').unwrap_or((text, ""));
    checks::validate(&format!("regex:{pattern}"), subject, &()).ok();
    checks::validate(pattern, subject, &()).ok();
    // The rule index skips paths that do not contain the glob's literal.
    if let Ok(glob) = Glob::new(pattern) {
        assert!(!glob.matches(subject) || subject.contains(glob.longest_literal()));
    }
});
