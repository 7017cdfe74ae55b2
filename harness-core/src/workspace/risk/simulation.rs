//! Follows each at-risk content through a plan's steps. Content that ends up with no location is lost.

use std::collections::BTreeSet;

use super::git_operations::GitOperation;
use super::inventory::Inventory;
use super::plan::{Operation, Step};
use crate::effects::targets::wildcard_matches;
use crate::error::{Error, ErrorKind, Result};
use crate::host::project::Project;
use crate::util::path;
use crate::workspace::is_under;
use crate::workspace::repository::{self, PathStatus, Repository};
use crate::workspace::scan::UncommittedFile;
use crate::workspace::version::stat_file;

/// The most pairs of a step and a content that are simulated.
const MAX_WORK: usize = 20_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ContentKind {
    /// A file on disk.
    File,
    /// A staged version that differs from both `HEAD` and the disk.
    Staged,
    /// The commits of a repository.
    Repository,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Location {
    Disk(String),
    /// A file that a command made from the content. It is a copy only once it replaces the original.
    Derived(String),
    Index,
    Commit,
    Archive,
    /// The stash that the step with this index makes.
    Stash(usize),
}

pub(super) struct Content<'a> {
    pub path: &'a str,
    pub kind: ContentKind,
    pub file: Option<&'a UncommittedFile>,
    is_tracked: bool,
    locations: Vec<Location>,
    /// The index of the step that last took a location from it.
    pub destroyed_by: Option<usize>,
}

pub(super) struct Simulation<'a> {
    project: Project<'a>,
    inventory: &'a Inventory,
    contents: Vec<Content<'a>>,
    remaining_work: usize,
}

impl Content<'_> {
    fn is_on_disk(&self) -> bool {
        self.locations.iter().any(|location| matches!(location, Location::Disk(path) if path == self.path))
    }

    fn is_ignored(&self) -> bool {
        self.file.is_some_and(|file| file.status == PathStatus::Ignored)
    }

    fn remove(&mut self, step_index: usize, is_removed: impl Fn(&Location) -> bool) {
        if self.locations.extract_if(.., |location| is_removed(location)).count() > 0 {
            self.destroyed_by = Some(step_index);
        }
    }

    fn remove_paths(&mut self, step_index: usize, is_removed: impl Fn(&str) -> bool) {
        self.remove(
            step_index,
            |location| matches!(location, Location::Disk(path) | Location::Derived(path) if is_removed(path)),
        );
    }

    fn remove_original(&mut self, step_index: usize) {
        let original = self.path;
        self.remove_paths(step_index, |path| path == original);
    }

    /// Its locations at or under `source`, as they would be under `destination`.
    fn relocate(&self, source: &str, destination: &str) -> Vec<Location> {
        let rebase = |path: &str| Some(path::join(destination, path::strip_directory_prefix(source, path)?));
        let relocated = self.locations.iter().filter_map(|location| match location {
            Location::Disk(path) => rebase(path).map(Location::Disk),
            Location::Derived(path) => rebase(path).map(Location::Derived),
            _ => None,
        });
        relocated.collect()
    }
}

impl<'a> Simulation<'a> {
    pub(crate) fn new(project: Project<'a>, inventory: &'a Inventory) -> Self {
        let mut contents = Vec::new();
        for (path, file) in &inventory.files {
            let (is_tracked, is_staged, is_unstaged) = match file.status {
                PathStatus::Tracked { is_staged, is_unstaged } => (true, is_staged, is_unstaged),
                _ => (false, false, true),
            };
            let content =
                |kind, locations| Content { path, kind, file: Some(file), is_tracked, locations, destroyed_by: None };
            if stat_file(project.host, path).is_some() {
                let in_index = (!is_unstaged).then_some(Location::Index);
                contents.push(content(
                    ContentKind::File,
                    in_index.into_iter().chain([Location::Disk(path.clone())]).collect(),
                ));
            }
            contents.extend((is_staged && is_unstaged).then(|| content(ContentKind::Staged, vec![Location::Index])));
        }
        contents.extend(inventory.repositories.iter().map(|path| {
            let locations = vec![Location::Disk(path::join(path, ".git"))];
            Content {
                path,
                kind: ContentKind::Repository,
                file: None,
                is_tracked: false,
                locations,
                destroyed_by: None,
            }
        }));
        Self { project, inventory, contents, remaining_work: MAX_WORK }
    }

    /// The contents that have no location left.
    pub(crate) fn list_lost_contents(&self) -> impl Iterator<Item = &Content<'a>> {
        let is_copy = |content: &Content, location: &Location| !matches!(location, Location::Derived(path) if path != content.path);
        self.contents.iter().filter(move |content| !content.locations.iter().any(|location| is_copy(content, location)))
    }

    pub(crate) fn apply(&mut self, index: usize, step: &Step) -> Result<()> {
        let too_large = || Error::new(ErrorKind::Limit, "the command names too many paths to follow");
        self.remaining_work = self.remaining_work.checked_sub(self.contents.len()).ok_or_else(too_large)?;
        let project = self.project;
        if let Operation::Git { directory, operation } = &step.operation {
            return self.apply_git_operation(index, directory, operation);
        }
        for content in &mut self.contents {
            match &step.operation {
                Operation::Delete(paths) => content.remove_paths(index, |path| paths.contains(path)),
                Operation::Write { path, inputs, is_copy, overwrites, .. } => {
                    // A redirection empties the file before the command reads it.
                    content.remove_paths(index, |location| *overwrites && location == path);
                    let copies =
                        inputs.iter().flat_map(|input| content.relocate(input, path)).map(|location| match location {
                            Location::Disk(path) if !is_copy => Location::Derived(path),
                            location => location,
                        });
                    content.locations.extend(copies.collect::<Vec<_>>());
                }
                Operation::Transfer { source, destination, is_move, overwrites, mirror_excludes }
                    if source != destination =>
                {
                    let (copies, original) = (content.relocate(source, destination), content.path);
                    content.remove_paths(index, |path| {
                        let Some(rest) = path::strip_directory_prefix(destination, path).filter(|_| *overwrites) else {
                            return false;
                        };
                        let incoming = path::join(source, rest);
                        let is_excluded = |pattern: &String| matches_name_pattern(pattern, rest);
                        let is_replaced = match mirror_excludes {
                            Some(excludes) => !excludes.iter().any(is_excluded),
                            None => rest.is_empty() || stat_file(project.host, &incoming).is_some(),
                        };
                        is_replaced && !(path == original && has_same_content(project, &incoming, path))
                    });
                    // A move that cannot overwrite may leave its source in place.
                    content.remove_paths(index, |path| *is_move && *overwrites && is_under(source, path));
                    content.locations.extend(copies);
                }
                Operation::Archive { source, .. } if !content.relocate(source, source).is_empty() => {
                    content.locations.push(Location::Archive);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn apply_git_operation(&mut self, index: usize, directory: &str, operation: &GitOperation) -> Result<()> {
        let project = self.project;
        let root = repository::find_root(project, directory).unwrap_or(directory);
        let matches = self.inventory.matches.get(&index);
        let is_matched = |content: &&mut Content| {
            matches.is_some_and(|matches| matches.contains(content.path))
                && content.file.is_some_and(|file| file.repository.as_deref() == Some(root))
        };
        match operation {
            GitOperation::Stage { includes_untracked, .. } => {
                for content in self.contents.iter_mut().filter(is_matched) {
                    if content.is_on_disk() && (content.is_tracked || *includes_untracked && !content.is_ignored()) {
                        content.is_tracked = true;
                        content.locations.push(Location::Index);
                    } else if content.kind == ContentKind::Staged {
                        // Staging a newer version over it is an edit.
                        content.locations.push(Location::Archive);
                    }
                }
            }
            GitOperation::Commit { pathspecs } => {
                for content in self.contents.iter_mut().filter(is_matched) {
                    if content.locations.contains(&Location::Index)
                        || pathspecs.is_some() && content.is_tracked && content.is_on_disk()
                    {
                        content.locations.push(Location::Commit);
                    }
                }
            }
            GitOperation::Discard { source, resets_index, .. } => {
                let untracked_paths = self
                    .contents
                    .iter_mut()
                    .filter(is_matched)
                    .filter(|content| !content.is_tracked)
                    .map(|content| content.path);
                let overwritten_paths = list_paths_in_revision(
                    Repository::new(project, root),
                    source.as_deref(),
                    untracked_paths.collect(),
                )?;
                for content in self.contents.iter_mut().filter(is_matched) {
                    let is_restored_from_index = source.is_none() && content.locations.contains(&Location::Index);
                    if !is_restored_from_index && (content.is_tracked || overwritten_paths.contains(content.path)) {
                        content.remove_original(index);
                        content.remove(index, |location| *resets_index && *location == Location::Index);
                    }
                }
            }
            GitOperation::Clean { directories, ignored, untracked, nested, excludes, .. } => {
                for content in &mut self.contents {
                    let name = path::strip_directory_prefix(root, content.path).unwrap_or_default();
                    let is_selected = match content.file {
                        Some(file) if file.repository.as_deref() == Some(root) => {
                            is_matched(&content)
                                && !content.is_tracked
                                && (*directories || !file.is_in_untracked_directory)
                                && if content.is_ignored() { *ignored } else { *untracked }
                        }
                        // A second `-f` deletes nested repositories, but no submodule.
                        file => {
                            let nested_root = file.map_or(Some(content.path), |file| file.repository.as_deref());
                            let is_nested =
                                nested_root.is_some_and(|root| project.is_directory(&path::join(root, ".git")));
                            *nested && *directories && is_nested && is_under(directory, content.path)
                        }
                    };
                    if is_selected && !excludes.iter().any(|pattern| matches_name_pattern(pattern, name)) {
                        let original = content.path;
                        content.remove_paths(index, |path| is_under(original, path));
                    }
                }
            }
            GitOperation::RemoveWorktree { path } => {
                let worktree = repository::find_root(project, path).unwrap_or(path);
                for content in self.contents.iter_mut().filter(|content| is_under(worktree, content.path)) {
                    content.remove_paths(index, |path| is_under(worktree, path));
                    content.remove(index, |location| *location == Location::Index);
                }
            }
            GitOperation::PushStash { includes_untracked, includes_ignored, .. } => {
                for content in self.contents.iter_mut().filter(is_matched) {
                    let is_included = content.is_tracked
                        || if content.is_ignored() { *includes_ignored } else { *includes_untracked };
                    if is_included
                        && !content.locations.contains(&Location::Commit)
                        && (content.is_on_disk() || content.locations.contains(&Location::Index))
                    {
                        content.remove_original(index);
                        content.remove(index, |location| *location == Location::Index);
                        content.locations.push(Location::Stash(index));
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether the step `stash_step` stashed anything. If not, git made no stash.
    pub(crate) fn has_stash(&self, stash_step: usize) -> bool {
        self.contents.iter().any(|content| content.locations.contains(&Location::Stash(stash_step)))
    }

    pub(crate) fn apply_stash(&mut self, stash_step: usize) {
        let stashed =
            self.contents.iter_mut().filter(|content| content.locations.contains(&Location::Stash(stash_step)));
        stashed.for_each(|content| {
            content.locations.push(if content.kind == ContentKind::Staged {
                Location::Archive
            } else {
                Location::Disk(content.path.into())
            })
        });
    }

    pub(crate) fn drop_stash(&mut self, index: usize, stash_step: usize) {
        self.contents
            .iter_mut()
            .for_each(|content| content.remove(index, |location| *location == Location::Stash(stash_step)));
    }

    /// Drops the commits that earlier steps made, because the step `index` moves their branch away.
    pub(crate) fn drop_commits(&mut self, index: usize) {
        self.contents.iter_mut().for_each(|content| content.remove(index, |location| *location == Location::Commit));
    }
}

/// Whether an exclude pattern of `rsync` or `git clean` matches `relative_path` or a directory in it.
fn matches_name_pattern(pattern: &str, relative_path: &str) -> bool {
    path::ancestors(relative_path)
        .any(|path| wildcard_matches(pattern, path) || wildcard_matches(pattern, path::file_name(path)))
}

fn has_same_content(project: Project<'_>, first: &str, second: &str) -> bool {
    let get_size = |path| stat_file(project.host, path).map(|metadata| metadata.len);
    get_size(first) == get_size(second)
        && project.host.read(first).is_ok_and(|content| project.host.read(second).is_ok_and(|other| other == content))
}

/// Those of the untracked `paths` that `revision` has, and that checking it out would therefore overwrite.
fn list_paths_in_revision<'p>(
    repository: Repository,
    revision: Option<&str>,
    mut paths: Vec<&'p str>,
) -> Result<BTreeSet<&'p str>> {
    paths.retain(|path| !path.contains('\n'));
    let Some(revision) = revision.filter(|revision| *revision != "HEAD" && !paths.is_empty()) else {
        return Ok(BTreeSet::new());
    };
    let to_request =
        |path: &&str| format!("{revision}:{}\n", path::strip_directory_prefix(repository.root, path).unwrap_or(path));
    let requests: String = paths.iter().map(to_request).collect();
    let types = repository.run_with_stdin(&["cat-file", "--batch-check=%(objecttype)"], path::to_bytes(&requests))?;
    Ok(paths
        .into_iter()
        .zip(types.lines())
        .filter(|(_, object_type)| *object_type == "blob")
        .map(|(path, _)| path)
        .collect())
}
