//! The recorded results of one proof in one checkout, which decide whether it runs again and whether it blocks.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::failure::{FailureKind, ProofFailure};

const MAX_RECORDED_PASSES: usize = 16;
/// A failure is rerun once, because the test may be flaky.
const MAX_RUNS_PER_CONTENT: u32 = 2;

/// What a stop does about a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FailureAction {
    /// Block the stop.
    Block,
    /// Allow the stop, and tell the user.
    Release,
    /// Allow the stop. The user has been told about this failure on this content.
    Ignore,
}

/// The results of one proof in one checkout. A content key is a digest of the command and of the files it covers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ProofHistory {
    /// The content keys of the latest passes, newest first.
    passes: Vec<String>,
    last_failure: Option<FailureRecord>,
    /// The signatures of the failures that no longer block.
    released_signatures: BTreeSet<String>,
    /// The files that the command itself writes: those that changed during two consecutive runs.
    pub output_files: BTreeSet<String>,
    /// The digest of a tool call that is running the command, and the content key when it started.
    pub agent_run: Option<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct FailureRecord {
    content_key: String,
    failure: ProofFailure,
    run_count: u32,
    block_count: u32,
    is_released: bool,
}

impl ProofHistory {
    pub(crate) fn has_passed(&self, content_key: &str) -> bool {
        self.passes.iter().any(|key| key == content_key)
    }

    /// Returns the failure of the last run, whether or not it still blocks a stop.
    pub(crate) fn get_last_failure(&self) -> Option<&ProofFailure> {
        self.last_failure.as_ref().map(|record| &record.failure)
    }

    /// Whether the command has to run on this content, rather than repeat its recorded failure.
    pub(crate) fn needs_run(&self, content_key: &str) -> bool {
        self.last_failure.as_ref().filter(|record| record.content_key == content_key).is_none_or(|record| {
            !record.is_released
                && record.run_count < MAX_RUNS_PER_CONTENT
                && record.failure.kind != FailureKind::Timeout
        })
    }

    /// Records a pass. `content_key` is `None` if the tested content is unknown.
    pub(crate) fn record_pass(&mut self, content_key: Option<String>) {
        self.passes.splice(..0, content_key);
        self.passes.truncate(MAX_RECORDED_PASSES);
        self.last_failure = None;
        self.released_signatures.clear();
    }

    /// Records a failure of a run that started on `initial_key` and ended on `final_key`. They differ if the command
    /// writes files, which must not reset the counts.
    pub(crate) fn record_failure(&mut self, initial_key: &str, final_key: String, failure: ProofFailure) {
        let previous = self.last_failure.take().filter(|record| record.content_key == initial_key);
        let (run_count, block_count) = previous.map_or((0, 0), |record| (record.run_count, record.block_count));
        let record = FailureRecord {
            content_key: final_key,
            failure,
            run_count: run_count + 1,
            block_count,
            is_released: false,
        };
        self.last_failure = Some(record);
    }

    /// Decides what the current stop does about the last failure, and counts a block against `block_limit`.
    pub(crate) fn decide_action(&mut self, block_limit: u32) -> Option<(FailureAction, ProofFailure)> {
        let record = self.last_failure.as_mut()?;
        let failure = record.failure.clone();
        let action = if record.is_released {
            FailureAction::Ignore
        } else if record.block_count >= block_limit || failure.signatures.is_subset(&self.released_signatures) {
            self.release_failure();
            FailureAction::Release
        } else {
            record.block_count += 1;
            // An edit does not fix a timeout or a missing program, so each blocks once, whatever changes.
            if failure.kind != FailureKind::ExitCode {
                self.released_signatures.extend(failure.signatures.iter().cloned());
            }
            FailureAction::Block
        };
        Some((action, failure))
    }

    /// Stops the last failure from blocking until the proof fails differently.
    pub(crate) fn release_failure(&mut self) {
        if let Some(record) = &mut self.last_failure {
            record.is_released = true;
            self.released_signatures.extend(record.failure.signatures.iter().cloned());
        }
    }
}
