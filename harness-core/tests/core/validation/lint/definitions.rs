//! Skills and subagents.

use super::{apply_fixes, assert_findings, lint_files};

const SKILL: &str = ".claude/skills/ship/SKILL.md";
const AGENT: &str = ".claude/agents/scout.md";

/// Input files and their expected findings.
type Case<'a> = (&'a [(&'a str, &'a str)], &'a [&'a str]);

fn format_definition(fields: &str) -> String {
    format!("---\n{fields}\n---\nSteps.\n")
}

#[test]
fn definitions_accepted_by_claude_code_pass() {
    for fields in [
        "name: ship\ndescription: Ships.\nversion: 2\nmetadata:\n\tby: [a, b]",
        "description: Use when: shipping\nargument-hint: [a] [b]",
        "name: 'ship'\ndescription: >\n  Ships\n  it.",
        "disable-model-invocation: true",
    ] {
        for text in [format_definition(fields), format!("\u{feff}{}", format_definition(fields).replace('\n', "\r\n"))]
        {
            assert_findings(&lint_files("", &[(SKILL, &text)]), &[]);
        }
    }
    for tools in
        ["Bash, Edit", "[Bash, Edit]", "\n  - Bash(git add:*, git commit:*)\n  - mcp__db__query", "Read Grep", "'*'"]
    {
        let text = format_definition(&format!(
            "name: scout\ndescription: Looks: closely.\ncolour: red\nmodel: my-gateway\ntools: {tools}"
        ));
        assert_findings(&lint_files("", &[(AGENT, &text), (".claude/agents/README.md", "# Agents")]), &[]);
    }
}

#[test]
fn invalid_skills_are_reported() {
    for (text, expected) in [
        ("# Ship\n".into(), "skill-frontmatter|no frontmatter"),
        ("---\nname: ship\n".into(), "skill-frontmatter|never closed"),
        (
            format_definition("name: ship\ndescription: \"Ships\" it"),
            "skill-frontmatter|SKILL.md:3|Claude Code cannot read",
        ),
        (format_definition("description: Ships.\nname: deploy"), "skill-name|SKILL.md:3"),
        (format_definition("name: ship"), "skill-description"),
        (format_definition("description: [a, b]"), "skill-description"),
        (format_definition(&format!("description: {}", "é".repeat(1025))), "skill-description|1025"),
        ("---\ndescription: Ships.\n---\n\n".into(), "skill-body"),
        (format_definition("description: Ships.") + "[form](forms/a.md)", "skill-link|SKILL.md:5"),
        (format_definition("description: Ships.") + "Read `references/api.md`.", "skill-link|references/api.md"),
    ] {
        assert_findings(&lint_files("", &[(SKILL, &text)]), &[expected]);
    }
    let about_skills = format_definition("description: Ships.")
        + "Keep SKILL.md short; detail goes to `references/api.md`. [a](wiki/page)";
    assert_findings(&lint_files("", &[(SKILL, &about_skills)]), &[]);
    let text =
        format_definition(&format!("description: {}", "é".repeat(1024))) + "[form](forms/a.md), `scripts/build.sh`";
    assert_findings(&lint_files("", &[(SKILL, &text), (".claude/skills/ship/forms/a.md", "")]), &[]);
}

#[test]
fn skill_directory_is_checked_against_agents_that_load_it() {
    let (colon, nameless) =
        (format_definition("name: ship\ndescription: Use when: shipping"), format_definition("description: Ships."));
    let with_bom = format!("\u{feff}{nameless}");
    let gemini = (".gemini/settings.json", "{}");
    let cases: [Case<'_>; 9] = [
        (&[(".github/skills/ship/SKILL.md", &colon)], &["Copilot CLI cannot read"]),
        (&[(".agents/skills/ship/SKILL.md", &colon), gemini], &[]),
        (&[(".agents/skills/ship/SKILL.md", &nameless)], &[]),
        (&[(".agents/skills/ship/SKILL.md", &nameless), gemini], &["Gemini CLI drops a skill with no `name`"]),
        (&[(".agents/skills/ship/SKILL.md", &with_bom)], &["Codex|byte-order mark"]),
        (&[(".agents/skills/ops/ship/SKILL.md", &nameless)], &[]),
        (&[(".claude/skills/ops/ship/SKILL.md", &nameless)], &["skill-place|nested directories"]),
        (&[(".claude/skills/ship/skill.md", &nameless)], &["skill-file|case"]),
        (
            &[(".claude/skills/ship.md", &nameless), (".claude/skills/README.md", "# Skills")],
            &["skill-place|no directory"],
        ),
    ];
    for (files, expected) in cases {
        assert_findings(&lint_files("", files), expected);
    }
}

#[test]
fn marketplace_plugins_are_checked() {
    let marketplace = (
        ".claude-plugin/marketplace.json",
        r#"{"name": "shop", "owner": {"name": "Ann"}, "plugins": [{"name": "ops", "source": "./ops"}]}"#,
    );
    let hooks =
        r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/gone.sh"}]}]}}"#;
    let files = [
        marketplace,
        ("ops/skills/ship/SKILL.md", "# Ship"),
        ("ops/hooks/hooks.json", hooks),
        ("other/skills/a/SKILL.md", ""),
    ];
    assert_findings(&lint_files("", &files), &["skill-frontmatter ops/skills", "hook-script|`ops/gone.sh`"]);
}

#[test]
fn invalid_subagents_are_reported() {
    for (fields, expected) in [
        ("description: Looks.", "agent-frontmatter|no `name`"),
        ("name: scout\ndescription: Looks.\n<example>\nuser: hi", "agent-frontmatter|cannot read"),
        ("name: scout", "agent-description"),
        ("name: scout\ndescription: Looks.\nmodel: sonet", "agent-model|scout.md:4|`sonnet`"),
        ("name: scout\ndescription: Looks.\ntools: Read, bash", "agent-tools|scout.md:4|did you mean `Bash`"),
    ] {
        assert_findings(&lint_files("", &[(AGENT, &format_definition(fields))]), &[expected]);
    }
    let text = format_definition("name: scout\ndescription: Looks.");
    assert_findings(&lint_files("", &[(AGENT, &text), (".claude/agents/sub/b.md", &text)]), &["only one is loaded"]);
}

#[test]
fn config_enables_additional_requirements() {
    let config = "lint:\n  prerequisites: [jq]\n  skills: {required: [ship, learn], description_prefix: Use when, min_body_lines: 2}\n  \
        agents: {models: {scout: haiku, qa: sonnet}, min_description: 10, require_memory: true}";
    let (skill, agent) =
        (format_definition("description: Ships."), format_definition("name: scout\ndescription: Looks.\nmodel: opus"));
    let expected = [
        "prerequisite|`jq`",
        "skill-required|`learn`",
        "skill-trigger",
        "skill-body|1 line",
        "agent-required|`qa`",
        "agent-description|6 characters",
        "agent-model|`opus`",
        "agent-memory|.claude/agent-memory/scout/MEMORY.md",
    ];
    assert_findings(&lint_files(config, &[(SKILL, &skill), (AGENT, &agent)]), &expected);

    let config = config.replace("jq", "").replace(", learn", "").replace(", qa: sonnet", "");
    let skill = format_definition("description: Use when shipping.") + "More.";
    let agent = format_definition("name: scout\ndescription: Looks closely.\nmodel: claude-haiku-4-5");
    let files = [(SKILL, &*skill), (AGENT, &agent), (".claude/agent-memory/scout/MEMORY.md", "")];
    assert_findings(&lint_files(&config, &files), &[]);
}

#[test]
fn fix_preserves_unrelated_content() {
    let text = "\u{feff}\r\n---\r\nname: ship\r\ndescription: Ships.\r\n---\r\nSteps.";
    assert_eq!(apply_fixes(&[(SKILL, text)]), "\u{feff}---\r\nname: ship\r\ndescription: Ships.\r\n---\r\nSteps.");
    let text = format_definition("description: Ships.");
    assert_eq!(apply_fixes(&[(".codex/skills/ship/SKILL.md", &format!("\u{feff}{text}"))]), text);
}

#[test]
fn fix_does_not_rename_skill() {
    let project = super::create_project("/shop", &[(SKILL, &format_definition("name: deploy\ndescription: Ships."))]);
    assert_findings(&super::format_findings(&super::run_lint(&project, "", true)), &["skill-name|`deploy`"]);
}

#[test]
fn plugin_subagent_does_not_require_description() {
    let files =
        [(".claude-plugin/plugin.json", r#"{"name": "ops"}"#), ("agents/scout.md", &format_definition("name: scout"))];
    assert_findings(&lint_files("", &files), &["agent-stray|is loaded"]);
    assert_findings(&lint_files("lint: {agents: {min_description: 5}}", &files), &["agent-description"]);
}

#[test]
fn codex_subagents_are_checked_in_role_files_and_config_tables() {
    let (role, config) = (".codex/agents/scout.toml", ".codex/config.toml");
    let complete_role = "name = 'scout'\ndescription = 'Looks.'\ndeveloper_instructions = 'Look.'\nmodel = 'mini'";
    let table =
        "[agents]\nmax_threads = 6\n[agents.scout]\ndescription = 'Looks.'\nconfig_file = './agents/scout.toml'";
    let cases: [Case<'_>; 9] = [
        (&[(role, &format!("\u{feff}{complete_role}"))], &[]),
        (&[(role, "model = 'mini'"), (config, table)], &[]),
        (&[(role, "model = 'mini'")], &["agent-frontmatter|needs both"]),
        (&[(role, &complete_role.replace("developer_", ""))], &["agent-frontmatter|needs both"]),
        (&[(role, &complete_role.replace("Looks.", " "))], &["agent-description|`scout`"]),
        (&[(role, "\nname =")], &["agent-frontmatter|scout.toml:2|TOML"]),
        (&[(role, complete_role), (".codex/agents/sub/b.toml", complete_role)], &["only one is loaded"]),
        (&[(config, table)], &["agent-frontmatter|does not exist"]),
        (&[(config, "[agents.scout]")], &["agent-description .codex/config.toml"]),
    ];
    for (files, expected) in cases {
        assert_findings(&lint_files("", files), expected);
    }
    for (model, expected) in [("mini", &[][..]), ("haiku", &[]), ("max", &["agent-model|`mini`"])] {
        let config = format!("lint: {{agents: {{models: {{scout: {model}}}}}}}");
        assert_findings(&lint_files(&config, &[(role, complete_role)]), expected);
    }
}
