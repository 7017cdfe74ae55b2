"""Benchmarks a pre-tool call through the Python and Node bindings, against spawning the executable.

Run it after `cargo build --release --workspace`: the native modules are loaded from the executable's directory.
"""

from __future__ import annotations

import json
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from hooks import COMMAND, build_hook_case, build_project_files, start_session
from timing import HARNESS, ROOT, run_once, temporary_project

ROUNDS = 20
CALLS = 200


def measure_median_seconds(call: Callable[[], object]) -> float:
    times = []
    for _ in range(CALLS):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def install_packages(directory: Path) -> None:
    """Copies both packages into `directory`, in the layout that their installers produce."""
    shutil.copytree(ROOT / "harness-py/python/harness_core", directory / "harness_core")
    shutil.copytree(ROOT / "harness-node/lib", directory / "node/lib")
    (directory / "node/native").mkdir()
    suffix = ".dylib" if sys.platform == "darwin" else ".so"
    for crate, destination in [("py", "harness_core/_native.abi3.so"), ("node", "node/native/harness.node")]:
        shutil.copy(Path(HARNESS).with_name(f"libharness_{crate}{suffix}"), directory / destination)
    sys.path.insert(0, str(directory))


def main() -> None:
    with temporary_project(build_project_files()) as root:
        install_packages(root.parent)
        import harness_core

        stdin = start_session(root)
        payload, harness = json.loads(stdin.read_text()), harness_core.Harness(root)
        call = harness_core.ToolCall(name="Bash", actions=[harness_core.ShellAction(command=COMMAND)])
        event = harness_core.PreToolEvent(session_id=payload["session_id"], call=call)
        if harness.hook("claude", payload) or harness.handle(event).decision != "pass":
            sys.exit("the library does not answer as this benchmark assumes")
        node = ["node", str(ROOT / "benches/embedded.cjs"), str(root.parent / "node/lib")]
        node += [json.dumps(payload), json.dumps(event.to_dict())]

        def run_round() -> dict[str, float]:
            return {
                "Starting the executable": statistics.median(
                    run_once(build_hook_case(root, "", stdin))[0] for _ in range(20)
                ),
                "Python `hook`": measure_median_seconds(lambda: harness.hook("claude", payload)),
                "Python `handle`": measure_median_seconds(lambda: harness.handle(event)),
                **json.loads(subprocess.check_output(node)),
            }

        rounds = [run_round() for _ in range(ROUNDS)]
    medians = {name: statistics.median(timings[name] for timings in rounds) for name in rounds[0]}
    print("\n| Pre-tool call, with state and log | µs | Times faster |\n|---|--:|--:|")
    for name, seconds in medians.items():
        print(f"| {name} | {seconds * 1e6:.0f} | {medians['Starting the executable'] / seconds:.1f} |")


if __name__ == "__main__":
    main()
