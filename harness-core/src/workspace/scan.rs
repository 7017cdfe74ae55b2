//! Lists the files whose content git does not have.

use std::collections::{BTreeMap, BTreeSet};

use super::repository::{self, PathStatus, Repository, StatusEntry};
use super::{disposable, is_under};
use crate::error::Result;
use crate::host::FileKind;
use crate::host::project::{Project, STATE_DIRECTORY};
use crate::util::path;

/// The most directory entries that are visited under the untracked directories of one scan.
pub(super) const MAX_UNTRACKED_ENTRIES: usize = 50_000;
/// The same for one ignored directory at the start of a turn, which must stay fast beside a large data set.
const MAX_IGNORED_ENTRIES: usize = 1_000;
/// More paths than this are replaced by their repository, to stay under the limit on a command line.
const MAX_PATHSPECS: usize = 200;

/// A file that differs from `HEAD`, or is in no repository. It may have been deleted.
#[derive(Clone, Debug)]
pub(super) struct UncommittedFile {
    pub status: PathStatus,
    /// The root of its working tree.
    pub repository: Option<String>,
    /// Git tracks nothing in its directory, so `git clean` deletes it only with `-d`.
    pub is_in_untracked_directory: bool,
}

/// The result of scanning some paths.
pub(super) struct Scan<'a> {
    pub project: Project<'a>,
    pub files: BTreeMap<String, UncommittedFile>,
    /// The submodules with changes and the nested repositories that were found. Their files are not listed yet.
    pub nested_roots: BTreeSet<String>,
    /// The directories that have more entries than were visited.
    pub truncated_directories: Vec<String>,
    remaining_entries: usize,
    max_ignored_entries: usize,
}

impl<'a> Scan<'a> {
    /// A scan of the paths that a call would destroy.
    pub(crate) fn new(project: Project<'a>) -> Self {
        Self {
            project,
            files: BTreeMap::new(),
            nested_roots: BTreeSet::new(),
            truncated_directories: Vec::new(),
            remaining_entries: MAX_UNTRACKED_ENTRIES,
            max_ignored_entries: MAX_UNTRACKED_ENTRIES,
        }
    }

    /// A scan of a whole working tree.
    pub(crate) fn for_snapshot(project: Project<'a>) -> Self {
        Self { max_ignored_entries: MAX_IGNORED_ENTRIES, ..Self::new(project) }
    }

    /// Adds the files of `repository` that match `pathspecs`, which are relative to `directory`, and returns their
    /// paths.
    pub(crate) fn add_pathspecs(
        &mut self,
        root: &str,
        directory: &str,
        pathspecs: &[String],
    ) -> Result<BTreeSet<String>> {
        let earlier_files = std::mem::take(&mut self.files);
        let status = Repository::new(self.project, root).read_status(directory, pathspecs);
        let result = status.map(|entries| entries.into_iter().for_each(|entry| self.add_entry(root, entry)));
        let paths = self.files.keys().cloned().collect();
        self.files.extend(earlier_files);
        result.map(|()| paths)
    }

    /// Adds the files at or under `paths`, in whichever repositories they are.
    pub(crate) fn add_paths(&mut self, paths: &[&str]) -> Result<()> {
        let mut paths_by_root: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for path in paths {
            let is_link = self.project.host.stat_link(path).is_some_and(|metadata| metadata.kind == FileKind::Link);
            match repository::find_root(self.project, path::parent(path).filter(|_| is_link).unwrap_or(path)) {
                Some(root) => paths_by_root.entry(root).or_default().push(path),
                None => self.add_unversioned(path),
            }
        }
        for (root, paths) in paths_by_root {
            if paths.contains(&root) {
                self.nested_roots.insert(root.into());
                continue;
            }
            let names = paths.iter().filter_map(|path| path::strip_directory_prefix(root, path));
            let pathspecs: Vec<_> = names.map(|name| format!(":(literal){name}")).collect();
            let pathspecs = if pathspecs.len() > MAX_PATHSPECS { &[] } else { pathspecs.as_slice() };
            for entry in Repository::new(self.project, root).read_status(root, pathspecs)? {
                // Git names an ignored directory even when only one file in it was asked for.
                let inner_paths = paths.iter().filter(|path| entry.is_directory && is_under(&entry.path, path));
                if paths.iter().any(|path| is_under(path, &entry.path)) {
                    self.add_entry(root, entry);
                } else {
                    inner_paths.for_each(|path| self.add_tree(Some(root), &entry, path));
                }
            }
        }
        let mut scanned_roots = BTreeSet::new();
        while let Some(root) = self.nested_roots.difference(&scanned_roots).next().cloned() {
            self.add_pathspecs(&root, &root, &[])?;
            scanned_roots.insert(root);
        }
        Ok(())
    }

    /// Adds the files at or under `path`, which is in no repository.
    pub(crate) fn add_unversioned(&mut self, path: &str) {
        let top = if is_under(self.project.root, path) { self.project.root } else { path };
        self.add_tree(None, &StatusEntry { path: top.into(), status: PathStatus::Untracked, is_directory: true }, path);
    }

    /// Adds every file of the git directory `path`.
    pub(crate) fn add_git_directory(&mut self, path: &str) {
        self.add_tree(
            None,
            &StatusEntry { path: path.into(), status: PathStatus::Untracked, is_directory: true },
            path,
        );
    }

    fn add_entry(&mut self, root: &str, entry: StatusEntry) {
        match entry.status {
            PathStatus::Submodule if repository::is_root(self.project, &entry.path) => {
                self.nested_roots.insert(entry.path);
            }
            PathStatus::Submodule => {}
            status @ PathStatus::Tracked { .. } => {
                let file = UncommittedFile { status, repository: Some(root.into()), is_in_untracked_directory: false };
                self.files.insert(entry.path, file);
            }
            PathStatus::Untracked | PathStatus::Ignored => self.add_tree(Some(root), &entry, &entry.path),
        }
    }

    /// Adds the files at or under `start`, which is in the untracked or ignored `entry`, apart from build output.
    fn add_tree(&mut self, root: Option<&str>, entry: &StatusEntry, start: &str) {
        let (project, is_ignored) = (self.project, entry.status == PathStatus::Ignored);
        if is_ignored {
            // Git lists an ignored path after the untracked directory that contains it.
            let is_inside = |path: &String, _: &mut _| is_under(start, path);
            self.files.extract_if(start.to_owned()..format!("{start}0"), is_inside).for_each(drop);
            let parent = path::parent(&entry.path).filter(|parent| Some(*parent) != root && *parent != project.root);
            if parent.is_some_and(|parent| disposable::is_self_ignoring_output(project, parent)) {
                return;
            }
        }
        let Some(metadata) = project.host.stat_link(start) else { return };
        let mut directories_above = path::ancestors(start).skip(1).take_while(|above| is_under(&entry.path, above));
        if !is_ignored && directories_above.any(|directory| disposable::is_output_directory(project, directory)) {
            return;
        }
        // The names above an entry belong to directories with tracked files, or are not the project's.
        let base = if entry.path == project.root { project.root } else { path::parent(&entry.path).unwrap_or("") };
        let mut allowance = if is_ignored { self.max_ignored_entries } else { usize::MAX };
        let mut pending = vec![(start.to_owned(), metadata.kind)];
        while let Some((path, kind)) = pending.pop() {
            let relative_path = path::strip_directory_prefix(base, &path).unwrap_or(&path);
            let is_directory = kind == FileKind::Folder;
            if path != project.root
                && path::file_name(&entry.path) != ".git"
                && self.is_output(&path, relative_path, is_directory, is_ignored)
            {
                continue;
            }
            if is_directory && repository::is_root(project, &path) {
                self.nested_roots.insert(path);
            } else if is_directory {
                let children = project.host.list(&path).unwrap_or_default();
                if children.len() > allowance.min(self.remaining_entries) {
                    return self.truncated_directories.push(start.into());
                }
                allowance -= children.len();
                self.remaining_entries -= children.len();
                pending.extend(children.into_iter().map(|child| (path::join(&path, &child.name), child.kind)));
            } else if kind != FileKind::Other {
                let (status, repository) = (entry.status, root.map(String::from));
                let is_in_untracked_directory = entry.is_directory;
                self.files.insert(path, UncommittedFile { status, repository, is_in_untracked_directory });
            }
        }
    }

    fn is_output(&self, path: &str, relative_path: &str, is_directory: bool, is_ignored: bool) -> bool {
        let project = self.project;
        let is_named_as_output = match (is_ignored, is_directory) {
            (true, _) => disposable::is_ignored_output(relative_path),
            (false, true) => {
                disposable::is_tool_output(relative_path) || disposable::is_output_directory(project, path)
            }
            (false, false) => disposable::is_tool_output(relative_path),
        };
        is_named_as_output
            || path.contains(STATE_DIRECTORY)
            || if is_directory {
                disposable::is_marked_as_cache(project, path)
            } else {
                is_ignored && disposable::is_compiled_file(project, path)
            }
    }
}
