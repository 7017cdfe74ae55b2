"""Benchmarks the same tool call in each agent's payload format, against `cat` on the same input."""

from __future__ import annotations

import json
import subprocess
import sys
from pathlib import Path

from hooks import COMMAND, build_project_files
from timing import HARNESS, Case, compare_cases, temporary_project

ROUNDS = 400
#: Each agent's start, pre-tool and post-tool events, and its shell tool.
AGENT_FORMATS = {
    "claude": ("SessionStart", "PreToolUse", "PostToolUse", "Bash"),
    "codex": ("SessionStart", "PreToolUse", "PostToolUse", "Bash"),
    "gemini": ("SessionStart", "BeforeTool", "AfterTool", "run_shell_command"),
    "copilot": ("sessionStart", "preToolUse", "postToolUse", "bash"),
    "cursor": ("sessionStart", "preToolUse", "postToolUse", "Shell"),
}


def build_case(root: Path, agent: str, event: str, command: str = COMMAND) -> Case:
    call = (AGENT_FORMATS[agent][3], {"command": command})
    if agent == "copilot":
        fields = {
            "sessionId": agent,
            "toolName": call[0],
            "toolArgs": call[1],
            "toolResult": {"textResultForLlm": "ok"},
        }
    else:
        fields = {"session_id": agent, "tool_name": call[0], "tool_input": call[1]}
    stdin = root.parent / f"{agent}-{event}-{len(command)}.json"
    stdin.write_text(json.dumps({"cwd": str(root), **fields}))
    return Case(agent, [HARNESS, "hook", agent, event], stdin)


def run_case(call: Case) -> str:
    assert call.stdin
    return subprocess.check_output(call.argv, input=call.stdin.read_bytes()).decode().strip()


def main() -> None:
    with temporary_project(build_project_files()) as root:
        for agent, (start, before, _, _) in AGENT_FORMATS.items():
            run_case(build_case(root, agent, start))
            # An agent that does not wait for the start gets its rules at the first call.
            run_case(build_case(root, agent, before))
            if run_case(build_case(root, agent, before)) not in ("", "{}") or "reset" not in run_case(
                build_case(root, agent, before, "git push --force")
            ):
                sys.exit(f"the {agent} hook does not answer as this benchmark assumes")
        for title, index in [("Pre-tool, shell", 1), ("Post-tool, shell", 2)]:
            cases = [build_case(root, agent, agent_format[index]) for agent, agent_format in AGENT_FORMATS.items()]
            compare_cases(title, [Case("`cat`", ["cat"], cases[0].stdin), *cases], ROUNDS)


if __name__ == "__main__":
    main()
