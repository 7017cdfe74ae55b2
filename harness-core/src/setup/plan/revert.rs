//! Removes from a file the managed content that the setup record lists.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Plan;
use super::block::ManagedBlock;
use super::json::JsonDocument;
use super::record::{FileEntry, JsonEntry, RECORD_FILE, compute_fingerprint};
use crate::error::Result;
use crate::host::project::Project;
use crate::setup::outcome::SetupOutcome;
use crate::setup::registration;
use crate::util::text::compute_digest;

/// The file name includes the format version.
const ORIGINALS_FILE: &str = "originals.v1.json";

/// Copies of the files whose formatting [`strip_managed_content`] cannot restore, such as single-line JSON.
///
/// They may contain secrets, so they are stored in the state directory. Without them, only formatting is lost.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct OriginalFiles(BTreeMap<String, OriginalFile>);

#[derive(Serialize, Deserialize)]
struct OriginalFile {
    /// The digest of the file without managed content. It stops matching when the user edits the file.
    stripped: String,
    text: String,
}

impl OriginalFiles {
    pub(crate) fn load(project: Project<'_>) -> Self {
        project.load_json(&project.state_path(ORIGINALS_FILE)).unwrap_or_default()
    }

    pub(crate) fn save(&self, project: Project<'_>) -> Result<()> {
        if self.0.is_empty() { Ok(()) } else { project.save_json(&project.state_path(ORIGINALS_FILE), self) }
    }

    pub(crate) fn record_original(&mut self, key: &str, entry: &FileEntry, original: &str, edited: &str) -> Result<()> {
        let stripped = strip_managed_content(key, entry, edited)?;
        if stripped != original {
            self.0.insert(key.into(), OriginalFile { stripped: compute_digest(stripped), text: original.into() });
        }
        Ok(())
    }

    /// Returns `text` without the managed content, in its original formatting if a copy matches.
    pub(crate) fn restore_original(&self, key: &str, entry: &FileEntry, text: &str) -> Result<String> {
        let stripped = strip_managed_content(key, entry, text)?;
        let original = self.0.get(key).filter(|original| original.stripped == compute_digest(&stripped));
        Ok(original.map_or(stripped, |original| original.text.clone()))
    }
}

fn strip_managed_content(key: &str, entry: &FileEntry, text: &str) -> Result<String> {
    let mut text = text.to_owned();
    for (name, recorded_fingerprint) in &entry.blocks {
        let block = ManagedBlock::new(key, name).find_in(&text)?;
        if let Some(block) = block
            .filter(|block| recorded_fingerprint.is_empty() || *recorded_fingerprint == compute_fingerprint(block.body))
        {
            text = block.remove_from(&text);
        }
    }
    if !entry.has_hooks && entry.items.is_empty() && entry.values.is_empty() && entry.replaced_handlers.is_empty() {
        return Ok(text);
    }
    let document = JsonDocument::parse(key, &text)?;
    let original_json = document.to_string();
    for JsonEntry { keys, value } in &entry.replaced_handlers {
        if !document.get_items(keys).iter().any(|(_, existing)| existing == value) {
            document.push(keys, value)?;
        }
    }
    registration::unregister_hooks(&document);
    for JsonEntry { keys, value } in &entry.items {
        if let Some((node, _)) = document.get_items(keys).into_iter().rfind(|(_, existing)| existing == value) {
            node.remove();
            document.prune_empty(keys);
        }
    }
    for JsonEntry { keys, value } in &entry.values {
        if document.get(keys).and_then(|node| node.to_serde_value()).as_ref() == Some(value) {
            document.remove(keys);
            document.prune_empty(keys);
        }
    }
    Ok(Some(document.to_string()).filter(|edited| *edited != original_json).unwrap_or(text))
}

impl Plan<'_> {
    /// Undoes everything in the record, and deletes the record.
    pub(in crate::setup) fn revert_all(mut self, dry_run: bool) -> Result<SetupOutcome> {
        for (key, entry) in self.record.files.clone() {
            let draft = self.load_draft(&key)?;
            // Two keys can be symlinks to one file, so start from the draft, which has the earlier key's changes
            // reverted.
            let Some(text) = draft.after.clone() else { continue };
            let original = self.originals.restore_original(&key, &entry, &text)?;
            let unchanged = entry.created == Some(compute_fingerprint(&original));
            let draft = self.load_draft(&key)?;
            if !unchanged && original == text && (entry.created.is_some() || text.contains("harness:begin")) {
                draft.keep_reason.get_or_insert("you have changed it");
            }
            draft.after = (!unchanged).then_some(original);
        }
        self.load_draft(RECORD_FILE)?.after = None;
        self.check_write_targets()?;
        self.write(dry_run)
    }
}
