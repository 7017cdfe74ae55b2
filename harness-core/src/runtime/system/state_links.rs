//! Keeps writes to a project's state directory from following symbolic links, which a checkout can add at any time.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;

use super::{SystemHost, with_parent_directories};
use crate::error::Result;
use crate::host::project::{Project, STATE_DIRECTORY};
use crate::util::path;

/// How [`open_for_writing`] opens a file. Both modes can read, and create a missing file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WriteMode {
    Append,
    Overwrite,
}

/// Returns the state directory that contains `file`, or is `file`.
pub(crate) fn find_state_directory(file: &str) -> Option<&str> {
    file.contains(STATE_DIRECTORY)
        .then(|| path::ancestors(file).find(|directory| directory.ends_with(STATE_DIRECTORY)))?
}

/// Fails if `file` is in a project's state directory, and it or any ancestor up to `.harness` is a symbolic link.
pub(crate) fn reject_links(file: &str) -> io::Result<()> {
    let Some(root) = find_state_directory(file).and_then(path::parent).and_then(path::parent) else { return Ok(()) };
    let link = path::ancestors(file).take_while(|entry| *entry != root).find(|entry| Path::new(entry).is_symlink());
    // The links in the home directory are the user's.
    let is_home = || Project::new(&SystemHost::default(), root).home_directory().as_deref() == Some(root);
    match link.filter(|_| !is_home()).and_then(|link| path::strip_directory_prefix(root, link)) {
        Some(link) => Err(io::Error::other(format!("state is not written through the symbolic link `{link}`"))),
        None => Ok(()),
    }
}

/// Like [`reject_links`], for an operation that replaces or removes `file` without following it.
pub(crate) fn reject_parent_links(file: &str) -> io::Result<()> {
    match find_state_directory(file) {
        Some(directory) if directory == file => reject_links(file),
        _ => path::parent(file).map_or(Ok(()), reject_links),
    }
}

/// Opens `file`, creating it and its parent directories if needed, subject to [`reject_links`].
pub(crate) fn open_for_writing(file: &str, mode: WriteMode) -> Result<File> {
    #[cfg(target_os = "linux")]
    if let Ok(opened) = open_without_links(file, mode) {
        return Ok(opened);
    }
    with_parent_directories(file, || {
        reject_links(file)?;
        let mut options = OpenOptions::new();
        options.read(true).write(true).append(mode == WriteMode::Append).create(true).truncate(false).open(file)
    })
}

/// Opens a path that has no link in any component with one system call, instead of one for each component.
#[cfg(target_os = "linux")]
fn open_without_links(file: &str, mode: WriteMode) -> rustix::io::Result<File> {
    use rustix::fs::{CWD, OFlags, ResolveFlags, openat2};
    let mut flags = OFlags::RDWR | OFlags::CREATE | OFlags::CLOEXEC;
    flags.set(OFlags::APPEND, mode == WriteMode::Append);
    openat2(CWD, file, flags, 0o666.into(), ResolveFlags::NO_SYMLINKS).map(File::from)
}

/// Whether `path` is absolute and none of its existing components is a link, found with one system call.
#[cfg(target_os = "linux")]
pub(super) fn is_free_of_links(path: &str) -> bool {
    use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};
    let open = || openat2(CWD, path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::NO_SYMLINKS);
    path.starts_with('/') && !path.contains("/..") && matches!(open(), Ok(_) | Err(rustix::io::Errno::NOENT))
}
