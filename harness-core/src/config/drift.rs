//! The `drift` section.

mod validation;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::util::glob::Glob;

/// Facts about the code, the prose that must agree with them, and the drift log. Each part can be used alone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Drift {
    /// The committed JSON record of the facts. Without this key, `.harness/snapshot.json` is checked if it exists.
    pub snapshot: Option<String>,
    /// The facts, by name. Each has `.count` and `.names`; a fact with one item also has `.value`.
    pub facts: BTreeMap<String, Fact>,
    /// What the prose says about the facts.
    pub claims: Vec<Claim>,
    /// Historical documents that are not checked for claims, in addition to the log and changelogs.
    pub history: Vec<Glob>,
    /// The path of the drift log, an append-only Markdown file of incorrect claims. Without this key,
    /// `.harness/drift-log.md` is checked if it exists.
    pub log: Option<String>,
    /// The git branch whose past log sections may not change; `origin/HEAD` or `origin/main` when absent.
    pub base: Option<String>,
    /// Additional regexes that detect an agent admitting a mistake. Case is ignored.
    pub admissions: Vec<String>,
}

/// A fact about the code: a set of names derived from `files` or from a `command`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Fact {
    /// The files to read. With no `pattern` or `key`, each file is one item, named without its extension.
    pub files: Vec<Glob>,
    /// Files to exclude.
    pub exclude: Vec<Glob>,
    /// A shell command. With no `pattern`, each line that it prints is one item.
    pub command: Option<String>,
    /// The timeout of `command` in seconds; 60 by default.
    pub timeout: Option<u64>,
    /// A regex; each match, or its first group, is one item. `^` and `$` match at every line.
    pub pattern: Option<String>,
    /// A regex; `pattern` applies only after its matches.
    pub from: Option<String>,
    /// A regex that ends the region that `from` started.
    pub to: Option<String>,
    /// A value in a JSON, YAML or TOML file, such as `package.version`, `jobs.*.name` or `/a.b/0`.
    pub key: Option<String>,
    /// A regex on each file's path; its first group names the item. Files it does not match are left out.
    pub name: Option<String>,
    /// A template applied to each name, such as `{}Adapter`.
    pub rename: Option<String>,
    /// How to extract a set of names from each file.
    pub each: Option<Extract>,
    /// The key of each item's set in the snapshot, and its column in a generated table; `names` by default.
    pub set_name: Option<String>,
    /// Additional fields of each item, by name. They are recorded in the snapshot and shown in a generated table.
    pub fields: BTreeMap<String, ItemField>,
}

/// How one value is extracted from the file of an item. Give one of `path`, `pattern` and `key`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ItemField {
    /// A regex on the file's path; its first match, or that match's first group, is the value.
    pub path: Option<String>,
    /// A regex on the file's text; its first match, or that match's first group, is the value.
    pub pattern: Option<String>,
    /// A value in a JSON, YAML or TOML file.
    pub key: Option<String>,
    /// Replacements for extracted values, such as `{kt: kotlin}`.
    pub map: BTreeMap<String, String>,
    /// The value for a file in which nothing is found. Without it, such a file is an error.
    pub default: Option<String>,
}

/// How names are extracted from one text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Extract {
    /// A regex; each match, or its first group, is one name.
    pub pattern: Option<String>,
    /// A regex; `pattern` applies only after its matches.
    pub from: Option<String>,
    /// A regex that ends the region that `from` started.
    pub to: Option<String>,
    /// A value in a JSON, YAML or TOML file.
    pub key: Option<String>,
}

/// Prose that must agree with a fact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Claim {
    /// The documents.
    pub files: Vec<Glob>,
    /// `FACT.count`, `.value`, `.names` or `.sets`; `FACT.ITEM.count` or `.names` for one item's set.
    pub equals: String,
    /// A regex whose first group is the number, value or names; without a group, the number in the match is the claim.
    /// Case, emphasis and line wraps are ignored.
    pub pattern: Option<String>,
    /// The heading of the section that contains the claim.
    pub section: Option<String>,
    /// The title of the table column that contains the names.
    pub column: Option<String>,
    /// For `.sets`: the title of the column that contains each item's set.
    pub set_column: Option<String>,
    /// Documents to exclude.
    #[serde(default)]
    pub exclude: Vec<Glob>,
    /// A line that contains one of these strings is exempt, as is one marked `<!-- drift: ignore -->`.
    #[serde(default)]
    pub except: Vec<String>,
}

/// The parsed form of `Claim::equals`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ClaimTarget<'a> {
    pub fact: &'a str,
    pub item: Option<&'a str>,
    pub property: FactProperty,
}

/// The property of a fact that a claim states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FactProperty {
    Count,
    Value,
    Names,
    Sets,
}

impl Fact {
    /// Returns the extraction settings; `None` if the items are the files or the command's output lines.
    pub(crate) fn extraction_settings(&self) -> Option<Extract> {
        let Self { pattern, from, to, key, .. } = self.clone();
        Some(Extract { pattern, from, to, key }).filter(|extract| *extract != Extract::default())
    }
}

impl Claim {
    /// Parses `equals`.
    pub(crate) fn parse_target(&self) -> Result<ClaimTarget<'_>> {
        let (subject, property) = match self.equals.rsplit_once('.') {
            Some((subject, "count")) => (subject, FactProperty::Count),
            Some((subject, "value")) => (subject, FactProperty::Value),
            Some((subject, "names")) => (subject, FactProperty::Names),
            Some((subject, "sets")) => (subject, FactProperty::Sets),
            _ => {
                let error = Error::config(format!("`{}` does not say what to compare", self.equals));
                return Err(error.with_help("write a fact's name and `.count`, `.value`, `.names` or `.sets`"));
            }
        };
        let (fact, item) = subject.split_once('.').map_or((subject, None), |(fact, item)| (fact, Some(item)));
        Ok(ClaimTarget { fact, item, property })
    }
}
