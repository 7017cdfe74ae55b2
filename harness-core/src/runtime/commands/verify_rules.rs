//! The part of `harness verify` that applies guard rules to the diff.

use std::collections::HashSet;

use crate::config::guards::{GuardRule, GuardScope};
use crate::enforcement::guards::verify_diff;
use crate::error::{Error, Result};
use crate::host::diff::{DiffRange, read_diff};
use crate::host::git::Git;
use crate::host::project::{Project, STATE_DIRECTORY};
use crate::report::{CheckResult, Status};
use crate::validation::constraints::{Plan, Scope, Selection};

const SECTION: &str = "Guard rules";

/// Whether `name` contains `filter`, an item of `--only`.
pub(super) fn matches_name_filter(name: &str, filter: &str) -> bool {
    name.to_lowercase().contains(&filter.to_lowercase())
}

/// Applies the rules that `plan` selects to the diff of its files.
pub(super) fn verify_rules(project: Project<'_>, all_rules: &[GuardRule], plan: &Plan) -> Result<Vec<CheckResult>> {
    let is_selected_scope = |scope: &GuardScope| {
        plan.scopes.is_empty()
            || plan.scopes.contains(match scope {
                GuardScope::Commit => &Scope::Commit,
                GuardScope::Pr => &Scope::Pr,
            })
    };
    let is_selected = |rule: &&GuardRule| {
        rule.scope.iter().any(is_selected_scope)
            && (plan.only.is_empty() || plan.only.iter().any(|filter| matches_name_filter(&rule.name, filter)))
    };
    let rules: Vec<_> = all_rules.iter().filter(is_selected).collect();
    if rules.is_empty() {
        return Ok(Vec::new());
    }
    let git = Git::discover(project)
        .ok_or_else(|| Error::input("a guard rule with `scope` needs a git repository").with_help("run `git init`"))?;
    let merge_base;
    let mut files = None;
    let range = match &plan.selection {
        Selection::Staged => DiffRange::Staged,
        Selection::Since(reference) => {
            merge_base = git.find_merge_base(reference)?;
            DiffRange::Since(&merge_base)
        }
        Selection::All => DiffRange::Uncommitted,
        Selection::Files(names) => {
            files = Some(names.iter().map(String::as_str).collect::<HashSet<_>>());
            DiffRange::Uncommitted
        }
    };
    let includes_path =
        |name: &str| !name.starts_with(STATE_DIRECTORY) && files.as_ref().is_none_or(|files| files.contains(name));
    let diff = read_diff(project, git, range, includes_path)?;
    let results = if diff.is_empty() && range == DiffRange::Uncommitted {
        let detail = "there is no uncommitted change, so give --since REF to check a branch";
        rules
            .iter()
            .map(|rule| CheckResult::new(&rule.name, Status::Unchecked, Vec::new()).with_detail(detail))
            .collect()
    } else {
        verify_diff(project, &rules, all_rules, (git, range, &diff))?
    };
    Ok(results.into_iter().map(|result| result.in_section(SECTION)).collect())
}
