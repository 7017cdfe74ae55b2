//! `verify`, `constrain`, and the constraints in `audit`, `status`, `init` and the hooks.

mod added_lines;
mod blocking;
mod commands;
mod diff;
mod enforcement;
mod file_sets;
mod git_environment;
mod weakened;

use serde_json::Value;

use crate::support::Sandbox;

const NO_DEBUG: &str = "## Constraints\n\n### No debug prints\n\n- **Rule**: No dbg! is committed\n\
    - **Enforcement**: deterministic\n- **Tool**: `! grep -n dbg! {files}`\n- **Scope**: commit\n- **Files**: `*.rs`\n";

fn create_project() -> Sandbox {
    Sandbox::with_git_repo(&[("HARNESS.md", NO_DEBUG), ("src/cart.rs", "fn cart() {}\n")])
}

fn constraint_with_tool(tool: &str) -> String {
    NO_DEBUG.replace("! grep -n dbg! {files}", tool)
}

/// Runs `harness verify` with `flags` and returns the first result.
#[track_caller]
fn run_verify(sandbox: &Sandbox, flags: &[&str]) -> Value {
    let output = sandbox.run_harness(&[&["verify", "--format", "json"], flags].concat());
    assert_eq!(output.code, i32::from(output.json()["ok"] == false), "{output:?}");
    output.json()["results"][0].clone()
}

fn get_finding_files(result: &Value) -> Vec<&str> {
    result["findings"].as_array().unwrap().iter().map(|finding| finding["file"].as_str().unwrap()).collect()
}
