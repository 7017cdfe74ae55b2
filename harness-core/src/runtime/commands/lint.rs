//! `harness lint`.

use crate::config::Config;
use crate::error::Result;
use crate::report::{CheckResult, Report};
use crate::runtime::Harness;
use crate::validation::lint;
use crate::validation::lint::{ExtraRule, LintRequest};

/// Lint rules defined by other features. Like the built-in rules, they can be disabled and appear in the reference.
const EXTRA_RULES: &[ExtraRule] = &crate::engine::INTEGRITY_RULES;

impl Harness {
    /// Checks the structure of the agent setup. It needs no config, and runs no command from the project.
    pub fn lint(&self, request: &LintRequest) -> Result<Report> {
        let policy = self.policy()?;
        let mut report = lint::lint(self.project(), &policy.config, request, EXTRA_RULES)?;
        report
            .results
            .extend(super::audit::report_unused_keys(policy.warnings.clone()).filter(|_| request.only.is_empty()));
        Ok(report)
    }

    /// Returns every lint rule with its rationale and help text, as Markdown.
    pub fn lint_rules() -> String {
        lint::format_rule_reference(EXTRA_RULES)
    }

    /// Runs lint for `audit`. A project need not have a router or a repository, so only `harness lint` requires them.
    pub(super) fn lint_for_audit(&self, config: &Config) -> Vec<CheckResult> {
        let router = config.lint.router.file.is_none().then_some("router-exists");
        let request = LintRequest {
            off: router.into_iter().chain(["repository"]).map(String::from).collect(),
            // `audit` applies the baseline to all of its results at once.
            no_baseline: true,
            ..LintRequest::default()
        };
        lint::lint(self.project(), config, &request, EXTRA_RULES)
            .map_or_else(|error| vec![CheckResult::from_error("lint", error)], |report| report.results)
    }
}
