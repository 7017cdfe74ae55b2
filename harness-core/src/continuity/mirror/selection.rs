//! Decides whether the source directory is copied, and which of its files.

use std::collections::BTreeSet;

use super::copy::MirrorState;
use super::{SyncScope, manifest, tree};
use crate::config::mirror::Mirror;
use crate::error::{Error, ErrorKind, Result};
use crate::util::glob;

/// Returns `false` if `mirror.from` and `mirror.to` resolve to the same directory.
pub(super) fn needs_directory_copy(state: &MirrorState<'_>, scope: SyncScope) -> Result<bool> {
    let Mirror { from, to, .. } = &state.settings;
    if !state.project.is_directory(from) && scope != SyncScope::Uninstall {
        let error = Error::new(ErrorKind::NotFound, "no such directory").in_file(from);
        return Err(error.with_help("create it, or name the directory to copy in `mirror.from`"));
    }
    let is_shared = state.resolve_path(from) == state.resolve_path(to);
    let manifest = manifest::get_path(&state.settings);
    if state.is_symlink(&manifest) || (!is_shared && state.traverses_symlink(to)) {
        let error = Error::config("is reached through a link, so nothing is written").in_file(manifest);
        return Err(error.with_help("remove the link"));
    }
    Ok(!is_shared)
}

/// Returns the `files` that are neither excluded nor private. Git is queried only for files that have no copy yet.
pub(super) fn filter_shareable_files(state: &MirrorState<'_>, mut files: BTreeSet<String>) -> Result<BTreeSet<String>> {
    files.retain(|file| !glob::any_matches(&state.settings.exclude, file));
    let new_files: Vec<_> = files.difference(&state.manifest.files).collect();
    let private = tree::find_private_files(state.project, &state.settings, &new_files)?;
    files.retain(|file| !private.contains(file));
    Ok(files)
}
