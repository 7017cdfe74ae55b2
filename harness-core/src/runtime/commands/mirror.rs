//! `harness sync`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::continuity::mirror::{self, SyncPlan, SyncScope};
use crate::error::{Error, Result};
use crate::report::{CheckResult, Report};
use crate::runtime::Harness;
use crate::validation::drift::{CommandPolicy, RegionRenderer};

/// Options for `sync`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SyncRequest {
    /// Write nothing, and fail if any file is out of date.
    pub check: bool,
    /// Also overwrite edited copies, and unmanaged files at a copy's path.
    pub force: bool,
    /// Regenerate the generated regions, and copy nothing.
    pub index_only: bool,
}

impl Harness {
    /// Updates the generated regions and the mirror. The report has a failure for each file that remains out of sync.
    pub fn sync(&self, request: &SyncRequest) -> Result<Report> {
        let (project, policy) = (self.project(), self.policy()?);
        let settings = policy.config.mirror.clone().unwrap_or_default();
        // `--check` must be safe in a clone that the user has not reviewed.
        let commands = if request.check && !self.is_trusted() { CommandPolicy::Refuse } else { CommandPolicy::Run };
        let regions = RegionRenderer::new(project, &policy.config).with_commands(commands);
        let scope = match request {
            SyncRequest { index_only: true, .. }
                if settings.index.is_empty() && !mirror::has_index(project, &settings) =>
            {
                let help = format!("add the lines `{}` and `{}` to CLAUDE.md", mirror::INDEX_BEGIN, mirror::INDEX_END);
                return Err(Error::config("there is no managed index").with_help(help));
            }
            SyncRequest { index_only: true, .. } => SyncScope::Index,
            SyncRequest { force: true, .. } => SyncScope::Forced,
            _ => SyncScope::Safe,
        };
        let unused_keys =
            policy.warnings.iter().filter(|warning| warning.message.contains("`mirror.")).cloned().collect();
        let result = if request.check {
            let plan = SyncPlan::with_regions(project, &settings, scope, Some(&regions))?;
            let findings = [plan.list_stale_regions(), plan.list_drift()].concat();
            let detail = if findings.is_empty() { "up to date" } else { "out of sync; run it without `--check`" };
            CheckResult::fail_on_findings("mirror", findings).with_detail(detail)
        } else {
            mirror::sync_with_regions(project, &settings, scope, Some(&regions))?.into()
        };
        Ok(Report::new([result].into_iter().chain(super::audit::report_unused_keys(unused_keys)).collect()))
    }
}
