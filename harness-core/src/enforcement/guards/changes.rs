//! Evaluates guard rules on files that have already changed.

use std::cell::LazyCell;
use std::rc::Rc;

use super::branches::read_current_branch;
use super::command_pattern::word_matches;
use super::file_conditions::{FileSubject, Role, find_unexempted_change};
use super::text_change::{Line, TextChange};
use crate::config::guards::{Conditions, GuardAction, GuardRule, MAIN_AGENT, Pattern, PatternKind};
use crate::host::project::Project;
use crate::report::Finding;
use crate::util::{path, text};

/// A file that was modified, created or deleted.
#[derive(Clone)]
pub(super) struct FileChange {
    /// The absolute path.
    pub path: String,
    pub is_new: bool,
    /// `None` for a binary or unreadable file.
    pub text: Option<Rc<TextChange>>,
}

impl FileChange {
    fn evaluate(&self, project: Project<'_>, predicate: impl FnOnce(FileSubject<'_>) -> bool) -> bool {
        predicate(FileSubject {
            project,
            path: &self.path,
            is_mutation: true,
            traversed_directory: None,
            is_new: &|| self.is_new,
            get_text_change: &|| self.text.clone(),
        })
    }
}

/// Whether the path conditions in `conditions` can match a change to the absolute `path`.
pub(super) fn covers_path(project: Project<'_>, conditions: Conditions<'_>, path: &str) -> bool {
    let change = FileChange { path: path.into(), is_new: true, text: None };
    change.evaluate(project, |file| file.matches_paths(conditions, Role::Restriction))
}

/// Returns the violations of `rule` in `changes`, each with an identity that does not depend on its line number. The
/// `allow` rules among `all_rules` override it.
pub(super) fn find_violations<'c>(
    project: Project<'_>,
    rule: &GuardRule,
    all_rules: &[GuardRule],
    changes: impl Iterator<Item = &'c FileChange>,
) -> Vec<(String, Finding)> {
    let branch = LazyCell::new(|| read_current_branch(project, project.root));
    let matches_change = |change: &FileChange, conditions: Conditions<'_>, role| {
        let is_current_branch = |pattern: &String| branch.as_deref().is_some_and(|name| word_matches(pattern, name));
        !conditions.has_any_key(&["command", "cwd", "tool"])
            && conditions.matches_agent(MAIN_AGENT)
            && change.evaluate(project, |file| file.matches_conditions(conditions, role))
            && (conditions.branch.is_empty() || conditions.branch.iter().any(is_current_branch))
    };
    // Returns the part of `change` on which `rule` fires.
    let match_rule = |change: &FileChange, rule: &GuardRule| {
        matches_change(change, rule.conditions(), Role::from_rule(rule)).then_some(())?;
        let exemptions = rule.unless.iter().map(|exemption| exemption.conditions());
        let exemptions: Vec<_> =
            exemptions.filter(|exemption| matches_change(change, *exemption, Role::Exemption)).collect();
        if exemptions.is_empty() {
            return Some(change.clone());
        }
        let remainder = find_unexempted_change(rule.conditions(), &exemptions, || change.text.clone())?;
        Some(FileChange { text: Some(Rc::new(remainder)), ..change.clone() })
    };
    // Searching for a literal is faster than matching the path.
    let patterns = rule.conditions().list_added_text_patterns();
    let may_add_match = |change: &&FileChange| {
        let mut texts = change.text.iter().flat_map(|text| text.list_new_texts());
        patterns.is_empty() || texts.any(|text| patterns.iter().any(|pattern| pattern.may_match(text)))
    };
    let allowances: Vec<_> =
        all_rules.iter().filter(|rule| rule.action == GuardAction::Allow && rule.applies_to_changes()).collect();
    // The config contains the text of the rule itself.
    let skipped_path =
        (!rule.conditions().has_path_condition()).then(|| path::join(project.root, crate::config::FILE_NAME));
    changes
        .filter(may_add_match)
        .filter(|change| skipped_path.as_ref() != Some(&change.path))
        .filter_map(|change| match_rule(change, rule).map(|violating_part| (change, violating_part)))
        .filter(|(change, _)| !allowances.iter().any(|allowance| match_rule(change, allowance).is_some()))
        .flat_map(|(_, violating_part)| describe_violations(project, rule, &violating_part))
        .collect()
}

/// The messages do not quote the matched text, which may be a secret.
fn describe_violations(project: Project<'_>, rule: &GuardRule, change: &FileChange) -> Vec<(String, Finding)> {
    let file = project.relative_path(&change.path);
    let build_violation = |line: Option<u32>, line_text: &str, description: &str| {
        let identity = text::compute_digest([rule.name.as_str(), file, line_text].join("\n"));
        let message = format!("{description}. {}", rule.reason);
        (identity, Finding::with_location(file, line, message.trim_end()))
    };
    let mut violations = Vec::new();
    let (kind, sources) = if rule.pattern.is_empty() {
        (PatternKind::Literal, &rule.content)
    } else {
        (PatternKind::MultiLine, &rule.pattern)
    };
    if let Some(text) = &change.text {
        for source in sources {
            let pattern = Pattern::from_source(source, kind);
            let mut lines: Vec<Line<'_>> =
                if text.adds_match(&pattern) { text.find_added_matches(&pattern) } else { Vec::new() };
            lines.dedup();
            let description = format!("adds a match of `{source}`");
            violations
                .extend(lines.into_iter().map(|(number, line)| build_violation(Some(number), line, &description)));
        }
        let find_removed =
            |source: &String| text.find_removed_matches(&Pattern::from_source(source, PatternKind::MultiLine));
        let removed: Vec<Line<'_>> =
            rule.removes.iter().filter(|_| sources.is_empty()).flat_map(find_removed).collect();
        if let Some((number, _)) = removed.iter().min() {
            let lines = removed.iter().map(|(_, line)| *line).collect::<Vec<_>>();
            let count = text::format_count(lines.len(), "protected line");
            let description = format!("removes or changes {count}, from line {number} of the old version");
            violations.push(build_violation(Some(*number), &lines.join("\n"), &description));
        }
    }
    if violations.is_empty() {
        violations.push(build_violation(None, "", if change.is_new { "is created" } else { "is changed" }));
    }
    violations
}
