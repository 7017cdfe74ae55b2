//! Plugins, marketplaces and slash commands. `tests/test_lint.py` compares the same cases with the real validator.

use serde_json::Value;

use super::{assert_findings, lint_files};

#[test]
fn nested_plugin_is_rejected_where_the_validator_rejects_it() {
    let cases: Value = serde_json::from_str(include_str!("plugin_cases.json")).unwrap();
    let to_text = |content: &Value| content.as_str().map_or_else(|| content.to_string(), String::from);
    for case in cases["cases"].as_array().unwrap() {
        let mut files = cases["base"].as_object().unwrap().clone();
        files.insert(to_text(&case[0]), case[1].clone());
        let files: Vec<_> =
            files.iter().map(|(name, content)| (format!("tools/ops/{name}"), to_text(content))).collect();
        let files: Vec<_> = files.iter().map(|(name, content)| (name.as_str(), content.as_str())).collect();
        let findings = lint_files("", &files);
        match case[2].as_str() {
            Some(expected) => assert!(findings.concat().contains(expected), "{case}: {findings:#?}"),
            None => assert!(findings.is_empty(), "{case}: {findings:#?}"),
        }
    }
}

#[test]
fn reserved_name_passes_in_a_marketplace_of_anthropic() {
    let marketplace = r#"{"name": "claude-code-plugins", "owner": {"name": "a"}, "plugins": [{"name": "claude-api", "source": "./api"}]}"#;
    let plugin = ("api/.claude-plugin/plugin.json", r#"{"name": "claude-api"}"#);
    assert_findings(&lint_files("", &[(".claude-plugin/marketplace.json", marketplace), plugin]), &[]);
    assert_findings(&lint_files("", &[plugin]), &["plugin-name|reserved"]);
    assert_findings(&lint_files("", &[("tests/bad/.claude-plugin/plugin.json", plugin.1)]), &[]);
}

#[test]
fn components_that_the_manifest_lists_are_checked() {
    let manifest = r#"{"name": "ops", "agents": "./team/a.md", "skills": "./more", "hooks": "./h.json"}"#;
    let files = [
        ("ops/.claude-plugin/plugin.json", manifest),
        ("ops/team/a.md", "---\ndescription: A.\ntools: Reed\n---\n"),
        ("ops/more/s/SKILL.md", "---\ndescription: S.\n---\n[a](gone.md)"),
        ("ops/h.json", r#"{"hooks": {"Stopp": []}}"#),
    ];
    assert_findings(
        &lint_files("", &files),
        &["skill-link ops/more/s", "agent-tools ops/team/a.md", "hook-event ops/h.json"],
    );
}

#[test]
fn skill_name_has_at_most_64_characters_and_may_have_a_namespace() {
    let lint_skill = |directory: &str, name: &str| {
        let skill = format!("---\nname: {name}\ndescription: Ships.\n---\nShip it.");
        lint_files("", &[(&format!(".claude/skills/{directory}/SKILL.md"), &skill)])
    };
    assert_findings(&lint_skill(&"a".repeat(65), &"a".repeat(65)), &["skill-name|over 64"]);
    assert_findings(&lint_skill(&"a".repeat(64), &"a".repeat(64)), &[]);
    assert_findings(&lint_skill("ship", "shop:ship"), &[]);
    assert_findings(&lint_skill("ship", "shop:send"), &["skill-name"]);
}
