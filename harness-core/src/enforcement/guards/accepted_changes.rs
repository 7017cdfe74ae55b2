//! Records the changes that a rule permitted because of the call that made them, which a stop cannot see.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::call_conditions::{CallCache, CallEvaluator, ParsedRule};
use super::changes::covers_path;
use super::{GuardContext, GuardedCall, MatchSubject};
use crate::config::guards::{Conditions, GuardAction, GuardRule, MAIN_AGENT};
use crate::config::policy::{CallDependentRule, Haystack};
use crate::host::project::Project;
use crate::util::text;

const FILE_NAME: &str = "accepted-changes.json";
const VERSION: u32 = 1;
/// A call that is denied never ends, so its record is dropped once this many later ones exist.
const MAX_STARTED_CALLS: usize = 32;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct AcceptedChanges {
    version: u32,
    /// By rule name and absolute path, the digest of the content that the call left.
    digests: BTreeMap<String, BTreeMap<String, String>>,
    #[serde(default)]
    started_calls: Vec<StartedCall>,
}

/// What a call may change with permission. It is determined before the call runs.
#[derive(Default, Serialize, Deserialize)]
struct StartedCall {
    digest: String,
    /// The rule name and the path of each known write that is permitted.
    permitted_writes: Vec<(String, String)>,
    /// If the call runs a command that an `unless` names, the state of each changed file that its rules cover.
    fingerprints: Option<BTreeMap<String, String>>,
}

impl AcceptedChanges {
    pub(super) fn load(project: Project<'_>, session_id: &str) -> Self {
        let stored = project.load_json::<Self>(&project.session_path(session_id, FILE_NAME));
        stored.filter(|stored| stored.version == VERSION).unwrap_or(Self { version: VERSION, ..Self::default() })
    }

    /// If saving fails, the stop reports the changes once.
    fn save(&self, project: Project<'_>, session_id: &str) {
        project.save_json(&project.session_path(session_id, FILE_NAME), self).ok();
    }

    /// Whether the current content of `path` is accepted under `rule`.
    pub(super) fn contains(&self, project: Project<'_>, rule: &GuardRule, path: &str) -> bool {
        let digest = self.digests.get(&rule.name).and_then(|digests| digests.get(path));
        digest.is_some_and(|digest| *digest == compute_file_digest(project, path))
    }
}

fn compute_file_digest(project: Project<'_>, path: &str) -> String {
    project.is_file(path).then(|| project.read(path).ok()).flatten().map_or_default(text::compute_digest)
}

/// Returns a value that differs after any write to `path`, even one of the same content.
fn compute_fingerprint(project: Project<'_>, path: &str) -> String {
    let modified = project.host.stat(path).map(|metadata| metadata.modified);
    format!("{modified:?} {}", compute_file_digest(project, path))
}

fn find_relevant_rules(call: GuardedCall<'_>) -> Vec<GuardRule> {
    let mut haystack = Haystack::default();
    call.effects.commands.iter().for_each(|invocation| haystack.add_command(invocation));
    call.effects.modified_paths().for_each(|path| haystack.add_text(path));
    let candidates = call.policy.call_dependent_rules.find_candidates(&haystack.0);
    candidates.into_iter().map(|CallDependentRule(rule)| rule).collect()
}

fn build_evaluator<'a>(call: GuardedCall<'a>, cache: &'a CallCache) -> CallEvaluator<'a> {
    let GuardedCall { project, effects, targets, .. } = call;
    let agent = call.agent.unwrap_or(MAIN_AGENT);
    CallEvaluator {
        context: GuardContext { project, tool: &call.call.name, agent, store_url: None, effects, targets },
        cache,
    }
}

/// Returns the exemptions of `rule` that depend on the call and hold for it.
fn find_call_exemptions<'r>(evaluator: CallEvaluator, rule: &'r GuardRule) -> Vec<Conditions<'r>> {
    let mut exemptions = ParsedRule::new(rule).exemptions;
    exemptions.retain(|exemption| {
        let conditions = exemption.conditions;
        let matches_call = |index: Option<usize>| {
            evaluator.matches_command(exemption, index, conditions.has_command_pattern())
                && evaluator.matches_branch(exemption, index.map_or(MatchSubject::Call, MatchSubject::Command))
        };
        let mut indexes = (0..evaluator.context.effects.commands.len()).map(Some).chain([None]);
        conditions.needs_call() && evaluator.matches_caller(conditions) && indexes.any(matches_call)
    });
    exemptions.into_iter().map(|exemption| exemption.conditions).collect()
}

/// Whether the call runs a command that `rule` permits to change `path`.
fn permits_generator(project: Project<'_>, rule: &GuardRule, exemptions: &[Conditions<'_>], path: &str) -> bool {
    exemptions.iter().any(|exemption| !exemption.command.is_empty() && covers_path(project, *exemption, path))
        && covers_path(project, rule.conditions(), path)
}

/// Records which changes `call` may make with a person's approval or under an exemption. `list_changed_paths` returns
/// the session's changed files, and is called only for a command that an `unless` names.
pub(crate) fn record_permitted_changes(
    call: GuardedCall<'_>,
    session_id: &str,
    list_changed_paths: impl FnOnce() -> Vec<String>,
) {
    let (project, cache) = (call.project, CallCache::default());
    let evaluator = build_evaluator(call, &cache);
    let mut accepted = LazyCell::new(|| AcceptedChanges::load(project, session_id));
    let (changed_paths, mut started) = (LazyCell::new(list_changed_paths), StartedCall::default());
    for rule in find_relevant_rules(call) {
        let (parsed, exemptions) = (ParsedRule::new(&rule), find_call_exemptions(evaluator, &rule));
        for target in call.targets.iter().filter(|target| target.access.is_mutation()) {
            let is_permitted = |path: &&str| {
                // The rule has evaluated a known text, so such an edit keeps the file accepted.
                let is_text_known =
                    || evaluator.get_text_change(target.access, path).is_some_and(|text| !text.is_partial);
                !rule.conditions().matches_agent(evaluator.context.agent)
                    || exemptions.iter().any(|exemption| covers_path(project, *exemption, path))
                    || (rule.action == GuardAction::Ask
                        && evaluator.matches_rule(&parsed, MatchSubject::Path(target, path)))
                    || (accepted.contains(project, &rule, path) && is_text_known())
            };
            let paths = target.candidate_paths().filter(|path| covers_path(project, rule.conditions(), path));
            started.permitted_writes.extend(paths.filter(is_permitted).map(|path| (rule.name.clone(), path.into())));
        }
        if exemptions.iter().any(|exemption| !exemption.command.is_empty()) {
            let paths = changed_paths.iter().filter(|path| permits_generator(project, &rule, &exemptions, path));
            let fingerprints = paths.map(|path| (path.clone(), compute_fingerprint(project, path)));
            started.fingerprints.get_or_insert_default().extend(fingerprints);
        }
    }
    if !started.permitted_writes.is_empty() || started.fingerprints.is_some() {
        started.digest = call.call.compute_digest();
        let accepted = LazyCell::force_mut(&mut accepted);
        accepted.started_calls.retain(|other| other.digest != started.digest);
        accepted.started_calls.insert(0, started);
        accepted.started_calls.truncate(MAX_STARTED_CALLS);
        accepted.save(project, session_id);
    }
}

/// Accepts the permitted changes that the finished `call` made. See [`record_permitted_changes`].
pub(crate) fn record_accepted_changes(
    call: GuardedCall<'_>,
    session_id: &str,
    list_changed_paths: impl FnOnce() -> Vec<String>,
) {
    let (project, rules) = (call.project, find_relevant_rules(call));
    if rules.is_empty() {
        return;
    }
    let (mut accepted, digest) = (AcceptedChanges::load(project, session_id), call.call.compute_digest());
    let Some(index) = accepted.started_calls.iter().position(|started| started.digest == digest) else { return };
    let StartedCall { mut permitted_writes, fingerprints, .. } = accepted.started_calls.remove(index);
    if let Some(fingerprints) = fingerprints {
        let (changed_paths, cache) = (list_changed_paths(), CallCache::default());
        let is_written = |path: &&String| fingerprints.get(*path) != Some(&compute_fingerprint(project, path));
        for rule in &rules {
            let exemptions = find_call_exemptions(build_evaluator(call, &cache), rule);
            let paths = changed_paths.iter().filter(|path| permits_generator(project, rule, &exemptions, path));
            permitted_writes.extend(paths.filter(is_written).map(|path| (rule.name.clone(), path.clone())));
        }
    }
    for (rule, path) in permitted_writes {
        let digest = compute_file_digest(project, &path);
        accepted.digests.entry(rule).or_default().insert(path, digest);
    }
    accepted.save(project, session_id);
}

/// Calls `run_formatter`, and keeps each accepted change accepted in the form that it leaves.
pub(crate) fn preserve_accepted_changes<T>(
    project: Project<'_>,
    session_id: &str,
    run_formatter: impl FnOnce() -> T,
) -> T {
    let mut accepted = AcceptedChanges::load(project, session_id);
    let entries = accepted.digests.values_mut().flatten();
    let unchanged: Vec<_> = entries.filter(|(path, digest)| **digest == compute_file_digest(project, path)).collect();
    let result = run_formatter();
    if !unchanged.is_empty() {
        unchanged.into_iter().for_each(|(path, digest)| *digest = compute_file_digest(project, path));
        accepted.save(project, session_id);
    }
    result
}
