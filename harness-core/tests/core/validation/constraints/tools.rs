use harness_core::constraints::{NotRunnable, Tool};

#[test]
fn bare_commands_are_parsed_verbatim() {
    for line in [
        "cd web && make lint",
        "cargo fmt --check",
        "npm run review",
        "ruff check src",
        "true",
        "make hooks",
        "find / -name core",
        "exit 1",
        "./ci/size.sh",
        "house-style-check",
        "CI=1 pytest",
        "test -f LICENSE",
        "[ -f LICENSE ]",
        "! grep -rn 'to do' src",
        "file -b logo.png | grep -q PNG",
        "find . -name \"*.sh\" -exec bash -n {} +",
        "for f in $(ls *.sh); do head -3 \"$f\" | grep -q set || echo this is bad; done",
        "make a.out && (cd docs && make html)",
        "sort <in.txt >out.txt",
        "lint {files}",
    ] {
        assert_eq!(Tool::parse(line).map(|tool| tool.commands), Ok(vec![line.to_owned()]));
    }
}

#[test]
fn commands_are_extracted_from_surrounding_prose() {
    for (value, commands) in [
        ("`! grep  x\ny`", &["! grep  x y"][..]),
        ("`make check`; in CI via `ci.yml`", &["make check"]),
        ("`a.sh --staged`, run by `.githooks/pre-commit`", &["a.sh --staged"]),
        ("`a.sh` (see `b.md`) and\n`b.sh` (CI: `c.sh`)", &["a.sh", "b.sh"]),
        ("Run `make cov`", &["make cov"]),
        ("`` echo `date` ``", &["echo `date`"]),
        ("npx libyear (or the like)", &["npx libyear"]),
        ("make lint — also in CI", &["make lint"]),
        ("```sh\ncd web\nmake\n```", &["cd web\nmake"]),
    ] {
        assert_eq!(Tool::parse(value).unwrap().commands, commands, "{value}");
    }
    assert!(Tool::parse("`a` or `b`").unwrap().alternatives);
}

#[test]
fn prose_is_not_parsed_as_command() {
    for value in [
        "file age lookup",
        "file date check",
        "file date check on `audits/*.md`",
        "compare the two versions",
        "find unused exports",
        "test coverage",
        "make sure tests pass",
        "make lint; also runs in CI",
        "touch every changed file",
        "git history review",
        "grep for TODO in src/",
        "harness-enforcer",
        "harness-gc agent",
        "agent review",
        "human / agent review at PR time",
        "Coverage plugin (`make cov`)",
        "`SchemaParityTest` (JUnit), run by `./mvnw verify`",
        "`.gitignore` + secret scan",
        "GitHub branch protection — `enforce_admins: true`",
        "the reviewer's eye",
        "for now nothing",
        "vulnscan + Renovate",
        "eslint / prettier",
        "eslint commit hook (.hooks.yaml)",
        "husky hook",
    ] {
        assert!(matches!(Tool::parse(value), Err(NotRunnable::Prose(_))), "{value}: {:?}", Tool::parse(value));
    }
}

#[test]
fn placeholders_workflows_and_quoted_files_have_distinct_errors() {
    for value in [
        "",
        "-",
        "none",
        "None yet (a grep, perhaps)",
        "`none`",
        "TBD",
        "<your command>",
        "[the command]",
        "`ci/a.sh <PR base SHA>`",
    ] {
        assert!(matches!(Tool::parse(value), Err(NotRunnable::Placeholder(_))), "{value}");
    }
    for value in
        [".github/workflows/size.yml", ".github/workflows/a.yml (runs `mkdocs build`)", "- `a.yml`\n- `b.yaml`"]
    {
        assert!(matches!(Tool::parse(value), Err(NotRunnable::Workflow(_))), "{value}");
    }
    assert!(matches!(Tool::parse("`sh -c 'lint {files}'`"), Err(NotRunnable::QuotedFiles(_))));
    assert!(Tool::parse("`lint \"{files}\"`").unwrap().takes_files());
    assert!(!Tool::parse("`lint \"${files}\"`").unwrap().takes_files());
}
