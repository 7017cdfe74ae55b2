//! Checks that required programs are installed and that git tracks no sensitive files.

use super::diagnostics::Diagnostics;
use super::rules::{PREREQUISITE, REPOSITORY, Rule, SENSITIVE_FILE};
use super::sensitive;
use super::tree::LintTree;
use crate::report::Finding;

pub(super) fn check_hygiene(tree: &LintTree<'_>, diagnostics: &mut Diagnostics) {
    for program in &tree.config.prerequisites {
        let missing = tree.project.host.which(program).is_none();
        diagnostics.record_check(&PREREQUISITE, missing.then(|| Finding::new(format!("`{program}` is not on `PATH`"))));
    }
    if !tree.is_user_level || tree.config.hygiene.require_repository {
        diagnostics.record_check(
            &REPOSITORY,
            tree.git.is_none().then(|| Finding::new("this directory is not in a git repository")),
        );
    }
    // Nested routers and plugins are found in the listing too, so an error in it is always reported.
    let needs_listing = |rule: &&Rule| ["router", "skills", "agents", "hooks", "plugins"].contains(&rule.section);
    let is_checked = tree.git.is_some() && tree.is_rule_enabled(&SENSITIVE_FILE);
    let Some(rule) = is_checked.then_some(&SENSITIVE_FILE).or(tree.rules.iter().find(needs_listing)) else { return };
    match tree.get_listing() {
        Ok(listing) if is_checked => diagnostics.record_check(rule, sensitive::find_sensitive_files(tree, listing)),
        Ok(_) => {}
        Err(error) => diagnostics.add_error(rule, error.clone()),
    }
}
