//! The result of handling an event.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What the agent may do, ordered from least to most strict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// No rule was violated; the agent's own permission rules still apply.
    #[default]
    Pass,
    /// A person must approve the call.
    Ask,
    /// The call must not run.
    Deny,
    /// The agent must keep working.
    BlockStop,
}

impl Decision {
    /// Returns the name used in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Ask => "ask",
            Self::Deny => "deny",
            Self::BlockStop => "block_stop",
        }
    }
}

/// A decision with its reasons.
///
/// ```
/// use harness_core::verdict::{Decision, Verdict};
/// let mut verdict = Verdict::default();
/// verdict.add_violation(Decision::Deny, "pnpm-only", "This project uses pnpm.");
/// verdict.add_violation(Decision::Ask, "payroll", "Personal data.");
/// assert_eq!(verdict.decision, Decision::Deny);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Verdict {
    /// The strictest decision of any rule.
    pub decision: Decision,
    /// Why the decision is not a pass.
    pub reason: String,
    /// Additional context for the model.
    pub context: String,
    /// Text for the user.
    pub notice: String,
    /// The rules that fired, such as `git.force-push` or `tier2.schema`.
    pub rules: Vec<String>,
    /// The tool's result with its secrets redacted, which the model must receive instead. It has the shape of the
    /// event's `result.response`, or else is a string that replaces `result.output`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<serde_json::Value>,
    /// Details for the decision log only.
    #[serde(skip)]
    pub trace: Trace,
}

/// The details of a verdict that the decision log records.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trace {
    /// The rules that were violated: a subset of those that fired.
    pub violated_rules: Vec<String>,
    /// Each rule file that the model received, with its character count.
    pub loaded_rules: Vec<(String, usize)>,
    /// How many of those characters were inlined in the verdict's text.
    pub inlined_chars: usize,
}

impl Verdict {
    /// Records a violation of `rule`. Keeps the stricter decision and appends `reason`.
    pub fn add_violation(&mut self, decision: Decision, rule: impl Into<String>, reason: impl AsRef<str>) {
        self.decision = self.decision.max(decision);
        let rule = rule.into();
        if !self.trace.violated_rules.contains(&rule) {
            self.trace.violated_rules.push(rule.clone());
        }
        self.record_fired_rule(rule);
        append_paragraph(&mut self.reason, reason.as_ref());
    }

    /// Records that a rule fired.
    pub fn record_fired_rule(&mut self, rule: impl Into<String>) {
        let rule = rule.into();
        if !self.rules.contains(&rule) {
            self.rules.push(rule);
        }
    }

    /// Records that the model has read a rule file.
    pub fn record_loaded_rule(&mut self, rule: &str, content: &str) {
        self.record_fired_rule(rule);
        self.trace.loaded_rules.push((rule.into(), content.chars().count()));
    }

    /// Records that this verdict's text includes `content`, which is all or part of a rule file.
    pub fn record_inlined_rule(&mut self, rule: &str, content: &str) {
        self.record_loaded_rule(rule, content);
        self.trace.inlined_chars += content.chars().count();
    }

    /// Appends a paragraph to `context`, for the model.
    pub fn add_context(&mut self, text: impl AsRef<str>) {
        append_paragraph(&mut self.context, text.as_ref());
    }

    /// Appends a paragraph to `notice`, for the user.
    pub fn add_notice(&mut self, text: impl AsRef<str>) {
        append_paragraph(&mut self.notice, text.as_ref());
    }

    /// Appends a paragraph to both `context` and `notice`.
    pub fn add_warning(&mut self, text: &str) {
        self.add_context(text);
        self.add_notice(text);
    }

    /// Changes a blocked stop to a pass, and moves `reason` into a notice for the user.
    pub fn unblock_stop(&mut self) {
        let reason = std::mem::take(&mut self.reason);
        self.decision = Decision::Pass;
        self.record_fired_rule("stop.released");
        self.add_notice(format!("harness: the agent has stopped, but this still fails:\n{reason}"));
    }

    /// Merges `other` into this verdict, keeping the stricter decision.
    pub fn merge(&mut self, other: Self) {
        self.decision = self.decision.max(other.decision);
        append_paragraph(&mut self.reason, &other.reason);
        self.add_context(other.context);
        self.add_notice(other.notice);
        other.rules.into_iter().for_each(|rule| self.record_fired_rule(rule));
        self.trace.violated_rules.extend(other.trace.violated_rules);
        self.trace.loaded_rules.extend(other.trace.loaded_rules);
        self.trace.inlined_chars += other.trace.inlined_chars;
    }
}

fn append_paragraph(text: &mut String, paragraph: &str) {
    let paragraph = paragraph.trim_end();
    if !text.is_empty() && !paragraph.is_empty() {
        text.push_str("\n\n");
    }
    text.push_str(paragraph);
}
