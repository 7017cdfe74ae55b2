//! Rejects guard rules that are malformed or can never fire.

use super::pattern::validate_pattern;
use super::{Conditions, GuardAction, GuardRule, normalize_command};
use crate::effects::shell::{self, Node};
use crate::error::Error;

/// An error, and the key of the rule that causes it.
type RuleError = (&'static str, Error);

fn reject(key: &'static str, message: String, help: &str) -> Result<(), RuleError> {
    Err((key, Error::config(message).with_help(help)))
}

pub(super) fn validate_rule(rule: &GuardRule) -> Result<(), RuleError> {
    let (name, conditions) = (&rule.name, rule.conditions());
    if name.trim().is_empty() {
        return reject("name", "a guard rule has an empty `name`".into(), "name it");
    }
    if !rule.has_call_condition() {
        let help = "give it `command`, `read`, `write`, `create`, `content`, `pattern`, `removes` or `tool`";
        return reject("name", format!("`{name}` has nothing to match"), help);
    }
    validate_conditions(name, conditions)?;
    if !rule.cwd.is_empty() && rule.command.is_empty() {
        return reject(
            "cwd",
            format!("`{name}` has `cwd` but no `command`"),
            "add `command`, or use `write` for paths",
        );
    }
    for exemption in rule.unless.iter().map(|exemption| exemption.conditions()) {
        validate_conditions(name, exemption).map_err(|(_, error)| ("unless", error))?;
        if exemption.list_keys().next().is_none() {
            let help = "give it a condition such as `command` or `write`, and check the spelling of its keys";
            return reject("unless", format!("`unless` in `{name}` has no condition"), help);
        }
        // `read`, `write` and `create` are alternatives, so an exemption must list each one that the rule has.
        let omits_path_key = |key| conditions.has_any_key(&[key]) && !exemption.has_any_key(&[key]);
        let omits_paths = exemption.has_path_condition() && ["read", "write", "create"].into_iter().any(omits_path_key);
        let exempts_every_write = exemption.list_keys().eq(["write"])
            && exemption.write.iter().any(|glob| glob.as_str() == "**")
            && conditions.has_file_condition()
            && conditions.read.is_empty();
        if (exemption.includes_items_of(conditions) && !omits_paths) || exempts_every_write {
            let message = format!("`{name}` can never fire: its `unless` matches whenever the rule does");
            return reject("unless", message, "make `unless` narrower than the rule");
        }
    }
    validate_scope(rule)
}

fn validate_scope(rule: &GuardRule) -> Result<(), RuleError> {
    let cause = if rule.scope.is_empty() {
        return Ok(());
    } else if rule.action == GuardAction::Allow {
        "an `allow` rule reports nothing"
    } else if rule.list_condition_sets().any(Conditions::needs_call) || !rule.branch.is_empty() {
        "a diff does not show the `command`, `cwd`, `tool`, `agents` or `branch` of a change"
    } else if !rule.applies_to_changes() {
        "a diff does not show reads"
    } else {
        return Ok(());
    };
    reject("scope", format!("`{}` cannot have a `scope`: {cause}", rule.name), "remove `scope`")
}

fn validate_conditions(name: &str, conditions: Conditions<'_>) -> Result<(), RuleError> {
    let Conditions { command, read, write, create, content, pattern, removes, branch, .. } = conditions;
    command.iter().try_for_each(|command| validate_command(name, command))?;
    for (key, values) in [("content", content), ("pattern", pattern), ("removes", removes), ("branch", branch)] {
        if values.iter().any(String::is_empty) {
            return reject(key, format!("`{name}` has an empty `{key}`"), "give the text, or remove the key");
        }
        if !values.is_empty() && !read.is_empty() && key != "branch" && conditions.has_text_condition() {
            let help = format!("`{key}` applies to the text of a write, so use `write`");
            return reject(key, format!("`{name}` has both `{key}` and `read`"), &help);
        }
    }
    for (key, sources) in [("pattern", pattern), ("removes", removes)] {
        for source in sources {
            validate_pattern(source, key == "removes")
                .or_else(|(cause, help)| reject(key, format!("`{key}` in `{name}` {cause}"), help))?;
        }
    }
    if !removes.is_empty() && !create.is_empty() && write.is_empty() {
        let message = format!("`{name}` has both `removes` and `create`, but a new file has no line to remove");
        return reject("removes", message, "use `write`");
    }
    let tools = conditions.tool.iter().map(|tool| ("tool", tool.as_str()));
    let mut names = tools.chain(conditions.agents.iter().map(|agent| ("agents", agent.as_str())));
    if let Some((key, value)) = names.find(|(_, value)| value.contains('|') || value.contains(", ")) {
        return reject(key, format!("`{value}` in `{name}` is not one name"), "for several, use a list");
    }
    let is_invalid_character = |character: char| character.is_whitespace() || "~^:\\|".contains(character);
    match branch.iter().find(|branch| branch.contains(is_invalid_character) || branch.starts_with("refs/")) {
        Some(branch) => {
            let help = "write a name such as `main` or `release/*`; for several, use a list";
            reject("branch", format!("`{branch}` in `{name}` is not a branch name"), help)
        }
        None => Ok(()),
    }
}

pub(in crate::config) fn validate_command(name: &str, command: &str) -> Result<(), RuleError> {
    let normalized = normalize_command(command);
    let has_assignment = normalized.split_whitespace().next().is_some_and(|program| program.contains('='));
    let is_simple = shell::parse(&normalized)
        .is_ok_and(|script| matches!(script.body.as_slice(), [Node::Simple(_, redirects)] if redirects.is_empty()));
    if has_assignment || !is_simple {
        let help = "write a program and its words, such as `npm install`; for several commands, use a list";
        return reject("command", format!("`{command}` in `{name}` is not one command"), help);
    }
    // A typographic dash may stand for `-` or for `--`.
    let is_flag =
        |word: &str| word.strip_prefix(['\u{2013}', '\u{2014}', '\u{2212}']).is_some_and(|rest| !rest.is_empty());
    if normalized.split_whitespace().any(is_flag) {
        return reject("command", format!("`{command}` in `{name}` has a typographic dash"), "type `-` or `--`");
    }
    Ok(())
}
