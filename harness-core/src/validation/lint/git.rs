//! The git commands that lint runs.

use std::collections::BTreeSet;

use super::tree::LintTree;
use crate::error::{Error, ErrorKind, Result};
use crate::host::Output;
use crate::util::path;

impl LintTree<'_> {
    /// Runs git with the repository settings that could execute a program disabled.
    fn run_git(&self, arguments: &[&str], stdin: Vec<u8>) -> Option<Output> {
        let mut command = self.git?.build_command(&[&["-c", "core.fsmonitor=false"], arguments].concat());
        command.env.push(("GIT_NO_LAZY_FETCH".into(), "1".into()));
        command.stdin = stdin;
        Some(self.project.host.run(&command))
    }

    /// Returns the stdout of a git command, or an error if its exit code is not in `exit_codes`.
    pub(crate) fn read_git_output(&self, arguments: &[&str], exit_codes: &[i32]) -> Result<String> {
        match self.run_git(arguments, Vec::new()) {
            Some(output) if exit_codes.iter().any(|code| output.exit == crate::host::Exit::Code(*code)) => {
                Ok(output.stdout)
            }
            Some(output) => Err(Error::new(ErrorKind::Command, format!("git failed: {}", output.exit_summary()))),
            None => Err(Error::new(ErrorKind::NotFound, "there is no repository")),
        }
    }

    /// Returns the subset of `paths` that git ignores, as files or as directories.
    pub(crate) fn find_ignored_paths<'p>(&self, paths: impl IntoIterator<Item = &'p str>) -> BTreeSet<String> {
        // Git aborts at the first path that is outside the repository or behind a symlink.
        let root = self.project.host.resolve(self.project.root);
        let is_plain = |name: &&str| {
            let path = self.project.path(name);
            let inside = path::strip_directory_prefix(self.project.root, &path)
                .filter(|rest| !rest.is_empty() && !rest.starts_with(':'));
            inside.is_some_and(|rest| self.project.host.resolve(&path) == path::join(&root, rest))
        };
        let input: String = paths.into_iter().filter(is_plain).map(|path| format!("{path}\0{path}/\0")).collect();
        let check_ignore = |flags: &[&str], input: String| {
            let arguments = [&["check-ignore", "--stdin", "-z"], flags].concat();
            let output = (!input.is_empty()).then(|| self.run_git(&arguments, input.into())).flatten();
            output.map(|output| output.stdout).unwrap_or_default()
        };
        // Git scans its whole index for each path, so filter by the ignore patterns first (`--no-index`).
        check_ignore(&[], check_ignore(&["--no-index"], input))
            .split_terminator('\0')
            .map(|path| path.trim_end_matches('/').into())
            .collect()
    }
}
