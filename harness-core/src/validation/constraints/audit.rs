//! Runs every slot, and compares what is declared with what the repository has.

use super::linters;
use super::overview::format_enforced_ratio;
use super::run::{Plan, Verifier};
use super::slot::Slot;
use crate::error::Result;
use crate::report::{CheckResult, Finding};

/// A constraint that has the first of these fields must have all of them.
const GOVERNANCE_FIELDS: [&str; 6] = [
    "governance requirement",
    "operational meaning",
    "verification method",
    "evidence",
    "failure action",
    "frame check",
];
const DRIFT_SECTION: &str = "drift";

/// The outcome of auditing a `HARNESS.md`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Audit {
    /// One result per slot, followed by the results for the whole file.
    pub results: Vec<CheckResult>,
    /// The values of the Status section's lines, in order.
    pub status: [String; 4],
}

impl Verifier<'_> {
    /// Runs every slot on all files, whether or not it is due, without applying fixes.
    pub fn audit(&self) -> Result<Audit> {
        let mut results = self.verify(&Plan { force: true, ..Plan::default() })?.results;
        let unrunnable: Vec<_> =
            self.document.slots.iter().filter(|slot| self.get_skip_reason(slot).is_some()).collect();
        let undeclared = linters::find_undeclared_linters(self.project, self.document)?;
        let drifted = !unrunnable.is_empty() || !undeclared.is_empty();
        let unrunnable =
            unrunnable.iter().map(|slot| self.build_finding(slot, format!("`{}` cannot run", slot.name))).collect();
        let incomplete: Vec<_> =
            self.document.slots.iter().filter_map(|slot| self.check_governance_fields(slot)).collect();
        results.push(build_drift_warning("Every declared tool can run", unrunnable));
        results.push(build_drift_warning("Every linter is declared", undeclared));
        results.extend(
            (!incomplete.is_empty()).then(|| build_drift_warning("Governance fields are complete", incomplete)),
        );
        let overview = self.build_overview();
        let today = self.project.host.today().to_string();
        let drift = if drifted { "yes" } else { "no" }.into();
        Ok(Audit {
            results,
            status: [
                today,
                format_enforced_ratio(&overview.constraints),
                format_enforced_ratio(&overview.garbage_collection),
                drift,
            ],
        })
    }

    fn check_governance_fields(&self, slot: &Slot) -> Option<Finding> {
        let [first, rest @ ..] = GOVERNANCE_FIELDS;
        slot.source.get_field(first)?;
        let missing: Vec<_> = rest.into_iter().filter(|name| slot.source.get_field(name).is_none()).collect();
        (!missing.is_empty()).then(|| self.build_finding(slot, format!("`{}` lacks {}", slot.name, missing.join(", "))))
    }
}

fn build_drift_warning(name: &str, findings: Vec<Finding>) -> CheckResult {
    CheckResult::warn_on_findings(name, findings).in_section(DRIFT_SECTION)
}
