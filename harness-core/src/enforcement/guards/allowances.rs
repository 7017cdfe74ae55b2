//! Decides which violations an `allow` rule overrides.

use super::call_conditions::{CallEvaluator, ParsedRule, get_command_index};
use super::command_pattern::{command_matches, word_matches};
use super::file_conditions::Role;
use super::packs::{self, uncommitted_work};
use super::{GuardContext, MatchSubject, RuleMatch, RuleSource};
use crate::config::guards::{GuardRule, Pack, normalize_command, parse_commands};
use crate::effects::{self, Invocation, ShellValue, targets};
use crate::model::event::ToolCall;

/// The most words that a subcommand has, as in `gh pr view`.
const MAX_SUBCOMMAND_WORDS: usize = 2;

/// Whether the `allow` rule `rule` covers the whole subject of `rule_match`. It overrides a rule of `packs` only if
/// it names the path or the arguments that the built-in rule matched.
pub(super) fn overrides_match(
    evaluator: CallEvaluator,
    rule: &GuardRule,
    packs: &[Pack],
    rule_match: &RuleMatch,
) -> bool {
    let (context, parsed) = (evaluator.context, ParsedRule::new(rule));
    let is_project_rule = matches!(rule_match.source, RuleSource::Project(_));
    if !evaluator.matches_rule(&parsed, rule_match.subject) {
        return false;
    }
    let conditions = parsed.own.conditions;
    if conditions.has_path_condition()
        || (is_project_rule && (conditions.has_file_condition() || rule.command.is_empty()))
    {
        return true;
    }
    let Some(invocation) = get_command_index(rule_match.subject).and_then(|index| context.effects.commands.get(index))
    else {
        return false;
    };
    let covers_invocation = |pattern: Invocation| {
        command_matches(context.project, &pattern, invocation, Role::Allowance)
            && covers_operands(context, &pattern, invocation, rule_match)
    };
    rule.command.iter().any(|source| {
        parse_commands(std::slice::from_ref(source)).any(covers_invocation)
            && (is_project_rule || triggers_pack_rule(context, packs, source, invocation, rule_match))
    })
}

/// `git push -f` allows any force push and `npm view` any package, but `git push -f origin scratch` allows only that
/// branch.
fn covers_operands(
    context: GuardContext,
    pattern: &Invocation,
    invocation: &Invocation,
    rule_match: &RuleMatch,
) -> bool {
    let (expected, actual) = (pattern.parse_options(), invocation.parse_options());
    let is_in_pattern =
        |word: &&ShellValue| expected.operands.iter().any(|operand| word_matches(&operand.text, &word.text));
    let is_subcommand_word = |word: &&ShellValue| {
        let path = invocation.cwd.join(&word.text);
        word.text.chars().all(|character| character.is_ascii_lowercase() || matches!(character, '-' | ':'))
            && !context.effects.accesses.iter().any(|access| access.path == path)
    };
    let names_subcommand = matches!(rule_match.source, RuleSource::Project(_))
        && expected.operands.len() <= MAX_SUBCOMMAND_WORDS
        && expected.iter_flags().next().is_none()
        && expected.operands.iter().all(is_subcommand_word);
    let is_general = matches!(rule_match.subject, MatchSubject::Command(_))
        && (names_subcommand || expected.operands.iter().all(|word| rule_match.source.has_pattern_word(&word.text)));
    is_general || actual.operands.iter().all(is_in_pattern)
}

/// Whether the command pattern `source`, evaluated as a command by itself, violates the built-in rule of `rule_match`.
fn triggers_pack_rule(
    context: GuardContext,
    packs: &[Pack],
    source: &str,
    invocation: &Invocation,
    rule_match: &RuleMatch,
) -> bool {
    let call = ToolCall::shell(normalize_command(source));
    let effects = effects::analyze_tool_call(context.project, &invocation.cwd, &call);
    let targets = targets::resolve_targets(context.project, &effects);
    let mut matches = Vec::new();
    for pack in packs {
        packs::evaluate_pack(*pack, GuardContext { effects: &effects, targets: &targets, ..context }, &mut matches);
    }
    let name = rule_match.source.name();
    let is_same_rule = matches.iter().any(|found| found.source.name() == name);
    match rule_match.subject {
        // A redirection may name another file than the pattern does.
        MatchSubject::Path(_, path) => {
            let mut paths = targets.iter().flat_map(|target| target.candidate_paths());
            (is_same_rule || uncommitted_work::is_state_dependent(name))
                && paths.any(|pattern| word_matches(pattern, path))
        }
        // These rules match by the state of the working tree or by the agent, which the pattern's own words cannot show.
        _ => is_same_rule || name == "git.uncommitted-work" || name == packs::secret_output::UNREDACTED_OUTPUT.name,
    }
}
