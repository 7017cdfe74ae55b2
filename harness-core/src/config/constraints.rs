//! The `constraints` section.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How the constraints in `HARNESS.md` are verified.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Constraints {
    /// Reviews `agent` constraints: `claude`, `codex`, `gemini`, or a shell command that reads a prompt and prints
    /// `{"findings": [...]}`.
    pub reviewer: Option<String>,
    /// Additional arguments for the reviewer, such as `[--model, haiku]`.
    pub reviewer_args: Vec<String>,
    /// The maximum size, in kB, of the text that one constraint sends to the reviewer.
    pub review_limit: u32,
    /// The timeout in seconds of a tool or a review, for constraints that have no `Timeout`.
    pub timeout: u64,
    /// The timeout in seconds of the advisory checks that run at a commit or after an edit.
    pub inner_timeout: u32,
    /// The number of constraints that are verified in parallel.
    pub jobs: usize,
}

impl Default for Constraints {
    fn default() -> Self {
        Self { reviewer: None, reviewer_args: Vec::new(), review_limit: 2000, timeout: 600, inner_timeout: 20, jobs: 8 }
    }
}
