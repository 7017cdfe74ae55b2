//! Evaluates guard rules at a stop, on what the session changed by any means.

use std::collections::HashSet;
use std::rc::Rc;

use super::accepted_changes::AcceptedChanges;
use super::changes::{FileChange, covers_path, find_violations};
use super::text_change::{TextChange, normalize_text};
use crate::config::policy::Policy;
use crate::error::Result;
use crate::host::project::Project;
use crate::util::text;
use crate::workspace::{ChangedFile, Version, Workspace};

/// Returns a stable identity and a description of each violation in the session's changed `files`. If their content
/// cannot be read, that is the result.
pub(crate) fn find_session_violations(
    policy: &Policy,
    project: Project<'_>,
    (workspace, session_id): (&Workspace<'_>, &str),
    files: &[ChangedFile],
) -> Vec<(String, String)> {
    if files.is_empty() || !policy.protects_files {
        return Vec::new();
    }
    let all_rules = policy.guard_rules.decode_all();
    let rules: Vec<_> = all_rules.iter().filter(|rule| rule.is_evaluated_at_stop()).collect();
    let is_covered = |file: &&ChangedFile| rules.iter().any(|rule| covers_path(project, rule.conditions(), &file.path));
    let changes = match read_changes(workspace, &files.iter().filter(is_covered).collect::<Vec<_>>()) {
        Ok(changes) => changes,
        Err(error) => return vec![(error.to_string(), format!("the changed files could not be checked: {error}"))],
    };
    let accepted = AcceptedChanges::load(project, session_id);
    let mut descriptions = Vec::new();
    for rule in rules {
        let unaccepted = changes.iter().filter(|change| !accepted.contains(project, rule, &change.path));
        for (identity, finding) in find_violations(project, rule, &all_rules, unaccepted) {
            descriptions.push((identity, format!("{finding} (rule `{}`)", rule.name)));
        }
    }
    descriptions
}

fn read_changes(workspace: &Workspace<'_>, files: &[&ChangedFile]) -> Result<Vec<FileChange>> {
    let versions: Vec<_> =
        files.iter().flat_map(|file| [(&*file.path, &file.base), (&*file.path, &file.result)]).collect();
    let contents = if versions.is_empty() { Vec::new() } else { workspace.read_versions(&versions)? };
    let states: Vec<_> =
        versions.iter().zip(contents).map(|((_, version), content)| FileState::new(version, content)).collect();
    let pairs = states.as_chunks::<2>().0;
    let deleted_lines: HashSet<&str> = pairs
        .iter()
        .filter(|[_, after]| matches!(after, FileState::Absent))
        .flat_map(|[before, _]| before.get_text().unwrap_or_default().lines())
        .collect();
    let changes = files.iter().zip(pairs).filter(|(_, pair)| !matches!(pair, [FileState::Absent, FileState::Absent]));
    let changes = changes.map(|(file, [before, after])| {
        let is_new = matches!(before, FileState::Absent);
        let compare = |(before, after): (&str, &str)| {
            is_new
                .then(|| compare_renamed_file(after, &deleted_lines))
                .flatten()
                .unwrap_or_else(|| TextChange::new(before, after))
        };
        FileChange {
            path: file.path.clone(),
            is_new,
            text: before.get_text().zip(after.get_text()).map(compare).map(Rc::new),
        }
    });
    Ok(changes.collect())
}

/// If at least half of the new file `text` comes from deleted files, returns the change without those lines.
fn compare_renamed_file(text: &str, deleted_lines: &HashSet<&str>) -> Option<TextChange> {
    let moved: String =
        text.split_inclusive('\n').filter(|line| deleted_lines.contains(line.trim_end_matches('\n'))).collect();
    (!moved.is_empty() && moved.len() * 2 >= text.len()).then(|| TextChange::new(&moved, text).with_partial_text())
}

enum FileState {
    Absent,
    Text(String),
    /// A binary file, a symbolic link, or a file that is too large to store.
    Opaque,
}

impl FileState {
    fn new(version: &Version, content: Option<Vec<u8>>) -> Self {
        match content.as_deref().map(text::decode_bytes) {
            Some(text) if !text.contains('\0') => Self::Text(normalize_text(&text)),
            None if matches!(version, Version::Absent | Version::Committed { .. }) => Self::Absent,
            _ => Self::Opaque,
        }
    }

    fn get_text(&self) -> Option<&str> {
        match self {
            Self::Absent => Some(""),
            Self::Text(text) => Some(text),
            Self::Opaque => None,
        }
    }
}
