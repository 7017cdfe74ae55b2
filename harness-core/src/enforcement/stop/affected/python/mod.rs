//! Selects pytest files by the import graph.

mod arguments;
mod imports;
mod settings;

use std::collections::{BTreeMap, BTreeSet};

use imports::ModuleReferences;
use settings::PytestSettings;

use super::graph::{find_reachable_nodes, strip_directory};
use crate::host::git;
use crate::host::project::Project;
use crate::util::path;

const MAX_READER_THREADS: usize = 8;
/// A graph node that depends on every module which is not test code.
const ANY_MODULE: &str = "";

pub(super) fn select_test_files(
    project: Project<'_>,
    command_words: &[String],
    changed_files: &[String],
) -> Option<Vec<String>> {
    let settings = PytestSettings::load(project, command_words);
    let listed_files = git::list_files(project).ok()?;
    // Deleted modules stay in the graph, so that the files which still import them are found.
    let is_module =
        |file: &&str| file.ends_with(".py") || settings.is_doctest_file(file) && has_doctests(project, file);
    let modules: BTreeSet<_> = listed_files.iter().chain(changed_files).map(String::as_str).filter(is_module).collect();
    let importers = build_importer_graph(project, &modules, &settings);
    let has_tests =
        |file: &str| if settings.is_test_file(file) { project.is_file(file) } else { has_doctests(project, file) };
    let tests: BTreeSet<_> =
        modules.iter().copied().filter(|file| settings.is_collected(file) && has_tests(file)).collect();
    let mut selected = BTreeSet::<&str>::new();
    for file in changed_files {
        let reached = find_reachable_nodes(&importers, vec![file]);
        // An edge through `ANY_MODULE` is a guess, so it does not show that the file is mapped.
        let is_mapped = modules.contains(file.as_str()) && reached.iter().any(|module| tests.contains(module));
        selected.extend(reached.intersection(&tests));
        if !is_mapped {
            let package = find_package_directory(project, file)?;
            let package_modules = modules.iter().copied().filter(|module| strip_directory(package, module).is_some());
            let reached = find_reachable_nodes(&importers, package_modules.collect());
            let package_tests: Vec<_> = reached.intersection(&tests).copied().collect();
            if package_tests.is_empty() {
                return None;
            }
            selected.extend(package_tests);
        }
    }
    if changed_files.iter().any(|file| !settings.is_test_file(file)) {
        selected.extend(find_reachable_nodes(&importers, vec![ANY_MODULE]).intersection(&tests));
    }
    (selected.len() < tests.len()).then(|| arguments::build_arguments(project, &settings, &modules, &selected))?
}

fn has_doctests(project: Project<'_>, file: &str) -> bool {
    project.read_text(file).is_ok_and(|text| text.contains(">>>"))
}

/// Returns the directory of the distribution that contains `file`, or `None` if that is the project root.
fn find_package_directory<'f>(project: Project<'_>, file: &'f str) -> Option<&'f str> {
    let has_manifest = |directory: &&str| {
        ["pyproject.toml", "setup.py"].iter().any(|name| project.is_file(&path::join(directory, name)))
    };
    path::ancestors(file).skip(1).find(has_manifest)
}

/// Maps each file in `modules` to the files that load it.
fn build_importer_graph<'m>(
    project: Project<'_>,
    modules: &BTreeSet<&'m str>,
    settings: &PytestSettings,
) -> BTreeMap<&'m str, Vec<&'m str>> {
    let index = ModuleIndex::build(modules);
    let files: Vec<_> = modules.iter().copied().collect();
    let dependencies = project.host.map_parallel(&files, MAX_READER_THREADS, |file| {
        let references = ModuleReferences::parse(&project.read_text(file).unwrap_or_default());
        index.list_dependencies(file, &references, settings)
    });
    let mut importers = BTreeMap::<_, Vec<_>>::new();
    for (file, dependencies) in files.into_iter().zip(dependencies) {
        dependencies.into_iter().for_each(|dependency| importers.entry(dependency).or_default().push(file));
    }
    importers
}

/// Resolves module names to files.
struct ModuleIndex<'i, 'm> {
    modules: &'i BTreeSet<&'m str>,
    /// `sys.path` is unknown, so a file has one dotted name for each ancestor directory that is not a package.
    files_by_name: BTreeMap<String, Vec<&'m str>>,
}

impl<'i, 'm> ModuleIndex<'i, 'm> {
    fn build(modules: &'i BTreeSet<&'m str>) -> Self {
        let mut files_by_name = BTreeMap::<_, Vec<_>>::new();
        for file in modules {
            let stem = file.strip_suffix("/__init__.py").or(file.strip_suffix(".py")).unwrap_or(file);
            let is_package = |directory: &&str| modules.contains(format!("{directory}/__init__.py").as_str());
            let roots = path::ancestors(stem).skip(1).filter(|directory| !is_package(directory)).chain([""]);
            for name in roots.filter_map(|root| strip_directory(root, stem)) {
                files_by_name.entry(name.replace('/', ".")).or_default().push(*file);
            }
        }
        Self { modules, files_by_name }
    }

    fn list_dependencies(
        &self,
        file: &str,
        references: &ModuleReferences,
        settings: &PytestSettings,
    ) -> BTreeSet<&'m str> {
        let mut dependencies = BTreeSet::new();
        let directory = path::parent(file).unwrap_or_default();
        for name in &references.names {
            let name = to_absolute_name(directory, name);
            // Importing `a.b.c` runs `a` and `a.b`, and `c` may be an attribute rather than a module.
            let prefixes = name.match_indices('.').filter_map(|(end, _)| name.get(..end)).chain([name.as_str()]);
            dependencies.extend(prefixes.filter_map(|prefix| self.files_by_name.get(prefix)).flatten());
        }
        let mut prefixes: Vec<_> =
            references.name_prefixes.iter().map(|name| to_absolute_name(directory, name)).collect();
        let is_test_code = settings.is_test_file(file)
            || path::file_name(file) == "conftest.py"
            || directory.split('/').any(|name| name == "tests" || name == "test");
        if is_test_code && (references.has_dynamic_import || references.starts_process) {
            dependencies.insert(ANY_MODULE);
        } else if references.has_dynamic_import {
            prefixes.push(to_absolute_name(directory, "."));
        }
        for prefix in prefixes {
            let matching = self.files_by_name.range(prefix.clone()..).take_while(|(name, _)| name.starts_with(&prefix));
            dependencies.extend(matching.flat_map(|(_, files)| files).filter(|file| !settings.is_test_file(file)));
        }
        let implicit_names: &[_] =
            if settings.is_collected(file) { &["__init__.py", "conftest.py"] } else { &["__init__.py"] };
        for ancestor in path::ancestors(file).skip(1).chain([""]) {
            dependencies
                .extend(implicit_names.iter().filter_map(|name| self.modules.get(path::join(ancestor, name).as_str())));
        }
        dependencies
    }
}

/// Resolves a relative module name such as `..cart` in a file of `directory` to a name from the project root.
fn to_absolute_name(directory: &str, name: &str) -> String {
    let relative_name = name.trim_start_matches('.');
    let Some(parent_count) = (name.len() - relative_name.len()).checked_sub(1) else { return name.into() };
    match path::ancestors(directory).nth(parent_count).filter(|package| !package.is_empty()) {
        Some(package) => format!("{}.{relative_name}", package.replace('/', ".")),
        None => relative_name.into(),
    }
}
