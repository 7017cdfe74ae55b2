//! Records a pass when the agent runs a proof's command itself, and the content is the same before and after.

use std::collections::BTreeSet;

use super::compute_changes;
use super::proof_state::{ProofInput, ProofResults};
use crate::config::stop::Proof;
use crate::enforcement::stop::expansion::CommandTemplate;
use crate::enforcement::stop::{BASE_VARIABLE, find_run_directory};
use crate::engine::EventContext;
use crate::engine::handlers::workspace;
use crate::host::project::Project;
use crate::model::event::{Action, ToolCall, ToolResult};
use crate::model::verdict::Verdict;
use crate::util::path;

/// Records the content on which `call` starts, if it may run a proof's command.
pub(crate) fn record_run_start(context: &EventContext<'_>, verdict: &mut Verdict, call: &ToolCall) {
    for (proof, input) in list_candidates(context, verdict, call) {
        let mut history = ProofResults::load_history(context, &proof.name, &input.project_root);
        history.agent_run = Some((call.compute_digest(), input.compute_key(proof, &history.output_files)));
        ProofResults::save_history(context, &proof.name, &input.project_root, history);
    }
}

/// Records a pass for each proof whose command `call` ran successfully.
pub(crate) fn record_run_end(context: &EventContext<'_>, verdict: &mut Verdict, call: &ToolCall, result: &ToolResult) {
    if result.failed || result.exit_status_unknown {
        return;
    }
    for (proof, input) in list_candidates(context, verdict, call) {
        let mut history = ProofResults::load_history(context, &proof.name, &input.project_root);
        let expected_start = (call.compute_digest(), input.compute_key(proof, &history.output_files));
        if history.agent_run.take() == Some(expected_start) && runs_proof(context, call, result, proof, &input) {
            history.record_pass(Some(input.compute_key(proof, &BTreeSet::new())));
        }
        ProofResults::save_history(context, &proof.name, &input.project_root, history);
    }
}

/// Returns the proofs that `call` may run, with their inputs. For any other call it makes no system call.
fn list_candidates<'a>(
    context: &EventContext<'a>,
    verdict: &mut Verdict,
    call: &ToolCall,
) -> Vec<(&'a Proof, ProofInput)> {
    let ([Action::Shell { command: line, .. }], true) =
        (call.actions.as_slice(), context.capabilities.reports_exit_status)
    else {
        return Vec::new();
    };
    // The agent's shell does not have `HARNESS_BASE`, so a command that reads it behaves differently there.
    let may_run = |proof: &&Proof| {
        proof.runs_command()
            && CommandTemplate::parse(&proof.command).may_expand_to_part_of(line)
            && !proof.command.contains(BASE_VARIABLE)
    };
    let proofs: Vec<_> = context.policy.config.stop.proof.iter().filter(may_run).collect();
    if proofs.is_empty() || call.is_asynchronous() {
        return Vec::new();
    }
    let Ok(changes) = compute_changes(context) else { return Vec::new() };
    workspace::report_losses(context, verdict, &changes.losses);
    let list_inputs =
        |proof| ProofInput::list_all(context, proof, &changes).into_iter().map(move |input| (proof, input));
    proofs.into_iter().flat_map(list_inputs).collect()
}

fn runs_proof(
    context: &EventContext<'_>,
    call: &ToolCall,
    result: &ToolResult,
    proof: &Proof,
    input: &ProofInput,
) -> bool {
    let [Action::Shell { command: line, cwd }] = call.actions.as_slice() else { return false };
    let cwd = path::join(&context.cwd, cwd.as_deref().unwrap_or_default());
    let (project, template) =
        (Project { root: &input.project_root, ..context.project }, CommandTemplate::parse(&proof.command));
    let runs_expansion = |selects_tests| match template.expand(project, &input.list_files(), selects_tests).as_slice() {
        [expanded] => {
            find_run_directory(line, &expanded.command_line, &cwd).is_some_and(|directory| directory == project.root)
        }
        _ => false,
    };
    runs_expansion(false) || !template.reports_empty_selection(project, &result.output) && runs_expansion(true)
}
