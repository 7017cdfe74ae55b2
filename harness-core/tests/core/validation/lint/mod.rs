//! Lint on in-memory projects. Rules that require git are tested through the CLI.

mod definitions;
mod encodings;
mod hooks;
mod nested;
mod opencode;
mod plugins;
mod robustness;
mod router;

use harness_core::config::Config;
use harness_core::host::Host;
use harness_core::lint::{LintRequest, lint};
use harness_core::report::{Report, Status};

use crate::support::TestProject;

/// Creates a project at `root`. Files that start with `#!` are executable.
fn create_project(root: &'static str, files: &[(&str, &str)]) -> TestProject {
    let project = TestProject::with_root(root, files);
    project.host.set_env("HOME", "/home/dev");
    for (name, _) in files.iter().filter(|(_, content)| content.starts_with("#!")) {
        project.host.set_mode(&format!("{root}/{name}"), 0o755).unwrap();
    }
    project
}

fn run_lint(project: &TestProject, config: &str, fix: bool) -> Report {
    let config = Config::parse("startup-config.yaml", config).unwrap().value;
    let request = LintRequest { fix, off: vec!["repository".into(), "router-exists".into()], ..Default::default() };
    lint(project.as_project(), &config, &request, &[]).unwrap()
}

/// Formats each finding as `rule file:line: message`.
fn format_findings(report: &Report) -> Vec<String> {
    let results = report.results.iter().filter(|result| result.status != Status::Pass);
    results.flat_map(|result| result.findings.iter().map(|finding| format!("{} {finding}", result.name))).collect()
}

fn lint_files(config: &str, files: &[(&str, &str)]) -> Vec<String> {
    format_findings(&run_lint(&create_project("/shop", files), config, false))
}

/// Asserts that there is one finding per entry of `expected`, containing that entry's `|`-separated substrings.
#[track_caller]
fn assert_findings(findings: &[String], expected: &[&str]) {
    assert_eq!(findings.len(), expected.len(), "{findings:#?}");
    for (finding, parts) in findings.iter().zip(expected) {
        assert!(parts.split('|').all(|part| finding.contains(part)), "`{parts}` is not in {finding}");
    }
}

/// Runs `lint --fix`, asserts that no findings remain, and returns the content of the first of `files`.
#[track_caller]
fn apply_fixes(files: &[(&str, &str)]) -> String {
    let project = create_project("/shop", files);
    assert_findings(&format_findings(&run_lint(&project, "", true)), &[]);
    project.read_file(files[0].0)
}
