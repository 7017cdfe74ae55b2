//! Inputs to the stop checks: what a session changed, and whether the changes were verified.

pub(crate) mod affected;
mod agent_run;
pub(crate) mod expansion;
mod failure;
mod history;
mod proof;
mod run;
mod verification;
pub mod weakened;

pub(crate) use agent_run::find_run_directory;
pub(crate) use failure::{FailureKind, ProofFailure, classify_failure};
pub(crate) use history::{FailureAction, ProofHistory};
pub(crate) use proof::format_command_failure;
pub(crate) use run::BASE_VARIABLE;
pub use run::{ProofRun, run_proof};
pub(crate) use verification::PolicySnapshot;
#[cfg(feature = "runtime")]
pub(crate) use verification::record_audit;
pub(crate) use weakened::find_weakened_tests;

use crate::host::project::Project;

/// Returns an error message if today's transcript, which `require_transcript` demands, does not exist.
pub(crate) fn check_transcript(project: Project<'_>) -> Option<String> {
    let directory = project.path(&project.host.env("TRANSCRIPT_DIR").unwrap_or_default());
    let prefix = format!("chat-{}", project.host.today());
    let entries = project.host.list(&directory).unwrap_or_default();
    let saved = entries.iter().any(|entry| entry.name.starts_with(&prefix) && entry.name.ends_with(".md"));
    (!saved).then(|| format!("No transcript of today is saved. Write one to {directory}/{prefix}.md."))
}
