"""Benchmarks `harness verify`: constraints against prek and lefthook if installed, and guard rules against git."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from pathlib import Path

from timing import HARNESS, Case, compare_cases, find_peer, run_git, temporary_project

ROUNDS = 60
NAMES = [f"check-{number}" for number in range(10)]
#: An external program, so that no runner can use a shell built-in instead.
TRUE = shutil.which("true")


def build_runner_configs() -> dict[str, str]:
    """Returns each runner's config for running the same ten commands concurrently on the staged files."""
    blocks = [
        f"### {name}\n- Enforcement: deterministic\n- Tool: `{TRUE} {{files}}`\n- Scope: commit\n" for name in NAMES
    ]
    # One priority runs the hooks together; `require_serial` keeps each to one process.
    tuned = {"entry": TRUE, "language": "system", "priority": 0, "require_serial": True}
    hooks = [{"id": name, "name": name, **tuned} for name in NAMES]
    commands = {name: {"run": f"{TRUE} {{staged_files}}"} for name in NAMES}
    return {
        "HARNESS.md": "## Constraints\n" + "".join(blocks),
        ".pre-commit-config.yaml": json.dumps({"repos": [{"repo": "local", "hooks": hooks}]}),
        "lefthook.yml": json.dumps({"pre-commit": {"parallel": True, "commands": commands}}),
        "floor.sh": "files=$(git diff --cached --name-only)\n" + f"{TRUE} $files\n" * len(NAMES),
    }


def trivial_constraints() -> None:
    sources = {f"src/{number // 100}/{number}.txt": f"{number}\n" for number in range(10_000)}
    with temporary_project(sources | build_runner_configs()):
        for name in list(sources)[::200]:
            Path(name).write_text("changed\n")
        run_git("add", "-A")
        verify = [HARNESS, "verify", "--scope", "commit", "--staged"]
        assert "10 passed" in subprocess.check_output(verify, text=True)
        cases = [Case("harness verify", verify), Case("Shell script (floor)", ["sh", "floor.sh"])]
        if prek := find_peer("prek"):
            cases.append(Case("prek, tuned", [prek, "run"]))
        # Put the native executable on PATH: npm's launcher would add the start of Node.
        if lefthook := find_peer("lefthook"):
            cases.append(Case("lefthook, parallel", [lefthook, "run", "pre-commit", "--no-auto-install"]))
        compare_cases("10 constraints, 50 staged files of 10,000", cases, ROUNDS)


def build_diff_rules(spans_lines: bool) -> str:
    """Returns a config with 50 rules for `verify`, of which 40 are regular expressions.

    With `spans_lines`, eight of them can match across lines, so that whole files are read.
    """
    patterns = [
        r"\bas unsafe{}\b",
        r"^\s*export const \w+ = \w+\(\w+ / {}\)",
        r"(?i)legacy[-_ ]?api{}\b",
        r"from .[./]*internal{}/",
        r"catch\s*\(error{}\)" if spans_lines else r"\b(it|test)\.(only|skip){}\b",
    ]
    paths = ["*.ts", "src/**", "src/**/*.{ts,tsx}", "*.{js,ts}"]
    rules: list[dict[str, object]] = [
        {"write": paths[n % 4], "pattern": patterns[n % 5].format(n), "unless": {"write": "*.test.ts"}}
        for n in range(40)
    ]
    rules += [{"write": "src/**", "content": f"/etc/shop{n}/"} for n in range(4)]
    rules += [{"write": "*.ts", "removes": f"^// Copyright {n}"} for n in range(2)]
    rules += [{"create": f"src/**/*.old{n}"} for n in range(2)]
    rules += [{"write": f"gen{n}/**"} for n in range(2)]
    named_rules = [{"name": f"rule-{n}", "scope": "commit", **rule} for n, rule in enumerate(rules)]
    return json.dumps({"guards": {"rules": named_rules}})


def build_source(number: int, version: int) -> str:
    """Returns 200 lines, of which two runs of five depend on `version`."""
    rates = (version if line % 100 < 5 else 0 for line in range(200))
    return "".join(f"export const total{line} = round(price{number} * {rate});\n" for line, rate in enumerate(rates))


def compare_diff_rules(title: str, config: str) -> None:
    names = [f"src/{number // 50}/{number}.ts" for number in range(1000)]
    sources = {name: build_source(number, 1) for number, name in enumerate(names)}
    with temporary_project(sources | {"startup-config.yaml": config}):
        for number, name in enumerate(names):
            Path(name).write_text(build_source(number, 2) + ("total as unsafe0;\n" if number % 100 == 0 else ""))
        run_git("add", "-A")
        verify = [HARNESS, "verify", "--scope", "commit", "--staged"]
        assert "49 passed, 1 failed" in subprocess.run(verify, capture_output=True, text=True, check=False).stdout
        cases = [Case("`git diff`", ["git", "diff", "--cached"]), Case("harness verify", verify, exit_codes=(1,))]
        compare_cases(title, cases, ROUNDS // 3)


def diff_rules() -> None:
    compare_diff_rules("50 diff rules, 1,000 staged files", build_diff_rules(spans_lines=False))
    compare_diff_rules("The same, with 8 patterns that span lines", build_diff_rules(spans_lines=True))


if __name__ == "__main__":
    for bench in (trivial_constraints, diff_rules):
        if len(sys.argv) == 1 or bench.__name__ in sys.argv:
            bench()
