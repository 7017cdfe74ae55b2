//! Configured commands as child processes: hidden failures, signals and the session lock.

use std::io::Write;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use harness_core::internal::effects::shell::InstrumentedScript;
use serde_json::{Value, json};

use super::{CONFIG, get_stop_block_reason, send_prompt, send_session_start};
use crate::support::{HARNESS, Sandbox, assert_contains_all, is_denied, run};

/// Records that it has started, and waits for the file `resume`.
const BLOCKING_COMMAND: &str = "echo run >> started; until test -f resume; do sleep 0.02; done";

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(20), "`condition` is still false after 20 s");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn start_hook(sandbox: &Sandbox, event: &str, fields: Value) -> Child {
    let mut hook = sandbox.build_hook_command().stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(sandbox.build_payload(event, fields).to_string().as_bytes()).unwrap();
    hook
}

fn build_write_fields(sandbox: &Sandbox, file: &str) -> Value {
    json!({"tool_name": "Write", "tool_input": {"file_path": sandbox.path(file), "content": "x"}})
}

#[test]
fn tool_fails_on_any_untested_failure() {
    let failing = [
        "false | tee log",
        "false | yes | head -1",
        "true | false | cat # comment",
        "false | tee log && echo ok",
        "false\necho done",
        "false # comment\nexit 0",
        "false; true",
        "! grep needle words\necho done",
        "grep -q absent words\ngrep -q needle words",
        "cd missing && true\necho done",
        "for name in missing words; do test -f $name; done",
        "{ false; echo; } | cat",
        "grep needle missing | sort",
        "check() { false | cat; }\ncheck",
        "test -z \"$(false | sort)\"",
        "set -e\nfalse | cat\necho done",
        "sh <<END | cat\nexit 3\nEND",
        "! sh -c 'echo error; exit 1' | grep error",
        "exec 9>lock\nfalse | cat",
    ];
    let passing = [
        "true | tee log",
        "yes | head -1",
        "yes | head -1 && test -f words",
        "yes | grep -q y",
        "while :; do echo y; done | head -1",
        "(trap '' PIPE; exec yes) | head -1",
        "true # comment\necho done",
        "grep absent words | sort",
        "echo words | xargs grep absent | wc -l",
        "count=$(grep -c absent words)\ntest $count = 0",
        "! grep absent words\necho done",
        "false | cat || true\nfalse || true\necho done",
        "if false | cat; then true; fi\nif false; then exit 1; fi\nwhile false; do :; done\ntrue",
        "test -f missing && exit 1\ngrep -q absent words && echo found\ntrue",
        "false\ntest $? = 1",
        "false\necho $? | grep -q 1",
        "set +e\nfalse\ntrue",
        "has_file() { test -f missing; }\nhas_file || true",
        "test -z \"$(ls missing 2>/dev/null | head -1)\"",
        "name=1; cd /; test $name$PWD = 1/",
        "cat <<END | grep -q b\na | b; false\nEND\ncase a in a|b) true;; *) false;; esac",
        "false &\necho a \\\n  | cat |\n cat",
    ];
    let scripts = || failing.iter().chain(&passing);
    let format_constraint = |(index, script): (usize, &&str)| {
        let script = script.replace('\n', "\n  ");
        format!(
            "### c{index}\n\n- Enforcement: deterministic\n- Scope: commit\n- Tool:\n  ```sh\n  {script}\n  ```\n\n"
        )
    };
    let document = "## Constraints\n\n".to_owned() + &scripts().enumerate().map(format_constraint).collect::<String>();
    let sandbox = Sandbox::with_git_repo(&[("HARNESS.md", &document), ("words", "needle\n")]);
    let report = sandbox.run_harness(&["verify", "--format", "json"]).json();
    for (index, script) in scripts().enumerate() {
        let result = &report["results"][index];
        assert_eq!(result["status"], if index < failing.len() { "fail" } else { "pass" }, "{script}: {result}");
    }
    assert_contains_all(&report["results"][0], &["`false`, exited with 1"]);
    assert!(!report.to_string().contains("harness-status"), "{report}");
}

#[test]
fn instrumentation_preserves_output_and_exit_code() {
    let commands = ["echo é", "false", "! echo a | grep -q a", "name=$(echo b | cat)", "(echo c; exit 2)", "cd /"];
    let templates = [
        "@; echo $? $name $PWD",
        "@ # note\n@ && echo and || echo or\n@",
        "for i in 1 2; do @; done | cat; { @; } >/dev/null; echo $name",
        "set -e; f() { @; echo after; }; f; @\necho end",
        "if @; then @; else @; fi\ncase a in a|b) @;; esac\n@",
        "cat <<END | cat # note\n$( @; echo d | cat)\nEND\n@",
        "echo $((1|2)) \"$( (@) | cat)\" '|;' \\\n | cat\n@",
    ];
    let sandbox = Sandbox::new(&[]);
    for script in templates.iter().flat_map(|template| commands.map(|command| template.replace('@', command))) {
        for shell in ["sh", "bash"] {
            let [expected, actual] = [&script, &InstrumentedScript::new(&script).text].map(|text| {
                let output = run(sandbox.build_command(shell).args(["-c", text]), "");
                (output.code, output.stdout)
            });
            assert_eq!(actual, expected, "{shell}: {script}");
        }
    }
}

#[test]
fn shutdown_step_fails_on_exit_code_unless_it_names_a_validator() {
    let cases = [
        ("test -f CHANGELOG.md", None, false),
        ("test -f words", None, true),
        ("grep absent words", None, true),
        ("grep absent words; grep missing words", None, true),
        ("cat words | grep absent", None, true),
        ("false | grep absent", None, false),
        ("grep -q absent words", None, false),
        ("grep needle words", None, false),
        ("grep absent words", Some("empty_output"), true),
        ("false | cat", Some("empty_output"), true),
        ("false | wc -l", Some("equals:0"), true),
        ("false; echo ok; exit 3", Some("contains:ok"), true),
        ("kill -KILL $$", Some("empty_output"), false),
        ("echo ok; kill -TERM $$", Some("contains:ok"), false),
        ("sh -c 'kill -KILL $$' | wc -l", Some("equals:0"), false),
    ];
    for (command, validator, should_pass) in cases {
        let mut step = json!({"name": "step", "command": command});
        validator.inspect(|validator| step["validator"] = json!(validator));
        let config = json!({"stop": {"shutdown_steps": [step]}}).to_string();
        let reason = get_stop_block_reason(&Sandbox::new(&[(CONFIG, &config), ("words", "needle\n")]));
        assert_eq!(reason.is_none(), should_pass, "{command}: {reason:?}");
    }
}

#[test]
#[allow(unsafe_code)]
fn terminating_signal_ends_the_process_group_of_a_proof() {
    // Under `nohup` or in a background job these signals are ignored, and the hook would inherit that.
    for signal in [libc::SIGHUP, libc::SIGINT] {
        // SAFETY: `SIG_DFL` installs no handler.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    for signal in ["HUP", "INT", "TERM", "USR1", "ALRM", "KILL"] {
        let config = "stop: {proof: [{name: tests, command: 'sleep 60 & echo $! > pid.tmp; mv pid.tmp pid; wait'}]}";
        let sandbox = Sandbox::with_git_repo(&[(CONFIG, config)]);
        send_session_start(&sandbox);
        sandbox.write("changed.txt", "x");
        let mut hook = start_hook(&sandbox, "Stop", json!({}));
        wait_until(|| sandbox.exists("pid"));
        let is_running = || {
            let state = run(sandbox.build_command("ps").args(["-o", "stat=", "-p", sandbox.read("pid").trim()]), "");
            state.code == 0 && !state.stdout.trim().starts_with('Z')
        };
        assert!(is_running());
        run(sandbox.build_command("sh").args(["-c", &format!("kill -s {signal} {}", hook.id())]), "").ok();
        assert!(!hook.wait().unwrap().success());
        wait_until(|| !is_running());
    }
}

#[test]
fn other_calls_proceed_and_keep_their_updates_while_a_command_runs() {
    let constraint = format!(
        "## Constraints\n\n### Slow\n\n- Enforcement: deterministic\n- Scope: commit\n- Files: `slow.rs`\n\
         - Tool: `echo {{files}}; {BLOCKING_COMMAND}`\n"
    );
    let command = json!([{"name": "slow", "command": BLOCKING_COMMAND}]);
    let cases = [
        ("PostToolUse", json!({"constraints": {"inner_timeout": 20}})),
        ("Stop", json!({"stop": {"proof": command}})),
        ("Stop", json!({"stop": {"shutdown_steps": command}})),
        ("SessionStart", json!({"checks": command})),
        ("SessionStart", json!({"lifecycle": {"on_start": [BLOCKING_COMMAND]}})),
    ];
    for (event, config) in cases {
        let files = [(CONFIG, &*config.to_string()), ("HARNESS.md", &constraint), ("resume", "")];
        let sandbox = Sandbox::with_git_repo(&files);
        send_session_start(&sandbox);
        run(sandbox.build_command("rm").args(["-f", "resume", "started"]), "").ok();
        sandbox.write("slow.rs", "x");
        let mut fields = build_write_fields(&sandbox, "slow.rs");
        fields["source"] = json!("resume");
        let mut hook = start_hook(&sandbox, event, fields);
        wait_until(|| sandbox.exists("started"));

        sandbox.send_event("PostToolUse", build_write_fields(&sandbox, "fast.txt"));
        send_prompt(&sandbox);
        assert!(hook.try_wait().unwrap().is_none(), "the calls waited for the command of {config}");
        sandbox.write("resume", "");
        hook.wait_with_output().unwrap();

        let session: Value = serde_json::from_str(&sandbox.read(".harness/state/sessions/s1/sentinel.json")).unwrap();
        let expected_files = if event == "PostToolUse" { vec!["slow.rs", "fast.txt"] } else { vec!["fast.txt"] };
        assert_eq!(session["work"]["edited"], json!(expected_files), "{config}");
        assert_eq!([&session["edits"], &session["prompts"]], [expected_files.len(), 1], "{config}");
    }
}

#[test]
fn concurrent_calls_run_the_cross_check_once() {
    let count = json!({"command": format!("{BLOCKING_COMMAND}; echo 1"), "expected": 1});
    let sandbox = Sandbox::new(&[(CONFIG, &json!({"cross_check": {"expected_counts": {"files": count}}}).to_string())]);
    send_session_start(&sandbox);
    let hook = start_hook(&sandbox, "PreToolUse", build_write_fields(&sandbox, "a.txt"));
    wait_until(|| sandbox.exists("started"));
    sandbox.send_pre_shell("ls");
    sandbox.write("resume", "");
    assert!(hook.wait_with_output().unwrap().status.success());
    assert_eq!(sandbox.read("started"), "run\n");
}

#[test]
#[cfg(target_os = "linux")]
fn payload_with_too_many_values_is_refused_within_a_memory_limit() {
    let sandbox = Sandbox::new(&[(CONFIG, "")]);
    let send_payload = |payload: &str| {
        let script = r#"ulimit -v 1000000; exec "$0" hook claude PreToolUse"#;
        run(sandbox.build_command("sh").args(["-c", script, HARNESS]), payload).ok()
    };
    let build_call =
        |input: &str| format!(r#"{{"session_id":"s1","tool_name":"mcp__db__insert","tool_input":{{"rows":{input}}}}}"#);
    let array = format!("[{}0]", "0,".repeat(30 << 20));
    for payload in [build_call(&array), array] {
        let output = send_payload(&payload);
        assert!(is_denied(&output.json()), "{output:?}");
        assert_contains_all(output.stderr, &["exceeds the limit of 500000 JSON keys and values"]);
    }
    let nested_objects = format!("[{}0]", r#"{"a":{"a":{"a":0}}},"#.repeat(70_000));
    for input in [nested_objects, json!("\",[\\".repeat(600_000)).to_string()] {
        let output = send_payload(&build_call(&input));
        assert_eq!((&*output.stdout, &*output.stderr), ("", ""));
    }
}
