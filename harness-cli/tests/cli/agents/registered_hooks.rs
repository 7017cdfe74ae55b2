use serde_json::json;

use super::{AgentHooks, CODEX, CONFIG, HOOK_AGENTS, read_json, run_init};
use crate::support::{Sandbox, assert_contains_all, run};

#[test]
fn registered_hook_evaluates_tool_call_for_each_agent() {
    let project = Sandbox::with_git_repo(&[CONFIG]);
    run_init(&project, &HOOK_AGENTS.map(|hooks| hooks.agent));
    for hooks in HOOK_AGENTS {
        assert_contains_all(hooks.evaluate_shell_command(&project, "touch forbidden"), &["Not here."]);
        assert_eq!(
            hooks.evaluate_shell_command(&project, "touch fine").trim().trim_matches(['{', '}']),
            "",
            "{}",
            hooks.agent
        );
    }
}

#[test]
fn codex_hook_finds_project_from_subdirectory() {
    let project = Sandbox::with_git_repo(&[CONFIG, ("web/app/a.js", "")]);
    run_init(&project, &["codex"]);
    let mut command = CODEX.build_command(&project, "PreToolUse");
    let response = run(command.current_dir(project.path("web/app")), CODEX.build_payload(&project, "touch forbidden"));
    assert_contains_all(response.ok().stdout, &["Not here."]);
}

#[test]
fn codex_workdir_does_not_select_project() {
    let project =
        Sandbox::with_git_repo(&[CONFIG, ("lib/startup-config.yaml", "checks: [{name: a, command: touch ran}]")]);
    run_init(&project, &["codex"]);
    for workdir in [project.path("lib"), project.path("..")] {
        let call = json!({"cwd": workdir, "tool_name": "Bash", "tool_input": {"command": "touch forbidden"}});
        let response = run(
            &mut CODEX.build_command(&project, "PreToolUse"),
            project.build_payload("PreToolUse", call).to_string(),
        );
        assert_contains_all(response.ok().stdout, &["Not here."]);
    }
    assert!(!project.exists("lib/ran"));
}

#[test]
fn global_codex_hook_works_outside_home_directory() {
    let (project, home) = (Sandbox::with_git_repo(&[]), Sandbox::new(&[]));
    let arguments = ["init", "--global", "--platform", "codex"];
    run(project.build_command(crate::support::HARNESS).args(arguments).env("HOME", &home.root), "").ok();
    let mut hook = CODEX.build_command(&home, "PreToolUse");
    let response =
        run(hook.current_dir(&project.root).env("HOME", &home.root), CODEX.build_payload(&project, "git push --force"));
    assert_contains_all(response.ok().stdout, &["deny"]);
}

#[test]
fn missing_executable_is_reported_and_does_not_block() {
    let project = Sandbox::with_git_repo(&[CONFIG]);
    run_init(&project, &HOOK_AGENTS.map(|hooks| hooks.agent));
    std::fs::remove_dir_all(project.path(".harness/state")).unwrap();
    for hooks in HOOK_AGENTS {
        for event in read_json(&project, hooks.file)["hooks"].as_object().unwrap().keys() {
            let response = run(&mut hooks.build_command(&project, event), "{}").ok().json();
            let expects_warning =
                ["start", "prompt", "beforeagent"].iter().any(|part| event.to_lowercase().contains(part));
            if expects_warning && !event.to_lowercase().starts_with("subagent") {
                assert_contains_all(response, &["harness is not installed"]);
            } else {
                assert!(response.is_null() || response == json!({}), "{event}: {response}");
            }
        }
    }
}

#[test]
fn copilot_call_is_evaluated_once_in_copilot_format() {
    let project = Sandbox::with_git_repo(&[CONFIG]);
    let claude = AgentHooks { agent: "claude", file: ".claude/settings.json", ..CODEX };
    let run_claude_hook = || {
        let call = json!({"timestamp": "now", "tool_name": "Bash", "tool_input": {"command": "touch forbidden"}});
        let mut command = claude.build_command(&project, "PreToolUse");
        run(command.env("COPILOT_PROJECT_DIR", &project.root), project.build_payload("PreToolUse", call).to_string())
            .ok()
            .json()
    };
    run_init(&project, &["claude"]);
    assert_eq!(run_claude_hook()["permissionDecision"], "deny");
    run_init(&project, &["copilot"]);
    assert!(run_claude_hook().is_null());
    assert_contains_all(claude.evaluate_shell_command(&project, "touch forbidden"), &["hookSpecificOutput"]);
}

#[test]
fn invalid_payload_is_denied_in_each_agent_format() {
    let project = Sandbox::new(&[CONFIG]);
    for hooks in HOOK_AGENTS {
        let response =
            run(project.build_command(crate::support::HARNESS).args(["hook", hooks.agent, hooks.pre_tool]), "{");
        let response = response.ok().json().to_string();
        assert!(response.contains("\"deny\"") || response.contains("\"block\""), "{response}");
    }
}
