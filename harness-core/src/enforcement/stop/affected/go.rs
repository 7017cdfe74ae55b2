//! Selects the packages of a Go module.

use super::graph::{Impact, Package, find_affected_packages};
use super::{run_query, to_relative_directory};
use crate::host::project::Project;

const LIST_FORMAT: &str =
    r#"{{.ImportPath}}|{{join .Imports " "}}|{{join .TestImports " "}} {{join .XTestImports " "}}|{{.Dir}}"#;

pub(super) fn select_packages(project: Project<'_>, changed_files: &[String]) -> Option<Vec<String>> {
    let listing = run_query(project, &["go", "list", "-e", "-f", LIST_FORMAT, "./..."])?;
    let parse_package = |line: &str| {
        let [name, imports, test_imports, directory] = line.splitn(4, '|').collect::<Vec<_>>().try_into().ok()?;
        let split_names = |names: &str| names.split_whitespace().map(String::from).collect();
        Some(Package {
            name: name.into(),
            directory: to_relative_directory(project, directory)?,
            dependencies: split_names(imports),
            test_dependencies: split_names(test_imports),
        })
    };
    let packages: Vec<_> = listing.lines().map(parse_package).collect::<Option<_>>()?;
    let affected = find_affected_packages(&packages, changed_files, |package, file| match file.ends_with(".go") {
        // The file's own package was deleted, or is in another module.
        true if file.contains('/') && !file.starts_with("testdata/") => Impact::Workspace,
        true if file.ends_with("_test.go") => Impact::OwnTests,
        false if package.directory.is_empty() => Impact::Workspace,
        _ => Impact::Dependents,
    })?;
    Some(affected.into_iter().map(|package| format!("./{}", package.directory)).collect())
}
