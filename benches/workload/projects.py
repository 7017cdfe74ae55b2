"""A project with every feature enabled. Each count is that of a typical project, multiplied by `scale`."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from drift import write_transcript
from feedback import write_event_log
from hooks import SUBJECTS, build_config
from lint import build_skill_files
from timing import HARNESS, run_git, temporary_project

SIZES = (
    "20 tier 2 entries, 20 guard rules, 1,000 source files, 30 pages of docs, 10 skills, 20 tasks, 10,000 logged "
    "events, a 2 MB transcript, and a session with 3 subagents at work and 3 handoffs after 10 earlier sessions"
)
SESSION = "current"
CONFIG = "startup-config.yaml"
#: A second project in the same repository, which keeps the same rules and tasks in SQLite.
DATABASE = "with-database"
RULE = "Test before you stop.\n" * 40
FEATURES = """\
stop:
  require_clean_repos: session
  proof: [{name: tests, command: 'true', paths: ['**/*.rs']}]
lifecycle: {on_end: ['true']}
mirror: {}
drift:
  log: drift-log.md
  facts: {parts: {files: 'src/*/0.rs'}}
  claims: [{files: ['docs/*.md'], pattern: 'all (\\d+) parts', equals: parts.count}]
"""
CONSTRAINT = "! grep -rHn dbg! src"


def build_project_files(scale: int) -> dict[str, str]:
    policy = build_config(20 * scale, 20 * scale) + FEATURES
    names = ["core", "style", *(f"{SUBJECTS[n % 10]}{n}" for n in range(20 * scale))]
    page = f"# A page\n\nIt covers all {10 * scale} parts.\n\n" + "Each order is checked against the ledger.\n" * 100
    cases = [{"command": f"npm run task{n} && git push --force", "expect": "deny"} for n in range(20 * scale)]
    tasks = [{"id": n + 1, "item": f"Task {n}", "status": "active", "priority": 3} for n in range(20 * scale)]
    return {
        CONFIG: policy,
        "proposed.yaml": policy.replace("  rules:\n", "  rules:\n    - {name: no-watch, command: cargo watch}\n"),
        "audit-checks.yaml": "checks: [{name: up, command: echo ok, validator: 'equals:ok'}]\n",
        "guard-tests.yaml": json.dumps(cases),
        "backlog.json": json.dumps({"tasks": tasks}),
        "HARNESS.md": "# Harness\n\n## Constraints\n\n### Tidy\n\n- Rule: No debug prints\n"
        f"- Enforcement: deterministic\n- Tool: `{CONSTRAINT}`\n- Scope: pr\n",
        ".gitignore": "*.db*\n",
        f"{DATABASE}/{CONFIG}": "store: {url: shop.db}\n",
        f"{DATABASE}/note.md": RULE,
        **{f"rules/{name}.md": RULE for name in names},
        **{f"src/{n // 100}/{n % 100}.rs": f"// {n}\n" for n in range(1000 * scale)},
        **{f"docs/{n}.md": page for n in range(30 * scale)},
        **build_skill_files(10 * scale),
        "src/cart.rs": "",
    }


def run_harness(*arguments: str, stdin: str = "") -> None:
    subprocess.run([HARNESS, *arguments], input=stdin, text=True, check=True, stdout=subprocess.DEVNULL)


def build_payload(event: str, session: str = SESSION, **fields: object) -> dict[str, object]:
    root = Path.cwd()
    common = {"session_id": session, "transcript_path": str(root.parent / "transcript.jsonl"), "cwd": str(root)}
    return common | {"hook_event_name": event} | fields


def send_event(event: str, session: str = SESSION, **fields: object) -> None:
    run_harness("hook", "claude", stdin=json.dumps(build_payload(event, session, **fields)))


@contextmanager
def active_project(scale: int) -> Iterator[Path]:
    """Creates an initialized, committed project with a session in progress, as the working directory."""
    with temporary_project(build_project_files(scale)) as root:
        write_event_log(root, 10_000 * scale)
        write_transcript(root.parent / "transcript.jsonl", 2_000_000 * scale)
        for command in ("init --non-interactive", "sync", "drift snapshot", f"store export {DATABASE}/shop.db"):
            run_harness(*command.split())
        run_git("add", "-A")
        run_git("commit", "-qm", "set up")
        for session in (*map(str, range(10 * scale)), SESSION):
            send_event("SessionStart", session, source="startup")
        for n in range(3 * scale):
            send_event("SubagentStart", agent_id=f"worker{n}", agent_type="worker")
            run_harness("handoff", "--from", "root", "--to", f"reviewer{n}", "--summary", "The cart is done.")
        send_event("PostToolBatch")
        yield root
