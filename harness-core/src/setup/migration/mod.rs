//! Migration from the legacy Python hooks: keeps their level, and repairs what their installer left broken.

mod audit_checks;

use super::plan::Plan;
use super::plan::json::JsonDocument;
use super::registration::list_handlers;
use crate::config::tiers::{BACKLOG_FILE, Tier1, Tier1Kind};
use crate::config::{Config, location};
use crate::error::Result;
use crate::formats::yaml;
use crate::host::project::Project;
use crate::util::text::format_list;

const SETTINGS_FILE: &str = ".claude/settings.json";
/// The legacy config names this script, which the installer never wrote.
const BACKLOG_SCRIPT: &str = "scripts/gen_backlog.sh";
const INSTALLED_TIER1_NAMES: [&str; 4] = ["core-rules", "ah-rules", "infra-report", "backlog"];

/// Returns the level at which the legacy hooks are registered, or `None` if they are not.
pub(super) fn detect_legacy_level(project: Project<'_>) -> Option<u8> {
    let document = JsonDocument::parse(SETTINGS_FILE, &project.read_text(SETTINGS_FILE).ok()?).ok()?;
    let handlers = list_handlers(&document).into_iter().filter(|handler| handler.is_python_hook(project));
    let levels = handlers.map(|handler| match handler.event.as_str() {
        "SessionStart" => 1,
        // Levels 2 and 3 register the same events.
        "PreToolUse" | "UserPromptSubmit" => 2 + u8::from(project.is_file(".claude/hooks/cross_check.py")),
        _ => 4,
    });
    levels.max()
}

/// Repairs each known defect in a file that is as the installer wrote it, and adds a note for any other.
pub(super) fn plan_repairs(plan: &mut Plan<'_>) -> Result<()> {
    let config = super::init::parse_planned_config(plan)?;
    plan_backlog_repair(plan, &config)?;
    audit_checks::plan_audit_repairs(plan, &config)?;
    let triggers: Vec<_> = config.tiers.tier2.iter().flat_map(|entry| &entry.triggers).collect();
    if (!triggers.is_empty() || config.store.url.is_some()) && detect_legacy_level(plan.project).is_some() {
        let list = if triggers.is_empty() { "those in the store".into() } else { format_list(&triggers, 20) };
        plan.add_note(format!(
            "tier 2 triggers now match whole words and their inflections; complete any that is part of a word: {list}"
        ));
    }
    Ok(())
}

fn plan_backlog_repair(plan: &mut Plan<'_>, config: &Config) -> Result<()> {
    let is_defective = |entry: &Tier1| entry.kind == Tier1Kind::Generated && entry.source == BACKLOG_SCRIPT;
    let index = config.tiers.tier1.iter().position(is_defective);
    let Some(index) = index.filter(|_| !plan.project.is_file(BACKLOG_SCRIPT)) else { return Ok(()) };
    let file = location::get_config_name(plan.project);
    let text = plan.get_text(&file)?.unwrap_or_default();
    let is_unmodified = config.tiers.tier1.iter().all(|entry| INSTALLED_TIER1_NAMES.contains(&entry.name.as_str()))
        && config.tiers.tier2.is_empty()
        && config.checks.iter().map(|check| &check.name).eq(["git-clean"])
        && [BACKLOG_SCRIPT, "generated"].iter().all(|value| text.matches(value).count() == 1);
    if is_unmodified {
        // The legacy scripts copy the `source` of an unknown type, so they still work after `uninstall`.
        let repaired = text.replace(BACKLOG_SCRIPT, BACKLOG_FILE).replace("generated", "backlog");
        return plan.replace_text(&file, repaired, "repairs the backlog entry");
    }
    let line = yaml::find_line(&text, &["tiers".into(), "tier1".into(), index.into()]).unwrap_or(1);
    plan.add_note(format!(
        "{file}:{line}: {BACKLOG_SCRIPT} does not exist; replace the entry's `type` and `source` with `type: backlog`"
    ));
    Ok(())
}
