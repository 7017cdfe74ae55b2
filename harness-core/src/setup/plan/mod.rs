//! Reversible changes to a project's files, drafted in memory before any is written.

mod block;
mod changes;
mod git_hook;
pub(super) mod json;
mod record;
mod revert;

use std::collections::{BTreeMap, BTreeSet};

pub(super) use changes::record_json_entry;
pub use record::RECORD_FILE;
pub(super) use record::{FileEntry, SetupRecord};
use revert::OriginalFiles;

use super::outcome::{FileAction, FileChange, SetupOutcome};
use crate::error::{Error, Result};
use crate::host::FileKind;
use crate::host::project::Project;
use crate::util::path;

/// Changes to a project's files. Nothing is written before [`apply`](Self::apply), so a planning error changes no file.
///
/// ```
/// use harness_core::internal::{setup, setup::Plan};
/// use harness_core::{host::MemoryHost, project::Project};
/// let host = MemoryHost::default();
/// let project = Project::new(&host, "/shop");
/// project.write("CLAUDE.md", "# Shop\n")?;
///
/// let mut plan = Plan::open(project)?;
/// plan.set_block("CLAUDE.md", "review", "Ask for a review.")?;
/// plan.apply(false)?;
/// assert!(project.read_text("CLAUDE.md")?.contains("review"));
///
/// setup::uninstall(project, &Default::default())?;
/// assert_eq!(project.read_text("CLAUDE.md")?, "# Shop\n");
/// # Ok::<(), harness_core::Error>(())
/// ```
pub struct Plan<'a> {
    /// The project as it is on disk. [`get_text`](Self::get_text) returns a file with the planned changes.
    pub project: Project<'a>,
    pub(super) record: SetupRecord,
    originals: OriginalFiles,
    /// Keyed by canonical path, so that two symlinks to one file share a draft.
    drafts: BTreeMap<String, Draft>,
    notes: Vec<String>,
}

struct Draft {
    /// The file's key in the setup record.
    key: String,
    display_path: String,
    before: Option<String>,
    after: Option<String>,
    /// The file's text without the managed content.
    original: Option<String>,
    executable: bool,
    details: BTreeSet<String>,
    keep_reason: Option<&'static str>,
}

impl<'a> Plan<'a> {
    /// Creates a plan that extends the setup record of `project`.
    pub fn open(project: Project<'a>) -> Result<Self> {
        let (record, originals) = (SetupRecord::load(project)?, OriginalFiles::load(project));
        Ok(Self { project, record, originals, drafts: BTreeMap::new(), notes: Vec::new() })
    }

    /// Returns the text of `path` with the changes planned so far.
    pub fn get_text(&mut self, path: &str) -> Result<Option<String>> {
        Ok(self.load_draft(path)?.after.clone())
    }

    /// Returns the text of `path` without the managed content.
    pub(super) fn get_original_text(&mut self, path: &str) -> Result<Option<String>> {
        Ok(self.load_draft(path)?.original.clone())
    }

    /// Adds a note that is printed after the list of changes.
    pub fn add_note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// Writes the changes and the setup record, unless `dry_run` is true.
    pub fn apply(mut self, dry_run: bool) -> Result<SetupOutcome> {
        for (canonical_path, draft) in self.drafts.iter().filter(|(_, draft)| draft.after != draft.before) {
            let directories = path::ancestors(canonical_path)
                .skip(1)
                .filter_map(|directory| path::strip_directory_prefix(self.project.root, directory));
            let missing =
                directories.filter(|directory| !directory.is_empty() && !self.project.is_directory(directory));
            self.record.directories.extend(missing.map(String::from));
            if let (Some(original), Some(after), Some(entry)) =
                (&draft.original, &draft.after, self.record.files.get(&draft.key))
            {
                self.originals.record_original(&draft.key, entry, original, after)?;
            }
        }
        let record = self.record.serialize_to_json();
        self.replace_text(RECORD_FILE, record, "what `harness uninstall` undoes")?;
        self.check_write_targets()?;
        if !dry_run {
            self.originals.save(self.project)?;
        }
        self.write(dry_run)
    }

    /// Drafts are written by canonical path, so their links are checked here, before the first write.
    fn check_write_targets(&self) -> Result<()> {
        let mut changed = self.drafts.values().filter(|draft| draft.after != draft.before);
        changed.try_for_each(|draft| self.project.check_write_target(&draft.display_path))
    }

    fn write(self, dry_run: bool) -> Result<SetupOutcome> {
        // The record is written first and deleted last, so that it covers every change if a write fails.
        let mut drafts: Vec<_> = self.drafts.iter().collect();
        drafts.sort_by_key(|(_, draft)| (draft.key == RECORD_FILE) != draft.after.is_some());
        for (canonical_path, draft) in drafts.into_iter().filter(|(_, draft)| !dry_run && draft.after != draft.before) {
            match &draft.after {
                Some(text) => self.project.write_edited(canonical_path, text)?,
                None => self.project.host.remove(canonical_path)?,
            }
            if draft.executable && draft.before.is_none() {
                self.project.host.set_mode(canonical_path, 0o755)?;
            }
        }
        let changes = self.drafts.into_values().filter_map(Draft::into_change).collect();
        Ok(SetupOutcome { dry_run, changes, notes: self.notes, doctor: None })
    }

    /// Replaces the text of the draft for `key`. The caller must record how to revert the change.
    pub(super) fn replace_text(&mut self, key: &str, text: String, detail: &str) -> Result<()> {
        let draft = self.load_draft(key)?;
        if draft.after.as_ref() != Some(&text) {
            draft.after = Some(text);
            draft.details.extend((!detail.is_empty()).then(|| detail.to_owned()));
        }
        Ok(())
    }

    pub(super) fn entry_mut(&mut self, key: &str) -> &mut FileEntry {
        self.record.files.entry(key.into()).or_default()
    }

    fn load_draft(&mut self, key: &str) -> Result<&mut Draft> {
        use std::collections::btree_map::Entry::{Occupied, Vacant};
        let path = git_hook::resolve_record_key(self.project, key)?;
        let map_entry = match self.drafts.entry(self.project.host.resolve(&path)) {
            Occupied(map_entry) => return Ok(map_entry.into_mut()),
            Vacant(map_entry) => map_entry,
        };
        let display_path = self.project.relative_path(&path).to_owned();
        if self.project.host.stat(&path).is_some_and(|metadata| metadata.kind != FileKind::File) {
            return Err(Error::config("this is not a regular file")
                .in_file(display_path)
                .with_help("move or delete it"));
        }
        let before = self.project.read_for_edit(&path)?;
        let original = match (&before, self.record.files.get(key)) {
            (Some(text), Some(entry)) => Some(self.originals.restore_original(key, entry, text)?),
            _ => before.clone(),
        };
        let (key, after, details) = (key.to_owned(), before.clone(), BTreeSet::new());
        Ok(map_entry.insert(Draft {
            key,
            display_path,
            before,
            after,
            original,
            executable: false,
            details,
            keep_reason: None,
        }))
    }
}

impl Draft {
    fn into_change(self) -> Option<FileChange> {
        let action = match (&self.before, &self.after) {
            (before, after) if before == after => self.keep_reason.map(|_| FileAction::Keep)?,
            (None, _) => FileAction::Create,
            (_, None) => FileAction::Delete,
            _ => FileAction::Update,
        };
        let details: Vec<_> = self.details.iter().map(String::as_str).chain(self.keep_reason).collect();
        Some(FileChange { path: self.display_path, action, detail: details.join("; ") })
    }
}
