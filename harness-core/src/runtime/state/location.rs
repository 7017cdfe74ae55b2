//! Chooses the state directory. A repository can supply its own `.harness/state`, with links, approvals or cached
//! results. Such a directory is neither read nor written, and the state is kept in the home directory instead.

use std::fs;
use std::path::Path;

use crate::host::git::Git;
use crate::host::project::{Project, STATE_DIRECTORY};
use crate::host::{FileKind, Host};
use crate::runtime::system::platform;
use crate::runtime::{Harness, SystemHost};
use crate::util::{path, text};

/// The subdirectory of the chosen state directory in which an empty file records the choice, so that later calls need
/// not run git.
const MARKER_DIRECTORY: &str = "location";

/// Returns a value that identifies the directory entry at `path`, and that no clone, archive or copy can reproduce.
pub(crate) fn compute_entry_identity(path: &str) -> Option<String> {
    let metadata = fs::symlink_metadata(path).ok()?;
    Some(format!("{} {:?}", platform::get_inode(&metadata), metadata.created().ok()))
}

/// Returns the directory below the home directory for the state of the project at `root`.
pub(crate) fn get_home_state_directory(root: &str) -> Option<String> {
    let name = format!("{}-{}", path::to_safe_file_name(path::file_name(root)), text::compute_digest(root));
    Some(format!("{}/{STATE_DIRECTORY}/projects/{name}", Project::new(&SystemHost::default(), root).home_directory()?))
}

/// Returns the marker's path relative to a state directory, or `None` if the project has no state directory.
fn get_marker_file(root: &str) -> Option<String> {
    let identity = compute_entry_identity(&path::join(root, STATE_DIRECTORY))?;
    Some(format!("{MARKER_DIRECTORY}/{}", text::compute_digest(identity + root)))
}

/// Whether the state directory of `project` is, is below or directly contains a link, or has files that git tracks.
fn is_state_supplied(project: Project<'_>) -> bool {
    let directory = path::join(project.root, STATE_DIRECTORY);
    let has_tracked_files = || {
        let pathspec = format!(":(icase){STATE_DIRECTORY}");
        let names = Git::discover(project).and_then(|git| git.run(&["ls-files", "--", &pathspec]).ok());
        // `ls-files` does not list the files of a submodule at `.harness`.
        names.is_some_and(|names| !names.is_empty()) || project.is_file(&path::join(&directory, "../.git"))
    };
    project.home_directory().as_deref() != Some(project.root)
        && (path::ancestors(&directory).take(2).any(|entry| Path::new(entry).is_symlink())
            || project
                .host
                .list(&directory)
                .is_ok_and(|entries| entries.iter().any(|entry| entry.kind == FileKind::Link) || has_tracked_files()))
}

impl Harness {
    /// Uses the state directory that a marker records, or inspects the project if there is no marker.
    pub(crate) fn locate_state(mut self) -> Self {
        if let Some(marker) = get_marker_file(&self.root) {
            let has_marker = |directory: &String| self.host.stat(&path::join(directory, &marker)).is_some();
            if has_marker(&path::join(&self.root, STATE_DIRECTORY)) {
                self.is_state_location_recorded = true;
                return self;
            }
            if let Some(directory) = get_home_state_directory(&self.root).filter(has_marker) {
                self.host.state_directory = Some(directory);
                self.is_state_location_recorded = true;
                return self;
            }
        }
        self.inspect_state_location()
    }

    /// Chooses the state directory without regard to markers, because a checkout may have changed its content.
    pub(crate) fn inspect_state_location(mut self) -> Self {
        if !self.host.is_untrusted {
            let is_supplied = is_state_supplied(self.project());
            self.host.state_directory = get_home_state_directory(&self.root).filter(|_| is_supplied);
            self.is_state_location_recorded = false;
        }
        self
    }

    /// Writes the marker in the chosen state directory, and removes the one in the other. After a failure, the next
    /// call inspects the project again.
    pub(crate) fn record_state_location(&self) {
        let is_needed = !self.is_state_location_recorded && !self.host.is_untrusted;
        let Some(marker) = is_needed.then(|| get_marker_file(&self.root)).flatten() else { return };
        let chosen = self.project().state_path(&marker);
        if self.host.stat(&chosen).is_some() {
            return;
        }
        let directories = [Some(path::join(&self.root, STATE_DIRECTORY)), get_home_state_directory(&self.root)];
        for directory in directories.into_iter().flatten() {
            self.host.remove(&path::join(&directory, &marker)).ok();
        }
        self.host.write(&chosen, b"").ok();
    }
}
