//! Four subagent profiles, their memory files, and the guard rules that restrict them.

use super::{SetupContext, SetupPart};
use crate::config::Config;
use crate::config::guards::GuardRule;
use crate::config::location::get_config_name;
use crate::error::{Error, Result};
use crate::formats::yaml;
use crate::setup::Plan;

pub(super) static PART: SetupPart = SetupPart {
    name: "specialists",
    description: "a harness governor, a memory reviewer, a security reviewer and a verification runner, each bounded by guards",
    plan: plan_specialists,
};

const GUARDS: &str = include_str!("../templates/specialist-guards.yaml");
/// The rules for the memory reviewer and the memory files, which a config may lack although it has `GUARDS`.
const MEMORY_GUARDS: &str = include_str!("../templates/specialist-memory-guards.yaml");
const PROFILES: [(&str, &str); 4] = [
    ("harness-governor", include_str!("../templates/agents/harness-governor.md")),
    ("memory-reviewer", include_str!("../templates/agents/memory-reviewer.md")),
    ("security-reviewer", include_str!("../templates/agents/security-reviewer.md")),
    ("verification-runner", include_str!("../templates/agents/verification-runner.md")),
];

fn plan_specialists(plan: &mut Plan<'_>, context: &SetupContext) -> Result<()> {
    for (name, profile) in PROFILES {
        plan.generate_file(&format!(".claude/agents/{name}.md"), profile)?;
        let memory = include_str!("../templates/specialist-memory.md");
        plan.generate_file(&format!(".claude/agent-memory/{name}/MEMORY.md"), memory)?;
    }
    let file = &get_config_name(plan.project);
    // Once a template's rules are in the config, they are user-owned.
    let is_installed = |guards: &str| -> Result<bool> {
        let rules = yaml::parse::<Vec<GuardRule>>(file, guards)?.value;
        Ok(context.config.guards.rules.iter().any(|rule| rules.iter().any(|template| template.name == rule.name)))
    };
    let (block, guards) = match (is_installed(GUARDS)?, is_installed(MEMORY_GUARDS)?) {
        (_, true) => return Ok(()),
        (true, false) => ("specialist-memory", MEMORY_GUARDS.into()),
        (false, false) => ("specialists", [GUARDS, MEMORY_GUARDS].concat()),
    };
    let template_rules = yaml::parse::<Vec<GuardRule>>(file, &guards)?.value;
    let text = plan.get_text(file)?.unwrap_or_default();
    let (body, offset) = yaml::plan_insertion(&text, &["guards", "rules"], &guards, yaml::InsertPosition::First);
    plan.set_block_at(file, block, &body, &text, offset)?;

    let mut expected = context.config.clone();
    expected.guards.rules.splice(..0, template_rules);
    let planned = plan.get_text(file)?.unwrap_or_default();
    if Config::parse(file, &planned).is_ok_and(|parsed| parsed.value == expected) {
        return Ok(());
    }
    let error = Error::config("the specialists' guards cannot be added to `guards` as it is written").in_file(file);
    let help = "put `guards:` and `rules:` on lines of their own, with a `-` line for each rule";
    Err(error.at_line(yaml::find_line(&text, &["guards".into()])).with_help(help))
}
