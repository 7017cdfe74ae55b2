//! Decoding of recorded client payloads. Each table row is `FIXTURE: EXPECTED EVENT`; a fixture's name starts with
//! its hook event.

use harness_core::agents::{self, Agent, Claude, Codex, Copilot, Cursor, Custom, Gemini, OpenCode};
use harness_core::event::{Action, Event, EventKind};
use serde_json::json;

use super::{load_payload, read_fixture};

const PATCH: &str = "write src/new.txt new; delete src/a.txt; write src/b.txt alpha>beta; delete GEMINI.md";

fn describe_event(event: &Event) -> String {
    let action = |action: &Action| match action {
        Action::Shell { command, cwd: None } => format!("run {command}"),
        Action::Shell { command, cwd: Some(cwd) } => format!("run {command} in {cwd}"),
        Action::Read { path } => format!("read {path}"),
        Action::Search { path, .. } => format!("search {path}"),
        Action::Write { path, text, replaces: None } => format!("write {path} {}", text.trim()),
        Action::Write { path, text, replaces: Some(old) } => format!("write {path} {}>{}", old.trim(), text.trim()),
        Action::Delete { path } => format!("delete {path}"),
    };
    let actions = event.tool_call().map(|call| call.actions.iter().map(action).collect::<Vec<_>>().join("; "));
    let detail = match &event.kind {
        EventKind::SessionStart { source } => format!("{source:?}"),
        EventKind::Prompt { synthetic: true, .. } => "synthetic".into(),
        EventKind::Prompt { text, .. } => text.clone(),
        EventKind::PostTool { result, .. } if result.failed => "failed".into(),
        EventKind::PostTool { result, .. } => result.page.map(|page| format!("{page:?}")).unwrap_or_default(),
        EventKind::Stop { waiting: true, .. } => "waiting".into(),
        EventKind::Stop { last_message, .. } | EventKind::SubagentStop { last_message } => last_message.clone(),
        _ => String::new(),
    };
    let subagent = event.subagent.as_ref().map(|subagent| format!("[{}]", subagent.kind));
    let parts = [subagent.unwrap_or_default(), event.kind.name().into(), actions.unwrap_or_default(), detail];
    harness_core::internal::util::text::collapse_whitespace(
        &parts.join(" ").replace(&format!("{}/", event.cwd.as_deref().unwrap_or("\0")), ""),
    )
}

fn assert_decoded_events(agent: &dyn Agent, table: &str) {
    let mut mismatches = Vec::new();
    for (file, expected) in table.trim().lines().map(|row| row.trim().split_once(": ").unwrap()) {
        let name = file.trim_start_matches("claude-settings-").split('-').next().unwrap();
        let event = agent.decode(name, load_payload(agent.name(), file)).unwrap();
        let actual = event.as_ref().map_or("nothing".into(), describe_event);
        // OpenCode's plugin adds the session's fields itself.
        let has_session_fields = |event: &Event| !event.session_id.is_empty() && event.cwd.is_some();
        if actual != expected.replace("PATCH", PATCH)
            || !(agent.name() == "opencode" || event.iter().all(has_session_fields))
        {
            mismatches.push(format!("{file}: {actual}"));
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
fn claude_payloads_decode_to_expected_events() {
    assert_decoded_events(
        &Claude,
        "SessionStart-fork: session_start Resume
        SessionStart-clear: session_start Clear
        SessionStart-compact-in-subagent: [general-purpose] session_start Compact
        UserPromptSubmit: prompt Tidy up the project.
        UserPromptSubmit-task-notification: prompt synthetic
        PreToolUse-Bash: pre_tool run echo hello
        PreToolUse-Edit: pre_tool write README.md two>2
        PreToolUse-Write: pre_tool write new.txt hello
        PreToolUse-NotebookEdit: pre_tool write nb.ipynb x = 2
        PreToolUse-Grep: pre_tool search .
        PreToolUse-mcp: pre_tool
        PreToolUse-Read-in-subagent: [general-purpose] pre_tool read README.md
        PostToolUse-Read: post_tool read README.md Page { start: 1, lines: 4 }
        PostToolUse-Read-past-end: post_tool read README.md Page { start: 99, lines: 0 }
        PostToolUseFailure-Bash: post_tool run echo oops >&2; exit 3 failed
        PostToolBatch: batch_end
        SubagentStart: [general-purpose] subagent_start
        SubagentStop: [general-purpose] subagent_stop The files are fine.
        SubagentStop-compaction: nothing
        PreCompact: pre_compact
        CwdChanged: nothing
        Stop: stop All tidy.
        Stop-background-task: stop waiting
        SessionEnd: session_end",
    );
}

#[test]
fn codex_payloads_decode_to_expected_events() {
    assert_decoded_events(
        &Codex,
        "SessionStart: session_start Startup
        SessionStart-compact: session_start Compact
        UserPromptSubmit: prompt do the task
        PreToolUse-Bash: pre_tool run cat rules/style.md
        PreToolUse-Bash-child: [default] pre_tool run touch ran_child
        PreToolUse-apply_patch: pre_tool PATCH
        PreToolUse-apply_patch-via-shell: pre_tool write via_shell.txt x
        PostToolUse-apply_patch: post_tool PATCH
        SubagentStart-child: [default] subagent_start
        SubagentStop-child: [default] subagent_stop done 4
        PreCompact: pre_compact
        PostCompact: nothing
        Stop: stop done 8
        SessionEnd: session_end",
    );
}

#[test]
fn gemini_payloads_decode_to_expected_events() {
    assert_decoded_events(
        &Gemini,
        "SessionStart-resume: session_start Resume
        BeforeAgent: prompt do the task
        BeforeTool-read_file: pre_tool read rules/style.md
        BeforeTool-write_file: pre_tool write src/new.txt new
        BeforeTool-replace: pre_tool write src/a.txt alpha>beta
        AfterTool-run_shell_command: post_tool run cat private/rule.md
        AfterTool-run_shell_command-exit3: post_tool run echo failing now; exit 3 failed
        AfterTool-read_file-missing: post_tool read missing.md failed
        PreCompress: nothing
        AfterAgent: stop done 9
        SessionEnd: session_end",
    );
}

#[test]
fn copilot_payloads_decode_to_expected_events() {
    assert_decoded_events(
        &Copilot,
        "sessionStart: session_start Startup
        userPromptSubmitted: prompt do the task
        userPromptSubmitted-child: nothing
        preToolUse-view: pre_tool read rules/style.md
        preToolUse-create: pre_tool write src/new.txt new
        preToolUse-edit: pre_tool write src/a.txt alpha>beta
        preToolUse-apply_patch: pre_tool PATCH
        postToolUse-bash-child: [task] post_tool run touch ran_child
        postToolUse-bash-exit3: post_tool run echo failing now; exit 3 failed
        postToolUseFailure-view-missing: post_tool read missing.md failed
        subagentStart-child: [task] subagent_start
        subagentStop-child: [task] subagent_stop done 3
        agentStop-child: nothing
        agentStop: stop
        preCompact: pre_compact
        sessionEnd: session_end
        claude-settings-UserPromptSubmit: prompt do the task
        claude-settings-PreToolUse-Bash-child: [task] pre_tool run touch ran_child
        claude-settings-PreToolUse-Write: pre_tool write src/new.txt new
        claude-settings-PreToolUse-Edit-patch: pre_tool PATCH
        claude-settings-PostToolUse-Read: post_tool read rules/style.md
        claude-settings-SubagentStart-child: [task] subagent_start
        claude-settings-Stop-child: nothing
        claude-settings-Stop: stop",
    );
}

#[test]
fn opencode_payloads_decode_to_expected_events() {
    assert_decoded_events(
        &OpenCode,
        r#"chat.message: prompt "do the task"
        tool.execute.before-bash: pre_tool run touch ran_deny
        tool.execute.before-read: pre_tool read /home/dev/project/rules/style.md
        tool.execute.before-write: pre_tool write /home/dev/project/src/new.txt new
        tool.execute.before-edit: pre_tool write /home/dev/project/src/a.txt alpha>beta
        tool.execute.before-apply_patch: pre_tool PATCH
        tool.execute.after-bash: post_tool run touch ran_return
        tool.execute.after-bash-exit3: post_tool run echo failing now; exit 3 failed
        experimental.session.compacting: pre_compact"#,
    );
}

#[test]
fn cursor_payloads_decode_to_expected_events() {
    assert_decoded_events(
        &Cursor,
        "preToolUse-Shell: pre_tool run npm test in web
        preToolUse-Write: pre_tool write src/new.txt new
        preToolUse-Delete: pre_tool delete src/a.txt
        stop: stop
        stop-aborted: nothing",
    );
}

#[test]
fn copilot_subagent_uses_parent_session_id() {
    let session = |name, file| Copilot.decode(name, load_payload("copilot", file)).unwrap().unwrap().session_id;
    let parent = session("subagentStart", "subagentStart-child");
    assert_ne!(load_payload("copilot", "postToolUse-bash-child")["sessionId"], parent);
    assert_eq!(session("postToolUse", "postToolUse-bash-child"), parent);
    assert_eq!(session("PreToolUse", "claude-settings-PreToolUse-Bash-child"), parent);
}

#[test]
fn copilot_tool_arguments_in_a_json_string_are_rejected() {
    let payload = json!({"toolName": "bash", "toolArgs": r#"{"command": "ls"}"#});
    assert_eq!(Copilot.decode("preToolUse", payload).unwrap_err().help.unwrap(), "upgrade Copilot CLI");
    let payload = json!({"toolName": "bash", "toolArgs": {"command": "ls"}});
    assert_eq!(describe_event(&Copilot.decode("preToolUse", payload).unwrap().unwrap()), "pre_tool run ls");
}

#[test]
fn gemini_mcp_tool_name_is_normalized_and_manual_compaction_is_decoded() {
    let payload =
        json!({"tool_name": "mcp_prod_db_query", "mcp_context": {"server_name": "prod_db", "tool_name": "query"}});
    assert_eq!(Gemini.decode("BeforeTool", payload).unwrap().unwrap().tool_call().unwrap().name, "mcp__prod_db__query");
    let compaction = Gemini.decode("PreCompress", json!({"trigger": "manual"})).unwrap().unwrap();
    assert_eq!(compaction.kind, EventKind::PreCompact);
}

#[test]
fn custom_event_with_unknown_action_is_rejected() {
    let create_payload =
        |action| json!({"session_id": "s", "call": {"name": "sh", "actions": [{"action": action, "command": "ls"}]}});
    assert_eq!(
        describe_event(&Custom.decode("pre_tool", create_payload("shell")).unwrap().unwrap()),
        "pre_tool run ls"
    );
    assert!(Custom.decode("pre_tool", create_payload("shel")).unwrap_err().message.contains("`shel`"));
}

#[test]
fn only_assistant_text_is_extracted_from_transcript() {
    for (agent, expected) in [
        ("claude", "Looking around.The bug is fixed.The tests pass."),
        ("codex", "bye"),
        ("gemini", "bye"),
        ("copilot", "bye"),
    ] {
        let transcript = read_fixture(&format!("{agent}/transcript.jsonl"));
        let lines = transcript.split(|byte| *byte == b'\n');
        let messages: Vec<_> =
            lines.filter_map(|line| agents::find_agent(agent).unwrap().extract_assistant_text(line)).collect();
        assert_eq!(messages.concat(), expected, "{agent}");
    }
}

#[test]
fn wrongly_typed_payload_field_does_not_panic() {
    let samples = [
        ("claude", "PostToolUse", "PostToolUse-Read"),
        ("codex", "PreToolUse", "PreToolUse-apply_patch-via-shell"),
        ("gemini", "AfterTool", "AfterTool-run_shell_command"),
        ("copilot", "postToolUse", "postToolUse-bash-child"),
        ("opencode", "tool.execute.after", "tool.execute.after-bash"),
        ("cursor", "preToolUse", "preToolUse-Write"),
    ];
    for (agent, event, file) in samples {
        let sample = load_payload(agent, file);
        for key in sample.as_object().unwrap().keys() {
            for value in [json!(null), json!(7), json!("é"), json!([[]]), json!({"é": 1})] {
                let mut payload = sample.clone();
                payload[key] = value;
                assert!(agents::find_agent(agent).unwrap().decode(event, payload).unwrap().is_some(), "{file}: {key}");
            }
        }
    }
}
