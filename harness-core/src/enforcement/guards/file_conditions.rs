//! Evaluates the conditions on a file: before a call, at a stop and on a diff.

use std::rc::Rc;

use super::text_change::TextChange;
use crate::config::guards::{Conditions, GuardAction, GuardRule, Pattern, PatternKind};
use crate::effects::targets;
use crate::host::project::Project;
use crate::util::glob::Glob;
use crate::util::path;

/// The effect of a set of conditions, which decides how a partial match counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// A `deny`, `ask` or `warn` rule.
    Restriction,
    /// An `allow` rule.
    Allowance,
    /// An item of `unless`.
    Exemption,
}

impl Role {
    pub(super) fn from_rule(rule: &GuardRule) -> Self {
        if rule.action == GuardAction::Allow { Self::Allowance } else { Self::Restriction }
    }
}

/// A file that is accessed or was changed. The callbacks may read the disk.
#[derive(Clone, Copy)]
pub(super) struct FileSubject<'a> {
    pub project: Project<'a>,
    /// The absolute path.
    pub path: &'a str,
    pub is_mutation: bool,
    /// The directory that is affected recursively.
    pub traversed_directory: Option<&'a str>,
    pub is_new: &'a dyn Fn() -> bool,
    /// Returns `None` if the new text is unknown.
    pub get_text_change: &'a dyn Fn() -> Option<Rc<TextChange>>,
}

impl FileSubject<'_> {
    pub(super) fn matches_conditions(self, conditions: Conditions<'_>, role: Role) -> bool {
        self.matches_paths(conditions, role) && self.matches_text(conditions, role)
    }

    pub(super) fn matches_paths(self, conditions: Conditions<'_>, role: Role) -> bool {
        let Self { project, path, .. } = self;
        // An exception for one file does not apply to its parent directory.
        let directory = self.traversed_directory.filter(|_| role == Role::Restriction);
        let matches_glob = |glob: &Glob| {
            glob_matches_path(project, glob, path, project.is_case_insensitive())
                || directory.is_some_and(|directory| is_glob_inside(project, glob, directory))
        };
        // A new name keeps its case on every file system, and `[A-Z]` must not match lower case.
        let matches_new_path = |glob: &Glob| glob_matches_path(project, glob, path, false);
        !conditions.has_path_condition()
            || if self.is_mutation { conditions.write } else { conditions.read }.iter().any(matches_glob)
            || (self.is_mutation && conditions.create.iter().any(matches_new_path) && (self.is_new)())
    }

    fn matches_text(self, conditions: Conditions<'_>, role: Role) -> bool {
        if !conditions.has_text_condition() || !self.is_mutation {
            return !conditions.has_text_condition();
        }
        // For unknown text the rule is not applied. The stop evaluates the result.
        let Some(change) = (self.get_text_change)().filter(|change| !change.is_partial || role != Role::Exemption)
        else {
            return role == Role::Exemption;
        };
        let adds_match = |pattern: &Pattern| change.adds_match(pattern);
        let removes_match = |pattern: &Pattern| !change.find_removed_matches(pattern).is_empty();
        matches_any_pattern(conditions.content, PatternKind::Literal, adds_match)
            && matches_any_pattern(conditions.pattern, PatternKind::MultiLine, adds_match)
            && matches_any_pattern(conditions.removes, PatternKind::MultiLine, removes_match)
    }
}

/// Returns the part of a change that violates `rule` although each of `exemptions` holds, if there is one.
///
/// Text in `unless` that shares a line with a match of the rule exempts only its own lines. Text elsewhere, such as a
/// header, exempts the file.
pub(super) fn find_unexempted_change(
    rule: Conditions<'_>,
    exemptions: &[Conditions<'_>],
    get_text_change: impl FnOnce() -> Option<Rc<TextChange>>,
) -> Option<TextChange> {
    let has_added_text = |conditions: &Conditions<'_>| {
        conditions.has_any_key(&["content", "pattern"]) && !conditions.has_command_pattern()
    };
    let is_line_based = has_added_text(&rule) && exemptions.iter().all(has_added_text);
    let change = is_line_based.then(get_text_change).flatten().filter(|change| !change.is_partial)?;
    let patterns = rule.list_added_text_patterns();
    let count_matches =
        |change: &TextChange| patterns.iter().map(|pattern| change.count_new_text_matches(pattern)).sum::<usize>();
    let (match_count, mut remainder) = (count_matches(&change), None);
    for exempt_patterns in exemptions.iter().map(|exemption| exemption.list_added_text_patterns()) {
        (count_matches(&change.clear_matching_lines(&exempt_patterns)) < match_count).then_some(())?;
        remainder = Some(remainder.as_ref().unwrap_or(&*change).clear_matching_lines(&exempt_patterns));
    }
    remainder.filter(|remainder: &TextChange| patterns.iter().any(|pattern| remainder.adds_match(pattern)))
}

/// Whether `sources` is empty, or one of its patterns satisfies `is_match`.
pub(super) fn matches_any_pattern(sources: &[String], kind: PatternKind, is_match: impl Fn(&Pattern) -> bool) -> bool {
    sources.is_empty() || sources.iter().any(|source| is_match(&Pattern::from_source(source, kind)))
}

/// Whether `glob` matches the absolute `path`, or everything under it.
pub(super) fn glob_matches_path(project: Project<'_>, glob: &Glob, path: &str, fold_case: bool) -> bool {
    let matches_children = glob.as_str().ends_with('*') && glob.as_str().contains('/');
    match_relative_to_root(project, glob, path, |glob, path| {
        glob.matches_folded(path, fold_case)
            || (matches_children && glob.matches_folded(&[path, "…"].join("/"), fold_case))
    })
}

/// Whether `glob` matches the absolute `directory` or a directory above it. `.` matches only the project root.
pub(super) fn glob_matches_directory(project: Project<'_>, glob: &Glob, directory: &str) -> bool {
    if matches!(glob.as_str(), "." | "./") {
        return targets::strip_directory_folded(project, project.root, directory) == Some("");
    }
    let is_match = |glob: &Glob, path: &str| glob.matches_folded(path, project.is_case_insensitive());
    path::ancestors(directory).any(|ancestor| match_relative_to_root(project, glob, ancestor, is_match))
}

/// Calls `is_match` with `glob` and the absolute `name`, both relative to the same directory.
fn match_relative_to_root(
    project: Project<'_>,
    glob: &Glob,
    name: &str,
    is_match: impl Fn(&Glob, &str) -> bool,
) -> bool {
    let (pattern, relative) = (glob.as_str(), targets::to_project_path(project, name));
    if pattern.starts_with("~/") || pattern.starts_with("../") {
        Glob::new(project.path(pattern)).is_ok_and(|glob| is_match(&glob, name))
    } else if path::is_absolute(pattern) {
        // As in `.gitignore`, `/vendor` may also be relative to the project root.
        is_match(glob, name) || relative.is_some_and(|relative| is_match(glob, &["/", &relative].concat()))
    } else {
        pattern == "**" || relative.is_some_and(|relative| is_match(glob, &relative))
    }
}

/// Whether every path that `glob` matches is under `directory`.
fn is_glob_inside(project: Project<'_>, glob: &Glob, directory: &str) -> bool {
    let base = glob.base_directory();
    let base_paths = [project.path(base), project.path(base.trim_start_matches('/'))];
    base_paths.iter().any(|base_path| targets::strip_directory_folded(project, directory, base_path).is_some())
}
