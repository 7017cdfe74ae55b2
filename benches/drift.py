"""Times the stop's transcript scan and `drift check`.

Usage: drift.py [CHECKOUT]

CHECKOUT is a clone of github.com/Atmosphere/atmosphere, and is not modified. If it is given, that repository's
own log script and stop hook are timed for comparison, and errors are injected to check that each is detected.
"""

from __future__ import annotations

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

from timing import HARNESS, Case, compare_cases, run_git, run_once, temporary_project

CONFIG = Path(__file__).resolve().with_name("drift-atmosphere.yaml")
LOG = ".harness/drift-log.md"
MODULE_README = "modules/ai/README.md"
# Each entry is (file, original text, replacement text, name of the check that must then fail).
INJECTED_ERRORS = [
    (MODULE_README, "All 12 runtimes", "All **11**\nruntimes", "drift.claim.runtimes.count"),
    ("README.md", "twelve runtime adapters", "nine runtime adapters", "drift.claim.runtimes.count"),
    ("docs/runtime-selection.md", "11 of 12 runtimes", "11 of 13 runtimes", "drift.claim.runtimes.count"),
    (MODULE_README, "| 50 | TEXT_STREAMING,", "| 50 | AUDIO,", "drift.claim.runtimes.sets"),
    (MODULE_README, "| `CohereAgentRuntime` |", "| `OtherAgentRuntime` |", "drift.claim.runtimes.sets"),
    ("modules/ai/src/main/java/org/atmosphere/ai/AiCapability.java", "    VISION,", "    SMELL,", "drift.snapshot"),
    (LOG, "\n| 3 |", "\n| 33 |", "drift.log.history"),
    (LOG, "\n## 2026-05-08", "\n## 2026-02-30", "drift.log"),
    (LOG, "\n## 2026-05-08", "\n## 2999-05-08", "drift.log"),
]


def write_transcript(path: Path, size: int) -> None:
    """Writes a Claude Code transcript of at least `size` bytes, with words such as "wrong" but no admission."""
    rng = random.Random(6)
    common = "the a of to in is fn let test file error value return build module total count check line"
    words = common.split() * 100 + ["wrong", "stale", "claimed", "grep", "—"]

    def generate_text(length: int) -> str:
        return "\n".join(" ".join(rng.choices(words, k=10)) + "." for _ in range(length // 10))

    with path.open("w") as out:
        while out.tell() < size:
            for role, block in [
                ("assistant", {"type": "text", "text": generate_text(60)}),
                ("assistant", {"type": "tool_use", "name": "Bash", "input": {"command": generate_text(20)}}),
                ("user", {"type": "tool_result", "content": generate_text(rng.randrange(50, 1500))}),
            ]:
                record = {"type": role, "message": {"role": role, "content": [block]}}
                out.write(json.dumps(record, separators=(",", ":"), ensure_ascii=False) + "\n")


def benchmark_stop_hooks(shell_hook: Path | None) -> None:
    root = Path.cwd()
    hook, env = [HARNESS, "hook", "claude"], {"CLAUDE_PROJECT_DIR": str(root)}

    def build_case(session: str, name: str, transcript: Path) -> Case:
        payload = {"session_id": session, "cwd": str(root), "hook_event_name": name, "transcript_path": str(transcript)}
        file = root.parent / f"{session}-{name}.json"
        file.write_text(json.dumps(payload | {"source": "startup", "last_assistant_message": "Done."}))
        return Case(session, hook, stdin=file, env=env)

    small, large = root.parent / "small.jsonl", root.parent / "large.jsonl"
    write_transcript(small, 20_000)
    write_transcript(large, 20_000_000)
    first, start = build_case("harness", "Stop", large), build_case("harness", "SessionStart", large)

    def restart_session() -> None:
        shutil.rmtree(".harness/state/sessions/harness", ignore_errors=True)
        run_once(start)

    first.before = restart_session
    peers = [Case("shell hook", ["bash", str(shell_hook)], stdin=first.stdin)] if shell_hook else []
    compare_cases("First stop, 20 MB transcript", [first, *peers], rounds=9)
    compare_cases("Later stop", [build_case("20 kB", "Stop", small), build_case("20 MB", "Stop", large)], rounds=50)


def get_failing_checks() -> set[str]:
    completed = subprocess.run([HARNESS, "drift", "check", "--format", "json"], capture_output=True, check=False)
    return {
        result["name"] for result in json.loads(completed.stdout)["results"] if result["status"] in ("fail", "error")
    }


def check_injected_errors() -> None:
    if failed := get_failing_checks():
        sys.exit(f"the checkout fails as it stands: {sorted(failed)}")
    for name, old, new, result in INJECTED_ERRORS:
        file = Path(name)
        original = file.read_bytes()
        file.write_bytes(original.replace(old.encode(), new.encode(), 1))
        if result not in get_failing_checks():
            sys.exit(f"{name}: {old!r} made {new!r} was not found")
        file.write_bytes(original)
    print(f"The checkout passes with its own snapshot, and all {len(INJECTED_ERRORS)} planted errors are found.")


def main() -> None:
    checkout = Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else None
    with temporary_project({"startup-config.yaml": f"drift: {{log: {LOG}}}", LOG: "## 2020-01-06\n"}) as root:
        if not checkout:
            return benchmark_stop_hooks(None)
        clone = root.parent / "atmosphere"
        run_git("clone", "-q", "--shared", str(checkout), str(clone))
        os.chdir(clone)
        run_git("update-ref", "refs/remotes/origin/main", "HEAD")
        shutil.copy(CONFIG, "startup-config.yaml")
        check_injected_errors()
        check = Case("harness drift check", [HARNESS, "drift", "check"])
        compare_cases(
            "Check", [check, Case("log script alone", ["bash", "scripts/validate-drift-log.sh"])], 5, cpu=True
        )
        benchmark_stop_hooks(clone / ".claude/hooks/check-drift-log.sh")


if __name__ == "__main__":
    main()
