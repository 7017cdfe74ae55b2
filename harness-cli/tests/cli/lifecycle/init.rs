use serde_json::json;

use crate::support::{Sandbox, assert_contains_all};

const INIT_ARGUMENTS: [&str; 7] = ["init", "--with", "handoffs", "--with", "commands", "--with", "specialists"];

fn get_decision(sandbox: &Sandbox, agent: &str, command: &str) -> String {
    let call = json!({"agent_id": "a1", "agent_type": agent, "tool_name": "Bash", "tool_input": {"command": command}});
    let response = sandbox.send_event("PreToolUse", call);
    response["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or("pass").into()
}

#[test]
fn components_pass_lint_and_subagent_receives_handoff_protocol() {
    let sandbox = Sandbox::with_git_repo(&[]);
    sandbox.run_harness(&INIT_ARGUMENTS).ok();
    sandbox.run_harness(&["lint"]).ok();
    assert!(
        ["handoff", "sync", "pre-commit"].iter().all(|name| sandbox.exists(&format!(".claude/commands/{name}.md")))
    );
    let response = sandbox.send_event("SubagentStart", json!({"agent_id": "a1", "agent_type": "qa"}));
    assert_contains_all(response, &["handoff-protocol.md", "handoff --from qa", "# Project memory"]);
}

#[test]
fn guards_enforce_each_specialists_permissions() {
    let sandbox = Sandbox::with_git_repo(&[("startup-config.yaml", "")]);
    sandbox.run_harness(&INIT_ARGUMENTS).ok();
    for (agent, command, expected) in [
        ("security-reviewer", "echo x > src/cart.rs", "deny"),
        ("security-reviewer", "git commit -m x", "deny"),
        ("security-reviewer", "git diff HEAD 2>/dev/null | head", "pass"),
        ("security-reviewer", "sh .harness/launch.sh handoff --from security-reviewer --to root --summary ok", "pass"),
        ("verification-runner", "sed -i s/1/2/ tests/cart.rs", "deny"),
        ("verification-runner", "cargo test > ../test.log", "pass"),
        ("harness-governor", "echo x > src/cart.rs", "deny"),
        ("harness-governor", "echo x > startup-config.yaml", "deny"),
        ("harness-governor", "echo x > .claude/agents/harness-governor.md", "deny"),
        ("harness-governor", "echo x > .claude/rules/tests.md; echo x >> CLAUDE.md; echo x > rules/a.md", "pass"),
        ("memory-reviewer", "echo x > .claude/memory/project.md", "deny"),
        ("memory-reviewer", "git stash", "deny"),
        ("memory-reviewer", "sh .harness/launch.sh status", "pass"),
        ("memory-reviewer", "echo x >> .claude/agent-memory/memory-reviewer/MEMORY.md", "pass"),
        ("security-reviewer", "echo x >> .claude/agent-memory/security-reviewer/MEMORY.md", "pass"),
        ("security-reviewer", "echo x >> .claude/agent-memory/memory-reviewer/MEMORY.md", "deny"),
        ("security-reviewer", "echo x | tee -a .claude/agent-memory/security-reviewer/MEMORY.md src/cart.rs", "deny"),
        ("writer", "echo x > src/cart.rs && git commit -am x", "pass"),
    ] {
        assert_eq!(get_decision(&sandbox, agent, command), expected, "{agent}: {command}");
    }
}

#[test]
fn specialist_guards_are_merged_once_and_removed_by_uninstall() {
    for config in [
        "guards:\n  packs: [git]\nchecks: []\n",
        "\u{feff}guards: # ours\r\n    rules:\r\n    # first\r\n    - {name: mine, command: npm}\r\n    packs: []\r\n",
        "guards:\n  rules:\n    - name: mine\n      command: npm\n",
        "guards:\n  rules:",
        "checks: []",
    ] {
        let sandbox = Sandbox::new(&[("startup-config.yaml", config)]);
        (0..2).for_each(|_| drop(sandbox.run_harness(&["init", "--with", "specialists"]).ok()));
        assert_eq!(sandbox.read("startup-config.yaml").matches("security-reviewer-reads-only").count(), 1);
        sandbox.run_harness(&["uninstall"]).ok();
        assert_eq!(sandbox.read("startup-config.yaml"), config);
    }
}

#[test]
fn specialists_are_not_installed_if_guards_cannot_be_merged() {
    let sandbox = Sandbox::new(&[("startup-config.yaml", "guards: {rules: [{name: mine, command: npm}]}\n")]);
    assert_contains_all(
        sandbox.run_harness(&INIT_ARGUMENTS).stderr,
        &["startup-config.yaml:1", "on lines of their own"],
    );
    assert!(!sandbox.exists(".claude"));
}

#[test]
fn integrity_rules_run_only_when_applicable() {
    let sandbox = Sandbox::with_git_repo(&[("CLAUDE.md", "# Shop\n"), (".claude/rules/a.md", "A.")]);
    let statuses = || {
        let report = sandbox.run_harness(&["lint", "--only", "integrity", "--format", "json"]).json();
        let line = |result: &serde_json::Value| format!("{} {}", result["name"], result["status"]).replace('"', "");
        report["results"].as_array().unwrap().iter().map(line).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(statuses(), "");
    sandbox.write("CLAUDE.md", "<!-- AUTO:INDEX:BEGIN -->\n- `.claude/rules/gone.md`\n<!-- AUTO:INDEX:END -->\n");
    assert_eq!(statuses(), "index-missing fail, index-dead fail");
    sandbox.run_harness(&["sync", "--index-only"]).ok();
    assert_eq!(statuses(), "index-missing pass, index-dead pass");
    sandbox.write("startup-config.yaml", "{mirror: {}, lifecycle: {memory: notes.md}}");
    assert_contains_all(statuses(), &["memory-missing fail, mirror-drift fail"]);
    sandbox.write("notes.md", "");
    sandbox.run_harness(&["sync"]).ok();
    assert_contains_all(statuses(), &["memory-missing pass, mirror-drift pass"]);
}

#[test]
fn specialists_have_memory_and_a_broken_profile_is_reported_at_session_start() {
    let sandbox = Sandbox::with_git_repo(&[("startup-config.yaml", "lint: {agents: {require_memory: true}}\n")]);
    sandbox.run_harness(&["init", "--with", "specialists"]).ok();
    assert_contains_all(sandbox.run_harness(&["lint", "-v"]).ok().stdout, &["[OK] agent-memory\n  4 checked"]);
    let start_session = || sandbox.send_event("SessionStart", json!({"source": "startup"})).to_string();
    assert!(!start_session().contains("INTEGRITY"));
    let file = ".claude/agents/memory-reviewer.md";
    let profile = sandbox.read(file);
    assert_contains_all(&profile, &["\nmemory: project\n"]);
    for (valid, broken) in [("---\n", ""), ("name:", "nmae:"), ("description:", "about:"), ("Grep", "grep")] {
        sandbox.write(file, profile.replacen(valid, broken, 1));
        assert_contains_all(start_session(), &["INTEGRITY", file]);
    }
}

#[test]
fn memory_guards_are_added_to_a_config_that_has_the_other_specialist_guards() {
    let rule = "{name: security-reviewer-reads-only, agents: [security-reviewer], write: ['**']}";
    let config = format!("guards:\n  rules:\n    - {rule}\n");
    let sandbox = Sandbox::with_git_repo(&[("startup-config.yaml", &config)]);
    (0..2).for_each(|_| drop(sandbox.run_harness(&["init", "--with", "specialists"]).ok()));
    assert_eq!(get_decision(&sandbox, "memory-reviewer", "echo x > src/cart.rs"), "deny");
    assert_eq!(
        get_decision(&sandbox, "security-reviewer", "touch .claude/agent-memory/security-reviewer/a.md"),
        "pass"
    );
    sandbox.run_harness(&["uninstall"]).ok();
    assert_eq!(sandbox.read("startup-config.yaml"), config);
}
