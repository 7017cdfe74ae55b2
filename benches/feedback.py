"""Times `report`, `replay` and `rules` on a generated event log, against `jq empty` on the same files.

python benches/feedback.py [--events COUNT]
python benches/feedback.py --sample report.html     # write the report for a small log, without timing
"""

from __future__ import annotations

import argparse
import json
import random
import subprocess
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from timing import HARNESS, Case, compare_cases, temporary_project

Record = dict[str, Any]

DAYS = 42
CONFIG = """
tiers:
  tier1: [{name: core-rules, source: rules/core.md}]
  tier2:
    - {name: schema, source: rules/schema.md, paths: ["db/**"]}
    - {name: release, source: rules/release.md, triggers: [deploy]}
gates: {tier2_keyword_scan: true}
drift: {log: drift-log.md}
guards:
  rules:
    - {name: pnpm-only, command: npm install}
    - {name: vendored, write: ["vendor/**"]}
"""
CONSTRAINTS = {
    "No debug prints": "deterministic\n- Tool: `git diff --check`",
    "The lock file is current": "deterministic\n- Tool: `git diff --quiet`",
    "Migrations are reversible": "unverified",
}
FILES = {
    "startup-config.yaml": CONFIG,
    "proposed.yaml": CONFIG + "    - {name: no-watch, command: cargo watch}\n",
    "HARNESS.md": "# Harness\n\n## Constraints\n"
    + "".join(
        f"\n### {name}\n\n- Rule: {name}\n- Enforcement: {enforcement}\n- Scope: pr\n"
        for name, enforcement in CONSTRAINTS.items()
    ),
    **{f"rules/{name}.md": "A rule.\n" for name in ("core", "schema", "release")},
    **{f"src/part{number}/mod.rs": "" for number in range(20)},
}
# `{}` is replaced with a random number, so that few calls repeat. The commands are never executed.
COMMANDS = (
    "cargo test -p shop case_{} 2>&1 | tail -20",
    "git diff --stat HEAD~{}",
    "rg -n 'fn total_{}' src",
    "sed -n 1,{}p src/part3/mod.rs",
    "git add -A && git commit -qm 'Step {}'",
    "cargo watch -x 'test case_{}'",
)
VIOLATIONS = (
    *[("pnpm-only", "deny", "npm install left-pad")] * 5,
    *[("git.force-push", "deny", "git push --force origin main")] * 3,
    *[("harness.protected-command", "ask", "harness init --level 4")] * 2,
    *[("tier2.release", "deny", "make deploy")] * 4,
    ("vendored", "deny", "touch vendor/zed/VERSION"),
)


def generate_call_records(rng: random.Random, root: Path) -> Iterator[Record]:
    number, kind = rng.randrange(100_000), rng.random()
    if kind < 0.015:
        rule, decision, command = rng.choice(VIOLATIONS)
        violation = {"decision": decision, "rules": [rule], "objected": [rule], "reason": "Why. " * 30, "sent": 150}
        yield {
            "event": "pre_tool",
            "tool": "Bash",
            "root": str(root),
            "actions": build_shell_actions(command),
            **violation,
        }
        if rule.startswith("tier2"):
            yield {"event": "post_tool", "tool": "Read", "rules": [rule], "loaded": {rule: 2100}}
        return
    path = f"{root}/src/part{number % 20}/file{number}.rs"
    tool, actions = (
        ("Bash", build_shell_actions(rng.choice(COMMANDS).format(number)))
        if kind < 0.5
        else ("Read", [{"action": "read", "path": path}])
        if kind < 0.8
        else ("Edit", [{"action": "write", "path": path, "text": ""}])
    )
    yield {"event": "pre_tool", "tool": tool, "root": str(root), "actions": actions}
    yield {"event": "post_tool", "tool": tool}


def build_shell_actions(command: str) -> list[Record]:
    return [{"action": "shell", "command": command}]


def generate_session_records(rng: random.Random, root: Path) -> Iterator[Record]:
    yield {
        "event": "session_start",
        "offered": ["schema", "release"],
        "sent": 420,
        "micros": rng.randint(4000, 30_000),
    }
    yield {"event": "post_tool", "tool": "Read", "rules": ["tier1.core-rules"], "loaded": {"tier1.core-rules": 3400}}
    for _ in range(rng.randint(1, 5)):
        yield {"event": "prompt"}
        for _ in range(rng.randint(3, 30)):
            yield from generate_call_records(rng, root)
        rule = rng.choice(("stop.proof.tests", "stop.proof.tests", "stop.clean-repo", "stop.audit"))
        blocked = {"event": "stop", "decision": "block_stop", "rules": [rule], "objected": [rule], "sent": 600}
        outcome = rng.random()
        if outcome < 0.25:
            yield blocked | {"micros": rng.randint(50_000, 900_000)}
        released = {"rules": [rule, "stop.released"], "objected": [rule]} if outcome < 0.03 else {}
        yield {"event": "stop", "micros": rng.randint(2000, 20_000), **released}


def write_event_log(root: Path, events: int) -> list[str]:
    """Writes exactly `events` events, with fewer at weekends, and returns the paths of the log files."""
    rng, directory = random.Random(1), root / ".harness/state/log"
    directory.mkdir(parents=True)
    midnight = datetime.now(timezone.utc).replace(hour=0, minute=0, second=0, microsecond=0)
    days = [midnight - timedelta(days=DAYS - number) for number in range(DAYS)]
    weights = [rng.uniform(0.5, 1.5) * (0.15 if day.weekday() > 4 else 1) for day in days]
    counts = [int(events * weight / sum(weights)) for weight in weights]
    counts[-1] += events - sum(counts)
    encode = json.JSONEncoder(separators=(",", ":")).encode
    for day, count in zip(days, counts, strict=True):
        lines: list[str] = []
        while len(lines) < count:
            head = {"version": 1, "time": "", "agent": rng.choice(("claude", "claude", "codex"))}
            head |= {"session": f"{rng.getrandbits(128):032x}", "decision": "pass", "sent": 0}
            minute = f"{day:%Y-%m-%d}T{rng.randint(8, 18):02}:{rng.randrange(60):02}"
            for step, record in enumerate(generate_session_records(rng, root)):
                timing = {"time": f"{minute}:00.{step:06}Z", "micros": int(rng.lognormvariate(5, 0.6))}
                lines.append(encode(head | timing | record) + "\n")
        (directory / f"{day:%Y-%m-%d}.jsonl").write_text("".join(lines[:count]))
    drift_table = "| # | Claim | Truth | Slip | Gate |\n|---|---|---|---|---|\n| 1 | Four | Five | Old note | {} |\n"
    logged = [day for day in days if rng.random() < 0.4]
    sections = (f"\n## {day:%Y-%m-%d}\n\n{drift_table.format(rng.choice(('none', 'A claim check')))}" for day in logged)
    (root / "drift-log.md").write_text("# Drift log\n" + "".join(sections))
    return sorted(map(str, directory.iterdir()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--sample", type=lambda name: Path(name).resolve())
    arguments = parser.parse_args()
    if arguments.sample:
        with temporary_project(FILES) as root:
            write_event_log(root, 40_000)
            subprocess.run([HARNESS, "report", "--output", arguments.sample], check=True)
        return
    for events, rounds in ((1000, 15), (arguments.events, 1)):
        with temporary_project(FILES) as root:
            cases = [
                Case("jq empty", ["jq", "empty", *write_event_log(root, events)]),
                Case("harness report", [HARNESS, "report"]),
                Case("harness replay --config", [HARNESS, "replay", "--config", "proposed.yaml"]),
                Case("harness rules", [HARNESS, "rules"]),
            ]
            compare_cases(f"{events:,} events", cases, rounds)


if __name__ == "__main__":
    main()
