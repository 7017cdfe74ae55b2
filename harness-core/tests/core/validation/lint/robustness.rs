use harness_core::config::Config;
use harness_core::lint::{ExtraRule, LintRequest, Rule, format_rule_reference, lint};
use harness_core::report::Finding;
use proptest::prelude::*;
use proptest::test_runner::{Config as Runs, RngSeed};

use super::{assert_findings, create_project, format_findings, lint_files, run_lint};

#[test]
fn rules_sections_and_files_can_be_disabled() {
    let files = [("CLAUDE.md", "[a](gone.md)"), (".claude/skills/a/SKILL.md", "")];
    assert_findings(&lint_files("lint: {off: [router-link]}", &files), &["skill-frontmatter"]);
    assert_findings(&lint_files("lint: {off: [skills]}", &files), &["router-link"]);
    assert_findings(&lint_files("lint: {exclude: [.claude/skills/a]}", &files), &["router-link"]);
}

#[test]
fn extra_rule_behaves_like_built_in_rule() {
    let rule = Rule::new("mirror", "mirror-stale", "Copies decay.", "run sync");
    let extra = [ExtraRule { rule, check: |_, _| Ok(Some(vec![Finding::new("it is stale")])) }];
    let project = create_project("/shop", &[]);
    let run = |off: &str| {
        let request = LintRequest { only: vec!["mirror".into()], off: vec![off.into()], ..Default::default() };
        lint(project.as_project(), &Config::default(), &request, &extra).map(|report| format_findings(&report))
    };
    assert_eq!(run("hooks").unwrap(), ["mirror-stale it is stale; run sync"]);
    assert!(run("mirror-stale").unwrap().is_empty());
    assert!(run("mirror-stal").unwrap_err().to_string().contains("did you mean `mirror-stale`"));
    assert!(format_rule_reference(&extra).contains("| `mirror-stale` | fail | Copies decay. | run sync |"));
}

#[test]
fn input_exceeding_limits_is_reported() {
    assert_findings(&lint_files("", &[("CLAUDE.md", &" ".repeat((8 << 20) + 1))]), &["limit of 8 MiB"]);
    assert_findings(&lint_files("", &[(".mcp.json", &"[".repeat(100_000))]), &["settings-parse"]);
}

proptest! {
    #![proptest_config(Runs { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Runs::default() })]

    #[test]
    fn fix_is_idempotent(text in "(---\n|name: |description: |tools: |\n|\r\n|é|a|: |\t|\\[|\\]\\(|\\)|`|@|/|%|\\.md|make |\"|\u{feff}){0,30}") {
        let hooks = serde_json::json!({"hooks": {"PreToolUse": [{"matcher": text, "hooks": [{"type": "command", "command": text}]}]}});
        let skill = format!("---\n{text}\n---\n{text}");
        let files = [
            ("CLAUDE.md", &*text), ("Makefile", &text), (".mcp.json", &text), (".claude/settings.json", &hooks.to_string()),
            (".claude/skills/a/SKILL.md", &skill), (".claude/agents/a.md", &text),
        ];
        let project = create_project("/shop", &files);
        let after_fixing = format_findings(&run_lint(&project, "", true));
        prop_assert_eq!(after_fixing, format_findings(&run_lint(&project, "", true)));
    }
}
