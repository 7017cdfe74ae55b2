//! The `cross_check` section.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

/// Counts that are compared with the project once the rules are read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CrossCheck {
    /// The counts, by name.
    pub expected_counts: BTreeMap<String, ExpectedCount>,
    /// The command of each count that is given as a bare number.
    pub verify_command: Option<String>,
}

/// One count.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum ExpectedCount {
    /// The number that `verify_command` must print.
    Bare(i64),
    /// A count with its own command.
    Full(Count),
}

/// A count with its own command.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Count {
    /// A shell command that prints one integer.
    pub command: String,
    /// The number it should print.
    pub expected: i64,
    /// On drift, run `heal_command`; without one, update `expected` in the config.
    #[serde(default)]
    pub auto_heal: bool,
    /// A shell command that restores the expected count.
    #[serde(default)]
    pub heal_command: Option<String>,
}

impl<'de> Deserialize<'de> for ExpectedCount {
    fn deserialize<D: Deserializer<'de>>(node: D) -> Result<Self, D::Error> {
        let tree = serde_json::Value::deserialize(node)?;
        if let Some(number) = tree.as_i64() {
            return Ok(Self::Bare(number));
        }
        crate::formats::yaml::from_tree_strict(&tree).map(Self::Full).map_err(de::Error::custom)
    }
}
