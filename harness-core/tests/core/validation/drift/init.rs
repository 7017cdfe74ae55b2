use harness_core::config::Config;
use harness_core::drift::{self, Proposals};
use harness_core::report::Status;
use proptest::prelude::*;

use crate::support::{TestProject, assert_contains_all, create_seeded_config};

const CONFIG_FILE: &str = "startup-config.yaml";
const MANIFEST: &str =
    r#"{"name": "shop", "version": "1.2.3", "engines": {"node": ">=26.1"}, "dependencies": {"react": "^19.2.0"}}"#;
const RUST_ENUMS: &str = "pub enum OutputFormat {\n    /// Plain.\n    Text,\n    Json {\n        Pretty: bool,\n    \
    },\n    Sarif(u8),\n}\nenum Other {\n    A,\n}\n";

fn create_project(readme: &str) -> TestProject {
    let project = TestProject::new(&[
        ("README.md", readme),
        ("package.json", MANIFEST),
        ("src/adapters/mod.rs", ""),
        ("src/format.rs", RUST_ENUMS),
        ("src/level.py", "class Level(Enum):\n    LOW = 1\n    HIGH = 2\n    FATAL = 3\n\nOTHER = 4\n"),
    ]);
    for name in ["redis", "kafka", "mongo", "nats", "pulsar", "sqs"] {
        for file in ["src/adapters/@.rs", "skills/@/SKILL.md", "src/@_codec.go", "billing_agent/@.py", "tests/@.py"] {
            project.write_file(&file.replace('@', name), "");
        }
    }
    project
}

fn load_config(project: &TestProject) -> Config {
    Config::parse(CONFIG_FILE, &project.as_project().read_text(CONFIG_FILE).unwrap_or_default()).unwrap().value
}

fn propose_facts(project: &TestProject) -> Proposals {
    drift::propose_facts(project.as_project(), &load_config(project).drift).unwrap()
}

fn accept_all(project: &TestProject) {
    let mut proposals = propose_facts(project);
    let names: Vec<_> = proposals.proposals.iter().map(|proposal| proposal.name.clone()).collect();
    drift::accept_proposals(project.as_project(), &mut proposals, &names).unwrap();
}

fn list_failures(project: &TestProject) -> Vec<String> {
    let results = drift::run_checks(project.as_project(), &load_config(project).drift, false);
    results.into_iter().filter(|result| result.status != Status::Pass).map(|result| result.name).collect()
}

#[test]
fn agreeing_counts_and_versions_are_proposed() {
    for (readme, expected) in [
        ("It has **six** storage adapters.", "adapters = 6 from src/adapters/*.rs"),
        ("\u{feff}# Shop\r\n\r\n## Skills (6)\r\n", "skills = 6 from skills/*/SKILL.md"),
        ("| Codecs | 6 |", "codecs = 6 from src/*_codec.go"),
        ("Three formats: text, JSON and SARIF.", "formats = 3 from src/format.rs"),
        ("There are 3 levels:\n- low\n- high\n- fatal", "levels = 3 from src/level.py"),
        ("npm install shop@1.2.3", "version = 1.2.3 from package.json"),
        ("Current version: `v1.2.3`", "version = 1.2.3 from package.json"),
        ("Requires Node.js 26+.", "node_major = 26 from package.json"),
        ("Built on React 19.2.", "react_version = 19.2.0 from package.json"),
    ] {
        let project = create_project(readme);
        let proposals = propose_facts(&project).proposals;
        let summaries: Vec<_> = proposals
            .iter()
            .map(|proposal| format!("{} = {} from {}", proposal.name, proposal.value, proposal.source))
            .collect();
        assert_eq!(summaries, [expected], "{readme}");
        accept_all(&project);
        assert_eq!((list_failures(&project), propose_facts(&project).proposals), (vec![], vec![]));
    }
}

#[test]
fn coincidences_and_history_are_not_proposed() {
    for readme in [
        "It has seven adapters.",
        "Run up to 6 adapters, or 6+ skills, with 6 more codecs.",
        "Logging has 3 levels of detail, for 6 agents and 6 tests.",
        "# Shop\n## v1.0.0\nSix adapters.",
        "Available since shop 1.2.3, the first of Shop 1.2.",
        "Needs libfoo version 1.2.3, and my-shop 1.2.3.",
        "Ask: what is in Node 26?",
        "Six adapters <!-- drift: ignore -->",
        "0.1.0 - Initial release with six adapters",
        "It works with Acme 6 adapters.",
    ] {
        let project = create_project(readme);
        for file in ["CHANGELOG.md", "docs/plans/next.md", "docs/2031-02-03-notes.md", "vendor/x/README.md"] {
            project.write_file(file, "Six adapters.");
        }
        assert_eq!(propose_facts(&project).proposals, [], "{readme}");
    }
}

#[test]
fn accepted_proposal_detects_drift_and_ignores_other_numbers() {
    let project = create_project("We ship 6 adapters.\n\nA test may start 2 adapters.\n\nInstall shop@1.2.3.\n");
    accept_all(&project);
    assert_eq!(list_failures(&project), [""; 0]);
    project.write_file("src/adapters/mqtt.rs", "");
    project.write_file("package.json", r#"{"version": "1.3.0"}"#);
    assert_eq!(list_failures(&project), ["drift.claim.version.value", "drift.claim.adapters.count"]);
}

#[test]
fn fix_does_not_rewrite_history_that_repeats_a_statement() {
    let history = "\n\n## v1.0.0\n\nShipped with six adapters.\n";
    let project = create_project(&format!("# Shop\n\nIt has six adapters.{history}"));
    accept_all(&project);
    project.write_file("src/adapters/mqtt.rs", "");
    drift::run_checks(project.as_project(), &load_config(&project).drift, true);
    assert_eq!(project.read_file("README.md"), format!("# Shop\n\nIt has seven adapters.{history}"));
}

#[test]
fn one_of_several_parallel_directories_is_proposed_only_with_its_items() {
    let project = create_project("");
    for (plugin, names) in [("billing", "refund invoice audit"), ("search", "crawl rank stem"), ("mail", "a b c d")] {
        names.split(' ').for_each(|name| project.write_file(&format!("plugins/{plugin}/agents/{name}.md"), ""));
    }
    let list_statements = |readme: &str| -> Vec<String> {
        project.write_file("README.md", readme);
        let proposals = propose_facts(&project).proposals;
        proposals.iter().flat_map(|p| p.statements.iter().map(|s| format!("{}:{}", p.name, s.line))).collect()
    };
    assert_eq!(list_statements("agents/ has 3 agents"), [""; 0]);
    assert_eq!(list_statements("Other (3 agents)\n\nSearch (3 agents)\n\ncrawl, rank, stem"), ["search_agents:3"]);
}

#[test]
fn accepting_preserves_config_and_existing_fact() {
    for config in [
        "\u{feff}# Ours\r\ndrift:\r\n  facts:\r\n    adapters: {files: README.md} # kept\r\ngates: {}\r\n",
        "drift: {facts: {adapters: {files: README.md}}} # kept\n",
    ] {
        let project = create_project("Six adapters and six skills.");
        project.write_file(CONFIG_FILE, config);
        let mut proposals = propose_facts(&project);
        let error =
            drift::accept_proposals(project.as_project(), &mut proposals, &["skills".into(), "x".into()]).unwrap_err();
        assert_contains_all(error, &["no proposal is named `x`", "adapters_2, skills"]);
        assert_eq!(project.as_project().read(CONFIG_FILE).unwrap(), config.as_bytes());

        drift::accept_proposals(project.as_project(), &mut proposals, &["adapters_2".into()]).unwrap();
        assert_eq!(Vec::from_iter(load_config(&project).drift.facts.into_keys()), ["adapters", "adapters_2"]);
        let edited = String::from_utf8(project.as_project().read(CONFIG_FILE).unwrap()).unwrap();
        let mut remaining = edited.chars();
        assert!(config.chars().all(|original| remaining.any(|c| c == original)), "{edited}");
        assert_eq!(config.contains("\r\n"), edited.matches('\n').count() == edited.matches("\r\n").count());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 20, ..create_seeded_config() })]

    #[test]
    fn every_accepted_proposal_passes(readme in r"(6 |six |2 |adapters|shop|@|1\.2\.3|Skills|[ (|)\[é*:\n#]){0,25}") {
        let project = create_project(&readme);
        accept_all(&project);
        prop_assert_eq!(list_failures(&project), [""; 0]);
    }
}
