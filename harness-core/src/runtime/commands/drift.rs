//! `harness drift`: facts, the claims made about them, and the drift log.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::report::Report;
use crate::runtime::Harness;
use crate::validation::drift;
use crate::validation::drift::log::{Added, Slip, Stats};
use crate::validation::drift::{Proposals, Snapshot, log};

/// Which proposals `drift init` adds to the config. By default it adds none.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DriftInitRequest {
    /// The names of the proposals to add.
    pub accept: Vec<String>,
    /// Add every proposal.
    pub accept_all: bool,
}

/// Options for taking a drift snapshot.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DriftSnapshotRequest {
    /// Return the snapshot without writing it.
    pub dry_run: bool,
}

/// Options for a drift check.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DriftCheckRequest {
    /// Correct wrong numbers and versions in place first.
    pub fix: bool,
    /// Return an empty report instead of an error if the config has no drift to check.
    pub if_configured: bool,
}

impl Harness {
    /// Proposes facts and claims from the documents, and adds the accepted ones to the config.
    pub fn drift_init(&self, request: &DriftInitRequest) -> Result<Proposals> {
        let mut proposals = drift::propose_facts(self.project(), &self.policy()?.config.drift)?;
        let all_names = proposals.proposals.iter().filter(|_| request.accept_all).map(|proposal| proposal.name.clone());
        let names: Vec<_> = all_names.chain(request.accept.iter().cloned()).collect();
        drift::accept_proposals(self.project(), &mut proposals, &names)?;
        Ok(proposals)
    }

    /// Derives the facts and records them in the snapshot.
    pub fn drift_snapshot(&self, request: &DriftSnapshotRequest) -> Result<Snapshot> {
        let snapshot = Snapshot::from_project(self.project(), &self.policy()?.config.drift)?;
        if request.dry_run { Ok(snapshot) } else { snapshot.write_if_changed(self.project()) }
    }

    /// Checks the facts, the snapshot, the claims and the log.
    pub fn drift_check(&self, request: &DriftCheckRequest) -> Result<Report> {
        let policy = self.policy()?;
        let mut results = drift::run_checks(self.project(), &policy.config.drift, request.fix);
        if results.is_empty() && !request.if_configured {
            let error = Error::config("there is no drift to check")
                .in_file(crate::config::location::get_config_name(self.project()));
            return Err(error.with_help("run `harness drift init`, or add `facts` or a `log` under `drift:`"));
        }
        results.extend(super::audit::report_unused_keys(policy.warnings.clone()));
        Ok(Report::new(results))
    }

    /// Appends an entry to the drift log.
    pub fn drift_log_add(&self, request: &Slip) -> Result<Added> {
        log::add_entry(self.project(), &self.policy()?.config.drift, request)
    }

    /// Counts the drift log's entries by week.
    pub fn drift_log_stats(&self) -> Result<Stats> {
        log::compute_stats(self.project(), &self.policy()?.config.drift)
    }
}
