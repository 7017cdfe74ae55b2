//! Runs the proofs at a stop, in each worktree that the session changed.

use std::collections::BTreeSet;

use super::StopEvaluation;
use super::proof_state::{ProofInput, ProofResults};
use crate::config::stop::Proof;
use crate::enforcement::stop::expansion::CommandTemplate;
use crate::enforcement::stop::{self, FailureAction, FailureKind, ProofFailure, ProofHistory, ProofRun};
use crate::engine::EventContext;
use crate::engine::handlers::lifecycle;
use crate::host::project::Project;
use crate::model::verdict::{Decision, Verdict};

impl StopEvaluation<'_> {
    pub(super) fn check_proof(&mut self, verdict: &mut Verdict, proof: &Proof) {
        let context = self.context;
        lifecycle::record_check_result(self.work, &format!("proof.{}", proof.name), None);
        if !proof.runs_command() {
            return self.check_paired_changes(verdict, proof);
        }
        let Ok(inputs) = self.get_changes().map(|changes| ProofInput::list_all(context, proof, changes)) else {
            // The changed files are unknown, so the proof runs on all files, and no pass can be recorded.
            let mut history = ProofResults::load_history(context, &proof.name, self.project.root);
            match stop::run_proof(self.project, proof, None, None).filter(|run| !run.output.is_success()) {
                Some(run) => history.record_failure("", String::new(), ProofFailure::from_run(proof, &run)),
                None => history.record_pass(None),
            }
            return self.report_failure(verdict, proof, self.project.root, history);
        };
        for input in inputs {
            let root = input.project_root.clone();
            let mut history = ProofResults::load_history(context, &proof.name, &root);
            let content_key = input.compute_key(proof, &BTreeSet::new());
            if history.has_passed(&content_key) {
                continue;
            }
            if history.needs_run(&content_key)
                && let Some(run) = run_on_stable_content(context.project, proof, input, &mut history, || {
                    self.refresh_input(proof, &root)
                })
                && CommandTemplate::parse(&proof.command).has_placeholders()
            {
                verdict.add_notice(format!("harness: the proof `{}` passed: `{}`", proof.name, run.format_command()));
            }
            self.report_failure(verdict, proof, &root, history);
        }
    }

    fn check_paired_changes(&mut self, verdict: &mut Verdict, proof: &Proof) {
        let context = self.context;
        let results = match self.get_changes() {
            Ok(changes) => {
                let check = |input: ProofInput| {
                    let failure = input.check_paired_change(context, proof, changes);
                    (input.compute_key(proof, &BTreeSet::new()), input.project_root, failure)
                };
                ProofInput::list_all(context, proof, changes).into_iter().map(check).collect()
            }
            Err(error) => {
                vec![(String::new(), self.project.root.into(), Some(ProofFailure::from_error(proof, &error)))]
            }
        };
        for (content_key, root, failure) in results {
            let mut history = ProofResults::load_history(context, &proof.name, &root);
            match failure {
                None => history.record_pass(None),
                Some(failure) if history.needs_run(&content_key) => {
                    history.record_failure(&content_key, content_key.clone(), failure);
                }
                Some(_) => {}
            }
            self.report_failure(verdict, proof, &root, history);
        }
    }

    fn refresh_input(&mut self, proof: &Proof, project_root: &str) -> ProofInput {
        let context = self.context;
        let inputs = self.refresh_changes().map(|changes| ProofInput::list_all(context, proof, changes));
        inputs.into_iter().flatten().find(|input| input.project_root == project_root).unwrap_or_default()
    }

    /// Blocks the stop for the last failure in `history`, or releases it, and saves `history`.
    fn report_failure(&mut self, verdict: &mut Verdict, proof: &Proof, project_root: &str, mut history: ProofHistory) {
        let decision = history.decide_action(self.context.policy.config.stop.get_proof_block_limit());
        ProofResults::save_history(self.context, &proof.name, project_root, history);
        let Some((action, ProofFailure { kind, mut message, .. })) = decision else { return };
        if project_root != self.project.root {
            message = format!("In {project_root}: {message}");
        }
        let rule = format!("proof.{}", proof.name);
        lifecycle::record_check_result(self.work, &rule, Some(&message));
        let reason = format!("- {}", message.replace('\n', "\n  "));
        match action {
            FailureAction::Block => {
                if kind != FailureKind::ExitCode {
                    verdict.add_notice(format!("harness: the changes could not be tested:\n{reason}"));
                }
                verdict.add_violation(Decision::BlockStop, &rule, reason);
                self.blocking_proofs.push((proof.name.clone(), project_root.into()));
            }
            FailureAction::Release => {
                let mut released = Verdict::default();
                released.add_violation(Decision::BlockStop, &rule, reason);
                released.unblock_stop();
                verdict.merge(released);
            }
            FailureAction::Ignore => {}
        }
    }
}

/// Runs `proof` and records the result in `history`. If a file changes during a passing run, it runs once more.
/// Returns the last run if it passed.
pub(super) fn run_on_stable_content(
    project: Project<'_>,
    proof: &Proof,
    mut input: ProofInput,
    history: &mut ProofHistory,
    mut refresh_input: impl FnMut() -> ProofInput,
) -> Option<ProofRun> {
    let root = input.project_root.clone();
    let project = Project { root: &root, ..project };
    let compute_key = |input: &ProofInput| input.compute_key(proof, &BTreeSet::new());
    let mut first_differences: Option<BTreeSet<String>> = None;
    loop {
        let Some(run) = stop::run_proof(project, proof, Some(&input.list_files()), input.base_commit.as_deref()) else {
            history.record_pass(None);
            return None;
        };
        let final_input = refresh_input();
        if !run.output.is_success() {
            let failure = ProofFailure::from_run(proof, &run);
            // The hook's time budget covers only one run, so the next stop repeats a second run that exceeds it.
            if first_differences.is_some() && failure.kind == FailureKind::Timeout {
                history.record_pass(None);
            } else {
                history.record_failure(&compute_key(&input), compute_key(&final_input), failure);
            }
            return None;
        }
        let differences = &input.list_differences(&final_input) - &history.output_files;
        if !differences.is_empty() && first_differences.is_none() && !final_input.versions.is_empty() {
            (first_differences, input) = (Some(differences), final_input);
            continue;
        }
        let output_files = &(&differences & &first_differences.unwrap_or_default()) & &final_input.added_files;
        history.record_pass((output_files == differences).then(|| compute_key(&final_input)));
        history.output_files.extend(output_files);
        return Some(run);
    }
}

/// Releases the failures that were blocking when the turn reached its limit. Each of `proofs` is a proof's name and the
/// directory in which it ran.
pub(super) fn release_failures(context: &EventContext<'_>, proofs: &[(String, String)]) {
    for (name, project_root) in proofs {
        let mut history = ProofResults::load_history(context, name, project_root);
        history.release_failure();
        ProofResults::save_history(context, name, project_root, history);
    }
}
