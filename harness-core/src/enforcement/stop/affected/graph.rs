//! The dependency graph of a workspace's packages.

use std::collections::{BTreeMap, BTreeSet};

use crate::util::path;

/// A package of a workspace.
#[derive(Debug, Default)]
pub(super) struct Package {
    /// The name by which other packages depend on it.
    pub name: String,
    /// Its directory, relative to the project root; empty for the root.
    pub directory: String,
    pub dependencies: Vec<String>,
    /// Dependencies of its tests only. A change to one does not affect this package's dependents.
    pub test_dependencies: Vec<String>,
}

/// How a changed file affects the package that contains it.
pub(super) enum Impact {
    /// It affects only the package's own tests.
    OwnTests,
    /// It affects the package and its dependents.
    Dependents,
    /// It may affect any package.
    Workspace,
}

/// Returns `file` relative to `directory`, which is empty for the project root.
pub(super) fn strip_directory<'a>(directory: &str, file: &'a str) -> Option<&'a str> {
    if directory.is_empty() { Some(file) } else { path::strip_directory_prefix(directory, file) }
}

/// Returns the packages that `changed_files` affect, or `None` if a file may affect any package. `get_impact` receives
/// the innermost package that contains a file, and the file's path in it.
pub(super) fn find_affected_packages<'p>(
    packages: &'p [Package],
    changed_files: &[String],
    get_impact: impl Fn(&Package, &str) -> Impact,
) -> Option<Vec<&'p Package>> {
    let (mut tested, mut changed) = (BTreeSet::new(), Vec::new());
    for file in changed_files {
        let owners = packages.iter().filter_map(|package| Some((package, strip_directory(&package.directory, file)?)));
        let (owner, inner_path) = owners.min_by_key(|(_, inner_path)| inner_path.len())?;
        match get_impact(owner, inner_path) {
            Impact::OwnTests => _ = tested.insert(owner.name.as_str()),
            Impact::Dependents => changed.push(owner.name.as_str()),
            Impact::Workspace => return None,
        }
    }
    let mut dependents = BTreeMap::<&str, Vec<&str>>::new();
    for package in packages {
        package.dependencies.iter().for_each(|name| dependents.entry(name).or_default().push(&package.name));
    }
    let reached = find_reachable_nodes(&dependents, changed);
    let is_affected = |package: &&Package| {
        tested.contains(package.name.as_str())
            || reached.contains(package.name.as_str())
            || package.test_dependencies.iter().any(|name| reached.contains(name.as_str()))
    };
    Some(packages.iter().filter(is_affected).collect())
}

/// Returns the nodes in `pending`, and all nodes that `edges` lead to from them.
pub(super) fn find_reachable_nodes<'a>(
    edges: &BTreeMap<&'a str, Vec<&'a str>>,
    mut pending: Vec<&'a str>,
) -> BTreeSet<&'a str> {
    let mut reached = BTreeSet::new();
    while let Some(node) = pending.pop() {
        if reached.insert(node) {
            pending.extend(edges.get(node).into_iter().flatten());
        }
    }
    reached
}
