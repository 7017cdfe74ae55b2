//! The starter kit: a router that delegates, two subagents, a skill and a deny list. Also the status line.

use serde_json::{Value, json};

use super::{SetupContext, SetupPart};
use crate::error::Result;
use crate::setup::plan::Plan;
use crate::setup::{global, launcher, starter};

pub(super) static KIT: SetupPart = SetupPart {
    name: "kit",
    description: "a router that delegates, two subagents, a skill that keeps lessons, and a deny list",
    plan: plan_kit,
};

pub(super) static STATUS_LINE: SetupPart = SetupPart {
    name: "statusline",
    description: "`harness statusline` as Claude Code's status line",
    plan: |plan, context| {
        let root = if context.choices.global { global::ROOT } else { "${CLAUDE_PROJECT_DIR:-.}" };
        let line = json!({"type": "command", "command": launcher::build_command(root, "statusline", "true")});
        let settings = global::resolve_destination(plan.project, context, SETTINGS);
        if has_claude(context) { plan.add_json_value(&settings, &["statusLine"], &line) } else { Ok(()) }
    },
};

const SETTINGS: &str = ".claude/settings.json";
const SKILL: &str = include_str!("../templates/kit/capture-learning.md");
const CLAUDE_FILES: [(&str, &str); 3] = [
    (".claude/agents/bulk-researcher.md", include_str!("../templates/kit/bulk-researcher.md")),
    (".claude/agents/visual-qa.md", include_str!("../templates/kit/visual-qa.md")),
    (".claude/skills/capture-learning/SKILL.md", SKILL),
];

fn has_claude(context: &SetupContext) -> bool {
    context.choices.platforms.contains("claude")
}

fn plan_kit(plan: &mut Plan<'_>, context: &SetupContext) -> Result<()> {
    let project = plan.project;
    for platform in &context.platforms {
        let router = if context.choices.global {
            let router = global::find_router_file(project, platform);
            router.iter().try_for_each(|file| {
                plan.set_block(file, "startup", include_str!("../templates/kit/personal-startup.md"))
            })?;
            router
        } else {
            starter::plan_instructions(plan, platform)?;
            starter::find_instruction_file(project, platform).map(String::from)
        };
        router.iter().try_for_each(|file| plan.set_block(file, "kit", include_str!("../templates/kit/router.md")))?;
    }
    // If a mirror is configured, it creates the copy for the other agents.
    if context.platforms.len() > usize::from(has_claude(context)) && context.config.mirror.is_none() {
        plan.generate_file(".agents/skills/capture-learning/SKILL.md", SKILL)?;
    }
    if !has_claude(context) {
        return Ok(());
    }
    for (file, content) in CLAUDE_FILES {
        plan.generate_file(&global::resolve_destination(project, context, file), content)?;
    }
    let rules: Vec<Value> = include_str!("../templates/kit/deny.txt").lines().map(Value::from).collect();
    plan.add_json_items(&global::resolve_destination(project, context, SETTINGS), &["permissions", "deny"], &rules)
}
