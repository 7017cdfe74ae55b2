//! The last result of each slot. `harness status` shows it, and it determines when a garbage-collection rule is due.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::parse::Document;
use super::slot::{Frequency, Slot, SlotKind};
use crate::host::project::Project;
use crate::report::{CheckResult, Status};
use crate::util::text;
use crate::util::trace::TraceError;

const HISTORY_FILE: &str = "constraints.json";
const VERSION: u32 = 1;

/// The most recent result of a slot.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LastResult {
    /// The outcome.
    pub status: Status,
    /// The number of findings.
    pub findings: usize,
    /// The date of the run.
    #[schemars(with = "String")]
    pub date: Date,
    /// Whether the run covered all files instead of only changed ones.
    pub all_files: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct History {
    version: u32,
    results: BTreeMap<String, LastResult>,
}

/// Hashes the slot's definition, so that changing its rule, tool or files invalidates the stored result.
fn compute_slot_key(slot: &Slot) -> String {
    let Slot { kind, name, rule, enforcement, tool, files, .. } = slot;
    let commands = tool.as_ref().ok().map(|tool| &tool.commands);
    text::compute_digest(serde_json::json!([kind, name, rule, enforcement, commands, files]).to_string())
}

impl History {
    pub(crate) fn load(project: Project<'_>) -> Self {
        project
            .load_json::<Self>(&project.state_path(HISTORY_FILE))
            .filter(|history| history.version == VERSION)
            .unwrap_or_default()
    }

    pub(crate) fn get_last_result(&self, slot: &Slot) -> Option<&LastResult> {
        self.results.get(&compute_slot_key(slot))
    }

    /// Returns why a garbage-collection rule is not due, or `None` if it is due. A failed rule stays due until it
    /// passes.
    pub(crate) fn get_not_due_reason(&self, slot: &Slot, today: Date) -> Option<String> {
        if slot.kind != SlotKind::GarbageCollection || !slot.errors.is_empty() {
            return None;
        }
        if slot.frequency == Frequency::Manual {
            return Some("not due: it runs in an audit, or with --force".into());
        }
        let last_pass = self
            .get_last_result(slot)
            .filter(|last| last.status == Status::Pass && last.all_files && last.date <= today)?;
        let due_date = slot.frequency.next_due_date(last_pass.date);
        (today < due_date).then(|| format!("not due until {due_date}"))
    }

    /// Stores `results`. Write errors are ignored, because a lost result only causes an extra run.
    pub(crate) fn record_results(
        project: Project<'_>,
        document: &Document,
        results: &[(&Slot, CheckResult)],
        all_files: bool,
    ) {
        let (file, date) = (project.state_path(HISTORY_FILE), project.host.today());
        let Ok(_lock) = project.host.lock(&format!("{file}.lock")) else { return };
        let previous = Self::load(project);
        let mut history = Self { version: VERSION, ..previous.clone() };
        let declared_keys: BTreeSet<_> = document.slots.iter().map(compute_slot_key).collect();
        history.results.retain(|key, _| declared_keys.contains(key));
        // A slot that a partial run left unchecked keeps its previous result.
        for (slot, result) in results.iter().filter(|(_, result)| all_files || result.status != Status::Unchecked) {
            let last = LastResult { status: result.status, findings: result.findings.len(), date, all_files };
            history.results.insert(compute_slot_key(slot), last);
        }
        if history != previous {
            project.save_json(&file, &history).trace_error();
        }
    }
}
