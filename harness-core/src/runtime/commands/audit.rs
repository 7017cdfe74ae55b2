//! `harness audit`: every check of the project, in one report.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::checks::Check;
use crate::config::policy::Policy;
use crate::enforcement::checks;
use crate::enforcement::checks::CheckDefaults;
use crate::error::{Error, Result};
use crate::report::{CheckResult, Finding, Report, Status};
use crate::runtime::Harness;
use crate::util::trace::TraceError;
use crate::validation::baseline::{self, BaselineOptions};

/// What to audit.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AuditRequest {
    /// The audit file, instead of the project's own.
    pub checks: Option<String>,
    /// Further audit files, whose checks are added.
    pub merge: Vec<String>,
    /// Run only the audit files' critical checks.
    pub critical_only: bool,
    /// Write the results to the Status section of `HARNESS.md`.
    pub write: bool,
    /// The baseline file, instead of `.harness/baseline.json`.
    pub baseline: Option<String>,
    /// Record the current findings in the baseline, so that only new ones fail.
    pub update_baseline: bool,
    /// Report the findings that the baseline accepts too.
    pub no_baseline: bool,
}

impl Harness {
    /// Runs every check of the project, and records the audit for self-verification.
    pub fn audit(&self, request: &AuditRequest) -> Result<Report> {
        let policy = self.policy()?;
        let mut results = self.run_audit_files(&policy, request)?;
        if !request.critical_only {
            results.extend(self.audit_constraints(&policy, request.write)?);
        }
        if !request.critical_only {
            results.extend(crate::validation::drift::run_checks(self.project(), &policy.config.drift, false));
        }
        if results.is_empty() {
            let finding =
                Finding::new("there is nothing to check but the agent setup; add checks to checks/audit-checks.yaml");
            results.push(CheckResult::new("audit", Status::Warn, vec![finding]));
        }
        if !request.critical_only {
            results.extend(self.lint_for_audit(&policy.config));
        }
        let options = BaselineOptions {
            file: request.baseline.as_deref(),
            update: request.update_baseline,
            ignore: request.no_baseline,
        };
        let results = baseline::apply_baseline(self.project(), options, results)?;
        if self.has_policy() {
            // If this fails, the next stop requests another audit and reports that the state cannot be written.
            crate::enforcement::stop::record_audit(self.project(), &policy).trace_error();
        }
        Ok(Report::new(results))
    }

    fn run_audit_files(&self, policy: &Policy, request: &AuditRequest) -> Result<Vec<CheckResult>> {
        let project = self.project();
        let configured = request.checks.as_deref().or(policy.config.stop.audit_checks_path.as_deref());
        let (mut audit_checks, mut warnings) = (Vec::new(), policy.warnings.clone());
        for file in
            checks::find_audit_file(project, configured).into_iter().chain(request.merge.iter().map(String::as_str))
        {
            let parsed = checks::read_audit_file(project, file)?;
            audit_checks.extend(parsed.value);
            warnings.extend(parsed.warnings);
        }
        audit_checks.retain(|check: &Check| check.is_critical() || !request.critical_only);
        let mut results = checks::run(project, &audit_checks, CheckDefaults::CHECK, &*self.extensions);
        results.extend(report_unused_keys(warnings));
        Ok(results)
    }
}

/// Returns a warning about config keys that have no effect, because a mistyped key disables its check.
pub(super) fn report_unused_keys(warnings: Vec<Error>) -> Option<CheckResult> {
    let findings: Vec<_> = warnings.into_iter().map(Finding::from).collect();
    (!findings.is_empty()).then(|| CheckResult::new("unused-keys", Status::Warn, findings))
}
