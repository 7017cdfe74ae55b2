//! The user config, which has lower precedence than each project's config.

use serde_json::{Map, Value, json};

use super::gates::Delivery;
use super::lifecycle::SessionCommand;
use super::{Config, FILE_NAME, policy_files};
use crate::error::{Error, Result};
use crate::formats::yaml;
use crate::formats::yaml::Parsed;
use crate::util::path;

/// The path of the user config, relative to the home directory.
pub(crate) const USER_CONFIG_FILE: &str = ".config/harness/startup-config.yaml";

/// The sections that apply in a user config. The others describe one project's files.
const SUPPORTED_SECTIONS: [&str; 8] = ["tiers", "gates", "checks", "guards", "stop", "edits", "lint", "lifecycle"];
/// The keys of `lifecycle` that apply in a user config.
const SESSION_COMMAND_KEYS: [&str; 2] = ["on_start", "on_end"];

/// A validated user config.
///
/// ```
/// use harness_core::internal::config::user::UserConfig;
/// let user_config = UserConfig::parse("/home/dev", "tiers: {tier1: [{name: habits, source: habits.md}]}")?;
/// let config = user_config.merge_under("tiers: {tier1: [{name: core, source: core.md}]}")?.value;
/// assert_eq!(config.tiers.tier1[1].source, "/home/dev/.config/harness/habits.md");
/// # Ok::<(), harness_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct UserConfig {
    directory: String,
    tree: Value,
    warnings: Vec<Error>,
}

impl UserConfig {
    /// Parses and validates `text` as the user config of the directory `home`.
    pub fn parse(home: &str, text: &str) -> Result<Self> {
        let (file, directory) =
            (path::join(home, USER_CONFIG_FILE), path::join(home, policy_files::USER_CONFIG_DIRECTORY));
        let Parsed { value: config, mut warnings } = Config::parse(&file, text)?;
        let mut sections = yaml::parse::<Map<String, Value>>(&file, text)?.value;
        let known = serde_json::to_value(&config).unwrap_or_default();
        let mut warn_unsupported = |keys: &[&str]| {
            if known.pointer(&format!("/{}", keys.join("/"))).is_some() {
                let error = Error::config(format!("`{}` has no effect in a user config", keys.join(".")))
                    .with_help("move it to a project's config");
                let steps: Vec<_> = keys.iter().map(|key| (*key).into()).collect();
                warnings.push(error.in_file(&file).at_line(yaml::find_line(text, &steps)));
            }
        };
        sections.retain(|key, _| {
            let is_supported = SUPPORTED_SECTIONS.contains(&key.as_str());
            if !is_supported {
                warn_unsupported(&[key]);
            }
            is_supported
        });
        if let Some(Value::Object(lifecycle)) = sections.get_mut("lifecycle") {
            let other_keys = lifecycle.keys().filter(|key| !SESSION_COMMAND_KEYS.contains(&key.as_str()));
            other_keys.for_each(|key| warn_unsupported(&["lifecycle", key]));
            // As objects, the commands are entries, which a project's list extends instead of replacing.
            let to_entry = |command: &SessionCommand| match command {
                SessionCommand::Line(line) => json!({ "command": line }),
                SessionCommand::Full(options) => json!(options),
            };
            let lists =
                [&config.lifecycle.on_start, &config.lifecycle.on_end].map(|list| list.iter().map(to_entry).collect());
            *lifecycle = SESSION_COMMAND_KEYS.map(String::from).into_iter().zip(lists).collect();
        }
        let mut tiers = config.tiers;
        let tier1 = tiers.tier1.iter_mut().filter(|entry| entry.is_static()).map(|entry| &mut entry.source);
        for source in tier1.chain(tiers.tier2.iter_mut().map(|entry| &mut entry.source)) {
            *source =
                source.strip_prefix("~/").map_or_else(|| path::join(&directory, source), |rest| path::join(home, rest));
        }
        sections.insert("tiers".into(), serde_json::to_value(tiers).unwrap_or_default());
        Ok(Self { directory, tree: sections.into(), warnings })
    }

    /// Merges this config under the project config `project_text`. Lists of entries are concatenated, and the project's
    /// entry wins if two have the same `name`. Any other project value replaces the user's.
    pub fn merge_under(self, project_text: &str) -> Result<Parsed<Config>> {
        let mut warnings = Config::parse(FILE_NAME, project_text)?.warnings;
        let project = yaml::parse::<Map<String, Value>>(FILE_NAME, project_text)?.value;
        let value: Config = yaml::from_tree(&merge_trees(self.tree, project.into()))?.value;
        value.validate().map_err(|invalid| invalid.error.in_file(path::join(&self.directory, FILE_NAME)))?;
        warnings.extend(self.warnings);
        Ok(Parsed { value, warnings })
    }

    /// Returns this config for use in an untrusted project, without the settings that depend on that project's files.
    pub fn into_standalone(self) -> Result<Parsed<Config>> {
        let memory = path::join(&self.directory, "memory.md");
        let mut parsed = self.merge_under("")?;
        let config = &mut parsed.value;
        config.stop.require_audit_pass = false;
        config.stop.require_self_verification = false;
        config.lifecycle.memory = Some(memory);
        // The agent would have to ask before reading a rule file outside the project.
        config.gates.delivery = Delivery::Inline;
        Ok(parsed)
    }

    pub(crate) fn into_tree(self) -> Value {
        self.tree
    }

    /// Whether any string value in the user config, such as a command, equals `text`.
    pub fn contains_string(&self, text: &str) -> bool {
        let mut values = vec![&self.tree];
        while let Some(value) = values.pop() {
            match value {
                Value::String(string) if string == text => return true,
                Value::Array(items) => values.extend(items),
                Value::Object(fields) => values.extend(fields.values()),
                _ => {}
            }
        }
        false
    }
}

/// Merges the tree `overlay` over `base`, by the rules of [`UserConfig::merge_under`].
pub(crate) fn merge_trees(base: Value, overlay: Value) -> Value {
    match (base, overlay) {
        (base, Value::Null) => base,
        (Value::Array(mut base), Value::Array(mut overlay)) if base.first().is_some_and(Value::is_object) => {
            base.retain(|entry| {
                entry.get("name").is_none_or(|name| overlay.iter().all(|other| other.get("name") != Some(name)))
            });
            overlay.append(&mut base);
            overlay.into()
        }
        (Value::Object(mut base), Value::Object(overlay)) => {
            for (key, value) in overlay {
                let base_value = base.remove(&key).unwrap_or_default();
                base.insert(key, merge_trees(base_value, value));
            }
            base.into()
        }
        (_, overlay) => overlay,
    }
}
