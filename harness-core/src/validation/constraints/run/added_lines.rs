//! `Lines: added`: discards the findings on lines that the change does not add.

use std::sync::OnceLock;

use crate::error::{Error, Result};
use crate::host::diff::{Diff, DiffRange, read_diff};
use crate::host::git::Git;
use crate::host::project::Project;
use crate::report::{CheckResult, Finding, Status};
use crate::util::text::format_count;

/// The diffs of a run. Each is read only when a slot has findings to filter, and is shared by all slots.
pub(super) struct AddedLines<'a> {
    project: Project<'a>,
    /// The merge base of a `--since` run.
    base: Option<String>,
    /// The sorted paths of the run, or `None` for all files.
    paths: Option<Vec<String>>,
    is_staged_run: bool,
    staged_diff: OnceLock<Result<Diff>>,
    working_tree_diff: OnceLock<Result<Diff>>,
}

impl<'a> AddedLines<'a> {
    pub(super) fn new(
        project: Project<'a>,
        base: Option<String>,
        paths: Option<Vec<String>>,
        is_staged_run: bool,
    ) -> Self {
        Self { project, base, paths, is_staged_run, staged_diff: OnceLock::new(), working_tree_diff: OnceLock::new() }
    }

    /// Removes the findings on unchanged lines from a failed `result`. If `saw_staged_content` is false, its line
    /// numbers refer to the working tree. Findings that satisfy `is_tool_error` always stay.
    pub(super) fn filter_result(
        &self,
        mut result: CheckResult,
        saw_staged_content: bool,
        is_tool_error: impl Fn(&Finding) -> bool,
    ) -> CheckResult {
        if result.status != Status::Fail {
            return result;
        }
        let diff = match self.get_diff(saw_staged_content) {
            Ok(diff) => diff,
            Err(error) => return append_detail(result, &format!("every line counts, because {error}")),
        };
        let total_count = result.findings.len();
        result.findings.retain(|finding| is_tool_error(finding) || self.is_on_added_line(diff, finding));
        let ignored_count = total_count - result.findings.len();
        if ignored_count == 0 {
            return result;
        }
        let mut note = format!("ignored {} on unchanged lines", format_count(ignored_count, "finding"));
        if result.findings.is_empty() {
            result.status = Status::Pass;
            if diff.is_empty() && self.base.is_none() && !self.is_staged_run {
                result.status = Status::Unchecked;
                note += "; there is no uncommitted change, so give --since REF to check a branch";
            }
        }
        append_detail(result, &note)
    }

    fn is_on_added_line(&self, diff: &Diff, finding: &Finding) -> bool {
        let Some(name) = &finding.file else { return true };
        match (diff.get(name), finding.line) {
            (Some(file), _) if file.is_binary || file.is_deleted => true,
            (Some(file), Some(line)) => file.is_line_added(line),
            (Some(file), None) => !file.added.is_empty() || file.old_path.is_none(),
            // A path that is not a file of the project may be an unresolved name for a changed one.
            (None, _) => !self.project.is_file(name) || !self.project.contains_path(name),
        }
    }

    fn get_diff(&self, saw_staged_content: bool) -> &Result<Diff> {
        let (cell, range) = match &self.base {
            Some(base) => (&self.working_tree_diff, DiffRange::Since(base)),
            None if self.is_staged_run && saw_staged_content => (&self.staged_diff, DiffRange::Staged),
            None => (&self.working_tree_diff, DiffRange::Uncommitted),
        };
        cell.get_or_init(|| {
            let git = Git::discover(self.project).ok_or_else(|| Error::input("this is not a git repository"))?;
            read_diff(self.project, git, range, |name| {
                self.paths.as_ref().is_none_or(|paths| paths.binary_search_by(|path| path.as_str().cmp(name)).is_ok())
            })
        })
    }
}

fn append_detail(result: CheckResult, note: &str) -> CheckResult {
    let detail = if result.detail.is_empty() { note.into() } else { format!("{}; {note}", result.detail) };
    result.with_detail(detail)
}
