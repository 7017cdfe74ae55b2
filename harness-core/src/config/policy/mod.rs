//! The compiled config, which the engine uses and a hook loads without parsing YAML.

mod guard_needles;
mod index;

use bytes::Bytes;
pub(crate) use guard_needles::{CallDependentRule, Haystack};
pub use index::{Index, Indexed};

use crate::config::guards::{GuardAction, GuardRule};
use crate::config::tiers::Tier2;
use crate::config::{self, Config};
use crate::error::{Error, Result};

/// A valid config, with its two long lists indexed.
///
/// ```
/// use harness_core::policy::Policy;
/// let policy = Policy::parse("tiers: {tier2: [{name: ship, source: ship.md, triggers: [deploy]}]}")?;
/// assert_eq!(policy.tier2.find_candidates("make deploy").len(), 1);
/// assert!(policy.tier2.find_candidates("make test").is_empty());
/// # Ok::<(), harness_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Policy {
    /// The config, without `tiers.tier2` and `guards.rules`. Callers outside the crate use `to_full_config`.
    pub(crate) config: Config,
    /// `tiers.tier2`.
    pub tier2: Index<Tier2>,
    /// `guards.rules`.
    pub guard_rules: Index<GuardRule>,
    /// The guard rules that are consulted after a call, to tell a stop which changes they permitted.
    pub(crate) call_dependent_rules: Index<CallDependentRule>,
    /// Whether any guard rule matches added text. If none does, written text is not scanned.
    pub(crate) has_content_rules: bool,
    /// Whether any guard rule is checked on the changed files. If none is, a stop does not check for unobserved
    /// changes.
    pub(crate) protects_files: bool,
    /// Keys of the config that have no effect.
    pub warnings: Vec<Error>,
}

impl Policy {
    /// Compiles the text of a `startup-config.yaml`.
    pub fn parse(text: &str) -> Result<Self> {
        let parsed = Config::parse(config::FILE_NAME, text)?;
        Ok(Self::new(parsed.value, parsed.warnings))
    }

    /// Compiles a config that has passed [`Config::validate`].
    pub fn new(mut config: Config, warnings: Vec<Error>) -> Self {
        let tier2 = Index::new(&std::mem::take(&mut config.tiers.tier2));
        let rules = &config.guards.rules;
        let has_content_rules = rules.iter().any(|rule| {
            !rule.content.is_empty() || (!rule.pattern.is_empty() && !rule.conditions().has_command_pattern())
        });
        let protects_files = rules
            .iter()
            .any(|rule| (rule.action >= GuardAction::Ask && rule.matches_every_write()) || rule.is_evaluated_at_stop());
        let call_dependent_rules =
            Index::new(&rules.iter().filter_map(CallDependentRule::from_rule).collect::<Vec<_>>());
        let guard_rules = Index::new(&std::mem::take(&mut config.guards.rules));
        Self { config, tier2, guard_rules, call_dependent_rules, has_content_rules, protects_files, warnings }
    }

    /// Returns the config with `tiers.tier2` and `guards.rules` restored.
    pub fn to_full_config(&self) -> Config {
        let mut config = self.config.clone();
        config.tiers.tier2 = self.tier2.decode_all();
        config.guards.rules = self.guard_rules.decode_all();
        config
    }

    /// Serializes the policy. The format is not stable between builds of the library.
    pub fn to_bytes(&self) -> Vec<u8> {
        let head = serde_json::to_vec(&(
            self.non_default_sections(),
            self.has_content_rules,
            self.protects_files,
            &self.warnings,
        ))
        .unwrap_or_default();
        let (tier2, rules, dependent) = (&self.tier2, &self.guard_rules, &self.call_dependent_rules);
        let parts: [&[u8]; 7] = [
            &head,
            &tier2.needles,
            &tier2.entries,
            &rules.needles,
            &rules.entries,
            &dependent.needles,
            &dependent.entries,
        ];
        let mut bytes = Vec::new();
        for part in parts {
            bytes.extend((part.len() as u64).to_le_bytes());
            bytes.extend(part);
        }
        bytes.extend(xxhash_rust::xxh3::xxh3_64(&bytes).to_le_bytes());
        bytes
    }

    /// Serializes the config without its default sections, so that a hook never loads the code that deserializes them.
    fn non_default_sections(&self) -> serde_json::Value {
        let [mut config_json, defaults] = [&self.config, &Config::default()].map(|config| serde_json::json!(config));
        if let Some(sections) = config_json.as_object_mut() {
            sections.retain(|name, section| defaults.get(name) != Some(section));
        }
        config_json
    }

    /// Deserializes the output of [`to_bytes`](Self::to_bytes); `None` if it is truncated or corrupt.
    pub fn from_bytes(mut bytes: Bytes) -> Option<Self> {
        let (body, checksum) = bytes.split_last_chunk()?;
        (xxhash_rust::xxh3::xxh3_64(body) == u64::from_le_bytes(*checksum)).then_some(())?;
        let mut next_part = || {
            let length = usize::try_from(u64::from_le_bytes(*bytes.first_chunk()?)).ok()?;
            let end = length.checked_add(8).filter(|end| *end <= bytes.len())?;
            Some(bytes.split_to(end).split_off(8))
        };
        let (config, has_content_rules, protects_files, warnings) = serde_json::from_slice(&next_part()?).ok()?;
        let tier2 = Index::from_parts(next_part()?, next_part()?);
        let guard_rules = Index::from_parts(next_part()?, next_part()?);
        let call_dependent_rules = Index::from_parts(next_part()?, next_part()?);
        Some(Self { config, tier2, guard_rules, call_dependent_rules, has_content_rules, protects_files, warnings })
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self::new(Config::default(), Vec::new())
    }
}
