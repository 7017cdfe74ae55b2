//! Copies an edited file into the directories listed in `edits.sync`, unless the copy has edits of its own.

use crate::config::edits::FileSync;
use crate::error::{Error, Optional, Result};
use crate::host::project::Project;
use crate::util::{path, text};

/// The state subdirectory with the digest of each copy when it last equaled its source. The name includes the format
/// version.
const DIGEST_DIRECTORY: &str = "synced.v1";

/// Records which copies equal the file at the absolute path `source`, before it is edited. Only those are replaced.
pub(crate) fn record_identical_copies(project: Project<'_>, rules: &[FileSync], source: &str) -> Result<()> {
    for_each_copy(project, rules, source, |copy, content, current| match current {
        Some(current) if current == content => record_digest(project, copy, content),
        _ => Ok(()),
    })
}

/// Copies the file at the absolute path `edited` to the destinations of each matching rule. Deletions are not synced.
/// A destination with other changes is kept, and named in the error.
pub(crate) fn sync_edited_file(project: Project<'_>, rules: &[FileSync], edited: &str) -> Result<()> {
    let mut kept = Vec::new();
    for_each_copy(project, rules, edited, |copy, content, current| {
        if current != Some(content) {
            if current.is_some_and(|current| !has_recorded_digest(project, copy, current)) {
                kept.push(project.relative_path(copy).to_owned());
                return Ok(());
            }
            project.write(copy, content)?;
            // Preserve the file mode, so that a copy of a private file stays private.
            project.host.stat(edited).map(|source| project.host.set_mode(copy, source.mode)).transpose()?;
        }
        record_digest(project, copy, content)
    })?;
    if kept.is_empty() {
        return Ok(());
    }
    Err(Error::input(format!("kept {}, which may have been edited by hand", kept.join(", ")))
        .with_help("move those edits into the source, then delete the copy"))
}

/// Calls `visit` with each destination of `source`, the content of `source`, and the destination's content.
fn for_each_copy(
    project: Project<'_>,
    rules: &[FileSync],
    source: &str,
    mut visit: impl FnMut(&str, &[u8], Option<&[u8]>) -> Result<()>,
) -> Result<()> {
    let relative = project.relative_path(source);
    for rule in rules {
        let Some(glob) = rule.paths.iter().find(|glob| glob.matches(relative)) else { continue };
        let directories: Vec<_> = rule.to.iter().map(|directory| project.path(directory)).collect();
        let is_copy = directories.iter().any(|directory| path::strip_directory_prefix(directory, source).is_some());
        let subpath = path::strip_directory_prefix(&project.path(glob.base_directory()), source);
        let Some(subpath) = subpath.filter(|_| !is_copy && project.is_file(source)) else { continue };
        let content = project.read(source)?;
        for copy in directories.iter().map(|directory| path::join(directory, subpath)) {
            visit(&copy, &content, project.read(&copy).optional()?.as_deref())?;
        }
    }
    Ok(())
}

fn get_digest_path(project: Project<'_>, copy: &str) -> String {
    project.state_path(&format!("{DIGEST_DIRECTORY}/{}", text::compute_digest(copy)))
}

fn has_recorded_digest(project: Project<'_>, copy: &str, content: &[u8]) -> bool {
    project.read(&get_digest_path(project, copy)).is_ok_and(|digest| digest == text::compute_digest(content).as_bytes())
}

fn record_digest(project: Project<'_>, copy: &str, content: &[u8]) -> Result<()> {
    if has_recorded_digest(project, copy, content) {
        return Ok(());
    }
    project.write(&get_digest_path(project, copy), text::compute_digest(content))
}
