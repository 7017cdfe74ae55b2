use harness_core::drift::Snapshot;
use harness_core::host::Output;

use crate::support::TestProject;

const FILES: &[(&str, &str)] = &[
    ("src/adapters/redis.rs", "use Can::Dream;\nfn can() {\n    [Can::Write, Can::Read]\n}\nCan::Fly"),
    ("src/adapters/Kafka.rs", "fn can() {\r\n    [Can::Read]\r\n}\r\n"),
    (
        "src/format.rs",
        "\u{feff}enum Format {\r\n    Json,\r\n    Csv, \r\n}\r\nenum Other {\r\n    Json,\r\n    Nope,\r\n}\r\n",
    ),
    ("skills/a/SKILL.md", ""),
    ("skills/b/SKILL.md", ""),
    (
        "package.json",
        "\u{feff}{\"version\": \"1.2.3\", \"a.b\": [7], \"bin\": {\"x\": 1, \"y\": 2}, \"all\": [{\"id\": \"p\"}]}",
    ),
    ("web/package.json", r#"{"version": "9.9.9"}"#),
    ("Cargo.toml", "\u{feff}[package]\r\nversion = \"0.4.0\"\r\n"),
    ("ci.yml", "# prüfen\npython: [3.9, 3.10]\nnewest: 1.20 # go\n"),
    ("broken.toml", "a = 1\nb = \n"),
];

fn derive_fact(fact: &str) -> Result<String, String> {
    let project = TestProject::with_drift_config(&format!("facts: {{it: {{{fact}}}}}"), FILES);
    project.host.answer("list", Output::new(0, "b 1\r\n\n  a 2\n", ""));
    project.host.answer("quiet", Output::new(0, "\n", ""));
    project.host.answer("fails", Output::new(3, "partial", "boom"));
    let snapshot = Snapshot::from_project(project.as_project(), &project.policy.to_full_config().drift)
        .map_err(|error| error.to_string())?;
    let items =
        snapshot.facts["it"].iter().map(|(name, set)| set.iter().fold(name.clone(), |all, one| all + ":" + one));
    Ok(items.collect::<Vec<_>>().join(","))
}

#[test]
fn every_fact_source_yields_sorted_names() {
    for (fact, names) in [
        ("files: 'src/adapters/*.rs'", "Kafka,redis"),
        ("files: 'src/adapters/*.rs', exclude: 'K*', rename: '{}Adapter'", "redisAdapter"),
        ("files: 'skills/*/SKILL.md'", "skills/a/SKILL.md,skills/b/SKILL.md"),
        ("files: 'skills/*/SKILL.md', name: 'skills/([^/]+)/'", "a,b"),
        (r"files: src/format.rs, pattern: '^\s+([A-Z]\w+),$'", "Csv,Json,Nope"),
        (r"files: src/format.rs, from: '^enum Format', to: '^}', pattern: '^\s+([A-Z]\w+),$'", "Csv,Json"),
        (
            r"files: 'src/adapters/*', each: {from: 'fn can', to: '^}', pattern: 'Can::(\w+)'}",
            "Kafka:Read,redis:Read:Write",
        ),
        ("files: package.json, key: version", "1.2.3"),
        ("files: '**/package.json', key: version", "1.2.3,9.9.9"),
        (r"files: package.json, key: version, pattern: '^\d+'", "1"),
        ("files: package.json, key: bin", "x,y"),
        ("files: package.json, key: /a.b/0", "7"),
        ("files: package.json, key: 'all.*.id'", "p"),
        ("files: Cargo.toml, key: package.version", "0.4.0"),
        ("files: ci.yml, key: python", "3.10,3.9"),
        ("files: ci.yml, key: newest", "1.20"),
        ("command: list", "a 2,b 1"),
        (r"command: list, pattern: '\d$'", "1,2"),
    ] {
        assert_eq!(derive_fact(fact).as_deref(), Ok(names), "{fact}");
    }
}

#[test]
fn fact_without_results_is_an_error() {
    for (fact, error) in [
        ("files: 'lib/*.rs'", "startup-config.yaml:1: fact `it`: `lib/*.rs` matches no file"),
        ("files: src/format.rs, pattern: Yaml", "startup-config.yaml:1: fact `it`: nothing was found"),
        ("files: package.json, key: verison", "startup-config.yaml:1: fact `it`: nothing was found"),
        ("files: 'src/adapters/*', each: {pattern: Write}", "src/adapters/Kafka.rs: fact `it`: nothing was found"),
        ("files: package.json, key: all", "package.json: fact `it`: the items of `all` are not plain values"),
        ("files: broken.toml, key: a", "broken.toml:2: fact `it`: not valid TOML"),
        ("files: src/format.rs, key: a", "src/format.rs: fact `it`: `key` reads"),
        ("command: quiet", "startup-config.yaml:1: fact `it`: nothing was found"),
        ("command: fails", "startup-config.yaml:1: fact `it`: `fails` failed: exit code 3: boom"),
    ] {
        super::assert_prefixes(&[derive_fact(fact).unwrap_err()], &[error]);
    }
}

#[test]
fn toml_date_is_read_verbatim() {
    let project =
        TestProject::with_drift_config("facts: {it: {files: a.toml, key: day}}", &[("a.toml", "day = 2031-01-02\n")]);
    let snapshot = Snapshot::from_project(project.as_project(), &project.policy.to_full_config().drift).unwrap();
    assert_eq!(snapshot.facts["it"].keys().collect::<Vec<_>>(), ["2031-01-02"]);
}
