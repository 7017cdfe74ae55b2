//! The files that each agent reads, and how it handles invalid ones.
//!
//! The entries for Claude Code, Codex and Copilot CLI come from observed behavior, Gemini CLI's from its source, and
//! Cursor's from its documentation. Lists are space-separated strings.

pub(super) struct Dialect {
    pub name: &'static str,
    /// The agent's directory in a project.
    pub project_directory: &'static str,
    /// The agent's directory under the home directory, and the environment variable that overrides it.
    pub user_directory: (&'static str, &'static str),
    /// The subdirectories of `user_directory` that contain transcripts, logs and copies of edited files.
    pub history_directories: &'static [&'static str],
    /// The router's file name, and the maximum number of bytes that the agent reads from it.
    pub router: (&'static str, Option<usize>),
    pub skills: LoaderOptions,
    /// Subagents in `agents/*.md`.
    pub subagents: Option<LoaderOptions>,
    pub hook_schema: HookSchema,
}

/// How an agent loads skills or subagents.
#[derive(Clone, Copy)]
pub(super) struct LoaderOptions {
    pub yaml: YamlStrictness,
    pub needs_name: bool,
    pub accepts_bom: bool,
    pub searches_subdirectories: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum YamlStrictness {
    Strict,
    /// The agent quotes single-line values that contain special characters, then parses again.
    Repairing,
    /// The agent falls back to line-based parsing, so it accepts any input.
    Permissive,
}

pub(super) struct HookSchema {
    /// The files that define hooks, relative to the agent's directory. `hooks/*` means every JSON file in `hooks`.
    pub files: &'static [&'static str],
    pub accepts_comments: bool,
    pub accepts_bom: bool,
    /// The allowed top-level keys. If empty, any key is allowed.
    pub top_level_keys: &'static [&'static str],
    pub events: &'static [&'static str],
    /// The keys in `hooks` that are settings instead of events.
    pub option_keys: &'static [&'static str],
    /// Whether handlers are nested in `{"matcher": …, "hooks": […]}` groups; `None` if both forms work.
    pub grouped: Option<bool>,
    /// Each valid handler `type`, with the keys of which at least one is required. The first type may be the default.
    pub types: &'static [(&'static str, &'static [&'static str])],
    pub needs_type: bool,
    /// The events for which one malformed entry invalidates the whole file, or `*` for all events.
    pub fatal_events: &'static [&'static str],
    /// Whether a matcher that is not a string is malformed.
    pub requires_string_matcher: bool,
    /// Pairs of a Claude Code tool name and this agent's name for the same tool.
    pub renamed_tools: &'static [(&'static str, &'static str)],
    pub timeout_keys: &'static [&'static str],
    pub timeout_in_milliseconds: bool,
    /// The environment variables that contain the project root.
    pub root_variables: &'static [&'static str],
    /// The shell expression for the project root, for an agent that runs hooks in the session's working directory.
    pub root_expression: Option<&'static str>,
}

const LENIENT: LoaderOptions = LoaderOptions {
    yaml: YamlStrictness::Repairing,
    needs_name: false,
    accepts_bom: true,
    searches_subdirectories: true,
};

pub(super) static ALL: [&Dialect; 5] = [&CLAUDE, &CODEX, &GEMINI, &COPILOT, &CURSOR];

pub(super) static CLAUDE: Dialect = Dialect {
    name: "Claude Code",
    project_directory: ".claude",
    user_directory: (".claude", "CLAUDE_CONFIG_DIR"),
    history_directories: &[
        "sessions",
        "session-env",
        "file-history",
        "shell-snapshots",
        "paste-cache",
        "debug",
        "todos",
    ],
    router: ("CLAUDE.md", Some(4 << 20)),
    skills: LoaderOptions { searches_subdirectories: false, ..LENIENT },
    subagents: Some(LoaderOptions { needs_name: true, ..LENIENT }),
    hook_schema: HookSchema {
        files: &["settings.json", "settings.local.json"],
        accepts_comments: false,
        accepts_bom: true,
        top_level_keys: &[],
        #[rustfmt::skip]
        events: &[
            "SessionStart", "SessionEnd", "UserPromptSubmit", "UserPromptExpansion", "PreToolUse", "PostToolUse",
            "PostToolUseFailure", "PostToolBatch", "PermissionRequest", "PermissionDenied", "SubagentStart",
            "SubagentStop", "PreCompact", "PostCompact", "Stop", "StopFailure", "Notification", "Interrupt",
            "PreModelSwitch", "PostModelSwitch", "Setup", "TeammateIdle", "TaskCreated", "TaskCompleted", "Elicitation",
            "ElicitationResult", "ConfigChange", "WorktreeCreate", "WorktreeRemove", "InstructionsLoaded", "CwdChanged",
            "FileChanged", "DirectoryAdded", "MessageDisplay", "PreSkillShellCommand",
        ],
        option_keys: &[],
        grouped: Some(true),
        types: &[
            ("command", &["command"]),
            ("http", &["url"]),
            ("prompt", &["prompt"]),
            ("agent", &["prompt"]),
            ("mcp_tool", &["tool"]),
        ],
        needs_type: true,
        fatal_events: &["PreToolUse", "PermissionRequest"],
        requires_string_matcher: true,
        renamed_tools: &[],
        timeout_keys: &["timeout"],
        timeout_in_milliseconds: false,
        root_variables: &["CLAUDE_PROJECT_DIR"],
        root_expression: Some("$CLAUDE_PROJECT_DIR"),
    },
};

pub(super) static CODEX: Dialect = Dialect {
    name: "Codex",
    project_directory: ".codex",
    user_directory: (".codex", "CODEX_HOME"),
    history_directories: &["sessions", "archived_sessions", "shell_snapshots", "log"],
    router: ("AGENTS.md", Some(32 << 10)),
    skills: LoaderOptions { accepts_bom: false, ..LENIENT },
    subagents: None,
    hook_schema: HookSchema {
        files: &["hooks.json", "config.toml"],
        accepts_comments: false,
        accepts_bom: false,
        top_level_keys: &["hooks", "description"],
        #[rustfmt::skip]
        events: &[
            "SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PermissionRequest",
            "SubagentStart", "SubagentStop", "PreCompact", "PostCompact", "Stop", "Interrupt",
        ],
        option_keys: &["state"],
        grouped: Some(true),
        types: &[("command", &["command"]), ("prompt", &[]), ("agent", &[]), ("mcp_tool", &[])],
        needs_type: true,
        fatal_events: &["*"],
        requires_string_matcher: true,
        renamed_tools: &[],
        timeout_keys: &["timeout"],
        timeout_in_milliseconds: false,
        root_variables: &[],
        root_expression: Some("$(git rev-parse --show-toplevel)"),
    },
};

static GEMINI: Dialect = Dialect {
    name: "Gemini CLI",
    project_directory: ".gemini",
    user_directory: (".gemini", ""),
    history_directories: &["tmp", "history"],
    router: ("GEMINI.md", None),
    skills: LoaderOptions {
        yaml: YamlStrictness::Permissive,
        needs_name: true,
        accepts_bom: false,
        searches_subdirectories: false,
    },
    subagents: Some(LoaderOptions {
        yaml: YamlStrictness::Strict,
        needs_name: true,
        accepts_bom: false,
        searches_subdirectories: false,
    }),
    hook_schema: HookSchema {
        files: &["settings.json"],
        accepts_comments: true,
        accepts_bom: false,
        top_level_keys: &[],
        #[rustfmt::skip]
        events: &[
            "SessionStart", "SessionEnd", "BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool", "BeforeModel",
            "AfterModel", "BeforeToolSelection", "PreCompress", "Notification",
        ],
        option_keys: &["enabled", "disabled", "notifications"],
        grouped: Some(true),
        types: &[("command", &["command"]), ("plugin", &[]), ("runtime", &["name"])],
        needs_type: true,
        fatal_events: &[],
        requires_string_matcher: true,
        renamed_tools: &[
            ("Bash", "run_shell_command"),
            ("Read", "read_file"),
            ("Write", "write_file"),
            ("Edit", "replace"),
        ],
        timeout_keys: &["timeout"],
        timeout_in_milliseconds: true,
        root_variables: &["GEMINI_PROJECT_DIR", "CLAUDE_PROJECT_DIR"],
        root_expression: None,
    },
};

static COPILOT: Dialect = Dialect {
    name: "Copilot CLI",
    project_directory: ".github",
    user_directory: (".copilot", "COPILOT_HOME"),
    history_directories: &["session-state", "logs"],
    router: ("copilot-instructions.md", None),
    skills: LoaderOptions { yaml: YamlStrictness::Strict, ..LENIENT },
    subagents: Some(LoaderOptions { searches_subdirectories: false, ..LENIENT }),
    hook_schema: HookSchema {
        files: &["hooks/*"],
        accepts_comments: false,
        accepts_bom: false,
        top_level_keys: &[],
        #[rustfmt::skip]
        events: &[
            "sessionStart", "sessionEnd", "userPromptSubmitted", "userPromptTransformed", "preToolUse", "postToolUse",
            "postToolUseFailure", "permissionRequest", "subagentStart", "subagentStop", "preCompact", "agentStop",
            "errorOccurred", "notification", "SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse",
            "PostToolUse", "PostToolUseFailure", "PermissionRequest", "SubagentStart", "SubagentStop", "PreCompact",
            "Stop", "ErrorOccurred", "Notification",
        ],
        option_keys: &[],
        grouped: None,
        types: &[("command", &["bash", "command", "exec", "powershell"]), ("http", &["url"]), ("prompt", &["prompt"])],
        needs_type: false,
        fatal_events: &[],
        requires_string_matcher: false,
        renamed_tools: &[],
        timeout_keys: &["timeoutSec", "timeout"],
        timeout_in_milliseconds: false,
        root_variables: &["COPILOT_PROJECT_DIR", "CLAUDE_PROJECT_DIR"],
        root_expression: None,
    },
};

static CURSOR: Dialect = Dialect {
    name: "Cursor",
    project_directory: ".cursor",
    user_directory: (".cursor", ""),
    history_directories: &["chats"],
    router: ("", None),
    skills: LENIENT,
    subagents: None,
    hook_schema: HookSchema {
        files: &["hooks.json"],
        accepts_comments: true,
        accepts_bom: true,
        top_level_keys: &[],
        #[rustfmt::skip]
        events: &[
            "sessionStart", "sessionEnd", "beforeSubmitPrompt", "preToolUse", "postToolUse", "postToolUseFailure",
            "beforeShellExecution", "afterShellExecution", "beforeMCPExecution", "afterMCPExecution", "beforeReadFile",
            "afterFileEdit", "beforeTabFileRead", "afterTabFileEdit", "subagentStart", "subagentStop", "preCompact",
            "stop", "afterAgentResponse", "afterAgentThought", "workspaceOpen",
        ],
        option_keys: &[],
        grouped: Some(false),
        types: &[("command", &["command"]), ("prompt", &["prompt"])],
        needs_type: false,
        fatal_events: &[],
        requires_string_matcher: true,
        renamed_tools: &[("Bash", "Shell"), ("Edit", "Write")],
        timeout_keys: &["timeout"],
        timeout_in_milliseconds: false,
        root_variables: &["CURSOR_PROJECT_DIR", "CLAUDE_PROJECT_DIR"],
        root_expression: None,
    },
};

/// Claude Code's tools, including those of earlier versions and optional features, which are harmless to list.
#[rustfmt::skip]
pub(super) const CLAUDE_TOOLS: &[&str] = &[
    "Agent", "Artifact", "AskUserQuestion", "Bash", "BashOutput", "CronCreate", "CronDelete", "CronList", "Edit",
    "EndConversation", "EnterPlanMode", "EnterWorktree", "ExitPlanMode", "ExitWorktree", "Glob", "Grep", "KillBash",
    "KillShell", "LS", "LSP", "ListAgents", "ListMcpResourcesTool", "MCPSearch", "Monitor", "MultiEdit", "NotebookEdit",
    "NotebookRead", "PowerShell", "PushNotification", "Read", "ReadMcpResourceTool", "RemoteTrigger", "ReportFindings",
    "ScheduleWakeup", "SendFeedback", "SendMessage", "SendUserFile", "Skill", "SlashCommand", "Task", "TaskCreate",
    "TaskGet", "TaskList", "TaskOutput", "TaskStop", "TaskUpdate", "TeamCreate", "TeamDelete", "TodoRead", "TodoWrite",
    "ToolSearch", "WaitForMcpServers", "WebFetch", "WebSearch", "Workflow", "Write",
];

/// Returns the tool whose name differs from `name` only in case.
pub(super) fn find_miscased_tool(name: &str) -> Option<&'static str> {
    CLAUDE_TOOLS.iter().copied().find(|tool| tool.eq_ignore_ascii_case(name) && *tool != name)
}

impl Dialect {
    pub(crate) fn is_same_agent(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
