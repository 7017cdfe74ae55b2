//! `harness audit`.

use std::path::Path;
use std::process::ExitCode;

use clap::Args;
use harness_core::Result;
use harness_core::runtime::AuditRequest;

use super::lint::BaselineFlags;
use crate::output::{self, ReportFlags};

#[derive(Args)]
pub struct AuditArgs {
    /// The audit file, instead of checks/audit-checks.yaml
    #[arg(long, value_name = "FILE")]
    checks: Option<String>,
    /// Add the checks of another audit file
    #[arg(long, value_name = "FILE")]
    merge: Vec<String>,
    /// Run only the audit files' critical checks
    #[arg(long)]
    critical_only: bool,
    /// Write the results to the Status section of HARNESS.md
    #[arg(long, conflicts_with = "critical_only")]
    write: bool,
    #[command(flatten)]
    baseline_flags: BaselineFlags,
    #[command(flatten)]
    output: ReportFlags,
}

impl AuditArgs {
    pub fn run(self, dir: &Path) -> Result<ExitCode> {
        let Self { checks, merge, critical_only, write, baseline_flags, output } = self;
        let BaselineFlags { baseline, update_baseline, no_baseline } = baseline_flags;
        let harness = output::open_project(dir)?;
        let resolve_path = |file: String| super::resolve_argument_path(dir, &file);
        let (checks, merge) = (checks.map(resolve_path), merge.into_iter().map(resolve_path).collect());
        let baseline = baseline.map(resolve_path);
        let request = AuditRequest { checks, merge, critical_only, write, baseline, update_baseline, no_baseline };
        Ok(output.print_report(&harness, &harness.audit(&request)?))
    }
}
