//! Applies the analysis to the changes of a session.

use super::repository::find_project_symbols;
use super::{FileChange, find_weakenings, is_relevant_path};
use crate::host::project::Project;
use crate::report::Finding;
use crate::util::text;
use crate::workspace::{ChangedFile, Version, Workspace};

/// Returns the weakenings in the session's changed `files`, each with a stable identity. If their content cannot be
/// read, that is the finding.
pub(crate) fn find_weakened_tests(
    project: Project<'_>,
    workspace: &Workspace<'_>,
    files: &[ChangedFile],
) -> Vec<(String, Finding)> {
    let files: Vec<_> = files.iter().filter(|file| is_relevant_path(project.relative_path(&file.path))).collect();
    if files.is_empty() {
        return Vec::new();
    }
    let versions: Vec<_> =
        files.iter().flat_map(|file| [(&*file.path, &file.base), (&*file.path, &file.result)]).collect();
    let contents = match workspace.read_versions(&versions) {
        Ok(contents) => contents,
        Err(error) => {
            let message = format!("the tests could not be compared: {error}");
            return vec![(message.clone(), Finding::new(message))];
        }
    };
    let texts: Vec<_> = contents.iter().map(|content| content.as_deref().map(text::decode_bytes)).collect();
    let mut changes = Vec::new();
    for (file, [before, after]) in files.iter().zip(texts.as_chunks::<2>().0) {
        // A file whose content is not available was not deleted.
        if after.is_some() || !matches!(file.result, Version::File { .. } | Version::Unread { .. }) {
            let path = project.relative_path(&file.path);
            changes.push(FileChange { path, before: before.as_deref(), after: after.as_deref() });
        }
    }
    let weakenings = find_weakenings(&changes, &|symbols| find_project_symbols(project, symbols));
    weakenings.into_iter().map(|weakening| (weakening.identity.clone(), weakening.into())).collect()
}
