"""Benchmarks both hooks of a call with checkpoints on, beside doover if it is on PATH.

Usage: checkpoints.py [TRACKED_FILES:UNCOMMITTED_FILES ...]
"""

from __future__ import annotations

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from hooks import build_hook_case, send_payload, write_payload
from timing import Case, find_peer, run_git, run_once, temporary_project

SIZES = ["10000:40", "100000:40", "10000:5000"]
FILES_PER_DIRECTORY = 200
#: A peer's round can take 10 s, so it gets fewer rounds when it is slow.
PEER_SECONDS = 3
#: Longer than a tick of the clock that file times come from.
SETTLE_SECONDS = 0.02


def time_cases(cases: Sequence[Case], between: Callable[[], object] | None = None) -> float:
    """Returns the total seconds of `cases`. `between` runs after the first, as the tool call would."""
    seconds = run_once(cases[0])[0]
    if between:
        between()
        time.sleep(SETTLE_SECONDS)
    return seconds + sum(run_once(case)[0] for case in cases[1:])


def compare_call(
    root: Path,
    command: str,
    baseline: Sequence[str] | None,
    rounds: int,
    prepare: Callable[[], object] | None = None,
) -> None:
    """Prints one row. With `prepare`, which sets up each round, the command really runs."""
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "t1"}
    pre = write_payload(root, "pre", "PreToolUse", **call)
    post = write_payload(root, "post", "PostToolUse", **call, tool_response={"stdout": "done\n"})
    baselines = [Case("", baseline)] if baseline else [Case("", ["cat"], pre), Case("", ["cat"], post)]
    hooks = [build_hook_case(root, "", pre), build_hook_case(root, "", post)]
    run_command = (lambda: subprocess.run(command, shell=True, check=True, capture_output=True)) if prepare else None

    def time_round(cases: Sequence[Case]) -> tuple[float, float]:
        if prepare:
            prepare()
        return time_cases(baselines), time_cases(cases, run_command)

    baseline_times, hook_times = zip(*(time_round(hooks) for _ in range(rounds)), strict=True)
    peer_times: list[float] = []
    while DOOVER and len(peer_times) < rounds and sum(peer_times) < PEER_SECONDS:
        peer_times.append(
            time_round([Case("", [DOOVER, "hook", "pre"], pre), Case("", [DOOVER, "hook", "post"], post)])[1]
        )
    label = f"`{' '.join(baseline)}`" if baseline else "`cat` twice"
    print_row(f"`{command}`", label, baseline_times, hook_times, peer_times)


def print_row(name: str, label: str, baseline: Sequence[float], hooks: Sequence[float], peer: Sequence[float]) -> None:
    median = statistics.median(hooks)
    peer_text = f"{statistics.median(peer) * 1000:.0f}" if peer else "-"
    print(
        f"| {name} | {median * 1000:.2f} | {median / statistics.median(baseline):.2f} {label} | {peer_text} |",
        flush=True,
    )


def compare_turn_start(root: Path) -> None:
    prompt = build_hook_case(root, "", write_payload(root, "prompt", "UserPromptSubmit", prompt="Go on."))
    rounds = [(run_once(Case("", ["git", "status"]))[0], run_once(prompt)[0]) for _ in range(15)]
    print_row("The start of a turn", "`git status`", [pair[0] for pair in rounds], [pair[1] for pair in rounds], [])


def run_benchmark(file_count: int, uncommitted_count: int) -> None:
    names = [f"src/{index // FILES_PER_DIRECTORY}/{index}.rs" for index in range(file_count)]
    with temporary_project({"startup-config.yaml": ""} | {name: f"// {name}\n" for name in names}) as root:

        def edit_files(edited_names: Sequence[str]) -> None:
            for index, name in enumerate(edited_names):
                # Half are modified, and half are untracked.
                (root / (name if index % 2 else f"{name}.txt")).write_text(f"{name} {time.time_ns()}\n" * 20)
            time.sleep(SETTLE_SECONDS)

        def edit_as_session(edited_names: Sequence[str]) -> None:
            call = {"tool_name": "Bash", "tool_input": {"command": "make edits"}}
            send_payload(root, write_payload(root, "edit", "PreToolUse", **call))
            run_git("checkout", "-q", "--", "src/0")
            edit_files(edited_names)
            send_payload(root, write_payload(root, "edit", "PostToolUse", **call))
            send_payload(root, write_payload(root, "stop", "Stop"))
            send_payload(root, write_payload(root, "prompt", "UserPromptSubmit", prompt="Go on."))

        # Git rereads the files whose times are within a second of its index's.
        time.sleep(1)
        run_git("update-index", "--refresh")
        uncommitted_names = names[:: file_count // uncommitted_count | 1][:uncommitted_count]
        edit_files(uncommitted_names)
        send_payload(root, write_payload(root, "start", "SessionStart", source="startup"))
        stored = sum(path.stat().st_size for path in root.parent.glob(".local/state/harness/checkpoints/*/objects/*"))
        status = subprocess.check_output(["git", "status", "--porcelain", "-uall"], text=True).splitlines()
        at_risk = sum((root / line[3:]).stat().st_size for line in status)

        print(f"\n{file_count:,} files, {len(status):,} uncommitted: {at_risk:,} bytes at risk, {stored:,} stored")
        print("\n| Call | ms | Ratio | doover ms |\n|---|--:|---|--:|")
        compare_call(root, "ls src", None, 200)
        compare_call(root, "make build", None, 200)
        compare_turn_start(root)
        if uncommitted_count > FILES_PER_DIRECTORY:
            return
        run_git("reset", "-q", "--hard")
        run_git("clean", "-qfd")
        own_names = names[: uncommitted_count // 4]
        compare_call(root, "rm -rf src/0", ["git", "status", "--", "src/0"], 9, lambda: edit_as_session(own_names))
        compare_call(root, "git reset --hard", ["git", "status"], 9, lambda: edit_as_session(uncommitted_names))


DOOVER = find_peer("doover")

if __name__ == "__main__":
    for size in sys.argv[1:] or SIZES:
        run_benchmark(*map(int, size.split(":")))
