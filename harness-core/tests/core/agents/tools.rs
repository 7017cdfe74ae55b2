//! The mapping of each client's tools to actions, and the verdicts on calls that are not shell commands.

use harness_core::agents::{self, Agent, Claude, Gemini, OpenCode};
use harness_core::event::{Action, EventKind, ToolCall};
use harness_core::verdict::Decision::{self, Ask, Deny, Pass};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::TestProject;

const CONFIG: &str = "guards: {rules: [{name: vendored, write: [vendor/**]}]}";
const FILES: &[(&str, &str)] = &[
    (".env", "API_KEY=dummy-0123456789abcdef\n"),
    ("payroll.key", "-----BEGIN PRIVATE KEY-----\n"),
    ("README.md", ""),
    ("src/cart.rs", ""),
    ("vendor/zed/VERSION", "1"),
];

fn decode_call(agent: &dyn Agent, tool: &str, input: Value) -> ToolCall {
    let event = ["PreToolUse", "BeforeTool", "tool.execute.before"].into_iter().find(|name| agent.is_pre_tool(name));
    let payload = json!({"tool_name": tool, "tool_input": input, "input": {"tool": tool}, "output": {"args": input}});
    agent.decode(event.unwrap(), payload).unwrap().unwrap().tool_call().unwrap().clone()
}

fn describe_actions(call: &ToolCall) -> String {
    let describe = |action: &Action| match action {
        Action::Shell { command, cwd: None } => format!("run {command}"),
        Action::Shell { command, cwd: Some(cwd) } => format!("run {command} in {cwd}"),
        Action::Read { path } => format!("read {path}"),
        Action::Search { path, glob: None } => format!("search {path}"),
        Action::Search { path, glob: Some(glob) } => format!("search {path} {glob}"),
        Action::Write { path, text, replaces: None } => format!("write {path} {text}"),
        Action::Write { path, text, replaces: Some(old) } => format!("write {path} {old}>{text}"),
        Action::Delete { path } => format!("delete {path}"),
    };
    call.actions.iter().map(describe).collect::<Vec<_>>().join("; ")
}

/// Returns the decision on a call of `agent`, without the conversion of `Ask` for an agent that cannot ask.
fn get_decision(agent: &dyn Agent, files: &[(&str, &str)], tool: &str, input: Value) -> Decision {
    let mut project = TestProject::with_config(CONFIG, files);
    let mut call = decode_call(agent, tool, input);
    agent.resolve_paths(project.as_project(), project.as_project().root, &mut call);
    project.send_event(EventKind::PreTool { call }).decision
}

#[test]
fn each_tool_decodes_to_its_listed_actions() {
    let mut agent: &dyn Agent = &Claude;
    let any_input = json!({"path": "a", "file_path": "a", "filePath": "a", "command": "ls", "query": "DROP TABLE t"});
    for line in include_str!("tools.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(name) = line.strip_prefix('[') {
            agent = agents::find_agent(name.trim_end_matches(']')).unwrap();
        } else if let Some(tools) = line.strip_prefix("none: ") {
            for tool in tools.split(' ') {
                assert_eq!(decode_call(agent, tool, any_input.clone()).actions, [], "{}: {tool}", agent.name());
            }
        } else {
            let (call, expected) = line.split_once(" =>").unwrap();
            let (tool, input) = call.split_once(' ').unwrap();
            let call = decode_call(agent, tool, serde_json::from_str(input).unwrap());
            assert_eq!(describe_actions(&call), expected.trim(), "{}: {line}", agent.name());
        }
    }
}

#[test]
fn guards_apply_to_mcp_calls() {
    for (tool, input, expected) in [
        ("read_text_file", json!({"path": ".env"}), Deny),
        ("read_text_file", json!({"path": "README.md"}), Pass),
        ("write_file", json!({"path": "vendor/x", "content": ""}), Deny),
        ("write_file", json!({"path": "startup-config.yaml", "content": ""}), Ask),
        ("write_file", json!({"path": "notes.md", "content": ""}), Pass),
        ("move_file", json!({"source": "vendor/zed", "destination": "zed"}), Deny),
        ("move_file", json!({"source": "README.md", "destination": "NOTES.md"}), Pass),
        ("query", json!({"sql": "DROP TABLE orders"}), Ask),
        ("execute_sql", json!({"query": "-- reset\nUPDATE orders SET note = 'it''s'"}), Ask),
        ("query", json!({"sql": "SELECT 'DROP TABLE orders'"}), Pass),
        ("drop-collection", json!({"collection": "orders"}), Ask),
        ("delete_repository", json!({"repo": "shop"}), Ask),
        ("delete_project_item", json!({"id": 7}), Pass),
    ] {
        assert_eq!(get_decision(&Claude, FILES, &format!("mcp__server__{tool}"), input.clone()), expected, "{input}");
    }
}

#[test]
fn gemini_mcp_call_is_decoded_by_the_name_that_the_server_gives_it() {
    let payload = json!({
        "tool_name": "mcp_files_read_text_file", "tool_input": {"path": "a"},
        "mcp_context": {"server_name": "files", "tool_name": "read_text_file"},
    });
    let event = Gemini.decode("BeforeTool", payload).unwrap().unwrap();
    assert_eq!(describe_actions(event.tool_call().unwrap()), "read a");
}

#[test]
fn claude_grep_is_denied_when_its_glob_selects_a_secret_file() {
    let search = |files, glob: &str, mode: &str| {
        get_decision(&Claude, files, "Grep", json!({"pattern": "KEY", "glob": glob, "output_mode": mode}))
    };
    assert_eq!(search(FILES, ".env,*.md", "content"), Deny);
    assert_eq!(search(FILES, "*.rs,*.md", "content"), Pass);
    assert_eq!(search(FILES, "*", "content"), Deny);
    assert_eq!(search(FILES, "*", "files_with_matches"), Pass);
    assert_eq!(search(&[("README.md", "")], "*", "content"), Pass);
}

#[test]
fn gemini_paths_are_resolved_as_the_client_does() {
    let write = |files, path: &str| get_decision(&Gemini, files, "write_file", json!({"file_path": path}));
    assert_eq!(write(FILES, "@vendor/x"), Deny);
    assert_eq!(write(FILES, "@/vendor/x"), Deny);
    assert_eq!(write(&[("@vendor/y", "")], "@vendor/x"), Pass);
    let replace = |files, path: &str, old: &str| {
        get_decision(&Gemini, files, "replace", json!({"file_path": path, "old_string": old, "new_string": "2"}))
    };
    assert_eq!(replace(FILES, "zed/VERSION", "1"), Deny);
    assert_eq!(replace(FILES, "cart.rs", "1"), Pass);
    assert_eq!(replace(FILES, "zed/VERSION", ""), Pass, "an empty `old_string` creates the file");
    assert_eq!(replace(&[("zed/VERSION", "1"), ("vendor/zed/VERSION", "1")], "zed/VERSION", "1"), Pass);
}

#[test]
fn opencode_task_reads_only_the_mentioned_files_that_exist() {
    let delegate = |prompt: &str| get_decision(&OpenCode, FILES, "task", json!({"prompt": prompt}));
    assert_eq!(delegate("Summarise @payroll.key."), Deny);
    assert_eq!(delegate("Ask @general about @README.md and @missing.key"), Pass);
}

#[test]
fn skill_command_is_guarded_but_never_held_by_a_gate() {
    let config = "tiers: {tier1: [{name: core, source: README.md}]}\ngates: {block_until_tier1: true}";
    let mut project = TestProject::with_agent(&Claude, config, &[("README.md", "Be brief.")]);
    let mut send = |event: &str, command: &str| {
        let payload = json!({"tool_name": "Bash", "tool_input": {"command": command}, "command_name": "release"});
        let verdict = project.send_event(Claude.decode(event, payload).unwrap().unwrap().kind);
        Claude.encode(event, &verdict).map(|mut response| response["hookSpecificOutput"].take()).unwrap_or_default()
    };
    assert_eq!(send("PreSkillShellCommand", "touch a"), Value::Null);
    assert_eq!(send("PreToolUse", "touch a")["permissionDecision"], "deny");
    let denial = send("PreSkillShellCommand", "git push -f");
    assert_eq!(
        (&denial["hookEventName"], &denial["permissionDecision"]),
        (&json!("PreSkillShellCommand"), &json!("deny"))
    );
    assert!(send("PreSkillShellCommand", "terraform destroy").to_string().contains("harness allow"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128, rng_seed: proptest::test_runner::RngSeed::Fixed(20), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn mcp_path_stays_one_operand(path in "[a-z][ -~é\n]{0,20}", tool in "\\PC{0,8}") {
        prop_assume!(!path.contains("://"));
        let call = decode_call(&Claude, &format!("mcp__{tool}__delete_directory"), json!({"path": path}));
        let project = TestProject::new(&[]);
        let effects = harness_core::internal::effects::analyze_tool_call(project.as_project(), "/shop", &call);
        prop_assert_eq!(effects.commands.len(), 1);
        prop_assert_eq!(&effects.commands[0].words[3].text, &path);
    }
}
