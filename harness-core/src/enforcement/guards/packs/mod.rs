//! The built-in packs. Each is a table of rules, plus code for the conditions that a table cannot express.

mod database;
mod disks;
mod filesystem;
mod git;
mod harness;
mod infrastructure;
mod message_substitution;
mod processes;
mod program_filter;
pub(super) mod secret_output;
mod secrets;
mod sql;
pub(super) mod uncommitted_work;

use program_filter::ProgramFilter;

use super::{GuardContext, MatchSubject, RuleMatch, RuleSource};
use crate::config::guards::{GuardAction, Pack};
use crate::effects::{CommandOptions, Invocation};

/// A built-in rule.
pub(super) struct PackRule {
    pub name: &'static str,
    pub action: GuardAction,
    /// The risk, as the predicate of a sentence whose subject is the command or path.
    pub risk: &'static str,
    /// A safe alternative.
    pub alternative: &'static str,
    /// Command patterns: a program, its leading operands, and flags that may appear anywhere. `a|b` matches either
    /// word, a final `*` matches the rest of an operand, `...` skips any operands, and `!a` requires that the flag or
    /// operand `a` is absent.
    pub commands: &'static [&'static str],
}

/// Callback for each match of a pack rule.
type MatchCallback<'f, 'a> = &'f mut dyn FnMut(&'static PackRule, MatchSubject<'a>);

pub(super) fn evaluate_pack<'a>(pack: Pack, context: GuardContext<'a>, matches: &mut Vec<RuleMatch<'a>>) {
    let on_match = &mut |rule: &'static PackRule, subject| {
        matches.push(RuleMatch { subject, source: RuleSource::Pack(rule), detail: None })
    };
    match pack {
        Pack::Git => git::evaluate_rules(context, on_match),
        Pack::Filesystem => filesystem::evaluate_rules(context, on_match),
        Pack::Secrets => {
            secrets::evaluate_rules(context, on_match);
            secret_output::evaluate_rules(context, on_match);
        }
        Pack::Database => database::evaluate_rules(context, on_match),
        Pack::Infrastructure => infrastructure::evaluate_rules(context, on_match),
        Pack::Harness => harness::evaluate_rules(context, on_match),
    }
}

/// Reports each of `rules` for the commands that match it. For each command whose program the rule lists,
/// `refine_match` receives whether a pattern matched and makes the final decision.
fn evaluate_commands<'a>(
    context: GuardContext<'a>,
    rules: &[&'static PackRule],
    on_match: MatchCallback<'_, 'a>,
    refine_match: impl Fn(&PackRule, &Invocation, &CommandOptions, bool) -> bool,
) {
    for (index, invocation) in context.effects.commands.iter().enumerate() {
        let options = std::cell::LazyCell::new(|| invocation.parse_options());
        for rule in rules {
            let mut argument_patterns =
                rule.commands.iter().filter_map(|command| command.strip_prefix(&invocation.program));
            let mut program_matches = false;
            let pattern_matches = argument_patterns.any(|pattern| {
                let same_program = pattern.is_empty() || pattern.starts_with(' ');
                program_matches |= same_program;
                same_program && matches_pattern(pattern, &options)
            });
            if program_matches
                && !options.has_flag(&["--help"])
                && refine_match(rule, invocation, &options, pattern_matches)
            {
                on_match(rule, MatchSubject::Command(index));
            }
        }
    }
}

fn matches_pattern(pattern: &str, options: &CommandOptions) -> bool {
    let mut operands = options.operands_with_ambiguity();
    let mut skips_operands = false;
    pattern.split_ascii_whitespace().all(|token| {
        let mut choices = token.strip_prefix('!').unwrap_or(token).split(['|']);
        match token.as_bytes() {
            b"..." => {
                skips_operands = true;
                true
            }
            [b'!', b'-', ..] => !choices.any(|flag| options.has_flag_or_prefix(&[flag])),
            [b'!', ..] => !choices.any(|word| options.operands.iter().any(|operand| operand.text == word)),
            [b'-', ..] => choices.any(|flag| match flag.split_once('=') {
                Some((flag, value)) => options.flag_value(&[flag]) == Some(value),
                None => options.has_flag_or_prefix(&[flag]),
            }),
            _ => {
                let is_choice = |operand: &str| {
                    choices.clone().any(|word| match word.strip_suffix('*') {
                        Some(prefix) => operand.starts_with(prefix),
                        None => word.eq_ignore_ascii_case(operand),
                    })
                };
                let candidate =
                    operands.find(|(operand, maybe_value)| is_choice(operand) || !(skips_operands || *maybe_value));
                candidate.is_some_and(|(operand, _)| is_choice(operand))
            }
        }
    })
}
