//! Follows branches and stashes through a plan's steps.

use std::collections::BTreeMap;

use super::git_operations::GitOperation;
use super::plan::{Operation, Step};
use super::simulation::Simulation;
use crate::error::{Error, ErrorKind, Result};
use crate::host::project::Project;
use crate::workspace::checkpoints::RefName;
use crate::workspace::repository::{self, Repository};

/// A branch or stash that a step deletes or moves.
pub(super) struct LostRef {
    pub step_index: usize,
    pub root: String,
    pub name: RefName,
    pub commit: String,
    /// The keys of the commits that have no other copy. It is empty if nothing is at risk.
    pub commit_keys: Vec<String>,
    /// The `git rev-list` arguments for what remains reachable.
    pub kept_revisions: Vec<String>,
}

enum Stash {
    Existing {
        id: String,
        message: String,
        is_applied: bool,
    },
    /// The one that the step with this index makes, if there is anything to stash.
    New(usize),
}

/// The refs of one working tree, as earlier steps have left them.
#[derive(Default)]
struct RefState {
    /// Newest first, once it has been read.
    stashes: Option<Vec<Stash>>,
    switched_branch: Option<String>,
    removed_branches: Vec<String>,
    kept_revisions: Vec<String>,
    new_commit_count: usize,
}

pub(super) struct RefSimulation<'a> {
    project: Project<'a>,
    states: BTreeMap<String, RefState>,
    pub lost_refs: Vec<LostRef>,
}

impl<'a> RefSimulation<'a> {
    pub(crate) fn new(project: Project<'a>) -> Self {
        Self { project, states: BTreeMap::new(), lost_refs: Vec::new() }
    }

    pub(crate) fn apply(&mut self, index: usize, step: &Step, files: &mut Simulation) -> Result<()> {
        let Operation::Git { directory, operation } = &step.operation else { return Ok(()) };
        let root = repository::find_root(self.project, directory).filter(|_| self.project.is_directory(directory));
        let root = root.ok_or_else(|| Error::new(ErrorKind::NotFound, "not a git repository").in_file(directory))?;
        let (repository, state) = (Repository::new(self.project, root), self.states.entry(root.into()).or_default());
        match operation {
            GitOperation::Commit { .. } => state.new_commit_count += 1,
            GitOperation::Switch { branch } => state.switched_branch = Some(branch.clone()),
            GitOperation::KeepRevision { revision } => {
                state.kept_revisions.push(state.to_current_revision(revision));
                state.new_commit_count = 0;
            }
            GitOperation::MoveBranch { name, target } => {
                let is_reset = name.is_none() && target.as_deref() != Some("HEAD");
                if is_reset && state.new_commit_count > 0 {
                    files.drop_commits(index);
                }
                self.lost_refs.extend(state.move_branch(repository, index, name.as_deref(), target.as_deref())?);
            }
            GitOperation::PushStash { .. } => state.load_stashes(repository, files).insert(0, Stash::New(index)),
            GitOperation::ApplyStash { index: stash_index, drops } => {
                let stashes = state.load_stashes(repository, files);
                match stashes.get_mut(*stash_index) {
                    Some(Stash::Existing { is_applied, .. }) => *is_applied = true,
                    Some(Stash::New(stash_step)) => files.apply_stash(*stash_step),
                    None => return Ok(()),
                }
                if *drops && let Stash::New(stash_step) = stashes.remove(*stash_index) {
                    files.drop_stash(index, stash_step);
                }
            }
            GitOperation::DropStash { index: stash_index } => {
                let stashes = state.load_stashes(repository, files);
                let range = stash_index.map_or(0..stashes.len(), |first| {
                    first.min(stashes.len())..first.saturating_add(1).min(stashes.len())
                });
                for stash in stashes.drain(range) {
                    match stash {
                        Stash::New(stash_step) => files.drop_stash(index, stash_step),
                        Stash::Existing { id, message, is_applied } => self.lost_refs.push(LostRef {
                            step_index: index,
                            root: root.into(),
                            name: RefName::Stash(message),
                            commit_keys: if is_applied || repository.is_stash_applied(&id) {
                                Vec::new()
                            } else {
                                vec![id.clone()]
                            },
                            commit: id,
                            kept_revisions: vec!["--branches".into(), "--remotes".into()],
                        }),
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }
}

impl RefState {
    fn load_stashes(&mut self, repository: Repository, files: &Simulation) -> &mut Vec<Stash> {
        let to_stash = |(id, message)| Stash::Existing { id, message, is_applied: false };
        let stashes = self.stashes.get_or_insert_with(|| repository.read_stashes().into_iter().map(to_stash).collect());
        stashes.retain(|stash| !matches!(stash, Stash::New(step) if !files.has_stash(*step)));
        stashes
    }

    /// `revision` as it resolves now, given that earlier steps may have switched branches.
    fn to_current_revision(&self, revision: &str) -> String {
        match (revision.strip_prefix("HEAD"), &self.switched_branch) {
            (Some(suffix), Some(branch)) => [branch, suffix].concat(),
            _ => revision.into(),
        }
    }

    fn move_branch(
        &mut self,
        repository: Repository,
        step_index: usize,
        name: Option<&str>,
        target: Option<&str>,
    ) -> Result<Option<LostRef>> {
        if name.is_none() && target == Some("HEAD") {
            return Ok(None);
        }
        let checked_out = repository.run(&["symbolic-ref", "--quiet", "HEAD"]).ok();
        let checked_out = checked_out.as_deref().map(|name| name.trim().trim_prefix("refs/heads/"));
        let current_branch = self.switched_branch.clone().or(checked_out.map(String::from));
        let name = name.or(current_branch.as_deref());
        let Some(commit) = repository.resolve_commit(&name.map_or("HEAD".into(), |name| format!("refs/heads/{name}")))
        else {
            // Git refuses to delete a branch that does not exist, and creates one that it is told to reset.
            let is_unresolved = name.is_some_and(|name| name == "-" || name.contains("@{"));
            return if is_unresolved { Err(Error::input("the branch is not named")) } else { Ok(None) };
        };
        self.removed_branches.extend(name.map(String::from));
        let mut kept_revisions: Vec<_> = self.removed_branches.iter().map(|name| format!("--exclude={name}")).collect();
        kept_revisions.extend(["--branches", "--tags", "--remotes"].map(String::from));
        let revisions =
            self.kept_revisions.iter().cloned().chain(target.map(|target| self.to_current_revision(target)));
        kept_revisions.extend(revisions.filter_map(|revision| repository.resolve_commit(&revision)));
        kept_revisions.extend((checked_out.is_none() && name.is_some()).then(|| "HEAD".into()));

        let kept: Vec<_> = kept_revisions.iter().map(String::as_str).collect();
        let mut commit_keys = repository.list_unreachable_commits(&[&commit], &kept)?;
        if !commit_keys.is_empty() && repository.has_equivalent_commits(&commit, &kept)? {
            commit_keys.clear();
        }
        let is_deleted = target.is_none();
        let (root, name) = (repository.root.into(), RefName::Branch(name.unwrap_or("detached-head").into()));
        Ok((is_deleted || !commit_keys.is_empty()).then_some(LostRef {
            step_index,
            root,
            name,
            commit,
            commit_keys,
            kept_revisions,
        }))
    }
}
