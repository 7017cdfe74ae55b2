//! Selects JavaScript tests. Each runner computes the dependents itself, so this module only names what changed.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Runner;
use crate::formats::{json, yaml};
use crate::host::git;
use crate::host::project::Project;
use crate::util::command_line::to_file_argument;
use crate::util::{path, wildcard};

/// The extensions of the files that are in a runner's import graph.
pub(crate) const MODULE_EXTENSIONS: [&str; 10] =
    ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte"];

/// The pnpm option that excludes the root package.
pub(crate) const PNPM_ROOT_EXCLUSION: &str = "--filter=!{.}";

/// A member of a pnpm, npm or Yarn workspace.
pub(crate) struct WorkspacePackage {
    pub directory: String,
    pub manifest: Value,
}

impl WorkspacePackage {
    pub(crate) fn get_name(&self) -> Option<&str> {
        self.manifest.get("name")?.as_str()
    }
}

pub(crate) fn read_manifest(project: Project<'_>, directory: &str) -> Option<Value> {
    json::parse(&project.read(&path::join(directory, "package.json")).ok()?).ok()
}

/// Lists the members of the workspace at the project root, without the root package.
pub(crate) fn list_workspace_packages(project: Project<'_>) -> Option<Vec<WorkspacePackage>> {
    let patterns = match project.read_text("pnpm-workspace.yaml") {
        Ok(text) => yaml::parse::<Value>("pnpm-workspace.yaml", &text).ok()?.value,
        Err(_) => read_manifest(project, "")?.get("workspaces")?.clone(),
    };
    let patterns = patterns.get("packages").unwrap_or(&patterns).as_array()?.iter().filter_map(Value::as_str);
    let (excluded, included): (Vec<_>, Vec<_>) = patterns.partition(|pattern| pattern.starts_with('!'));
    let any_matches = |patterns: &[&str], manifest_path: &str| {
        let to_manifest_pattern = |pattern: &str| path::join(pattern.trim_start_matches('!'), "package.json");
        patterns.iter().any(|pattern| wildcard::is_match(&to_manifest_pattern(pattern), manifest_path))
    };
    let files = git::list_files(project).ok()?;
    let packages = files.iter().filter_map(|file| {
        let directory = file.strip_suffix("/package.json")?;
        let is_member = any_matches(&included, file) && !any_matches(&excluded, file);
        let manifest = is_member.then(|| read_manifest(project, directory))??;
        Some(WorkspacePackage { directory: directory.into(), manifest })
    });
    Some(packages.collect())
}

/// Returns Vitest or Jest if the root package depends on it.
pub(crate) fn find_installed_runner(project: Project<'_>) -> Option<Runner> {
    let manifest = read_manifest(project, "")?;
    [Runner::Vitest, Runner::Jest].into_iter().find(|runner| has_dependency(&manifest, runner.get_name()))
}

pub(crate) fn has_dependency(manifest: &Value, name: &str) -> bool {
    let sections = ["devDependencies", "dependencies", "optionalDependencies"];
    sections.iter().filter_map(|section| manifest.get(section)).any(|dependencies| dependencies.get(name).is_some())
}

pub(super) fn select_pnpm_filters(project: Project<'_>, changed_files: &[String]) -> Option<Vec<String>> {
    let packages = list_workspace_packages(project)?;
    let mut filters = select_filters(&packages, changed_files)?;
    // As a dependent, the root package would be selected, and its script runs the whole suite.
    let manifest = read_manifest(project, "").unwrap_or_default();
    let is_root_dependent =
        packages.iter().filter_map(WorkspacePackage::get_name).any(|name| has_dependency(&manifest, name));
    filters.extend(is_root_dependent.then(|| PNPM_ROOT_EXCLUSION.into()));
    Some(filters)
}

pub(super) fn select_turbo_filters(project: Project<'_>, changed_files: &[String]) -> Option<Vec<String>> {
    let mut filters = select_filters(&list_workspace_packages(project)?, changed_files)?;
    // A task of the root package can test any package, and no other filter selects it.
    let has_root_task = |file: &&str| project.read_text(file).is_ok_and(|text| text.contains("\"//#"));
    filters.extend(["turbo.json", "turbo.jsonc"].iter().any(has_root_task).then(|| "--filter=//".into()));
    Some(filters)
}

/// Returns a pnpm or Turborepo filter for each changed package and its dependents.
fn select_filters(packages: &[WorkspacePackage], changed_files: &[String]) -> Option<Vec<String>> {
    let build_filter = |file: &String| {
        let owners = packages.iter().filter(|package| path::strip_directory_prefix(&package.directory, file).is_some());
        let owner = owners.max_by_key(|package| package.directory.len())?;
        // After a rename, the dependents still refer to the package by its previous name.
        let is_manifest = path::strip_directory_prefix(&owner.directory, file) == Some("package.json");
        let selector = owner.get_name().map_or_else(|| format!("{{./{}}}", owner.directory), String::from);
        (!is_manifest).then(|| format!("--filter=...{selector}"))
    };
    Some(changed_files.iter().map(build_filter).collect::<Option<BTreeSet<_>>>()?.into_iter().collect())
}

pub(super) fn select_nx_files(project: Project<'_>, changed_files: &[String]) -> Option<Vec<String>> {
    let is_project = |directory: &str| {
        !directory.is_empty()
            && ["project.json", "package.json"].iter().any(|name| project.is_file(&path::join(directory, name)))
    };
    // Nx ignores a file that belongs to no project.
    let is_mappable = |file: &String| path::ancestors(file).skip(1).any(is_project) && !file.contains(',');
    changed_files
        .iter()
        .all(is_mappable)
        .then(|| vec!["affected".into(), format!("--files={}", changed_files.join(","))])
}

pub(super) fn select_vitest_files(project: Project<'_>, changed_files: &[String]) -> Option<Vec<String>> {
    let has_threshold = has_coverage_threshold(project, &["vitest.config.", "vite.config."], "thresholds");
    let options: &[_] =
        if has_threshold { &["related", "--run", "--coverage.enabled=false"] } else { &["related", "--run"] };
    select_related_files(project, options, changed_files)
}

pub(super) fn select_jest_files(project: Project<'_>, changed_files: &[String]) -> Option<Vec<String>> {
    let has_threshold = has_coverage_threshold(project, &["jest.config.", "package.json"], "coverageThreshold");
    let options: &[_] =
        if has_threshold { &["--coverage=false", "--findRelatedTests"] } else { &["--findRelatedTests"] };
    select_related_files(project, options, changed_files)
}

/// Whether a root file whose name starts with one of `name_prefixes` sets `key`. A part of the suite cannot reach the
/// coverage that is required of the whole.
fn has_coverage_threshold(project: Project<'_>, name_prefixes: &[&str], key: &str) -> bool {
    let entries = project.host.list(project.root).unwrap_or_default();
    let mut configs = entries.iter().filter(|entry| name_prefixes.iter().any(|prefix| entry.name.starts_with(prefix)));
    configs.any(|entry| project.read_text(&entry.name).is_ok_and(|text| text.contains(key)))
}

/// Returns `options` followed by `changed_files`, if all of them can be in the runner's import graph.
fn select_related_files(project: Project<'_>, options: &[&str], changed_files: &[String]) -> Option<Vec<String>> {
    let is_imported_module = |file: &String| {
        let lowercase_path = file.to_lowercase();
        let is_module = file.rsplit_once('.').is_some_and(|(_, extension)| MODULE_EXTENSIONS.contains(&extension));
        // The runner loads these files itself, or a test reads them as data.
        let is_implicit = [".config.", ".workspace.", "setup", "teardown", "__mocks__/", "fixture"]
            .iter()
            .any(|marker| lowercase_path.contains(marker));
        is_module && !is_implicit && !path::file_name(file).starts_with('.') && project.is_file(file)
    };
    let files = changed_files.iter().map(|file| to_file_argument(file));
    changed_files
        .iter()
        .all(is_imported_module)
        .then(|| options.iter().copied().map(String::from).chain(files).collect())
}
