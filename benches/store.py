"""Times each hook on files, SQLite and PostgreSQL. A tool call should cost the same on all three."""

from __future__ import annotations

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from timing import HARNESS, Case, compare_cases, run_once, temporary_project

EVENTS: dict[str, tuple[dict[str, object], int]] = {
    "PreToolUse": ({"tool_name": "Bash", "tool_input": {"command": "cargo test"}}, 300),
    "SessionStart": ({"source": "startup"}, 15),
    "Stop": ({}, 15),
}


@contextmanager
def start_postgres() -> Iterator[str | None]:
    """Starts a temporary PostgreSQL server on loopback and yields its URL, or None if it is not installed."""
    initdb = shutil.which("initdb") or next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None)
    if not initdb:
        print("PostgreSQL is not installed, so it is left out", file=sys.stderr)
        yield None
        return
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    user = "nobody" if os.getuid() == 0 else None
    with tempfile.TemporaryDirectory(dir="/tmp") as data:
        if user:
            shutil.chown(data, user)

        def run(program: str, *arguments: str) -> None:
            argv = [str(Path(initdb).with_name(program)), "-D", data, *arguments]
            subprocess.run(argv, check=True, user=user, cwd=data, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "postgres", "-A", "trust", "--no-sync")
        run("pg_ctl", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k ''", "start")
        try:
            yield f"postgresql://postgres@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


def build_rule_files(count: int) -> dict[str, str]:
    tier2 = [{"name": f"r{n}", "source": f"rules/r{n}.md", "triggers": [f"topic{n}"]} for n in range(count)]
    config = {"tiers": {"tier2": tier2}, "gates": {"tier2_keyword_scan": True}}
    rules = {f"files/rules/r{n}.md": "Keep each change small.\n" * 20 for n in range(count)}
    return {"files/startup-config.yaml": json.dumps(config), **rules}


def build_hook_case(root: Path, store: str, event: str) -> Case:
    payload = root / f"{store}-{event}.json"
    common = {"session_id": "s1", "cwd": str(root / store), "hook_event_name": event}
    payload.write_text(json.dumps(common | EVENTS[event][0]))
    return Case(store, [HARNESS, "hook", "claude"], payload)


def benchmark_stores(count: int, server_url: str | None) -> None:
    urls = {"sqlite": "project.db", **({"postgres": server_url} if server_url else {})}
    configs = {f"{store}/startup-config.yaml": json.dumps({"store": {"url": url}}) for store, url in urls.items()}
    with temporary_project(build_rule_files(count) | configs) as root:
        for store, url in urls.items():
            run_once(
                Case(
                    store, [HARNESS, "--dir", "files", "store", "export", url if "://" in url else f"../{store}/{url}"]
                )
            )
        stores = ["files", *urls]
        for store in stores:
            run_once(build_hook_case(root, store, "SessionStart"))
        for event, (_, rounds) in EVENTS.items():
            compare_cases(f"{event}, {count} rules", [build_hook_case(root, store, event) for store in stores], rounds)


if __name__ == "__main__":
    for count in (20, 1000):
        with start_postgres() as url:
            benchmark_stores(count, url)
