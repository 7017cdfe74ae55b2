//! pnpm and Turborepo take the union of their filters, so a filter that names the packages to test would defeat the
//! selection. This module replaces such filters with ones that exclude the other packages.

use serde_json::Value;

use crate::enforcement::stop::affected::node::WorkspacePackage;
use crate::util::{path, wildcard};

/// Returns `arguments` without their filters, and the equivalent exclusions. Returns `None` if a filter matches no
/// package by name or directory.
pub(super) fn convert_filters<'a>(
    packages: &[WorkspacePackage],
    arguments: &[&'a str],
) -> Option<(Vec<&'a str>, Vec<String>)> {
    let (mut kept, mut filters, mut remaining) = (Vec::new(), Vec::new(), arguments.iter().copied());
    while let Some(argument) = remaining.next() {
        match argument.strip_prefix("--filter=") {
            Some(filter) => filters.push(filter),
            None if ["--filter", "-F"].contains(&argument) => filters.push(remaining.next()?),
            None => kept.push(argument),
        }
    }
    let (exclusions, inclusions): (Vec<_>, Vec<_>) =
        filters.iter().map(|filter| filter.trim_matches(['"', '\''])).partition(|filter| filter.starts_with('!'));
    if !inclusions.iter().all(|filter| packages.iter().any(|package| matches_filter(package, filter))) {
        return None;
    }
    let has_task = |package: &&WorkspacePackage| {
        let scripts = package.manifest.get("scripts").and_then(Value::as_object);
        scripts.is_some_and(|scripts| kept.iter().any(|task| scripts.contains_key(*task)))
    };
    let is_omitted = |package: &&WorkspacePackage| {
        !inclusions.is_empty() && !inclusions.iter().any(|filter| matches_filter(package, filter))
    };
    let omitted_names = packages.iter().filter(has_task).filter(is_omitted).filter_map(WorkspacePackage::get_name);
    let names = exclusions.iter().map(|filter| filter.trim_start_matches('!')).chain(omitted_names);
    let exclusions = names.map(|name| format!("--filter=!{name}")).collect();
    Some((kept, exclusions))
}

fn matches_filter(package: &WorkspacePackage, filter: &str) -> bool {
    if filter.starts_with(['.', '{']) {
        return wildcard::is_match(&path::normalize(filter.trim_matches(['{', '}'])), &package.directory);
    }
    // In a filter, `*` also matches the slash after a scope.
    package.get_name().is_some_and(|name| wildcard::is_match(&filter.replace('/', ":"), &name.replace('/', ":")))
}
