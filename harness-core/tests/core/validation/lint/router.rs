use super::{assert_findings, create_project, format_findings, lint_files, run_lint};

#[test]
fn each_stale_reference_is_reported_with_line_number() {
    let router = "# Shop\nSee `src/old.rs`.\nRun `make deploy`.\n[guide](docs/gone.md)\n@rules/gone.md\n```sh\nnpm run biuld\n```\n";
    let files = [
        ("AGENTS.md", router),
        ("src/main.rs", ""),
        ("Makefile", "deploy := no\ntest:\n\tdeploy: x\n"),
        ("package.json", r#"{"scripts": {"build": "tsc"}}"#),
    ];
    let expected = [
        "router-import AGENTS.md:5",
        "router-link AGENTS.md:2|src/old.rs",
        "router-link AGENTS.md:4|docs/gone.md",
        "router-task AGENTS.md:3|`deploy`",
        "router-task AGENTS.md:7|`biuld`",
    ];
    assert_findings(&lint_files("", &files), &expected);
}

#[test]
fn missing_task_is_only_a_warning_without_any_build_file() {
    let router = ("CLAUDE.md", "Run `npm run lint`.");
    assert_findings(&lint_files("", &[router]), &["router-path CLAUDE.md:1|`lint`"]);
    assert_findings(&lint_files("", &[router, ("api/Cargo.toml", "")]), &["router-task CLAUDE.md:1|`lint`"]);
}

#[test]
fn valid_references_and_similar_text_pass() {
    let router = "Ask @alice about @types/node or a@b.md. `@gone.md` <!-- [x](gone.md) -->\n\n\
        [web](https://example.com/a.md) [top](#top) [spaced](docs/a%20b.md#part) [title](url) [issue](../../issues)\n\n\
        `cart/mod.rs` `src/<name>.rs` `src/*.rs` `example.com/a.html` `and/or` `src/cart/mod.rs:12`\n\n\
        Create `src/plan.rs` first.\n\n\
        `make -C web -j 4 bundle V=1` `make test-unit` `make lint` `npm run dev` `pnpm vitest` `make sure`\n\n\
        ```text\nmake believe\n[x](gone.md)\n```\n@~/.claude/mine.md";
    let files = [
        ("CLAUDE.md", router),
        ("docs/a b.md", ""),
        ("src/cart/mod.rs", ""),
        ("Makefile", "include more.mk\ntest-%:\n"),
        ("more.mk", "check \\\n lint: a\n"),
        ("web/Makefile", "bundle:\n"),
        ("web/package.json", "\u{feff}{\"scripts\": {\"dev\": \"vite\"}}"),
    ];
    assert_findings(&lint_files("", &files), &[]);
}

#[test]
fn imports_are_followed_once_and_contribute_headings() {
    let files = [("CLAUDE.md", "@AGENTS.md"), ("AGENTS.md", "## 1. **Startup** steps\n@CLAUDE.md\n[a](gone.md)")];
    let findings = lint_files("lint: {router: {required_sections: [startup]}}", &files);
    assert_findings(&findings, &["router-link AGENTS.md:3"]);
}

#[test]
fn limits_are_read_from_config() {
    let files = [("CLAUDE.md", "```\n# Startup\n```\n<!--\n# Startup\n-->\nTBD\n")];
    assert_findings(&lint_files("", &files), &[]);
    let config = "lint: {router: {max_lines: 6, required_sections: [Startup], forbidden: [TBD]}}";
    assert_findings(
        &lint_files(config, &files),
        &["router-lines|7 lines", "router-section", "router-forbidden CLAUDE.md:7"],
    );
    assert_findings(&lint_files("lint: {router: {max_lines: 7}}", &files), &[]);
}

#[test]
fn long_router_is_only_a_warning() {
    let report = run_lint(&create_project("/shop", &[("CLAUDE.md", &"rule\n".repeat(201))]), "", false);
    assert!(report.ok);
    assert_findings(&format_findings(&report), &["router-long"]);
}

#[test]
fn size_limit_is_agent_specific() {
    let text = format!("{}\n", "x".repeat(1023)).repeat(33);
    assert_findings(&lint_files("", &[("AGENTS.md", &text)]), &["router-size AGENTS.md:33|Codex drops"]);
    assert_findings(&lint_files("", &[("CLAUDE.md", &text)]), &[]);
    assert_findings(
        &lint_files("", &[("AGENTS.md", &text), (".codex/config.toml", "project_doc_max_bytes = 65_536")]),
        &[],
    );
}

#[test]
fn user_router_skips_project_specific_checks() {
    let files =
        [("CLAUDE.md", "Run `make test` and read `src/main.rs`.\n@gone.md"), ("agents/a.md", "---\nname: a\n---\n")];
    let findings = format_findings(&run_lint(&create_project("/home/dev/.claude", &files), "", false));
    assert_findings(&findings, &["router-import CLAUDE.md:2", "agent-description agents/a.md"]);
}
