"""Builds the release executable and modules, and runs every benchmark that needs no outside input.

    python benches/all.py [NAME...]

With `HARNESS_BIN` it times that executable and the modules beside it, and leaves out `decision`, which is compiled.
"""

from __future__ import annotations

import os
import subprocess
import sys

from timing import ROOT

NOT_BENCHMARKS = {"all", "hot_functions", "parsers", "timing", "weakened"}


def main() -> None:
    scripts = [file for file in sorted((ROOT / "benches").glob("*.py")) if file.stem not in NOT_BENCHMARKS]
    commands = {file.stem: [sys.executable, "-B", str(file)] for file in scripts}
    builds = "HARNESS_BIN" not in os.environ
    if builds:
        commands["decision"] = ["cargo", "bench", "--quiet", "--bench", "decision"]
    else:
        # The benchmarks change the working directory, so the path must be absolute.
        os.environ["HARNESS_BIN"] = os.path.abspath(os.environ["HARNESS_BIN"])
    names = sys.argv[1:] or list(commands)
    if unknown := [name for name in names if name not in commands]:
        sys.exit(f"there is no benchmark `{unknown[0]}`; choose from {', '.join(commands)}")
    if builds and subprocess.call(["cargo", "build", "--release", "--workspace", "--locked"], cwd=ROOT):
        sys.exit("the build failed")
    failed = []
    for name in names:
        print(f"\n## {name}", flush=True)
        if subprocess.call(commands[name], cwd=ROOT):
            failed.append(name)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
