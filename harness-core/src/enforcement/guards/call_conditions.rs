//! Evaluates the conditions of a rule on a tool call.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::branches::{self, BranchSwitch, PushDestination};
use super::command_pattern::{command_matches, get_working_directory, word_matches};
use super::file_conditions::{FileSubject, Role, find_unexempted_change, glob_matches_directory, matches_any_pattern};
use super::messages::extract_command_text;
use super::text_change::TextChange;
use super::{GuardContext, MatchSubject};
use crate::config::guards::{Conditions, GuardRule, PatternKind, parse_commands};
use crate::effects::targets::{self, AccessTarget};
use crate::effects::{AccessKind, FileAccess, Invocation};
use crate::host::project::Project;
use crate::util::{glob, path};

/// The address of a file access, and one of its paths.
type AccessKey = (usize, String);

/// What the rules have computed about one call, each on first use.
#[derive(Default)]
pub(super) struct CallCache {
    text_changes: RefCell<HashMap<AccessKey, Option<Rc<TextChange>>>>,
    switches: OnceCell<Vec<BranchSwitch>>,
    /// Whether a condition used the checked-out branch, a message file or the existence of a file.
    pub has_used_disk: Cell<bool>,
    /// Whether a condition used the text of a write.
    pub has_used_text: Cell<bool>,
}

/// A set of conditions with its commands parsed.
pub(super) struct ParsedConditions<'a> {
    pub conditions: Conditions<'a>,
    pub commands: Vec<Invocation>,
    role: Role,
}

impl<'a> ParsedConditions<'a> {
    pub(super) fn new(conditions: Conditions<'a>, role: Role) -> Self {
        Self { conditions, commands: parse_commands(conditions.command).collect(), role }
    }
}

/// A rule with its commands parsed.
pub(super) struct ParsedRule<'a> {
    pub own: ParsedConditions<'a>,
    pub exemptions: Vec<ParsedConditions<'a>>,
}

impl<'a> ParsedRule<'a> {
    pub(super) fn new(rule: &'a GuardRule) -> Self {
        let exemptions = rule.unless.iter().map(|item| ParsedConditions::new(item.conditions(), Role::Exemption));
        Self { own: ParsedConditions::new(rule.conditions(), Role::from_rule(rule)), exemptions: exemptions.collect() }
    }
}

#[derive(Clone, Copy)]
pub(super) struct CallEvaluator<'a> {
    pub context: GuardContext<'a>,
    pub cache: &'a CallCache,
}

impl CallEvaluator<'_> {
    pub(super) fn matches_rule(self, rule: &ParsedRule, subject: MatchSubject) -> bool {
        let is_applicable = matches!(subject, MatchSubject::Path(..)) || !rule.own.conditions.has_file_condition();
        if !is_applicable || !self.matches_conditions(&rule.own, subject) {
            return false;
        }
        let exemptions = rule.exemptions.iter().filter(|exemption| self.matches_conditions(exemption, subject));
        let exemptions: Vec<_> = exemptions.map(|exemption| exemption.conditions).collect();
        let get_text_change = || match subject {
            MatchSubject::Path(target, name) => self.get_text_change(target.access, name),
            _ => None,
        };
        exemptions.is_empty() || find_unexempted_change(rule.own.conditions, &exemptions, get_text_change).is_some()
    }

    fn matches_conditions(self, parsed: &ParsedConditions, subject: MatchSubject) -> bool {
        let (conditions, role) = (parsed.conditions, parsed.role);
        let index = get_command_index(subject);
        // A `pattern` with no other condition refers to the subject of its rule.
        let has_only_pattern = !conditions.has_any_key(&["read", "write", "create", "content", "removes"]);
        let uses_command_text =
            conditions.has_command_pattern() || (has_only_pattern && matches!(subject, MatchSubject::Command(_)));
        let file_conditions =
            Conditions { pattern: if uses_command_text { &[] } else { conditions.pattern }, ..conditions };
        let matches_files = || match subject {
            _ if !file_conditions.has_file_condition() => true,
            MatchSubject::Path(target, name) => self.matches_file(file_conditions, role, target.access, name),
            _ => self.matches_all_files(file_conditions, role, index),
        };
        self.matches_caller(conditions)
            && self.matches_command(parsed, index, uses_command_text)
            && matches_files()
            && self.matches_branch(parsed, subject)
    }

    pub(super) fn matches_caller(self, conditions: Conditions<'_>) -> bool {
        conditions.matches_agent(self.context.agent)
            && (conditions.tool.is_empty() || glob::any_matches(conditions.tool, self.context.tool))
    }

    /// Evaluates `command`, `cwd` and, if `uses_command_text` is set, `pattern` on the command at `index`.
    pub(super) fn matches_command(
        self,
        parsed: &ParsedConditions,
        index: Option<usize>,
        uses_command_text: bool,
    ) -> bool {
        let (conditions, role, project) = (parsed.conditions, parsed.role, self.context.project);
        let sources = if uses_command_text { conditions.pattern } else { &[] };
        if parsed.commands.is_empty() && conditions.cwd.is_empty() && sources.is_empty() {
            return true;
        }
        let commands = &self.context.effects.commands;
        let includes_wrappers = role == Role::Exemption && !parsed.commands.is_empty();
        let mut invocations = std::iter::successors(index.and_then(|index| commands.get(index)), |invocation| {
            commands.get(invocation.wrapper_index.filter(|_| includes_wrappers)?)
        });
        invocations.any(|invocation| {
            let matches_words = |pattern| command_matches(project, pattern, invocation, role);
            let matches_cwd = |glob| glob_matches_directory(project, glob, &get_working_directory(invocation));
            let matches_text = || match extract_command_text(self.context, invocation, &|| {
                self.cache.has_used_disk.set(true)
            }) {
                Some(text) => matches_any_pattern(sources, PatternKind::WholeText, |pattern| pattern.is_match(&text)),
                // The rule is not applied to a command that sets no message.
                None => role == Role::Exemption,
            };
            (parsed.commands.is_empty() || parsed.commands.iter().any(matches_words))
                && (conditions.cwd.is_empty() || conditions.cwd.iter().any(matches_cwd))
                && (sources.is_empty() || matches_text())
        })
    }

    pub(super) fn matches_branch(self, parsed: &ParsedConditions, subject: MatchSubject) -> bool {
        let patterns = parsed.conditions.branch;
        if patterns.is_empty() {
            return true;
        }
        let (project, effects) = (self.context.project, self.context.effects);
        let index = get_command_index(subject);
        let invocation = index.and_then(|index| effects.commands.get(index));
        let directory = match (subject, invocation) {
            (MatchSubject::Path(_, name), _) => path::parent(name).unwrap_or(name).to_owned(),
            (_, Some(invocation)) => get_working_directory(invocation),
            (_, None) => project.root.to_owned(),
        };
        let matches_name = |name: &str| patterns.iter().any(|pattern| word_matches(pattern, name));
        let matches_current = || {
            let switches = self.cache.switches.get_or_init(|| branches::find_switches(project, &effects.commands));
            let get_initial_branch = || {
                self.cache.has_used_disk.set(true);
                effects.initial_branch.clone().or_else(|| branches::read_current_branch(project, &directory))
            };
            branches::resolve_branch(project, switches, index.unwrap_or(0), &directory, get_initial_branch)
                .is_some_and(|name| matches_name(&name))
        };
        let Some(destinations) = invocation.and_then(branches::find_push_destinations) else {
            return matches_current();
        };
        let is_restriction = parsed.role == Role::Restriction;
        let mut results = destinations.iter().map(|destination| match destination {
            PushDestination::Current => matches_current(),
            PushDestination::Named(name) => matches_name(name),
            PushDestination::All => is_restriction,
        });
        if is_restriction { results.any(|is_match| is_match) } else { results.all(|is_match| is_match) }
    }

    /// Whether the command at `index`, or else the call, accesses files and all of them match. Reads count only if
    /// `conditions` has `read`.
    fn matches_all_files(self, conditions: Conditions<'_>, role: Role, index: Option<usize>) -> bool {
        let is_relevant = |target: &&AccessTarget| {
            (index.is_none() || target.access.command_index == index)
                && (target.access.is_mutation() || !conditions.read.is_empty())
        };
        let mut targets = self.context.targets.iter().filter(is_relevant).peekable();
        targets.peek().is_some()
            && targets.all(|target| {
                target.candidate_paths().all(|name| self.matches_file(conditions, role, target.access, name))
            })
    }

    fn matches_file(self, conditions: Conditions<'_>, role: Role, access: &FileAccess, name: &str) -> bool {
        let project = self.context.project;
        let is_new = || {
            let may_create = access.kind == AccessKind::Write
                && access.replaced_text.as_deref().is_none_or(str::is_empty)
                && !(access.is_glob && name.contains(['*', '?', '[']));
            let exists = may_create && project.host.stat(name).is_some();
            self.cache.has_used_disk.update(|has_used_disk| has_used_disk || exists);
            may_create && !exists
        };
        let get_text_change = || {
            self.cache.has_used_text.set(true);
            self.get_text_change(access, name)
        };
        let directory = find_traversed_directory(project, access, name);
        let file = FileSubject {
            project,
            path: name,
            is_mutation: access.is_mutation(),
            traversed_directory: directory.as_deref(),
            is_new: &is_new,
            get_text_change: &get_text_change,
        };
        file.matches_conditions(conditions, role)
    }

    pub(super) fn get_text_change(self, access: &FileAccess, name: &str) -> Option<Rc<TextChange>> {
        let mut text_changes = self.cache.text_changes.borrow_mut();
        let entry = text_changes.entry((std::ptr::from_ref(access).addr(), name.into()));
        entry.or_insert_with(|| TextChange::from_access(self.context.project, access, name).map(Rc::new)).clone()
    }
}

pub(super) fn get_command_index(subject: MatchSubject) -> Option<usize> {
    match subject {
        MatchSubject::Call => None,
        MatchSubject::Command(index) => Some(index),
        MatchSubject::Path(target, _) => target.access.command_index,
    }
}

/// Returns the directory that `access` traverses recursively. A search of the whole project is routine and targets no
/// particular directory, so it yields `None`.
pub(super) fn find_traversed_directory(project: Project<'_>, access: &FileAccess, name: &str) -> Option<String> {
    let search_root = targets::split_literal_prefix(access, name).filter(|(_, rest)| rest.starts_with("**/"));
    let modifies_whole_tree = search_root.is_none() && access.is_mutation();
    let directory = search_root.map(|(directory, _)| directory).or_else(|| access.recursive.then(|| name.into()))?;
    (modifies_whole_tree || path::strip_directory_prefix(&directory, project.root).is_none()).then_some(directory)
}
