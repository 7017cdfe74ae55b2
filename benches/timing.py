"""Times whole processes in interleaved rounds, and prints each time as a ratio to the first."""

from __future__ import annotations

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HARNESS = os.environ.get("HARNESS_BIN", str(ROOT / "target/release/harness"))


@dataclass
class Case:
    """A command to time. `before` runs before each round and `check` receives the output; neither is timed."""

    name: str
    argv: Sequence[str]
    stdin: Path | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    before: Callable[[], object] | None = None
    exit_codes: Sequence[int] = (0,)
    check: Callable[[str], object] | None = None


@contextmanager
def temporary_project(files: Mapping[str, str]) -> Iterator[Path]:
    """Creates a git repository with `files` committed, and sets the working directory and `HOME` for it."""
    origin, home = Path.cwd(), os.environ.get("HOME", "")
    with tempfile.TemporaryDirectory(prefix="harness-bench-") as temp_dir:
        root = Path(temp_dir).resolve() / "project"
        root.mkdir()
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(content)
        os.chdir(root)
        os.environ["HOME"] = str(root.parent)
        try:
            run_git("init", "-qb", "main")
            run_git("add", "-A")
            run_git("commit", "-qm", "start", "--allow-empty")
            yield root
        finally:
            os.chdir(origin)
            os.environ["HOME"] = home


def run_git(*arguments: str) -> None:
    settings = ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    subprocess.run(["git", *settings, *arguments], check=True)


def find_peer(name: str) -> str | None:
    """Returns the path of the comparison tool `name`, or prints a warning and returns None."""
    found = shutil.which(name)
    if not found:
        print(f"{name} is not on PATH, so it is left out", file=sys.stderr)
    return found


def run_once(case: Case, prefix: Sequence[str] = ()) -> tuple[float, float]:
    """Runs `case` in the working directory and returns its wall-clock and CPU time in seconds."""
    if case.before:
        case.before()
    argv = [*prefix, *case.argv]
    program = shutil.which(argv[0]) or argv[0]
    env = {name: os.environ[name] for name in ("PATH", "HOME")} | dict(case.env)
    with open(case.stdin or os.devnull, "rb") as stdin, tempfile.TemporaryFile() as stderr:
        # Use a pipe, as agents do: a file or /dev/null would let `cat` skip the copy.
        reader, writer = os.pipe()
        file_actions = [
            (os.POSIX_SPAWN_DUP2, fd, target_fd)
            for target_fd, fd in enumerate((stdin.fileno(), writer, stderr.fileno()))
        ]
        started = time.perf_counter()
        pid = os.posix_spawn(program, argv, env, file_actions=file_actions)
        os.close(writer)
        output = []
        while chunk := os.read(reader, 1 << 16):
            if case.check:
                output.append(chunk)
        _, status, usage = os.wait4(pid, 0)
        elapsed = time.perf_counter() - started
        os.close(reader)
        if os.waitstatus_to_exitcode(status) not in case.exit_codes:
            stderr.seek(0)
            sys.exit(f"{case.name} exited with {os.waitstatus_to_exitcode(status)}: {stderr.read().decode()}")
    if case.check:
        case.check(b"".join(output).decode())
    return elapsed, usage.ru_utime + usage.ru_stime


def measure_peak_mebibytes(case: Case) -> str:
    """Returns the peak RSS from GNU time, because a direct child would inherit this process's peak."""
    if not Path("/usr/bin/time").exists():
        return "-"
    with tempfile.NamedTemporaryFile("r") as out:
        run_once(case, ["/usr/bin/time", "-q", "-f", "%M", "-o", out.name])
        return f"{int(out.read()) / 1024:.1f}"


def compare_cases(title: str, cases: Sequence[Case], rounds: int, cpu: bool = False) -> dict[str, float]:
    """Runs `cases` interleaved for `rounds` rounds, prints a table, and returns each median in seconds.

    The first case runs before each of the others, so that no case benefits from CPU caches that it warmed itself.
    """
    for case in cases:
        run_once(case)
    run_order = [index for other in range(1, len(cases)) for index in (0, other)] or [0]
    samples: list[list[float]] = [[] for _ in cases]
    for index in run_order * rounds:
        samples[index].append(run_once(cases[index])[cpu])
    medians = [statistics.median(column) for column in samples]
    print(f"\n| {title} | {'CPU ms' if cpu else 'ms'} | Ratio | MiB |\n|---|--:|--:|--:|")
    for case, median in zip(cases, medians, strict=True):
        print(
            f"| {case.name} | {median * 1000:.2f} | {median / medians[0]:.2f} | {measure_peak_mebibytes(case)} |",
            flush=True,
        )
    return {case.name: median for case, median in zip(cases, medians, strict=True)}
