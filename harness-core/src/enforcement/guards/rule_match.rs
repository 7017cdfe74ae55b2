//! A match of a guard rule, and its message.

use super::{GuardContext, explain, packs};
use crate::config::guards::{GuardAction, GuardRule};
use crate::effects;
use crate::effects::targets::AccessTarget;
use crate::util::text;

/// The maximum length of a command or path quoted in a message.
const MAX_SUBJECT_CHARS: usize = 160;

pub(super) struct RuleMatch<'a> {
    pub source: RuleSource<'a>,
    pub subject: MatchSubject<'a>,
    /// A sentence on what is at risk.
    pub detail: Option<String>,
}

/// The rule that matched.
#[derive(Clone, Copy)]
pub(super) enum RuleSource<'a> {
    Pack(&'static packs::PackRule),
    Project(&'a GuardRule),
}

/// What a rule matched. An `allow` rule overrides a violation only if it matches the same subject.
#[derive(Clone, Copy)]
pub(super) enum MatchSubject<'a> {
    /// The call as a whole.
    Call,
    /// The command at this index in `Effects::commands`.
    Command(usize),
    /// A target, and the one of its paths that matched.
    Path(&'a AccessTarget<'a>, &'a str),
}

impl<'a> RuleSource<'a> {
    pub(crate) fn name(self) -> &'a str {
        match self {
            Self::Pack(rule) => rule.name,
            Self::Project(rule) => &rule.name,
        }
    }

    pub(crate) fn action(self) -> GuardAction {
        match self {
            Self::Pack(rule) => rule.action,
            Self::Project(rule) => rule.action,
        }
    }

    /// Whether `word` occurs in one of the rule's command patterns.
    pub(crate) fn has_pattern_word(self, word: &str) -> bool {
        let contains_word = |command: &str| command.split([' ', '|']).any(|part| part == word);
        match self {
            Self::Pack(rule) => rule.commands.iter().any(|command| contains_word(command)),
            Self::Project(rule) => rule.command.iter().any(|command| contains_word(command)),
        }
    }
}

impl RuleMatch<'_> {
    pub(crate) fn format_reason(&self, context: GuardContext) -> String {
        let quoted = |text: &str| {
            format!(
                "`{}`",
                text::truncate_with_ellipsis(
                    &text::collapse_whitespace(&effects::display_word(text)),
                    MAX_SUBJECT_CHARS
                )
            )
        };
        let subject = match self.subject {
            MatchSubject::Call => format!("The tool {}", quoted(context.tool)),
            MatchSubject::Command(index) => {
                quoted(&context.effects.commands.get(index).map(ToString::to_string).unwrap_or_default())
            }
            MatchSubject::Path(target, name) => {
                format!("{} {}", target.operation_label(), quoted(explain::display_path(context.project, name)))
            }
        };
        let message = match self.source {
            RuleSource::Pack(rule) => {
                let detail = self.detail.as_ref().map_or_default(|detail| format!(" {detail}"));
                format!("{subject} {}.{detail} {}", rule.risk, rule.alternative)
            }
            RuleSource::Project(rule) => {
                let restriction = match rule.action {
                    GuardAction::Deny => "is not allowed",
                    GuardAction::Ask => "needs a person's approval",
                    GuardAction::Warn | GuardAction::Allow => "requires caution",
                };
                format!("{subject} {restriction} in this project. {}", rule.reason)
            }
        };
        format!("{} (rule {})", message.trim_end(), self.source.name())
    }
}
