//! Evaluates guard rules on a git diff, for `harness verify`.

use std::collections::HashMap;
use std::rc::Rc;

use super::changes::{FileChange, covers_path, find_violations};
use super::text_change::{Line, TextChange, read_text_file};
use crate::config::guards::{GuardAction, GuardRule};
use crate::error::Result;
use crate::host::diff::{Diff, DiffLine, DiffRange};
use crate::host::git::Git;
use crate::host::project::Project;
use crate::report::CheckResult;
use crate::util::path;

/// Returns one result for each of `rules`. Only a `deny` rule fails. The `allow` rules among `all_rules` apply.
pub(crate) fn verify_diff(
    project: Project<'_>,
    rules: &[&GuardRule],
    all_rules: &[GuardRule],
    (git, range, diff): (Git<'_>, DiffRange<'_>, &Diff),
) -> Result<Vec<CheckResult>> {
    let rules: Vec<_> = rules.iter().map(|rule| (*rule, needs_whole_file(rule))).collect();
    let needs_text = |name: &str| {
        let path = path::join(project.root, name);
        rules.iter().any(|(rule, is_needed)| *is_needed && covers_path(project, rule.conditions(), &path))
    };
    let text_files = diff.iter().filter(|(name, file)| !file.is_binary && !file.is_deleted && needs_text(name));
    let new_texts = read_new_texts(project, git, range, text_files.map(|(name, _)| name.as_str()))?;
    let line_changes = list_changes(project, diff, &HashMap::new());
    let file_changes = (!new_texts.is_empty()).then(|| list_changes(project, diff, &new_texts));
    let verify_rule = |(rule, needs_whole_file): &(&GuardRule, bool)| {
        let changes = file_changes.as_ref().filter(|_| *needs_whole_file).unwrap_or(&line_changes);
        let violations = find_violations(project, rule, all_rules, changes.iter());
        let findings = violations.into_iter().map(|(_, finding)| finding).collect();
        match rule.action {
            GuardAction::Deny => CheckResult::fail_on_findings(&rule.name, findings),
            _ => CheckResult::warn_on_findings(&rule.name, findings),
        }
    };
    Ok(rules.iter().map(verify_rule).collect())
}

/// Whether a match of `rule` can depend on lines that the diff omits.
fn needs_whole_file(rule: &GuardRule) -> bool {
    let mut patterns = rule.list_condition_sets().flat_map(|conditions| conditions.list_added_text_patterns());
    patterns.any(|pattern| pattern.can_span_lines())
}

/// Returns the text of each of `names` at the end of `range`.
fn read_new_texts<'n>(
    project: Project<'_>,
    git: Git<'_>,
    range: DiffRange<'_>,
    names: impl Iterator<Item = &'n str>,
) -> Result<HashMap<&'n str, String>> {
    if range != DiffRange::Staged {
        return Ok(names.filter_map(|name| Some((name, read_text_file(project, &project.path(name))?))).collect());
    }
    // `git cat-file` reads one name per line.
    let names: Vec<_> = names.filter(|name| !name.contains(['\n', '\r'])).collect();
    let ids: Vec<_> = names.iter().map(|name| format!(":./{name}")).collect();
    Ok(names.into_iter().zip(git.read_blobs(ids.iter().map(String::as_str))?).collect())
}

/// A change has only the lines of `diff`, unless its file is in `new_texts`.
fn list_changes(project: Project<'_>, diff: &Diff, new_texts: &HashMap<&str, String>) -> Vec<FileChange> {
    let mut changes = Vec::new();
    for (name, file) in diff {
        let (removed, added) = (borrow_lines(&file.removed), borrow_lines(&file.added));
        let mut add_change = |name: &str, is_new, text: TextChange| {
            let text = (!file.is_binary).then(|| Rc::new(text));
            changes.push(FileChange { path: path::join(project.root, name), is_new, text });
        };
        let whole_file = new_texts.get(name.as_str());
        let text = whole_file
            .and_then(|text| TextChange::from_lines_and_text(&removed, &added, text))
            .unwrap_or_else(|| TextChange::from_lines(&removed, &added));
        match &file.old_path {
            Some(old_path) if old_path != name => {
                add_change(old_path, false, TextChange::from_lines(&removed, &[]));
                add_change(name, true, text.with_partial_text());
            }
            old_path => add_change(name, old_path.is_none(), text),
        }
    }
    changes
}

fn borrow_lines(lines: &[DiffLine]) -> Vec<Line<'_>> {
    lines.iter().map(|line| (line.number, line.text.as_str())).collect()
}
