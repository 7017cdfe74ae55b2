//! The files that a commit or a push would include, whoever changed them.

use std::collections::{BTreeMap, BTreeSet};

use super::repository::{self, Repository};
use super::{Version, Workspace};
use crate::effects::{Invocation, UnknownParts};
use crate::error::Result;

/// The absolute paths of the files that a command line commits or pushes.
#[derive(Default)]
pub(crate) struct OutgoingFiles {
    /// The files that the line stages, so that it includes their content on disk.
    pub from_working_tree: BTreeSet<String>,
    /// The files that were staged before the line, if it commits.
    pub from_index: BTreeSet<String>,
    /// The files of the commits that no remote has, if it pushes.
    pub from_commits: BTreeSet<String>,
    /// The files that the line includes with content other than that on disk.
    pub outdated: BTreeSet<String>,
}

impl Workspace<'_> {
    /// Lists what `commands`, each with its working directory, commit or push in the working tree at `root`.
    pub(crate) fn list_outgoing_files(&self, root: &str, commands: &[(&Invocation, String)]) -> Result<OutgoingFiles> {
        let repository = Repository::new(self.project, root);
        let list_paths = |arguments: &[&str]| repository.list_paths(arguments).map(BTreeSet::from_iter);
        let list_diff = |arguments: &[&str]| {
            list_paths(&[&["diff", "--name-only", "--no-renames", "--no-relative"], arguments].concat())
        };
        let (mut files, mut has_commit) = (OutgoingFiles::default(), false);
        for (invocation, directory) in commands.iter().filter(|(invocation, _)| invocation.program == "git") {
            if repository::find_root(self.project, directory) != Some(root) {
                continue;
            }
            let options = invocation.parse_options();
            let list_unstaged = |flags: &[&str]| {
                let operands = options.operands_from(1).iter().map(|word| word.text.as_str());
                let mut pathspecs: Vec<_> = operands.collect();
                if pathspecs.is_empty() || pathspecs.iter().any(|pathspec| pathspec.has_unknown_part()) {
                    pathspecs = vec![":/"];
                }
                let listing = ["-C", directory, "ls-files", "--full-name", "--exclude-standard", "--modified"];
                // The line itself fails on a pathspec that git rejects.
                list_paths(&[&listing, flags, &["--"], &pathspecs].concat()).unwrap_or_default()
            };
            match options.operand_at(0) {
                "add" | "stage" if options.has_flag(&["-u", "--update"]) => {
                    files.from_working_tree.extend(list_unstaged(&[]));
                }
                "add" | "stage" => files.from_working_tree.extend(list_unstaged(&["--others"])),
                "commit" => {
                    has_commit = true;
                    if options.has_flag(&["-a", "--all"]) || options.operands.len() > 1 {
                        files.from_working_tree.extend(list_unstaged(&[]));
                    }
                    files.from_index = list_diff(&["--cached"])?;
                }
                // Without a remote-tracking branch, the whole history would count.
                "push" if !repository.run(&["for-each-ref", "--count=1", "refs/remotes"])?.is_empty() => {
                    #[rustfmt::skip]
                    let arguments = [
                        "log", "--format=", "--name-only", "--no-renames", "--no-relative", "--no-show-signature",
                        "--ignore-missing", "HEAD", "--not", "--remotes", "--",
                    ];
                    files.from_commits = list_paths(&arguments)?;
                }
                _ => {}
            }
        }
        if !has_commit {
            files.from_working_tree.clear();
        }
        if !files.from_index.is_empty() || !files.from_commits.is_empty() {
            let mut uncommitted = &list_diff(&[])? - &files.from_working_tree;
            if !has_commit {
                uncommitted.extend(list_diff(&["--cached"])?);
            }
            files.outdated = &uncommitted & &(&files.from_index | &files.from_commits);
        }
        Ok(files)
    }

    /// Returns the root of the working tree that contains `directory`.
    pub(crate) fn find_checkout_root<'p>(&self, directory: &'p str) -> Option<&'p str> {
        repository::find_root(self.project, directory)
    }

    /// Returns the version on disk of each file that differs between `base_commit` and `HEAD` at `root`, and that
    /// `is_selected` accepts.
    pub(crate) fn read_changes_since(
        &self,
        root: &str,
        base_commit: &str,
        is_selected: impl Fn(&str) -> bool,
    ) -> Result<BTreeMap<String, Version>> {
        let arguments = ["diff", "--name-only", "--no-renames", "--no-relative", base_commit, "HEAD", "--"];
        let paths = Repository::new(self.project, root).list_paths(&arguments)?;
        let selected = paths.into_iter().filter(|path| is_selected(path));
        Ok(selected.map(|path| (path.clone(), self.read_current_version(&path).0)).collect())
    }
}
