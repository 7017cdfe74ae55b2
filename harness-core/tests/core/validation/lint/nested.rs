//! Routers in subdirectories, routers that are not loaded, and quoted links.

use super::{assert_findings, lint_files};

fn build_lines(line_count: usize) -> String {
    format!("{}\n", "x".repeat(999)).repeat(line_count)
}

#[test]
fn codex_size_limit_applies_to_the_routers_along_a_path() {
    let (root, small, large) = (build_lines(30), build_lines(2), build_lines(5));
    let files =
        [("AGENTS.md", &*root), ("api/AGENTS.md", &large), ("api/v1/AGENTS.md", &small), ("web/AGENTS.md", &small)];
    assert_findings(&lint_files("", &files), &["router-size api/AGENTS.md:3|above it 30000|starts in `api`"]);
    let raised = (".codex/config.toml", "project_doc_max_bytes = 65536");
    assert_findings(&lint_files("", &[&files[..], &[raised]].concat()), &[]);
    assert_findings(&lint_files("", &[("CLAUDE.md", &root), ("api/CLAUDE.md", &large)]), &[]);
}

#[test]
fn override_is_reported_and_checked_as_a_router() {
    let files =
        [("AGENTS.md", &*build_lines(30)), ("AGENTS.override.md", "[a](gone.md)"), ("api/AGENTS.md", &build_lines(5))];
    let expected = ["router-override AGENTS.override.md|instead of `AGENTS.md`", "router-link AGENTS.override.md:1"];
    assert_findings(&lint_files("", &files), &expected);
    assert_findings(&lint_files("", &[("api/AGENTS.override.md", "Test first.")]), &[]);
}

#[test]
fn router_name_in_another_case_is_reported() {
    let findings = lint_files("", &[("Claude.md", ""), ("agents.md", ""), ("api/CLAUDE.MD", "")]);
    assert_findings(
        &findings,
        &["router-name Claude.md|`CLAUDE.md`", "router-name agents.md", "router-name api/CLAUDE.MD"],
    );
    let pages = [("CLAUDE.md", ""), ("claude.md", ""), ("docs/Agents.md", ""), ("providers/gemini.md", "")];
    assert_findings(&lint_files("", &pages), &[]);
}

#[test]
fn nested_router_references_resolve_from_its_directory() {
    let router = "[a](src/main.rs) [b](README.md) `src/main.rs`\n\n[c](gone.md)\n\n`src/gone.rs`";
    let files = [("api/CLAUDE.md", router), ("api/src/main.rs", ""), ("README.md", "")];
    let config = "lint: {router: {max_lines: 1, required_sections: [Startup]}}";
    assert_findings(&lint_files(config, &files), &["router-link api/CLAUDE.md:3", "router-link api/CLAUDE.md:5"]);
    for file in ["tests/fixtures/app/AGENTS.md", "templates/app/AGENTS.md", ".cache/AGENTS.md", "kit/react/AGENTS.md"] {
        assert_findings(&lint_files("", &[(file, router), ("kit/react/SKILL.md", "")]), &[]);
    }
}

#[test]
fn link_in_a_quoted_template_passes_and_link_in_a_callout_fails() {
    for template in ["> Thanks!\n> See [the guide](gone.md).", "Reply \"see [the guide](gone.md)\"."] {
        assert_findings(&lint_files("", &[("AGENTS.md", template)]), &[]);
    }
    for text in
        ["> [!NOTE]\n> [a](gone.md)", "> **Read** [a](gone.md)", "> Thanks!\n\nSay \"no\" and `\"` [a](gone.md)"]
    {
        assert_findings(&lint_files("", &[("AGENTS.md", text)]), &["router-link"]);
    }
}

#[test]
fn relative_hook_path_passes_only_at_launch() {
    let lint_hook = |file: &str, matcher: &str| {
        let handler = r#"{"type": "command", "command": "./setup.sh"}"#;
        let settings =
            format!(r#"{{"hooks": {{"SessionStart": [{{"matcher": "{matcher}", "hooks": [{handler}]}}]}}}}"#);
        lint_files("", &[(file, &settings), ("setup.sh", "#!/bin/sh")])
    };
    assert_findings(&lint_hook(".claude/settings.json", "startup"), &[]);
    for (file, matcher) in
        [(".claude/settings.json", "startup|compact"), (".claude/settings.json", ""), (".codex/hooks.json", "startup")]
    {
        assert_findings(&lint_hook(file, matcher), &["hook-relative-path"]);
    }
}

#[test]
fn path_that_may_be_a_placeholder_does_not_fail() {
    let router = "`i18n/vYYYY_MM_DD.json`\n\n`i18n/namespace.json`\n\n`i18n/cart.json`";
    let findings = lint_files("", &[("AGENTS.md", router), ("i18n/home.json", "")]);
    assert_findings(&findings, &["router-link AGENTS.md:5", "router-path AGENTS.md:3"]);
}

#[test]
fn published_skill_may_link_to_a_file_of_the_project_that_installs_it() {
    let skill = "---\nname: pr\ndescription: Opens one.\n---\n[Template](.github/pull_request_template.md)";
    assert_findings(&lint_files("", &[("skills/pr/SKILL.md", skill)]), &[]);
    assert_findings(&lint_files("", &[(".claude/skills/pr/SKILL.md", skill)]), &["skill-link"]);
}
