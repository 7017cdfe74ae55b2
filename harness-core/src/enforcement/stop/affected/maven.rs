//! Selects the modules of a Maven build. It reads the POM files, because starting Maven takes seconds.

use super::graph::{Impact, Package, find_affected_packages};
use crate::host::project::Project;
use crate::util::path;

/// The module count above which the whole build runs. It also ends a cycle of symbolic links.
const MAX_MODULES: usize = 10_000;

pub(super) fn select_modules(project: Project<'_>, changed_files: &[String]) -> Option<Vec<String>> {
    let (mut packages, mut pending) = (Vec::<Package>::new(), vec![String::new()]);
    while let Some(directory) = pending.pop() {
        if packages.len() > MAX_MODULES || directory.starts_with("..") {
            return None;
        }
        if packages.iter().any(|package| package.directory == directory) {
            continue;
        }
        let pom = remove_sections(&project.read_text(&path::join(&directory, "pom.xml")).ok()?, "<!--", "-->");
        // A module in a profile may not be in the reactor, and `-pl` would then fail.
        let modules = list_modules(&pom);
        if modules.len() != list_modules(&remove_sections(&pom, "<profiles>", "</profiles>")).len() {
            return None;
        }
        pending.extend(modules.iter().map(|module| path::join(&directory, module)));
        let own_elements = ["parent", "dependencies", "build", "profiles", "reporting"]
            .iter()
            .fold(pom.clone(), |xml, tag| remove_sections(&xml, &format!("<{tag}>"), &format!("</{tag}>")));
        let name = list_elements(&own_elements, "artifactId").into_iter().next()?;
        // Dependencies, plugins and the parent all count. Managed versions do not.
        let managed = remove_sections(&pom, "<dependencyManagement>", "</dependencyManagement>");
        let dependencies = list_elements(&managed, "artifactId");
        packages.push(Package { name, directory, dependencies, ..Package::default() });
    }
    let names: Vec<_> = packages.iter().map(|package| package.name.clone()).collect();
    for package in packages.iter_mut().filter(|package| package.dependencies.iter().any(|name| name.contains("${"))) {
        package.dependencies.clone_from(&names);
    }
    let affected = find_affected_packages(&packages, changed_files, |package, file| {
        if package.directory.is_empty() || file == "pom.xml" { Impact::Workspace } else { Impact::Dependents }
    })?;
    let mut directories: Vec<_> = affected.iter().map(|package| package.directory.as_str()).collect();
    directories.sort_unstable();
    // `-am` builds the modules' dependencies, which may not be installed in the local repository.
    (!directories.contains(&"")).then(|| vec!["-pl".into(), directories.join(","), "-am".into()])
}

/// Returns the modules that `pom` declares. A plugin's configuration can also have `module` elements.
pub(crate) fn list_modules(pom: &str) -> Vec<String> {
    let xml = remove_sections(&remove_sections(pom, "<!--", "-->"), "<build>", "</build>");
    // Maven 4 calls them subprojects.
    [list_elements(&xml, "module"), list_elements(&xml, "subproject")].concat()
}

/// Returns the trimmed text of each `tag` element in `xml`.
fn list_elements(xml: &str, tag: &str) -> Vec<String> {
    let opening_tag = format!("<{tag}>");
    xml.split(&opening_tag).skip(1).filter_map(|rest| Some(rest.split_once('<')?.0.trim().to_owned())).collect()
}

/// Removes each section of `xml` that starts with `start` and ends with `end`.
fn remove_sections(xml: &str, start: &str, end: &str) -> String {
    let mut parts = xml.split(start);
    let first = parts.next();
    first.into_iter().chain(parts.map(|part| part.split_once(end).map_or("", |(_, after)| after))).collect()
}
