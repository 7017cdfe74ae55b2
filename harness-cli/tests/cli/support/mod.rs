//! Fixtures for running the `harness` executable in a temporary project.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

pub const HARNESS: &str = env!("CARGO_BIN_EXE_harness");

/// A temporary project directory and a sibling home directory.
pub struct Sandbox {
    _temp_dir: tempfile::TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
}

#[derive(Debug)]
pub struct CommandOutput {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl CommandOutput {
    /// Parses stdout as JSON. Returns `Value::Null` if stdout is empty.
    #[track_caller]
    pub fn json(&self) -> Value {
        if self.stdout.is_empty() {
            return Value::Null;
        }
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, 0, "{self:?}");
        self
    }
}

impl Sandbox {
    /// Creates a directory that contains `files` and is not a git repository.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let temp_dir = tempfile::tempdir().unwrap();
        let base = temp_dir.path().canonicalize().unwrap();
        let sandbox = Self { _temp_dir: temp_dir, root: base.join("shop"), home: base.join("home") };
        std::fs::create_dir(&sandbox.root).unwrap();
        std::fs::create_dir(&sandbox.home).unwrap();
        files.iter().for_each(|(path, content)| sandbox.write(path, content));
        sandbox
    }

    /// Creates a git repository with `files` in its first commit.
    pub fn with_git_repo(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::new(files);
        sandbox.run_git(&["init", "-qb", "main"]);
        sandbox.commit_all();
        sandbox
    }

    pub fn path(&self, path: &str) -> String {
        self.root.join(path).to_str().unwrap().to_owned()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn exists(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    /// Builds a command that runs in the project root and inherits only `PATH` from the environment.
    pub fn build_command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.root).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.env("HOME", &self.home).env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "Test").env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command
    }

    #[track_caller]
    pub fn run_git(&self, arguments: &[&str]) -> String {
        run(self.build_command("git").args(arguments), "").ok().stdout
    }

    pub fn commit_all(&self) {
        self.run_git(&["add", "-A"]);
        self.run_git(&["commit", "-qm", "change", "--allow-empty"]);
    }

    pub fn run_harness(&self, arguments: &[&str]) -> CommandOutput {
        run(self.build_command(HARNESS).args(arguments), "")
    }

    /// Builds a Claude Code payload for session `s1`, extended with `fields`.
    pub fn build_payload(&self, event: &str, fields: Value) -> Value {
        let mut payload = json!({"session_id": "s1", "cwd": self.root, "hook_event_name": event});
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        payload
    }

    /// Builds the hook command as Claude Code would start it.
    pub fn build_hook_command(&self) -> Command {
        let mut command = self.build_command(HARNESS);
        command.args(["hook", "claude"]).env("CLAUDE_PROJECT_DIR", &self.root);
        command
    }

    /// Sends a Claude Code event and returns the response, or `Value::Null` if there is none.
    #[track_caller]
    pub fn send_event(&self, event: &str, fields: Value) -> Value {
        run(&mut self.build_hook_command(), self.build_payload(event, fields).to_string()).ok().json()
    }

    /// Returns the `PreToolUse` response for the shell `command`, which is not executed.
    #[track_caller]
    pub fn send_pre_shell(&self, command: &str) -> Value {
        self.send_event("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": command}}))
    }
}

pub fn run(command: &mut Command, stdin: impl AsRef<[u8]>) -> CommandOutput {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A program may exit without reading its input.
    let _ = child.stdin.take().unwrap().write_all(stdin.as_ref());
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    CommandOutput {
        code: output.status.code().unwrap_or(-1),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

#[track_caller]
pub fn assert_contains_all(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    parts.iter().for_each(|part| assert!(text.contains(part), "`{part}` is not in:\n{text}"));
}

pub fn is_denied(response: &Value) -> bool {
    response["hookSpecificOutput"]["permissionDecision"] == "deny"
}
