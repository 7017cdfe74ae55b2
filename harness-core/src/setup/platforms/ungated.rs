//! Aider, Windsurf and unknown agents, which only get the rules through their instruction files.

use serde_json::{Value, json};

use super::Platform;
use crate::config::Config;
use crate::enforcement::stop::expansion::CommandTemplate;
use crate::error::Result;
use crate::formats::yaml;
use crate::setup::parts::SetupContext;
use crate::setup::plan::Plan;
use crate::util::file_names::LAUNCHER;

const AIDER_CONFIG: &str = ".aider.conf.yml";
const AIDER_BLOCK: &str = "aider";
const AIDER_INDEX: &str = ".harness/rules-index.md";

pub(super) static AIDER: Platform = Platform {
    name: "aider",
    title: "Aider",
    marker_paths: &[AIDER_CONFIG, ".aider.chat.history.md", ".aiderignore"],
    instructions: &[],
    hooks: None,
    plugin: None,
    plan_extra: Some(plan_aider),
};

pub(super) static WINDSURF: Platform = Platform {
    name: "windsurf",
    title: "Windsurf",
    marker_paths: &[".windsurf", ".windsurfrules"],
    instructions: &[],
    hooks: None,
    plugin: None,
    plan_extra: Some(|plan, context| {
        let rules = format!("---\ntrigger: always_on\n---\n\n{}", render_rule_index(&context.config));
        plan.generate_file(".windsurf/rules/harness.md", &rules).map(drop)
    }),
};

pub(super) static CUSTOM: Platform = Platform {
    name: "custom",
    title: "another agent",
    marker_paths: &[],
    instructions: &["AGENT.md"],
    hooks: None,
    plugin: None,
    plan_extra: Some(|plan, context| {
        plan.add_note("to gate your own agent, have it send its events to `harness hook custom`");
        plan.set_block("AGENT.md", "rules", &render_rule_index(&context.config))
    }),
};

fn iter_tier1_sources(config: &Config) -> impl Iterator<Item = &str> {
    config.tiers.tier1.iter().filter(|entry| entry.is_static()).map(|entry| entry.source.as_str())
}

/// Renders a list of the rule files. It references them by path, so it stays correct when their content changes.
fn render_rule_index(config: &Config) -> String {
    let mut lines =
        vec!["# Project rules\n\nRead each of these files whole when it applies, and keep to it.\n".to_owned()];
    lines.extend(iter_tier1_sources(config).map(|source| format!("- `{source}`: always, before any work")));
    lines.extend(config.tiers.tier2.iter().map(|entry| {
        let subjects = entry.triggers.iter().cloned().chain(entry.paths.iter().map(|glob| glob.as_str().to_owned()));
        format!("- `{}`: before work on {}", entry.source, subjects.collect::<Vec<_>>().join(", "))
    }));
    lines.join("\n") + "\n"
}

fn plan_aider(plan: &mut Plan<'_>, SetupContext { config, .. }: &SetupContext) -> Result<()> {
    plan.generate_file(AIDER_INDEX, &render_rule_index(config))?;
    // Only findings (exit code 1) fail the lint; the model cannot fix a missing executable. Aider appends a file name.
    let lint = format!(r#"sh -c 'sh {LAUNCHER} verify --scope commit -- "$@"; [ $? != 1 ]' harness"#);
    let expand_command = |command: &str| CommandTemplate::parse(command).expand_without_session(plan.project);
    let proofs: Vec<_> = config
        .stop
        .proof
        .iter()
        .filter(|proof| proof.runs_command())
        .map(|proof| format!("({})", expand_command(proof.command.trim())))
        .collect();
    let mut required_settings = vec![
        ("read", json!(Vec::from_iter(iter_tier1_sources(config).chain([AIDER_INDEX])))),
        ("lint-cmd", json!(lint)),
    ];
    if !proofs.is_empty() {
        required_settings.extend([("test-cmd", json!(proofs.join(" && "))), ("auto-test", json!(true))]);
    }
    // A key that appears twice would silently replace the user's.
    let user_settings = plan.get_original_text(AIDER_CONFIG)?.unwrap_or_default();
    let user_settings: Value = yaml::parse(AIDER_CONFIG, &user_settings)?.value;
    let mut lines = Vec::new();
    for (key, value) in required_settings {
        match user_settings.get(key) {
            None => lines.push(format!("{key}: {value}")),
            Some(_) if key == "auto-test" => {}
            Some(_) => plan.add_note(format!("{AIDER_CONFIG} has its own `{key}`; merge {value} into it")),
        }
    }
    plan.set_block(AIDER_CONFIG, AIDER_BLOCK, &lines.join("\n"))
}
