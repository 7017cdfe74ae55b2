//! The rules whose verdict depends on what a call would destroy, which the workspace predicts.

use super::PackRule;
use crate::config::guards::GuardAction::Ask;
use crate::config::guards::Pack;
use crate::enforcement::guards::{GuardContext, MatchSubject, RuleMatch, RuleSource};
use crate::report::render::escape_control_chars;
use crate::util::text;
use crate::workspace::risk::{Assessment, AtRisk, Risk};

const MAX_LISTED_ITEMS: usize = 8;

/// The rules that match a command's spelling, which is its worst case.
const STATE_DEPENDENT_RULES: [&str; 5] =
    ["git.discard-changes", "git.overwrite-files", "git.clean", "git.drop-stash", "git.delete-branch"];

static FILE_LOSS: PackRule = PackRule {
    name: "filesystem.uncommitted-work",
    action: Ask,
    risk: "destroys content that has no other copy",
    alternative: "First move, commit or stash it. To change a file, edit it, or read it and then write it whole.",
    commands: &[],
};

static GIT_LOSS: PackRule = PackRule {
    name: "git.uncommitted-work",
    action: Ask,
    risk: "destroys work that has no other copy",
    alternative: "Keep it first, with `git stash -u` for files or `git branch NEW_NAME BRANCH` for commits.",
    commands: &[],
};

pub(in crate::enforcement::guards) fn is_state_dependent(rule: &str) -> bool {
    STATE_DEPENDENT_RULES.contains(&rule)
}

fn stops_call(risk: &&Risk) -> bool {
    risk.items.iter().any(AtRisk::stops_call)
}

/// Names what stops the call, with the size of each change.
fn describe_risks<'r>(risks: impl Iterator<Item = &'r Risk> + Clone) -> String {
    let items = risks.flat_map(|risk| &risk.items).filter(|item| item.stops_call());
    let describe = |item: &AtRisk| match &item.unsaved_reason {
        Some(reason) => format!("{} ({}; no checkpoint can be taken: {reason})", item.name, item.size),
        None => format!("{} ({})", item.name, item.size),
    };
    let list = text::format_list(&items.clone().map(describe).collect::<Vec<_>>(), MAX_LISTED_ITEMS);
    let is_foreign = items.clone().all(|item| item.is_foreign);
    format!(
        "At risk{}: {}.",
        if is_foreign { ", and not this session's work" } else { "" },
        escape_control_chars(&list)
    )
}

/// Replaces the worst case by the assessment in `matches`, and adds the losses that no spelling shows.
pub(in crate::enforcement::guards) fn apply_assessment<'a>(
    context: GuardContext<'a>,
    packs: &[Pack],
    assessment: &Assessment,
    matches: &mut Vec<RuleMatch<'a>>,
) {
    let risks = assessment.risks.iter().filter(stops_call);
    let mut reported_commands = Vec::new();
    matches.retain_mut(|rule_match| match rule_match.subject {
        MatchSubject::Command(index)
            if is_state_dependent(rule_match.source.name()) && assessment.assessed_commands.contains(&index) =>
        {
            let command_risks = risks.clone().filter(|risk| risk.command_index == Some(index));
            rule_match.detail = command_risks.clone().next().map(|_| describe_risks(command_risks));
            reported_commands.push(Some(index));
            rule_match.detail.is_some()
        }
        _ => true,
    });
    let unreported_risks = risks.filter(|risk| !reported_commands.contains(&risk.command_index));
    for risk in unreported_risks.clone() {
        let target = risk.access_index.and_then(|index| context.targets.get(index));
        let (pack, rule, subject) = match (target, risk.command_index) {
            (Some(target), _) => (Pack::Filesystem, &FILE_LOSS, MatchSubject::Path(target, &target.access.path)),
            (None, Some(index)) => (Pack::Git, &GIT_LOSS, MatchSubject::Command(index)),
            (None, None) => continue,
        };
        // Only a rule's first match is reported, so the first one names every loss.
        let is_first = !matches.iter().any(|earlier| earlier.source.name() == rule.name);
        let same_rule = unreported_risks.clone().filter(|other| other.access_index.is_some() == target.is_some());
        let detail = Some(if is_first { describe_risks(same_rule) } else { describe_risks([risk].into_iter()) });
        matches.extend(packs.contains(&pack).then_some(RuleMatch { source: RuleSource::Pack(rule), subject, detail }));
    }
}
