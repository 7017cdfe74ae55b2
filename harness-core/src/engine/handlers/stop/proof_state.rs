//! What a proof has to test in each worktree, and the session's stored results.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::config::stop::Proof;
use crate::enforcement::stop::{ProofFailure, ProofHistory};
use crate::engine::EventContext;
use crate::engine::handlers::workspace;
use crate::util::{path, text};
use crate::workspace::{SessionChanges, Version};

const RESULTS_FILE: &str = "proofs.json";
const FORMAT_VERSION: u32 = 1;

/// The session's changes that one proof covers in one worktree.
#[derive(Default)]
pub(super) struct ProofInput {
    /// The root of the working tree.
    pub worktree_root: String,
    /// The directory in which the command runs.
    pub project_root: String,
    pub base_commit: Option<String>,
    /// The version of each changed file, by its path relative to `project_root`.
    pub versions: BTreeMap<String, Version>,
    /// The changed files that did not exist before.
    pub added_files: BTreeSet<String>,
    /// The covered files that a pull, a merge or a switch changed. They identify the content, but are not in `{files}`.
    pub incoming_versions: BTreeMap<String, Version>,
}

impl ProofInput {
    /// Returns an input for each worktree in which `proof` covers one of `changes`.
    pub(crate) fn list_all(context: &EventContext<'_>, proof: &Proof, changes: &SessionChanges) -> Vec<Self> {
        let worktrees = workspace::open(context).list_worktrees(changes);
        let mut inputs = BTreeMap::<_, Self>::new();
        for file in &changes.files {
            let owners = worktrees.iter().filter(|tree| path::strip_directory_prefix(&tree.root, &file.path).is_some());
            let Some(worktree) = owners.max_by_key(|worktree| worktree.root.len()) else { continue };
            let name = path::strip_directory_prefix(&worktree.project_root, &file.path).unwrap_or(&file.path);
            if proof.covers_file(name) {
                let input = inputs.entry(&worktree.root).or_insert_with(|| Self {
                    worktree_root: worktree.root.clone(),
                    project_root: worktree.project_root.clone(),
                    base_commit: changes.base_commits.get(&worktree.root).cloned(),
                    ..Self::default()
                });
                input.versions.insert(name.into(), file.result.clone());
                input.added_files.extend((file.base == Version::Absent).then(|| name.into()));
            }
        }
        // A worktree that was removed has nothing left to test.
        inputs.into_values().filter(|input| context.project.is_directory(&input.project_root)).collect()
    }

    /// Returns the result of a proof with `changed`: `None` if `changes` has the paired change for this input.
    pub(crate) fn check_paired_change(
        &self,
        context: &EventContext<'_>,
        proof: &Proof,
        changes: &SessionChanges,
    ) -> Option<ProofFailure> {
        let paired_inputs = Self::list_all(context, &proof.to_paired_selection(), changes);
        let paired_input = paired_inputs.iter().find(|input| input.project_root == self.project_root);
        // Deleting a changeset or a test does not accompany new code, but it may accompany deleted code.
        let has_deletion = self.versions.values().any(|version| *version == Version::Absent);
        let mut paired_versions = paired_input.into_iter().flat_map(|input| input.versions.values());
        (!paired_versions.any(|version| has_deletion || *version != Version::Absent))
            .then(|| ProofFailure::from_missing_change(proof, &self.list_files()))
    }

    pub(crate) fn list_files(&self) -> Vec<String> {
        self.versions.keys().cloned().collect()
    }

    /// Returns a digest of the command of `proof` and of the content, without `excluded_files`.
    pub(crate) fn compute_key(&self, proof: &Proof, excluded_files: &BTreeSet<String>) -> String {
        let versions = self.versions.iter().chain(&self.incoming_versions);
        let versions: Vec<_> = versions.filter(|(file, _)| !excluded_files.contains(*file)).collect();
        text::compute_digest(format!("{:?}", (&proof.command, proof.timeout, versions)))
    }

    /// Returns the files whose version differs between `self` and `other`.
    pub(crate) fn list_differences(&self, other: &Self) -> BTreeSet<String> {
        let files = self.versions.keys().chain(other.versions.keys());
        files.filter(|file| self.versions.get(*file) != other.versions.get(*file)).cloned().collect()
    }
}

/// The results of a session's proofs. They have their own file, which an ordinary tool call never reads.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct ProofResults {
    version: u32,
    /// By proof name, and then by the directory in which it ran.
    histories: BTreeMap<String, BTreeMap<String, ProofHistory>>,
}

impl ProofResults {
    pub(crate) fn load_history(context: &EventContext<'_>, proof_name: &str, project_root: &str) -> ProofHistory {
        Self::load(context)
            .histories
            .remove(proof_name)
            .and_then(|mut roots| roots.remove(project_root))
            .unwrap_or_default()
    }

    pub(crate) fn save_history(
        context: &EventContext<'_>,
        proof_name: &str,
        project_root: &str,
        history: ProofHistory,
    ) {
        let mut results = Self::load(context);
        let stored = results.histories.entry(proof_name.into()).or_default().entry(project_root.into()).or_default();
        if *stored != history {
            *stored = history;
            // Without the record the proof runs again, and the turn's limit still ends the blocking.
            context.project.save_json(&Self::get_path(context), &Self { version: FORMAT_VERSION, ..results }).ok();
        }
    }

    fn load(context: &EventContext<'_>) -> Self {
        let stored = context.project.load_json::<Self>(&Self::get_path(context));
        stored.filter(|results| results.version == FORMAT_VERSION).unwrap_or_default()
    }

    fn get_path(context: &EventContext<'_>) -> String {
        context.project.session_path(&context.event.session_id, RESULTS_FILE)
    }
}
