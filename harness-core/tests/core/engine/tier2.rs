use harness_core::event::ToolCall;
use harness_core::policy::Policy;
use harness_core::tiers::contains_trigger;
use harness_core::verdict::Decision;
use serde_json::json;

use crate::support::{TestProject, assert_contains_all};

const CONFIG: &str = "gates: {tier2_keyword_scan: true}
tiers:
  tier2:
    - {name: ship, source: docs/deploy.md, triggers: [deploy, CI, shop]}
    - {name: schema, source: docs/schema.md, paths: ['db/migrations/**']}
    - {name: lost, source: docs/lost.md, triggers: [lost]}
";

fn create_project() -> TestProject {
    TestProject::with_config(CONFIG, &[("docs/deploy.md", "Tag first.\n"), ("docs/schema.md", "Add a down step.\n")])
        .with_started_session()
}

#[test]
fn trigger_blocks_calls_until_rule_file_is_read() {
    let mut project = create_project();
    assert_contains_all(&project.request_command("echo Deploying").reason, &["/shop/docs/deploy.md"]);
    assert!(project.allows_command("cat docs/deploy.md"));
    assert!(!project.allows_command("echo deploy"));
    project.report_file_read("/shop/docs/deploy.md");
    assert!(project.allows_command("echo deploy"));
    project.switch_to_subagent("a2");
    assert!(!project.allows_command("echo deploy"));
}

#[test]
fn trigger_scan_covers_entire_field_except_project_root() {
    let mut project = create_project();
    assert!(project.allows_command("echo special precision && ls /shop/src"));
    assert_eq!(project.request_tool_call(ToolCall::write("/shop/src/a.rs", "deploy")).decision, Decision::Pass);
    assert!(!project.allows_command(&format!("echo {} deploy", "x".repeat(120))));
    let task = ToolCall { name: "Agent".into(), input: json!({"prompt": "Fix CI."}), actions: Vec::new() };
    assert_eq!(project.request_tool_call(task).decision, Decision::Deny);
}

#[test]
fn path_trigger_matches_file_tools_and_shell_commands() {
    let mut project = create_project();
    assert_eq!(project.request_tool_call(ToolCall::write("db/seeds/1.sql", "")).decision, Decision::Pass);
    assert_eq!(project.request_tool_call(ToolCall::write("db/migrations/1.sql", "")).rules, ["tier2.schema"]);
    assert!(!project.allows_command("cd db && echo x > migrations/2.sql"));
}

#[test]
fn path_trigger_matches_expanded_wildcards() {
    let mut project = create_project();
    project.host.put("/shop/db/migrations/1.sql", "");
    project.host.put("/shop/db/seeds/1.csv", "");
    assert!(project.allows_command("sed -i s/a/b/ db/*/*.csv"));
    assert_eq!(project.request_command("sed -i s/a/b/ db/*/*.sql").rules, ["tier2.schema"]);
}

#[test]
fn missing_rule_file_does_not_block_and_is_reported_once() {
    let mut project = create_project();
    let verdict = project.request_command("echo lost");
    assert_eq!(verdict.decision, Decision::Pass);
    assert_contains_all(&verdict.notice, &["docs/lost.md"]);
    assert_eq!(project.request_command("echo lost").notice, "");
}

#[test]
fn triggers_match_whole_words_and_inflections() {
    let cases: [(&str, &[&str], &[&str]); 10] = [
        ("test", &["tests/", "test_cart.py", "testing", "a.test.js"], &["latest", "testimony", "contest"]),
        ("ci", &["fix ci", ".github/ci.yml"], &["special", "cider", "cing"]),
        ("release", &["releasing", "released", "releases"], &["releas", "prerelease"]),
        ("query", &["queries", "querying"], &["quer", "jquery"]),
        ("migrat", &["migrate", "migrations", "migrating"], &["emigrate"]),
        ("migrate", &["migrations", "migrating"], &["migrant"]),
        ("ship", &["shipping", "ships"], &["shipyard"]),
        ("pull request", &["open pull requests", "pull_request"], &["pull the request"]),
        (".env", &["cat app.env", ".env.local"], &["env", ".environment"]),
        ("部署", &["请部署到生产"], &["部门"]),
    ];
    for (trigger, matching, non_matching) in cases {
        let config = format!("tiers: {{tier2: [{{name: a, source: a.md, triggers: ['{trigger}']}}]}}");
        let index = Policy::parse(&config).unwrap().tier2;
        for text in matching {
            assert!(contains_trigger(text, trigger) && index.find_candidates(text).len() == 1, "{trigger} in {text}");
        }
        non_matching.iter().for_each(|text| assert!(!contains_trigger(text, trigger), "{trigger} in {text}"));
    }
}

#[test]
fn shell_syntax_does_not_trigger() {
    let config = "gates: {tier2_keyword_scan: true}\ntiers: {tier2: [{name: a, source: a.md, triggers: [CI, test]}]}";
    let mut project = TestProject::with_config(config, &[("a.md", "Rules.\n")]).with_started_session();
    for command in [
        "git log --format=%ci",
        "grep -ci todo a.rs",
        "test -d src",
        "ls && test ! -f a",
        "if test \"$A\" = b; then ls; fi",
    ] {
        assert!(project.allows_command(command), "{command}");
    }
    for command in ["cargo test -p shop", "test -d src && npm test", "jest --ci", "cat ci.yml", "./test -v"] {
        assert!(!project.allows_command(command), "{command}");
    }
}
