use harness_core::config::Config;
use harness_core::config::stop::CleanRepos;
use harness_core::policy::Policy;
use proptest::prelude::*;

use crate::support::create_seeded_config;

fn get_parse_error(text: &str) -> String {
    Policy::parse(text).unwrap_err().to_string()
}

#[test]
fn pyyaml_syntax_is_supported() {
    let text = "x-base: &base {optional: yes, timeout: '5'}
checks:
  - <<: *base
    name: 404
    command: \"python3 -c \\\"
import os
\\\"\"
  -
stop:
  require_clean_repos: On
  shutdown_steps:
gates:
tiers: {tier2: [{name: a, source: a.md, triggers: deploy}]}
";
    let parsed = Config::parse("c.yaml", text).unwrap();
    assert_eq!(parsed.warnings, []);
    let Config { checks, stop, tiers, .. } = parsed.value;
    assert_eq!((checks.len(), &*checks[0].name, checks[0].optional, checks[0].timeout), (1, "404", true, Some(5)));
    assert_eq!((stop.require_clean_repos, stop.get_turn_block_limit()), (CleanRepos::Any, 8));
    assert_eq!(tiers.tier2[0].triggers, ["deploy"]);
    for blank in ["", "# nothing\n", "{}", "---\n"] {
        assert_eq!(Config::parse("c.yaml", blank).unwrap().value, Config::default());
    }
}

#[test]
fn unknown_and_duplicate_keys_are_reported_with_line_numbers() {
    let text =
        "stop:\n  max_retries: 1\nchecks:\n  - name: a\n    command: b\n    validater: c\nstop:\n  max_retries: 2\n";
    let policy = Policy::parse(text).unwrap();
    let warnings: Vec<_> = policy.warnings.iter().map(ToString::to_string).collect();
    assert_eq!(
        warnings,
        [
            "startup-config.yaml:1: `stop` is a duplicate key, and the later value replaces this one; merge the two",
            "startup-config.yaml:6: unknown key `checks[0].validater`; the nearest known key is `validator`",
        ]
    );
    assert_eq!(policy.to_full_config().stop.max_retries, Some(2));
}

#[test]
fn config_errors_include_line_numbers() {
    let cases = [
        ("gates:\n  delivery: post\n", ":2: `gates.delivery`: `post` is not known; use one of read, inline"),
        ("stop:\n\n  max_retries: -1\n", ":3: `stop.max_retries`: expected a whole number in range, found `-1`"),
        ("checks:\n  name: a\n", ":1: `checks`: expected a list"),
        ("tiers:\n  tier1:\n    - {name: a, source: b}\n    - name: c\n", ":4: `c` has no `source`"),
        (
            "stop:\n  proof:\n    - name: a\n      command: b\n      paths: ['{a']\n",
            ":5: `stop.proof[0].paths[0]`: `{a` is not",
        ),
        ("a: b\n c: d\n", ":2: not valid YAML"),
        ("stop:\n\tmax_retries: 1\n", "spaces, not tabs"),
        ("checks:\n  - name:\u{a0}a\n    command: b\n", "non-breaking space"),
        ("```yaml\nstop: {}\n```\n", "code fence"),
    ];
    cases.iter().for_each(|(text, part)| assert!(get_parse_error(text).contains(part), "{}", get_parse_error(text)));
}

#[test]
fn tier_type_is_case_insensitive() {
    let policy =
        Policy::parse("tiers: {tier1: [{name: a, type: Checks}, {name: b, type: FILE, source: b.md}]}").unwrap();
    assert_eq!(
        policy.to_full_config().tiers.tier1.iter().map(|entry| entry.is_static()).collect::<Vec<_>>(),
        [false, true]
    );
}

#[test]
fn excessive_alias_expansion_and_nesting_are_rejected() {
    let wide = format!("x-a: &a {}\nx-b: [{}]", "a".repeat(1 << 20), "*a,".repeat(100));
    assert!(get_parse_error(&wide).contains("exceeds the limit"));
    assert!(get_parse_error(&"[".repeat(100_000)).contains("exceeds the limits"));
}

#[test]
fn policy_cache_round_trips_and_rejects_corruption() {
    let text = "{tiers: {tier2: [{name: a, source: a.md, triggers: [x]}]}, stop: {require_clean_repos: session}, nope: 1,
        cross_check: {expected_counts: {a: 1, b: {command: c, expected: 2}}}, rule_zero: {consolidated_files: {a.md: [b]}}}";
    let policy = Policy::parse(text).unwrap();
    let bytes = policy.to_bytes();
    let restored = Policy::from_bytes(bytes.clone().into()).unwrap();
    assert_eq!((restored.to_full_config(), restored.warnings), (policy.to_full_config(), policy.warnings));
    for offset in (0..bytes.len()).step_by(7) {
        let mut corrupt = bytes.clone();
        corrupt[offset] ^= 1;
        assert!(
            Policy::from_bytes(corrupt.into()).is_none()
                && Policy::from_bytes(bytes[..offset].to_vec().into()).is_none()
        );
    }
}

#[test]
fn schema_rejects_unknown_keys() {
    let schema = Config::build_schema();
    assert_eq!(schema["definitions"]["Gates"]["additionalProperties"], false);
    assert!(schema["properties"]["tiers"].is_object());
}

proptest! {
    #![proptest_config(create_seeded_config())]

    #[test]
    fn any_parse_error_names_config_file(text in r"((tiers|tier2|stop|name|&a|\*a|<<|é)|[-:\[\]{},'\x22 \n#!1]){0,40}") {
        if let Err(error) = Policy::parse(&text) {
            prop_assert_eq!(error.file.as_deref(), Some("startup-config.yaml"));
        }
    }
}
