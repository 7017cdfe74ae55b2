"""Checkpoints and `harness undo` in real agent clients, with a scripted model."""

import json
import re
import shutil
from pathlib import Path

import pytest

from rig.agents import BareOpenCode, Codex, Copilot, Gemini
from rig.claude import bash_call, read_call, write_call

NOTES = "Ask the supplier about crates.\n"
LOSS_MESSAGE = re.compile(r"uncommitted work: notes\.md\. `[^`]+ undo --to \w+` restores")
SCRIPT_COMMAND = "./clean.sh"
RESTORE_COMMAND = "git restore cart.txt"


def set_up_project(project, platform):
    """Commits a script that deletes `notes.md`, which is untracked."""
    project.write("clean.sh", "#!/bin/sh\nrm notes.md\n").chmod(0o755)
    project.write("cart.txt", "committed\n")
    project.run("harness", "init", "--non-interactive", f"--platform={platform}")
    project.commit_all()
    project.write("notes.md", NOTES).chmod(0o600)


def assert_notes_restored_and_edit_reverted(project):
    assert project.read("notes.md") == NOTES
    assert (project.root / "notes.md").stat().st_mode & 0o777 == 0o600
    assert project.run("git", "status", "--short") == "?? notes.md\n"
    records = json.loads(project.run("harness", "log", "--limit=100", "--format=json"))["records"]
    assert {record["decision"] for record in records if record["event"] == "pre_tool"} == {"pass"}
    # The reverted edit is itself restorable, which also proves that the agent made it.
    project.run("harness", "undo")
    assert "edited" in project.read("cart.txt")


def test_claude_restores_file_deleted_by_script_and_reverts_own_edit(claude, project):
    set_up_project(project, "claude")
    cart = project.root / "cart.txt"
    calls = [bash_call(SCRIPT_COMMAND), bash_call("harness undo")]
    calls += [read_call(cart), write_call(cart, "edited\n"), bash_call(RESTORE_COMMAND)]

    session = claude.run(project.root, [[call] for call in calls])

    assert [bool(LOSS_MESSAGE.search(text)) for text in session.get_new_inputs()] == [False, True, *[False] * 4]
    assert LOSS_MESSAGE.search(json.dumps(session.output)), "the user is notified too"
    assert [result.is_error for result in session.get_results()] == [False] * len(calls)
    assert "restored  notes.md" in session.get_results()[1].text
    assert_notes_restored_and_edit_reverted(project)


@pytest.mark.parametrize("client_class", [Codex, Gemini, Copilot, BareOpenCode], ids=lambda value: value.name)
def test_agent_restores_file_deleted_by_script_and_reverts_own_edit(client_class, client, project, scratch, harness):
    programs = [harness, Path(shutil.which("node"))]
    agent = client_class(client(client_class.pattern), scratch, scratch.directory.parent / "cache", programs)
    set_up_project(project, client_class.name)
    # Copilot CLI asks the user about any path outside the project, including that of an executable.
    executable = "harness" if client_class is Copilot else harness
    commands = [SCRIPT_COMMAND, f"{executable} undo", "echo edited >> cart.txt", RESTORE_COMMAND]

    session = agent.run(project.root, [agent.shell_call(command) for command in commands])

    assert [bool(LOSS_MESSAGE.search(text)) for text in session.new_inputs] == [False, True, False, False, False]
    assert "restored  notes.md" in session.new_inputs[2]
    assert_notes_restored_and_edit_reverted(project)


def test_claude_is_denied_reverting_user_edit(claude, project):
    set_up_project(project, "claude")
    project.write("cart.txt", "edited by the user\n")

    (result,) = claude.run(project.root, [[bash_call(RESTORE_COMMAND)]]).get_results()

    assert result.is_error and "cart.txt" in result.text
    assert project.read("cart.txt") == "edited by the user\n"
