"""Counts the real commits that are reported as weakening tests, and the CPU time for each.

    python benches/weakened.py [--commits N] [--tests-only] [--checkwash PATH] [--sample N] REPOSITORY...

Takes the latest non-merge commits of each local git repository, which it only reads.
"""

from __future__ import annotations

import argparse
import os
import resource
import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from timing import HARNESS, run_git

EXTENSIONS = ("py", "js", "ts", "tsx", "rs", "go", "java")
TEST_PATHSPECS = [f"*{word}*.{extension}" for word in ("test", "Test", "spec") for extension in EXTENSIONS]


def measure_command(argv: list[str]) -> tuple[bool, float]:
    """Runs `argv`, and returns whether it reported a failure and its CPU time in ms, including its children."""
    start = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = subprocess.run(argv, capture_output=True, text=True, check=False)
    end = resource.getrusage(resource.RUSAGE_CHILDREN)
    if result.returncode not in (0, 1):
        raise SystemExit(f"{argv} exited with {result.returncode}: {result.stderr}")
    return result.returncode == 1, (end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime) * 1000


def list_commits(count: int, pathspecs: list[str]) -> list[str]:
    argv = ["git", "log", "--no-merges", "--min-parents=1", "--format=%H", f"-n{count}", "--", *pathspecs]
    return subprocess.check_output(argv, text=True).split()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=lambda path: Path(path).resolve())
    parser.add_argument("--commits", type=int, default=50, help="commits for each repository")
    parser.add_argument("--checkwash", type=os.path.abspath, help="the checkwash executable, to compare with")
    parser.add_argument("--sample", type=int, default=5, help="commits for each repository that checkwash gets")
    parser.add_argument("--tests-only", action="store_true", help="take only commits that touch a test file")
    arguments = parser.parse_args()
    harness_argv = [HARNESS, "verify", "--weakened-tests", "--since", "HEAD~1"]
    samples: dict[str, list[tuple[bool, float]]] = defaultdict(list)
    for repository in arguments.repositories:
        with tempfile.TemporaryDirectory(prefix="harness-bench-") as home:
            os.environ["HOME"] = home
            run_git("clone", "-q", "--shared", "--no-checkout", str(repository), f"{home}/project")
            os.chdir(f"{home}/project")
            commits = list_commits(arguments.commits, TEST_PATHSPECS if arguments.tests_only else [])
            for index, commit in enumerate(commits):
                run_git("checkout", "-qf", "--detach", commit)
                results = {"harness": measure_command(harness_argv)}
                if arguments.checkwash and index < arguments.sample:
                    results["harness, sample"] = results["harness"]
                    results["checkwash, sample"] = measure_command([arguments.checkwash, "check", "HEAD~1..HEAD"])
                for name, result in results.items():
                    samples[name].append(result)
                if results["harness"][0]:
                    print(f"harness blocks {repository} {commit}", flush=True)
            os.chdir(repository)
    for name, sample in samples.items():
        blocked_count = sum(is_blocked for is_blocked, _ in sample)
        median_ms = statistics.median(cpu_ms for _, cpu_ms in sample)
        print(f"{name}: {blocked_count} of {len(sample)} commits blocked, median {median_ms:.1f} ms of CPU")


if __name__ == "__main__":
    main()
