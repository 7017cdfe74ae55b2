//! The `checkpoints` section.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Saved copies of uncommitted work, which `harness undo` restores.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Checkpoints {
    /// Whether copies are saved. Guards protect other people's uncommitted work either way.
    pub enabled: bool,
    /// The size limit of this project's store, in MiB.
    pub max_size_mb: u32,
    /// The size of the largest file that is saved, in MiB. A call that would destroy a larger one needs approval.
    pub max_file_mb: u32,
    /// The number of days after which a checkpoint is deleted.
    pub retention_days: u32,
}

impl Default for Checkpoints {
    fn default() -> Self {
        Self { enabled: true, max_size_mb: 1024, max_file_mb: 64, retention_days: 14 }
    }
}
