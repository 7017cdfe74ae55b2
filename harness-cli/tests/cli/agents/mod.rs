//! Each agent's registered hooks, invoked the way that agent invokes them.

#![cfg(unix)]

mod allow;
mod custom;
mod doctor;
mod init;
mod registered_hooks;

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{CommandOutput, HARNESS, Sandbox, run};

const CONFIG: (&str, &str) = (
    "startup-config.yaml",
    "guards:\n  rules:\n    - {name: no, command: touch forbidden, reason: Not here.}\n    \
     - {name: ask, command: touch unsure, action: ask, reason: Check first.}\n",
);

/// The hook configuration of an agent that supports command hooks.
struct AgentHooks {
    agent: &'static str,
    file: &'static str,
    pre_tool: &'static str,
    shell: &'static str,
}

const CODEX: AgentHooks =
    AgentHooks { agent: "codex", file: ".codex/hooks.json", pre_tool: "PreToolUse", shell: "Bash" };
const HOOK_AGENTS: [AgentHooks; 4] = [
    CODEX,
    AgentHooks { agent: "gemini", file: ".gemini/settings.json", pre_tool: "BeforeTool", shell: "run_shell_command" },
    AgentHooks { agent: "copilot", file: ".github/hooks/harness.json", pre_tool: "preToolUse", shell: "bash" },
    AgentHooks { agent: "cursor", file: ".cursor/hooks.json", pre_tool: "preToolUse", shell: "Shell" },
];

/// Builds a command whose `PATH` contains neither `harness` nor an agent.
fn build_isolated_command(project: &Sandbox, program: &str) -> Command {
    let mut command = project.build_command(program);
    command.env("PATH", "/usr/bin:/bin");
    command
}

fn run_init(project: &Sandbox, platforms: &[&str]) -> CommandOutput {
    let flags = platforms.iter().flat_map(|name| ["--platform", name]);
    run(build_isolated_command(project, HARNESS).args(["init", "--non-interactive"]).args(flags), "").ok()
}

fn read_json(project: &Sandbox, file: &str) -> Value {
    serde_json::from_str(&project.read(file)).unwrap()
}

impl AgentHooks {
    fn build_command(&self, project: &Sandbox, event: &str) -> Command {
        let element = &read_json(project, self.file)["hooks"][event][0];
        let handler = element.pointer("/hooks/0").unwrap_or(element);
        let mut command = build_isolated_command(project, "/bin/sh");
        command.args(["-c", handler.get("command").or(handler.get("bash")).unwrap().as_str().unwrap()]);
        command
    }

    fn build_payload(&self, project: &Sandbox, command: &str) -> String {
        project
            .build_payload(self.pre_tool, json!({"tool_name": self.shell, "tool_input": {"command": command}}))
            .to_string()
    }

    /// Returns the pre-tool hook's response for the shell `command`, which is not executed.
    fn evaluate_shell_command(&self, project: &Sandbox, command: &str) -> String {
        run(&mut self.build_command(project, self.pre_tool), self.build_payload(project, command)).ok().stdout
    }
}
