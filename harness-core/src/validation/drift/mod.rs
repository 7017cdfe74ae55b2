//! Checks documentation against the code, and keeps an append-only log of incorrect claims.

mod admissions;
mod claims;
mod facts;
mod files;
mod init;
pub mod log;
mod pattern;
mod regions;
mod snapshot;
mod snapshot_format;
mod snapshot_merge;

use std::collections::BTreeMap;

pub use admissions::{AdmissionState, AssistantOutput};
pub use claims::{ClaimMismatch, ClaimOutcome, Difference};
pub use facts::{FactItems, ItemFields};
pub use init::{Proposal, Proposals, Statement, accept_proposals, propose_facts};
pub(crate) use regions::{CommandPolicy, RegionRenderer};
pub use snapshot::Snapshot;

use crate::config::drift::{Claim, Drift};
use crate::error::Result;
use crate::host::project::Project;
use crate::report::CheckResult;

/// Checks the facts, the snapshot, the claims and the log, where each is configured.
///
/// With `fix`, wrong numbers and versions are corrected first, and the results describe the remaining problems.
///
/// ```
/// use harness_core::{config::Config, drift, host::MemoryHost, project::Project};
/// let host = MemoryHost::default();
/// host.put("/shop/adapters/redis.rs", "");
/// host.put("/shop/README.md", "All **two** adapters retry.");
/// let config = Config::parse("startup-config.yaml", r"
/// drift:
///   facts: {adapters: {files: 'adapters/*.rs'}}
///   claims: [{files: README.md, pattern: 'all (\w+) adapters', equals: adapters.count}]
/// ")?;
/// let results = drift::run_checks(Project::new(&host, "/shop"), &config.value.drift, false);
/// assert!(results[1].findings[0].message.ends_with("`adapters.count` is 1"));
/// # Ok::<(), harness_core::Error>(())
/// ```
pub fn run_checks(project: Project<'_>, config: &Drift, fix: bool) -> Vec<CheckResult> {
    let files = files::ProjectFiles::new(project);
    let mut facts = facts::Facts::new();
    let mut results = Vec::new();
    for (name, derived) in derive_facts_from(&files, config) {
        let check_name = format!("drift.fact.{name}");
        results.push(match derived {
            Ok(fact) => {
                let detail = crate::util::text::format_count(fact.items.len(), "item");
                facts.insert(name, fact);
                CheckResult::fail_on_findings(check_name, Vec::new()).with_detail(detail)
            }
            Err(error) => CheckResult::from_error(check_name, error),
        });
    }
    results.extend(snapshot::check_snapshot(project, config, &facts));
    results.extend(claims::check_claims(&files, config, &facts, fix));
    results.extend(log::check_log(project, config));
    results.into_iter().map(|result| result.in_section("drift")).collect()
}

/// Derives each fact in `config.facts` from the project. A fact with no items is an error.
pub fn derive_facts(project: Project<'_>, config: &Drift) -> BTreeMap<String, Result<FactItems>> {
    let facts = derive_facts_from(&files::ProjectFiles::new(project), config);
    facts.into_iter().map(|(name, fact)| (name, fact.map(|fact| fact.items))).collect()
}

/// Compares the documents with the facts, and returns the outcome of each of `config.claims`, in order. A claim whose
/// fact cannot be derived has that fact's error.
pub fn compare_claims(project: Project<'_>, config: &Drift) -> Vec<Result<ClaimOutcome>> {
    let files = files::ProjectFiles::new(project);
    let derived = derive_facts_from(&files, config);
    let facts = derived.iter().filter_map(|(name, fact)| Some((name.clone(), fact.clone().ok()?))).collect();
    let checker = claims::ClaimChecker::new(&files, config, &facts);
    let compare_claim = |claim: &Claim| match derived.get(claim.parse_target()?.fact) {
        Some(Err(error)) => Err(error.clone()),
        _ => checker.check_claim(claim),
    };
    config.claims.iter().map(compare_claim).collect()
}

fn derive_facts_from(files: &files::ProjectFiles<'_>, config: &Drift) -> BTreeMap<String, Result<facts::DerivedFact>> {
    let (host, fact_count) = (files.project.host, config.facts.len());
    host.report_progress(0, fact_count, "");
    let mut derived = BTreeMap::new();
    for (name, fact) in &config.facts {
        derived.insert(name.clone(), facts::derive_fact(files, name, fact));
        host.report_progress(derived.len(), fact_count, name);
    }
    derived
}
