//! Verifies one slot with its tool, its reviewer and its fix.

use super::files::{FileSet, SlotFiles};
use super::{Verifier, build_unchecked_result, merge_results};
use crate::report::{CheckResult, Status};
use crate::validation::constraints::slot::{Enforcement, Slot};
use crate::validation::constraints::tool::{NotRunnable, Tool};

impl Verifier<'_> {
    pub(super) fn check_slot(&self, slot: &Slot, file_set: &FileSet<'_>, fix: bool) -> CheckResult {
        if !slot.errors.is_empty() {
            let findings = slot.errors.iter().map(|error| self.build_finding(slot, error)).collect();
            return CheckResult::new(&slot.name, Status::Error, findings);
        }
        if slot.enforcement == Enforcement::Unverified {
            let reason = format!("unverified: nothing enforces it yet ({}:{})", slot.file, slot.line);
            return build_unchecked_result(slot, reason);
        }
        let slot_files = file_set.get_slot_files(slot, self.reads_files(slot));
        if !slot.files.is_empty() && !slot_files.has_matches {
            let patterns = slot.files.iter().map(|glob| format!("`{}`", glob.as_str())).collect::<Vec<_>>().join(", ");
            return match file_set.is_all_files() {
                true => self.build_error_result(slot, format!("no file matches {patterns}; correct its Files")),
                false => build_unchecked_result(slot, format!("no changed file matches {patterns}")),
            };
        }
        let mut result = self.evaluate_slot(slot, &slot_files);
        if result.status == Status::Fail && slot.auto_fix && !slot.tool_applies_fixes() {
            result = match &slot.fix {
                Some(tool) if fix => self.apply_fix(slot, tool, &slot_files),
                Some(_) => result.with_detail("--fix can fix this"),
                None => result.with_detail("a reviewer does not modify files; give the rule a Fix command"),
            };
        }
        if slot.advisory && result.status == Status::Fail {
            result.status = Status::Warn;
        }
        let has_findings = |file: &&&str| result.findings.iter().any(|finding| finding.file.as_deref() == Some(**file));
        let copied_files = slot_files.partly_staged.iter().filter(|_| self.reads_files(slot));
        let staged_files = copied_files.filter(has_findings).map(|file| (*file).to_owned()).collect();
        CheckResult { advisory: slot.advisory, staged_files, ..result }
    }

    /// Runs the tool and the reviewer, as the enforcement requires, and merges their results.
    fn evaluate_slot(&self, slot: &Slot, slot_files: &SlotFiles<'_>) -> CheckResult {
        let tool = slot.enforcement.runs_tool().then(|| self.run_tool(slot, &slot.tool, slot_files));
        let review = slot.enforcement.uses_reviewer().then(|| self.run_review(slot, slot_files));
        let review = review.map(|result| slot_files.keep_added_lines(result, true, |_| false));
        merge_results(slot, tool.into_iter().chain(review))
    }

    fn apply_fix(&self, slot: &Slot, fix: &Result<Tool, NotRunnable>, slot_files: &SlotFiles<'_>) -> CheckResult {
        let fixed = self.run_tool(slot, fix, slot_files);
        if fixed.is_failure() {
            return fixed.with_detail("the fix failed");
        }
        let recheck = self.evaluate_slot(slot, slot_files);
        let detail = if recheck.is_failure() { "still fails after its fix" } else { "fixed" };
        recheck.with_detail(detail)
    }
}
