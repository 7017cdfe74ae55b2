//! The files that a project starts with: its config, rules, audit checks and instructions.

mod config;
mod documented_commands;
mod formatters;
mod package_scripts;
mod proofs;
mod selective_commands;
pub(super) mod store;
mod toolchains;
mod workspace_filters;

pub use proofs::detect_proofs;

use super::init::{SetupChoices, parse_planned_config};
use super::parts::SetupContext;
use super::plan::Plan;
use super::platforms::Platform;
use crate::config::Config;
use crate::config::location::get_config_name;
use crate::config::mirror::Mirror;
use crate::config::policy_files::AUDIT_FILES;
use crate::continuity::mirror;
use crate::error::Result;
use crate::host::git::Git;
use crate::host::project::Project;

pub(super) const INSTRUCTIONS_BLOCK: &str = "instructions";

const CORE_RULES: &str = "rules/core-rules.md";
const AH_RULES: &str = "rules/anti-hallucination-rules.md";
const RELEASE_RULES: &str = "rules/release.md";
const RULE_FILES: [(&str, &str); 3] = [
    (CORE_RULES, include_str!("../templates/core-rules.md")),
    (AH_RULES, include_str!("../templates/anti-hallucination-rules.md")),
    (RELEASE_RULES, include_str!("../templates/release.md")),
];

pub(super) fn plan_config(plan: &mut Plan<'_>, choices: &SetupChoices) -> Result<()> {
    let name = get_config_name(plan.project);
    if !plan.generate_file(&name, &config::render_config(plan.project, choices))? && choices.level.is_some() {
        plan.add_note(format!("{name} is user-owned, so the level only selects which hooks are registered"));
    }
    store::plan_store(plan, choices)
}

/// Generates the starter files that the config references, even if the config is user-owned.
pub(super) fn plan_files(plan: &mut Plan<'_>, SetupContext { choices, config, .. }: &SetupContext) -> Result<()> {
    let project = plan.project;
    let tier1 = config.tiers.tier1.iter().map(|entry| entry.source.as_str());
    let sources: Vec<_> = tier1.chain(config.tiers.tier2.iter().map(|entry| entry.source.as_str())).collect();
    for (path, content) in RULE_FILES.into_iter().filter(|(path, _)| sources.contains(path)) {
        plan.generate_file(path, content)?;
    }
    if !choices.has_stop_checks() {
        return Ok(());
    }
    let [default_file, alternative_file] = AUDIT_FILES;
    if config.stop.audit_checks_path.is_none() && !project.is_file(alternative_file) {
        let git_checks = Git::discover(project).map_or("", |_| config::NO_CONFLICTS);
        plan.generate_file(default_file, &[include_str!("../templates/audit-checks.yaml"), git_checks].concat())?;
    }
    add_formatter_note(plan, config);
    let proofs = proofs::select_proofs(project, choices);
    if config.stop.proof.is_empty() && !proofs.is_empty() {
        plan.add_note(format!(
            "to have the tests pass before each stop, add this under `stop`:\n{}",
            config::render_proofs(&proofs)
        ));
    } else if !project.is_file(&get_config_name(project)) {
        let commands: Vec<_> = proofs.iter().map(|proof| format!("`{}`", proof.command)).collect();
        if !commands.is_empty() {
            plan.add_note(format!(
                "an agent that changes the code cannot stop until this passes: {}",
                commands.join(", ")
            ));
        } else if choices.proof.is_none() {
            plan.add_note("no tests were found, so a stop needs no proof; name a command with `--proof`");
        }
    }
    Ok(())
}

/// Names the formatters that `planned_config` gains, or proposes the detected ones if it has none.
fn add_formatter_note(plan: &mut Plan<'_>, planned_config: &Config) {
    let (project, file) = (plan.project, get_config_name(plan.project));
    let current_config = project.read_text(&file).ok().and_then(|text| Config::parse(&file, &text).ok());
    if current_config.is_some_and(|parsed| !parsed.value.edits.fix.is_empty()) {
        return;
    }
    let commands: Vec<_> =
        planned_config.edits.fix.iter().map(|formatter| format!("`{}`", formatter.command)).collect();
    if !commands.is_empty() {
        plan.add_note(format!("`edits.fix` formats the files that an agent changes with {}", commands.join(", ")));
    } else if let section = formatters::render_formatters(&formatters::detect_formatters(project))
        && !section.is_empty()
    {
        plan.add_note(format!("to format the files that an agent changes, add this to {file}:{section}"));
    }
}

pub(super) fn find_instruction_file(project: Project<'_>, platform: &Platform) -> Option<&'static str> {
    platform.instructions.iter().find(|file| project.is_file(file)).or(platform.instructions.first()).copied()
}

pub(super) fn plan_instructions(plan: &mut Plan<'_>, platform: &Platform) -> Result<()> {
    let Some(file) = find_instruction_file(plan.project, platform) else { return Ok(()) };
    let source = find_mirror_source(plan, file)?;
    let file = source.as_deref().unwrap_or(file);
    // The installer of the legacy Python hooks wrote the same three sections.
    if plan.get_text(file)?.is_some_and(|text| text.contains("This project uses the AI Agent Harness")) {
        return Ok(());
    }
    plan.set_block(file, INSTRUCTIONS_BLOCK, include_str!("../templates/instructions.md"))
}

/// Returns the router that the mirror copies to `file`. Editing the copy would stop it from being synced.
fn find_mirror_source(plan: &mut Plan<'_>, file: &str) -> Result<Option<String>> {
    let in_use = Some(Mirror::default()).filter(|default_mirror| mirror::has_manifest(plan.project, default_mirror));
    let settings = parse_planned_config(plan)?.mirror.or(in_use).map(|settings| settings.to_normalized());
    Ok(settings.and_then(|settings| settings.routers.into_iter().find(|(_, copy)| copy == file)).map(|(from, _)| from))
}
