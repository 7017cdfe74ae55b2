//! Validates the structure of an agent configuration: routers, skills, subagents, settings and hook registration.
//!
//! A rule fails only for content that an agent ignores or misinterprets, or that exceeds a configured limit. No code
//! from the linted tree is executed; git is the only subprocess.

mod commands;
mod deny;
mod diagnostics;
mod dialects;
mod document;
mod fix;
mod git;
mod header;
mod hooks;
mod hygiene;
mod links;
mod listing;
mod opencode;
mod plugins;
mod private;
mod reference;
mod roles;
mod router;
mod rules;
mod sensitive;
mod settings;
mod skill_links;
mod skills;
mod subagents;
mod tree;

pub use private::PATTERN_FILES;
pub use reference::format_rule_reference;
pub use router::{ROUTERS, check_router_limits};
pub use rules::Rule;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::diagnostics::Diagnostics;
use self::tree::LintTree;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::host::project::Project;
use crate::report::{CheckResult, Finding, Report, Status};
use crate::util::text;
use crate::validation::baseline::{self, BaselineOptions};

/// What to lint.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LintRequest {
    /// Apply the safe fixes, then report the remaining findings.
    pub fix: bool,
    /// Check only these rule ids and sections.
    pub only: Vec<String>,
    /// Skip these rule ids and sections, in addition to those in `lint.off`.
    pub off: Vec<String>,
    /// The path of a commit message file to check against the private patterns.
    pub commit_message: Option<String>,
    /// The baseline file, instead of `.harness/baseline.json`.
    pub baseline: Option<String>,
    /// Record the current findings in the baseline, so that only new ones fail.
    pub update_baseline: bool,
    /// Report the findings that the baseline accepts too.
    pub no_baseline: bool,
}

/// A rule that another feature adds to lint.
#[derive(Clone, Copy)]
pub struct ExtraRule {
    /// The metadata of the rule.
    pub rule: Rule,
    /// Returns the findings, or `None` if the rule does not apply to the project.
    pub check: fn(Project<'_>, &Config) -> Result<Option<Vec<Finding>>>,
}

/// Checks a project, or a user-level directory such as `~/.claude`. Returns one result for each rule that applies.
///
/// ```
/// use harness_core::{config::Config, host::MemoryHost, lint, project::Project};
/// let host = MemoryHost::default();
/// host.put("/shop/AGENTS.md", "See [the guide](guide.md).");
/// let request = lint::LintRequest { only: vec!["router-link".into()], ..Default::default() };
/// let report = lint::lint(Project::new(&host, "/shop"), &Config::default(), &request, &[])?;
/// assert_eq!(report.results[0].findings[0].line, Some(1));
/// # Ok::<(), harness_core::Error>(())
/// ```
pub fn lint(project: Project<'_>, config: &Config, request: &LintRequest, extra: &[ExtraRule]) -> Result<Report> {
    let all_rules: Vec<Rule> = rules::ALL.iter().copied().chain(extra.iter().map(|extra| extra.rule)).collect();
    let enabled_rules = select_rules(&all_rules, &request.only, &[request.off.as_slice(), &config.lint.off].concat())?;
    let check = || {
        let tree = LintTree::new(project, &config.lint, &enabled_rules);
        let mut diagnostics = check_tree(&tree, request);
        for ExtraRule { rule, check } in extra.iter().filter(|extra| tree.is_rule_enabled(&extra.rule)) {
            match check(project, config) {
                Ok(Some(findings)) => diagnostics.record_check(rule, findings),
                Ok(None) => {}
                Err(error) => diagnostics.add_error(rule, error),
            }
        }
        diagnostics.remove_suppressed(&tree);
        diagnostics
    };
    let mut diagnostics = check();
    let mut fixed = Vec::new();
    // One fix can expose another violation: the hooks of an event are checked only once its name is valid.
    for _ in 0..if request.fix { 3 } else { 0 } {
        let applied = fix::apply_fixes(project, &diagnostics)?;
        if applied.is_empty() {
            break;
        }
        fixed.extend(applied);
        diagnostics = check();
    }
    let mut results = diagnostics.build_results(&enabled_rules);
    results.extend((!fixed.is_empty()).then(|| CheckResult::new("fixed", Status::Pass, fixed)));
    let options = BaselineOptions {
        file: request.baseline.as_deref(),
        update: request.update_baseline,
        ignore: request.no_baseline,
    };
    baseline::apply_baseline(project, options, results).map(Report::new)
}

/// Checks only the subagent profiles in the agents' own directories, and returns the results that have findings. It
/// does not list the tree, so a hook can call it.
pub(crate) fn check_profiles(project: Project<'_>, config: &Config) -> Result<Vec<CheckResult>> {
    let is_off = |rule: &Rule| config.lint.off.iter().any(|name| name == rule.id || name == rule.section);
    let mut enabled_rules = rules::ALL.to_vec();
    // The user config may require subagents of every project, which makes none of the existing ones broken.
    enabled_rules.retain(|rule| rule.section == "agents" && *rule != rules::AGENT_REQUIRED && !is_off(rule));
    let tree = LintTree::new(project, &config.lint, &enabled_rules).without_plugins();
    let mut diagnostics = Diagnostics::collect_with(|diagnostics| subagents::check_subagents(&tree, diagnostics));
    diagnostics.remove_suppressed(&tree);
    if diagnostics.violations.is_empty() {
        return Ok(Vec::new());
    }
    let results =
        baseline::apply_baseline(project, BaselineOptions::default(), diagnostics.build_results(&enabled_rules))?;
    Ok(results.into_iter().filter(|result| result.status != Status::Pass).collect())
}

fn select_rules(all_rules: &[Rule], only: &[String], off: &[String]) -> Result<Vec<Rule>> {
    let matches_name = |rule: &Rule, name: &String| rule.id == name || rule.section == name;
    if let Some(unknown) = only.iter().chain(off).find(|name| !all_rules.iter().any(|rule| matches_name(rule, name))) {
        let nearest =
            text::find_closest_match(unknown, all_rules.iter().flat_map(|rule| [rule.id, rule.section])).unwrap_or("");
        let help = format!("did you mean `{nearest}`? `harness lint --rules` lists them");
        return Err(Error::input(format!("`{unknown}` is not a lint rule or section")).with_help(help));
    }
    let is_listed = |list: &[String], rule: &Rule| list.iter().any(|name| matches_name(rule, name));
    Ok(all_rules
        .iter()
        .filter(|rule| (only.is_empty() || is_listed(only, rule)) && !is_listed(off, rule))
        .copied()
        .collect())
}

type CheckFn = fn(&LintTree<'_>, &mut Diagnostics);

/// Runs the git checks and the file checks on separate threads.
fn check_tree(tree: &LintTree<'_>, request: &LintRequest) -> Diagnostics {
    let check_repository = |diagnostics: &mut Diagnostics| {
        hygiene::check_hygiene(tree, diagnostics);
        private::check_private_patterns(tree, request.commit_message.as_deref(), diagnostics);
    };
    let check_files = |diagnostics: &mut Diagnostics| {
        // The skills come first, since most of that work does not wait for the listing from the other thread.
        let sections: [(&[&str], CheckFn); 5] = [
            (&["skills"], skills::check_skills),
            (&["skills"], commands::check_commands),
            (&["agents"], subagents::check_subagents),
            (&["hygiene", "hooks", "plugins"], settings::check_settings),
            (&["router"], router::check_routers),
        ];
        for (names, check) in sections {
            if tree.rules.iter().any(|rule| names.contains(&rule.section)) {
                check(tree, diagnostics);
            }
        }
    };
    let tasks: [&(dyn Fn(&mut Diagnostics) + Sync); 2] = [&check_repository, &check_files];
    tree.project.host.map_parallel(&tasks, 2, |task| Diagnostics::collect_with(task)).into_iter().collect()
}
