//! Converts selected files to pytest arguments. pytest collects a file that is named on the command line even if it
//! would otherwise not, so such a file is replaced by its directory, in which pytest applies its own rules.

use std::collections::BTreeSet;

use super::settings::{PytestSettings, to_recursive_pattern};
use crate::enforcement::stop::affected::graph::strip_directory;
use crate::host::project::Project;
use crate::util::command_line::to_file_argument;
use crate::util::{path, wildcard};

/// Returns the arguments that run `selected_files`, or `None` if only the project root contains them.
pub(super) fn build_arguments(
    project: Project<'_>,
    settings: &PytestSettings,
    modules: &BTreeSet<&str>,
    selected_files: &BTreeSet<&str>,
) -> Option<Vec<String>> {
    let conftests = modules.iter().filter(|file| path::file_name(file) == "conftest.py");
    let ignore_lists: Vec<_> = conftests.filter_map(|file| IgnoreList::read(project, file)).collect();
    let targets = selected_files.iter().map(|file| {
        // pytest also imports a module that is named for its doctests as a test module. It then runs a function such as
        // `test_connection`, and no longer ignores an import error.
        let may_fail_as_test_module = !settings.is_test_file(file)
            && (settings.ignores_import_errors || has_test_name(&project.read_text(file).unwrap_or_default()));
        let ignored_paths = ignore_lists.iter().filter_map(|list| list.find_ignored_path(file));
        match ignored_paths.chain(may_fail_as_test_module.then_some(*file)).min_by_key(|path| path.len()) {
            Some(excluded_path) => path::parent(excluded_path).filter(|directory| !directory.is_empty()),
            None => Some(*file),
        }
    });
    let targets = targets.collect::<Option<BTreeSet<_>>>()?;
    let is_outermost = |target: &&str| !path::ancestors(target).skip(1).any(|directory| targets.contains(directory));
    // A part of the suite cannot reach the coverage that is required of the whole.
    let coverage_option = (settings.measures_coverage && !targets.is_empty()).then(|| "--no-cov".into());
    Some(
        coverage_option.into_iter().chain(targets.iter().copied().filter(is_outermost).map(to_file_argument)).collect(),
    )
}

/// Whether `source` may define or import a name that pytest takes for a test.
fn has_test_name(source: &str) -> bool {
    ["def test", " test_", "Test"].iter().any(|name| source.contains(name))
}

/// The paths that a `conftest.py` may exclude from collection. The conditions under which it does are unknown.
struct IgnoreList<'m> {
    directory: &'m str,
    patterns: Vec<String>,
}

impl<'m> IgnoreList<'m> {
    fn read(project: Project<'_>, conftest: &'m str) -> Option<Self> {
        let source = project.read_text(conftest).ok()?;
        if !source.contains("collect_ignore") && !source.contains("pytest_ignore_collect") {
            return None;
        }
        let literals = source.lines().flat_map(|line| line.split(['"', '\'']).skip(1).step_by(2));
        let patterns = literals.map(|literal| to_recursive_pattern(&path::normalize(literal))).collect();
        Some(Self { directory: path::parent(conftest).unwrap_or_default(), patterns })
    }

    /// Returns `file` or its outermost directory that the list names.
    fn find_ignored_path<'f>(&self, file: &'f str) -> Option<&'f str> {
        let is_ignored = |path: &&str| {
            let relative_path = strip_directory(self.directory, path).filter(|path| !path.is_empty());
            relative_path.is_some_and(|path| self.patterns.iter().any(|pattern| wildcard::is_match(pattern, path)))
        };
        path::ancestors(file).filter(is_ignored).last()
    }
}
