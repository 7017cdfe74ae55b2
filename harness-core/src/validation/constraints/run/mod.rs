//! Runs slots in parallel and collects their results into a report.

mod added_lines;
mod check;
mod command;
mod files;
mod findings;
mod review;
mod sarif;
mod staged;

use std::sync::atomic::{AtomicUsize, Ordering};

pub(crate) use command::is_tool_missing;
pub use files::Selection;
pub use findings::read_findings;
pub use review::Reviewer;

use self::files::FileSet;
use super::history::History;
use super::parse::Document;
use super::slot::{Enforcement, Scope, Slot, SlotKind};
use super::tool::{NotRunnable, Tool};
use crate::config::constraints::Constraints;
use crate::error::{Error, Result};
use crate::host::project::Project;
use crate::report::{CheckResult, Finding, Report, Status};
use crate::util::text;

/// Set to the project root while a tool runs, so that a recursive `harness verify` fails immediately.
const RUNNING_VARIABLE: &str = "HARNESS_VERIFYING";

/// What to verify.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    /// The scopes to run. If empty, runs every constraint and no garbage-collection rule.
    pub scopes: Vec<Scope>,
    /// Run only the slots whose names contain one of these substrings, in either section.
    pub only: Vec<String>,
    /// The files to verify.
    pub selection: Selection,
    /// Let garbage-collection rules with `Auto-fix: true` change files.
    pub fix: bool,
    /// Run garbage-collection rules that are not due.
    pub force: bool,
}

/// Runs the slots of a document.
#[derive(Clone, Copy)]
pub struct Verifier<'a> {
    /// The project in which the tools run.
    pub project: Project<'a>,
    /// The document that declares the slots.
    pub document: &'a Document,
    /// The `constraints` config section, which sets timeouts and limits.
    pub config: &'a Constraints,
    /// The reviewer for slots with `agent` enforcement.
    pub reviewer: Option<&'a Reviewer>,
}

impl Verifier<'_> {
    /// Runs the slots that `plan` selects and records their results in the history.
    pub fn verify(&self, plan: &Plan) -> Result<Report> {
        let slots = self.select_slots(plan)?;
        if slots.is_empty() {
            return Ok(self.build_report([self.build_no_slots_result(plan)], plan));
        }
        let history =
            slots.iter().any(|slot| slot.kind == SlotKind::GarbageCollection).then(|| History::load(self.project));
        let (has_name_filter, today) = (!plan.only.is_empty(), self.project.host.today());
        let get_not_due_reason =
            |slot: &Slot| history.as_ref().filter(|_| !plan.force && !has_name_filter)?.get_not_due_reason(slot, today);
        let get_fix_required_reason = |slot: &Slot| {
            let runnable = slot.tool_applies_fixes() && slot.tool.is_ok() && slot.errors.is_empty();
            (runnable && !plan.fix).then(|| "its tool changes files, so it runs only with --fix".to_owned())
        };
        let (mut due, mut results) = (Vec::new(), Vec::new());
        for slot in slots {
            match get_not_due_reason(slot).or_else(|| get_fix_required_reason(slot)) {
                Some(reason) => {
                    results.push((slot, build_unchecked_result(slot, reason).in_section(slot.kind.section_name())))
                }
                None => due.push(slot),
            }
        }
        let run_results = self.run_slots(&due, &plan.selection, plan.fix)?;
        History::record_results(self.project, self.document, &run_results, plan.selection == Selection::All);
        results.extend(run_results);
        results.sort_by_key(|(slot, _)| (slot.file != self.document.file, slot.line));
        Ok(self.build_report(results.into_iter().map(|(_, result)| result), plan))
    }

    /// Appends a result for the skipped entries of the document, unless `plan` selects slots by name.
    fn build_report(&self, results: impl IntoIterator<Item = CheckResult>, plan: &Plan) -> Report {
        let entries =
            Some(&self.document.skipped_entries).filter(|entries| !entries.is_empty() && plan.only.is_empty());
        let skipped = entries.map(|entries| CheckResult::new("Skipped entries", Status::Unchecked, entries.clone()));
        let skipped = skipped.map(|result| result.in_section(SlotKind::Constraint.section_name()));
        Report::new(results.into_iter().chain(skipped).collect())
    }

    /// Runs the `commit` slots whose `Files` patterns match any of the edited `files`.
    pub fn verify_edit(&self, files: &[String]) -> Result<Report> {
        let applies_to_edit = |slot: &&Slot| {
            slot.scopes.contains(&Scope::Commit)
                && !slot.files.is_empty()
                && files.iter().any(|file| slot.matches_file(file))
        };
        let slots: Vec<_> = self.document.slots.iter().filter(applies_to_edit).collect();
        if slots.is_empty() {
            return Ok(Report::new(Vec::new()));
        }
        let run_results = self.run_slots(&slots, &Selection::Files(files.into()), false)?;
        Ok(Report::new(run_results.into_iter().map(|(_, result)| result).collect()))
    }

    /// Fails if the tool of `slot` is not a command. If `run` is set, also runs the tool on all files and fails if it
    /// cannot complete. Violations are not errors, because a new rule often has some.
    pub fn validate_tool(&self, slot: &Slot, run: bool) -> Result<Option<CheckResult>> {
        let validation_error = |reason: &str| Error::input(format!("`{}` is not written: {reason}", slot.name));
        slot.tool.as_ref().map_err(|reason| validation_error(&reason.to_string()))?;
        if !run {
            return Ok(None);
        }
        let tool_only_slot = Slot { enforcement: Enforcement::Deterministic, ..slot.clone() };
        let result = self.run_slots(&[&tool_only_slot], &Selection::All, false)?.pop().map(|(_, result)| result);
        let is_execution_error = |result: &CheckResult, finding: &Finding| {
            result.status == Status::Error || finding.message.starts_with(command::NOT_FOUND)
        };
        match result
            .iter()
            .find_map(|result| result.findings.iter().find(|finding| is_execution_error(result, finding)))
        {
            Some(finding) => {
                Err(validation_error(&finding.message).with_help("use --no-trial to write it without running the tool"))
            }
            None => Ok(result),
        }
    }

    fn select_slots(&self, plan: &Plan) -> Result<Vec<&Slot>> {
        let matches_name = |slot: &Slot, name: &String| slot.name.to_lowercase().contains(&name.to_lowercase());
        let slots = &self.document.slots;
        if let Some(name) = plan.only.iter().find(|name| !slots.iter().any(|slot| matches_name(slot, name))) {
            let nearest = text::find_closest_match(name, slots.iter().map(|slot| slot.name.as_str()));
            let help =
                nearest.map_or("add it with `harness constrain`".into(), |name| format!("the nearest is `{name}`"));
            return Err(Error::input(format!("no constraint is named `{name}`")).with_help(help));
        }
        let in_scope = |slot: &&Slot| match plan.scopes.as_slice() {
            [] => slot.kind == SlotKind::Constraint || plan.fix || plan.force || !plan.only.is_empty(),
            scopes => slot.is_in_any_scope(scopes),
        };
        let matches_name_filter =
            |slot: &&Slot| plan.only.is_empty() || plan.only.iter().any(|name| matches_name(slot, name));
        Ok(slots.iter().filter(in_scope).filter(matches_name_filter).collect())
    }

    fn build_no_slots_result(&self, plan: &Plan) -> CheckResult {
        let scopes: Vec<_> = plan.scopes.iter().map(Scope::to_string).collect();
        let detail = if scopes.is_empty() || self.document.slots.is_empty() {
            "no constraints are declared under `## Constraints`; add one with `harness constrain`".into()
        } else {
            format!("no constraints have the scope {}", scopes.join(" or "))
        };
        CheckResult::new(&self.document.file, Status::Unchecked, Vec::new()).with_detail(detail)
    }

    fn run_slots<'s>(
        &self,
        slots: &[&'s Slot],
        selection: &Selection,
        fix: bool,
    ) -> Result<Vec<(&'s Slot, CheckResult)>> {
        if self.project.host.env(RUNNING_VARIABLE).as_deref() == Some(self.project.root) {
            let error = Error::config("a constraint's tool verifies the constraints, which would recurse forever");
            return Err(error.in_file(&self.document.file).with_help("name the check itself in Tool"));
        }
        let needs_list = |slot: &&Slot| self.reads_files(slot) || !slot.files.is_empty();
        let file_set = FileSet::from_selection(self.project, selection, slots.iter().any(needs_list))?;
        let completed_count = AtomicUsize::new(0);
        let check = |slot: &&'s Slot| {
            let mut result = self.check_slot(slot, &file_set, fix).in_section(slot.kind.section_name());
            result.description.clone_from(&slot.rule);
            self.project.host.report_progress(
                completed_count.fetch_add(1, Ordering::Relaxed) + 1,
                slots.len(),
                &slot.name,
            );
            (*slot, result)
        };
        self.project.host.report_progress(0, slots.len(), "");
        // Slots that may modify files run sequentially, after all read-only slots.
        let (writers, readers): (Vec<&Slot>, Vec<&Slot>) = slots.iter().partition(|slot| fix && slot.auto_fix);
        let mut results = self.project.host.map_parallel(&readers, self.config.jobs, check);
        results.extend(writers.iter().map(check));
        Ok(results)
    }

    fn reads_files(&self, slot: &Slot) -> bool {
        let takes_files = |tool: &Result<Tool, NotRunnable>| tool.as_ref().is_ok_and(Tool::takes_files);
        (slot.enforcement.uses_reviewer() && self.reviewer.is_some())
            || (slot.enforcement.runs_tool() && takes_files(&slot.tool))
            || slot.fix.as_ref().is_some_and(takes_files)
    }

    /// Returns a finding at the declaration of `slot`.
    pub(super) fn build_finding(&self, slot: &Slot, message: impl ToString) -> Finding {
        Finding::with_location(&slot.file, slot.line, message.to_string())
    }

    fn build_error_result(&self, slot: &Slot, message: impl ToString) -> CheckResult {
        CheckResult::new(&slot.name, Status::Error, vec![self.build_finding(slot, message)])
    }

    fn get_timeout_seconds(&self, slot: &Slot) -> u64 {
        slot.timeout.unwrap_or(self.config.timeout)
    }
}

fn build_unchecked_result(slot: &Slot, reason: impl Into<String>) -> CheckResult {
    CheckResult::new(&slot.name, Status::Unchecked, Vec::new()).with_detail(reason)
}

/// Merges `parts` into one result with the most severe status and all distinct findings.
fn merge_results(slot: &Slot, parts: impl IntoIterator<Item = CheckResult>) -> CheckResult {
    let parts: Vec<_> = parts.into_iter().collect();
    let worst_first = [Status::Fail, Status::Error, Status::Warn, Status::Unchecked];
    let status = worst_first.into_iter().find(|status| parts.iter().any(|part| part.status == *status));
    let mut details: Vec<_> =
        parts.iter().map(|part| part.detail.as_str()).filter(|detail| !detail.is_empty()).collect();
    details.dedup();
    let mut seen = std::collections::BTreeSet::new();
    let findings =
        parts.iter().flat_map(|part| &part.findings).filter(|finding| seen.insert(*finding)).cloned().collect();
    CheckResult::new(&slot.name, status.unwrap_or(Status::Pass), findings).with_detail(details.join("\n"))
}
