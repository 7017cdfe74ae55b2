"""Defines a call for every hook event and command, on the project in the working directory."""

from __future__ import annotations

import json
import shlex
import shutil
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from hooks import COMMAND, touch_config
from timing import HARNESS, run_git

from .projects import CONFIG, CONSTRAINT, DATABASE, RULE, SESSION, build_payload, run_harness, send_event

STATE = Path(".harness/state")


@dataclass(frozen=True)
class Baseline:
    """A reference program that does the minimum work a call requires. Defaults to `cat` on the call's input."""

    name: str = "cat"
    argv: Sequence[str] = ("cat",)


@dataclass(frozen=True)
class Call:
    name: str
    #: An operation in `runtime/api/mod.rs`; None for a CLI-only call.
    operation: str | None
    request: Mapping[str, object]
    #: Empty for an operation that the CLI does not expose.
    argv: Sequence[str]
    #: A regex that must match the compact JSON response followed by the call's new decision log lines.
    expected: str
    baseline: Baseline = field(default_factory=Baseline)
    stdin: str = ""
    #: Resets the project, so that every repetition does the same work.
    before: Callable[[], object] | None = None
    directory: str = "."


GIT_STATUS = Baseline("git status", ["git", "--no-optional-locks", "status", "--porcelain"])
GREP = Baseline("its grep", ["sh", "-c", CONSTRAINT])
SHELL = Baseline("sh", ["sh", "-c", "echo ok"])


def build_read_baseline(name: str, *patterns: str) -> Baseline:
    return Baseline(f"cat {name}", ["cat", *(str(file) for pattern in patterns for file in Path().glob(pattern))])


def create_file_restorer(*names: str) -> Callable[[], object]:
    contents = {Path(name): Path(name).read_bytes() for name in names}
    return lambda: [file.write_bytes(content) for file, content in contents.items()]


def build_hook_call(name: str, expected: str, event: str, session: str = SESSION, **fields: object) -> Call:
    sent = build_payload(event, session, **fields)
    request = {"agent": "claude", "payload": sent}
    return Call(name, "hook", request, [HARNESS, "hook", "claude"], expected, stdin=json.dumps(sent))


def build_pass_pattern(event: str) -> str:
    return f'"event":"{event}".*"decision":"pass"'


def build_tool_calls(scale: int) -> list[Call]:
    def build_tool_call(name: str, event: str, tool: str, response: object = None, **arguments: object) -> Call:
        expected = build_pass_pattern("pre_tool" if event == "PreToolUse" else "post_tool")
        return build_hook_call(name, expected, event, tool_name=tool, tool_input=arguments, tool_response=response)

    file = str(Path("src/cart.rs").resolve())
    shell = build_tool_call("Pre-tool, shell", "PreToolUse", "Bash", command=COMMAND)
    registered_command = json.loads(Path(".claude/settings.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0][
        "command"
    ]
    content = 'let total = price * 2; // "net"\n' * 62_500 * scale
    call = {"name": "Bash", "actions": [{"action": "shell", "command": COMMAND}]}
    event = {"session_id": SESSION, "event": "pre_tool", "call": call}
    text = {"agent": "claude", "event": "PreToolUse", "text": shell.stdin}
    in_shell = Baseline("sh + cat", ["/bin/sh", "-c", "cat"])
    return [
        shell,
        replace(
            shell,
            name="The same, as wired",
            operation=None,
            argv=["/bin/sh", "-c", registered_command],
            baseline=in_shell,
        ),
        replace(shell, name="The same, by `answer`", operation="answer", request=text, argv=()),
        Call(
            "The same, by `handle`", "handle", {"event": event}, (), build_pass_pattern("pre_tool"), stdin=shell.stdin
        ),
        replace(shell, name="The same, after a config edit", before=touch_config),
        replace(
            build_tool_call("Pre-tool, denied", "PreToolUse", "Bash", command="git push -f"),
            expected='Decision":"deny"',
        ),
        build_tool_call("Pre-tool, read", "PreToolUse", "Read", file_path=file),
        build_tool_call("Pre-tool, edit", "PreToolUse", "Edit", file_path=file, old_string="a", new_string="b"),
        build_tool_call("Pre-tool, write of 2 MB", "PreToolUse", "Write", file_path=file, content=content),
        build_tool_call(
            "Post-tool, shell", "PostToolUse", "Bash", {"stdout": "built\n" * 200 * scale}, command=COMMAND
        ),
        build_tool_call("Post-tool, edit", "PostToolUse", "Edit", file_path=file, old_string="a", new_string="b"),
        build_tool_call("Post-tool, failed", "PostToolUseFailure", "Bash", command=COMMAND),
    ]


def build_session_calls() -> list[Call]:
    def remove_session() -> None:
        shutil.rmtree(STATE / "sessions/new", ignore_errors=True)

    def restart_session() -> None:
        remove_session()
        send_event("SessionStart", "new", source="startup")

    @cache
    def undo_commands() -> None:
        run_git("checkout", "-q", ".")
        run_git("clean", "-fq", ".harness")

    def build_subagent_call(name: str, expected: str, event: str, other_event: str) -> Call:
        fields = {"agent_id": "helper", "agent_type": "helper", "last_assistant_message": "Done."}
        return replace(
            build_hook_call(name, expected, event, SESSION, **fields),
            before=lambda: send_event(other_event, SESSION, **fields),
        )

    rules = RULE.splitlines()[0]
    compacted = build_hook_call(
        "After compaction", "Before the context was compacted", "SessionStart", source="compact"
    )
    start = build_hook_call("Session start", rules, "SessionStart", "new", source="startup")
    return [
        replace(
            build_hook_call("End of a response", build_pass_pattern("batch_end"), "PostToolBatch"), before=undo_commands
        ),
        build_hook_call("Prompt", build_pass_pattern("prompt"), "UserPromptSubmit", prompt="Tidy the cart page."),
        build_subagent_call("Subagent start", rules, "SubagentStart", "SubagentStop"),
        build_subagent_call("Subagent stop", build_pass_pattern("subagent_stop"), "SubagentStop", "SubagentStart"),
        build_hook_call("Before compaction", build_pass_pattern("pre_compact"), "PreCompact"),
        replace(compacted, before=undo_commands),
        replace(start, before=remove_session, baseline=GIT_STATUS),
        replace(
            build_hook_call("First stop", build_pass_pattern("stop"), "Stop", "new"),
            before=restart_session,
            baseline=GIT_STATUS,
        ),
        replace(
            build_hook_call("Later stop", build_pass_pattern("stop"), "Stop"), before=undo_commands, baseline=GIT_STATUS
        ),
        build_hook_call("Session end", build_pass_pattern("session_end"), "SessionEnd", "new"),
    ]


def build_command_call(
    line: str,
    expected: str,
    baseline: Baseline,
    request: Mapping[str, object] | None = None,
    before: Callable[[], object] | None = None,
    operation: str = "",
) -> Call:
    """Builds a call named by the part of `line` before ` | `, which is also the default for `operation`."""
    name = line.split(" | ")[0]
    argv = [HARNESS, *shlex.split(line.replace(" | ", " ")), "--format", "json"]
    return Call(
        f"`{name}`", operation or name.replace(" ", "_"), request or {}, argv, expected, baseline, before=before
    )


def build_command_calls(scale: int) -> list[Call]:
    def drop_handoffs() -> None:
        for file in STATE.glob("handoffs/*-writer*"):
            file.unlink()

    ok, config = '"ok":true', build_read_baseline("config", CONFIG)
    log, docs, tasks = (
        build_read_baseline("log", f"{STATE}/log/*"),
        build_read_baseline("docs", "docs/*"),
        build_read_baseline("tasks", "backlog.json"),
    )
    drift_log, handoffs = (
        build_read_baseline("slips", "drift-log.md"),
        build_read_baseline("handoffs", f"{STATE}/handoffs/*"),
    )
    findings = [{"file": "src/cart.rs", "line": n + 1, "message": "dbg! left in"} for n in range(20 * scale)]
    report = {"ok": False, "results": [{"name": "tidy", "status": "fail", "findings": findings}]}
    output = {"validator": "contains:ok", "stdout": "built\n" * 200 * scale + "ok"}
    status = {"session_id": SESSION, "cwd": str(Path.cwd())}
    drift_entry = {"claim": "Two", "truth": "One", "slip": "Guessed", "gate": "none"}
    lesson = {"rule": "Use cents.", "happened": "Floats", "cause": "Unsaid"}
    constraint = {"name": "Quiet", "rule": "None", "tool": CONSTRAINT}
    handoff = {"from": "writer", "to": "qa", "summary": "Done"}
    backlog = create_file_restorer("backlog.json")

    def format_options(request: Mapping[str, str]) -> str:
        return shlex.join(word for name, value in request.items() for word in (f"--{name}", value))

    return [
        Call(
            "`statusline`", "statusline", {"input": status}, [HARNESS, "statusline"], "gate", stdin=json.dumps(status)
        ),
        Call("`validate`", "validate", output, (), '"passed":true', stdin=json.dumps(output)),
        Call("`render`", "render", {"report": report, "format": "sarif"}, (), "dbg!", stdin=json.dumps(report)),
        Call("`schema`", "schema", {"of": "config"}, [HARNESS, "schema"], "block_until_tier1"),
        Call("`lint --rules`", "lint_rules", {}, [HARNESS, "lint", "--rules"], "router-link"),
        Call("`completions`", None, {}, [HARNESS, "completions", "bash"], "complete -F"),
        build_command_call("status", f'"{SESSION}"', config),
        build_command_call("log", '"subagent_start"', config),
        build_command_call("allow", '"waiting"', config),
        build_command_call("explain | 'git push -f'", "force-push", config, {"command": "git push -f"}),
        build_command_call("test", ok, build_read_baseline("cases", "guard-tests.yaml")),
        build_command_call("audit", '"name":"up"', GREP),
        build_command_call("verify | --scope pr", '"status":"pass"', GREP, {"scopes": ["pr"]}),
        build_command_call(
            f"constrain | {format_options(constraint)}", "Quiet", GREP, constraint, create_file_restorer("HARNESS.md")
        ),
        build_command_call(
            "lint", ok, build_read_baseline("skills", ".claude/skills/*/SKILL.md", ".agents/skills/*/SKILL.md")
        ),
        build_command_call("sync", ok, Baseline("diff -r", ["diff", "-r", ".claude/skills", ".agents/skills"])),
        build_command_call("drift snapshot", "parts", GIT_STATUS),
        build_command_call("drift check", ok, docs),
        build_command_call("drift log stats", "weeks", drift_log),
        build_command_call(
            f"drift log add | {format_options(drift_entry)}",
            "drift-log.md",
            drift_log,
            drift_entry,
            create_file_restorer("drift-log.md"),
        ),
        build_command_call("rules", '"core"', log),
        build_command_call("replay | --config proposed.yaml", "no-watch", log, {"config": "proposed.yaml"}),
        build_command_call("report", "report.html", log),
        build_command_call("doctor", '"status":"pass"', GIT_STATUS),
        build_command_call(
            "learn | 'Use cents.' --happened Floats --cause Unsaid",
            "core.md",
            config,
            lesson,
            create_file_restorer("rules/core.md"),
        ),
        build_command_call(f"handoff | {format_options(handoff)}", '"qa"', config, handoff, drop_handoffs),
        build_command_call("handoff list", "reviewer0", handoffs, operation="handoffs"),
        build_command_call("lifecycle | end", '"status":"pass"', SHELL, {"moment": "end"}),
        build_command_call("backlog", "Task 0", tasks),
        build_command_call("backlog add | Coupons", '"id"', tasks, {"item": "Coupons"}, backlog),
        build_command_call(
            "backlog defer | 1", '"id"', tasks, {"id": "1", "status": "deferred"}, backlog, "backlog_update"
        ),
        build_command_call("summary | --topic Cart", "backlog.json", tasks, {"topic": "Cart"}, backlog),
    ]


def build_store_calls() -> list[Call]:
    database, copy = Path(DATABASE, "shop.db"), Path(DATABASE, "copy.db")
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("INSERT INTO rule_log (id, event_type, result) VALUES (1000, 'db_store', 'done')")
    baseline, location_request = build_read_baseline("database", str(database)), {"place": copy.name}
    calls = [
        build_command_call("store init", '"rules":[1-9]', baseline),
        build_command_call("store sync", '"rules":[1-9]', baseline),
        build_command_call("store approve", '"waiting"', baseline),
        build_command_call("store verify | 1000 note.md", "Verified", baseline, {"id": 1000, "file": "note.md"}),
        build_command_call(
            "store export | copy.db", '"rules":[1-9]', baseline, location_request, lambda: copy.unlink(missing_ok=True)
        ),
        build_command_call("store import | copy.db", '"rules":[1-9]', baseline, location_request),
    ]
    return [replace(call, directory=DATABASE, argv=[*call.argv, "--dir", DATABASE]) for call in calls]


def build_setup_calls() -> list[Call]:
    config = build_read_baseline("config", CONFIG)
    return [
        build_command_call(
            "uninstall", "settings.json", config, before=lambda: run_harness("init", "--non-interactive")
        ),
        build_command_call(
            "init | --non-interactive", "settings.json", config, before=lambda: run_harness("uninstall")
        ),
    ]


def build_all_calls(scale: int) -> list[Call]:
    """Returns all calls. Commands that read the log come first, as events extend it and `uninstall` deletes it."""
    return [
        *build_command_calls(scale),
        *build_store_calls(),
        *build_session_calls(),
        *build_tool_calls(scale),
        *build_setup_calls(),
    ]
