//! Re-evaluates recorded tool calls against the guards and the tier gates. It runs no command and writes no file.

mod changes;
mod relocate;

use std::collections::{HashMap, HashSet};

use changes::ChangeCollector;
pub use changes::{CallOutcome, Replayed, ReplayedCall, VerdictChange};
use jiff::Timestamp;
use xxhash_rust::xxh3::xxh3_64;

use super::Record;
use crate::config::guards::{GuardAction, GuardRule};
use crate::config::policy::Policy;
use crate::effects::{self, Effects};
use crate::enforcement::{guards, tiers};
use crate::host::project::Project;
use crate::model::event::{Action, Event, EventKind, Subagent, ToolCall};
use crate::model::verdict::Decision;
use crate::util::{path, redact};

/// Evaluates recorded calls against one policy.
pub struct Replay<'a> {
    project: Project<'a>,
    policy: &'a Policy,
    /// The `content` patterns of all guards, joined by newlines.
    guard_content: String,
    /// The guard rules with a condition that a recorded call may have too little data for.
    state_dependent_rules: Vec<GuardRule>,
    /// The names of the tier 2 entries, by the absolute path of their file.
    tier2_names: HashMap<String, Vec<String>>,
    /// The `hash_receipt` result for each tier 2 entry that an agent or subagent has received.
    received: HashSet<u64>,
    changes: ChangeCollector,
}

/// A tool call from the decision log or a transcript.
struct RecordedCall {
    session: String,
    subagent: Option<Subagent>,
    time: Timestamp,
    /// The root of the project in which the call was made. `cwd` is resolved against it.
    root: String,
    cwd: String,
    call: ToolCall,
    outcome: CallOutcome,
    fired_rules: Vec<String>,
    violated_rules: Vec<String>,
    /// Whether the call is from the decision log, which omits written text, secrets, and all arguments except commands
    /// and paths.
    is_from_log: bool,
}

/// An outcome, with the rules that caused it.
type ReplayDecision = (CallOutcome, Vec<String>);

impl<'a> Replay<'a> {
    /// Creates a replay that keeps up to `max_examples` calls for each kind of change.
    pub fn new(project: Project<'a>, policy: &'a Policy, max_examples: usize) -> Self {
        let guard_content: Vec<_> = policy.guard_rules.decode_all().into_iter().flat_map(|rule| rule.content).collect();
        let mut state_dependent_rules = policy.guard_rules.decode_all();
        state_dependent_rules.retain(|rule| {
            rule.list_condition_sets()
                .any(|conditions| conditions.has_any_key(&["pattern", "removes", "create", "branch"]))
        });
        let mut tier2_names = HashMap::<_, Vec<_>>::new();
        for entry in policy.tier2.decode_all() {
            tier2_names.entry(project.path(&entry.source)).or_default().push(entry.name);
        }
        let (received, changes) = (HashSet::new(), ChangeCollector::new(max_examples));
        Self {
            project,
            policy,
            guard_content: guard_content.join("\n"),
            state_dependent_rules,
            tier2_names,
            received,
            changes,
        }
    }

    /// Adds one record of the decision log.
    pub fn add_record(&mut self, record: Record) {
        let receipts = record.loaded.keys().filter_map(|key| key.strip_prefix("tier2."));
        let receipts: Vec<_> =
            receipts.map(|name| hash_receipt(&record.session, record.subagent.as_ref(), name)).collect();
        if record.event == "pre_tool" {
            let (outcome, violated_rules) =
                (CallOutcome::from_record(&record), record.iter_violated_rules().map(String::from).collect());
            let Record { session, subagent, time, root, cwd, tool, actions, rules: fired_rules, .. } = record;
            let call = ToolCall { name: tool, actions, ..ToolCall::default() };
            self.add_call(RecordedCall {
                session,
                subagent,
                time,
                root,
                cwd,
                call,
                outcome,
                fired_rules,
                violated_rules,
                is_from_log: true,
            });
        }
        self.received.extend(receipts);
    }

    /// Adds a call that harness never evaluated, from a session that started in the directory `root`.
    pub fn add_event(&mut self, event: Event, time: Timestamp, root: &str) {
        let Event { session_id: session, subagent, cwd, kind: EventKind::PreTool { call }, .. } = event else { return };
        let (root, cwd, outcome) = (root.into(), cwd.unwrap_or_default(), CallOutcome::Pass);
        let (fired_rules, violated_rules) = (Vec::new(), Vec::new());
        self.add_call(RecordedCall {
            session,
            subagent,
            time,
            root,
            cwd,
            call,
            outcome,
            fired_rules,
            violated_rules,
            is_from_log: false,
        });
    }

    /// Returns the verdicts that would change.
    pub fn into_result(self) -> Replayed {
        self.changes.into_result()
    }

    fn add_call(&mut self, mut recorded: RecordedCall) {
        relocate::relocate_call(self.project.root, &mut recorded);
        let decision = self.evaluate_call(&recorded);
        self.changes.add_call(self.project, &recorded, decision);
    }

    /// Returns the decision under the policy, or `None` if `recorded` has too little data to determine it.
    fn evaluate_call(&mut self, recorded: &RecordedCall) -> Option<ReplayDecision> {
        let is_external_rule = |rule: &String| rule.starts_with("gate.") || rule == "harness.error";
        let commands = || recorded.call.actions.iter().filter_map(get_shell_command).filter(|_| recorded.is_from_log);
        let is_truncated = commands().any(|command| command.chars().nth(Record::MAX_COMMAND_CHARS).is_some())
            || (recorded.is_from_log && recorded.call.actions.len() >= Record::MAX_ACTIONS);
        if is_truncated || recorded.violated_rules.iter().any(is_external_rule) {
            return None;
        }
        let cwd = self.project.path(&recorded.cwd);
        let mut effects = effects::analyze_tool_call(self.project, &cwd, &recorded.call);
        // Do not compare with the file's current content, which this call may have written.
        effects.accesses.iter_mut().for_each(|access| _ = access.replaced_text.get_or_insert_default());
        let guard_decision = self.evaluate_guards(recorded, &effects);
        let is_redacted = commands().any(|command| command.contains(redact::REDACTION_MARKER));
        let omits_written_text = is_redacted
            || (recorded.is_from_log
                && recorded.call.actions.iter().any(|action| matches!(action, Action::Write { .. })));
        let caller = (recorded.call.name.as_str(), recorded.subagent.as_ref().map(|subagent| subagent.kind.as_str()));
        if guards::needs_unrecorded_state(
            &self.state_dependent_rules,
            self.project,
            caller,
            &effects,
            omits_written_text,
        ) {
            return None;
        }
        if omits_written_text && !self.guard_content.is_empty() {
            let mut worst_case = effects.clone();
            worst_case.accesses.iter_mut().for_each(|access| access.text = self.guard_content.clone().into());
            (self.evaluate_guards(recorded, &worst_case).0 == guard_decision.0).then_some(())?;
        }
        let decision = match guard_decision {
            (CallOutcome::Deny, _) => guard_decision,
            _ => Some(self.evaluate_gates(recorded, &cwd, &effects)?)
                .filter(|blocking_rules| !blocking_rules.is_empty())
                .map_or(guard_decision, |blocking_rules| (CallOutcome::Hold, blocking_rules)),
        };
        let may_be_due_to_redaction = decision.0 < recorded.outcome || effects.syntax_error.is_some();
        (!(may_be_due_to_redaction && is_redacted)).then_some(decision)
    }

    fn evaluate_guards(&self, recorded: &RecordedCall, effects: &Effects) -> ReplayDecision {
        let agent = recorded.subagent.as_ref().map(|subagent| subagent.kind.as_str());
        let mut violations = guards::evaluate_call(self.policy, self.project, &recorded.call, agent, effects);
        violations.retain(|violation| violation.overridden_by.is_none());
        let strictest = violations.iter().map(|violation| violation.action).max();
        let rules: Vec<_> = violations
            .into_iter()
            .filter(|violation| Some(violation.action) == strictest)
            .map(|violation| violation.rule)
            .collect();
        let outcome = match strictest {
            Some(GuardAction::Deny) => CallOutcome::Deny,
            Some(GuardAction::Ask) => CallOutcome::Ask,
            // A warning is logged as a pass, so a warning that also fired originally is not a change.
            Some(GuardAction::Warn)
                if recorded.outcome > CallOutcome::Pass
                    || rules.iter().any(|rule| !recorded.fired_rules.contains(rule)) =>
            {
                CallOutcome::Warn
            }
            _ => CallOutcome::Pass,
        };
        (outcome, rules)
    }

    /// Returns the rule files for which the call would be blocked, assuming that the agent reads each one on request.
    fn evaluate_gates(&mut self, recorded: &RecordedCall, cwd: &str, effects: &Effects) -> Option<Vec<String>> {
        let (project, config) = (self.project, &self.policy.config);
        let receipt = |name: &str| hash_receipt(&recorded.session, recorded.subagent.as_ref(), name);
        let is_read = matches!(recorded.call.actions.as_slice(), [Action::Read { .. }]);
        let paths = effects::targets::list_resolved_paths(project, effects);
        if is_read || effects.is_print_only() {
            let read_entries = paths.iter().filter_map(|path| self.tier2_names.get(path)).flatten();
            self.received.extend(read_entries.map(|name| receipt(name)));
        }
        if is_read || effects.is_commit_only() {
            return Some(Vec::new());
        }
        let is_gated =
            |name: &str| config.gates.block_until_tier1 && config.tiers.tier1.iter().any(|entry| entry.name == name);
        let still_applies = |rule: &&String| match rule.split_once('.') {
            Some(("tier1", name)) => is_gated(name),
            Some(("tiers", _)) => config.gates.block_until_tier1 || !self.tier2_names.is_empty(),
            _ => false,
        };
        let mut blocking_rules: Vec<_> = recorded.violated_rules.iter().filter(still_applies).cloned().collect();
        if self.tier2_names.is_empty() {
            return Some(blocking_rules);
        }
        let gates = &config.gates;
        let scanned = gates.tier2_keyword_scan.then(|| tiers::extract_scan_text(project, gates, cwd, &recorded.call));
        let paths: Vec<_> = paths.iter().map(|path| project.relative_path(path)).collect();
        for entry in tiers::find_triggered_entries(project, &self.policy.tier2, &scanned.unwrap_or_default(), &paths) {
            let key = format!("tier2.{}", entry.name);
            if self.received.insert(receipt(&entry.name)) || recorded.violated_rules.contains(&key) {
                blocking_rules.push(key);
            }
        }
        // The trigger may have been in an argument that the log omits, such as a call's description.
        let exists =
            |rule: &String| self.tier2_names.values().flatten().any(|name| rule.strip_prefix("tier2.") == Some(name));
        (!(blocking_rules.is_empty() && gates.tier2_keyword_scan && recorded.violated_rules.iter().any(exists)))
            .then_some(blocking_rules)
    }
}

fn hash_receipt(session: &str, subagent: Option<&Subagent>, entry: &str) -> u64 {
    xxh3_64([session, subagent.map_or("", |subagent| &subagent.id), entry].join("\0").as_bytes())
}

fn get_shell_command(action: &Action) -> Option<&String> {
    match action {
        Action::Shell { command, .. } => Some(command),
        _ => None,
    }
}

impl CallOutcome {
    /// Returns the outcome of `record`. Any approval request is `Ask`, regardless of how the agent presented it.
    pub(super) fn from_record(record: &Record) -> Self {
        match record.decision {
            _ if record.rules.iter().any(|rule| rule.starts_with("approval.")) => Self::Ask,
            Decision::Deny if record.iter_violated_rules().any(is_tier_gate_rule) => Self::Hold,
            Decision::Deny => Self::Deny,
            Decision::Ask => Self::Ask,
            Decision::Pass | Decision::BlockStop => Self::Pass,
        }
    }
}

/// Whether `rule` blocks calls until a rule file is read.
pub(super) fn is_tier_gate_rule(rule: &str) -> bool {
    matches!(rule.split_once('.'), Some(("tier1" | "tier2" | "tiers", _)))
}

/// Summarizes a call in one line: `tool` and its command or path, with secrets redacted.
pub(super) fn summarize_call(root: &str, tool: &str, actions: &[Action]) -> String {
    const MAX_SUMMARY_CHARS: usize = 200;
    let target = actions.first().map_or("", |action| match action {
        Action::Shell { command, .. } => command,
        file => path::strip_directory_prefix(root, file.command_or_path())
            .filter(|_| !root.is_empty())
            .unwrap_or(file.command_or_path()),
    });
    let target = redact::redact_secrets(target);
    crate::util::text::truncate_with_ellipsis(
        &crate::util::text::collapse_whitespace(&format!("{tool} {target}")),
        MAX_SUMMARY_CHARS,
    )
    .into_owned()
}
