use crate::support::TestProject;

const PRETTIER: &str = r#"{"devDependencies": {"prettier": "3"}, "scripts": {"lint": "eslint . && prettier -c src"}}"#;
const BLACK_EXCLUSIONS: &str =
    "[tool.black]\nextend-exclude = '''\n/(\n  gen  # generated\n  | vendor\n)/\n'''\nforce_exclude = '_pb2.py'";
const BIOME: (&str, &str) = ("package.json", r#"{"devDependencies": {"@biomejs/biome": "2"}}"#);

#[test]
fn init_configures_formatter_that_project_uses() {
    let cases: [(&[_], _); 8] = [
        (&[("package.json", PRETTIER)], "node_modules/.bin/prettier --write"),
        (&[BIOME, ("biome.json", "{}")], "node_modules/.bin/biome format --write"),
        (&[("pyproject.toml", "[tool.ruff.format]"), ("uv.lock", "name = \"ruff\"")], "uv run ruff format"),
        (&[(".pre-commit-config.yaml", "- id: ruff-format")], "$PATH\" ruff format --force-exclude {files}"),
        (&[("pyproject.toml", "[tool.black]")], "black {files}"),
        (
            &[("Cargo.toml", "edition = \"2024\""), ("Makefile", "\tcargo fmt")],
            "rustfmt --edition 2024 --config skip_children=true {files}",
        ),
        (&[("pyproject.toml", BLACK_EXCLUSIONS)], "black --force-exclude '(?x)/( gen | vendor )/|_pb2.py' {files}"),
        (&[("go.mod", "")], "gofmt -w {files}"),
    ];
    for (files, expected) in cases {
        let project = TestProject::new(files);
        assert!(project.run_init(0).notes.concat().contains(expected), "{files:?}");
        let [formatter] = &project.load_config().edits.fix[..] else { panic!("{files:?}") };
        assert!(formatter.command.contains(expected), "{formatter:?}");
        assert!(!formatter.paths.iter().any(|pattern| pattern.matches("README.md")), "{formatter:?}");
        assert!(!project.run_init(0).notes.concat().contains(expected), "{files:?}");
    }
}

#[test]
fn init_configures_no_formatter_without_evidence_of_use() {
    let cases: [&[_]; 4] = [
        &[("package.json", r#"{"dependencies": {"prettier": "3"}}"#)],
        &[BIOME, ("biome.json", r#"{"formatter": {"enabled": false}}"#)],
        &[("pyproject.toml", "[tool.ruff.lint]"), (".pre-commit-config.yaml", "# - id: ruff-format")],
        &[("Cargo.toml", "edition = \"2024\"")],
    ];
    for files in cases {
        let project = TestProject::new(files);
        project.run_init(0);
        assert_eq!(project.load_config().edits.fix, [], "{files:?}");
    }
}

#[test]
fn init_only_proposes_formatter_for_existing_config() {
    let project = TestProject::new(&[("package.json", PRETTIER), ("startup-config.yaml", "gates: {}\n")]);
    assert!(project.run_init(0).notes.concat().contains("edits:\n"));
    assert_eq!(project.load_config().edits.fix, []);
}
