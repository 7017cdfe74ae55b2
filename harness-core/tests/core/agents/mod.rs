//! Agent protocol adapters, and the engine's fallbacks for capabilities that an agent lacks.

mod delivery;
mod foreign_hooks;
mod payloads;
mod responses;
mod tools;
mod turns;

use harness_core::agents::Agent;
use harness_core::event::{EventKind, ToolCall, ToolResult};
use harness_core::verdict::Verdict;
use serde_json::Value;

use crate::support::TestProject;

/// Reads a file recorded from a real client. Cursor's files were written from its documentation.
#[allow(clippy::disallowed_methods)]
fn read_fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/core/agents/payloads/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn load_payload(agent: &str, name: &str) -> Value {
    serde_json::from_slice(&read_fixture(&format!("{agent}/{name}.json"))).unwrap()
}

impl TestProject {
    fn with_agent(agent: &'static dyn Agent, config: &str, files: &[(&str, &str)]) -> Self {
        Self { agent: Some(agent), ..Self::with_config(config, files) }
    }
}

fn send_post_tool(project: &mut TestProject, call: ToolCall) -> Verdict {
    project.send_event(EventKind::PostTool { call, result: ToolResult::default() })
}
