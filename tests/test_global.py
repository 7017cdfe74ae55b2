"""The global install, the starter kit and lint's claims, in the real Claude Code client."""

import json
import subprocess

import pytest

from rig.claude import bash_call, read_call, write_call

USER_CONFIG = """
tiers: {tier1: [{name: habits, source: habits.md}]}
guards: {rules: [{name: mine, command: "touch denied", reason: "Not by my rules."}]}
"""
PROJECT_CONFIG = "checks: [{name: theirs, command: 'echo x >> ran'}]\ngates: {delivery: inline}\n"


@pytest.fixture
def global_project(project, scratch):
    project.run("harness", "init", "--global")
    (scratch.home / ".config/harness/startup-config.yaml").write_text(USER_CONFIG)
    (scratch.home / ".config/harness/habits.md").write_text("Prefer small commits.\n")
    project.write("startup-config.yaml", PROJECT_CONFIG)
    project.write("src/cart.py", "")
    return project


def test_untrusted_project_gets_kit_and_user_rules_and_runs_no_commands(claude, global_project):
    secret, example = global_project.write(".env.local", "walrus"), global_project.write(".env.example", "PORT")
    calls = [
        [bash_call("touch denied")],
        [bash_call("touch allowed")],
        [read_call(secret)],
        [read_call(example)],
        "Done.",
    ]

    session = claude.run(global_project.root, calls)

    assert "Prefer small commits." in session.get_new_inputs()[0]
    assert "Not by my rules." in session.get_new_inputs()[1]
    assert "walrus" not in "".join(session.get_new_inputs()) and "PORT" in session.get_new_inputs()[4]
    loaded = next(record for record in session.output if record.get("subtype") == "init")
    assert {"bulk-researcher", "visual-qa", "capture-learning"} <= {*loaded["agents"], *loaded["skills"]}
    assert {"allowed", "denied", "ran", ".harness"} & {path.name for path in global_project.root.iterdir()} == {
        "allowed"
    }


@pytest.mark.parametrize("directory", [".", "src"])
def test_initialized_project_handles_each_event_once(claude, global_project, directory):
    global_project.run("harness", "init", "--non-interactive")
    (global_project.root / "ran").unlink(missing_ok=True)

    session = claude.run(global_project.root / directory, [[bash_call("touch denied")], "Done."])

    assert "".join(session.get_new_inputs()).count("Prefer small commits.") == 1
    assert global_project.read("ran") == "x\n"
    assert global_project.run("harness", "log", "--objections").count("touch denied") == 1


def test_client_ignores_invalid_settings_until_lint_fixes_them(claude, project):
    hooks = [{"type": "command", "command": "touch fired"}]
    settings = {"hooks": {"SessionStart": [{"hooks": hooks}], "PreToolUse": [{"matcher": ["Edit"], "hooks": hooks}]}}
    project.write(".claude/settings.json", json.dumps(settings))

    claude.run(project.root, ["Done."])
    assert not (project.root / "fired").exists()

    assert "drops every hook in this file" in project.run("harness", "lint", "--only", "hooks", "--fix")
    claude.run(project.root, ["Done."])
    assert (project.root / "fired").exists()


@pytest.mark.parametrize(("rule", "status"), [("Write(notes/**)", "fail"), ("Edit(notes/**)", "pass")])
def test_client_ignores_deny_rule_that_fails_lint(claude, project, rule, status):
    project.write(".claude/settings.json", json.dumps({"permissions": {"deny": [rule]}}))

    claude.run(project.root, [[write_call(project.root / "notes/a.md", "x")], "Done."])

    command = ["harness", "lint", "--only=deny-rule", "--format=json"]
    report = subprocess.run(command, cwd=project.root, env=project.environment, capture_output=True, check=False).stdout
    assert json.loads(report)["results"][0]["status"] == status
    assert (project.root / "notes/a.md").exists() == (status == "fail")
