use harness_core::host::Output;
use serde_json::{Value, json};

use super::SETTINGS;
use crate::support::TestProject;

fn create_matcher_group(command: &str, timeout: u64) -> Value {
    json!({"matcher": "", "hooks": [{"type": "command", "command": command, "timeout": timeout}]})
}

#[test]
fn uninstall_restores_settings_byte_for_byte() {
    let foreign = r#"{"permissions":{"deny":["Bash(curl *)"]},"hooks":{"Stop":[{"hooks":[{"type":"command","command":"ding"}]}]}}"#;
    let pretty = serde_json::to_string_pretty(&serde_json::from_str::<Value>(foreign).unwrap()).unwrap();
    let (tabs, windows) = (pretty.replace("  ", "\t"), format!("\u{feff}{}\r\n", pretty.replace('\n', "\r\n")));
    for original in [
        foreign,
        &pretty,
        &tabs,
        &windows,
        "",
        "{}",
        "{\"hooks\": {\"Stop\": []}}",
        "// why\n{\n  \"a\": 1, // so\n}\n",
    ] {
        let project = TestProject::new(&[(SETTINGS, original)]);
        for level in [2, 0, 0] {
            project.run_init(level);
        }
        let registered = project.read_file(SETTINGS);
        assert_eq!(registered.matches("launch.sh\\\" hook claude Stop").count(), 1, "{registered}");
        assert!(["curl", "ding", "// so"].iter().all(|part| registered.contains(part) == original.contains(part)));
        project.run_uninstall();
        assert_eq!(project.snapshot_files(), [(SETTINGS.into(), original.into())].into());
    }
}

#[test]
fn later_user_hooks_survive_init_and_uninstall() {
    let project = TestProject::new(&[]);
    project.run_init(4);
    let mut hooks = project.read_hooks();
    hooks["Stop"].as_array_mut().unwrap().push(create_matcher_group("ding", 5));
    project.write_file(SETTINGS, json!({"hooks": hooks}).to_string());
    project.run_init(4);
    assert_eq!(project.read_hooks(), hooks);
    project.run_uninstall();
    assert_eq!(project.read_hooks(), json!({"Stop": [create_matcher_group("ding", 5)]}));
}

#[test]
fn manually_registered_hook_is_not_duplicated_or_removed() {
    let manual_hooks = json!({"PreToolUse": [create_matcher_group("\"/opt/bin/harness\" hook claude", 20)]});
    let project = TestProject::new(&[(SETTINGS, &json!({"hooks": manual_hooks}).to_string())]);
    project.run_init(2);
    assert_eq!(project.read_hooks()["PreToolUse"], manual_hooks["PreToolUse"]);
    project.run_uninstall();
    assert_eq!(project.read_hooks(), manual_hooks);
}

#[test]
fn legacy_python_hooks_are_replaced_and_restored_but_unrelated_scripts_remain() {
    let hooks = json!({
        "PreToolUse": [create_matcher_group("python3 .claude/hooks/gate_check.py", 5000)],
        "SessionStart": [create_matcher_group("python3 \"$CLAUDE_PROJECT_DIR\"/.claude/hooks/on_session_start.py", 60)],
        "Stop": [create_matcher_group("python3 tools/on_stop.py", 10)],
    });
    let project = TestProject::new(&[
        (SETTINGS, &json!({"hooks": hooks}).to_string()),
        (".claude/hooks/on_session_start.py", "os.environ.get('CLAUDE_SESSION_ID')"),
        ("tools/on_stop.py", "print('ding')"),
    ]);
    let before = project.snapshot_files();
    project.run_init(0);
    assert_eq!(project.read_file(SETTINGS).matches(".py").count(), 1);
    assert!(project.read_file(SETTINGS).contains("tools/on_stop.py"));

    let clone = project.clone_repository();
    clone.run_uninstall();
    assert_eq!(clone.read_hooks(), hooks);
    project.run_uninstall();
    assert_eq!(project.snapshot_files(), before);
}

#[test]
fn hook_timeouts_are_in_seconds_and_cover_proof_timeouts() {
    let config = "stop: {proof: [{name: a, command: a, timeout: 900}, {name: b, command: b}]}";
    let project = TestProject::new(&[("startup-config.yaml", config)]);
    project.run_init(0);
    let handler = |event: &str| project.read_hooks()[event][0]["hooks"][0].take();
    assert_eq!(
        ["Stop", "PreToolUse", "UserPromptSubmit"].map(|event| handler(event)["timeout"].take()),
        [1260, 600, 30]
    );
    assert!(handler("Stop")["command"].as_str().unwrap().contains("hook claude Stop --timeout 1260"));
}

#[test]
fn newer_events_are_not_registered_for_old_client_versions() {
    for (version, registered) in [("2.1.100", false), ("2.1.101", true), ("3.0.0", true)] {
        let project = TestProject::new(&[("/bin/claude", "")]);
        project.host.set_env("PATH", "/bin");
        project.host.answer("/bin/claude --version", Output::new(0, format!("{version} (Claude Code)\n"), ""));
        let is_reported = project.run_init(0).notes.iter().any(|note| note.contains(version));
        assert_eq!(
            (project.list_hook_events().contains(&"PostToolBatch".into()), is_reported),
            (registered, !registered)
        );
    }
}
