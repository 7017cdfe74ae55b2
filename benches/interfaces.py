"""Benchmarks every hook event and command through the CLI, Python and Node, at project scales 1 and 10.

    python benches/interfaces.py [WORD...]     # only the rows whose names contain one of the words

Run it after `cargo build --release --workspace`: the native modules are loaded from the executable's directory.
"""

from __future__ import annotations

import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE

from embedded import install_packages
from timing import HARNESS, ROOT, Case, measure_peak_mebibytes, run_once
from workload.calls import STATE, Call, build_all_calls
from workload.projects import SIZES, active_project

SCALES = (1, 10)
#: Each call repeats for about `SECONDS` per interface, and at least three times unless that exceeds `VERY_SLOW`.
SECONDS, VERY_SLOW = 0.06, 0.4
POSITIONAL = {
    operation["name"]: operation["positional"]
    for operation in json.loads((ROOT / "harness-node/lib/operations.json").read_text()).values()
}


@dataclass
class Measurements:
    """Median times in seconds; None for an interface that does not support the call."""

    baseline: float
    executable: float | None
    hosts: list[float | None]
    mebibytes: str


def iterate_rounds() -> Iterator[int]:
    started, done = time.perf_counter(), 0
    while time.perf_counter() - started < (VERY_SLOW if done < 3 else SECONDS):
        yield done
        done += 1


def find_latest_log() -> list[Path]:
    return sorted(STATE.glob("log/*.jsonl"))[-1:]


class CallVerifier:
    """Prepares the project before a call, and exits if the call's output does not match `call.expected`."""

    def __init__(self, call: Call) -> None:
        self.call = call
        self.log_sizes: dict[Path, int] = {}

    def prepare_call(self) -> None:
        if self.call.before:
            self.call.before()
        self.log_sizes = {log: log.stat().st_size for log in find_latest_log()}

    def check_response(self, response: str) -> None:
        with suppress(json.JSONDecodeError):
            response = json.dumps(json.loads(response), separators=(",", ":"))
        for log in find_latest_log():
            with log.open() as file:
                file.seek(self.log_sizes.get(log, 0))
                response += file.read()
        if not re.search(self.call.expected, response):
            sys.exit(f"{self.call.name} does not show {self.call.expected}: {response[:2000]}")


def measure_in_host(host: subprocess.Popen[str], call: Call) -> float | None:
    if not (call.operation and host.stdin and host.stdout):
        return None
    options, verifier, times = dict(call.request), CallVerifier(call), []
    values = [options.pop(name) for name in POSITIONAL[call.operation] if name in options]
    line = json.dumps([call.directory, call.operation, values, options])
    for _ in iterate_rounds():
        verifier.prepare_call()
        print(line, file=host.stdin, flush=True)
        seconds, response = json.loads(host.stdout.readline() or sys.exit(f"{call.name} ended its host"))
        verifier.check_response(json.dumps(response))
        times.append(float(seconds))
    return statistics.median(times)


def measure_call(call: Call, hosts: Sequence[subprocess.Popen[str]]) -> Measurements:
    stdin, verifier = Path("../input.json"), CallVerifier(call)
    stdin.write_text(call.stdin)
    cases = [Case(call.baseline.name, call.baseline.argv, stdin)]
    if call.argv:
        env = {"CLAUDE_PROJECT_DIR": os.getcwd()}
        # A checking command exits with 1 for findings.
        cases.append(Case(call.name, call.argv, stdin, env, verifier.prepare_call, (0, 1), verifier.check_response))
    # It also warms the caches.
    mebibytes = measure_peak_mebibytes(cases[1]) if call.argv else "-"
    samples = [[run_once(case)[0] for case in cases] for _ in iterate_rounds()]
    baseline, *executable = map(statistics.median, zip(*samples, strict=True))
    return Measurements(
        baseline, next(iter(executable), None), [measure_in_host(host, call) for host in hosts], mebibytes
    )


def check_call_coverage(calls: Sequence[Call]) -> None:
    table = (ROOT / "harness-core/src/runtime/api/mod.rs").read_text()
    listing = subprocess.check_output([HARNESS, "--help"], text=True)
    events = json.loads(Path(".claude/settings.json").read_text())["hooks"]
    missing = set(re.findall(r"^    (\w+)\(.*\) -> ", table, re.M)) - {call.operation for call in calls}
    missing |= set(re.findall(r"^  (\w+)  ", listing, re.M)) - {"help", *(call.argv[1] for call in calls if call.argv)}
    missing |= {event for event in events if not any(f'"{event}"' in call.stdin for call in calls)}
    if missing:
        sys.exit(f"benches/workload/calls.py has no row for {', '.join(sorted(missing))}")


def measure_project(
    scale: int, is_selected: Callable[[Call], bool]
) -> tuple[list[tuple[Call, Measurements]], list[str]]:
    """Returns the measurements of each selected call, and the peak memory of each host process."""
    with active_project(scale) as root, ExitStack() as stack:
        calls = build_all_calls(scale)
        check_call_coverage(calls)
        install_packages(root.parent)
        env = {name: os.environ[name] for name in ("PATH", "HOME")}
        env |= {"PYTHONPATH": str(root.parent), "HARNESS_EXECUTABLE": HARNESS}
        programs = [
            [sys.executable, str(ROOT / "benches/workload/host.py")],
            ["node", str(ROOT / "benches/workload/host.cjs"), str(root.parent / "node/lib")],
        ]
        hosts = [
            stack.enter_context(subprocess.Popen(argv, stdin=PIPE, stdout=PIPE, text=True, env=env))
            for argv in programs
        ]
        return [(call, measure_call(call, hosts)) for call in calls if is_selected(call)], list(
            map(get_host_peak_mebibytes, hosts)
        )


def get_host_peak_mebibytes(host: subprocess.Popen[str]) -> str:
    status = Path(f"/proc/{host.pid}/status")
    peak = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    return f"{int(peak[1]) / 1024:.0f}" if peak else "-"


def format_row(call: Call, typical: Measurements, large: Measurements) -> str:
    def format_pair(*values: float | None, factor: float = 1000) -> str:
        return " / ".join(f"{float(f'{value * factor:.3g}'):g}" for value in values if value) or "-"

    ratios = [
        measurements.executable and measurements.executable / measurements.baseline for measurements in (typical, large)
    ]
    times = list(zip([typical.executable, *typical.hosts], [large.executable, *large.hosts], strict=True))
    growth = max(after / before for before, after in times if before and after)
    cells = [
        call.name,
        format_pair(*times[0]),
        call.baseline.name,
        " / ".join(f"{ratio:.1f}" for ratio in ratios if ratio) or "-",
    ]
    cells += [
        format_pair(*times[1]),
        format_pair(*times[2]),
        f"{typical.mebibytes} / {large.mebibytes}" if call.argv else "-",
    ]
    return f"| {' | '.join(cells)} | {growth:.1f} |"


def main() -> None:
    def is_selected(call: Call) -> bool:
        return any(word.lower() in call.name.lower() for word in sys.argv[1:] or [""])

    (typical, typical_peaks), (large, large_peaks) = (measure_project(scale, is_selected) for scale in SCALES)
    print(f"\nEach pair is usual / tenfold. The usual project has {SIZES}.")
    print("Growth is that of the interface that grew most.")
    print("\n| Call | CLI ms | Floor | CLI to floor | Python ms | Node ms | CLI MiB | Growth |")
    print("|---|--:|---|--:|--:|--:|--:|--:|")
    for (call, before), (_, after) in zip(typical, large, strict=True):
        print(format_row(call, before, after))
    python, node = map(" / ".join, zip(typical_peaks, large_peaks, strict=True))
    print(f"\nPeak MiB of the whole host process over all calls: Python {python}, Node {node}.")


if __name__ == "__main__":
    main()
