//! `harness lint`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use harness_core::lint::LintRequest;
use harness_core::{Harness, Result};

use crate::output::{self, ReportFlags};

#[derive(Args)]
pub struct LintArgs {
    /// Apply the safe fixes, then report what is left
    #[arg(long)]
    fix: bool,
    /// Check only these rules or sections
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    only: Vec<String>,
    /// Skip these rules or sections
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    off: Vec<String>,
    /// Also check this commit message against the private patterns
    #[arg(long, value_name = "FILE")]
    commit_msg: Option<PathBuf>,
    /// Print every rule with its rationale and help text
    #[arg(long)]
    rules: bool,
    #[command(flatten)]
    baseline_flags: BaselineFlags,
    #[command(flatten)]
    output: ReportFlags,
}

/// The flags that `lint` and `audit` share.
#[derive(Args)]
pub struct BaselineFlags {
    /// The baseline file, instead of .harness/baseline.json
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<String>,
    /// Record the current findings in the baseline, so that only new ones fail
    #[arg(long)]
    pub update_baseline: bool,
    /// Report the findings that the baseline accepts too
    #[arg(long, conflicts_with_all = ["baseline", "update_baseline"])]
    pub no_baseline: bool,
}

impl LintArgs {
    pub fn run(self, dir: &Path) -> Result<ExitCode> {
        if self.rules {
            return Ok(output::print_text(Harness::lint_rules()));
        }
        // `--dir ~/.claude` selects exactly that directory, even if the home directory is a repository.
        let harness = Harness::open(dir)
            .and_then(|harness| if dir == Path::new(".") { Ok(harness) } else { Harness::open_exactly(dir) })
            .map(crate::config_warnings::register_project)?;
        let commit_message =
            self.commit_msg.map(|file| std::path::absolute(&file).unwrap_or(file).to_string_lossy().into());
        let BaselineFlags { baseline, update_baseline, no_baseline } = self.baseline_flags;
        let baseline = baseline.map(|file| super::resolve_argument_path(dir, &file));
        let (fix, only, off) = (self.fix, self.only, self.off);
        let request = LintRequest { fix, only, off, commit_message, baseline, update_baseline, no_baseline };
        Ok(self.output.print_report(&harness, &harness.lint(&request)?))
    }
}
