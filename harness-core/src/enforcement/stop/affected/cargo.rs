//! Selects the packages of a Cargo workspace.

use serde::Deserialize;

use super::graph::{Impact, Package, find_affected_packages};
use super::{run_query, to_relative_directory};
use crate::host::project::Project;
use crate::util::path;

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Manifest>,
}

#[derive(Deserialize)]
struct Manifest {
    name: String,
    manifest_path: String,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    kind: Option<String>,
}

pub(super) fn select_packages(
    project: Project<'_>,
    command_words: &[String],
    changed_files: &[String],
) -> Option<Vec<String>> {
    let json = run_query(project, &["cargo", "metadata", "--no-deps", "--offline", "--format-version=1"])?;
    let metadata: Metadata = serde_json::from_str(&json).ok()?;
    let to_package = |manifest: Manifest| {
        let directory = to_relative_directory(project, path::parent(&path::normalize(&manifest.manifest_path))?)?;
        let mut package = Package { name: manifest.name, directory, ..Package::default() };
        // Matching by name also covers a registry dependency that `[patch]` redirects to a member.
        for Dependency { name, kind } in manifest.dependencies {
            let is_dev = kind.as_deref() == Some("dev");
            if is_dev { &mut package.test_dependencies } else { &mut package.dependencies }.push(name);
        }
        Some(package)
    };
    let packages: Vec<_> = metadata.packages.into_iter().map(to_package).collect::<Option<_>>()?;
    let affected = find_affected_packages(&packages, changed_files, |package, file| {
        let top_directory = file.split('/').next().unwrap_or_default();
        let is_test = ["tests", "benches", "examples"].contains(&top_directory);
        let is_source = file.ends_with(".rs");
        // The root package's directory also holds the lock file, the workspace's settings and shared data.
        if package.directory.is_empty() && !(is_source && (is_test || top_directory == "src")) {
            Impact::Workspace
        } else if is_test && is_source {
            Impact::OwnTests
        } else {
            Impact::Dependents
        }
    })?;
    // Cargo resolves features for the selected packages only, so a new selection can rebuild dependencies. For most of
    // the workspace, that costs more than the other packages' tests.
    if affected.len() * 2 > packages.len() {
        return None;
    }
    // `--exclude` requires `--workspace`, which overrides `-p`.
    let selects_workspace =
        |word: &String| ["--workspace", "--all"].contains(&word.as_str()) || word.starts_with("--exclude");
    if command_words.iter().take_while(|word| *word != "--").any(selects_workspace) {
        let others = packages.iter().filter(|package| affected.iter().all(|other| other.name != package.name));
        let has_workspace_option = command_words.iter().any(|word| word == "--workspace");
        let exclusions = others.map(|package| format!("--exclude={}", package.name));
        return Some((!has_workspace_option).then(|| "--workspace".into()).into_iter().chain(exclusions).collect());
    }
    let lock_file = project.read_text("Cargo.lock").unwrap_or_default();
    Some(affected.into_iter().flat_map(|package| ["-p".into(), to_package_spec(&package.name, &lock_file)]).collect())
}

/// Cargo rejects a name that a dependency from a registry also has. A glob such as `car[t]` matches only members.
fn to_package_spec(name: &str, lock_file: &str) -> String {
    let is_ambiguous = lock_file.matches(&format!("name = \"{name}\"")).count() > 1;
    let mut characters = name.chars();
    match characters.next_back() {
        Some(last) if is_ambiguous => format!("{}[{last}]", characters.as_str()),
        _ => name.into(),
    }
}
