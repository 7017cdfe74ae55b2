//! Predicts what a tool call would destroy, by following its command line in order over the files that are at risk.

mod file_operations;
mod git_operations;
mod inventory;
mod plan;
mod refs;
mod report;
mod simulation;

pub(super) use plan::Plan;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::inventory::Inventory;
use self::refs::RefSimulation;
use self::simulation::Simulation;
use super::checkpoints::Record;
use super::tracking::Tracker;

/// What a tool call would destroy.
#[derive(Clone, Debug, Default)]
pub(crate) struct Assessment {
    /// Each step of the call that destroys something with no other copy.
    pub risks: Vec<Risk>,
    /// The indexes in `Effects::commands` of the commands whose outcome is known. For any other, the worst case holds.
    pub assessed_commands: Vec<usize>,
}

/// What one step of a call would destroy.
#[derive(Clone, Debug)]
pub(crate) struct Risk {
    /// The step's index in `Effects::commands`, if it is part of a command.
    pub command_index: Option<usize>,
    /// The step's index in `Effects::accesses`, unless it is a git operation.
    pub access_index: Option<usize>,
    /// The files, branches and stashes. Those that stop the call come first.
    pub items: Vec<AtRisk>,
}

/// A file, branch, stash or repository that has no other copy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct AtRisk {
    /// A path, `branch NAME` or `stash "MESSAGE"`.
    pub name: String,
    /// The size of the change, such as `+3 -1 lines` or `2 commits`.
    pub size: String,
    /// Whether it contains work that this session did not do.
    pub is_foreign: bool,
    /// Why no checkpoint can have it, if so.
    pub unsaved_reason: Option<String>,
}

impl AtRisk {
    /// Whether a call that destroys it needs more than a checkpoint.
    pub fn stops_call(&self) -> bool {
        self.is_foreign || self.unsaved_reason.is_some()
    }
}

/// Assesses `plan`. With a `record`, what would be lost is saved and listed in it.
pub(super) fn assess(tracker: &mut Tracker, plan: &Plan, record: &mut Option<Record>) -> Assessment {
    let inventory = Inventory::collect(tracker, plan);
    let mut simulation = Simulation::new(tracker.workspace.project, &inventory);
    let mut refs = RefSimulation::new(tracker.workspace.project);
    let mut failed_steps = inventory.failed_steps.clone();
    for (index, step) in plan.steps.iter().enumerate().filter(|(index, _)| !inventory.harmless_steps.contains(index)) {
        if let Err(error) = refs.apply(index, step, &mut simulation).and_then(|()| simulation.apply(index, step)) {
            failed_steps.entry(index).or_insert(error);
        }
    }
    let mut assessment = Assessment::default();
    let mut items_by_step = report::describe_losses(tracker, plan, &simulation, &refs.lost_refs, record);
    for (index, step) in plan.steps.iter().enumerate() {
        let mut items = items_by_step.remove(&index).unwrap_or_default();
        match failed_steps.get(&index) {
            // The rule for a git command's worst case applies instead.
            Some(_) if step.access_index.is_none() => continue,
            Some(error) => items.push(report::describe_failure(error)),
            None => {}
        }
        items.sort_by_key(|item| !item.stops_call());
        let risk = Risk { command_index: step.command_index, access_index: step.access_index, items };
        assessment.risks.extend(Some(risk).filter(|risk| !risk.items.is_empty()));
        assessment.assessed_commands.extend(step.command_index);
    }
    let is_assessed = |command: &usize| {
        let mut failed = failed_steps.keys().filter_map(|index| plan.steps.get(*index));
        !plan.unknown_commands.contains(command) && !failed.any(|step| step.command_index == Some(*command))
    };
    assessment.assessed_commands.retain(is_assessed);
    assessment
}
