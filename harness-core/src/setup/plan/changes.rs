//! The kinds of change. Each is idempotent and preserves user edits.

use serde_json::Value;

use super::block::ManagedBlock;
use super::json::{EMPTY_OBJECT, JsonDocument};
use super::record::{JsonEntry, compute_fingerprint};
use super::{FileEntry, Plan};
use crate::error::Result;

impl Plan<'_> {
    /// Generates `path`, or updates it if it is generated and unmodified. Returns false if a user-owned file is kept.
    pub fn generate_file(&mut self, path: &str, content: &str) -> Result<bool> {
        let recorded_fingerprint = self.record.files.get(path).and_then(|entry| entry.created.clone());
        let draft = self.load_draft(path)?;
        let current_fingerprint = draft.original.as_deref().map(compute_fingerprint);
        if current_fingerprint.is_some() && current_fingerprint != recorded_fingerprint {
            draft.keep_reason = Some("it is user-owned");
            return Ok(false);
        }
        if current_fingerprint != Some(compute_fingerprint(content)) {
            draft.original = Some(content.into());
            draft.after = Some(content.into());
            *self.entry_mut(path) = FileEntry { created: Some(compute_fingerprint(content)), ..FileEntry::default() };
        }
        Ok(true)
    }

    /// Sets the managed block `name` to `body`, appending it if it is missing. The markers are HTML comments in
    /// Markdown and `#` lines elsewhere.
    pub fn set_block(&mut self, path: &str, name: &str, body: &str) -> Result<()> {
        let text = self.get_or_create_text(path, "")?;
        self.set_block_at(path, name, body, &text, None)
    }

    /// Returns the body of the block `name` in `path`, if the setup record lists that block.
    pub(in crate::setup) fn get_block(&mut self, path: &str, name: &str) -> Result<Option<String>> {
        if !self.record.files.get(path).is_some_and(|entry| entry.blocks.contains_key(name)) {
            return Ok(None);
        }
        let text = self.get_text(path)?.unwrap_or_default();
        Ok(ManagedBlock::new(path, name).find_in(&text)?.map(|block| block.body.into()))
    }

    /// Removes the block `name` from the setup record, so that reverting the plan keeps it, for `reason`.
    pub(in crate::setup) fn retain_block(&mut self, path: &str, name: &str, reason: &'static str) -> Result<()> {
        self.entry_mut(path).blocks.remove(name);
        self.load_draft(path)?.keep_reason = Some(reason);
        Ok(())
    }

    /// Appends each of `items` that is missing from the list at `keys` in a JSON file.
    pub fn add_json_items(&mut self, path: &str, keys: &[&str], items: &[Value]) -> Result<()> {
        self.edit_json(path, &keys.join("."), |document, entry| {
            let existing = document.get_items(keys);
            for item in items.iter().filter(|item| !existing.iter().any(|(_, value)| value == *item)) {
                document.push(keys, item)?;
                record_json_entry(&mut entry.items, keys, item);
            }
            Ok(())
        })
    }

    /// Sets the property at `keys` in a JSON file, unless it has a value already.
    pub fn add_json_value(&mut self, path: &str, keys: &[&str], value: &Value) -> Result<()> {
        self.edit_json(path, &keys.join("."), |document, entry| {
            if document.get(keys).is_none() {
                document.insert(keys, value)?;
                record_json_entry(&mut entry.values, keys, value);
            }
            Ok(())
        })
    }

    /// Edits a JSON file. `edit` must record in the entry how to revert its changes.
    pub(in crate::setup) fn edit_json(
        &mut self,
        path: &str,
        detail: &str,
        edit: impl FnOnce(&JsonDocument, &mut FileEntry) -> Result<()>,
    ) -> Result<()> {
        let document = JsonDocument::parse(path, &self.get_or_create_text(path, EMPTY_OBJECT)?)?;
        let original = document.to_string();
        edit(&document, self.entry_mut(path))?;
        let edited = document.to_string();
        if edited == original { Ok(()) } else { self.replace_text(path, edited, detail) }
    }

    pub(in crate::setup) fn set_block_at(
        &mut self,
        key: &str,
        name: &str,
        body: &str,
        text: &str,
        offset: Option<usize>,
    ) -> Result<()> {
        let (block, body) = (ManagedBlock::new(key, name), body.trim_matches('\n'));
        let recorded_fingerprint = self.entry_mut(key).blocks.get(name).cloned();
        let current_fingerprint = block.find_in(text)?.map(|block| compute_fingerprint(block.body));
        if current_fingerprint.is_some()
            && current_fingerprint != recorded_fingerprint
            && current_fingerprint != Some(compute_fingerprint(body))
        {
            self.load_draft(key)?.keep_reason = Some("you have edited its harness block");
            return Ok(());
        }
        self.entry_mut(key).blocks.insert(name.into(), compute_fingerprint(body));
        self.replace_text(key, block.insert_or_replace(text, body, offset)?, name)
    }

    /// Returns the text of `path`. A missing file is first generated with `initial_text`.
    pub(super) fn get_or_create_text(&mut self, path: &str, initial_text: &str) -> Result<String> {
        if self.get_text(path)?.is_none() {
            self.generate_file(path, initial_text)?;
        }
        Ok(self.get_text(path)?.unwrap_or_default())
    }
}

pub(crate) fn record_json_entry(entries: &mut Vec<JsonEntry>, keys: &[&str], value: &Value) {
    let entry = JsonEntry { keys: keys.iter().map(|key| (*key).to_owned()).collect(), value: value.clone() };
    if !entries.contains(&entry) {
        entries.push(entry);
    }
}
