//! The committed record of the changes made by `init`. It contains no user content and no machine-specific data.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Error, Optional, Result};
use crate::formats::json;
use crate::host::git::Git;
use crate::host::project::Project;
use crate::setup::SetupChoices;
use crate::util::{path, text};

/// The path of the setup record, relative to the project root.
pub const RECORD_FILE: &str = ".harness/setup.json";
const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SetupRecord {
    version: u32,
    pub choices: SetupChoices,
    pub files: BTreeMap<String, FileEntry>,
    /// The directories that `init` created. `uninstall` removes those that are empty.
    #[serde(rename = "folders")]
    pub directories: BTreeSet<String>,
}

/// The managed content of one file.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FileEntry {
    /// If `init` created the file, the [`compute_fingerprint`] result for its content before the edits in the other
    /// fields.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub created: Option<String>,
    /// The fingerprint of each block, by name; empty when it is not known.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub blocks: BTreeMap<String, String>,
    /// Whether the file has generated hook handlers, which are identified by their commands.
    #[serde(rename = "wired", skip_serializing_if = "std::ops::Not::not")]
    pub has_hooks: bool,
    /// Elements added to JSON lists.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<JsonEntry>,
    /// Properties added to JSON objects.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<JsonEntry>,
    /// The legacy Python hook handlers that were removed.
    #[serde(rename = "displaced", skip_serializing_if = "Vec::is_empty")]
    pub replaced_handlers: Vec<JsonEntry>,
}

/// A JSON value, with the key path of its property or of the list that contains it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct JsonEntry {
    #[serde(rename = "at")]
    pub keys: Vec<String>,
    pub value: Value,
}

/// Returns a digest of `content` that is unaffected by git's line ending conversion.
pub(crate) fn compute_fingerprint(content: &str) -> String {
    text::compute_digest(content.replace("\r\n", "\n"))
}

impl SetupRecord {
    pub(crate) fn load(project: Project<'_>) -> Result<Self> {
        let Some(bytes) = project.read(RECORD_FILE).optional()? else { return Ok(Self::default()) };
        let invalid_record_error =
            |error: Error| error.in_file(RECORD_FILE).with_help("restore it from git, or delete it");
        let record: Self = json::parse(&bytes).map_err(invalid_record_error)?;
        if record.version != VERSION {
            let message = format!("`version` is {}, but only version {VERSION} is supported", record.version);
            return Err(Error::config(message).in_file(RECORD_FILE).with_help("upgrade harness"));
        }
        // The record of a cloned repository is untrusted, so reject paths outside the repository.
        let repository_root = Git::discover(project).map_or(project.root, |git| git.repository_root);
        let is_outside = |name: &&String| path::strip_directory_prefix(repository_root, &project.path(name)).is_none();
        match record.files.keys().chain(&record.directories).find(is_outside) {
            Some(name) => Err(invalid_record_error(Error::config(format!("`{name}` is outside the repository")))),
            None => Ok(record),
        }
    }

    pub(crate) fn serialize_to_json(&mut self) -> String {
        self.version = VERSION;
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }
}
