//! Sends agent events to the engine as one session.

use harness_core::engine::Engine;
use harness_core::event::{Event, EventKind, Page, StartSource, Subagent, ToolCall, ToolResult};
use harness_core::project::Project;
use harness_core::verdict::{Decision, Verdict};

use super::TestProject;

impl TestProject {
    pub fn send_event(&mut self, kind: EventKind) -> Verdict {
        let event = Event { subagent: self.subagent.clone(), ..Event::new("s1", kind) };
        let engine = Engine { agent: self.agent, ..Engine::new(Project::new(&self.host, self.root), &self.policy) };
        let verdict = engine.handle(&mut self.session, &event);
        // Round-trip the session through JSON, as happens between two hook processes.
        self.session = serde_json::from_str(&serde_json::to_string(&self.session).unwrap()).unwrap();
        verdict
    }

    pub fn start_session(&mut self, source: StartSource) -> Verdict {
        self.send_event(EventKind::SessionStart { source })
    }

    pub fn with_started_session(mut self) -> Self {
        self.start_session(StartSource::Startup);
        self
    }

    pub fn switch_to_subagent(&mut self, id: &str) {
        self.subagent = Some(Subagent { id: id.into(), kind: "general-purpose".into() });
    }

    pub fn submit_prompt(&mut self, text: &str) -> Verdict {
        self.send_event(EventKind::Prompt { text: text.into(), synthetic: false })
    }

    pub fn request_tool_call(&mut self, call: ToolCall) -> Verdict {
        self.send_event(EventKind::PreTool { call })
    }

    pub fn request_command(&mut self, command: &str) -> Verdict {
        self.request_tool_call(ToolCall::shell(command))
    }

    pub fn allows_command(&mut self, command: &str) -> bool {
        self.request_command(command).decision == Decision::Pass
    }

    pub fn report_page_read(&mut self, path: &str, start: usize, lines: usize) -> Verdict {
        let result = ToolResult { page: Some(Page { start, lines }), ..ToolResult::default() };
        self.send_event(EventKind::PostTool { call: ToolCall::read(path), result })
    }

    pub fn report_file_read(&mut self, path: &str) -> Verdict {
        self.report_page_read(path, 1, 100_000)
    }

    pub fn report_command_output(&mut self, command: &str, output: &str) -> Verdict {
        let result = ToolResult { output: output.into(), ..ToolResult::default() };
        self.send_event(EventKind::PostTool { call: ToolCall::shell(command), result })
    }

    pub fn edit_file(&mut self, path: &str, text: &str) -> Verdict {
        self.write_file(path, text);
        self.send_event(EventKind::PostTool { call: ToolCall::write(path, text), result: ToolResult::default() })
    }

    pub fn request_stop(&mut self) -> Verdict {
        self.send_event(EventKind::Stop { last_message: String::new(), waiting: false })
    }
}
