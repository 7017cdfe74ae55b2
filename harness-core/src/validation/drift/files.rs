//! Selects the project's files by glob, listing the tree at most once.

use std::cell::OnceCell;

use crate::error::{Error, ErrorKind, Result};
use crate::host::git;
use crate::host::project::Project;
use crate::util::glob;
use crate::util::glob::Glob;

/// The names of directories that hold third-party code, build output or test input.
pub(crate) const FOREIGN_DIRECTORIES: [&str; 7] =
    ["node_modules", "vendor", "third_party", "dist", "testdata", "fixtures", "__fixtures__"];

/// A project with a lazily loaded file list.
pub(crate) struct ProjectFiles<'a> {
    pub project: Project<'a>,
    all_files: OnceCell<Result<Vec<String>>>,
}

impl<'a> ProjectFiles<'a> {
    pub(crate) fn new(project: Project<'a>) -> Self {
        Self { project, all_files: OnceCell::new() }
    }

    /// Returns the sorted files that match `include` and not `exclude`. An `include` glob with no match is an error.
    pub(crate) fn select_files(&self, include: &[Glob], exclude: &[Glob]) -> Result<Vec<String>> {
        let mut files = Vec::new();
        for glob in include {
            let matches = self.find_matching(glob)?;
            if matches.is_empty() {
                let error = Error::new(ErrorKind::NotFound, format!("`{}` matches no file", glob.as_str()));
                return Err(
                    error.with_help("paths are relative to the config's directory, and exclude what git ignores")
                );
            }
            files.extend(matches.into_iter().filter(|file| !glob::any_matches(exclude, file)));
        }
        files.sort_unstable();
        files.dedup();
        Ok(files)
    }

    /// Returns the sorted paths of the project's own files: none that is hidden, third-party, built or test input. A
    /// path may name a submodule or a deleted file.
    pub(crate) fn list_own_files(&self) -> Result<Vec<&str>> {
        let is_foreign =
            |name: &str| name.starts_with('.') || name.ends_with(".min.js") || FOREIGN_DIRECTORIES.contains(&name);
        let files = self.list_all_files()?.iter().map(String::as_str);
        Ok(files.filter(|file| !file.split('/').any(is_foreign)).collect())
    }

    /// Returns the sorted paths that git lists.
    pub(crate) fn list_all_files(&self) -> Result<&[String]> {
        let list_sorted = || {
            let mut files = git::list_files(self.project)?;
            files.sort_unstable();
            files.dedup();
            Ok(files)
        };
        self.all_files.get_or_init(list_sorted).as_deref().map_err(Error::clone)
    }

    fn find_matching(&self, glob: &Glob) -> Result<Vec<String>> {
        // `package.json` means the file in the project root, not that of every nested package.
        if self.project.is_file(glob.as_str()) {
            return Ok(vec![self.project.relative_path(&self.project.path(glob.as_str())).to_owned()]);
        }
        let all_files = self.list_all_files()?;
        let literal = glob.longest_literal();
        // Git also lists submodules, and files that are deleted but not yet staged.
        let matching = all_files.iter().filter(|file| file.contains(literal) && glob.matches(file));
        Ok(matching.filter(|file| self.project.is_file(file)).cloned().collect())
    }
}
