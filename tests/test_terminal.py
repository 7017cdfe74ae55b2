"""Interactive terminal features: the setup wizard, progress bars and shell completions."""

from __future__ import annotations

import contextlib
import os
import pty
import select
import signal
import subprocess
import tty
from collections.abc import Sequence

from rig.project import Project

ENTER, DOWN, CTRL_C = "\r", "\x1b[B", "\x03"
SHOW_CURSOR, HIDE_CURSOR = "\x1b[?25h", "\x1b[?25l"


def run_in_terminal(project: Project, line: str, inputs: Sequence[tuple[str, str]] = ()) -> tuple[int, str]:
    """Returns the exit code and output of `line`. Each (prompt, keys) input is sent once its prompt appears."""
    master_fd, slave_fd = pty.openpty()
    # In canonical mode, the terminal would consume a key that is sent just before the program reads it.
    tty.setraw(slave_fd)
    environment = {**project.environment, "TERM": "xterm"}
    process = subprocess.Popen(
        line.split(), cwd=project.root, env=environment, stdin=slave_fd, stdout=slave_fd, stderr=slave_fd
    )
    os.close(slave_fd)
    output, pending_inputs = b"", list(inputs)
    # Reading fails once the program has closed its end.
    with process, open(master_fd, "r+b", buffering=0) as terminal, contextlib.suppress(OSError):
        while select.select([terminal], [], [], 30)[0] and (chunk := terminal.read(4096)):
            output += chunk
            if pending_inputs and pending_inputs[0][0].encode() in output:
                terminal.write(pending_inputs.pop(0)[1].encode())
    return process.returncode, output.decode()


def build_wizard_inputs(confirmation: str, store: str = ENTER) -> list[tuple[str, str]]:
    return [
        ("Which agents?", ENTER),
        ("How much should be enforced?", DOWN * 4 + ENTER),
        ("anti-hallucination", "n"),
        ("Keep a backlog", "y"),
        ("Where should rules be kept?", store),
        ("What must pass", "make check" + ENTER),
        ("Anything else?", ENTER),
        ("Make these changes?", confirmation),
    ]


def test_wizard_writes_selected_options_and_rerun_needs_no_input(project):
    code, output = run_in_terminal(project, "harness init", build_wizard_inputs("y"))
    config = project.read("startup-config.yaml")
    assert code == 0 and "a stop once it passes: allowed" in output
    assert "require_clean_repos: true" in config and "make check" in config and "ah-rules" not in config
    code, output = run_in_terminal(project, "harness init --non-interactive")
    assert code == 0 and "Nothing to change." in output


def test_wizard_configures_selected_store_and_rejects_password(project):
    typed = DOWN * 2 + ENTER + "postgresql://ada:dummy@localhost/rules" + ENTER
    code, output = run_in_terminal(project, "harness init", build_wizard_inputs("y", typed))
    assert code == 2 and "PGPASSWORD" in output
    assert project.run("git", "status", "--porcelain", "--ignored") == ""
    assert run_in_terminal(project, "harness init", build_wizard_inputs("y", DOWN + ENTER))[0] == 0
    assert "project.db: backlog 0, checks 0, config 0, rules 2" in project.run("harness", "store", "sync")


def test_wizard_writes_nothing_when_declined_or_interrupted(project):
    assert "Nothing was written." in run_in_terminal(project, "harness init", build_wizard_inputs("n"))[1]
    code, output = run_in_terminal(project, "harness init", [("Which agents?", CTRL_C)])
    assert code == -signal.SIGINT and output.rfind(SHOW_CURSOR) > output.rfind(HIDE_CURSOR) >= 0
    assert project.run("git", "status", "--porcelain", "--ignored") == ""


def test_progress_is_displayed_only_on_terminal(project):
    project.write("audit-checks.yaml", "checks: [{name: quick, command: 'true'}, {name: slow, command: sleep 1}]")
    assert "1/2" in run_in_terminal(project, "harness audit --critical-only")[1]
    piped = subprocess.run(
        ["harness", "audit"], cwd=project.root, env=project.environment, capture_output=True, check=True
    )
    assert piped.stderr == b""


def test_bash_completes_commands_flags_and_values(project):
    def get_completions(*words: str) -> list[str]:
        script = """source <(harness completions bash); COMP_WORDS=(harness "$@"); COMP_CWORD=$#
            _harness harness "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
        return project.run("bash", "-c", script, "bash", *words).split()

    assert get_completions("dr") == ["drift"]
    assert get_completions("drift", "check", "--fi") == ["--fix"]
    assert get_completions("init", "--with", "pre") == ["pre-push"]
