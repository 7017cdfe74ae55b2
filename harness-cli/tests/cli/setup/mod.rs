//! `init`, `uninstall`, `doctor` and the registered hook command.

#![cfg(unix)]

mod clones;
mod doctor;
mod examples;
mod init;
mod launcher;

use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{CommandOutput, HARNESS, Sandbox, run};

const SETTINGS: &str = ".claude/settings.json";
/// A `PATH` without the directories where a developer may have installed `harness` or an agent.
const MINIMAL_PATH: &str = "/usr/bin:/bin";

impl Sandbox {
    fn run_isolated(&self, arguments: &[&str]) -> CommandOutput {
        run(self.build_command(HARNESS).args(arguments).env("PATH", MINIMAL_PATH), "")
    }

    fn read_settings(&self) -> Value {
        serde_json::from_str(&self.read(SETTINGS)).unwrap()
    }

    fn edit_settings(&self, edit: impl FnOnce(&mut Value)) {
        let mut settings = self.read_settings();
        edit(&mut settings);
        self.write(SETTINGS, settings.to_string());
    }

    /// Builds the command that the settings register for `event`, as Claude Code would start it.
    fn build_registered_command(&self, event: &str) -> Command {
        let mut command = self.build_command("/bin/sh");
        command.args(["-c", self.read_settings()["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap()]);
        command.env("CLAUDE_PROJECT_DIR", &self.root).env("PATH", MINIMAL_PATH);
        command
    }

    fn send_payload(&self, command: &mut Command, event: &str) -> CommandOutput {
        let call = json!({"tool_name": "Bash", "tool_input": {"command": "ls"}});
        run(command, self.build_payload(event, call).to_string()).ok()
    }

    fn run_registered_hook(&self, event: &str) -> CommandOutput {
        self.send_payload(&mut self.build_registered_command(event), event)
    }

    fn create_symlink(&self, path: &str, target: &str) {
        std::fs::create_dir_all(self.root.join(path).parent().unwrap()).unwrap();
        symlink(target, self.root.join(path)).unwrap();
    }

    fn write_script(&self, path: &str, script: &str) {
        self.write(path, format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(self.root.join(path), std::fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Deletes the untracked state directory to simulate a fresh clone.
    fn remove_state(&self) {
        std::fs::remove_dir_all(self.root.join(".harness/state")).unwrap();
    }
}
