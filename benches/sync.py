"""Times `harness sync` of 1,000 unchanged files against `diff -rq` of the two trees."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

from timing import HARNESS, Case, compare_cases, run_git, temporary_project

ROUTER = "# Shop\n\n<!-- AUTO:INDEX:BEGIN -->\n<!-- AUTO:INDEX:END -->\n"
PARAGRAPH = "Keep each change small, and say how it was checked.\n"

LAYOUTS = {
    "one folder": [f"rules/rule-{number}.md" for number in range(1000)],
    "250 skills": [
        f"skills/skill-{number}/{name}"
        for number in range(250)
        for name in ("SKILL.md", "notes.md", "references/api.md", "references/faq.md")
    ],
}


def get_change_times(root: Path) -> dict[Path, int]:
    return {path: path.stat().st_ctime_ns for path in root.rglob("*") if ".git" not in path.parts}


def benchmark_sync(title: str, names: list[str]) -> None:
    files = {f".claude/{name}": f"# {name}\n" + PARAGRAPH * (20 + number % 80) for number, name in enumerate(names)}
    with temporary_project({"CLAUDE.md": ROUTER, "startup-config.yaml": "mirror: {}\n", **files}) as root:
        subprocess.run([HARNESS, "sync"], check=True, stdout=subprocess.DEVNULL)
        run_git("add", "-A")
        run_git("commit", "-qm", "sync")
        before = get_change_times(root)
        # `diff` exits with 1 for the manifest, which only the mirror has.
        cases = [
            Case("diff -rq", ["diff", "-rq", ".claude", ".agents"], exit_codes=(1,)),
            Case("harness sync", [HARNESS, "sync"]),
            Case("harness sync --check", [HARNESS, "sync", "--check"]),
        ]
        compare_cases(f"1,000 unchanged files, {title}", cases, rounds=40)
        if get_change_times(root) != before:
            sys.exit("a sync of unchanged files wrote something")


if __name__ == "__main__":
    for title, names in LAYOUTS.items():
        benchmark_sync(title, names)
