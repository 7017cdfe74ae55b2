"""The one table of scenarios that every front end runs. A new operation needs a step here."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Step:
    operation: str
    request: dict[str, object]
    #: The same call as arguments of `harness`; None where there is no such command.
    command: str | None
    #: A substring of the JSON response, so that identical failures in all front ends do not pass.
    expected: str
    stdin: str = ""
    #: A shell script that runs in the project before the step.
    setup_script: str = ""


@dataclass(frozen=True)
class Scenario:
    steps: list[Step]
    files: dict[str, str] = field(default_factory=dict)


def build_hook_step(event: str, expected: str, **fields: object) -> Step:
    payload = {"session_id": "s1", "hook_event_name": event, **fields}
    return Step("hook", {"agent": "claude", "payload": payload}, "hook claude", expected, json.dumps(payload))


def build_shell_step(command: str, expected: str) -> Step:
    return build_hook_step("PreToolUse", expected, tool_name="Bash", tool_input={"command": command})


def build_invalid_payload_step(text: str) -> Step:
    request = {"agent": "claude", "event": "PreToolUse", "text": text}
    return Step("answer", request, "hook claude PreToolUse", '"deny"', text)


CONFIG = "startup-config.yaml"
GUARDED = "guards: {rules: [{name: pnpm-only, command: npm install, reason: Use pnpm — s'il vous plaît 🙂}]}\n"
FINDING = {"file": "cart.rs", "line": 12, "message": "dbg! left in"}
REPORT = {"ok": False, "results": [{"name": "tidy", "status": "fail", "findings": [FINDING]}]}
NPM_INSTALL = {"name": "Bash", "actions": [{"action": "shell", "command": "npm install"}]}

SCENARIOS = {
    "session with a policy": Scenario(
        files={
            CONFIG: "tiers: {tier1: [{name: core, source: rules.md}]}\n"
            "gates: {block_until_tier1: true, delivery: inline}\n"
            "stop: {shutdown_steps: [{name: tidy, command: echo crumbs}]}\n" + GUARDED,
            "rules.md": "Prices are in cents.\n",
        },
        steps=[
            build_hook_step("SessionStart", "Prices are in cents.", source="startup"),
            build_shell_step("ls", "null"),
            build_shell_step("npm install # cut \ud83d", "plaît 🙂"),
            build_hook_step("NoSuchEvent", "null"),
            build_hook_step("Stop", "crumbs"),
            Step(
                "handle", {"event": {"session_id": "s1", "event": "pre_tool", "call": NPM_INSTALL}}, None, "pnpm-only"
            ),
            Step("status", {"session": "s1"}, "status --session s1", '"complete"'),
            Step("statusline", {"input": {"session_id": "s1"}}, None, "gate open"),
            Step("log", {"objections": True, "limit": 2}, "log --objections -n 2", "block_stop"),
        ],
    ),
    "invalid payloads": Scenario(
        [build_invalid_payload_step("{"), build_invalid_payload_step("[" * 200)], {CONFIG: ""}
    ),
    "no config": Scenario(
        [build_shell_step("git push --force", "null"), Step("status", {}, "status", '"configured": false')]
    ),
    "invalid config": Scenario(
        files={CONFIG: "gates: {}\nchecks: 3\n"},
        steps=[
            Step("audit", {}, "audit", f'"error": "{CONFIG}:2: '),
            Step("status", {}, "status", '"line": 2'),
            build_shell_step("git push --force", '"deny"'),
        ],
    ),
    "checks": Scenario(
        files={
            CONFIG: "",
            "a.yaml": "checks: [{name: up, command: echo ok, validator: 'equals:ok', critical: true}]",
            "b.yaml": "checks: [{name: down, command: echo no, validator: 'equals:ok', critical: true}]",
        },
        steps=[
            Step(
                "audit",
                {"checks": "a.yaml", "critical_only": True},
                "audit --checks a.yaml --critical-only",
                '"ok": true',
            ),
            Step(
                "audit",
                {"checks": "a.yaml", "merge": ["b.yaml"]},
                "audit --checks a.yaml --merge b.yaml",
                '"ok": false',
            ),
            Step("audit", {"checks": "c.yaml"}, "audit --checks c.yaml", '"error"'),
            Step("validate", {"validator": "regex:^o+k$", "stdout": "ook\n"}, None, '"passed": true'),
            Step("render", {"report": REPORT, "format": "github"}, None, "file=cart.rs,line=12"),
            Step("schema", {}, "schema", "block_until_tier1"),
            Step("schema", {"of": "verdict"}, "schema verdict", "block_stop"),
        ],
    ),
    "guards": Scenario(
        files={CONFIG: GUARDED, "guard-tests.yaml": "- {command: npm install, expect: pass}\n"},
        steps=[
            Step("explain", {"command": "cd web && npm install"}, "explain 'cd web && npm install'", "pnpm-only"),
            Step("explain", {"write": "cart.rs"}, "explain --write cart.rs", '"pass"'),
            Step("test", {}, "test", '"ok": false'),
            Step("allow", {}, "allow", '"waiting": []'),
            Step("allow", {"id": "00000000"}, "allow 00000000", "only a person"),
        ],
    ),
    "checkpoints": Scenario(
        files={CONFIG: "", "notes.md": "Prices are in cents.\n", "todo.md": "Add coupons.\n"},
        steps=[
            Step("checkpoints", {}, "undo --list", '"checkpoints": []'),
            build_hook_step("UserPromptSubmit", "null", prompt="Clean up."),
            build_shell_step("make clean", "null"),
            replace(
                build_hook_step("PostToolUse", "undo --to", tool_name="Bash", tool_input={"command": "make clean"}),
                setup_script="rm notes.md todo.md",
            ),
            Step("checkpoints", {}, "undo --list", '"files": ["notes.md", "todo.md"]'),
            Step("undo", {"dry_run": True}, "undo --dry-run", "+Prices are in cents."),
            Step("undo", {"paths": ["notes.md"]}, "undo notes.md", '"name": "notes.md", "outcome": "restored"'),
            Step("undo", {}, "undo", '"outcome": "conflict"', setup_script="echo newer > todo.md"),
            Step("undo", {"force": True}, "undo --force", '"name": "todo.md", "outcome": "restored"'),
            Step(
                "undo",
                {"to": "missing"},
                "undo --to missing",
                "no checkpoint has the id",
                setup_script="grep -q cents notes.md && grep -q coupons todo.md",
            ),
        ],
    ),
    "setup": Scenario(
        [
            Step("init", {"dry_run": True}, "init --non-interactive --dry-run", ".claude/settings.json"),
            Step("doctor", {"quick": True}, "doctor --quick", '"ok": false'),
            Step("uninstall", {"dry_run": True}, "uninstall --dry-run", '"changes"'),
        ]
    ),
    "drift": Scenario(
        files={
            CONFIG: "drift:\n  facts: {carts: {files: 'src/*.rs'}}\n  log: log.md\n"
            "  claims: [{files: README.md, pattern: '(\\d+) carts', equals: carts.count}]\n",
            "README.md": "We have 2 carts.\n\nInstall shop@1.2.3.\n",
            "package.json": '{"name": "shop", "version": "1.2.3"}',
            "src/cart.rs": "",
        },
        steps=[
            Step("drift_init", {}, "drift init", '"name": "version"'),
            Step("drift_snapshot", {}, "drift snapshot", "carts"),
            Step(
                "drift_log_add",
                {"claim": "Two", "truth": "One", "slip": "Guessed", "gate": "none"},
                "drift log add --claim Two --truth One --slip Guessed",
                "log.md",
            ),
            Step("drift_check", {}, "drift check", '"file": "README.md"'),
            Step("drift_log_stats", {}, "drift log stats", "1"),
        ],
    ),
    "constraints": Scenario(
        files={"cart.rs": "dbg!(total);\n"},
        steps=[
            Step(
                "constrain",
                {"name": "Tidy", "rule": "None", "tool": "! grep -Hn dbg cart.rs", "scopes": ["pr"]},
                "constrain --name Tidy --rule None --tool '! grep -Hn dbg cart.rs' --scope pr",
                "HARNESS.md",
            ),
            Step("verify", {"scopes": ["pr"]}, "verify --scope pr", '"file": "cart.rs", "line": 1'),
            Step(
                "verify",
                {"since": "main", "weakened_tests": True},
                "verify --since main --weakened-tests",
                '"name": "weakened-tests"',
            ),
        ],
    ),
    "feedback": Scenario(
        files={
            CONFIG: "tiers: {tier1: [{name: core, source: rules.md}]}\n",
            "rules.md": "# Rules\n",
            "new.yaml": GUARDED,
        },
        steps=[
            # First, since a report of calls includes their timings.
            Step("report", {"output": "page.html"}, "report --output page.html", "page.html"),
            build_shell_step("npm install", "null"),
            Step(
                "learn",
                {"rule": "Prices are in cents.", "happened": "Floats", "cause": "Unsaid"},
                "learn 'Prices are in cents.' --happened Floats --cause Unsaid",
                "rules.md",
            ),
            Step("rules", {}, "rules", '"core"'),
            Step("replay", {"config": "new.yaml"}, "replay --config new.yaml", "pnpm-only"),
        ],
    ),
    "stores": Scenario(
        files={CONFIG: "store: {url: shop.db}\n", "notes.md": "Cents.\n"},
        steps=[
            Step("store_init", {}, "store init", "shop.db"),
            Step("backlog_add", {"item": "Coupons", "priority": 1}, "backlog add Coupons --priority 1", '"id": "1"'),
            Step("backlog_update", {"id": 1, "status": "deferred"}, "backlog defer 1", '"id": "1"'),
            Step(
                "summary", {"topic": "Cart", "completed": ["Total"]}, "summary --topic Cart --done Total", '"id": "1"'
            ),
            Step("backlog", {"all": True}, "backlog --all", '"deferred"'),
            Step("store_export", {"place": "copy.db"}, "store export copy.db", "copy.db"),
            Step("store_import", {"place": "copy.db"}, "store import copy.db", "copy.db"),
            Step("store_sync", {}, "store sync", "shop.db"),
            Step("store_approve", {}, "store approve", '"waiting": []'),
            Step("store_verify", {"id": 17, "file": "notes.md"}, "store verify 17 notes.md", "no `db_store` row"),
        ],
    ),
    "lint": Scenario(
        files={CONFIG: "", ".claude/skills/cart/SKILL.md": "# No front matter\n"},
        steps=[Step("lint", {}, "lint", "SKILL.md"), Step("lint_rules", {}, None, "router-link")],
    ),
    "lifecycle": Scenario(
        files={
            CONFIG: "mirror: {from: .claude, to: .agents}\n",
            "CLAUDE.md": "# Shop\n",
            ".claude/skills/cart/SKILL.md": "# Cart\n",
        },
        steps=[
            Step(
                "handoff",
                {"from": "root", "to": "qa", "summary": "Done"},
                "handoff --from root --to qa --summary Done",
                "qa",
            ),
            Step("handoffs", {"to": "qa"}, "handoff list --to qa", '"from": "root"'),
            Step("sync", {"check": True}, "sync --check", '"ok": false'),
            Step("lifecycle", {"moment": "start"}, "lifecycle start", '"ok"'),
        ],
    ),
}
