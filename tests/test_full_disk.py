"""Hooks on a full disk, using a small tmpfs in a mount namespace."""

import errno
import functools
import json
import subprocess
from pathlib import Path

import pytest

from conftest import skip_or_fail
from rig import isolation
from rig.project import Project

CONFIG = """
tiers: {tier1: [{name: core, source: core.md}]}
gates: {block_until_tier1: true, delivery: inline}
edits: {sync: [{paths: [notes/*], to: [copy]}]}
"""
SAVED_CONTENT, UNSAVED_CONTENT = "saved\n" * 9000, "unsaved\n" * 9000


@pytest.fixture(autouse=True)
def require_isolation():
    if reason := isolation.get_skip_reason():
        skip_or_fail(reason)


def mount_small_disk(directory: Path, harness: Path) -> Project:
    """Mounts a 1 MiB tmpfs at `directory`, and returns a project whose files and `HOME` are both on it."""
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "none", directory], check=True)
    return Project.create(directory / "shop", isolation.Scratch(directory).build_environment(harness))


def fill_disk(project: Project) -> Path:
    filler = project.root.with_name("filler")
    with pytest.raises(OSError, match=str(errno.ENOSPC)):
        filler.write_bytes(bytes(2 << 20))
    return filler


def run_harness(project: Project, *arguments: str, stdin: str = ""):
    command = ["harness", *arguments]
    return subprocess.run(
        command, cwd=project.root, env=project.environment, input=stdin, capture_output=True, text=True
    )


def send_event(project: Project, event: str, **fields):
    payload = json.dumps({"session_id": "s", "cwd": str(project.root), **fields})
    completed = run_harness(project, "hook", "claude", event, stdin=payload)
    assert completed.returncode == 0, completed.stderr
    return json.loads(completed.stdout or "{}")


def get_decisions(project: Project, *commands: str):
    responses = [send_event(project, "PreToolUse", tool_name="Bash", tool_input={"command": line}) for line in commands]
    return [response.get("hookSpecificOutput", {}).get("permissionDecision") for response in responses]


def run_hooks_on_full_disk(directory: Path, harness: Path, started: bool):
    project = mount_small_disk(directory, harness)
    files = {"startup-config.yaml": CONFIG, "core.md": "Be brief.\n", "notes/a": "old", "copy/a": "old"}
    for name, content in files.items():
        project.write(name, content)
    project.commit_all()
    write_call = {"tool_name": "Write", "tool_input": {"file_path": "notes/a", "content": "new"}}
    if started:
        send_event(project, "SessionStart", source="startup")
        # This records that the copy equals its source, without which the copy is never replaced.
        send_event(project, "PreToolUse", **write_call)
    project.write("notes/a", "new" * 9000)
    filler = fill_disk(project)

    observed = {"full": get_decisions(project, "ls", "git push --force")}
    observed["response"] = send_event(project, "PostToolUse", **write_call)
    observed["copies"] = {path.name: path.read_text() for path in (project.root / "copy").iterdir()}
    filler.unlink()
    send_event(project, "SessionStart", source="resume")
    observed["freed"] = get_decisions(project, "ls", "git push --force")
    return observed


@pytest.mark.parametrize("started", [False, True])
def test_guards_work_and_no_file_is_partially_written(tmp_path, harness, started):
    observed = isolation.run_isolated(functools.partial(run_hooks_on_full_disk, tmp_path, harness, started))
    assert observed["full"] == observed["freed"] == [None, "deny"]
    assert observed["copies"] == {"a": "old"}
    assert "no space left" in json.dumps(observed["response"])


def delete_file_in_script(project: Project, name: str):
    get_decisions(project, "make clean")
    (project.root / name).unlink()
    send_event(project, "PostToolUse", tool_name="Bash", tool_input={"command": "make clean"})


def use_checkpoints_on_full_disk(directory: Path, harness: Path):
    """Deletes `saved.txt` while there is space, then takes and restores checkpoints with and without space."""
    project = mount_small_disk(directory, harness)
    project.write("startup-config.yaml", "")
    project.commit_all()
    project.write("saved.txt", SAVED_CONTENT)
    send_event(project, "SessionStart", source="startup")
    delete_file_in_script(project, "saved.txt")
    project.write("unsaved.txt", UNSAVED_CONTENT)
    filler = fill_disk(project)

    observed = {"turn": send_event(project, "UserPromptSubmit", prompt="Continue.")}
    observed["decisions"] = get_decisions(project, "ls", "make", "git reset --hard", "rm unsaved.txt")
    observed["undo"] = run_harness(project, "undo")
    observed["status"] = project.run("git", "--no-optional-locks", "status", "--short")

    filler.unlink()
    project.run("harness", "undo")
    send_event(project, "UserPromptSubmit", prompt="Continue.")
    delete_file_in_script(project, "unsaved.txt")
    project.run("harness", "undo")
    observed["contents"] = [project.read("saved.txt"), project.read("unsaved.txt")]
    return observed


def test_checkpoints_block_no_call_and_stay_restorable(tmp_path, harness):
    observed = isolation.run_isolated(functools.partial(use_checkpoints_on_full_disk, tmp_path, harness))
    assert "no checkpoint of the uncommitted work could be taken" in observed["turn"]["systemMessage"]
    assert observed["decisions"] == [None, None, None, "ask"]
    undo = observed["undo"]
    assert undo.returncode != 0 and "no space left" in (undo.stdout + undo.stderr).lower()
    assert observed["status"] == "?? unsaved.txt\n", "the failed restore leaves no partial file"
    assert observed["contents"] == [SAVED_CONTENT, UNSAVED_CONTENT]
