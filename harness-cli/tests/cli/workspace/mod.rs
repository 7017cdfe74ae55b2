//! Verdicts from state, checkpoints and `undo`. Commands really run, but only in a sandbox with its own home.

mod kills;
mod model;
mod retention;
mod undo;
mod verdicts;

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Sandbox, run};

const FILES: [(&str, &str); 7] = [
    ("startup-config.yaml", ""),
    (".gitignore", ".env\n*.db\nbuild/\nnode_modules/\nuploads/\n*.log\n"),
    (".env.example", "PORT=\n"),
    ("README.md", "one two three four\n"),
    ("src/cart.py", "def add(cart, item):\n    cart.append(item)\n"),
    ("src/tax.py", "RATE = 20\n"),
    ("docs/guide.md", "guide\n"),
];

/// File times are too coarse to order two changes within a scheduler tick.
fn wait_for_clock_tick() {
    std::thread::sleep(Duration::from_millis(15));
}

/// A Claude Code session in a sandbox.
#[derive(Clone, Copy)]
struct Agent<'a> {
    sandbox: &'a Sandbox,
    session_id: &'a str,
}

impl Sandbox {
    #[track_caller]
    fn run_as_user(&self, script: &str) -> String {
        let output = run(self.build_command("bash").args(["-ec", script]), "").ok();
        wait_for_clock_tick();
        output.stdout
    }

    fn start_agent<'a>(&'a self, session_id: &'a str) -> Agent<'a> {
        let agent = Agent { sandbox: self, session_id };
        agent.send("SessionStart", json!({"source": "startup"}));
        agent.begin_turn();
        agent
    }
}

fn get_decision(response: &Value) -> &str {
    response["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or("pass")
}

impl Agent<'_> {
    fn send(self, event: &str, mut fields: Value) -> Value {
        fields["session_id"] = self.session_id.into();
        self.sandbox.send_event(event, fields)
    }

    fn begin_turn(self) -> Value {
        self.send("UserPromptSubmit", json!({"prompt": "go"}))
    }

    fn request_shell(self, command: &str) -> Value {
        self.send("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": command}}))
    }

    /// Runs `script` in a call whose hooks see only `command`, as if approved, and returns the last hook's response.
    #[track_caller]
    fn run_as(self, command: &str, script: &str) -> Value {
        let response = self.request_shell(command);
        assert_ne!(get_decision(&response), "deny", "{response}");
        let stdout = run(self.sandbox.build_command("bash").args(["-ec", script]), "").ok().stdout;
        let fields =
            json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": {"stdout": stdout}});
        let response = self.send("PostToolUse", fields);
        wait_for_clock_tick();
        response
    }

    #[track_caller]
    fn run_shell(self, command: &str) -> Value {
        self.run_as(command, command)
    }

    #[track_caller]
    fn run_script(self, script: &str) -> Value {
        self.run_as("make task", script)
    }

    fn request_write(self, file: &str, content: &str) -> Value {
        self.send(
            "PreToolUse",
            json!({"tool_name": "Write", "tool_input": {"file_path": self.sandbox.path(file), "content": content}}),
        )
    }

    fn write_file(self, file: &str, content: &str) -> Value {
        self.request_write(file, content);
        self.sandbox.write(file, content);
        self.send(
            "PostToolUse",
            json!({"tool_name": "Write", "tool_input": {"file_path": self.sandbox.path(file), "content": content}}),
        )
    }

    /// Adds a line with the edit tool.
    fn append_line(self, file: &str) {
        let input = json!({"file_path": self.sandbox.path(file), "old_string": "a", "new_string": "b"});
        let fields = json!({"tool_name": "Edit", "tool_input": input});
        assert_eq!(get_decision(&self.send("PreToolUse", fields.clone())), "pass");
        self.sandbox.write(file, &(self.sandbox.read(file) + "# added\n"));
        self.send("PostToolUse", fields);
    }

    fn read_lines(self, file: &str, start: usize, line_count: usize) {
        let page = json!({"type": "text", "file": {"content": "text", "startLine": start, "numLines": line_count}});
        let input = json!({"file_path": self.sandbox.path(file)});
        self.send("PostToolUse", json!({"tool_name": "Read", "tool_input": input, "tool_response": page}));
    }
}
