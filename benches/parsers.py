"""Counts the one-line commands that a real shell accepts and harness cannot parse.

    python benches/parsers.py bash|zsh|pwsh [--show] FILE...

Each distinct line of the files is a candidate. The shell only checks its syntax, and nothing is executed.
"""

from __future__ import annotations

import argparse
import json
import random
import subprocess
from pathlib import Path

from timing import HARNESS, temporary_project

MAX_LINES = 4000
PWSH_SCRIPT = """
$lines = [Console]::In.ReadToEnd() | ConvertFrom-Json
ConvertTo-Json @(foreach ($line in $lines) {
  $errors = $null
  $null = [Management.Automation.Language.Parser]::ParseInput($line, [ref]$null, [ref]$errors)
  $errors.Count -eq 0
})
"""


def select_valid_lines(shell: str, lines: list[str]) -> list[str]:
    if shell == "pwsh":
        argv = [shell, "-NoProfile", "-Command", PWSH_SCRIPT]
        results: list[bool] = json.loads(subprocess.check_output(argv, input=json.dumps(lines), text=True))
    else:
        argv = [shell, "-f", "-n"]
        results = [subprocess.run(argv, input=line.encode(), capture_output=True).returncode == 0 for line in lines]
    return [line for line, is_valid in zip(lines, results, strict=True) if is_valid]


def select_unparsed_lines(shell: str, lines: list[str]) -> list[str]:
    tool = "PowerShell" if shell == "pwsh" else "Bash"
    rows = (
        json.dumps({"command": line, "tool": tool, "expect": "ask", "rule": "shell.unparsed"}, ensure_ascii=False)
        for line in lines
    )
    with temporary_project(
        {"startup-config.yaml": "guards: {packs: [git]}", "cases.yaml": "".join(f"- {row}\n" for row in rows)}
    ):
        completed = subprocess.run(
            [HARNESS, "test", "cases.yaml", "--format", "json"], stdout=subprocess.PIPE, check=False
        )
    results = json.loads(completed.stdout)["results"]
    return [line for line, result in zip(lines, results, strict=True) if not result["findings"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shell", choices=["bash", "zsh", "pwsh"])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="list the lines that are not parsed")
    arguments = parser.parse_args()
    texts = (file.read_text("utf-8-sig", errors="replace") for file in arguments.files)
    distinct_lines = {line.strip() for text in texts for line in text.splitlines()}
    lines = sorted(line for line in distinct_lines if line and line.isprintable() and line[0] != "#")
    valid_lines = select_valid_lines(arguments.shell, random.Random(1).sample(lines, min(MAX_LINES, len(lines))))
    unparsed_lines = select_unparsed_lines(arguments.shell, valid_lines)
    print(*unparsed_lines if arguments.show else [], sep="\n")
    print(f"{arguments.shell}: {len(unparsed_lines)} of {len(valid_lines)} valid lines are not parsed")


if __name__ == "__main__":
    main()
