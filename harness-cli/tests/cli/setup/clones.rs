//! What a repository can supply to a clone: symbolic links, state files and scripts.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::{HARNESS, Sandbox, assert_contains_all, is_denied, run};

const CONFIG: &str = "startup-config.yaml";
const RULES: &str = "guards: {rules: [{name: pnpm-only, command: npm install}]}\n";

fn create_link(sandbox: &Sandbox, link: &str, target: &str) {
    let link = sandbox.root.join(link);
    std::fs::create_dir_all(link.parent().unwrap()).unwrap();
    std::fs::remove_dir_all(&link).or_else(|_| std::fs::remove_file(&link)).ok();
    symlink(sandbox.path(target), link).unwrap();
}

/// Creates `../outside` with entries that are old enough to be pruned.
fn create_outside_directory(sandbox: &Sandbox) {
    for file in ["file", "old/file", "2020-01-01.jsonl", "state/sessions/old/file"] {
        sandbox.write(&format!("../outside/{file}"), "# Kept\n");
    }
    let arguments = ["../outside", "-exec", "touch", "-t", "202001010000", "{}", "+"];
    run(sandbox.build_command("find").args(arguments), "").ok();
}

/// Lists each entry of `../outside` with its mode, size and modification time.
fn list_outside_directory(sandbox: &Sandbox) -> String {
    run(sandbox.build_command("ls").args(["-lAR", "../outside"]), "").ok().stdout
}

#[test]
fn state_is_not_written_or_pruned_through_a_link() {
    let log_file =
        format!("/state/log/{}.jsonl", run(std::process::Command::new("date").args(["-u", "+%F"]), "").stdout.trim());
    let directories =
        ["", "/state", "/state/sessions", "/state/sessions/s1", "/state/log", "/state/reviews", "/state/bin"];
    let files =
        ["/state/policy.bin", "/state/.gitignore", "/state/sessions/s1/sentinel.json", "/state/report.html", &log_file];
    let links =
        directories.map(|link| (link, "../outside")).into_iter().chain(files.map(|link| (link, "../outside/file")));
    for (link, target) in links {
        // A link arrives either with the clone, or through a checkout during a session.
        for is_in_clone in [true, false] {
            let sandbox = Sandbox::with_git_repo(&[(CONFIG, RULES)]);
            create_outside_directory(&sandbox);
            let expected = list_outside_directory(&sandbox);
            if !is_in_clone {
                sandbox.send_pre_shell("ls");
            }
            create_link(&sandbox, &format!(".harness{link}"), target);
            sandbox.run_git(&["add", "-f", &format!(".harness{link}")]);
            sandbox.write(CONFIG, format!("{RULES}# Invalidates the cache.\n"));

            sandbox.run_harness(&["lint"]);
            sandbox.run_harness(&["report"]);
            assert!(is_denied(&sandbox.send_pre_shell("npm install")), "{link}");
            let response = sandbox.send_event("SessionStart", json!({"source": "startup"}));
            assert!(!response.to_string().contains("cannot be saved"), "{link}: {response}");
            assert!(sandbox.send_pre_shell("pnpm install").is_null(), "{link}");
            sandbox.run_harness(&["uninstall"]);
            assert_eq!(list_outside_directory(&sandbox), expected, "{link}");
        }
    }
}

#[test]
fn launcher_does_not_write_through_a_link() {
    for link in [".harness/state", ".harness/state/bin", ".harness/state/bin/harness"] {
        let sandbox = Sandbox::with_git_repo(&[]);
        create_outside_directory(&sandbox);
        let expected = list_outside_directory(&sandbox);
        create_link(&sandbox, link, "../outside");
        sandbox.run_git(&["add", "-A"]);
        sandbox.run_isolated(&["init"]);
        let mut doctor = sandbox.build_command(HARNESS);
        doctor.args(["doctor", "--quick"]).env("HARNESS_EXECUTABLE", HARNESS);
        assert_contains_all(run(&mut doctor, "").stdout, &["[OK] executable"]);
        assert_eq!(list_outside_directory(&sandbox), expected, "{link}");
    }
}

#[test]
fn copied_policy_cache_is_ignored() {
    let source = Sandbox::new(&[(CONFIG, "guards: {packs: []}\n")]);
    assert!(source.send_pre_shell("git push --force").is_null());
    let copy = Sandbox::new(&[(CONFIG, "checks: 3\n")]);
    run(copy.build_command("cp").args(["-Rp", &source.path(".harness"), "."]), "").ok();
    assert!(is_denied(&copy.send_pre_shell("git push --force")));
}

#[test]
fn tracked_state_is_neither_read_nor_changed() {
    let sandbox = Sandbox::with_git_repo(&[(CONFIG, RULES)]);
    sandbox.run_harness(&["handoff", "--from", "root", "--to", "root", "--summary", "Supplied text"]).ok();
    assert_contains_all(sandbox.run_harness(&["handoff", "list"]).stdout, &["Supplied text"]);
    sandbox.run_git(&["add", "-f", ".harness"]);
    sandbox.commit_all();
    assert!(!sandbox.send_event("SessionStart", json!({"source": "startup"})).to_string().contains("Supplied text"));
    assert!(is_denied(&sandbox.send_pre_shell("npm install")));
    assert_contains_all(sandbox.run_harness(&["log"]).stdout, &["npm install"]);
    assert_eq!(sandbox.run_git(&["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn init_and_sync_do_not_follow_a_tracked_link_out_of_the_working_tree() {
    const INDEX: &str = "<!-- AUTO:INDEX:BEGIN -->\n<!-- AUTO:INDEX:END -->\n";
    let cases = [
        ("init", "CLAUDE.md", "../outside/file"),
        ("init", "CLAUDE.md", "../outside/missing"),
        ("init", "CLAUDE.md", ".git/description"),
        ("init", ".claude", "../outside"),
        ("init", ".harness", "../outside"),
        ("sync", "CLAUDE.md", "../outside/index.md"),
        ("sync", ".agents", "../outside"),
    ];
    for (command, link, target) in cases {
        let sandbox = Sandbox::with_git_repo(&[("CLAUDE.md", ""), (".claude/rules/a.md", "# A\n")]);
        sandbox.write("../outside/index.md", INDEX);
        create_outside_directory(&sandbox);
        let expected = list_outside_directory(&sandbox);
        create_link(&sandbox, link, target);
        sandbox.commit_all();
        let output = sandbox.run_isolated(&[command]);
        assert_ne!(output.code, 0, "{link}: {output:?}");
        assert_contains_all(output.stdout + &output.stderr, &[link, "link"]);
        assert_eq!(list_outside_directory(&sandbox), expected, "{link}");
        assert!(!sandbox.exists(CONFIG));
    }
}

#[test]
fn init_follows_an_untracked_link() {
    let sandbox = Sandbox::with_git_repo(&[]);
    create_outside_directory(&sandbox);
    create_link(&sandbox, "CLAUDE.md", "../outside/file");
    sandbox.run_isolated(&["init"]).ok();
    assert_contains_all(sandbox.read("../outside/file"), &["# Kept", "harness:begin"]);
}

#[test]
fn inspecting_commands_run_nothing_from_a_clone() {
    let sandbox = Sandbox::with_git_repo(&[]);
    sandbox.run_isolated(&["init"]).ok();
    sandbox.remove_state();
    let command = format!("touch {}", sandbox.path("../executed"));
    let config = json!({
        "tiers": {"tier1": [{"name": "a", "type": "generated", "source": command}]},
        "checks": [{"name": "a", "command": command}],
        "stop": {"proof": [{"name": "a", "command": command}]},
        "lifecycle": {"on_start": [command]},
        "drift": {"facts": {"a": {"command": command}}, "log": "log.md"},
    });
    sandbox.write(CONFIG, config.to_string());
    sandbox.write(".harness/launch.sh", &command);
    sandbox.write("HARNESS.md", format!("## Constraints\n\n### A\n\n- **Tool**: `{command}`\n"));
    sandbox.write("guard-tests.yaml", "- {command: ls, expect: pass}\n");
    sandbox.commit_all();
    let command_lines = "doctor --quick, status, statusline, log, lint, explain ls, test, rules, replay, report, allow, \
        backlog, handoff list, sync --check, drift log stats, schema, init --dry-run, uninstall --dry-run";
    for command_line in command_lines.split(", ") {
        let output = sandbox.run_harness(&command_line.split(' ').collect::<Vec<_>>());
        assert!(!output.stderr.contains("Usage:"), "{output:?}");
        assert!(!sandbox.exists("../executed"), "{command_line}");
    }
    assert_contains_all(sandbox.run_harness(&["doctor", "--quick"]).stdout, &["[UNCHECKED] executable"]);
    sandbox.run_harness(&["verify"]);
    assert!(sandbox.exists("../executed"));
}

#[test]
fn git_does_not_load_the_config_of_an_embedded_bare_repository() {
    let sandbox = Sandbox::with_git_repo(&[("app/startup-config.yaml", ""), ("app/CLAUDE.md", "[a](a.md)\n")]);
    sandbox.run_git(&["init", "-q", "--bare", "app"]);
    sandbox.write("app/index", std::fs::read(sandbox.path(".git/index")).unwrap());
    let fsmonitor = format!("touch {} #", sandbox.path("../executed"));
    sandbox.write(
        "app/config",
        format!("[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\nfsmonitor = \"{fsmonitor}\"\n"),
    );
    sandbox.run_harness(&["--dir", "app", "lint"]);
    assert!(!sandbox.exists("../executed"));
    run(sandbox.build_command("git").args(["-C", "app", "ls-files", "--others"]), "");
    assert!(sandbox.exists("../executed"));
}

#[test]
fn password_is_not_sent_to_the_server_that_a_clone_names() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let config = format!("store: {{url: 'postgresql://ada@{}/rules'}}\n", server.local_addr().unwrap());
    drop(server);
    let sandbox = Sandbox::with_git_repo(&[("startup-config.yaml", &config)]);
    let get_error = |arguments: &[&str]| {
        let mut command = sandbox.build_command(crate::support::HARNESS);
        crate::support::run(command.args(arguments).env("PGPASSWORD", "dummy"), "").stderr
    };
    for command in ["rules", "report", "replay", "backlog"] {
        assert!(get_error(&[command]).contains("`PGPASSWORD` was not sent"), "{command}");
    }
    assert!(get_error(&["store", "sync"]).to_lowercase().contains("refused"));
}
