//! Selects the project's guard rules that may match a call, and reports their matches.

use std::rc::Rc;

use super::call_conditions::{CallCache, CallEvaluator, ParsedRule, find_traversed_directory};
use super::{GuardContext, MatchSubject, RuleMatch, RuleSource, allowances};
pub(super) use crate::config::guards::MAIN_AGENT;
use crate::config::guards::{GuardAction, GuardRule, Pack};
use crate::config::policy::{Haystack, Policy};
use crate::effects::targets::{self, AccessTarget};
use crate::effects::{AccessKind, Effects, FileAccess};
use crate::host::project::Project;
use crate::util::path;
use crate::util::typed_path::AbsolutePath;

/// For written text larger than this, evaluating every rule is cheaper than searching the text for their literals.
const MAX_PREFILTER_BYTES: usize = 256 << 10;

/// A rule that applies to the current agent and tool, and may match the call.
pub(super) struct CandidateRule<'p> {
    pub rule: GuardRule,
    packs: &'p [Pack],
    cache: Rc<CallCache>,
}

pub(super) fn find_candidate_rules<'p>(policy: &'p Policy, context: GuardContext) -> Vec<CandidateRule<'p>> {
    if policy.guard_rules.is_empty() {
        return Vec::new();
    }
    let cache = Rc::new(CallCache::default());
    let evaluator = CallEvaluator { context, cache: &cache };
    let rules = match build_haystack(policy, evaluator) {
        Some(haystack) => policy.guard_rules.find_candidates(&haystack.0),
        None => policy.guard_rules.decode_all(),
    };
    let applicable_rules = rules.into_iter().filter(|rule| evaluator.matches_caller(rule.conditions()));
    applicable_rules
        .map(|rule| CandidateRule { rule, packs: &policy.config.guards.packs, cache: Rc::clone(&cache) })
        .collect()
}

/// Returns the text in which to search for the needles of the rules, or `None` if every rule is a candidate.
fn build_haystack(policy: &Policy, evaluator: CallEvaluator) -> Option<Haystack> {
    let context = evaluator.context;
    let mut haystack = Haystack::default();
    haystack.add_text(context.tool);
    haystack.add_text(context.agent);
    context.effects.commands.iter().for_each(|invocation| haystack.add_command(invocation));
    for target in context.targets {
        let access = target.access;
        let mut add_written_text = |text: &str| (text.len() <= MAX_PREFILTER_BYTES).then(|| haystack.add_text(text));
        if policy.has_content_rules {
            add_written_text(&access.text)?;
            // A match may start or end outside the edited text.
            let is_edit = access.replaced_text.as_ref().is_some_and(|replaced| !replaced.is_empty());
            for name in target.candidate_paths().filter(|_| is_edit) {
                let Some(change) = evaluator.get_text_change(access, name) else { continue };
                change.list_new_texts().try_for_each(&mut add_written_text)?;
            }
        }
        for name in target.candidate_paths() {
            haystack.add_text(name);
            match find_traversed_directory(context.project, access, name) {
                Some(directory) if path::strip_directory_prefix(&directory, context.project.root).is_some() => {
                    return None;
                }
                Some(directory) => haystack.add_tree(&directory),
                None => {}
            }
        }
    }
    Some(haystack)
}

/// Returns the name of the project rule that denies or asks about every write to the absolute `path` by the main agent.
pub fn find_protecting_rule(policy: &Policy, project: Project<'_>, path: &str) -> Option<String> {
    let access =
        FileAccess { kind: AccessKind::Write, path: AbsolutePath::from_resolved(path), ..FileAccess::default() };
    let target = AccessTarget::new(&access);
    let targets = std::slice::from_ref(&target);
    let context =
        GuardContext { project, tool: "", agent: MAIN_AGENT, store_url: None, effects: &Effects::default(), targets };
    let mut rules = find_candidate_rules(policy, context);
    rules.retain(|CandidateRule { rule, cache, .. }| {
        (rule.matches_every_write() || (rule.action == GuardAction::Allow && rule.tool.is_empty()))
            && CallEvaluator { context, cache }.matches_rule(&ParsedRule::new(rule), MatchSubject::Path(&target, path))
    });
    let allowed = rules.iter().any(|candidate| candidate.rule.action == GuardAction::Allow);
    rules
        .into_iter()
        .find(|candidate| candidate.rule.action >= GuardAction::Ask && !allowed)
        .map(|candidate| candidate.rule.name)
}

/// Whether an `allow` rule covers the main agent's reads of the absolute `path`.
pub(crate) fn is_read_allowed(policy: &Policy, project: Project<'_>, path: &str) -> bool {
    let access = FileAccess { path: AbsolutePath::from_resolved(path), ..FileAccess::default() };
    let target = AccessTarget::new(&access);
    let targets = std::slice::from_ref(&target);
    let context =
        GuardContext { project, tool: "", agent: MAIN_AGENT, store_url: None, effects: &Effects::default(), targets };
    find_candidate_rules(policy, context).iter().any(|CandidateRule { rule, cache, .. }| {
        rule.action == GuardAction::Allow
            && !rule.read.is_empty()
            && CallEvaluator { context, cache }.matches_rule(&ParsedRule::new(rule), MatchSubject::Path(&target, path))
    })
}

/// Whether one of `rules` needs what the record of a past call lacks: the branch or the files at that time, or the
/// written text if `omits_written_text` is set.
pub(crate) fn needs_unrecorded_state(
    rules: &[GuardRule],
    project: Project<'_>,
    (tool, agent): (&str, Option<&str>),
    effects: &Effects,
    omits_written_text: bool,
) -> bool {
    if rules.is_empty() {
        return false;
    }
    let (agent, targets) = (agent.unwrap_or(MAIN_AGENT), &targets::resolve_targets(project, effects));
    let context = GuardContext { project, tool, agent, store_url: None, effects, targets };
    rules.iter().any(|rule| {
        let cache = CallCache::default();
        report_rule_matches(CallEvaluator { context, cache: &cache }, rule, &mut |_| {});
        let needs_old_text = rule.list_condition_sets().any(|conditions| !conditions.removes.is_empty());
        cache.has_used_disk.get() || (cache.has_used_text.get() && (omits_written_text || needs_old_text))
    })
}

fn report_rule_matches(evaluator: CallEvaluator, rule: &GuardRule, record: &mut dyn FnMut(RuleMatch)) {
    let (context, parsed) = (evaluator.context, ParsedRule::new(rule));
    let mut check_subject = |subject| {
        if evaluator.matches_rule(&parsed, subject) {
            record(RuleMatch { detail: None, subject, source: RuleSource::Project(rule) });
        }
    };
    if rule.conditions().has_file_condition() {
        for target in context.targets {
            target.candidate_paths().for_each(|name| check_subject(MatchSubject::Path(target, name)));
        }
    } else if rule.command.is_empty() && (rule.unless.is_empty() || context.effects.commands.is_empty()) {
        check_subject(MatchSubject::Call);
    } else {
        // A rule on a shell tool is evaluated for each command, so that `unless` can exempt some of them.
        (0..context.effects.commands.len()).for_each(|index| check_subject(MatchSubject::Command(index)));
    }
}

impl CandidateRule<'_> {
    pub(crate) fn report_matches(&self, context: GuardContext, record: &mut dyn FnMut(RuleMatch)) {
        report_rule_matches(CallEvaluator { context, cache: &self.cache }, &self.rule, record);
    }

    /// Whether this `allow` rule covers the whole subject of `rule_match`.
    pub(crate) fn overrides_match(&self, context: GuardContext, rule_match: &RuleMatch) -> bool {
        allowances::overrides_match(CallEvaluator { context, cache: &self.cache }, &self.rule, self.packs, rule_match)
    }
}
