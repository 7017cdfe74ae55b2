use harness_core::guards::{ExplainRequest, explain};
use harness_core::policy::Policy;
use harness_core::verdict::Decision;
use serde_json::{Value, json};

use super::CONFIG;
use crate::support::{TestProject, assert_contains_all};

const RULE: &str = "Use pnpm, never npm.";
const LESSONS: &str = ".harness/lessons.jsonl";
const TIERS: &str = "# Ours.
tiers:
  tier1:
    - {name: report, type: checks}
    - {name: core, source: rules/core.md}
  tier2:
    - {name: ship, source: rules/ship.md, triggers: [deploy]}
    - {name: stored, source: .harness/state/store/stored.md, triggers: [migrate]}
";

fn create_project() -> TestProject {
    TestProject::with_home(&[
        (CONFIG, TIERS),
        ("CLAUDE.md", "# Shop\n"),
        ("rules/core.md", "# Core\n\nNever use yarn. Run the *linter* before\nyou commit.\n"),
        ("rules/ship.md", "# Ship\n"),
        (".harness/state/store/stored.md", "Stored.\n"),
        (".claude/skills/release/SKILL.md", "---\nname: release\n---\nSteps.\n"),
    ])
}

fn evaluate_command(project: &TestProject, command: &str) -> Decision {
    let request = ExplainRequest { command: Some(command.into()), ..Default::default() };
    explain(&Policy::new(project.load_merged_config(), Vec::new()), project.as_project(), &request).unwrap().decision
}

#[test]
fn rule_is_written_to_narrowest_requested_scope() {
    for (scopes, file) in [
        (json!({"skill": "release", "tier2": "ship", "user": true}), ".claude/skills/release/SKILL.md"),
        (json!({"tier2": "ship", "project": true}), "rules/ship.md"),
        (json!({"project": true, "user": true}), "rules/core.md"),
        (json!({}), "rules/core.md"),
        (json!({"router": true}), "CLAUDE.md"),
        (json!({"user": true, "environment": true}), "~/.config/harness/personal-rules.md"),
        (json!({"environment": true}), "~/.config/harness/environment-notes.md"),
    ] {
        let project = create_project();
        assert_eq!(project.learn_rule(RULE, scopes).unwrap().file, file);
        assert!(project.read_file_or_empty(file).ends_with("## Learned rules\n\n- Use pnpm, never npm.\n"), "{file}");
        assert_eq!(project.read_file_or_empty(CONFIG), TIERS);
        let is_user_scope = file.starts_with('~');
        assert_eq!(project.read_file_or_empty(LESSONS).is_empty(), is_user_scope);
        let is_loaded = project
            .load_merged_config()
            .tiers
            .tier1
            .iter()
            .any(|entry| entry.source == project.as_project().path(file));
        assert_eq!(is_loaded, is_user_scope);
    }
}

#[test]
fn incident_details_are_redacted_and_stored_separately_from_rule() {
    let project = create_project();
    project.learn_rule(RULE, json!({"happened": "It ran\nDB_PASSWORD='dummy walrus' npm i"})).unwrap();
    let entry: Value = serde_json::from_str(&project.read_file_or_empty(LESSONS)).unwrap();
    assert_eq!(entry["happened"], "It ran DB_PASSWORD='[REDACTED]' npm i");
    assert_eq!((&entry["cause"], &entry["name"]), (&json!("Nobody said"), &json!("use-pnpm-never-npm")));
    assert!(!project.read_file_or_empty("rules/core.md").contains("Nobody said"));
}

#[test]
fn new_tier2_entry_requires_trigger_and_stored_entry_gets_separate_file() {
    let project = create_project();
    assert_contains_all(project.get_learn_error(RULE, json!({"tier2": "shp"})), &["the nearest is `ship`"]);
    assert_contains_all(project.get_learn_error(RULE, json!({"tier2": "ship", "triggers": ["x"]})), &["exists"]);
    let learned = project.learn_rule(RULE, json!({"tier2": "js", "triggers": ["npm"]})).unwrap();
    assert_contains_all(learned, &["no effect until `gates.tier2_keyword_scan`"]);
    for rule in ["Back up first.", "Lock the table."] {
        assert_eq!(project.learn_rule(rule, json!({"tier2": "stored"})).unwrap().file, "rules/stored-lessons.md");
    }
    let entries: Vec<_> = project
        .load_merged_config()
        .tiers
        .tier2
        .into_iter()
        .map(|entry| (entry.source, entry.triggers.concat()))
        .collect();
    assert_eq!(
        entries[2..],
        [("rules/js.md".into(), "npm".into()), ("rules/stored-lessons.md".into(), "migrate".into())]
    );
    assert_eq!(project.read_file_or_empty(".harness/state/store/stored.md"), "Stored.\n");
}

#[test]
fn duplicate_rule_is_rejected_but_negated_rule_is_accepted() {
    let project = create_project();
    for duplicate in ["never use Yarn", "Always run linter before you commit!"] {
        assert_contains_all(
            project.get_learn_error(duplicate, json!({"tier2": "ship"})),
            &["rules/core.md:3: this rule already exists"],
        );
    }
    for other in ["Use yarn.", "Run the linter.", "Never use yarn in CI.", "Pass -f.", "Pass -F."] {
        project.learn_rule(other, json!({})).unwrap();
    }
    project.learn_rule("Never use yarn.", json!({"user": true})).unwrap();
    project.learn_rule("Close each <!-- mark.", json!({})).unwrap();
    assert_contains_all(project.get_learn_error("Close each <!-- mark.", json!({})), &["already exists"]);
}

#[test]
fn rule_exceeding_router_or_tier1_limit_is_rejected() {
    let lines = |count: usize| "Line.\n".repeat(count);
    let project = create_project();
    for (file, scope, limit, expected_error) in [
        ("CLAUDE.md", json!({"router": true}), 200, "the router would have 201 lines, exceeding its limit of 200"),
        ("rules/core.md", json!({}), 1500, "tier 1 would have 1501 lines, which exceeds its limit of 1500"),
    ] {
        project.write_file(file, lines(limit - 4));
        project.learn_rule(&format!("Fill {file}."), scope.clone()).unwrap();
        let (full, lessons) = (project.read_file_or_empty(file), project.read_file_or_empty(LESSONS));
        assert_contains_all(project.get_learn_error(RULE, scope), &[expected_error]);
        assert_eq!((project.read_file_or_empty(file), project.read_file_or_empty(LESSONS)), (full, lessons));
    }
    assert_contains_all(project.get_learn_error(RULE, json!({"user": true})), &["tier 1 would have 1503 lines"]);
    project.learn_rule(RULE, json!({"tier2": "ship"})).unwrap();

    let project = TestProject::with_home(&[(CONFIG, "lint: {router: {max_lines: 4}}"), ("CLAUDE.md", "# Shop\n")]);
    assert_contains_all(project.get_learn_error(RULE, json!({})), &["its limit of 4"]);
    let project = TestProject::with_home(&[("AGENTS.md", &"x".repeat(32 << 10))]);
    assert_contains_all(project.get_learn_error(RULE, json!({})), &["bytes, exceeding Codex"]);
}

#[test]
fn guard_and_check_are_added_with_rule_without_running_commands() {
    let project = create_project();
    let enforced = json!({"name": "pnpm", "guard_command": ["npm install"], "check": "test ! -e package-lock.json"});
    let planned = project.learn_rule(RULE, super::merge_json(enforced.clone(), json!({"dry_run": true}))).unwrap();
    assert_eq!(
        (project.read_file_or_empty(CONFIG).as_str(), evaluate_command(&project, "npm install")),
        (TIERS, Decision::Pass)
    );

    assert_eq!(project.learn_rule(RULE, enforced).unwrap().changed, planned.changed);
    assert_eq!(
        [evaluate_command(&project, "npm install"), evaluate_command(&project, "pnpm install")],
        [Decision::Deny, Decision::Pass]
    );
    assert!(project.read_file_or_empty(CONFIG).starts_with(TIERS));
    let checks = harness_core::checks::read_audit_file(project.as_project(), "checks/audit-checks.yaml").unwrap().value;
    assert_eq!((checks[0].name.as_str(), checks[0].fail_message.as_deref()), ("pnpm", Some(RULE)));
    assert!(project.host.executed_commands().is_empty());

    assert_contains_all(
        project.get_learn_error("Other.", json!({"guard_command": ["npm install"]})),
        &["the guard `pnpm` exists"],
    );
    assert_contains_all(
        project.get_learn_error("Other.", json!({"check": "test ! -e package-lock.json"})),
        &["the check `pnpm` exists"],
    );
    assert_contains_all(project.get_learn_error("Other.", json!({"name": "pnpm"})), &["the lesson `pnpm` exists"]);
    assert!(!project.read_file_or_empty("rules/core.md").contains("Other"));
}

#[test]
fn user_guard_does_not_modify_project_config() {
    let project = create_project();
    project
        .learn_rule(
            "I publish by hand.",
            json!({"user": true, "guard_command": ["npm publish"], "guard_action": "ask"}),
        )
        .unwrap();
    assert_eq!(
        (project.read_file_or_empty(CONFIG).as_str(), evaluate_command(&project, "npm publish")),
        (TIERS, Decision::Ask)
    );
}

#[test]
fn violations_are_counted_by_name_or_text_including_manual_rules() {
    let project = create_project();
    let record_violation = |rule| project.learn_rule(rule, json!({"again": true})).unwrap();
    assert_eq!((record_violation("Never use yarn.").violations, record_violation("never use YARN").violations), (1, 2));
    assert_contains_all(record_violation("never-use-yarn"), &["harness learn --again never-use-yarn --guard-command"]);
    let guard = json!({"again": true, "happened": "", "guard_command": ["yarn"]});
    let guarded = project.learn_rule("never-use-yarn", guard).unwrap();
    assert_eq!(
        (guarded.violations, guarded.notes.len(), evaluate_command(&project, "yarn add x")),
        (3, 0, Decision::Deny)
    );

    project.write_file("rules/core.md", "Avoid yarn.\n");
    assert_contains_all(project.get_learn_error("never-use-yarn", json!({"again": true})), &["give its current text"]);
    assert_eq!(
        project.learn_rule("Avoid yarn.", json!({"again": true, "name": "never-use-yarn"})).unwrap().violations,
        4
    );
}

#[test]
fn invalid_request_is_rejected_with_help() {
    for (rule, extra_fields, expected_error) in [
        (" - ", json!({}), "`rule` is empty"),
        (&*"word ".repeat(200), json!({}), "exceeds the limit of 600"),
        (RULE, json!({"cause": " "}), "give `--happened` and `--cause`"),
        (RULE, json!({"again": true}), "no rule file contains"),
        (RULE, json!({"skill": "../x"}), "a name may contain only"),
        (RULE, json!({"skill": "absent"}), "there is no skill `absent`"),
        (RULE, json!({"check": "ls", "validator": "empty"}), "the nearest is `empty_output`"),
        (RULE, json!({"check": "DB_PASSWORD='dummy walrus' make"}), "contains a secret"),
        (RULE, json!({"guard_command": ["a && b"]}), "is not one command"),
        (RULE, json!({"guard_command": ["npm"], "guard_action": "allow"}), "cannot be `allow`"),
    ] {
        assert_contains_all(create_project().get_learn_error(rule, extra_fields), &[expected_error]);
    }
    assert_contains_all(
        TestProject::with_home(&[]).get_learn_error(RULE, json!({"guard_command": ["npm"]})),
        &["run `harness init` first"],
    );
    assert_contains_all(
        TestProject::with_home(&[(LESSONS, "\n<<<<<<< HEAD\n")]).get_learn_error(RULE, json!({})),
        &["lessons.jsonl:2: not valid JSON"],
    );
}
