//! The file set of a run, and the subset that applies to one slot.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::added_lines::AddedLines;
use super::staged::{self, StagedCopies};
use crate::error::{Error, Result};
use crate::host::git::Git;
use crate::host::project::{Project, STATE_DIRECTORY};
use crate::report::{CheckResult, Finding};
use crate::validation::constraints::slot::Slot;

/// Which files to verify.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Selection {
    /// All files that git does not ignore.
    #[default]
    All,
    /// The staged files, with their staged content.
    Staged,
    /// Files changed since the merge base of `HEAD` and this revision, including uncommitted changes.
    Since(String),
    /// The given files, relative to the project root.
    Files(Vec<String>),
}

pub(super) struct FileSet<'a> {
    project: Project<'a>,
    all_files: bool,
    /// Each path and whether it is an existing file, which is checked lazily and shared by all slots.
    names: Vec<(String, OnceLock<bool>)>,
    copies: Option<StagedCopies<'a>>,
    added_lines: AddedLines<'a>,
}

/// The files that one slot applies to.
#[derive(Default)]
pub(super) struct SlotFiles<'a> {
    /// Whether any file matches the slot, present or deleted.
    pub has_matches: bool,
    pub present: Vec<&'a str>,
    pub deleted: Vec<&'a str>,
    /// Files whose staged content differs from the content on disk.
    pub partly_staged: Vec<&'a str>,
    pub copies: Option<&'a StagedCopies<'a>>,
    /// Set if the slot has `Lines: added`.
    added_lines: Option<&'a AddedLines<'a>>,
}

impl<'a> FileSet<'a> {
    /// Lists the files of `selection`. `Selection::All` walks the tree only if `needs_list` is set.
    pub(crate) fn from_selection(project: Project<'a>, selection: &Selection, needs_list: bool) -> Result<Self> {
        let git = |flag: &str| {
            Git::discover(project)
                .ok_or_else(|| Error::input(format!("`{flag}` needs a git repository")).with_help("leave it out"))
        };
        let (mut copies, mut base) = (None, None);
        let names = match selection {
            Selection::All if !needs_list => Vec::new(),
            Selection::All => crate::host::git::list_files(project)?,
            Selection::Staged => {
                let names;
                (names, copies) = staged::read(project, git("--staged")?)?;
                names
            }
            Selection::Since(reference) => {
                let (names, merge_base) = list_changed_since(git("--since")?, reference)?;
                base = Some(merge_base);
                names
            }
            Selection::Files(names) => names.clone(),
        };
        let names: BTreeSet<_> = names.into_iter().filter(|name| !name.starts_with(STATE_DIRECTORY)).collect();
        let all_files = *selection == Selection::All;
        let paths = (!all_files).then(|| names.iter().cloned().collect());
        let added_lines = AddedLines::new(project, base, paths, *selection == Selection::Staged);
        let names = names.into_iter().map(|name| (name, OnceLock::new())).collect();
        Ok(Self { project, all_files, names, copies, added_lines })
    }

    pub(crate) fn is_all_files(&self) -> bool {
        self.all_files
    }

    /// Returns the files that match `slot`. They are classified as present or deleted only if `reads_files` is set.
    pub(crate) fn get_slot_files(&self, slot: &Slot, reads_files: bool) -> SlotFiles<'_> {
        let added_lines = slot.added_lines_only.then_some(&self.added_lines);
        let mut slot_files = SlotFiles { copies: self.copies.as_ref(), added_lines, ..SlotFiles::default() };
        for (name, is_file) in self.names.iter().filter(|(name, _)| slot.matches_file(name)) {
            slot_files.has_matches = true;
            if self.copies.as_ref().is_some_and(|copies| copies.contains(name)) {
                slot_files.partly_staged.push(name);
                slot_files.present.push(name);
            } else if !reads_files {
                // A non-UTF-8 name is passed to the tool, so that it causes an error instead of being skipped silently.
            } else if *is_file.get_or_init(|| self.project.is_file(name) || name.contains('\u{fffd}')) {
                slot_files.present.push(name);
            } else if !self.all_files && !self.project.is_directory(name) {
                slot_files.deleted.push(name);
            }
        }
        slot_files
    }
}

impl SlotFiles<'_> {
    /// Applies [`AddedLines::filter_result`] if the slot has `Lines: added`.
    pub(crate) fn keep_added_lines(
        &self,
        result: CheckResult,
        received_files: bool,
        is_tool_error: impl Fn(&Finding) -> bool,
    ) -> CheckResult {
        let Some(added_lines) = self.added_lines else { return result };
        added_lines.filter_result(result, received_files || self.partly_staged.is_empty(), is_tool_error)
    }

    /// Returns the path of the content to check for `name`, relative to the project root.
    pub(crate) fn get_content_path(&self, name: &str) -> String {
        self.copies
            .filter(|copies| copies.contains(name))
            .map_or_else(|| name.into(), |copies| copies.get_copy_path(name))
    }
}

/// Returns the changed files, and the merge base of `HEAD` and `reference`.
fn list_changed_since(git: Git<'_>, reference: &str) -> Result<(Vec<String>, String)> {
    let base = git.find_merge_base(reference)?;
    let mut names = git.list_names(&["diff-index", "--name-only", "-z", "--relative", "--cached", &base, "--"])?;
    // `git diff` would refresh the index and take its lock; `git status` has an option to avoid that.
    names.extend(git.read_status()?.dirty.into_iter().filter(|name| !crate::util::path::is_absolute(name)));
    Ok((names, base))
}
