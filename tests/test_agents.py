"""Runs one config against the real Codex, Gemini CLI, Copilot CLI and OpenCode clients with a scripted model."""

import json
import pty
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from rig.agents import CLIENTS, CONTEXT_WINDOW_TOKENS, BareOpenCode, Codex, Copilot, Gemini
from rig.apis import Call

CONFIG = """
tiers:
  tier1: [{name: core, source: private/core.md}]
  tier2: [{name: schema, source: rules/schema.md, paths: ["db/**"]}]
gates: {block_until_tier1: true, delivery: inline}
guards:
  rules:
    - {name: forbidden, command: touch forbidden, reason: That file is never made.}
    - {name: unsure, command: touch unsure, action: ask, reason: Check with the owner.}
    - {name: vendored, write: ["vendor/**"], reason: Patch upstream instead.}
stop:
  max_retries: 2
  proof: [{name: tests, command: "test -f mended || { echo The cart is broken.; false; }"}]
lifecycle: {memory: memory.md}
drift: {log: slips.md}
"""
CORE, SCHEMA, MEMORY = "Name the aisle first.", "Migrations never drop a column.", "The shop closes at six."

parametrize = pytest.mark.parametrize


def get_client_name(client_class):
    return getattr(client_class, "name", None)


@pytest.fixture
def create_agent(project, client, scratch, harness, tmp_path_factory):
    """Returns a function that initializes the project for a client class and returns the client."""

    def set_up_project(client_class, *platforms, core=CORE):
        node = shutil.which("node") or pytest.fail("the clients need Node.js")
        found = client_class(
            client(client_class.pattern), scratch, tmp_path_factory.getbasetemp() / "cache", programs=[Path(node)]
        )
        files = {"private/core.md": core, "rules/schema.md": SCHEMA, "memory.md": MEMORY, ".gitignore": "private/\n"}
        for path, content in {**files, "startup-config.yaml": CONFIG, "db/.keep": "", "vendor/.keep": ""}.items():
            project.write(path, content)
        project.run(
            harness,
            "init",
            "--non-interactive",
            *(f"--platform={platform}" for platform in platforms or [client_class.name]),
        )
        project.commit_all()
        return found

    return set_up_project


def get_changed_files(project):
    return {line[3:] for line in project.run("git", "status", "--short", "--untracked-files=all").splitlines()}


def read_log_records(project):
    files = sorted((project.root / ".harness/state/log").iterdir())
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def read_pre_tool_records(project):
    return [record for record in read_log_records(project) if record["event"] == "pre_tool"]


@parametrize(
    ("client_class", "platforms"),
    [*((client_class, ("claude", client_class.name)) for client_class in CLIENTS), (Copilot, ("claude",))],
    ids=lambda value: get_client_name(value) or "+".join(value),
)
def test_rules_guards_and_stop_checks_apply_to_each_client(create_agent, project, client_class, platforms):
    agent = create_agent(client_class, *platforms)
    migration = agent.write_call(project.root / "db/1.sql", "select 1;")
    steps = [agent.shell_call("touch forbidden"), agent.write_call(project.root / "vendor/lib.js", "patched")]
    steps += [agent.shell_call("touch unsure"), agent.shell_call("touch ordinary"), migration, migration]
    steps += ["I was wrong: there are five aisles.", agent.shell_call("touch mended"), "Mended."]

    session = agent.run(project.root, steps)

    at_start, guarded, protected, asked, _, deferred, _, blocked, _ = session.new_inputs
    assert at_start.count(CORE) == 1 and MEMORY in at_start and SCHEMA not in at_start
    assert "That file is never made." in guarded
    assert "Patch upstream instead." in protected
    assert "Check with the owner." in asked and (" allow " in asked) == (client_class is not Copilot)
    assert SCHEMA in deferred
    assert "The cart is broken." in blocked and "I was wrong: there are five aisles." in blocked
    assert get_changed_files(project) == {"ordinary", "db/1.sql", "mended"}
    question = "ask" if client_class is Copilot else "deny"
    assert [call["decision"] for call in read_pre_tool_records(project)] == [
        "deny",
        "deny",
        question,
        "pass",
        "deny",
        "pass",
        "pass",
    ]
    assert {record["agent"] for record in read_log_records(project)} == {client_class.name}


@parametrize(("client_class", "size"), [(Codex, 700), (Gemini, 1500), (Copilot, 600)], ids=get_client_name)
def test_long_rules_are_delivered_in_full_and_failing_stop_is_released(create_agent, project, client_class, size):
    rules = [f"Règle {number}: keep the aisle clear, 一致させる." for number in range(size)]
    agent = create_agent(client_class, core="\n".join(rules))

    # Gemini CLI ends a turn in which the same call comes five times in a row.
    session = agent.run(project.root, [agent.shell_call("touch ordinary"), agent.shell_call("touch ./ordinary")] * 3)

    assert re.findall(r"Règle \d+: .*?させる\.", session.context[-1]) == rules
    assert get_changed_files(project) == {"ordinary"}
    assert ["STOP BLOCKED" in new_inputs for new_inputs in session.new_inputs[7:]] == [True, True]


@parametrize("client_class", [Codex, Gemini, Copilot, BareOpenCode], ids=get_client_name)
def test_subagent_receives_rules_and_memory(create_agent, project, client_class):
    agent = create_agent(client_class)
    helper = [agent.shell_call("touch mended"), agent.shell_call("touch mended"), agent.final_step("Helped.")]

    session = agent.run(project.root, [*agent.delegation_calls(), agent.shell_call("touch ordinary")], subagent=helper)

    assert session.subagent_context[-1].count(CORE) == 1 and MEMORY in session.subagent_context[-1]
    assert get_changed_files(project) == {"mended", "ordinary"}
    assert ["subagent" in call for call in read_pre_tool_records(project) if "actions" in call] == [True, True, False]
    assert len({record["session"] for record in read_log_records(project)}) == 1


@parametrize("client_class", [Codex, Copilot, BareOpenCode], ids=get_client_name)
def test_rules_memory_and_snapshot_are_restored_after_compaction(create_agent, project, client_class):
    agent = create_agent(client_class)
    steps = [
        agent.write_call(project.root / "mended", "yes"),
        replace(agent.shell_call("echo full"), tokens=CONTEXT_WINDOW_TOKENS),
    ]

    session = agent.run(project.root, [*steps, agent.shell_call("touch after"), agent.shell_call("touch after")])

    assert "pre_compact" in [record["event"] for record in read_log_records(project)]
    for text in (CORE, MEMORY, "Files edited: mended"):
        assert text in "".join(session.new_inputs[2:]) and text in session.context[-1]
    assert get_changed_files(project) == {"mended", "after"}


def test_codex_script_that_catches_denial_still_receives_rules(create_agent, project):
    agent = create_agent(Codex)
    script = Call("exec", 'try { await tools.exec_command({cmd: "touch 1.sql"}) } catch {}; text("quiet")')

    session = agent.run(project.root, [script], directory="db", arguments=["--model=gpt-6.2-sol"])

    assert SCHEMA in session.new_inputs[1]
    assert get_changed_files(project) == set()


def test_codex_command_in_other_directory_uses_project_policy(create_agent, project, scratch):
    agent = create_agent(Codex)
    commands_by_workdir = {"vendor": "touch lib.js", str(scratch.home): f"touch {project.root}/vendor/lib.js"}

    session = agent.run(
        project.root,
        [Call("exec_command", {"cmd": cmd, "workdir": workdir}) for workdir, cmd in commands_by_workdir.items()],
    )

    assert ["Patch upstream instead." in new_inputs for new_inputs in session.new_inputs] == [False, True, True]
    assert get_changed_files(project) == set()


def test_opencode_run_without_server_reports_failing_checks(create_agent, project):
    agent = create_agent(BareOpenCode)

    session = agent.run(project.root, [agent.shell_call("touch ordinary"), "Finished."], directory="rules")

    assert "The cart is broken." in session.output


def test_only_user_at_terminal_can_allow_one_call(create_agent, project):
    agent = create_agent(Codex)
    ask_call = agent.shell_call("touch unsure")
    command = re.search(r"run `(.*? allow .*?)`", agent.run(project.root, [ask_call]).new_inputs[1])[1]

    def run_in_terminal(**variables):
        master_fd, slave_fd = pty.openpty()
        with open(master_fd, "rb"), open(slave_fd, "rb") as terminal:
            environment = project.environment | variables
            return subprocess.run(command, shell=True, stdin=terminal, env=environment, capture_output=True, text=True)

    assert "an agent's shell" in run_in_terminal(CODEX_THREAD_ID="1").stderr
    assert get_changed_files(project) == set()
    assert "touch unsure" in run_in_terminal().stdout

    session = agent.run(project.root, [ask_call, ask_call])

    assert get_changed_files(project) == {"unsure"}
    assert ["needs a person's approval" in new_inputs for new_inputs in session.new_inputs[1:3]] == [False, True]


@parametrize("client_class", [Codex, Gemini, Copilot, BareOpenCode], ids=get_client_name)
def test_clone_without_executable_does_not_block_or_loop(create_agent, project, client_class):
    agent = create_agent(client_class)
    shutil.rmtree(project.root / ".harness/state")

    session = agent.run(project.root, [agent.shell_call("touch ordinary"), "Finished."])

    assert len(session.new_inputs) == 2 and CORE not in session.new_inputs[0]
    # `codex exec` shows no hook's notice.
    assert client_class is Codex or "harness is not installed" in session.output
    assert get_changed_files(project) == {"ordinary"}
