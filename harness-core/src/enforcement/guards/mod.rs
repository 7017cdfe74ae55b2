//! Evaluates the [effects](crate::effects) of a tool call against the built-in packs and the project's rules.
//!
//! Guards catch an agent's mistakes and workarounds. They are not a sandbox: the contents of scripts are not analysed.

mod accepted_changes;
mod allowances;
mod branches;
mod call_conditions;
mod cases;
mod changes;
mod command_pattern;
mod diff;
mod explain;
mod file_conditions;
mod messages;
mod packs;
mod preconditions;
mod rule_match;
mod rules;
mod session_changes;
mod text_change;

pub(crate) use accepted_changes::{preserve_accepted_changes, record_accepted_changes, record_permitted_changes};
pub use cases::{DEFAULT_CASES_FILE, run_test_cases};
pub(crate) use command_pattern::get_working_directory;
pub(crate) use diff::verify_diff;
pub use explain::{Effect, ExplainRequest, Explanation, explain};
use packs::uncommitted_work;
pub(crate) use preconditions::{Precondition, find_preconditions};
use rule_match::{MatchSubject, RuleMatch, RuleSource};
pub use rules::find_protecting_rule;
pub(crate) use rules::{is_read_allowed, needs_unrecorded_state};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub(crate) use session_changes::find_session_violations;

use crate::config::guards::{GuardAction, Pack};
use crate::config::policy::Policy;
use crate::effects::targets::AccessTarget;
pub(crate) use crate::effects::targets::list_accessed_paths;
use crate::effects::{Effects, targets};
use crate::host::project::Project;
use crate::model::event::{OutputReplacement, ToolCall};
use crate::model::verdict::{Decision, Verdict};
use crate::workspace::risk::Assessment;
pub use crate::workspace::risk::AtRisk;

/// A guard rule that a tool call violates.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Objection")]
#[non_exhaustive]
pub struct Violation {
    /// The rule id, such as `git.force-push`.
    pub rule: String,
    /// The rule's action.
    pub action: GuardAction,
    /// The risk, and a safe alternative.
    pub reason: String,
    /// The `allow` rule that overrides this violation.
    #[serde(rename = "lifted_by", default, skip_serializing_if = "Option::is_none")]
    pub overridden_by: Option<String>,
}

/// The tool call under evaluation.
#[derive(Clone, Copy)]
struct GuardContext<'a> {
    project: Project<'a>,
    tool: &'a str,
    agent: &'a str,
    /// The config's `store.url`.
    store_url: Option<&'a str>,
    effects: &'a Effects<'a>,
    targets: &'a [AccessTarget<'a>],
}

/// Returns the violations of `call`, one per rule, in the worst case for the working tree. `agent` is the subagent type, or `None` for the main agent.
///
/// ```
/// use harness_core::internal::effects;
/// use harness_core::{event::ToolCall, guards, host::MemoryHost, policy::Policy, project::Project};
/// let host = MemoryHost::default();
/// let (project, call) = (Project::new(&host, "/shop"), ToolCall::shell("git push origin trunk -f"));
/// let violations = guards::evaluate_call(&Policy::default(), project, &call, None, &effects::analyze_tool_call(project, "/shop", &call));
/// assert_eq!(violations[0].rule, "git.force-push");
/// ```
#[doc(hidden)] // Takes the private `Effects`. The public entry point is `explain`.
pub fn evaluate_call(
    policy: &Policy,
    project: Project<'_>,
    call: &ToolCall,
    agent: Option<&str>,
    effects: &Effects,
) -> Vec<Violation> {
    let targets = targets::resolve_targets(project, effects);
    GuardedCall { policy, project, call, agent, effects, targets: &targets }
        .evaluate(OutputReplacement::Supported, None)
}

/// A tool call and the policy that it is evaluated against.
#[derive(Clone, Copy)]
pub(crate) struct GuardedCall<'a> {
    pub policy: &'a Policy,
    pub project: Project<'a>,
    pub call: &'a ToolCall,
    pub agent: Option<&'a str>,
    pub effects: &'a Effects<'a>,
    pub targets: &'a [AccessTarget<'a>],
}

impl GuardedCall<'_> {
    /// Returns the violations given what the call would destroy. `assess` is not called if the call is denied
    /// whatever the state, since assessing the deletion of a home directory is expensive.
    pub(crate) fn evaluate_with_state(
        self,
        replacement: OutputReplacement,
        assess: impl FnOnce() -> Option<Assessment>,
    ) -> Vec<Violation> {
        let worst_case = self.evaluate(replacement, None);
        let is_final = |violation: &Violation| {
            violation.action == GuardAction::Deny
                && violation.overridden_by.is_none()
                && !uncommitted_work::is_state_dependent(&violation.rule)
        };
        let assessment = if worst_case.iter().any(is_final) { None } else { assess() };
        match assessment.filter(|assessment| !assessment.risks.is_empty() || !worst_case.is_empty()) {
            Some(assessment) => self.evaluate(replacement, Some(&assessment)),
            None => worst_case,
        }
    }

    fn evaluate(self, replacement: OutputReplacement, assessment: Option<&Assessment>) -> Vec<Violation> {
        let Self { policy, project, call, agent, effects, targets } = self;
        let packs = &policy.config.guards.packs;
        if packs.is_empty() && policy.guard_rules.is_empty() {
            return Vec::new();
        }
        let (agent, store_url) = (agent.unwrap_or(rules::MAIN_AGENT), policy.config.store.url.as_deref());
        let context = GuardContext { project, tool: &call.name, agent, store_url, effects, targets };
        let candidates = rules::find_candidate_rules(policy, context);
        let (exceptions, rules): (Vec<_>, Vec<_>) =
            candidates.iter().partition(|candidate| candidate.rule.action == GuardAction::Allow);

        let mut violations: Vec<Violation> = Vec::new();
        let mut record = |rule_match: RuleMatch| {
            let exception = exceptions.iter().find(|exception| exception.overrides_match(context, &rule_match));
            let overridden_by = exception.map(|exception| exception.rule.name.clone());
            let (rule, action) = (rule_match.source.name(), rule_match.source.action());
            if !violations.iter().any(|existing| existing.rule == rule && existing.overridden_by == overridden_by) {
                let reason = rule_match.format_reason(context);
                violations.push(Violation { rule: rule.into(), action, reason, overridden_by });
            }
        };
        let mut pack_matches = Vec::new();
        packs.iter().for_each(|pack| packs::evaluate_pack(*pack, context, &mut pack_matches));
        if packs.contains(&Pack::Secrets) {
            pack_matches.extend(packs::secret_output::find_unredacted_output(context, replacement));
        }
        assessment
            .inspect(|assessment| uncommitted_work::apply_assessment(context, packs, assessment, &mut pack_matches));
        pack_matches.into_iter().for_each(&mut record);
        rules.iter().for_each(|rule| rule.report_matches(context, &mut record));
        violations.extend(effects.syntax_error.iter().map(|error| Violation {
            rule: "shell.unparsed".into(),
            action: GuardAction::Ask,
            reason: format!(
                "This command cannot be checked: {error}. Fix its syntax, or split it into simpler commands. \
                 (rule shell.unparsed)"
            ),
            overridden_by: None,
        }));
        violations
    }
}

/// Combines `violations` into a verdict.
pub fn build_verdict(violations: &[Violation]) -> Verdict {
    let mut verdict = Verdict::default();
    for Violation { rule, action, reason, overridden_by } in violations {
        match (overridden_by, action) {
            (Some(exception), _) => verdict.record_fired_rule(exception),
            (None, GuardAction::Deny) => verdict.add_violation(Decision::Deny, rule, reason),
            (None, GuardAction::Ask) => verdict.add_violation(Decision::Ask, rule, reason),
            (None, GuardAction::Warn | GuardAction::Allow) => {
                verdict.record_fired_rule(rule);
                verdict.add_context(reason);
            }
        }
    }
    verdict
}
