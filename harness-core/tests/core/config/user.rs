//! Merging the user config with the project config.

use harness_core::internal::config::user::UserConfig;

#[test]
fn entry_lists_are_concatenated_and_project_values_take_precedence() {
    let user_config = "checks: [{name: a, command: mine}]\nstop: {max_retries: 2, require_transcript: yes}\n\
        gates: {prompt_health_warnings: [1]}\ntiers: {tier1: [{name: g, type: generated, source: date}, {name: h, source: ~/h.md}]}";
    let project_config =
        "checks: [{name: b, command: theirs}]\nstop: {max_retries: 8}\ngates: {prompt_health_warnings: []}\ntiers:\n";
    let config = UserConfig::parse("/home/dev", user_config).unwrap().merge_under(project_config).unwrap().value;
    assert_eq!(config.checks.iter().map(|check| &*check.command).collect::<Vec<_>>(), ["theirs", "mine"]);
    assert_eq!((config.stop.max_retries, config.stop.require_transcript), (Some(8), true));
    assert!(config.gates.prompt_health_warnings.is_empty());
    assert_eq!(config.tiers.tier1.iter().map(|entry| &*entry.source).collect::<Vec<_>>(), ["date", "/home/dev/h.md"]);
}

#[test]
fn project_only_section_is_reported_with_line_number() {
    let text = "edits: {}\nmirror: {}\nlifecycle:\n  on_start: [make]\n  memory: notes.md";
    let parsed = UserConfig::parse("/home/dev", text).unwrap().merge_under("").unwrap();
    assert!(parsed.value.mirror.is_none() && parsed.value.lifecycle.memory.is_none());
    assert!(parsed.warnings[0].to_string().starts_with("/home/dev/.config/harness/startup-config.yaml:2: `mirror`"));
    assert!(parsed.warnings[1].to_string().contains(":5: `lifecycle.memory` has no effect"));
}

#[test]
fn session_commands_of_both_configs_apply() {
    let user_config = "lifecycle: {on_start: [pull, {name: cache, command: mine}], on_end: [push]}";
    let project_config = "lifecycle: {on_start: [install, {name: cache, command: theirs}], on_end: []}";
    let config = UserConfig::parse("/home/dev", user_config).unwrap().merge_under(project_config).unwrap().value;
    let commands = config.lifecycle.on_start.iter().chain(&config.lifecycle.on_end);
    assert_eq!(
        commands.map(|command| command.command_line()).collect::<Vec<_>>(),
        ["install", "theirs", "pull", "push"]
    );
}
