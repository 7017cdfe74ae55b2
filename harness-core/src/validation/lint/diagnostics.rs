//! Collects the violations that the checks find and converts them to report results.

use std::collections::{BTreeMap, BTreeSet};

use super::fix::Fix;
use super::rules::Rule;
use super::tree::LintTree;
use crate::error::Error;
use crate::host::project::Project;
use crate::report::{CheckResult, Finding, Status};
use crate::util::{glob, path};

#[derive(Default)]
pub(super) struct Diagnostics {
    /// The number of items checked, by rule id.
    check_counts: BTreeMap<&'static str, usize>,
    /// The reason that a rule could not be checked, by rule id.
    skip_reasons: BTreeMap<&'static str, String>,
    pub violations: Vec<Violation>,
}

pub(super) struct Violation {
    rule: &'static str,
    pub finding: Finding,
    pub fix: Option<Fix>,
    /// If git ignores one of these paths, it is a build output or a per-user file, and the violation is suppressed.
    ignorable_paths: Vec<String>,
    /// Whether the check could not run, so `finding` is the cause and not a violation of `rule`.
    is_check_failure: bool,
}

impl Violation {
    pub(crate) fn set_fix(&mut self, fix: impl Into<Option<Fix>>) {
        self.fix = fix.into();
    }

    pub(crate) fn suppress_if_ignored(&mut self, path: &str) -> &mut Self {
        self.ignorable_paths.push(path.into());
        self
    }
}

impl Diagnostics {
    pub(crate) fn collect_with(collect: impl FnOnce(&mut Self)) -> Self {
        let mut diagnostics = Self::default();
        collect(&mut diagnostics);
        diagnostics
    }

    /// Increments the check count of each of `rules`.
    pub(crate) fn mark_checked(&mut self, rules: &[&Rule]) {
        rules.iter().for_each(|rule| *self.check_counts.entry(rule.id).or_default() += 1);
    }

    pub(crate) fn add_violation(
        &mut self,
        rule: &Rule,
        file: &str,
        line: impl Into<Option<u32>>,
        message: impl Into<String>,
    ) -> &mut Violation {
        self.add_finding(rule, Finding::with_location(file, line, message))
    }

    pub(crate) fn add_finding(&mut self, rule: &Rule, finding: Finding) -> &mut Violation {
        self.violations.push_mut(Violation {
            rule: rule.id,
            finding,
            fix: None,
            ignorable_paths: Vec::new(),
            is_check_failure: false,
        })
    }

    /// Increments the check count of `rule` and adds `findings` as its violations.
    pub(crate) fn record_check(&mut self, rule: &Rule, findings: impl IntoIterator<Item = Finding>) {
        self.mark_checked(&[rule]);
        for finding in findings {
            self.add_finding(rule, finding);
        }
    }

    pub(crate) fn add_error(&mut self, rule: &Rule, error: Error) {
        self.add_finding(rule, error.into()).is_check_failure = true;
    }

    pub(crate) fn mark_unchecked(&mut self, rule: &Rule, reason: String) {
        self.skip_reasons.insert(rule.id, reason);
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.skip_reasons.extend(other.skip_reasons);
        other.check_counts.into_iter().for_each(|(rule, count)| *self.check_counts.entry(rule).or_default() += count);
        self.violations.extend(other.violations);
    }

    /// Removes violations of disabled rules, in excluded files, or about missing files that git ignores.
    pub(crate) fn remove_suppressed(&mut self, tree: &LintTree<'_>) {
        self.violations.retain(|violation| {
            let excluded =
                violation.finding.file.as_ref().is_some_and(|file| glob::any_matches(&tree.config.exclude, file));
            !excluded && tree.rules.iter().any(|rule| rule.id == violation.rule)
        });
        self.remove_duplicates(tree.project);
        let paths = self.violations.iter().flat_map(|violation| &violation.ignorable_paths);
        let ignored = tree.find_ignored_paths(paths.map(String::as_str).collect::<BTreeSet<_>>());
        self.violations.retain(|violation| !violation.ignorable_paths.iter().any(|path| ignored.contains(path)));
    }

    /// Keeps each finding once, under the file's own path: a skill is often linked into several agents' directories.
    fn remove_duplicates(&mut self, project: Project<'_>) {
        if self.violations.is_empty() {
            return;
        }
        let real_root = project.host.resolve(project.root);
        let mut real_paths = BTreeMap::new();
        for file in self.violations.iter().filter_map(|violation| violation.finding.file.as_ref()) {
            real_paths.entry(file.clone()).or_insert_with(|| project.host.resolve(&project.path(file)));
        }
        let get_real_path = |violation: &Violation| real_paths.get(violation.finding.file.as_ref()?);
        self.violations.sort_by_cached_key(|violation| {
            get_real_path(violation)
                != violation.finding.file.as_ref().map(|file| path::join(&real_root, file)).as_ref()
        });
        let mut seen = BTreeSet::new();
        self.violations.retain(|violation| {
            let Finding { line, message, .. } = &violation.finding;
            seen.insert((violation.rule, get_real_path(violation), *line, message.clone()))
        });
    }

    /// Returns one result for each of `rules` that was applied.
    pub(crate) fn build_results(&self, rules: &[Rule]) -> Vec<CheckResult> {
        rules.iter().filter_map(|rule| self.build_result(rule)).collect()
    }

    fn build_result(&self, rule: &Rule) -> Option<CheckResult> {
        let violations = || self.violations.iter().filter(|violation| violation.rule == rule.id);
        let append_help = |violation: &Violation| {
            let help = if violation.fix.is_some() { "`harness lint --fix` can fix this" } else { rule.help };
            let Finding { message, .. } = &violation.finding;
            let message = if violation.is_check_failure { message.clone() } else { format!("{message}; {help}") };
            Finding { message, ..violation.finding.clone() }
        };
        let findings: BTreeSet<Finding> = violations().map(append_help).collect();
        let (status, detail) = if findings.is_empty() {
            match self.skip_reasons.get(rule.id) {
                Some(reason) => (Status::Unchecked, reason.clone()),
                None => (Status::Pass, format!("{} checked", self.check_counts.get(rule.id)?)),
            }
        } else if violations().all(|violation| violation.is_check_failure) {
            (Status::Error, rule.reason.into())
        } else {
            (if rule.is_warning { Status::Warn } else { Status::Fail }, rule.reason.into())
        };
        Some(
            CheckResult::new(rule.id, status, findings.into_iter().collect())
                .with_detail(detail)
                .in_section(rule.section),
        )
    }
}

impl FromIterator<Diagnostics> for Diagnostics {
    fn from_iter<T: IntoIterator<Item = Self>>(parts: T) -> Self {
        Self::collect_with(|merged| parts.into_iter().for_each(|part| merged.merge(part)))
    }
}
