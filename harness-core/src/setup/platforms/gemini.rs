//! Gemini CLI.

use serde_json::{Value, json};

use super::{AgentSimulator, HookEvent, HookSpec, Platform, claude, read_json_settings, resolve_user_file};
use crate::host::project::Project;
use crate::report::Finding;
use crate::setup::registration::Handler;
use crate::util::path;

const FILE: &str = ".gemini/settings.json";

pub(super) static GEMINI: Platform = Platform {
    name: "gemini",
    title: "Gemini CLI",
    marker_paths: &[".gemini", "GEMINI.md"],
    instructions: &["GEMINI.md"],
    hooks: Some(HookSpec {
        file: FILE,
        build_handler: |command, seconds| json!({"type": "command", "name": "harness", "command": command, "timeout": seconds.saturating_mul(1000)}),
        get_timeout_seconds: |handler| Some(handler.get("timeout").and_then(Value::as_u64).unwrap_or(60_000) / 1000),
        events: &[
            HookEvent::new("SessionStart", "session_start"),
            HookEvent::new("BeforeAgent", "prompt"),
            HookEvent::new("BeforeTool", "pre_tool"),
            HookEvent::new("AfterTool", "post_tool"),
            HookEvent::new("PreCompress", "pre_compact"),
            HookEvent::new("AfterAgent", "stop"),
            HookEvent::new("SessionEnd", "session_end"),
        ],
        find_blocking_settings,
        check_trust: Some(check_trust),
        caveat: Some("always start Gemini CLI in the project's root: started in a subdirectory, it loads no hooks"),
        simulator: Some(AgentSimulator {
            root_variable: Some("GEMINI_PROJECT_DIR"),
            build_payload: |name, event| {
                claude::build_payload_with(name, event, [("tool_name", json!("run_shell_command"))])
            },
            is_blocking_response: claude::is_blocking_response,
        }),
        ..HookSpec::DEFAULT
    }),
    plugin: None,
    plan_extra: None,
};

fn resolve_gemini_file(project: Project<'_>, name: &str) -> String {
    resolve_user_file(project, "GEMINI_CLI_HOME", "~", &format!(".gemini/{name}"))
}

fn find_blocking_settings(project: Project<'_>) -> Vec<Finding> {
    let (mut findings, mut is_decided) = (Vec::new(), false);
    for file in [FILE.into(), resolve_gemini_file(project, "settings.json")] {
        let settings = read_json_settings(project, &file);
        let hooks_enabled = settings.pointer("/hooksConfig/enabled").and_then(Value::as_bool).filter(|_| !is_decided);
        is_decided |= hooks_enabled.is_some();
        if hooks_enabled == Some(false) {
            findings.push(Finding::with_location(&file, None, "`hooksConfig.enabled` is off; remove it"));
        }
        let disabled = settings.pointer("/hooksConfig/disabled").and_then(Value::as_array);
        if disabled.is_some_and(|names| names.contains(&json!("harness"))) {
            findings.push(Finding::with_location(
                &file,
                None,
                "`hooksConfig.disabled` names harness; type /hooks enable harness",
            ));
        }
    }
    findings
}

/// Of the matching rules in `trustedFolders.json`, the one with the longest path takes precedence.
fn check_trust(project: Project<'_>, _: &[&Handler]) -> Option<String> {
    let user_settings = read_json_settings(project, &resolve_gemini_file(project, "settings.json"));
    let is_trust_disabled = user_settings.pointer("/security/folderTrust/enabled") == Some(&json!(false));
    let (rules, root) = (
        read_json_settings(project, &resolve_gemini_file(project, "trustedFolders.json")),
        project.host.resolve(project.root),
    );
    let applies_to_root = |(directory, level): &(&String, &Value)| {
        let directory = path::join(directory, if *level == "TRUST_PARENT" { ".." } else { "" });
        path::strip_directory_prefix(&project.host.resolve(&directory), &root).is_some()
    };
    let rule =
        rules.as_object().into_iter().flatten().filter(applies_to_root).max_by_key(|(directory, _)| directory.len());
    let trusted = is_trust_disabled
        || project.host.env("GEMINI_CLI_TRUST_WORKSPACE").as_deref() == Some("true")
        || rule.is_some_and(|(_, level)| level != "DO_NOT_TRUST");
    (!trusted).then(|| "Gemini CLI does not trust this directory; start `gemini` here and trust it".into())
}
