//! The project's memory file, the handoff contract, and the slash commands for handoffs between agents.

use super::SetupPart;
use crate::continuity::lifecycle::get_handoff_protocol_path;

pub(super) static CONTRACT: SetupPart = SetupPart {
    name: "handoffs",
    description: "a memory file for every agent, and the contract for handoffs between them",
    plan: |plan, context| {
        let settings = &context.config.lifecycle;
        plan.generate_file(settings.memory_file(), include_str!("../templates/project-memory.md"))?;
        plan.generate_file(&get_handoff_protocol_path(settings), include_str!("../templates/handoff-protocol.md"))
            .map(drop)
    },
};

pub(super) static COMMANDS: SetupPart = SetupPart {
    name: "commands",
    description: "the slash commands /handoff, /sync and /pre-commit",
    plan: |plan, _| {
        plan.generate_file(".claude/commands/handoff.md", include_str!("../templates/commands/handoff.md"))?;
        plan.generate_file(".claude/commands/sync.md", include_str!("../templates/commands/sync.md"))?;
        plan.generate_file(".claude/commands/pre-commit.md", include_str!("../templates/commands/pre-commit.md"))
            .map(drop)
    },
};
