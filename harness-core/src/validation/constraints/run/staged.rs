//! Reads staged files without stashing: a file that differs on disk is copied out of the git index.

use std::collections::BTreeSet;

use crate::error::{Error, ErrorKind, Result};
use crate::host::git::Git;
use crate::host::project::Project;
use crate::util::{path, text};

/// Temporary copies of the staged content of files that differ on disk. They are deleted on drop.
pub(super) struct StagedCopies<'a> {
    project: Project<'a>,
    /// The directory for this run's copies.
    temp_directory: String,
    /// The directory under `temp_directory` that corresponds to the project root.
    root_directory: String,
    names: BTreeSet<String>,
}

/// Returns the staged file names, and copies of the files that differ on disk.
pub(super) fn read<'a>(project: Project<'a>, git: Git<'_>) -> Result<(Vec<String>, Option<StagedCopies<'a>>)> {
    let records = git.list_names(&["diff", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames", "--relative"])?;
    let pairs = || records.as_chunks().0.iter().map(|[metadata, name]| (metadata, name.as_str()));
    // Each record is `:old-mode new-mode old-id new-id status`; a regular file's mode starts with 100.
    let blobs = pairs().filter_map(|(metadata, name)| match metadata.split(' ').collect::<Vec<_>>().as_slice() {
        [_, mode, _, id, _] if mode.starts_with("100") && !name.contains('\u{fffd}') => Some((name, *id)),
        _ => None,
    });
    let (on_disk, missing): (Vec<_>, Vec<_>) = blobs.partition(|(name, _)| project.is_file(name));
    let mut differing: BTreeSet<String> = missing.iter().map(|(name, _)| (*name).into()).collect();
    if !on_disk.is_empty() {
        // Hashing these files costs far less than having git compare the whole tree.
        let quoted = |name: &str| project.path(name).replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
        let list = on_disk.iter().map(|(name, _)| format!("\"{}\"\n", quoted(name))).collect();
        let ids = run_git_with_stdin(project, git, &["hash-object", "--stdin-paths"], list)?;
        let changed = on_disk.iter().zip(ids.lines()).filter(|((_, staged), current)| staged != current);
        differing.extend(changed.map(|((name, _), _)| (*name).to_owned()));
    }
    let copies =
        (!differing.is_empty()).then(|| StagedCopies::export_from_index(project, git, differing)).transpose()?;
    Ok((pairs().map(|(_, name)| name.into()).collect(), copies))
}

fn run_git_with_stdin(project: Project<'_>, git: Git<'_>, arguments: &[&str], input: String) -> Result<String> {
    let mut command = git.build_command(arguments);
    command.stdin = input.into_bytes();
    let output = project.host.run(&command);
    if output.is_success() {
        return Ok(output.stdout);
    }
    Err(Error::new(ErrorKind::Command, format!("cannot read the staged files: {}", output.exit_summary())))
}

impl<'a> StagedCopies<'a> {
    fn export_from_index(project: Project<'a>, git: Git<'_>, names: BTreeSet<String>) -> Result<Self> {
        let temp_directory =
            project.state_path(&format!("staged/{}", text::compute_digest(project.host.now().to_string())));
        let temp_directory = project.relative_path(&temp_directory).to_owned();
        let root_directory =
            path::join(&temp_directory, path::strip_directory_prefix(git.repository_root, project.root).unwrap_or(""));
        let copies = Self { project, temp_directory, root_directory, names };
        let list: String = copies.names.iter().flat_map(|name| [name, "\0"]).collect();
        // The first write through the host makes the state directory private and git-ignored; a write by git would not.
        project.write(&format!("{}.list", copies.temp_directory), &list)?;
        let prefix = format!("--prefix={}/", project.path(&copies.temp_directory));
        run_git_with_stdin(project, git, &["checkout-index", "--force", &prefix, "-z", "--stdin"], list)?;
        Ok(copies)
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    pub(crate) fn get_copy_path(&self, name: &str) -> String {
        format!("{}/{name}", self.root_directory)
    }

    /// Replaces the path of each copy in a tool's `output` with the path of the original file.
    pub(crate) fn restore_original_paths(&self, output: &str) -> String {
        output.replace(&self.get_copy_path(""), "")
    }
}

impl Drop for StagedCopies<'_> {
    fn drop(&mut self) {
        let remove = |path: &str| self.project.host.remove(&self.project.path(path)).is_ok();
        for copy in self.names.iter().map(|name| self.get_copy_path(name)) {
            path::ancestors(&copy).take_while(|path| path.starts_with(&self.temp_directory)).all(remove);
        }
        remove(&format!("{}.list", self.temp_directory));
    }
}
