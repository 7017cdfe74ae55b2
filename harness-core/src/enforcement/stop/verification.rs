//! Self-verification: a change to the policy files must be followed by an audit.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::config;
use crate::config::policy::Policy;
use crate::config::policy_files;
use crate::formats::json;
use crate::host::FileKind;
use crate::host::project::Project;
use crate::util::text;

const AUDITED_SNAPSHOT_FILE: &str = "audited.json";
const FORMAT_VERSION: u32 = 1;

/// Content digests of the config, the hook registrations, the audit file and the rule files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PolicySnapshot {
    version: u32,
    digests: BTreeMap<String, String>,
}

impl PolicySnapshot {
    /// Captures the current digests of the policy files.
    pub(crate) fn capture(project: Project<'_>, policy: &Policy) -> Self {
        let tier1 = policy.config.tiers.tier1.iter().filter(|entry| entry.is_static());
        let tier2 = policy.tier2.decode_all();
        let sources = tier1.map(|entry| &entry.source).chain(tier2.iter().map(|entry| &entry.source));
        // Exclude rules fetched from a store, which other sessions can update.
        let sources = sources.filter(|source| !source.starts_with(crate::host::project::STATE_DIRECTORY));
        let configured = sources.chain(&policy.config.stop.audit_checks_path).map(String::as_str);
        let config_name = config::location::get_config_name(project);
        let files: BTreeSet<_> = configured.chain([config_name.as_str()]).chain(policy_files::AUDIT_FILES).collect();
        let file_digests =
            files.into_iter().filter_map(|file| Some((file.into(), text::compute_digest(project.read(file).ok()?))));
        let list_files = |name: &str| match project.host.stat(&project.path(name)).map(|metadata| metadata.kind) {
            Some(FileKind::Folder) => {
                let entries = project.host.list(&project.path(name)).unwrap_or_default();
                entries.iter().map(|entry| format!("{name}/{}", entry.name)).collect()
            }
            Some(_) => vec![name.to_owned()],
            None => Vec::new(),
        };
        let hook_files = policy_files::HOOK_REGISTRATION_PATHS.into_iter().flat_map(list_files);
        let hook_digests =
            hook_files.filter_map(|file| digest_hook_settings(project, &file).map(|digest| (file, digest)));
        Self { version: FORMAT_VERSION, digests: file_digests.chain(hook_digests).collect() }
    }

    /// Loads the snapshot stored at `path`. Returns `None` if it is missing, invalid or has another format version.
    pub(crate) fn load(project: Project<'_>, path: &str) -> Option<Self> {
        project.load_json(path).filter(|stored: &Self| stored.version == FORMAT_VERSION)
    }

    /// Updates the config's digest, so that its current content does not count as a change.
    pub(crate) fn accept_config(&mut self, project: Project<'_>) {
        let name = config::location::get_config_name(project);
        self.digests.extend(project.read(&name).map(|bytes| (name, text::compute_digest(bytes))));
    }

    /// Returns the files that differ from `earlier`, or none if an audit has run on exactly this snapshot.
    pub(crate) fn unaudited_since(&self, project: Project<'_>, earlier: &Self) -> Vec<String> {
        if self == earlier || Self::load(project, &project.state_path(AUDITED_SNAPSHOT_FILE)).as_ref() == Some(self) {
            return Vec::new();
        }
        let files: BTreeSet<_> = self.digests.keys().chain(earlier.digests.keys()).collect();
        files.into_iter().filter(|file| self.digests.get(*file) != earlier.digests.get(*file)).cloned().collect()
    }

    /// Returns a digest of the whole snapshot.
    pub(crate) fn combined_digest(&self) -> String {
        text::compute_digest(format!("{:?}", self.digests))
    }
}

/// Hashes only the hook settings in `file`, because agents also store the user's permissions there.
fn digest_hook_settings(project: Project<'_>, file: &str) -> Option<String> {
    let bytes = project.read(file).ok()?;
    let Ok(settings) = json::parse::<Value>(&bytes) else { return Some(text::compute_digest(bytes)) };
    let hooks = [settings.get("hooks"), settings.get("disableAllHooks")];
    hooks.iter().any(Option::is_some).then(|| text::compute_digest(format!("{hooks:?}")))
}

/// Records that an audit has run on the current content of the policy files.
#[cfg(feature = "runtime")]
pub(crate) fn record_audit(project: Project<'_>, policy: &Policy) -> crate::Result<()> {
    project.save_json(&project.state_path(AUDITED_SNAPSHOT_FILE), &PolicySnapshot::capture(project, policy))
}
