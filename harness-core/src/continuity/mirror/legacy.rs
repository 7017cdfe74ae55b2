//! Distinguishes a stale copy from an edited one when the manifest lists it without a digest.

use super::copy::{MirrorState, MirroredFile};
use super::manifest;
use crate::host::git::Git;

/// Limits how many recent versions of the source are compared.
const MAX_VERSIONS_FLAG: &str = "--max-count=10";

/// Whether there is evidence that `content` is unmodified since a sync wrote it.
pub(super) fn is_unmodified(state: &MirrorState<'_>, copy: &MirroredFile<'_>, content: &[u8]) -> bool {
    let is_copy_of_source = |source: String| is_script_copy(state, &source, content);
    if state.project.read_text(&copy.source).is_ok_and(is_copy_of_source) {
        return true;
    }
    match Git::discover(state.project) {
        Some(git) => str::from_utf8(content).is_ok() && is_in_history(git, state, copy, content),
        None => state.manifest.digests.is_none() && only_source_changed(state, copy) == Some(true),
    }
}

fn is_in_history(git: Git<'_>, state: &MirrorState<'_>, copy: &MirroredFile<'_>, content: &[u8]) -> bool {
    let source = format!("./{}", copy.source);
    let commits =
        git.run(&["log", MAX_VERSIONS_FLAG, "--format=%H", "--diff-filter=AM", "--", &source]).unwrap_or_default();
    let mut versions =
        commits.lines().filter_map(|commit| git.run(&["cat-file", "blob", &format!("{commit}:{source}")]).ok());
    versions.any(|version| is_script_copy(state, &version, content))
}

/// Whether `content` is `source` as the sync scripts, which record no digests, copy it: with every path replaced.
fn is_script_copy(state: &MirrorState<'_>, source: &str, content: &[u8]) -> bool {
    let copy = source.replace(&format!("{}/", state.settings.from), &format!("{}/", state.settings.to));
    manifest::compute_digest(copy.as_bytes()) == manifest::compute_digest(content)
}

/// Compares modification times with the manifest's, which a sync writes last. Not valid in a git repository, where a
/// checkout resets these times.
fn only_source_changed(state: &MirrorState<'_>, copy: &MirroredFile<'_>) -> Option<bool> {
    let modified = |file: &str| Some(state.project.host.stat(&state.project.path(file))?.modified);
    let sync_time = modified(&manifest::get_path(&state.settings))?;
    Some(modified(&copy.target)? <= sync_time && sync_time < modified(&copy.source)?)
}
