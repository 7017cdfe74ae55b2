//! Finds the project root.

use crate::config::location::find_config_name;
use crate::host::{FileKind, Host};
use crate::runtime::state::policy_cache;
use crate::util::{path, text};

/// Returns the nearest directory with a config, searching from `start` up to the repository root. Falls back to the
/// nearest directory whose config has been removed, then to the repository root, and then to `start`.
pub(crate) fn find_project_root(host: &dyn Host, start: &str) -> String {
    let has_entry = |dir: &str, name: &str| host.stat(&path::join(dir, name)).is_some();
    // Any user can put a config in a world-writable directory such as /tmp, and its commands would run.
    let is_world_writable =
        |dir: &str| dir != start && host.stat(dir).is_some_and(|metadata| metadata.mode & 0o1002 == 0o1002);
    let mut candidates = Vec::new();
    let mut default_root = start;
    for dir in path::ancestors(start) {
        if !is_world_writable(dir) {
            if find_config_name(host, dir).is_some() {
                return dir.into();
            }
            candidates.push(dir);
        }
        if has_entry(dir, ".git") {
            default_root = dir;
            break;
        }
    }
    let had_config = |dir: &&str| *dir == default_root || policy_cache::has_cached_project_config(host, dir);
    candidates.into_iter().find(had_config).unwrap_or(default_root).into()
}

/// Returns the path that corresponds to `root` in the linked worktree containing `cwd`, if that worktree belongs to the
/// same repository.
pub(crate) fn find_worktree_root(host: &dyn Host, root: &str, cwd: &str) -> Option<String> {
    let git_entry_kind = |dir: &str| host.stat(&path::join(dir, ".git")).map(|metadata| metadata.kind);
    let mut candidates = path::ancestors(cwd).take_while(|dir| path::strip_directory_prefix(dir, root).is_none());
    candidates.find_map(|worktree| {
        git_entry_kind(worktree).filter(|kind| *kind == FileKind::File)?;
        let repository_root = path::ancestors(root).find(|dir| git_entry_kind(dir).is_some())?;
        let common_dir = find_common_git_directory(host, repository_root)
            .unwrap_or_else(|| host.resolve(&path::join(repository_root, ".git")));
        (find_common_git_directory(host, worktree)? == common_dir)
            .then(|| path::join(worktree, path::strip_directory_prefix(repository_root, root).unwrap_or("")))
    })
}

/// Returns the path that corresponds to `root` in the main checkout, if `root` is in a linked worktree.
#[cfg(feature = "sqlite")]
pub(crate) fn find_main_checkout_root(host: &dyn Host, root: &str) -> Option<String> {
    let repository_root = path::ancestors(root).find(|dir| host.stat(&path::join(dir, ".git")).is_some())?;
    Some(path::join(
        path::parent(&find_common_git_directory(host, repository_root)?)?,
        path::strip_directory_prefix(repository_root, root)?,
    ))
}

/// Returns the common git directory of the linked `worktree`. The repository's `gitdir` file must point back to the
/// worktree, because any directory can contain a `.git` file.
fn find_common_git_directory(host: &dyn Host, worktree: &str) -> Option<String> {
    let read_trimmed = |file: &str| Some(text::decode_bytes(&host.read(file).ok()?).trim().to_owned());
    let link = path::join(worktree, ".git");
    let git_dir = path::join(worktree, read_trimmed(&link)?.strip_prefix("gitdir: ")?);
    let back_link = path::join(&git_dir, &read_trimmed(&path::join(&git_dir, "gitdir"))?);
    (host.resolve(&back_link) == host.resolve(&link)).then(|| host.resolve(&path::join(&git_dir, "../..")))
}
