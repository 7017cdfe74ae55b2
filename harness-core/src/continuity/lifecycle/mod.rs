//! State that outlives a context window: the session record, handoffs between agents, and memory.

mod commands;
mod delivery;
mod handoff;
mod handoff_store;
mod memory;
mod record;
mod snapshot;

pub use commands::{LifecyclePhase, load_command_outcomes};
pub(crate) use commands::{run_commands, spawn_commands};
pub use delivery::Recipient;
pub(crate) use handoff::MAIN_AGENT_NAME;
pub use handoff::{Draft, Handoff, StoredHandoff};
pub use handoff_store::HandoffStore;
pub use memory::{AgentMemory, find_missing_memory};
pub(crate) use memory::{affects_memory, get_handoff_protocol_path};
pub use record::{ActiveAgent, CompletedAgent, SessionPhase, SessionRecord};
pub use snapshot::WorkSnapshot;

use crate::host::project::Project;

/// The path prefix of an isolated subagent's worktree, which the client deletes when the subagent finishes.
const SUBAGENT_WORKTREE: &str = "/.claude/worktrees/agent-";

/// Returns the project that stores the handoffs and the session record: the parent project for an isolated subagent,
/// otherwise `project`.
fn find_owning_project(project: Project<'_>) -> Project<'_> {
    let parent = project.root.rsplit_once(SUBAGENT_WORKTREE).filter(|(_, id)| !id.contains('/'));
    Project { root: parent.map_or(project.root, |(root, _)| root), ..project }
}
