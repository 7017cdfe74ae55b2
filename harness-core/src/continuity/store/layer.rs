//! Converts a database's rules, checks and settings to a config layer and the files that the agent reads.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::backlog::Backlog;
use super::settings;
use super::table::{self, Row, StoreContents};
use crate::config::tiers::{BACKLOG_FILE, Tier1, Tier1Kind};
use crate::config::user::UserConfig;
use crate::config::{self, Config};
use crate::error::{Error, Result};
use crate::formats::yaml;
use crate::formats::yaml::Parsed;
use crate::host::project::Project;
use crate::util::path;

pub(super) const REPORT_ENTRY_NAME: &str = "infra-report";
pub(super) const BACKLOG_ENTRY_NAME: &str = "backlog";

/// The rows last fetched from a database. Sessions use this copy, so tool calls need no connection.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoreSnapshot {
    /// The version of this format.
    pub version: u32,
    /// When it was fetched.
    pub time: jiff::Timestamp,
    /// The rows that a session needs.
    pub contents: StoreContents,
    /// For a shared server, the commands and settings that this user has approved. `None` trusts everything.
    pub approved: Option<BTreeSet<String>>,
}

/// The part of a policy that comes from a database.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ConfigLayer {
    /// The config, as a tree.
    pub tree: Value,
    /// The content of the files that `tree` refers to, by path.
    pub files: BTreeMap<String, String>,
    /// The commands and settings that are excluded until the user approves them.
    pub unapproved: Vec<String>,
    /// The original rule texts of each entry, by tier and name.
    rules: BTreeMap<(i64, String), Vec<String>>,
    backlog_file: String,
}

impl StoreSnapshot {
    /// The format version that this build writes.
    pub const VERSION: u32 = 1;

    /// Builds the config layer for this snapshot, with its file paths under `directory`.
    pub fn build_layer(&self, directory: &str) -> ConfigLayer {
        let mut unapproved = Vec::new();
        let mut check_approval = |text: String| {
            let is_approved = self.approved.as_ref().is_none_or(|approved| approved.contains(&text));
            unapproved.extend((!is_approved && !unapproved.contains(&text)).then_some(text));
            is_approved
        };
        let checks = self.contents.active_rows("checks").filter(|row| check_approval(table::get_text(row, "command")));
        let checks = checks.map(settings::build_check_entry).collect();
        let mut tree = settings::build_tree(&self.contents);
        settings::remove_unapproved(&mut tree, check_approval);

        let backlog_file = path::join(directory, BACKLOG_FILE);
        let files = [(backlog_file.clone(), Backlog::from_contents(&self.contents).to_json())].into();
        let mut layer = ConfigLayer { tree: tree.into(), files, unapproved, rules: BTreeMap::new(), backlog_file };
        settings::prepend_entries(&mut layer.tree, &["checks"], checks);
        layer.add_tier1(&self.contents, directory);
        layer.add_tier2(&self.contents, directory);
        layer
    }
}

/// Returns the active rules of `tier`.
pub(super) fn get_active_rules(contents: &StoreContents, tier: i64) -> impl Iterator<Item = &Row> {
    contents.active_rows("rules").filter(move |rule| table::get_integer(rule, "tier").unwrap_or(1) == tier)
}

/// Builds the `tiers` entry for `rule`, whose content is in the file `source`.
pub(super) fn build_tier_entry(rule: &Row, tier: i64, source: &str) -> Value {
    let mut entry = table::parse_options(rule);
    entry.retain(|field, _| field == "description" || (field == "paths" && tier == 2));
    let description = Some(table::get_text(rule, "description")).filter(|text| !text.is_empty());
    entry.extend(description.map(|text| ("description".into(), text.into())));
    entry.extend([("name".into(), table::get_text(rule, "name").into()), ("source".into(), source.into())]);
    entry.extend((tier == 2).then(|| ("triggers".into(), table::get_list(rule, "triggers", ',').into())));
    entry.into()
}

impl ConfigLayer {
    fn add_tier1(&mut self, contents: &StoreContents, directory: &str) {
        let mut categories = BTreeMap::<_, BTreeMap<_, _>>::new();
        for rule in get_active_rules(contents, 1) {
            let category = match table::get_text(rule, "category") {
                category if category.trim().is_empty() => "general".into(),
                category if [REPORT_ENTRY_NAME, BACKLOG_ENTRY_NAME].contains(&category.as_str()) => {
                    format!("{category}-rules")
                }
                category => category,
            };
            categories
                .entry(category)
                .or_default()
                .insert(table::get_text(rule, "name"), table::get_text(rule, "content"));
        }
        let mut entries = Vec::new();
        for (category, rules) in categories {
            let sections: String =
                rules.iter().map(|(name, rule)| format!("\n## {name}\n\n{}\n", rule.trim_end())).collect();
            let content = format!("# Rules: {category}\nCount: {}\n{sections}", rules.len());
            entries.push(json!({"name": category, "source": self.add_file(directory, 1, &category, content)}));
            self.rules.insert((1, category), rules.into_values().collect());
        }
        settings::prepend_entries(&mut self.tree, &["tiers", "tier1"], entries);
    }

    fn add_tier2(&mut self, contents: &StoreContents, directory: &str) {
        let mut entries = Vec::new();
        for rule in get_active_rules(contents, 2) {
            let (name, content) = (table::get_text(rule, "name"), table::get_text(rule, "content"));
            entries.push(build_tier_entry(rule, 2, &self.add_file(directory, 2, &name, content.clone())));
            self.rules.insert((2, name), vec![content]);
        }
        settings::prepend_entries(&mut self.tree, &["tiers", "tier2"], entries);
    }

    fn add_file(&mut self, directory: &str, tier: u8, name: &str, content: String) -> String {
        // Case-insensitive file systems would map `SQL` and `sql` to the same file.
        let distinct_name = if name.chars().any(char::is_uppercase) { &format!("{name} ") } else { name };
        let file = path::join(directory, &format!("tier{tier}-{}.md", path::to_safe_file_name(distinct_name)));
        self.files.insert(file.clone(), content);
        file
    }

    /// Merges this layer over `user_config` and under `project_config`. Errors and warnings are attributed to this
    /// layer, so the caller must have validated the other two.
    pub fn merge_configs(
        &self,
        project: Project<'_>,
        project_config: &str,
        user_config: Option<UserConfig>,
    ) -> Result<Parsed<Config>> {
        let mut warnings = yaml::from_tree::<Config>(&self.tree)?.warnings;
        let project_config = yaml::parse::<Row>(config::FILE_NAME, project_config)?.value;
        let (user_config, mut stored) = (user_config.map(UserConfig::into_tree).unwrap_or_default(), self.tree.clone());
        settings::rename_conflicting_guards(&mut stored, &user_config);
        let base = config::merge_trees(user_config, stored);
        let mut value: Config = yaml::from_tree(&config::merge_trees(base, project_config.into()))?.value;
        value.validate().map_err(|invalid| invalid.error)?;
        warnings.extend(self.add_builtin_entries(project, &mut value));
        Ok(Parsed { value, warnings })
    }

    /// Adds the check report to the start of tier 1 and the database's backlog to its end. Returns a warning for each
    /// database rule or check that `config` shadows.
    fn add_builtin_entries(&self, project: Project<'_>, config: &mut Config) -> Vec<Error> {
        let tier1 = &mut config.tiers.tier1;
        let create_if_missing = |tier1: &[Tier1], name: &str, kind: Tier1Kind| {
            let exists = tier1.iter().any(|entry| entry.kind == kind || entry.name == name);
            (!exists).then(|| Tier1 { name: name.into(), kind, ..Tier1::default() })
        };
        let (report, backlog) = (
            create_if_missing(tier1, REPORT_ENTRY_NAME, Tier1Kind::Checks),
            create_if_missing(tier1, BACKLOG_ENTRY_NAME, Tier1Kind::Backlog),
        );
        *tier1 = report.into_iter().chain(std::mem::take(tier1)).chain(backlog).collect();
        for entry in tier1.iter_mut().filter(|entry| entry.kind == Tier1Kind::Backlog) {
            entry.source.clone_from(&self.backlog_file);
        }
        let warning = |name: String| {
            let message = format!("`{name}` differs between the store and the config, and the config's is used");
            Error::config(message).with_help("remove it from one of them")
        };
        self.find_shadowed_names(project, config).into_iter().map(warning).collect()
    }

    fn find_shadowed_names(&self, project: Project<'_>, config: &Config) -> Vec<String> {
        let tier1 = config.tiers.tier1.iter().map(|entry| (1, &entry.name, &entry.source));
        let entries = tier1.chain(config.tiers.tier2.iter().map(|entry| (2, &entry.name, &entry.source)));
        let differs = |(tier, name, source): &(i64, &String, &String)| {
            let stored = self.rules.get(&(*tier, (*name).clone())).filter(|_| !self.files.contains_key(*source));
            stored.is_some_and(|stored| *stored != [project.read_text(source).unwrap_or_default()])
        };
        let commands: BTreeSet<_> = config.checks.iter().map(|check| check.command.as_str()).collect();
        let checks = self.tree.get("checks").map(settings::as_list).unwrap_or_default().iter();
        let checks = checks
            .filter(|check| check.get("command").and_then(Value::as_str).is_some_and(|line| !commands.contains(line)));
        let checks = checks.filter_map(|check| check.get("name").map(table::to_plain_text));
        entries.filter(differs).map(|(_, name, _)| name.clone()).chain(checks).collect()
    }
}
