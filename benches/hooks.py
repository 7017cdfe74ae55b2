"""Benchmarks hook calls against `cat` on the same input, and against comparable tools on PATH."""

from __future__ import annotations

import json
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

from timing import HARNESS, Case, compare_cases, find_peer, run_git, temporary_project

ROUNDS = 400
COMMAND = "cd web && npm run build -- --mode production 2>&1 | tail -20"
SUBJECTS = ["billing", "search", "upload", "invoice", "tenant", "cache", "locale", "webhook", "export", "audit"]


def build_config(tier2: int, rules: int) -> str:
    """Returns a config with all packs, both gates, inline delivery, `tier2` tier 2 entries and `rules` guard rules."""
    lines = ["gates: {block_until_tier1: true, tier2_keyword_scan: true, delivery: inline}", "tiers:"]
    lines += ["  tier1: [{name: core, source: rules/core.md}, {name: style, source: rules/style.md}]", "  tier2:"]
    for n in range(tier2):
        name = f"{SUBJECTS[n % 10]}{n}"
        lines.append(f"    - {{name: {name}, source: rules/{name}.md, triggers: [{name}], paths: ['src/{name}/**']}}")
    lines += ["guards:", "  rules:"]
    for n in range(rules):
        name = f"{SUBJECTS[n % 10]}{n}"
        matcher = [f"command: 'npm run {name}'", f"write: ['gen/{name}/**']", f"read: ['data/{name}/**']"][n % 3]
        lines.append(f"    - {{name: {name}, {matcher}, reason: Ask the owners of {name} first.}}")
    return "\n".join(lines) + "\n"


def build_project_files(tier2: int = 5, rules: int = 5) -> dict[str, str]:
    text = "Test before you stop.\n" * 40
    return {
        "startup-config.yaml": build_config(tier2, rules),
        "rules/core.md": text,
        "rules/style.md": text,
        "web/a.js": "",
    }


def write_payload(root: Path, name: str, event: str, **fields: object) -> Path:
    path = root.parent / f"{name}.json"
    common = {"session_id": "5f51-42b9", "transcript_path": str(root.parent / "t.jsonl"), "cwd": str(root)}
    path.write_text(json.dumps(common | {"hook_event_name": event} | fields))
    return path


def write_shell_payload(root: Path, name: str, command: str) -> Path:
    return write_payload(
        root, name, "PreToolUse", tool_name="Bash", tool_input={"command": command, "description": "Build"}
    )


def build_hook_case(root: Path, name: str, stdin: Path) -> Case:
    return Case(name, [HARNESS, "hook", "claude"], stdin, {"CLAUDE_PROJECT_DIR": str(root)})


def send_payload(root: Path, stdin: Path) -> str:
    with stdin.open("rb") as data:
        return subprocess.check_output([HARNESS, "hook", "claude", "--dir", str(root)], stdin=data, text=True)


def start_session(root: Path) -> Path:
    """Starts a session, checks that the guards are active, and returns the payload file of an allowed call."""
    send_payload(root, write_payload(root, "start", "SessionStart", source="startup"))
    call = write_shell_payload(root, "call", COMMAND)
    if send_payload(root, call) or "deny" not in send_payload(
        root, write_shell_payload(root, "deny", "git push --force")
    ):
        sys.exit("the hook does not answer as this benchmark assumes")
    return call


def build_event_cases(root: Path) -> list[Case]:
    """Returns a case for each remaining event, most frequent first."""
    edit = {"file_path": str(root / "web/a.js"), "old_string": "a", "new_string": "b"}
    shell_result = {
        "tool_name": "Bash",
        "tool_input": {"command": COMMAND},
        "tool_response": {"stdout": "built\n" * 20},
    }
    post_edit = write_payload(root, "post", "PostToolUse", tool_name="Edit", tool_input=edit)

    def apply_edit() -> None:
        (root / "web").mkdir(exist_ok=True)
        (root / "web/a.js").write_text(f"// {time.time_ns()}\n")

    read = {"tool_name": "Read", "tool_input": {"file_path": str(root / "web/a.js")}}
    return [
        build_hook_case(root, "Pre-tool, read", write_payload(root, "read", "PreToolUse", **read)),
        build_hook_case(
            root, "Pre-tool, edit", write_payload(root, "pre", "PreToolUse", tool_name="Edit", tool_input=edit)
        ),
        build_hook_case(root, "Post-tool, shell", write_payload(root, "ran", "PostToolUse", **shell_result)),
        replace(build_hook_case(root, "Post-tool, edit", post_edit), before=apply_edit),
        build_hook_case(root, "End of a response", write_payload(root, "batch", "PostToolBatch")),
        build_hook_case(root, "Pre-tool, denied", root.parent / "deny.json"),
        build_hook_case(
            root, "Prompt", write_payload(root, "prompt", "UserPromptSubmit", prompt="Tidy the cart page.")
        ),
        build_hook_case(root, "Stop", write_payload(root, "stop", "Stop")),
        build_hook_case(root, "Session start", write_payload(root, "resume", "SessionStart", source="resume")),
    ]


def ordinary_calls() -> None:
    with temporary_project(build_project_files()) as root:
        call = start_session(root)
        cases = [Case("`cat`", ["cat"], call), build_hook_case(root, "Pre-tool, shell", call), *build_event_cases(root)]
        peers = {"cc-toolgate": [], "rippy": ["--mode", "claude"]}
        cases += [
            Case(name, [found, *flags], call, exit_codes=(0, 2))
            for name, flags in peers.items()
            if (found := find_peer(name))
        ]
        compare_cases("Hook call", cases, ROUNDS)
        for _ in range(10_000):
            send_payload(root, call)
        compare_cases("After 10,000 more events", cases[:2], ROUNDS)

        content = 'let total = price * 2; // "net"\n' * 32_768
        write = {"file_path": str(root / "web/big.js"), "content": content}
        big = write_payload(root, "big", "PreToolUse", tool_name="Write", tool_input=write)
        compare_cases(
            "A 1 MB write", [Case("`cat`", ["cat"], big), build_hook_case(root, "Pre-tool", big)], ROUNDS // 4
        )


def tool_output() -> None:
    """Times the search for secrets in a command's output, which is this repository's source code."""
    sources = sorted((Path(__file__).resolve().parents[1] / "harness-core/src").rglob("*.rs"))
    source_text = "".join(path.read_text() for path in sources)
    secrets = {name: f"dummy7{name.title()}4Quartz9" for name in ("API_KEY", "DB_PASSWORD", "JWT_SECRET")}
    dotenv = "PORT=8080\nHOST=localhost\n" + "".join(f"{name}={value}\n" for name, value in secrets.items())
    with temporary_project(build_project_files() | {".gitignore": ".env\n", ".env": dotenv}) as root:
        start_session(root)

        def write_output_payload(name: str, stdout: str) -> Path:
            call = {"tool_name": "Bash", "tool_input": {"command": COMMAND}}
            return write_payload(root, name, "PostToolUse", **call, tool_response={"stdout": stdout, "stderr": ""})

        for title, size, rounds in [("10 kB of output", 10_000, ROUNDS), ("1 MB of output", 1_000_000, ROUNDS // 4)]:
            plain = write_output_payload("plain", source_text[:size])
            with_secret = write_output_payload("secret", source_text[:size] + secrets["API_KEY"])
            if send_payload(root, plain) or "updatedToolOutput" not in send_payload(root, with_secret):
                sys.exit("the hook does not redact as this benchmark assumes")
            cases = [
                Case("`cat`", ["cat"], plain),
                build_hook_case(root, "Post-tool", plain),
                build_hook_case(root, "Post-tool, with a secret", with_secret),
            ]
            compare_cases(title, cases, rounds)


def large_policies() -> None:
    for title, tier2, rules in [("1,000 tier 2 entries", 1000, 5), ("1,000 guard rules", 5, 1000)]:
        with temporary_project(build_project_files(tier2, rules)) as root:
            call = start_session(root)
            baseline = Case("`cat`", ["cat"], call)
            compare_cases(title, [baseline, build_hook_case(root, "Pre-tool, shell", call)], ROUNDS)
            edited = build_hook_case(root, "First call after a config edit", call)
            edited.before = touch_config
            compare_cases(title, [baseline, edited], 20)


def touch_config() -> None:
    with open("startup-config.yaml", "a") as file:
        file.write("#\n")


def quiet_stop() -> None:
    tree = {f"src/{n // 100}/{n}.rs": f"// {n}\n" for n in range(50_000)}
    proof = "stop: {require_clean_repos: session, proof: [{name: tests, command: 'false', paths: ['**/*.rs']}]}\n"
    with temporary_project(tree | build_project_files() | {"startup-config.yaml": build_config(5, 5) + proof}) as root:
        run_git("status", "--short")
        start_session(root)
        cases = [
            Case("`git status`", ["git", "status", "--porcelain"]),
            build_hook_case(root, "Stop", write_payload(root, "stop", "Stop")),
        ]
        compare_cases("Nothing changed in 50,000 files", cases, 20)


if __name__ == "__main__":
    for bench in (ordinary_calls, tool_output, large_policies, quiet_stop):
        if len(sys.argv) == 1 or bench.__name__ in sys.argv:
            bench()
