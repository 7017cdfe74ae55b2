//! The `gates` section.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How the rule files are enforced.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Gates {
    /// Block every tool except reading until the agent has loaded all tier 1 files.
    pub block_until_tier1: bool,
    /// Block a call that contains a tier 2 trigger until the agent has loaded that file. `paths` work without this
    /// setting.
    pub tier2_keyword_scan: bool,
    /// The arguments of a tool that are scanned for triggers.
    pub keyword_scan_fields: Vec<String>,
    /// The maximum number of characters scanned in each argument; unlimited by default.
    pub keyword_scan_max_chars: Option<usize>,
    /// The prompt counts at which the agent is warned that the session is long.
    pub prompt_health_warnings: Vec<u32>,
    /// How rule files are delivered to the agent.
    pub delivery: Delivery,
}

impl Default for Gates {
    fn default() -> Self {
        Self {
            block_until_tier1: false,
            tier2_keyword_scan: false,
            keyword_scan_fields: ["command", "file_path", "prompt", "description"].map(String::from).into(),
            keyword_scan_max_chars: None,
            prompt_health_warnings: vec![40, 60, 80],
            delivery: Delivery::Read,
        }
    }
}

/// How rule files are delivered to the agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// The agent must read the files itself.
    Read,
    /// The files are included in the hook's response, up to its size limit.
    Inline,
}
