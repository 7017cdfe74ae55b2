//! The `mirror` section.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ValidationError;
use crate::error::Error;
use crate::formats::yaml::PathSegment;
use crate::util::glob::Glob;
use crate::util::path;

/// Keeps a copy of one agent's configuration for the other agents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Mirror {
    /// The source directory.
    pub from: String,
    /// The destination directory.
    pub to: String,
    /// Instruction files, each with the name of its copy; `{}` copies none.
    pub routers: BTreeMap<String, String>,
    /// Files and directories, relative to `from`, that are neither copied nor indexed.
    pub exclude: Vec<Glob>,
    /// Whether `from` and `routers` are copied. If false, a sync only regenerates regions.
    pub copy: bool,
    /// The files whose `AUTO` regions a sync regenerates.
    pub index: Vec<Glob>,
    /// Regions of your own, by the name in their markers.
    pub regions: BTreeMap<String, Region>,
}

/// The definition of a generated region.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Region {
    /// The content. Each placeholder, such as `{tests.count}` or `{modules.tree}`, is replaced.
    pub template: Option<String>,
    /// The files that `modules` and `tests` cover in this region; all of the project's by default.
    pub files: Vec<Glob>,
    /// Files that `modules` and `tests` leave out in this region.
    pub exclude: Vec<Glob>,
    /// Another tool generates the region, so a sync leaves it unchanged.
    pub external: bool,
}

impl Default for Mirror {
    fn default() -> Self {
        let routers = [("CLAUDE.md".into(), "AGENTS.md".into())].into();
        Self {
            from: ".claude".into(),
            to: ".agents".into(),
            routers,
            exclude: Vec::new(),
            copy: true,
            index: Vec::new(),
            regions: BTreeMap::new(),
        }
    }
}

impl Mirror {
    /// The same settings with every path normalised.
    #[must_use]
    pub fn to_normalized(&self) -> Self {
        let routers = self.routers.iter().map(|(from, to)| (path::normalize(from), path::normalize(to))).collect();
        Self { from: path::normalize(&self.from), to: path::normalize(&self.to), routers, ..self.clone() }
    }

    pub(super) fn validate(&self) -> Result<(), ValidationError> {
        let Self { from, to, routers, .. } = &self.to_normalized();
        let invalid = |key: &str, message: String, help: &str| {
            Err(ValidationError::at_path(
                [PathSegment::from("mirror"), key.into()],
                Error::config(message).with_help(help),
            ))
        };
        for (name, region) in &self.regions {
            if name.is_empty() || !name.chars().all(is_region_name_char) {
                return invalid(
                    "regions",
                    format!("`{name}` cannot name a region"),
                    "use letters, digits, `_`, `-` and `.`",
                );
            }
            if region.template.is_some() == region.external {
                let help = "give either `template` or `external: true`";
                return invalid("regions", format!("the region `{name}` needs one source"), help);
            }
        }
        if self.index.is_empty() && !self.regions.is_empty() {
            return invalid(
                "regions",
                "`mirror.regions` applies to no file".into(),
                "name the files in `mirror.index`",
            );
        }
        let files = routers.iter().flat_map(|(source, copy)| [("routers", source), ("routers", copy)]);
        for (key, name) in [("from", from), ("to", to)].into_iter().chain(files) {
            if path::is_absolute(name) || matches!(name.split('/').next(), Some("" | ".." | "~" | ".git")) {
                let help = "give a path inside the config's directory";
                return invalid(key, format!("`mirror.{key}`: `{name}` is not inside the project"), help);
            }
        }
        if path::strip_directory_prefix(from, to).or(path::strip_directory_prefix(to, from)).is_some() {
            return invalid("to", format!("`{from}` and `{to}` overlap"), "give two separate directories");
        }
        let has_conflict = |copy: &&String| {
            let is_in_mirrored_directory =
                path::strip_directory_prefix(from, copy).or(path::strip_directory_prefix(to, copy)).is_some();
            is_in_mirrored_directory
                || routers.contains_key(*copy)
                || routers.values().filter(|other| other == copy).count() > 1
        };
        match routers.values().find(has_conflict) {
            Some(copy) => invalid("routers", format!("`{copy}` has two uses"), "give each copy a name of its own"),
            None => Ok(()),
        }
    }
}

pub(crate) fn is_region_name_char(c: char) -> bool {
    c.is_alphanumeric() || "_-.".contains(c)
}
