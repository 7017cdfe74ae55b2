//! Which changes trigger a proof: every change of the session, and no other.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::Duration;

use serde_json::json;

use super::proof::count_proof_runs;
use super::{CONFIG, get_stop_block_reason, send_prompt, send_session_start};
use crate::support::{Sandbox, assert_contains_all, run};

/// Fails if a `.rs` file contains `FAILED`.
const PROOF: &str = r#"stop:
  proof: [{name: tests, command: 'pwd >> "$HOME/runs"; ! grep -r --include=*.rs FAILED .', paths: ['*.rs']}]
"#;
const TEST_FILE: (&str, &str) = ("tests/cart.rs", "#[test]\nfn total() {\n    assert_eq!(total(), 105);\n}\n");

fn create_project() -> Sandbox {
    Sandbox::with_git_repo(&[(CONFIG, PROOF), ("src/a.rs", "fine"), TEST_FILE, (".gitignore", "/ignored\n")])
}

fn start_turn(sandbox: &Sandbox) {
    send_session_start(sandbox);
    send_prompt(sandbox);
}

/// Runs `script` as a shell call of the agent, between its two hook events.
fn run_agent_script(sandbox: &Sandbox, script: &str) {
    // The hook sees only a script's name, so it cannot derive the written files from the command line.
    std::fs::write(sandbox.home.join("script.sh"), script).unwrap();
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "sh ../home/script.sh"}});
    sandbox.send_event("PreToolUse", call.clone());
    run(sandbox.build_command("sh").arg(sandbox.home.join("script.sh")), "").ok();
    sandbox.send_event("PostToolUse", call);
}

fn write_with_tool(sandbox: &Sandbox, file: &str, content: &str) {
    let call = json!({"tool_name": "Edit", "tool_input": {"file_path": sandbox.root.parent().unwrap().join(file), "old_string": "fine", "new_string": content}});
    sandbox.send_event("PreToolUse", call.clone());
    sandbox.write(&format!("../{file}"), content);
    sandbox.send_event("PostToolUse", call);
}

/// Runs `change` after a stop and before the next prompt, further from both than the file clock's tolerance.
fn change_between_turns(sandbox: &Sandbox, change: impl FnOnce()) {
    std::thread::sleep(Duration::from_millis(300));
    change();
    std::thread::sleep(Duration::from_millis(300));
    send_prompt(sandbox);
}

fn create_nested_repository(sandbox: &Sandbox, directory: &str) {
    sandbox.write(&format!("{directory}/lib.rs"), "fine");
    for arguments in [&["init", "-q"][..], &["add", "-A"], &["commit", "-qm", "first"]] {
        sandbox.run_git(&[&["-C", directory], arguments].concat());
    }
}

/// Asserts that a turn without a change runs no proof, and that a turn which runs `script` is blocked.
#[track_caller]
fn assert_script_triggers_proof(sandbox: &Sandbox, script: &str) {
    start_turn(sandbox);
    assert_eq!((get_stop_block_reason(sandbox), count_proof_runs(sandbox)), (None, 0));
    send_prompt(sandbox);
    run_agent_script(sandbox, script);
    assert_contains_all(get_stop_block_reason(sandbox).unwrap_or_default(), &["The proof `tests`"]);
}

#[test]
fn edit_in_submodule_triggers_proof() {
    for ignore in ["none", "dirty", "all"] {
        let sandbox = create_project();
        create_nested_repository(&sandbox, "../library");
        sandbox.run_git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", "../library", "library"]);
        sandbox.commit_all();
        sandbox.run_git(&["config", "-f", ".gitmodules", "submodule.library.ignore", ignore]);
        sandbox.commit_all();
        assert_script_triggers_proof(&sandbox, "echo FAILED > library/lib.rs");
    }
}

#[test]
fn edit_in_ignored_nested_repository_triggers_proof() {
    let sandbox = create_project();
    create_nested_repository(&sandbox, "ignored");
    assert_script_triggers_proof(&sandbox, "echo FAILED > ignored/lib.rs");

    let sandbox = create_project();
    create_nested_repository(&sandbox, "ignored/deep/library");
    start_turn(&sandbox);
    write_with_tool(&sandbox, "shop/ignored/deep/library/lib.rs", "FAILED");
    assert!(get_stop_block_reason(&sandbox).is_some());
}

#[test]
fn edit_of_file_hidden_from_git_status_triggers_proof() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let sandbox = create_project();
        sandbox.run_git(&["update-index", flag, "src/a.rs"]);
        assert_script_triggers_proof(&sandbox, "echo FAILED > src/a.rs");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn edit_of_file_with_non_utf8_name_triggers_proof() {
    let sandbox = create_project();
    std::fs::write(sandbox.root.join(std::ffi::OsStr::from_bytes(b"caf\xe9.rs")), "fine").unwrap();
    assert_script_triggers_proof(&sandbox, "for f in caf?.rs; do echo FAILED > \"$f\"; done");
    run_agent_script(&sandbox, "for f in caf?.rs; do echo better > \"$f\"; done");
    assert_eq!(get_stop_block_reason(&sandbox), None);
}

#[test]
fn proof_runs_in_each_changed_checkout() {
    for (changed, current) in [("shop", "side"), ("side", "shop")] {
        let sandbox = create_project();
        sandbox.run_git(&["worktree", "add", "-q", "../side"]);
        start_turn(&sandbox);
        let get_directory = |name| sandbox.root.with_file_name(name);
        let send_stop = || sandbox.send_event("Stop", json!({"cwd": get_directory(current)}));
        write_with_tool(&sandbox, &format!("{changed}/src/a.rs"), "FAILED");
        let directory = get_directory(changed).display().to_string();
        assert_contains_all(&send_stop()["reason"], &["The proof `tests`", &directory]);
        assert_eq!(sandbox.read("../home/runs").trim(), directory);
        write_with_tool(&sandbox, &format!("{changed}/src/a.rs"), "better");
        assert!(send_stop()["decision"].is_null());
    }
}

#[test]
fn shell_call_that_changes_other_worktree_triggers_proof_there() {
    let cases = [
        ("cd ../side && sh ../home/edit.sh", true),
        ("cd ../side && sh ../home/edit.sh && git commit -qam edit", true),
        ("git worktree add -q ignored/new && cd ignored/new && sh \"$HOME/edit.sh\"", true),
        ("git worktree add -q ../new && echo FAILED > ../new/src/a.rs", true),
        ("cd ../side && sh -c true && git gc -q", false),
    ];
    for (command, is_blocked) in cases {
        let sandbox = create_project();
        std::fs::write(sandbox.home.join("edit.sh"), "echo FAILED > src/a.rs").unwrap();
        sandbox.run_git(&["worktree", "add", "-q", "../side"]);
        sandbox.write("../side/src/user.rs", "fine");
        change_between_turns(&sandbox, || _ = send_session_start(&sandbox));
        let call = json!({"tool_name": "Bash", "tool_input": {"command": command}});
        sandbox.send_event("PreToolUse", call.clone());
        run(sandbox.build_command("sh").args(["-c", command]), "").ok();
        sandbox.send_event("PostToolUse", call);
        assert_eq!(get_stop_block_reason(&sandbox).is_some(), is_blocked, "{command}");
        assert_eq!(count_proof_runs(&sandbox), usize::from(is_blocked), "{command}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn files_placeholder_passes_non_utf8_name() {
    let sandbox = Sandbox::with_git_repo(&[(CONFIG, "stop: {proof: [{name: lint, command: 'grep -q fine {files}'}]}")]);
    start_turn(&sandbox);
    for (content, is_blocked) in [("FAILED", true), ("fine", false)] {
        std::fs::write(sandbox.root.join(std::ffi::OsStr::from_bytes(b"caf\xe9.rs")), content).unwrap();
        assert_eq!(get_stop_block_reason(&sandbox).is_some(), is_blocked, "{content}");
    }
}

#[test]
fn edit_before_clear_triggers_proof() {
    for (source, expected_decision) in [("clear", json!("block")), ("startup", json!(null))] {
        let sandbox = create_project();
        start_turn(&sandbox);
        run_agent_script(&sandbox, "echo FAILED > src/a.rs");
        sandbox.send_event("SessionEnd", json!({"reason": if source == "clear" { "clear" } else { "other" }}));
        sandbox.send_event("SessionStart", json!({"session_id": "s2", "source": source}));
        assert_eq!(sandbox.send_event("Stop", json!({"session_id": "s2"}))["decision"], expected_decision);
    }
}

#[test]
fn edit_by_background_task_between_turns_triggers_proof() {
    for runs_in_background in [true, false] {
        let sandbox = create_project();
        start_turn(&sandbox);
        let call = json!({"tool_name": "Bash", "tool_input": {"command": "./generate", "run_in_background": runs_in_background}});
        sandbox.send_event("PreToolUse", call.clone());
        sandbox.send_event("PostToolUse", call);
        let tasks = Vec::from_iter(runs_in_background.then(|| json!({"type": "shell", "status": "running"})));
        assert!(sandbox.send_event("Stop", json!({"background_tasks": tasks})).is_null());
        change_between_turns(&sandbox, || sandbox.write("src/a.rs", "FAILED"));
        assert_eq!(get_stop_block_reason(&sandbox).is_some(), runs_in_background);
    }
}

#[test]
fn generated_config_runs_proof_after_data_file_edit() {
    let sandbox = Sandbox::with_git_repo(&[("Makefile", "test:\n\tgrep -q 5 rates.json\n"), ("rates.json", "5")]);
    sandbox.run_harness(&["init", "--yes", "--platform", "claude"]).ok();
    sandbox.commit_all();
    sandbox.write("rates.json", "7");
    start_turn(&sandbox);
    run_agent_script(&sandbox, "echo text > README.md");
    assert_eq!(get_stop_block_reason(&sandbox), None);
    send_prompt(&sandbox);
    run_agent_script(&sandbox, "echo 6 > rates.json");
    assert_contains_all(get_stop_block_reason(&sandbox).unwrap(), &["`make test`"]);
}

#[test]
fn test_deleted_by_user_between_turns_is_not_attributed_to_agent() {
    let sandbox = create_project();
    start_turn(&sandbox);
    assert_eq!(get_stop_block_reason(&sandbox), None);
    change_between_turns(&sandbox, || std::fs::remove_dir_all(sandbox.path("tests")).unwrap());
    // This updates the change time of the deleted directory's parent.
    run_agent_script(&sandbox, "echo text > notes.txt");
    assert_eq!((get_stop_block_reason(&sandbox), count_proof_runs(&sandbox)), (None, 0));
}

#[test]
fn branch_switch_is_not_attributed_to_agent() {
    let sandbox = create_project();
    sandbox.run_git(&["switch", "-qc", "old"]);
    sandbox.run_git(&["rm", "-q", TEST_FILE.0]);
    sandbox.commit_all();
    sandbox.run_git(&["switch", "-q", "main"]);
    start_turn(&sandbox);
    run_agent_script(&sandbox, "git switch -q old");
    assert_eq!((get_stop_block_reason(&sandbox), count_proof_runs(&sandbox)), (None, 0));
    send_prompt(&sandbox);
    run_agent_script(&sandbox, "echo FAILED > src/a.rs; git commit -qam break");
    assert!(get_stop_block_reason(&sandbox).is_some());
}

#[test]
fn change_below_link_to_outside_directory_is_not_attributed_to_agent() {
    let config = "stop: {require_clean_repos: session, proof: [{name: tests, command: 'false'}]}";
    let sandbox = Sandbox::with_git_repo(&[(CONFIG, config)]);
    sandbox.write("../shared/a.rs", "fine");
    symlink("../shared", sandbox.path("shared")).unwrap();
    start_turn(&sandbox);
    sandbox.write("../shared/a.rs", "changed");
    sandbox.write("../shared/b.rs", "new");
    assert_eq!(get_stop_block_reason(&sandbox), None);
    run_agent_script(&sandbox, "ln -sfn ../other shared");
    assert!(get_stop_block_reason(&sandbox).is_some());
}

#[test]
fn git_process_count_does_not_grow_with_moved_test_files() {
    let count_git_processes = |file_count: usize| {
        let sandbox = create_project();
        (0..file_count).for_each(|index| {
            sandbox.write(&format!("tests/t{index}.rs"), TEST_FILE.1.replace("total", &format!("f{index}")))
        });
        sandbox.commit_all();
        start_turn(&sandbox);
        run_agent_script(&sandbox, "mkdir cart; mv tests cart/tests");
        let search_path = std::env::var("PATH").unwrap();
        sandbox.write(
            "../bin/git",
            format!("#!/bin/sh\necho >> \"$HOME/git-runs\"\nPATH='{search_path}' exec git \"$@\"\n"),
        );
        std::fs::set_permissions(sandbox.path("../bin/git"), std::fs::Permissions::from_mode(0o755)).unwrap();
        let mut hook = sandbox.build_hook_command();
        hook.env("PATH", format!("{}:{search_path}", sandbox.path("../bin")));
        let response = run(&mut hook, sandbox.build_payload("Stop", json!({})).to_string()).json();
        assert!(response["decision"].is_null(), "{response}");
        sandbox.read("../home/git-runs").lines().count()
    };
    // A list of paths may be split into a few batches.
    assert!(count_git_processes(5000) <= count_git_processes(1) + 10);
}
