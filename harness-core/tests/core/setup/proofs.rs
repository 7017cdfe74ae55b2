use harness_core::internal::setup::{self, InitRequest};

use crate::support::TestProject;

#[test]
fn detected_test_runner_becomes_proof() {
    let jest = ("package.json", r#"{"scripts": {"test": "jest"}}"#);
    let cases: [(&[_], _, _); 9] = [
        (&[("Cargo.toml", "")], "cargo test", "src/cart.rs"),
        (&[("go.mod", "")], "go test ./...", "main.go"),
        (&[("mvnw", ""), ("pom.xml", "")], "./mvnw -q test", "src/main/A.java"),
        (&[jest], "CI=1 npm test", "src/cart.tsx"),
        (&[jest, ("pnpm-lock.yaml", "")], "CI=1 pnpm test", "package.json"),
        (&[("pyproject.toml", "[tool.pytest]"), ("uv.lock", "")], "uv run python -m pytest -q", "cart.py"),
        (&[("tests/test_a.py", "def test_a(): ...")], "python3 -m pytest -q", "a/b.py"),
        (&[("tests/test_a.py", "class A(TestCase): ...")], "python3 -m unittest discover -s tests", "a.py"),
        (&[("Cargo.toml", ""), ("Makefile", "test:\n")], "cargo test", "Cargo.toml"),
    ];
    for (files, command, source) in cases {
        let project = TestProject::new(files);
        assert!(project.run_init(0).notes.concat().contains(command), "the user is told what was chosen");
        let [proof] = &project.load_config().stop.proof[..] else { panic!("{files:?}") };
        assert_eq!(proof.command.trim_start_matches(r#"PATH="$PWD/.venv/bin:$PATH" "#), command);
        assert!(proof.covers_file(source) && proof.covers_file("data/rates.json"), "{files:?}");
        assert!(!proof.covers_file("README.md") && !proof.covers_file("docs/logo.png"), "{files:?}");
        assert!(project.read_hooks()["Stop"][0]["hooks"][0]["timeout"].as_u64() > Some(proof.timeout));
    }
}

#[test]
fn markdown_test_data_is_not_documentation() {
    for (file, is_covered) in [("tests/fixtures/list.md", true), ("tests/README.md", false)] {
        let project = TestProject::new(&[("Cargo.toml", ""), (file, "")]);
        let [proof] = &setup::detect_proofs(project.as_project())[..] else { panic!("{file}") };
        assert_eq!(proof.covers_file(file), is_covered, "{file}");
        assert!(!proof.covers_file("CONTRIBUTING.md") && !proof.covers_file("cart/README.md"), "{file}");
    }
}

#[test]
fn project_without_tests_gets_no_proof() {
    let project = TestProject::new(&[(
        "package.json",
        r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#,
    )]);
    assert!(project.run_init(0).notes.concat().contains("no tests were found"));
    assert_eq!(project.load_config().stop.proof, []);
}

#[test]
fn node_modules_check_is_added_only_with_dependencies() {
    for (package, checked) in [(r#"{"devDependencies": {"uvu": "1"}}"#, true), ("{}", false)] {
        let project = TestProject::new(&[("package.json", package)]);
        project.run_init(0);
        assert_eq!(project.load_config().checks.iter().any(|check| check.command.contains("node_modules")), checked);
    }
}

#[test]
fn proof_can_be_overridden_or_disabled() {
    for (choice, expected) in [("make: \"a\" # b", vec!["make: \"a\" # b"]), ("", vec![])] {
        let project = TestProject::new(&[("Cargo.toml", "")]);
        setup::init(project.as_project(), &InitRequest { proof: Some(choice.into()), ..InitRequest::default() })
            .unwrap();
        assert_eq!(project.load_config().stop.proof.iter().map(|proof| &proof.command).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn proof_is_only_suggested_for_existing_config() {
    let project = TestProject::new(&[("Makefile", "test: build\n"), ("startup-config.yaml", "checks: []\n")]);
    assert!(project.run_init(0).notes[0].contains("command: \"make test\""));
    assert_eq!(project.load_config().stop.proof, []);
}

fn detect_commands(files: &[(&str, &str)], extra_file_pattern: Option<&str>) -> Vec<String> {
    let project = TestProject::new(files);
    if let Some(pattern) = extra_file_pattern {
        (0..101).for_each(|index| project.write_file(&pattern.replace('*', &index.to_string()), ""));
    }
    setup::detect_proofs(project.as_project()).into_iter().map(|proof| proof.command).collect()
}

#[test]
fn command_from_instruction_file_or_ci_is_preferred() {
    let ci = ".github/workflows/ci.yml";
    let cases: [(&[_], _); 8] = [
        (&[("AGENTS.md", "Don't run `cargo test --release`. Run `cargo nextest run`.")], "cargo nextest run"),
        (
            &[("AGENTS.md", "\u{feff}```sh\r\ncargo test -p cart\r\ncargo test --locked # all\r\n```")],
            "cargo test --locked",
        ),
        (&[("CLAUDE.md", "Run `make test`."), ("Makefile", "test:")], "make test"),
        (&[("CLAUDE.md", "Run `make test`.")], "cargo test"),
        (&[("CLAUDE.md", "Run `cargo test NAME`, `cargo test $(id)` or `cd cart && cargo test -q`.")], "cargo test"),
        (
            &[(ci, "- run: |\n    cargo nextest run \\\n --profile ci --all-features")],
            "cargo nextest run --all-features",
        ),
        (&[(ci, "- name: cargo test --locked")], "cargo test"),
        (&[(ci, "- run: cargo nextest run"), ("AGENTS.md", "`cargo test -q`")], "cargo test -q"),
    ];
    for (files, expected) in cases {
        assert_eq!(detect_commands(&[files, &[("Cargo.toml", "")]].concat(), None), [expected], "{files:?}");
    }
}

#[test]
fn workspace_runs_affected_packages() {
    let pnpm = [
        ("pnpm-lock.yaml", ""),
        ("pnpm-workspace.yaml", "packages: [packages/*]"),
        ("packages/a/package.json", r#"{"name": "a", "scripts": {"test": "vitest"}}"#),
        ("packages/b/package.json", r#"{"name": "b", "scripts": {"test": "vitest"}}"#),
    ];
    let scripts = [
        ("pnpm -r test", "CI=1 pnpm {affected} test"),
        ("turbo run test --filter=a", "CI=1 pnpm exec turbo run test {affected} '--filter=!b'"),
        ("nx run-many -t test", "CI=1 pnpm exec nx {affected} -t test"),
        ("TZ=UTC vitest run --silent", "CI=1 TZ=UTC pnpm exec vitest {affected} --silent"),
        ("tsc && mocha", "CI=1 pnpm test"),
        ("tsc -b && vitest --run", "CI=1 pnpm exec tsc -b && CI=1 pnpm exec vitest {affected}"),
        ("cd e2e && vitest", "CI=1 pnpm test"),
        ("pnpm lint && pnpm run test:ci", "CI=1 pnpm lint && CI=1 pnpm exec nx {affected} --targets=test:lib"),
        ("pnpm build && pnpm -r run test:unit", "CI=1 pnpm build && CI=1 pnpm {affected} run test:unit"),
        ("pnpm lint && pnpm mocha", "CI=1 pnpm test"),
        ("pnpm test", "CI=1 pnpm test"),
        ("pnpm --filter ./packages/a test", "CI=1 pnpm {affected} '--filter=!b' '--filter=!{.}' test"),
        ("turbo run build test --filter './packages/*'", "CI=1 pnpm exec turbo run build {affected} test"),
        ("turbo run test --filter=a...", "CI=1 pnpm test"),
        ("nx run-many -t test -p a", "CI=1 pnpm test"),
    ];
    for (script, expected) in scripts {
        let manifest = format!(
            r#"{{"scripts": {{"test": "{script}", "test:ci": "nx affected --base main --targets=test:lib"}}}}"#
        );
        assert_eq!(detect_commands(&[&pnpm[..], &[("package.json", &manifest)]].concat(), None), [expected]);
    }
    let with_pretest = r#"{"scripts": {"pretest": "tsc", "test": "pnpm -r test"}}"#;
    let cases: [(&[_], _); 10] = [
        (&[&pnpm[..], &[("package.json", with_pretest)]].concat(), "CI=1 pnpm pretest && CI=1 pnpm {affected} test"),
        (
            &[("package.json", "{}"), ("nx.json", r#"{"targetDefaults": {"test": {}}}"#)],
            "CI=1 npx --no-install nx {affected} -t test",
        ),
        (
            &[("package.json", "{}"), ("turbo.json", r#"{"tasks": {"test": {}}}"#)],
            "CI=1 npx --no-install turbo run test {affected}",
        ),
        (&[("settings.gradle.kts", "include(\"a\")"), ("build.gradle.kts", "")], "gradle {affected}"),
        (&[("pom.xml", "<build><module>a</module></build>")], "mvn -q test"),
        (
            &[("Cargo.toml", "[workspace]\nmembers = ['a']"), ("AGENTS.md", "`cargo test --workspace --exclude gpu`")],
            "cargo test --exclude gpu {affected}",
        ),
        (&[&pnpm[..], &[("package.json", "{}")]].concat(), "CI=1 pnpm {affected} test"),
        (
            &[("Cargo.toml", "[workspace]\nmembers = ['a']"), ("AGENTS.md", "`cargo test --workspace`")],
            "cargo test {affected}",
        ),
        (&[("gradlew", ""), ("settings.gradle", "include 'a'")], "./gradlew {affected}"),
        (&[("pom.xml", "<module>a</module>")], "mvn -q test {affected}"),
    ];
    for (files, expected) in cases {
        assert_eq!(detect_commands(files, None), [expected]);
    }
}

#[test]
fn suite_of_over_100_files_runs_affected_tests() {
    let wrapper =
        r#"{"scripts": {"test": "node t.js --watch", "test-ci": "node t.js"}, "devDependencies": {"jest": "1"}}"#;
    let cases: [(&[_], _, _, _); 5] = [
        (
            &[
                ("pytest.ini", "[pytest]"),
                ("src/a.py", ""),
                ("unit/a.py", ""),
                ("AGENTS.md", "`uv run pytest --cov src unit`"),
            ],
            "unit/test_*.py",
            "uv run pytest --cov src unit",
            "uv run pytest --cov src -o 'testpaths=unit' {affected}",
        ),
        (&[("go.mod", "")], "a/n*_test.go", "go test ./...", "go test {affected}"),
        (
            &[("package.json", r#"{"scripts": {"test": "jest"}}"#)],
            "*.test.js",
            "CI=1 npm test",
            "CI=1 npx --no-install jest {affected}",
        ),
        (
            &[("package.json", wrapper), ("AGENTS.md", "`npm test` or `npm run test-ci <file>`")],
            "*.spec.tsx",
            "CI=1 npm run test-ci",
            "CI=1 npm run test-ci -- {affected:jest}",
        ),
        (
            &[("pytest.ini", "[pytest]"), ("AGENTS.md", "`.venv/bin/pytest -n 3 tests/test_a.py`")],
            "tests/test_*.py",
            ".venv/bin/pytest -n 3",
            ".venv/bin/pytest -n 3 {affected}",
        ),
    ];
    for (files, pattern, small_suite_command, large_suite_command) in cases {
        assert_eq!(detect_commands(files, None), [small_suite_command]);
        assert_eq!(detect_commands(files, Some(pattern)), [large_suite_command]);
    }
}
