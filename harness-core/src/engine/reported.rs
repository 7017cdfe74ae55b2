//! Suppresses repeats of messages that are reported once per session.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::util::text;

/// The digests of the subjects that were reported.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct ReportedMessages(BTreeSet<String>);

impl ReportedMessages {
    /// Marks `subject` as reported. Returns `true` if it was not reported before.
    pub(crate) fn mark_reported(&mut self, subject: &str) -> bool {
        self.0.insert(text::compute_digest(subject))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
