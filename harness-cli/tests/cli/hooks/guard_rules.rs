//! Guard rules on what really changed: at the stop, and in `verify`.

use serde_json::json;

use super::{CONFIG, get_stop_block_reason, send_prompt, send_session_start};
use crate::support::{Sandbox, assert_contains_all, is_denied, run};

const RULES: &str = r"guards:
  rules:
    - {name: no-any, write: '*.ts', pattern: '\bas any\b', unless: {write: '*.test.ts'}, scope: [commit, pr]}
    - {name: old-root, write: '*.md', content: /etc/shop/}
    - {name: append-only, write: codes.txt, removes: '.', scope: pr}
    - {name: no-js, create: '*.js', scope: pr}
    - {name: generated, write: gen/**, unless: {command: pnpm generate}}
    - {name: suppression, write: '*.py', content: noqa, action: ask}
";

fn create_project() -> Sandbox {
    Sandbox::with_git_repo(&[
        (CONFIG, RULES),
        ("a.ts", "x as any\ny\n"),
        ("codes.txt", "E1\nE2\n"),
        ("old.js", "a\n"),
        ("gen/client.go", "a\n"),
    ])
}

/// Sends the events of a shell call, during which `files` are written. The command itself is not executed.
fn simulate_command(sandbox: &Sandbox, command: &str, files: &[(&str, &str)]) {
    assert!(!is_denied(&sandbox.send_pre_shell(command)));
    files.iter().for_each(|(path, content)| sandbox.write(path, content));
    let fields = json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": {"stdout": ""}});
    sandbox.send_event("PostToolUse", fields);
}

#[test]
fn violations_by_script_block_one_stop_with_file_and_line() {
    let sandbox = create_project();
    send_session_start(&sandbox);
    let files = [("a.ts", "x as any\ny\nz as any\n"), ("b.md", "\n/etc/shop/\n"), ("codes.txt", "E1\n"), ("b.js", "")];
    simulate_command(&sandbox, "./script", &files);
    let reason = get_stop_block_reason(&sandbox).unwrap();
    assert_contains_all(&reason, &["a.ts:3", "`no-any`", "b.md:2", "codes.txt:2", "b.js: is created"]);
    assert!(!reason.contains("a.ts:1"), "{reason}");
    assert_eq!(get_stop_block_reason(&sandbox), None);
}

#[test]
fn compliant_changes_renames_and_earlier_violations_do_not_block_stop() {
    let sandbox = create_project();
    sandbox.write("user.ts", "x as any\n");
    send_session_start(&sandbox);
    std::fs::remove_file(sandbox.path("a.ts")).unwrap();
    let files = [("b.ts", "x as any\nz\n"), ("b.test.ts", "z as any\n"), ("codes.txt", "E1\nE2\nE3\n"), ("old.js", "")];
    simulate_command(&sandbox, "./script", &files);
    assert_eq!(get_stop_block_reason(&sandbox), None);
}

#[test]
fn generator_output_and_approved_write_are_accepted_until_changed_again() {
    let sandbox = create_project();
    send_session_start(&sandbox);
    simulate_command(&sandbox, "pnpm generate", &[("gen/client.go", "b\n")]);
    simulate_command(&sandbox, "echo noqa > a.py", &[("a.py", "noqa\n")]);
    assert_eq!(get_stop_block_reason(&sandbox), None);
    send_prompt(&sandbox);
    simulate_command(&sandbox, "./script", &[("gen/client.go", "c\n"), ("b.py", "noqa\n")]);
    assert_contains_all(get_stop_block_reason(&sandbox).unwrap(), &["gen/client.go", "`generated`", "b.py:1"]);
}

#[test]
fn generator_exempts_only_the_files_that_it_writes() {
    let sandbox = create_project();
    send_session_start(&sandbox);
    simulate_command(&sandbox, "./script", &[("gen/manual.go", "a\n"), ("gen/client.go", "b\n")]);
    simulate_command(&sandbox, "pnpm generate", &[("gen/client.go", "c\n"), ("gen/server.go", "a\n")]);
    simulate_command(&sandbox, "pnpm run generate", &[("gen/types.go", "a\n")]);
    let reason = get_stop_block_reason(&sandbox).unwrap();
    assert_eq!((reason.contains("gen/manual.go"), reason.matches("gen/").count()), (true, 1), "{reason}");
}

#[test]
fn later_edit_keeps_an_approval_but_does_not_grant_one() {
    let sandbox = create_project();
    send_session_start(&sandbox);
    simulate_command(&sandbox, "echo noqa > approved.py", &[("approved.py", "noqa\n")]);
    simulate_command(&sandbox, "echo a >> approved.py", &[("approved.py", "noqa\na\n")]);
    simulate_command(&sandbox, "./script", &[("scripted.py", "noqa\n")]);
    simulate_command(&sandbox, "echo a >> scripted.py", &[("scripted.py", "noqa\na\n")]);
    let reason = get_stop_block_reason(&sandbox).unwrap();
    assert!(reason.contains("scripted.py:1") && !reason.contains("approved.py"), "{reason}");
}

#[test]
fn verify_matches_patterns_across_unchanged_lines() {
    let config = r"guards:
  rules:
    - {name: handler, write: '*.py', pattern: 'except:\s+log\.error', scope: commit}
    - {name: first-line, write: '*.py', pattern: '\Aimport', scope: commit}
    - {name: final-newline, write: '*.py', pattern: '[^\n]\z', scope: commit}
    - {name: print, write: '*.py', pattern: '^\s*print', unless: {content: '# keep'}, scope: commit}
";
    let sandbox = Sandbox::with_git_repo(&[(CONFIG, config), ("a.py", "a\nexcept:\n log.error\nexcept:\n pass\nb\n")]);
    sandbox.write("a.py", "a\nimport c\nexcept:\n log.error(1)\nexcept:\n pass\nb\nprint # keep\n");
    sandbox.run_harness(&["verify"]).ok();

    sandbox.write("a.py", "a\nexcept:\n log.error\nexcept:\n log.error\nb\nprint # keep\n\n\nprint\nc");
    let unstaged = sandbox.run_harness(&["verify", "--format", "github"]).stdout;
    sandbox.run_git(&["add", "-A"]);
    sandbox.write("a.py", "");
    assert_eq!(sandbox.run_harness(&["verify", "--staged", "--format", "github"]).stdout, unstaged);
    let findings = ["handler,file=a.py,line=5:", "final-newline,file=a.py,line=11:", "print,file=a.py,line=10:"];
    assert_contains_all(&unstaged, &findings);
    assert_eq!(unstaged.matches("::error").count(), 3, "{unstaged}");
}

#[test]
fn call_that_no_pattern_can_match_compiles_none() {
    let sandbox = create_project();
    send_session_start(&sandbox);
    let count_compilations = |command: &str| {
        let payload =
            sandbox.build_payload("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": command}}));
        let output = run(sandbox.build_hook_command().env("HARNESS_LOG", "debug"), payload.to_string());
        output.stderr.matches("guard pattern compiled").count()
    };
    for command in ["ls", "echo as string > b.ts", "echo as any > b.txt", "git commit -m 'as any'"] {
        assert_eq!(count_compilations(command), 0, "{command}");
    }
    assert_eq!(count_compilations("echo as any > b.ts"), 1);
}

#[test]
fn every_command_that_loads_the_config_reports_a_misspelt_key_once() {
    let config = "guards: {rules: [{name: r, command: ls, brnach: main}]}";
    let cases = "- {command: ls, expect: deny}";
    let sandbox = Sandbox::with_git_repo(&[(CONFIG, config), ("guard-tests.yaml", cases), ("CLAUDE.md", "# Rules\n")]);
    let commands = "explain ls,test,verify,audit,status,rules,replay,report,lint,doctor --quick,undo --list,log,\
        sync --check,drift check,init -y --dry-run,learn Test. --happened a --cause b --dry-run";
    for command in commands.split(',') {
        let output = sandbox.run_harness(&command.split(' ').collect::<Vec<_>>());
        let text = output.stdout + &output.stderr;
        assert_eq!(text.matches("rules[0].brnach").count(), 1, "{command}: {text}");
    }
    sandbox.write(CONFIG, config.replace("brnach", "branch"));
    assert_eq!(sandbox.run_harness(&["rules"]).stderr, "");
}

#[test]
fn verify_applies_scoped_rules_to_added_lines() {
    let sandbox = create_project();
    sandbox.run_git(&["mv", "a.ts", "b.ts"]);
    sandbox.write("b.md", "/etc/shop/\n");
    sandbox.run_harness(&["verify", "--since", "main"]).ok();

    sandbox.write("b.ts", "x as any\ny\nz as any\n");
    sandbox.write("codes.txt", "E1\n");
    sandbox.write("b.js", "");
    sandbox.run_harness(&["verify", "--staged"]).ok();
    sandbox.run_git(&["add", "-A"]);
    let commit = sandbox.run_harness(&["verify", "--staged", "--scope", "commit"]);
    assert_eq!((commit.code, commit.stdout.contains("b.ts:3"), commit.stdout.contains("codes.txt")), (1, true, false));
    let pull_request = sandbox.run_harness(&["verify", "--since", "main", "--scope", "pr"]);
    assert_contains_all(&pull_request.stdout, &["b.ts:3", "codes.txt:2", "b.js"]);
    assert!(!pull_request.stdout.contains("b.ts:1"), "{}", pull_request.stdout);
}

#[test]
fn learned_conditions_are_written_to_config_and_enforced() {
    let sandbox = Sandbox::with_git_repo(&[(CONFIG, "guards:\n  packs: [git]\n"), ("AGENTS.md", "# Rules\n")]);
    let lesson = ["learn", "Prefix commits on main.", "--happened", "No prefix", "--cause", "Not stated"];
    let guard = ["--guard-command", "git commit", "--guard-branch", "main", "--guard-unless", "pattern=^fix"];
    sandbox.run_harness(&[lesson, guard].concat()).ok();
    assert!(is_denied(&sandbox.send_pre_shell("git commit -m wip")));
    assert!(!is_denied(&sandbox.send_pre_shell("git commit -m fix")));
}

#[cfg(unix)]
#[test]
fn write_through_symbolic_link_triggers_tier2_rule() {
    let config = "tiers: {tier2: [{name: billing, source: billing.md, paths: [billing/**]}]}";
    let sandbox = Sandbox::new(&[(CONFIG, config), ("billing.md", "Round half even."), ("billing/a.py", "")]);
    std::os::unix::fs::symlink(sandbox.path("billing"), sandbox.path("link")).unwrap();
    send_session_start(&sandbox);
    assert!(!sandbox.send_pre_shell("echo a > b.py").to_string().contains("billing.md"));
    assert_contains_all(sandbox.send_pre_shell("echo a > link/a.py"), &["billing.md"]);
}
