//! The hook as a subprocess, with real files, git repositories and commands.

mod commands;
mod config_file;
mod crashes;
mod failures;
mod formatters;
mod guard_rules;
mod limits;
mod processes;
mod proof;
mod proof_changes;
mod proof_conditions;
mod proof_runs;
mod pushed;
mod state;
mod stop;
mod trace;

use serde_json::{Value, json};

use crate::support::{Sandbox, is_denied};

const CONFIG: &str = "startup-config.yaml";
const GATED_CONFIG: &str = "tiers: {tier1: [{name: core, source: core.md}]}\ngates: {block_until_tier1: true}\n";

fn send_session_start(sandbox: &Sandbox) -> Value {
    sandbox.send_event("SessionStart", json!({"source": "startup"}))
}

fn send_prompt(sandbox: &Sandbox) -> Value {
    sandbox.send_event("UserPromptSubmit", json!({"prompt": "go"}))
}

fn build_read_fields(sandbox: &Sandbox, file: &str) -> Value {
    json!({
        "tool_name": "Read",
        "tool_input": {"file_path": sandbox.path(file)},
        "tool_response": {"type": "text", "file": {"startLine": 1, "numLines": 1000}},
    })
}

/// Sends a `Stop` event and returns the reason if it is blocked.
fn get_stop_block_reason(sandbox: &Sandbox) -> Option<String> {
    let response = sandbox.send_event("Stop", json!({}));
    (response["decision"] == "block").then(|| response["reason"].as_str().unwrap().to_owned())
}
