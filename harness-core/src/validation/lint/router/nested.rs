//! Finds the routers in subdirectories, and the routers that an agent does not load.

use std::collections::BTreeSet;

use super::{OVERRIDE_ROUTER, ROUTERS};
use crate::util::path;
use crate::validation::lint::diagnostics::Diagnostics;
use crate::validation::lint::dialects::CODEX;
use crate::validation::lint::listing;
use crate::validation::lint::rules::{ROUTER_NAME, ROUTER_OVERRIDE};
use crate::validation::lint::tree::LintTree;

/// Directories in which `Agents.md` is a page about agents.
const DOCUMENTATION_DIRECTORIES: &[&str] = &["doc", "docs", "documentation", "wiki", "content", "pages", "references"];

/// Returns the routers in subdirectories, and reports each file whose name is a router's in another letter case.
pub(super) fn find_nested_routers<'t>(tree: &'t LintTree<'_>, diagnostics: &mut Diagnostics) -> BTreeSet<&'t str> {
    let mut routers = BTreeSet::new();
    let root_entries = tree.list_directory("");
    let root_files: Vec<&str> = root_entries.iter().map(|entry| entry.name.as_str()).collect();
    for file in &root_files {
        check_name(file, |expected| root_files.contains(&expected), diagnostics);
    }
    if tree.is_user_level {
        return routers;
    }
    let files: BTreeSet<&str> = tree
        .list_visible_files()
        .filter(|file| find_router_name(file).is_some() && is_nested_router(tree, file))
        .collect();
    for file in &files {
        let name = path::file_name(file);
        if find_router_name(file) == Some(name) {
            routers.insert(*file);
        } else if name.contains(char::is_uppercase) && !listing::has_directory(file, DOCUMENTATION_DIRECTORIES) {
            check_name(file, |expected| files.contains(expected), diagnostics);
        }
    }
    routers
}

/// Returns the router name that equals the name of `file` in any letter case.
fn find_router_name(file: &str) -> Option<&'static str> {
    let name = path::file_name(file);
    ROUTERS.into_iter().chain([OVERRIDE_ROUTER]).find(|router| router.eq_ignore_ascii_case(name))
}

/// An `AGENTS.md` in a skill or in a tool's hidden directory is reference text, and no session starts there.
fn is_nested_router(tree: &LintTree<'_>, file: &str) -> bool {
    let directory = path::parent(file).unwrap_or("");
    !directory.is_empty()
        && !directory.split('/').any(|name| name.starts_with('.'))
        && !listing::is_foreign(file)
        && tree.project.is_file(file)
        && !tree.project.is_file(&path::join(directory, "SKILL.md"))
}

fn check_name(file: &str, is_listed: impl Fn(&str) -> bool, diagnostics: &mut Diagnostics) {
    let Some(expected) = find_router_name(file) else { return };
    diagnostics.mark_checked(&[&ROUTER_NAME]);
    if !is_listed(&path::join(path::parent(file).unwrap_or(""), expected)) {
        let message = format!("on a case-sensitive file system, an agent that looks for `{expected}` does not load it");
        diagnostics.add_violation(&ROUTER_NAME, file, None, message);
    }
}

/// Reports the router `file` if it makes Codex skip the `AGENTS.md` in its directory.
pub(super) fn check_override(tree: &LintTree<'_>, file: &str, diagnostics: &mut Diagnostics) {
    let Some(directory) = file.strip_suffix(OVERRIDE_ROUTER) else { return };
    diagnostics.mark_checked(&[&ROUTER_OVERRIDE]);
    let replaced = [directory, CODEX.router.0].concat();
    if tree.project.is_file(&replaced) && !tree.is_user_level {
        // An ignored override is one user's own choice.
        diagnostics
            .add_violation(&ROUTER_OVERRIDE, file, None, format!("Codex reads this file instead of `{replaced}`"))
            .suppress_if_ignored(file);
    }
}
