//! The committed snapshot of the facts. It is compared by value, so its formatting does not matter.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::facts::{self, DerivedFact, FactItems, Facts, ItemFields};
use super::files::ProjectFiles;
use super::snapshot_format::{REGENERATE_HELP, describe_changes, parse_snapshot, serialize_facts};
use super::snapshot_merge;
use crate::config::drift::Drift;
use crate::error::{Error, ErrorKind, Optional, Result};
use crate::formats::json;
use crate::formats::json_patch::patch_json;
use crate::host::project::Project;
use crate::report::{CheckResult, Finding};
use crate::util::text;

const DEFAULT_FILE: &str = ".harness/snapshot.json";

/// The facts as they are now, and how the stored snapshot differs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "DriftSnapshot")]
pub struct Snapshot {
    /// The path of the snapshot file.
    pub file: String,
    /// Each fact's items, with each item's own set.
    pub facts: BTreeMap<String, FactItems>,
    /// The additional fields of each item, for the facts that have `fields`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, ItemFields>,
    /// The key of the items' sets, for the facts that have a `set_name`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub set_names: BTreeMap<String, String>,
    /// The facts serialized as JSON.
    pub text: String,
    /// Whether the file was written.
    pub written: bool,
    /// The differences from the previously stored snapshot.
    pub changes: Vec<String>,
}

impl Snapshot {
    /// Derives every fact, and writes nothing.
    pub fn from_project(project: Project<'_>, config: &Drift) -> Result<Self> {
        if config.facts.is_empty() {
            return Err(Error::config("there are no facts to record")
                .in_file(crate::config::location::get_config_name(project))
                .with_help("add one to `drift.facts`, such as `adapters: {files: \"src/adapters/*.rs\"}`"));
        }
        let files = ProjectFiles::new(project);
        let derive = |(name, fact): (&String, _)| Ok((name.clone(), facts::derive_fact(&files, name, fact)?));
        let facts = config.facts.iter().map(derive).collect::<Result<Facts>>()?;
        let with_fields = facts.iter().filter(|(_, fact)| !fact.fields.is_empty());
        Ok(Self {
            file: snapshot_path(config).into(),
            text: serialize_facts(&facts)?,
            fields: with_fields.map(|(name, fact)| (name.clone(), fact.fields.clone())).collect(),
            set_names: facts.iter().filter_map(|(name, fact)| Some((name.clone(), fact.set_name.clone()?))).collect(),
            facts: facts.into_iter().map(|(name, fact)| (name, fact.items)).collect(),
            written: false,
            changes: Vec::new(),
        })
    }

    /// Writes the file unless it already contains these values. Keys that a snapshot does not produce are kept.
    /// It is an error if the existing file is not a snapshot.
    pub fn write_if_changed(mut self, project: Project<'_>) -> Result<Self> {
        let stored = project.read_text(&self.file).optional()?.unwrap_or_default();
        let facts = self.to_facts();
        let old = match parse_snapshot(&stored, &facts) {
            Ok(old) => old,
            Err(error) if error.kind != ErrorKind::Input => return Err(error.in_file(self.file)),
            Err(error) => {
                if let Some(key) = snapshot_merge::find_user_key(&stored, &facts) {
                    let help = format!("repair the JSON; regenerating the file would lose `{key}`");
                    return Err(error.in_file(self.file).with_help(help));
                }
                project.write_edited(&self.file, &self.text)?;
                return Ok(Self { written: true, ..self });
            }
        };
        self.changes = describe_changes(&old, &facts).into_iter().map(|(_, change)| change).collect();
        self.written = !self.changes.is_empty();
        if self.written {
            let old_facts = old.into_iter().map(|(name, fact)| (name, fact.content)).collect();
            let text = if stored == serialize_facts(&old_facts)? {
                self.text.clone()
            } else {
                let tree = json::parse(stored.as_bytes())?;
                patch_json(&stored, &tree, &snapshot_merge::merge_facts(&tree, &facts), "name")
                    .map_err(|error| error.in_file(&self.file))?
            };
            project.write_edited(&self.file, &text)?;
        }
        Ok(self)
    }

    fn to_facts(&self) -> Facts {
        let to_fact = |(name, items): (&String, &FactItems)| {
            let fields = self.fields.get(name).cloned().unwrap_or_default();
            (name.clone(), DerivedFact { items: items.clone(), fields, set_name: self.set_names.get(name).cloned() })
        };
        self.facts.iter().map(to_fact).collect()
    }
}

impl fmt::Display for Snapshot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = if self.written { "written" } else { "up to date" };
        write!(formatter, "{}: {}, {state}", self.file, text::format_count(self.facts.len(), "fact"))?;
        self.changes.iter().try_for_each(|change| write!(formatter, "\n  {change}"))
    }
}

/// Compares the stored snapshot with the facts that could be derived.
pub(crate) fn check_snapshot(project: Project<'_>, config: &Drift, facts: &Facts) -> Option<CheckResult> {
    const CHECK_NAME: &str = "drift.snapshot";
    let file = snapshot_path(config);
    if config.snapshot.is_none() && (config.facts.is_empty() || !project.is_file(file)) {
        return None;
    }
    let compare = || {
        let Some(stored) = project.read_text(file).optional()? else {
            return Ok(vec![Finding::with_location(file, None, format!("the snapshot is missing; {REGENERATE_HELP}"))]);
        };
        let old = parse_snapshot(&stored, facts)?;
        if let Some(name) = config.facts.keys().find(|name| !facts.contains_key(*name)) {
            return Err(Error::config(format!("cannot be compared until the fact `{name}` is fixed")));
        }
        let finding = |(fact, change): (&str, String)| {
            let line = stored
                .find(&format!("{}: {{", Value::from(fact)))
                .map_or(1, |offset| text::line_number_at(&stored, offset));
            Finding::with_location(file, line, format!("the snapshot is stale: {change}; {REGENERATE_HELP}"))
        };
        Ok(describe_changes(&old, facts).into_iter().map(finding).collect())
    };
    Some(compare().map_or_else(
        |error| CheckResult::from_error(CHECK_NAME, error.in_file(file)),
        |findings| CheckResult::fail_on_findings(CHECK_NAME, findings),
    ))
}

fn snapshot_path(config: &Drift) -> &str {
    config.snapshot.as_deref().unwrap_or(DEFAULT_FILE)
}
