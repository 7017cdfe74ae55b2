//! Facts, snapshots, claims, the log and admissions.

mod admissions;
mod claims;
mod facts;
mod init;
mod lists;
mod log;
mod properties;
mod regions;
mod snapshot;

use harness_core::report::{CheckResult, Status};

use crate::support::TestProject;

impl TestProject {
    /// Creates a project whose clock reads 2031-02-05 12:00 UTC, a Wednesday. `section` is the content of the config's
    /// `drift` mapping, in YAML flow style.
    fn with_drift_config(section: &str, files: &[(&str, &str)]) -> Self {
        let project = Self::with_config(&format!("drift: {{{section}}}"), files);
        assert_eq!(project.policy.warnings, []);
        project.host.set_time("2031-02-05T12:00:00Z".parse().unwrap());
        project
    }

    fn check_drift(&self, fix: bool) -> Vec<CheckResult> {
        harness_core::drift::run_checks(self.as_project(), &self.policy.to_full_config().drift, fix)
    }

    /// Returns the status and findings of the first result whose name starts with `name`.
    fn get_drift_result(&self, name: &str) -> (Status, Vec<String>) {
        let result = self.check_drift(false).into_iter().find(|result| result.name.starts_with(name)).unwrap();
        (result.status, result.findings.iter().map(ToString::to_string).collect())
    }
}

#[track_caller]
fn assert_prefixes(actual: &[String], prefixes: &[&str]) {
    let is_match = actual.len() == prefixes.len()
        && actual.iter().zip(prefixes).all(|(actual, prefix)| actual.starts_with(prefix));
    assert!(is_match, "found {actual:#?}, expected {prefixes:#?}");
}
