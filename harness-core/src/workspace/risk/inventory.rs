//! Finds the files at risk among those that a plan touches, asking git only about those paths.

use std::collections::{BTreeMap, BTreeSet};

use super::git_operations::GitOperation;
use super::plan::{Operation, Plan};
use crate::error::{Error, ErrorKind, Result};
use crate::util::path;
use crate::workspace::repository::{self, PathStatus};
use crate::workspace::scan::{MAX_UNTRACKED_ENTRIES, Scan, UncommittedFile};
use crate::workspace::tracking::Tracker;
use crate::workspace::version::read_fingerprint;
use crate::workspace::{Owner, disposable, is_under};

#[derive(Default)]
pub(super) struct Inventory {
    pub files: BTreeMap<String, UncommittedFile>,
    /// The roots of the other repositories under the paths, whose commits may be at risk.
    pub repositories: BTreeSet<String>,
    /// The files that each git step's pathspecs match, by the step's index.
    pub matches: BTreeMap<usize, BTreeSet<String>>,
    /// The steps that replace a file which the session knows, and so are edits.
    pub harmless_steps: BTreeSet<usize>,
    pub failed_steps: BTreeMap<usize, Error>,
}

impl Inventory {
    pub(crate) fn collect(tracker: &mut Tracker, plan: &Plan) -> Self {
        let project = tracker.workspace.project;
        let (mut inventory, mut scan) = (Self::default(), Scan::new(project));
        let last_destructive_index = plan.steps.iter().rposition(|step| step.is_destructive).unwrap_or(0);
        let has_git_steps = plan.steps.iter().any(|step| step.access_index.is_none());
        let (mut paths, mut queries) = (Vec::new(), BTreeMap::new());
        for (index, step) in plan.steps.iter().enumerate().take(last_destructive_index + 1) {
            match &step.operation {
                Operation::Git { directory, operation: GitOperation::RemoveWorktree { path } } => {
                    let root = repository::find_root(project, path).filter(|root| root == path || path == directory);
                    if root.is_none() {
                        inventory.failed_steps.insert(index, Error::new(ErrorKind::NotFound, "no such worktree"));
                    }
                    paths.extend(root.map(|root| (index, root)));
                }
                Operation::Git { directory, operation } => {
                    let Some(pathspecs) = operation.pathspecs() else { continue };
                    let matches =
                        queries.entry((directory, pathspecs)).or_insert_with(|| query(&mut scan, directory, pathspecs));
                    match matches.clone() {
                        Ok(matches) => _ = inventory.matches.insert(index, matches),
                        Err(error) => _ = inventory.failed_steps.insert(index, error),
                    }
                }
                Operation::Write { path, text: Some(_), .. } if is_known_to_session(tracker, path) => {
                    inventory.harmless_steps.insert(index);
                }
                operation => {
                    paths.extend(operation.target().filter(|_| step.is_destructive).map(|path| (index, path)));
                    if let Operation::Transfer { source, is_move: true, .. } = operation {
                        paths.push((index, source));
                    }
                }
            }
        }
        // The session's own file passes whatever git says about it.
        paths.retain(|(_, path)| {
            let is_own = !has_git_steps && get_current_owner(tracker, path) == Some(Owner::Session);
            let file =
                UncommittedFile { status: PathStatus::Untracked, repository: None, is_in_untracked_directory: false };
            inventory.files.extend(is_own.then(|| ((*path).to_owned(), file)));
            !is_own && disposable::may_contain_work(project, path)
        });
        let result = scan.add_paths(&paths.iter().map(|(_, path)| *path).collect::<Vec<_>>());
        let too_many =
            || Error::new(ErrorKind::Limit, format!("it has more than {MAX_UNTRACKED_ENTRIES} untracked files"));
        for (index, path) in &paths {
            let is_truncated = scan.truncated_directories.iter().any(|directory| is_under(path, directory));
            inventory
                .failed_steps
                .extend(result.clone().err().or(is_truncated.then(too_many)).map(|error| (*index, error)));
            let emptied_repository = path::parent(path).filter(|_| path::file_name(path) == ".git");
            inventory.repositories.extend(emptied_repository.map(String::from));
        }
        if !scan.truncated_directories.is_empty() {
            let is_clean = |index: &&usize| {
                matches!(
                    plan.steps.get(**index).map(|step| &step.operation),
                    Some(Operation::Git { operation: GitOperation::Clean { .. }, .. })
                )
            };
            inventory.failed_steps.extend(inventory.matches.keys().filter(is_clean).map(|index| (*index, too_many())));
        }
        inventory.files.extend(scan.files);
        inventory.repositories.extend(scan.nested_roots);
        if !paths.is_empty() {
            tracker.journal.complete();
            inventory.files.extend(tracker.list_hidden_changes());
        }
        inventory
    }
}

fn query(scan: &mut Scan, directory: &str, pathspecs: &[String]) -> Result<BTreeSet<String>> {
    let project = scan.project;
    let root = repository::find_root(project, directory).filter(|_| project.is_directory(directory));
    let root = root.ok_or_else(|| Error::new(ErrorKind::NotFound, "not a git repository").in_file(directory))?;
    scan.add_pathspecs(root, directory, pathspecs)
}

/// The owner of the uncommitted file at `path`, if the journal has its current version.
fn get_current_owner(tracker: &Tracker, path: &str) -> Option<Owner> {
    let file = tracker.journal.files.get(path).filter(|file| !file.is_clean && !file.version.is_empty())?;
    (file.fingerprint == read_fingerprint(tracker.host(), path)).then_some(file.owner)
}

/// Whether the session wrote or has read all of the current content of `path`.
fn is_known_to_session(tracker: &Tracker, path: &str) -> bool {
    let is_read = tracker.journal.files.get(path).is_some_and(|file| file.is_read);
    get_current_owner(tracker, path).is_some_and(|owner| is_read || owner == Owner::Session)
        || tracker.workspace.has_read(path, read_fingerprint(tracker.host(), path))
}

impl GitOperation {
    /// The pathspecs of the files that it acts on, if it acts on files.
    fn pathspecs(&self) -> Option<&[String]> {
        match self {
            Self::Stage { pathspecs, .. }
            | Self::Commit { pathspecs: Some(pathspecs) }
            | Self::Discard { pathspecs, .. }
            | Self::Clean { pathspecs, .. }
            | Self::PushStash { pathspecs, .. } => Some(pathspecs),
            Self::Commit { pathspecs: None } => Some(&[]),
            _ => None,
        }
    }
}
