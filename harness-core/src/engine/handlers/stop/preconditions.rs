//! Denies a command in the `before` of a proof until that proof has passed on the current content.

use std::collections::BTreeSet;

use super::compute_changes;
use super::proof_state::{ProofInput, ProofResults};
use super::proofs::run_on_stable_content;
use crate::config::stop::Proof;
use crate::effects::{Effects, UnknownParts};
use crate::enforcement::guards::{self, Precondition};
use crate::enforcement::stop::{self, FailureKind, ProofFailure};
use crate::engine::EventContext;
use crate::engine::handlers::workspace;
use crate::error::{Error, Result};
use crate::model::verdict::{Decision, Verdict};
use crate::util::{path, text};
use crate::workspace::{ChangedFile, OutgoingFiles, SessionChanges, Version};

const MAX_LISTED_FILES: usize = 5;

/// Checks the proofs that the call's commands need. For any other call it makes no system call.
pub(crate) fn enforce_preconditions(context: &EventContext<'_>, verdict: &mut Verdict, effects: &Effects) {
    for precondition in guards::find_preconditions(context.project, &context.policy.config.stop.proof, effects) {
        let check = PreconditionCheck { context, effects, precondition };
        if let Some(reason) = check.find_denial_reason(verdict) {
            let rule = check.precondition.format_rule();
            return verdict.add_violation(Decision::Deny, &rule, format!("{reason}\n(rule {rule})"));
        }
    }
}

struct PreconditionCheck<'a> {
    context: &'a EventContext<'a>,
    effects: &'a Effects<'a>,
    precondition: Precondition<'a>,
}

/// What a proof has to check before one command.
struct CheckedContent {
    /// The session's changes, and the files that the line commits or pushes.
    changes: SessionChanges,
    inputs: Vec<ProofInput>,
    /// The session's files whose latest changes the proof would check, but the line does not commit or push.
    outdated_files: Vec<String>,
}

impl PreconditionCheck<'_> {
    fn find_denial_reason(&self, verdict: &mut Verdict) -> Option<String> {
        let (context, precondition) = (self.context, &self.precondition);
        if self.is_in_other_repository() {
            return None;
        }
        if let Some(reason) = precondition.check_earlier_changes(context.project, self.effects) {
            return Some(reason);
        }
        if precondition.proof.runs_command() {
            super::formatters::format_changed_files(context, verdict);
        }
        let requirement = precondition.format_requirement();
        let failure = match self.list_content(verdict) {
            Ok(CheckedContent { outdated_files, .. }) if !outdated_files.is_empty() => {
                let files = text::format_list(&outdated_files, MAX_LISTED_FILES);
                return Some(format!(
                    "{requirement} The proof checks the working tree, but this call leaves out the latest changes to \
                     {files}. Stage and commit those changes, or stash them."
                ));
            }
            Ok(CheckedContent { changes, inputs, .. }) => {
                inputs.into_iter().find_map(|input| self.check_input(verdict, input, &changes))?
            }
            Err(error) => self.check_all_files(&error)?,
        };
        if failure.kind != FailureKind::ExitCode {
            verdict.add_notice(format!("harness: {requirement}\n{}", failure.message));
        }
        Some(format!("{requirement} No part of this call ran.\n{}", failure.message))
    }

    /// Returns the root of the working tree in which the command runs, if it is known.
    fn find_checkout_root(&self) -> Option<String> {
        let Precondition { directory, invocation, .. } = &self.precondition;
        (!directory.has_unknown_part() && !invocation.is_remote).then_some(())?;
        let directory = self.context.project.host.resolve(directory);
        workspace::open(self.context).find_checkout_root(&directory).map(String::from)
    }

    /// Whether the command runs in a repository that is outside the project and shares no history with it.
    fn is_in_other_repository(&self) -> bool {
        let project = self.context.project;
        self.find_checkout_root().is_some_and(|root| {
            !project.contains_path(&root) && !workspace::open(self.context).is_project_worktree(&root)
        })
    }

    fn list_content(&self, verdict: &mut Verdict) -> Result<CheckedContent> {
        let (context, proof) = (self.context, self.precondition.proof);
        let (workspace, mut changes) = (workspace::open(context), compute_changes(context)?);
        workspace::report_losses(context, verdict, &changes.losses);
        let root = self.find_checkout_root();
        let commands = self.effects.commands.iter().take(self.precondition.command_index + 1);
        let commands: Vec<_> =
            commands.map(|run| (run, context.project.host.resolve(&guards::get_working_directory(run)))).collect();
        let outgoing = root.as_ref().map(|root| workspace.list_outgoing_files(root, &commands)).transpose()?;
        let OutgoingFiles { from_working_tree, from_index, from_commits, outdated } = outgoing.unwrap_or_default();

        let mut outgoing_paths: BTreeSet<_> =
            [from_working_tree, from_index, from_commits].into_iter().flatten().collect();
        let outdated_files = if proof.runs_command() {
            self.list_covered_files(proof, &changes, |file| outdated.contains(&file.path))
        } else {
            self.list_omitted_paired_files(&changes, &outgoing_paths)
        };
        for file in &mut changes.files {
            outgoing_paths.remove(&file.path);
            // The user, a pull or a rebase may have changed the file since the session did.
            if !matches!(file.result, Version::Committed { .. }) {
                file.result = workspace.read_current_version(&file.path).0;
            }
        }
        changes.files.extend(outgoing_paths.into_iter().map(|path| {
            let version = workspace.read_current_version(&path).0;
            ChangedFile { path, base: version.clone(), result: version, is_uncommitted: false }
        }));

        let mut inputs = ProofInput::list_all(context, proof, &changes);
        if let Some(root) = root.filter(|root| workspace.is_project_worktree(root)) {
            inputs.retain(|input| context.project.host.resolve(&input.worktree_root) == root);
        }
        for input in inputs.iter_mut().filter(|_| proof.runs_command()) {
            let Some(base_commit) = &input.base_commit else { continue };
            let is_incoming = |file: &str| {
                let name = path::strip_directory_prefix(&input.project_root, file).unwrap_or(file);
                proof.covers_file(name) && !input.versions.contains_key(name)
            };
            input.incoming_versions = workspace.read_changes_since(&input.worktree_root, base_commit, is_incoming)?;
        }
        Ok(CheckedContent { changes, inputs, outdated_files })
    }

    /// Returns the names of the files in `changes` that `proof` covers and `is_selected` accepts.
    fn list_covered_files(
        &self,
        proof: &Proof,
        changes: &SessionChanges,
        is_selected: impl Fn(&ChangedFile) -> bool,
    ) -> Vec<String> {
        let files = changes.files.iter().filter(|file| is_selected(file)).cloned().collect();
        let selection = SessionChanges { files, base_commits: changes.base_commits.clone(), ..Default::default() };
        ProofInput::list_all(self.context, proof, &selection).iter().flat_map(ProofInput::list_files).collect()
    }

    /// Returns the paired files if a git or GitHub command would publish a covered change without any of them.
    fn list_omitted_paired_files(&self, changes: &SessionChanges, outgoing_paths: &BTreeSet<String>) -> Vec<String> {
        let Precondition { proof, invocation, .. } = self.precondition;
        let (paired, is_included) = (proof.to_paired_selection(), |file: &ChangedFile| {
            !file.is_uncommitted || outgoing_paths.contains(&file.path)
        });
        let is_omitted = matches!(invocation.program.as_str(), "git" | "gh")
            && !self.list_covered_files(proof, changes, is_included).is_empty()
            && self.list_covered_files(&paired, changes, is_included).is_empty();
        if is_omitted { self.list_covered_files(&paired, changes, |_| true) } else { Vec::new() }
    }

    /// Unlike a stop, this reruns a failure each time and never releases it: the cause may be outside the files.
    fn check_input(&self, verdict: &mut Verdict, input: ProofInput, changes: &SessionChanges) -> Option<ProofFailure> {
        let (context, proof) = (self.context, self.precondition.proof);
        if !proof.runs_command() {
            return input.check_paired_change(context, proof, changes);
        }
        let root = input.project_root.clone();
        let mut history = ProofResults::load_history(context, &proof.name, &root);
        if history.has_passed(&input.compute_key(proof, &BTreeSet::new())) {
            return None;
        }
        run_on_stable_content(context.project, proof, input, &mut history, || {
            let inputs = self.list_content(verdict).map_or_default(|content| content.inputs);
            inputs.into_iter().find(|input| input.project_root == root).unwrap_or_default()
        });
        let failure = history.get_last_failure().cloned();
        ProofResults::save_history(context, &proof.name, &root, history);
        failure
    }

    /// Checks the proof when `error` prevented listing the changed files.
    fn check_all_files(&self, error: &Error) -> Option<ProofFailure> {
        let proof = self.precondition.proof;
        if !proof.runs_command() {
            return Some(ProofFailure::from_error(proof, error));
        }
        let run = stop::run_proof(self.context.project, proof, None, None)?;
        (!run.output.is_success()).then(|| ProofFailure::from_run(proof, &run))
    }
}
