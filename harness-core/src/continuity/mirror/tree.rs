//! Lists the files in the source and mirror directories.

use std::collections::BTreeSet;

use crate::config::mirror::Mirror;
use crate::error::{Error, ErrorKind, Optional, Result};
use crate::host::git::Git;
use crate::host::project::Project;
use crate::host::{Exit, FileKind};
use crate::util::path;

const MAX_DEPTH: usize = 64;
/// Files that are specific to one user or machine.
const LOCAL_FILES: [&str; 5] =
    ["settings.local.json", "launch.json", ".DS_Store", ".git", super::manifest::MANIFEST_FILE_NAME];
const LOCAL_DIRECTORIES: [&str; 4] = ["state", "agent-memory-local", ".git", "__pycache__"];
/// The top-level directory in which an agent keeps full git checkouts.
const WORKTREES: &str = "worktrees";

/// The recursive listing of a directory, as relative paths. Symlinks are not followed.
#[derive(Default)]
pub(super) struct FileTree {
    pub files: BTreeSet<String>,
    pub links: BTreeSet<String>,
}

impl FileTree {
    /// Fails if a directory cannot be listed, because the copies of its files would otherwise appear orphaned.
    pub(crate) fn read(project: Project<'_>, root: &str) -> Result<Self> {
        let root = project.path(root);
        let mut tree = Self::default();
        let mut pending = vec![String::new()];
        while let Some(directory) = pending.pop() {
            let absolute = path::join(&root, &directory);
            let with_file = |error: Error| error.in_file(project.relative_path(&absolute));
            if directory.matches('/').count() >= MAX_DEPTH {
                return Err(with_file(Error::new(
                    ErrorKind::Limit,
                    format!("is nested over {MAX_DEPTH} directories deep"),
                )));
            }
            for entry in project.host.list(&absolute).optional().map_err(with_file)?.unwrap_or_default() {
                let name = if directory.is_empty() { entry.name } else { [&directory, "/", &entry.name].concat() };
                match entry.kind {
                    FileKind::Folder if !is_local_directory(&name) => pending.push(name),
                    FileKind::File if !LOCAL_FILES.contains(&path::file_name(&name)) => _ = tree.files.insert(name),
                    FileKind::Link => _ = tree.links.insert(name),
                    _ => {}
                }
            }
        }
        Ok(tree)
    }
}

fn is_local_directory(directory: &str) -> bool {
    directory == WORKTREES || LOCAL_DIRECTORIES.contains(&path::file_name(directory))
}

/// Whether `file`, relative to the source or mirror directory, is never mirrored.
pub(super) fn is_local(file: &str) -> bool {
    LOCAL_FILES.contains(&path::file_name(file)) || path::ancestors(file).skip(1).any(is_local_directory)
}

/// Returns the `files` that git ignores in the source but not in the mirror. Copying one would publish it.
pub(super) fn find_private_files(
    project: Project<'_>,
    settings: &Mirror,
    files: &[&String],
) -> Result<BTreeSet<String>> {
    let sources = find_ignored_files(project, &settings.from, files)?;
    // Git rejects paths that traverse a symlink, and nothing is copied to such paths anyway.
    let copies = find_ignored_files(project, &settings.to, &sources).unwrap_or_default();
    let copies: BTreeSet<_> = copies.into_iter().collect();
    Ok(sources.into_iter().filter(|file| !copies.contains(file)).cloned().collect())
}

/// Returns the `files`, relative to `root`, that git ignores.
fn find_ignored_files<'f>(project: Project<'_>, root: &str, files: &[&'f String]) -> Result<Vec<&'f String>> {
    // `root` may be a symlink into another repository, a submodule, or a directory that does not exist yet.
    let root = project.host.resolve(&project.path(root));
    let start = path::ancestors(&root).find(|directory| project.is_directory(directory)).unwrap_or(&root);
    let git = Git::discover(Project { root: start, ..project });
    let Some(git) = git.filter(|_| !files.is_empty()) else { return Ok(Vec::new()) };
    let name =
        |file: &str| format!("./{}", path::join(path::strip_directory_prefix(start, &root).unwrap_or_default(), file));
    let run_check_ignore = |flags: &[&str], files: &[&'f String]| {
        let mut command = git.build_command(&[&["check-ignore", "-z", "--stdin"], flags].concat());
        command.stdin = files.iter().flat_map(|file| (name(file) + "\0").into_bytes()).collect();
        let output = project.host.run(&command);
        // `git check-ignore` exits with 1 when nothing is ignored.
        if !matches!(output.exit, Exit::Code(0 | 1)) {
            return Err(Error::new(
                ErrorKind::Command,
                format!("`git check-ignore` failed: {}", output.exit_summary()),
            ));
        }
        let ignored: BTreeSet<_> = output.stdout.split('\0').collect();
        Ok(files.iter().copied().filter(|file| ignored.contains(name(file).as_str())).collect())
    };
    // Only the git index shows which files are tracked despite a pattern. But git scans the whole index for each path,
    // and rejects paths inside a submodule, so filter with `--no-index` first.
    let matched: Vec<_> = run_check_ignore(&["--no-index"], files)?;
    Ok(if matched.is_empty() { matched } else { run_check_ignore(&[], &matched).unwrap_or(matched) })
}
