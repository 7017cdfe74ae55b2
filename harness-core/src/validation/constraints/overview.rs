//! Summarizes the declared slots and their last results without running any tool.

use std::fmt;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::blocking::{BlockingRun, find_blocking_runs};
use super::edit::parse_last_audit_date;
use super::history::{History, LastResult};
use super::run::Verifier;
use super::slot::{Enforcement, Scope, Slot, SlotKind};
use crate::report::render::{escape_control_chars, status_label};
use crate::report::{Finding, Status};
use crate::util::text::format_count;

/// The state of a `HARNESS.md`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ConstraintsOverview")]
#[non_exhaustive]
pub struct Overview {
    /// The file, relative to the project root.
    pub file: String,
    /// The date of the last audit, from the Status section.
    #[schemars(with = "Option<String>")]
    pub last_audit: Option<Date>,
    /// The number of days since the last audit.
    pub days_since_audit: Option<i32>,
    /// The declared constraints.
    pub constraints: Vec<SlotOverview>,
    /// The declared garbage-collection rules.
    pub garbage_collection: Vec<SlotOverview>,
    /// The entries that look like constraints but are not run.
    #[serde(default)]
    pub skipped_entries: Vec<Finding>,
}

/// The state of one constraint or garbage-collection rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SlotOverview {
    /// The name of the slot.
    pub name: String,
    /// The file that declares the slot.
    #[serde(default)]
    pub file: String,
    /// The line number of the slot in the file.
    pub line: u32,
    /// How the slot is verified.
    pub enforcement: Enforcement,
    /// The scopes in which the slot is verified.
    pub scopes: Vec<Scope>,
    /// The feedback loops of `scopes`: `inner`, `middle`, `outer` or `manual`.
    pub loops: Vec<String>,
    /// Whether the rule may modify files.
    pub auto_fix: bool,
    /// Why the slot cannot run on this machine, and how to fix that.
    #[serde(rename = "obstacle")]
    pub skip_reason: Option<String>,
    /// Whether a violation blocks a commit, a push or a pull request in this clone. For a garbage-collection rule,
    /// whether it can run.
    #[serde(default)]
    pub enforced: bool,
    /// Why a constraint that can run blocks nothing, and how to fix that.
    pub not_enforced_reason: Option<String>,
    /// The most recent result.
    pub last_result: Option<LastResult>,
}

impl Verifier<'_> {
    /// Returns the state of every slot.
    pub fn build_overview(&self) -> Overview {
        let history = History::load(self.project);
        let blocking_runs = find_blocking_runs(self.project);
        let describe = |slot: &Slot| {
            let mut loops: Vec<String> = slot.scopes.iter().map(|scope| scope.loop_name().into()).collect();
            loops.dedup();
            let is_reviewer_missing = slot.enforcement.uses_reviewer() && self.reviewer.is_none();
            let skip_reason = self.get_skip_reason(slot);
            let can_run = skip_reason.is_none()
                && (slot.enforcement.runs_tool() || (slot.enforcement.uses_reviewer() && !is_reviewer_missing));
            let not_enforced_reason = get_not_enforced_reason(slot, &blocking_runs).filter(|_| can_run);
            SlotOverview {
                name: slot.name.clone(),
                file: slot.file.clone(),
                enforced: can_run && not_enforced_reason.is_none(),
                not_enforced_reason: not_enforced_reason.map(String::from),
                line: slot.line,
                enforcement: slot.enforcement,
                scopes: slot.scopes.clone(),
                loops,
                auto_fix: slot.auto_fix,
                skip_reason: skip_reason
                    .or(is_reviewer_missing.then(|| "no reviewer; set `constraints.reviewer`".into())),
                last_result: history.get_last_result(slot).cloned(),
            }
        };
        let last_audit = parse_last_audit_date(self.document);
        Overview {
            file: self.document.file.clone(),
            last_audit,
            days_since_audit: last_audit.map(|date| (self.project.host.today() - date).get_days()),
            constraints: self.document.iter_slots(SlotKind::Constraint).map(describe).collect(),
            garbage_collection: self.document.iter_slots(SlotKind::GarbageCollection).map(describe).collect(),
            skipped_entries: self.document.skipped_entries.clone(),
        }
    }
}

fn get_not_enforced_reason(slot: &Slot, blocking_runs: &[BlockingRun]) -> Option<&'static str> {
    if slot.kind == SlotKind::GarbageCollection {
        None
    } else if slot.advisory {
        Some("blocks nothing: it is advisory")
    } else if blocking_runs.iter().any(|run| run.includes_slot(slot)) {
        None
    } else if slot.scopes.contains(&Scope::Commit) {
        Some("blocks nothing: no git hook or CI job verifies it; run `harness init --with git-hook`")
    } else if slot.scopes.contains(&Scope::Pr) {
        Some("blocks nothing: no CI job verifies it; run `harness init --with ci`")
    } else {
        Some("blocks nothing: its scope is neither `commit` nor `pr`")
    }
}

impl fmt::Display for Overview {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.last_audit.zip(self.days_since_audit.and_then(|days| usize::try_from(days).ok())) {
            Some((date, 0)) => writeln!(out, "{}: last audit {date}, today", self.file)?,
            Some((date, days)) => writeln!(out, "{}: last audit {date}, {} ago", self.file, format_count(days, "day"))?,
            None => writeln!(out, "{}: no audit yet; run `harness audit --write`", self.file)?,
        }
        let (constraints, rules) = (&self.constraints, &self.garbage_collection);
        if constraints.is_empty() {
            writeln!(out, "No constraints are declared; add one with `harness constrain`")?;
        } else {
            let count_slots = |kind: Enforcement| constraints.iter().filter(|slot| slot.enforcement == kind).count();
            let kinds = [Enforcement::Deterministic, Enforcement::Mixed, Enforcement::Agent, Enforcement::Unverified];
            let breakdown: Vec<_> = kinds
                .into_iter()
                .filter(|kind| count_slots(*kind) > 0)
                .map(|kind| format!("{} {kind}", count_slots(kind)))
                .collect();
            writeln!(out, "Constraints: {} enforced ({})", format_enforced_ratio(constraints), breakdown.join(", "))?;
            write_slot_table(out, constraints)?;
        }
        if !rules.is_empty() {
            let auto_fix_count = rules.iter().filter(|rule| rule.auto_fix).count();
            writeln!(
                out,
                "Garbage collection: {} active ({auto_fix_count} auto-fix, {} report-only)",
                format_enforced_ratio(rules),
                rules.len() - auto_fix_count
            )?;
            write_slot_table(out, rules)?;
        }
        self.skipped_entries.iter().try_for_each(|entry| writeln!(out, "{}", escape_control_chars(&entry.to_string())))
    }
}

/// Formats the number of enforced slots over the total, such as `2/3`.
pub(super) fn format_enforced_ratio(slots: &[SlotOverview]) -> String {
    format!("{}/{}", slots.iter().filter(|slot| slot.enforced).count(), slots.len())
}

fn write_slot_table(out: &mut fmt::Formatter<'_>, slots: &[SlotOverview]) -> fmt::Result {
    let format_cells =
        |slot: &SlotOverview| [escape_control_chars(&slot.name), slot.enforcement.to_string(), slot.loops.join(", ")];
    let widen = |widths: [usize; 3], slot| {
        let mut cells = format_cells(slot).into_iter();
        widths.map(|width| width.max(cells.next().map_or(0, |cell| cell.chars().count())).min(50))
    };
    let [name_width, kind_width, loop_width] = slots.iter().fold([0; 3], widen);
    for slot in slots {
        let last = match &slot.last_result {
            None => "not run".into(),
            Some(last) if last.status == Status::Fail => {
                format!("FAIL on {}, {}", last.date, format_count(last.findings, "finding"))
            }
            Some(last) => format!("{} on {}", status_label(last.status), last.date),
        };
        let [name, kind, loops] = format_cells(slot);
        writeln!(out, "  {name:name_width$}  {kind:kind_width$}  {loops:loop_width$}  {last}")?;
        slot.skip_reason
            .iter()
            .chain(&slot.not_enforced_reason)
            .try_for_each(|reason| writeln!(out, "    {}", escape_control_chars(reason)))?;
    }
    Ok(())
}
