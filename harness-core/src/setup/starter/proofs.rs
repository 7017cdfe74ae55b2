//! Chooses the proofs of a new config.

use super::documented_commands::{DocumentedCommand, find_documented_commands};
use super::selective_commands::build_selective_command;
use super::toolchains::{Toolchain, detect_toolchains};
use crate::config::stop::Proof;
use crate::effects::is_word_in;
use crate::enforcement::stop::affected::node::MODULE_EXTENSIONS;
use crate::host::git;
use crate::host::project::Project;
use crate::setup::init::SetupChoices;
use crate::util::glob::{self, Glob};
use crate::util::path;

const PROOF_TIMEOUT_SECONDS: u64 = 600;
/// A suite with more test files runs only the tests that a change affects.
const MAX_WHOLE_SUITE_FILES: usize = 100;
const DOCUMENTATION_PATTERNS: [&str; 3] = ["*.{md,mdx,rst,adoc}", "./docs", "LICENSE*"];
/// For a project whose tests read files in a documentation format.
const NARROW_DOCUMENTATION_PATTERNS: [&str; 4] =
    ["./*.{md,mdx,rst,adoc}", "{README,CHANGELOG}.*", "./docs", "LICENSE*"];
const TEST_DIRECTORIES: &[&str] = &["test", "tests", "__tests__", "testdata", "fixtures", "__fixtures__", "snapshots"];

/// Returns a proof for each test runner that is detected in `project`.
pub fn detect_proofs(project: Project<'_>) -> Vec<Proof> {
    let files = git::list_files(project).unwrap_or_default();
    let documented_commands = find_documented_commands(project);
    let toolchains = detect_toolchains(project);
    let choose_command = |toolchain: &Toolchain| {
        let is_large = files.iter().filter(|file| is_test_file(toolchain.name, file)).count() > MAX_WHOLE_SUITE_FILES;
        let documented = documented_commands.iter().find(|documented| documented.toolchain == Some(toolchain.name));
        let command = documented.map(|documented| documented.render(toolchain)).or(toolchain.test_command.clone())?;
        let selective_command = build_selective_command(project, toolchain.name, &command, is_large);
        // A wrapper such as `make test` cannot select tests, and may run those of several toolchains.
        let wrapper = documented_commands
            .iter()
            .find(|documented| documented.toolchain.is_none_or(|name| name == toolchain.name))
            .filter(|documented| documented.toolchain.is_none() && selective_command.is_none());
        Some(match wrapper {
            Some(DocumentedCommand { command, .. }) => ("tests".to_owned(), command.clone()),
            None => (format!("{}-tests", toolchain.name), selective_command.unwrap_or(command)),
        })
    };
    let mut proofs = Vec::<Proof>::new();
    for (name, command) in toolchains.iter().filter_map(choose_command) {
        if proofs.iter().all(|proof| proof.name != name) {
            proofs.push(build_proof(&name, &command, &files));
        }
    }
    if proofs.is_empty() {
        let wrapper = documented_commands.iter().find(|documented| documented.toolchain.is_none());
        proofs.extend(wrapper.map(|wrapper| build_proof("tests", &wrapper.command, &files)));
    }
    exclude_other_language(&mut proofs);
    proofs
}

pub(super) fn select_proofs(project: Project<'_>, choices: &SetupChoices) -> Vec<Proof> {
    match choices.proof.as_deref().map(str::trim) {
        None => detect_proofs(project),
        Some("") => Vec::new(),
        Some(command) => vec![build_proof("tests", command, &git::list_files(project).unwrap_or_default())],
    }
}

fn build_proof(name: &str, command: &str, project_files: &[String]) -> Proof {
    let to_globs =
        |patterns: &[&str]| patterns.iter().filter_map(|pattern| Glob::new(*pattern).ok()).collect::<Vec<_>>();
    let (broad_globs, narrow_globs) = (to_globs(&DOCUMENTATION_PATTERNS), to_globs(&NARROW_DOCUMENTATION_PATTERNS));
    let has_documents_as_test_data = project_files.iter().any(|file| {
        file.split('/').any(|name| is_word_in(name, TEST_DIRECTORIES))
            && glob::any_matches(&broad_globs, file)
            && !glob::any_matches(&narrow_globs, file)
    });
    let exclude = if has_documents_as_test_data { narrow_globs } else { broad_globs };
    Proof { exclude, timeout: PROOF_TIMEOUT_SECONDS, ..Proof::new(name, command) }
}

/// A source file of one interpreted language cannot be mapped by the other's runner, so each change to it would run
/// that runner's whole suite. Its own proof covers it.
fn exclude_other_language(proofs: &mut [Proof]) {
    let node_sources = format!("*.{{{}}}", MODULE_EXTENSIONS.join(","));
    for (owner, pattern) in [("node-tests", node_sources.as_str()), ("python-tests", "*.py")] {
        if proofs.iter().any(|proof| proof.name == owner) {
            let others = proofs.iter_mut().filter(|proof| proof.name != owner && proof.command.contains("{affected"));
            others.for_each(|proof| proof.exclude.extend(Glob::new(pattern).ok()));
        }
    }
}

fn is_test_file(toolchain: &str, file: &str) -> bool {
    let Some((stem, extension)) = path::file_name(file).rsplit_once('.') else { return false };
    match toolchain {
        "python" => extension == "py" && (stem.starts_with("test_") || stem.ends_with("_test")),
        "go" => extension == "go" && stem.ends_with("_test"),
        "node" => {
            let is_in_test_directory = file.split('/').any(|name| name == "__tests__");
            MODULE_EXTENSIONS.contains(&extension)
                && (stem.ends_with(".test") || stem.ends_with(".spec") || is_in_test_directory)
        }
        _ => false,
    }
}
