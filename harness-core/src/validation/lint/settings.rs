//! Checks that settings files parse and contain no value that makes their agent ignore them.

use std::collections::BTreeSet;

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;

use super::diagnostics::Diagnostics;
use super::dialects::CLAUDE;
use super::document::{JsonDocument, get_field};
use super::rules::{DENY_COUNT, DENY_RULE, HOOKS_DISABLED, SETTINGS_SHAPE};
use super::tree::{AgentDirectory, LintTree};
use super::{hooks, opencode, plugins};
use crate::effects::is_word_in;
use crate::report::Finding;
use crate::util::path;

#[rustfmt::skip]
const PERMISSION_MODES: &[&str] = &[
    "default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions", "delegate",
];
const FILE_IGNORED_SUFFIX: &str = "so Claude Code ignores the whole file, with its hooks and permissions";

pub(super) fn check_settings(tree: &LintTree<'_>, diagnostics: &mut Diagnostics) {
    let mut deny_rules = BTreeSet::new();
    let mut shared_settings = None;
    for agent_dir in &tree.agent_directories {
        let is_settings = agent_dir.dialect.is_same_agent(&CLAUDE);
        for file in list_settings_files(tree, agent_dir) {
            if file.ends_with(".toml") {
                JsonDocument::open_toml(tree, &file, diagnostics, |document, root, diagnostics| {
                    hooks::check_hooks(tree, agent_dir, document, root, diagnostics)
                });
                continue;
            }
            let is_shared = is_settings && path::file_name(&file) == "settings.json";
            JsonDocument::open(tree, agent_dir.dialect, &file, diagnostics, |document, root, diagnostics| {
                hooks::check_hooks(tree, agent_dir, document, root, diagnostics);
                if is_settings {
                    let denied = check_claude_settings(tree, document, root, diagnostics);
                    deny_rules.extend(denied.into_iter().filter(|_| is_shared));
                }
            });
            shared_settings = shared_settings.or(is_shared.then_some(file));
        }
    }
    opencode::check_plugins(tree, diagnostics);
    plugins::check_plugins(tree, diagnostics);
    JsonDocument::open(tree, &CLAUDE, ".mcp.json", diagnostics, plugins::check_servers);
    if let Some(min_rule_count) = tree.config.hygiene.min_deny_rules {
        let file = shared_settings.unwrap_or_else(|| ".claude/settings.json".into());
        let message = format!(
            "{} in effect, fewer than {min_rule_count}",
            crate::util::text::format_count(deny_rules.len(), "deny rule")
        );
        diagnostics.record_check(
            &DENY_COUNT,
            (deny_rules.len() < min_rule_count).then(|| Finding::with_location(file, None, message)),
        );
    }
}

fn list_settings_files(tree: &LintTree<'_>, agent_dir: &AgentDirectory) -> Vec<String> {
    let expand = |name: &str| match name.strip_suffix("/*") {
        Some(directory) => tree
            .list_files(&agent_dir.join_path(directory), false)
            .into_iter()
            .filter(|file| file.ends_with(".json"))
            .collect(),
        None => vec![agent_dir.join_path(name)],
    };
    agent_dir.dialect.hook_schema.files.iter().copied().flat_map(expand).collect()
}

/// Checks a Claude Code settings file and returns its effective deny rules.
fn check_claude_settings(
    tree: &LintTree<'_>,
    document: &JsonDocument<'_>,
    root: &Object<'_>,
    diagnostics: &mut Diagnostics,
) -> Vec<String> {
    diagnostics.mark_checked(&[&SETTINGS_SHAPE, &HOOKS_DISABLED]);
    let mut check_field = |object: &Object<'_>, key: &str, expected: &str, predicate: &dyn Fn(&Value<'_>) -> bool| {
        if let Some(value) = get_field(object, key).filter(|value| !predicate(value)) {
            document.add_violation(
                diagnostics,
                &SETTINGS_SHAPE,
                value,
                format!("`{key}` is not {expected}, {FILE_IGNORED_SUFFIX}"),
            );
        }
    };
    let is_command = |value: &Value<'_>| {
        let text = |key| get_field(value.as_object()?, key)?.as_string_lit().map(|text| &text.value);
        text("type").is_some_and(|kind| kind == "command") && text("command").is_some()
    };
    check_field(root, "permissions", "an object", &|value| value.as_object().is_some());
    check_field(root, "env", "an object", &|value| value.as_object().is_some());
    check_field(root, "model", "a string", &|value| value.as_string_lit().is_some());
    check_field(root, "statusLine", r#"`{"type": "command", "command": …}`"#, &is_command);
    let permissions = get_field(root, "permissions").and_then(Value::as_object);
    if let Some(permissions) = permissions {
        for list in ["allow", "ask", "deny", "additionalDirectories"] {
            check_field(permissions, list, "a list", &|value| value.as_array().is_some());
        }
        let is_mode =
            |value: &Value<'_>| value.as_string_lit().is_some_and(|mode| is_word_in(&mode.value, PERMISSION_MODES));
        check_field(permissions, "defaultMode", "a permission mode", &is_mode);
    }
    if let Some(setting) =
        get_field(root, "disableAllHooks").filter(|value| value.as_boolean_lit().is_some_and(|literal| literal.value))
    {
        document.add_violation(diagnostics, &HOOKS_DISABLED, setting, "no hook runs");
    }
    let deny = permissions.and_then(|permissions| get_field(permissions, "deny")?.as_array());
    let entries = || deny.into_iter().flat_map(|deny| &deny.elements);
    let rules = || entries().map(|entry| entry.as_string_lit().map_or("", |rule| &rule.value));
    let all_rules = rules().collect();
    let mut effective_rules = Vec::new();
    for (entry, rule) in entries().zip(rules()) {
        diagnostics.mark_checked(&[&DENY_RULE]);
        match super::deny::check_deny_rule(tree, rule, &all_rules) {
            None => effective_rules.push(rule.to_owned()),
            Some(reason) => {
                let message = format!("{} denies nothing: {reason}", entry.text(document.text));
                document.add_violation(diagnostics, &DENY_RULE, entry, message);
            }
        }
    }
    effective_rules
}
