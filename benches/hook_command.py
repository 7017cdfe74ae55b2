"""Measures the overhead of the hook command that `harness init` registers. Agents run hooks through a shell."""

from __future__ import annotations

import json
import shlex
import subprocess
from pathlib import Path

from hooks import ROUNDS, build_project_files, start_session
from timing import HARNESS, Case, compare_cases, temporary_project

with temporary_project(build_project_files()) as root:
    subprocess.run([HARNESS, "init", "--non-interactive"], check=True, capture_output=True)
    registered_command = json.loads(Path(".claude/settings.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0][
        "command"
    ]
    call = start_session(root)
    lines = {
        "`cat`": "cat",
        "The executable by its path": f"exec {shlex.quote(HARNESS)} hook claude PreToolUse",
        "The wired command": registered_command,
        "The launcher, which runs until there is a link": "sh .harness/launch.sh hook claude PreToolUse",
    }
    env = {"CLAUDE_PROJECT_DIR": str(root)}
    compare_cases(
        "Under `sh -c`", [Case(name, ["/bin/sh", "-c", line], call, env) for name, line in lines.items()], ROUNDS
    )
