//! Agent-independent events.

use std::hash::{Hash, Hasher};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A session event that the harness can handle.
///
/// ```
/// use harness_core::event::{Event, EventKind, ToolCall};
/// let event = Event::new("session-1", EventKind::PreTool { call: ToolCall::shell("ls") });
/// assert_eq!(event.kind.name(), "pre_tool");
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Event {
    /// Identifies the conversation. Subagents share their parent's.
    pub session_id: String,
    /// The subagent that the event comes from, or is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subagent: Option<Subagent>,
    /// The agent's working directory; the project root when absent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// The path of the agent's transcript file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transcript_path: Option<String>,
    /// What happened.
    #[serde(flatten)]
    pub kind: EventKind,
}

impl Event {
    /// An event of the main agent, in the project root.
    pub fn new(session_id: impl Into<String>, kind: EventKind) -> Self {
        Self { session_id: session_id.into(), subagent: None, cwd: None, transcript_path: None, kind }
    }

    /// Returns the tool call of a `PreTool` or `PostTool` event.
    pub fn tool_call(&self) -> Option<&ToolCall> {
        match &self.kind {
            EventKind::PreTool { call } | EventKind::PostTool { call, .. } => Some(call),
            _ => None,
        }
    }
}

/// A subagent, which has its own context.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Subagent {
    /// Unique within the session.
    pub id: String,
    /// Its profile, such as `security-reviewer`.
    #[serde(rename = "type", default)]
    pub kind: String,
}

/// The kinds of event, each with its own fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum EventKind {
    /// A context starts or restarts.
    SessionStart {
        /// Why the context started.
        #[serde(default)]
        source: StartSource,
    },
    /// The agent receives a prompt.
    Prompt {
        /// The message.
        #[serde(default)]
        text: String,
        /// The client generated the message, not a person, so it does not start a new turn.
        #[serde(default)]
        synthetic: bool,
    },
    /// A tool is about to run.
    PreTool {
        /// The call.
        call: ToolCall,
    },
    /// A tool has run.
    PostTool {
        /// The call.
        call: ToolCall,
        /// The result that the model received.
        #[serde(default)]
        result: ToolResult,
    },
    /// All tool calls of one model response have finished, so the model has seen their results.
    BatchEnd,
    /// A subagent begins.
    SubagentStart,
    /// A subagent is about to finish.
    SubagentStop {
        /// Its final message.
        #[serde(default)]
        last_message: String,
    },
    /// The context is about to be summarised.
    PreCompact,
    /// The agent is about to end its turn.
    Stop {
        /// Its final message.
        #[serde(default)]
        last_message: String,
        /// It is only waiting for its subagents.
        #[serde(default)]
        waiting: bool,
    },
    /// The session has ended.
    SessionEnd,
}

impl EventKind {
    /// Returns the name used in JSON.
    pub fn name(&self) -> &'static str {
        match self {
            Self::SessionStart { .. } => "session_start",
            Self::Prompt { .. } => "prompt",
            Self::PreTool { .. } => "pre_tool",
            Self::PostTool { .. } => "post_tool",
            Self::BatchEnd => "batch_end",
            Self::SubagentStart => "subagent_start",
            Self::SubagentStop { .. } => "subagent_stop",
            Self::PreCompact => "pre_compact",
            Self::Stop { .. } => "stop",
            Self::SessionEnd => "session_end",
        }
    }

    /// Whether the event ends a turn, a context or the session, so that no model response follows by default.
    pub fn is_end_event(&self) -> bool {
        matches!(self, Self::Stop { .. } | Self::SubagentStop { .. } | Self::PreCompact | Self::SessionEnd)
    }
}

/// Why a context begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StartSource {
    /// A new session.
    #[default]
    Startup,
    /// An earlier session was resumed with its context.
    Resume,
    /// The user cleared the context.
    Clear,
    /// The context was replaced by a summary.
    Compact,
}

/// One use of a tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ToolCall {
    /// The agent's name for the tool.
    pub name: String,
    /// The tool's arguments, in the agent's format.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub input: Value,
    /// The actions derived from the arguments.
    #[serde(default)]
    pub actions: Vec<Action>,
}

impl ToolCall {
    /// Whether the tool returns before its command exits.
    pub(crate) fn is_asynchronous(&self) -> bool {
        let is_set = |name: &&str| self.input.get(name).is_some_and(|value| value == true);
        self.name == "Monitor" || ["run_in_background", "is_background", "async", "detach"].iter().any(is_set)
    }

    /// A call of a shell tool.
    pub fn shell(command: impl Into<String>) -> Self {
        Self::from_action("Bash", Action::Shell { command: command.into(), cwd: None })
    }

    /// A call of a read tool.
    pub fn read(path: impl Into<String>) -> Self {
        Self::from_action("Read", Action::Read { path: path.into() })
    }

    /// A call of a tool that writes a whole file.
    pub fn write(path: impl Into<String>, text: impl Into<String>) -> Self {
        Self::from_action("Write", Action::Write { path: path.into(), text: text.into(), replaces: None })
    }

    /// Returns a digest of the name and actions, or of `input` if there are no actions. A retried call has the same
    /// digest.
    pub fn compute_digest(&self) -> String {
        let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
        (&self.name, &self.actions, self.actions.is_empty().then(|| self.input.to_string())).hash(&mut hasher);
        format!("{:016x}", hasher.finish())
    }

    fn from_action(name: &str, action: Action) -> Self {
        Self { name: name.into(), input: Value::Null, actions: vec![action] }
    }
}

/// One action of a tool call. Paths are as the agent sent them: absolute, or relative to its working directory.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    /// Runs a shell command.
    Shell {
        /// The command line.
        command: String,
        /// The command's working directory, if it differs from the agent's.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        cwd: Option<String>,
    },
    /// Reads a file with the agent's read tool.
    Read {
        /// The file.
        path: String,
    },
    /// Searches the contents of a file or directory.
    Search {
        /// The file or directory.
        path: String,
        /// Restricts the search to files that match this glob.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        glob: Option<String>,
    },
    /// Creates or edits a file.
    Write {
        /// The file.
        path: String,
        /// The new text.
        #[serde(default)]
        text: String,
        /// The replaced text; absent when the whole file is written.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        replaces: Option<String>,
    },
    /// Deletes a file.
    Delete {
        /// The file.
        path: String,
    },
}

impl Action {
    /// Returns the command line of a `Shell` action, or the path of any other.
    pub fn command_or_path(&self) -> &str {
        match self {
            Self::Shell { command, .. } => command,
            Self::Read { path } | Self::Search { path, .. } | Self::Write { path, .. } | Self::Delete { path } => path,
        }
    }
}

/// The result that the model received from a tool.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ToolResult {
    /// The tool reported an error.
    pub failed: bool,
    /// A shell command has not exited yet, or the tool does not report its exit code as an error.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub exit_status_unknown: bool,
    /// The output of a read or a shell command, if the agent passes it to hooks.
    pub output: String,
    /// The range of lines that a read returned, if the agent reports it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<Page>,
    /// The whole result, in the agent's format. If present, it is searched for secrets instead of `output`.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub response: Value,
}

/// Whether a hook can replace a tool's result before the model receives it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OutputReplacement {
    /// It can.
    #[default]
    Supported,
    /// It can, unless the tool failed.
    UnlessFailed,
    /// It cannot.
    Unsupported,
}

impl OutputReplacement {
    pub(crate) fn is_supported(self, has_failed: bool) -> bool {
        self == Self::Supported || (self == Self::UnlessFailed && !has_failed)
    }
}

/// A range of lines in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Page {
    /// The first line, counted from 1.
    pub start: usize,
    /// The number of lines.
    pub lines: usize,
}
