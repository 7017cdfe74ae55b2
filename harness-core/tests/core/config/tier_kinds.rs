use harness_core::config::Config;
use harness_core::config::tiers::Tier1Kind;

fn parse_kind(name: &str) -> (Tier1Kind, Vec<String>) {
    let text = format!("tiers:\n  tier1:\n    - name: core\n      source: core.md\n      type: '{name}'\n");
    let mut parsed = Config::parse("startup-config.yaml", &text).unwrap();
    (parsed.value.tiers.tier1.remove(0).kind, parsed.warnings.iter().map(ToString::to_string).collect())
}

#[test]
fn known_tier1_types_parse_without_warnings() {
    for (name, expected) in [
        ("", Tier1Kind::File),
        ("file", Tier1Kind::File),
        ("static", Tier1Kind::File),
        (" Checks ", Tier1Kind::Checks),
        ("backlog", Tier1Kind::Backlog),
        ("GENERATED", Tier1Kind::Generated),
    ] {
        assert_eq!(parse_kind(name), (expected, Vec::new()), "{name}");
    }
}

#[test]
fn unknown_tier1_type_warns_with_the_nearest_type() {
    let (kind, warnings) = parse_kind("generate");
    assert_eq!(kind, Tier1Kind::Unknown("generate".into()));
    assert_eq!(
        warnings,
        ["startup-config.yaml:5: `tiers.tier1[0].type`: unknown type `generate`, so `source` is read as a file; \
          did you mean `generated`?"]
    );
}

#[test]
fn mistyped_tier1_type_is_named_at_session_start() {
    let config = "tiers: {tier1: [{name: today, type: generatd, source: date}]}";
    let mut project = crate::support::TestProject::with_config(config, &[]);
    let verdict = project.start_session(harness_core::event::StartSource::Startup);
    crate::support::assert_contains_all(verdict.notice, &["unknown type `generatd`", "did you mean `generated`?"]);
    assert_eq!(project.count_runs("date"), 0);
}
