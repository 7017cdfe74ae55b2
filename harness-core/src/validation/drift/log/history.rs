//! Checks that the log is append-only, by comparing it with the merge base.

use std::collections::{HashMap, VecDeque};

use jiff::civil::Date;

use super::sections::{DriftLog, Section};
use crate::error::{Error, ErrorKind, Result};
use crate::host::git::Git;
use crate::host::project::Project;
use crate::report::{CheckResult, Finding, Status};
use crate::util::{path, text};

const CHECK_NAME: &str = "drift.log.history";
const DEFAULT_BASES: [&str; 2] = ["origin/HEAD", "origin/main"];

pub(crate) fn check_history(project: Project<'_>, file: &str, base: Option<&str>, log: &DriftLog<'_>) -> CheckResult {
    let git = Git::discover(project);
    let merge_base = |base| Some((base, git?.run(&["merge-base", "HEAD", base]).ok()?));
    let resolved_base = base.map_or_else(|| DEFAULT_BASES.into_iter().find_map(merge_base), merge_base);
    let Some((git, (base, commit))) = git.zip(resolved_base) else { return report_missing_base(git, file, base) };
    let old = match read_at_commit(git, commit.trim(), &project.host.resolve(&project.path(file)), project) {
        Ok(old) => old,
        Err(error) => return CheckResult::from_error(CHECK_NAME, error.in_file(file)),
    };
    let old = text::replace_bare_cr(text::strip_bom(&old));
    let old = DriftLog::parse(&old);
    let finding = |(line, message)| {
        Finding::with_location(
            file,
            line,
            format!("{message} since `{base}`; restore it, and add a new entry that corrects it"),
        )
    };
    let findings = find_rewritten_sections(&old, log, project.host.today()).into_iter().map(finding).collect();
    let detail = format!("{} at the merge base with {base}", text::format_count(old.sections.len(), "section"));
    CheckResult::fail_on_findings(CHECK_NAME, findings).with_detail(detail)
}

/// An explicit `base` must exist, unless it is a remote branch and nothing has been pushed yet.
fn report_missing_base(git: Option<Git<'_>>, file: &str, base: Option<&str>) -> CheckResult {
    let has_no_remote_refs =
        |git: Git<'_>| git.run(&["for-each-ref", "--count=1", "refs/remotes"]).is_ok_and(|refs| refs.is_empty());
    let is_optional = base.is_none_or(|base| base.starts_with("origin/") && git.is_none_or(has_no_remote_refs));
    let message = format!(
        "past sections were not compared: no merge base with `{}` was found; \
         fetch it with its history, or set `drift.base`",
        base.unwrap_or("origin/main")
    );
    CheckResult::new(
        CHECK_NAME,
        if is_optional { Status::Warn } else { Status::Error },
        vec![Finding::with_location(file, None, message)],
    )
}

/// Returns the text of `file` at `commit`; empty if the file did not exist then.
fn read_at_commit(git: Git<'_>, commit: &str, file: &str, project: Project<'_>) -> Result<String> {
    let outside_error =
        || Error::new(ErrorKind::Config, "the log is outside the repository").with_help("move it inside");
    let name =
        path::strip_directory_prefix(&project.host.resolve(git.repository_root), file).ok_or_else(outside_error)?;
    git.run(&["cat-file", "blob", &format!("{commit}:{name}")]).or_else(|error| {
        let listed = git.run(&["ls-tree", "--full-tree", commit, "--", name])?;
        if listed.is_empty() { Ok(listed) } else { Err(error) }
    })
}

/// Returns a line and a message for each section of `old` before `today` that is changed or missing in `new`.
fn find_rewritten_sections(old: &DriftLog<'_>, new: &DriftLog<'_>, today: Date) -> Vec<(u32, String)> {
    let mut unmatched_counts = HashMap::<&[&str], usize>::new();
    new.sections.iter().for_each(|section| *unmatched_counts.entry(section.content_lines()).or_default() += 1);
    let mut take_match =
        |content| unmatched_counts.get_mut(content).filter(|count| **count > 0).map(|count| *count -= 1).is_some();
    let past_sections = old.sections.iter().filter(|section| section.date.is_some_and(|date| date < today));
    let rewritten_sections: Vec<_> = past_sections.filter(|section| !take_match(section.content_lines())).collect();

    let mut unmatched = HashMap::<_, VecDeque<&Section<'_>>>::new();
    for section in new.sections.iter().filter(|section| take_match(section.content_lines())) {
        unmatched.entry(section.date).or_default().push_back(section);
    }
    let message = |old_section: &Section<'_>| {
        let heading =
            text::truncate_with_ellipsis(old_section.lines.first().unwrap_or(&"").trim_start_matches(['#', ' ']), 80);
        let Some(new_section) = unmatched.get_mut(&old_section.date).and_then(VecDeque::pop_front) else {
            let next = new.sections.partition_point(|section| section.date < old_section.date);
            let line = new.sections.get(next).or(new.sections.last()).map_or(1, |section| section.line);
            return (line, format!("the section \"{heading}\" was removed"));
        };
        let common_line_count = old_section
            .content_lines()
            .iter()
            .zip(new_section.content_lines())
            .take_while(|(old_section, new_section)| old_section == new_section)
            .count();
        let line_offset = u32::try_from(common_line_count.min(new_section.lines.len().saturating_sub(1))).unwrap_or(0);
        (new_section.line + line_offset, format!("the section \"{heading}\" has changed"))
    };
    rewritten_sections.into_iter().map(message).collect()
}
