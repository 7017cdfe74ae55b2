//! Explains how the guards evaluate a command or path, without executing anything.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AtRisk, GuardedCall, Violation};
use crate::config::guards::GuardAction;
use crate::config::policy::Policy;
use crate::effects::targets::resolve_targets;
use crate::effects::{self, AccessKind, FileAccess};
use crate::error::{Error, Result};
use crate::host::project::Project;
use crate::model::event::{Action, ToolCall};
use crate::model::verdict::Decision;
use crate::report::render::escape_control_chars;
use crate::util::text;
use crate::workspace::Workspace;

/// The most items at risk that the text output lists.
const MAX_LISTED_ITEMS: usize = 30;

/// A tool call to evaluate. Paths are absolute, or relative to `cwd`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ExplainRequest {
    /// A shell command line.
    pub command: Option<String>,
    /// A path that is read.
    pub read: Option<String>,
    /// A path that is written.
    pub write: Option<String>,
    /// The text that is written.
    pub content: Option<String>,
    /// The text that `content` replaces in an edit. Without it, the whole file is written.
    pub replaces: Option<String>,
    /// The branch on which the call starts; by default the one that is checked out.
    pub branch: Option<String>,
    /// The tool's name; by default `Bash`, `Write` or `Read`.
    pub tool: Option<String>,
    /// The type of the subagent that makes the call.
    pub agent: Option<String>,
    /// The working directory, relative to the project root.
    pub cwd: Option<String>,
    /// The id of the session that makes the call. Without one, all uncommitted work is someone else's.
    pub session: Option<String>,
}

/// The effects of a tool call, and the guards' decision.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Explanation {
    /// The decision.
    pub decision: Decision,
    /// What the call runs, reads, writes and deletes.
    pub effects: Vec<Effect>,
    /// The rules that matched.
    pub rules: Vec<Violation>,
    /// What the call would destroy that has no other copy.
    #[serde(default)]
    pub at_risk: Vec<AtRisk>,
    /// The keys of the config that have no effect, such as a misspelt condition.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// One effect of a tool call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Effect {
    /// `runs`, `reads`, `loads` (uses without printing), `writes`, `deletes` or `moves`.
    pub verb: String,
    /// The command, or the path relative to the project root. `${…}` is a part that is not known.
    pub object: String,
    /// Whether everything under the path is affected too.
    pub recursive: bool,
}

/// Evaluates `request` as the hook would.
///
/// ```
/// use harness_core::guards::{ExplainRequest, explain};
/// use harness_core::{host::MemoryHost, policy::Policy, project::Project, verdict::Decision};
/// let request = ExplainRequest { command: Some("rg PORT .env".into()), ..Default::default() };
/// let explanation = explain(&Policy::default(), Project::new(&MemoryHost::default(), "/shop"), &request)?;
/// assert_eq!(explanation.decision, Decision::Deny);
/// # Ok::<(), harness_core::Error>(())
/// ```
pub fn explain(policy: &Policy, project: Project<'_>, request: &ExplainRequest) -> Result<Explanation> {
    let session_id = request.session.as_deref().unwrap_or_default();
    explain_in(policy, project, request, Some(&Workspace::new(project, &policy.config.checkpoints, session_id)))
}

/// Evaluates `request` against `workspace`, or for the worst case.
pub(super) fn explain_in(
    policy: &Policy,
    project: Project<'_>,
    request: &ExplainRequest,
    workspace: Option<&Workspace>,
) -> Result<Explanation> {
    let call = request.to_tool_call()?;
    let mut effects =
        effects::analyze_tool_call(project, &project.path(request.cwd.as_deref().unwrap_or_default()), &call);
    effects.initial_branch.clone_from(&request.branch);
    let (targets, mut at_risk) = (resolve_targets(project, &effects), Vec::new());
    let agent = request.agent.as_deref();
    let guarded_call = GuardedCall { policy, project, call: &call, agent, effects: &effects, targets: &targets };
    let mut rules = guarded_call.evaluate_with_state(Default::default(), || {
        let assessment = workspace?.assess_call(&effects, &targets);
        at_risk.extend(assessment.risks.iter().flat_map(|risk| risk.items.clone()));
        Some(assessment)
    });
    rules.extend(super::preconditions::list_violations(project, &policy.config.stop.proof, &effects));
    let command_effects = effects.commands.iter().map(|invocation| Effect {
        verb: "runs".into(),
        object: invocation.to_string(),
        recursive: false,
    });
    let effects =
        command_effects.chain(effects.accesses.iter().map(|access| describe_access(project, access))).collect();
    let warnings = policy.warnings.iter().map(ToString::to_string).collect();
    Ok(Explanation { decision: super::build_verdict(&rules).decision, effects, rules, at_risk, warnings })
}

fn describe_access(project: Project<'_>, access: &FileAccess) -> Effect {
    let verb = match access.kind {
        AccessKind::Read => "reads",
        AccessKind::Load => "loads",
        AccessKind::Write => "writes",
        AccessKind::Delete => "deletes",
        AccessKind::Move => "moves",
    };
    Effect {
        verb: verb.into(),
        object: effects::display_word(display_path(project, &access.path)),
        recursive: access.recursive,
    }
}

/// Returns `path` relative to the project root. The root itself is returned unchanged.
pub(super) fn display_path<'p>(project: Project<'_>, path: &'p str) -> &'p str {
    Some(project.relative_path(path)).filter(|relative| !relative.is_empty()).unwrap_or(path)
}

impl ExplainRequest {
    /// Sets the request from the command-line argument `subject`. A single word that contains `/` or `.` is a path to
    /// read and write; anything else is a command.
    #[must_use]
    pub fn with_subject(self, subject: Option<String>) -> Self {
        let is_path = |text: &str| {
            text.contains(['/', '.']) && !text.contains(|c: char| c.is_whitespace() || ";|&<>$`(".contains(c))
        };
        match subject {
            Some(path) if is_path(&path) => {
                Self { read: self.read.or(Some(path.clone())), write: self.write.or(Some(path)), ..self }
            }
            command => Self { command, ..self },
        }
    }

    fn to_tool_call(&self) -> Result<ToolCall> {
        if self.content.is_some() && self.write.is_none() {
            return Err(Error::input("`content` is given, but no file to write it to").with_help("add `write`"));
        }
        if self.replaces.is_some() && self.write.is_none() {
            return Err(Error::input("`replaces` is given, but no file to edit").with_help("add `write`"));
        }
        let text = self.content.clone().unwrap_or_default();
        let build_write = |path: String| ToolCall {
            actions: vec![Action::Write { path: path.clone(), text, replaces: self.replaces.clone() }],
            ..ToolCall::write(path, "")
        };
        let calls = [
            self.command.clone().map(ToolCall::shell),
            self.write.clone().map(build_write),
            self.read.clone().map(ToolCall::read),
        ];
        let name = self.tool.as_ref().or(calls.iter().flatten().next().map(|call| &call.name)).cloned();
        let actions: Vec<Action> = calls.into_iter().flatten().flat_map(|call| call.actions).collect();
        let empty_request_error = || {
            Error::input("there is no tool call to evaluate").with_help("give a `command`, `read`, `write` or `tool`")
        };
        Ok(ToolCall { name: name.ok_or_else(empty_request_error)?, actions, ..ToolCall::default() })
    }
}

impl Explanation {
    /// Returns the strictest action of the violations that are not overridden.
    pub(super) fn strictest_action(&self) -> Option<GuardAction> {
        self.rules.iter().filter(|violation| violation.overridden_by.is_none()).map(|violation| violation.action).max()
    }
}

/// Returns the name of the outcome for `action`, as written in config files.
pub(super) fn outcome_name(action: Option<GuardAction>) -> &'static str {
    match action {
        None | Some(GuardAction::Allow) => "pass",
        Some(GuardAction::Warn) => "warn",
        Some(GuardAction::Ask) => "ask",
        Some(GuardAction::Deny) => "deny",
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Effects{}", if self.effects.is_empty() { ": none" } else { "" })?;
        for Effect { verb, object, recursive } in &self.effects {
            let object = escape_control_chars(&text::collapse_whitespace(object));
            writeln!(out, "  {verb:<8}{object}{}", if *recursive { " (recursively)" } else { "" })?;
        }
        if !self.at_risk.is_empty() {
            writeln!(out, "At risk")?;
        }
        for item in self.at_risk.iter().take(MAX_LISTED_ITEMS) {
            let owner = if item.is_foreign { "foreign" } else { "own" };
            writeln!(out, "  {owner:<8}{} ({})", escape_control_chars(&item.name), item.size)?;
        }
        if let Some(count @ 1..) = self.at_risk.len().checked_sub(MAX_LISTED_ITEMS) {
            writeln!(out, "  and {count} more")?;
        }
        writeln!(out, "Rules{}", if self.rules.is_empty() { ": none fired" } else { "" })?;
        for Violation { rule, action, reason, overridden_by: lifted_by } in &self.rules {
            match lifted_by {
                Some(exception) => writeln!(out, "  {:<8}{rule}, by the exception {exception}", "lifted")?,
                None => {
                    let reason =
                        escape_control_chars(reason.strip_suffix(&format!(" (rule {rule})")).unwrap_or(reason));
                    writeln!(out, "  {:<8}{rule}\n{:10}{reason}", outcome_name(Some(*action)), "")?;
                }
            }
        }
        self.warnings.iter().try_for_each(|warning| writeln!(out, "Warning: {}", escape_control_chars(warning)))?;
        writeln!(out, "Verdict: {}", outcome_name(self.strictest_action()))
    }
}
