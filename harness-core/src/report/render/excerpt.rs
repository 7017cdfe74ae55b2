//! Loads the source lines that findings refer to.

use std::collections::HashMap;

use crate::host::git::Git;
use crate::host::project::Project;
use crate::util::{path, redact, text};

/// Larger files are assumed to be data rather than source.
const MAX_FILE_SIZE: u64 = 4 << 20;

/// Reads each version of a file once, however many findings it has.
pub(super) struct ExcerptCache<'a> {
    project: Project<'a>,
    files: HashMap<(&'a str, bool), Vec<String>>,
}

impl<'a> ExcerptCache<'a> {
    pub(crate) fn new(project: Project<'a>) -> Self {
        Self { project, files: HashMap::new() }
    }

    /// Returns the trimmed, redacted text of the 1-based `line` of `file`; `None` if it is blank or unavailable.
    pub(crate) fn get_line(&mut self, file: &'a str, is_staged: bool, line: u32) -> Option<&str> {
        let lines = self.files.entry((file, is_staged)).or_insert_with(|| {
            let source = read_source(self.project, file, is_staged).unwrap_or_default();
            redact::redact_secrets_by_line(&text::replace_bare_cr(&source)).lines().map(String::from).collect()
        });
        lines.get(usize::try_from(line).ok()?.checked_sub(1)?).map(|line| line.trim()).filter(|line| !line.is_empty())
    }
}

/// Reads `file` from git's index or from disk. A tool may report any path, so only text files that resolve to a path
/// inside the project are read.
pub(super) fn read_source(project: Project<'_>, file: &str, is_staged: bool) -> Option<String> {
    let resolved = project.host.resolve(&project.path(file));
    path::strip_directory_prefix(&project.host.resolve(project.root), &resolved)?;
    let source = if is_staged {
        let blob = Git::discover(project)?.run(&["cat-file", "blob", &format!(":./{file}")]).ok()?;
        (blob.len() as u64 <= MAX_FILE_SIZE).then(|| text::strip_bom(&blob).to_owned())?
    } else {
        project.host.stat(&resolved).filter(|metadata| metadata.len <= MAX_FILE_SIZE && project.is_file(&resolved))?;
        project.read_text(&resolved).ok()?
    };
    Some(source).filter(|source| !source.contains('\0'))
}
