//! `edits.fix`.

use serde_json::{Value, json};

use super::proof::count_proof_runs;
use super::proof_conditions::{get_denial_reason, run_agent_command};
use super::{CONFIG, get_stop_block_reason, send_prompt, send_session_start};
use crate::support::{Sandbox, assert_contains_all, is_denied};

/// Collapses repeated spaces, and fails on a file that contains `INVALID`.
const SCRIPT: &str = r#"echo >> "$HOME/runs"; ! grep -H INVALID "$@" && sed -i 's/  */ /g' "$@""#;
const PROOF: &str =
    "stop: {proof: [{name: style, command: '! grep \"  \" {files}', paths: '*.ts', before: git commit}]}";

/// Creates a project with one formatter that has the additional `fields`, and the additional config `sections`.
fn create_project(fields: &str, sections: &str) -> Sandbox {
    let config = format!("edits: {{fix: [{{{fields} paths: '*.ts', command: 'sh format.sh {{files}}'}}]}}\n{sections}");
    Sandbox::with_git_repo(&[(CONFIG, &config), ("format.sh", SCRIPT), ("a.ts", "a\n"), ("old.ts", "old  style\n")])
}

fn start_session(fields: &str, sections: &str) -> Sandbox {
    let sandbox = create_project(fields, sections);
    send_session_start(&sandbox);
    sandbox
}

fn write_with_tool(sandbox: &Sandbox, file: &str, content: &str) -> Value {
    let call = json!({"tool_name": "Write", "tool_input": {"file_path": sandbox.path(file), "content": content}});
    assert!(!is_denied(&sandbox.send_event("PreToolUse", call.clone())));
    sandbox.write(file, content);
    sandbox.send_event("PostToolUse", call)
}

#[test]
fn stop_formats_only_session_files_before_proof_and_tells_model() {
    let sandbox = create_project("", PROOF);
    sandbox.write("user.ts", "the  user's");
    send_session_start(&sandbox);
    for file in ["a.ts", "-b $(c).ts", "notes.md"] {
        assert!(write_with_tool(&sandbox, file, "x  y").is_null());
    }
    let response = sandbox.send_event("Stop", json!({}));
    assert!(response["decision"].is_null(), "{response}");
    assert_contains_all(&response["systemMessage"], &["changed -b $(c).ts, a.ts."]);
    assert_contains_all(&send_prompt(&sandbox)["hookSpecificOutput"], &["changed -b $(c).ts, a.ts."]);
    let contents = ["a.ts", "-b $(c).ts", "notes.md", "old.ts", "user.ts"].map(|file| sandbox.read(file));
    assert_eq!(contents, ["x y", "x y", "x  y", "old  style\n", "the  user's"]);
    assert_eq!((sandbox.send_event("Stop", json!({})), count_proof_runs(&sandbox)), (Value::Null, 1));
}

#[test]
fn formatted_file_stays_session_work_and_can_be_restored() {
    let sandbox = start_session("", "");
    write_with_tool(&sandbox, "a.ts", "x  y");
    get_stop_block_reason(&sandbox);
    send_prompt(&sandbox);
    assert!(sandbox.send_pre_shell("git checkout -- a.ts").is_null());
    assert_contains_all(sandbox.run_harness(&["undo", "--list"]).ok().stdout, &["sh format.sh"]);
    sandbox.run_harness(&["undo", "a.ts"]).ok();
    assert_eq!(sandbox.read("a.ts"), "x  y");
}

#[test]
fn formatting_keeps_foreign_changes_foreign() {
    let sandbox = create_project("", "");
    sandbox.write("a.ts", "the user's\n");
    send_session_start(&sandbox);
    run_agent_command(&sandbox, "echo 'x  y' >> a.ts");
    assert!(!sandbox.send_event("Stop", json!({})).to_string().contains("someone else"));
    assert_eq!(sandbox.read("a.ts"), "the user's\nx y\n");
    assert!(get_denial_reason(&sandbox, "git checkout -- a.ts").is_some());
}

#[test]
fn edit_trigger_formats_after_edit_and_script_writes_at_stop() {
    let sandbox = start_session("when: edit,", "");
    sandbox.write("script.ts", "x  y");
    assert!(write_with_tool(&sandbox, "notes.md", "x  y").is_null());
    assert_contains_all(write_with_tool(&sandbox, "a.ts", "x  y"), &["changed a.ts."]);
    assert!(write_with_tool(&sandbox, "a.ts", "x z").is_null());
    assert_eq!((sandbox.read("script.ts").as_str(), count_proof_runs(&sandbox)), ("x  y", 2));
    get_stop_block_reason(&sandbox);
    assert_eq!(sandbox.read("script.ts"), "x y");
}

#[test]
fn failure_is_reported_once_and_does_not_block() {
    let sandbox = start_session("", "");
    write_with_tool(&sandbox, "a.ts", "INVALID");
    let response = sandbox.send_event("Stop", json!({}));
    assert!(response["decision"].is_null());
    assert_contains_all(&response["systemMessage"], &["`sh format.sh a.ts` failed", "a.ts:INVALID"]);
    assert!(sandbox.send_event("Stop", json!({})).is_null());
}

#[test]
fn missing_formatter_is_reported_once_and_runs_when_installed() {
    let sandbox = start_session("", "");
    sandbox.write("format.sh", "no-such-formatter");
    write_with_tool(&sandbox, "a.ts", "x  y");
    assert_contains_all(&sandbox.send_event("Stop", json!({}))["systemMessage"], &["a program is missing"]);
    assert!(sandbox.send_event("Stop", json!({})).is_null());
    sandbox.write("format.sh", SCRIPT);
    get_stop_block_reason(&sandbox);
    assert_eq!(sandbox.read("a.ts"), "x y");
}

#[test]
fn conflicts_symlinks_and_protected_files_are_not_formatted() {
    let sandbox = start_session("", "guards: {rules: [{name: vendored, write: 'vendor/**'}]}");
    sandbox.write("a.ts", "<<<<<<< HEAD\nx  y\n=======\n>>>>>>> other\n");
    sandbox.write("vendor/b.ts", "x  y");
    std::os::unix::fs::symlink("old.ts", sandbox.path("link.ts")).unwrap();
    get_stop_block_reason(&sandbox);
    assert_eq!(count_proof_runs(&sandbox), 0);
}

#[test]
fn formatting_keeps_exempted_change_accepted() {
    let sandbox = start_session("", "guards: {rules: [{name: generated, write: 'gen/**', unless: {command: make}}]}");
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "make"}});
    sandbox.send_event("PreToolUse", call.clone());
    sandbox.write("gen/a.ts", "x  y");
    sandbox.send_event("PostToolUse", call);
    assert_eq!((get_stop_block_reason(&sandbox), sandbox.read("gen/a.ts")), (None, "x y".into()));
}

#[test]
fn formatting_committed_file_blocks_one_stop() {
    let sandbox = start_session("", "");
    run_agent_command(&sandbox, "echo 'x  y' > a.ts && git commit -qam a");
    assert_contains_all(get_stop_block_reason(&sandbox).unwrap(), &["a.ts after the commit"]);
    assert_eq!(get_stop_block_reason(&sandbox), None);
    sandbox.run_harness(&["undo", "a.ts"]).ok();
    assert_eq!(sandbox.read("a.ts"), "x  y\n");
}

#[test]
fn formatter_runs_before_precondition() {
    let sandbox = start_session("", PROOF);
    run_agent_command(&sandbox, "echo 'x  y' > a.ts && git add a.ts");
    assert_contains_all(get_denial_reason(&sandbox, "git commit -m a").unwrap(), &["latest changes to a.ts"]);
    write_with_tool(&sandbox, "a.ts", "x  z");
    run_agent_command(&sandbox, "git commit -qam a");
    assert_eq!(sandbox.run_git(&["show", "HEAD:a.ts"]), "x z");
}

#[test]
fn verify_runs_no_formatter() {
    let sandbox = start_session("when: edit,", "");
    sandbox.write("a.ts", "x  y");
    sandbox.run_git(&["add", "a.ts"]);
    sandbox.run_harness(&["verify", "--weakened-tests", "--since", "HEAD"]).ok();
    assert_eq!((sandbox.read("a.ts").as_str(), count_proof_runs(&sandbox)), ("x  y", 0));
}

#[test]
fn doctor_reports_formatter_that_never_runs() {
    for (fields, expected) in [("exclude: '*.ts',", "never runs"), ("exclude: [a.ts, old.ts],", "no file matches")] {
        let report = create_project(fields, "").run_harness(&["doctor"]).stdout;
        assert_contains_all(report, &["startup-config.yaml:1", expected]);
    }
}
