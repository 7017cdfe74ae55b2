"""Times `harness lint` against `find` + `cat` and agnix, and `harness statusline` against `cat`."""

from __future__ import annotations

import json
from pathlib import Path

from timing import HARNESS, Case, compare_cases, find_peer, run_once, temporary_project

STEP = "- Read `src/cart.rs`, run the **whole** suite and compare the totals with [the table](references/totals.md).\n"
NO_TELEMETRY = {"DO_NOT_TRACK": "1", "AGNIX_TELEMETRY": "0"}


def build_skill_files(count: int) -> dict[str, str]:
    """Returns a router file and `count` skills of 4 kB, each of which links to one reference file."""
    files = {"CLAUDE.md": "# Shop\n\nRun the tests before you stop.\n"}
    prose = "Check each order against the ledger, and report any line whose total differs from the invoice.\n"
    body = "".join(f"\n## Step {step}\n\n{prose * 4}\n{STEP}" for step in range(8))
    for index in range(count):
        directory = f".claude/skills/skill-{index}"
        files[f"{directory}/SKILL.md"] = (
            f"---\nname: skill-{index}\ndescription: Use when checking ledger {index}.\n---\n{body}"
        )
        files[f"{directory}/references/totals.md"] = "# Totals\n"
    return files


def benchmark_lint(count: int, rounds: int, peer_rounds: int) -> None:
    with temporary_project(build_skill_files(count)):
        baseline = Case("find + cat", ["find", ".claude", "-name", "SKILL.md", "-exec", "cat", "{}", "+"])
        harness_case = Case("harness lint", [HARNESS, "lint"])
        compare_cases(f"{count} skills", [baseline, harness_case], rounds)
        if agnix := find_peer("agnix"):
            compare_cases(
                f"{count} skills",
                [harness_case, Case("agnix", [agnix, "."], env=NO_TELEMETRY, exit_codes=(0, 1))],
                peer_rounds,
            )


def benchmark_status_line() -> None:
    config = "tiers: {tier1: [{name: core, source: rules.md}]}"
    with temporary_project({"startup-config.yaml": config, "rules.md": "Test before you stop.\n"}) as root:
        status = {
            "session_id": "s1",
            "cwd": str(root),
            "model": {"id": "claude-opus", "display_name": "Opus"},
            "workspace": {"current_dir": str(root), "project_dir": str(root)},
            "cost": {"total_cost_usd": 1.24},
            "context_window": {"context_window_size": 200_000, "used_percentage": 42},
        }
        stdin = Path(root.parent / "status.json")
        stdin.write_text(json.dumps(status))
        run_once(Case("start", [HARNESS, "hook", "claude", "SessionStart"], stdin))
        compare_cases(
            "Status line",
            [Case("cat", ["cat"], stdin), Case("harness statusline", [HARNESS, "statusline"], stdin)],
            300,
        )


if __name__ == "__main__":
    benchmark_status_line()
    benchmark_lint(20, 100, 30)
    benchmark_lint(1000, 15, 1)
