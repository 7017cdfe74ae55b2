//! Finds the project in the other worktrees of its repository.

use std::collections::BTreeSet;

use super::repository::{self, Repository};
use super::{SessionChanges, Workspace, is_under};
use crate::effects::Effects;
use crate::effects::targets::AccessTarget;
use crate::util::path;

/// One worktree of the project's repository.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Worktree {
    /// The root of its working tree.
    pub root: String,
    /// The directory in it that corresponds to the project root.
    pub project_root: String,
}

impl Workspace<'_> {
    /// Whether the working tree at `root` is the project's own, or another of the same repository.
    pub(crate) fn is_project_worktree(&self, root: &str) -> bool {
        let project = self.project;
        let own_root = repository::find_root(project, project.root).unwrap_or(project.root);
        let get_common_directory =
            |root: &str| project.host.resolve(&Repository::new(project, root).common_directory());
        root == own_root || get_common_directory(root) == get_common_directory(own_root)
    }

    /// Lists the project's other worktrees in which a script runs, or writes one of `targets`. For a script
    /// that stays in a directory of the project, it makes no system call.
    pub(super) fn list_visited_worktrees(&self, effects: &Effects, targets: &[AccessTarget]) -> BTreeSet<String> {
        let project = self.project;
        let is_outside = |path: &&str| !is_under(project.root, path);
        let start_directory = effects.commands.first().map(|command| command.cwd.as_str());
        let directories = effects.commands.iter().map(|command| command.cwd.as_str());
        let directories = directories.filter(|directory| Some(*directory) != start_directory || is_outside(directory));
        let written_paths = targets.iter().filter(|target| target.access.is_mutation());
        let paths: BTreeSet<_> =
            directories.chain(written_paths.map(|target| target.resolved_path.as_str()).filter(is_outside)).collect();
        let roots = paths.into_iter().filter_map(|path| repository::find_root(project, path));
        roots.filter(|root| !is_under(root, project.root) && self.is_project_worktree(root)).map(String::from).collect()
    }

    /// Lists the project's own worktree, and the others of its repository that `changes` covers.
    pub(crate) fn list_worktrees(&self, changes: &SessionChanges) -> Vec<Worktree> {
        let project = self.project;
        let own_root = repository::find_root(project, project.root).unwrap_or(project.root);
        let subdirectory = path::strip_directory_prefix(own_root, project.root).unwrap_or_default();
        let other_roots = changes
            .base_commits
            .keys()
            .map(String::as_str)
            .filter(|root| *root != own_root && self.is_project_worktree(root));
        let to_worktree = |root: &str| Worktree { root: root.into(), project_root: path::join(root, subdirectory) };
        [own_root].into_iter().chain(other_roots).map(to_worktree).collect()
    }
}
