//! The one listing of the tree, in which lint finds sensitive files, nested routers and plugins, and partial paths.

use super::tree::LintTree;
use crate::effects::is_word_in;
use crate::error::Result;
use crate::util::path;

/// Directories of test data and of other projects' code.
#[rustfmt::skip]
const FIXTURE_DIRECTORIES: &[&str] = &[
    "fixtures", "fixture", "__fixtures__", "testdata", "test-data", "test_data", "test-fixtures", "node_modules",
];
/// Directories whose agent files describe another project: one that is vendored or yet to be generated.
const FOREIGN_DIRECTORIES: &[&str] = &["template", "templates", "vendor", "third_party", "third-party"];

/// The files that git tracks or does not ignore, each as a tag, a space, the path and a NUL.
#[derive(Default)]
pub(super) struct FileListing(String);

impl FileListing {
    pub(super) fn load(tree: &LintTree<'_>) -> Result<Self> {
        let is_home = tree.project.home_directory().is_some_and(|home| home == tree.project.root);
        if tree.git.is_none() {
            let files = if tree.is_user_level { Vec::new() } else { tree.project.host.walk(tree.project.root)? };
            return Ok(Self(files.iter().map(|file| format!("? {file}\0")).collect()));
        }
        // The skill checks read those directories themselves, and a home directory is too large to search.
        let untracked: &[&str] =
            if is_home { &[] } else { &["--others", "--exclude-standard", "--exclude=**/.*/skills/"] };
        tree.read_git_output(&[&["ls-files", "-z", "-t", "--cached"], untracked].concat(), &[0]).map(Self)
    }

    /// Returns each path, and whether git tracks it.
    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, bool)> {
        self.0.split_terminator('\0').filter_map(|entry| Some((entry.get(2..)?, !entry.starts_with('?'))))
    }
}

/// Whether `file` is test data.
pub(super) fn is_fixture(file: &str) -> bool {
    has_directory(file, FIXTURE_DIRECTORIES)
}

/// Whether the nested agent file `file` is not part of this project's own setup.
pub(super) fn is_foreign(file: &str) -> bool {
    is_fixture(file) || has_directory(file, FOREIGN_DIRECTORIES)
}

/// Whether one of the directories above `file` is named in `names`.
pub(super) fn has_directory(file: &str, names: &[&str]) -> bool {
    path::parent(file).unwrap_or("").split('/').any(|directory| is_word_in(directory, names))
}
