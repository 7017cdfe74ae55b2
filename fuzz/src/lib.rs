//! Helpers shared by the fuzz targets.

use std::sync::LazyLock;

use harness_core::event::ToolCall;
use harness_core::guards;
use harness_core::host::{Command, MemoryHost, Output};
use harness_core::internal::effects;
use harness_core::internal::util::path;
use harness_core::policy::Policy;
use harness_core::project::Project;
use harness_core::verdict::Decision;

const CONFIG: &str = "gates: {block_until_tier1: true, tier2_keyword_scan: true}
tiers:
  tier1: [{name: core, source: rules.md}]
  tier2: [{name: ship, source: rules.md, triggers: [deploy]}]
guards:
  rules:
    - {name: command, command: 'npm install -g *'}
    - {name: write, write: [vendor/**], content: x}
    - {name: read, read: ['data/*.csv'], action: ask}
    - {name: exception, command: git push -f origin scratch, action: allow}";

/// A policy with both gates, every pack and one guard rule of each kind.
pub static POLICY: LazyLock<Policy> = LazyLock::new(|| Policy::parse(CONFIG).unwrap());

/// Calls `callback` with an in-memory project containing `files`.
pub fn with_project(files: &[(&str, &str)], callback: impl FnOnce(Project<'_>)) {
    callback(Project::new(&create_host(files), "/shop"));
}

/// Calls `callback` with an in-memory project in which commands are mocked to print `text`. A command line that
/// contains `failing` exits with code 1.
pub fn with_command_output(files: &[(&str, &str)], text: &str, callback: impl Fn(Project<'_>)) {
    // A command's output determines the next command, so each iteration mocks the commands of the previous ones.
    let mut command_lines = Vec::<String>::new();
    for _ in 0..3 {
        let host = create_host(files);
        let code = |line: &str| i32::from(line.contains("failing"));
        command_lines.iter().for_each(|line| host.answer(line, Output::new(code(line), text, "")));
        callback(Project::new(&host, "/shop"));
        command_lines.extend(host.executed_commands().iter().map(Command::command_line));
    }
}

fn create_host(files: &[(&str, &str)]) -> MemoryHost {
    let host = MemoryHost::default();
    files.iter().for_each(|(file, text)| host.put(&format!("/shop/{file}"), text));
    host
}

/// Evaluates the guards for `call`, without executing it, and asserts the invariants of every tool call.
pub fn check_guard_invariants(call: &ToolCall) {
    with_project(&[(".env", ""), ("startup-config.yaml", ""), ("vendor/a", "")], |project| {
        let effects = effects::analyze_tool_call(project, "/shop", call);
        let decision = guards::build_verdict(&guards::evaluate_call(&POLICY, project, call, None, &effects)).decision;

        assert!(effects.accessed_paths().all(path::is_absolute));
        assert!(effects.syntax_error.is_none() || decision != Decision::Pass);
        assert!(effects.modified_paths().count() == 0 || (!effects.is_commit_only() && !effects.is_print_only()));
    });
}
