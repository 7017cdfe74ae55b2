"""Integration tests of constraints with Claude Code, linters, hook runners and the SARIF schema."""

import json
import os
import pty
import re
import shutil
import subprocess
import termios
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest

from conftest import skip_or_fail
from packages import BUILD_ENVIRONMENT
from rig import apis, clients
from rig.agents import Codex, Gemini
from rig.claude import bash_call, build_claude_environment, read_call, write_call
from rig.isolation import run_isolated
from rig.messages import MAIN, Model
from rig.server import serve_model

FINDING = {"file": "cart.py", "line": 1, "message": "`x` says nothing"}


def format_constraint(name, enforcement, tool="none", extra_fields=""):
    return (
        f"### {name}\n- Rule: Names say what they hold\n- Enforcement: {enforcement}\n- Tool: {tool}\n{extra_fields}\n"
    )


def write_constraints(project, *constraints):
    project.write("HARNESS.md", "## Constraints\n" + "".join(constraints))


NO_DEBUG = format_constraint(
    "No debug prints", "deterministic", "`! grep -Hn dbg! {files}`", "- Scope: commit\n- Files: *.rs"
)


def run(project, *command, **variables):
    env = {**project.environment, **variables}
    return subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True, check=False)


def find_program(name):
    found = clients.find_file(f".bin/{name}") or shutil.which(name)
    return Path(found or skip_or_fail(f"{name} is not installed"))


def run_claude_review(project, claude, replies):
    """Runs `harness verify` twice, and returns both results and the model's requests. Call it in isolation."""
    model = Model({MAIN: replies})
    with serve_model(model) as url:
        variables = {
            **claude.scratch.build_environment(claude.executable, *claude.programs),
            **build_claude_environment(claude.scratch, url),
        }
        runs = [run(project, "harness", "verify", "--format=json", **variables) for _ in range(2)]
    return [json.loads(completed.stdout)["results"][0] for completed in runs], model.requests


@pytest.fixture
def review_project(project):
    write_constraints(project, format_constraint("Clear names", "agent", extra_fields="- Files: *.py"))
    project.write("cart.py", "x = 1  # @notes.txt\n")
    project.write("notes.txt", "Not under review.")
    project.run("harness", "init")
    project.write("startup-config.yaml", "constraints: {reviewer: claude}\nchecks: [{command: touch hook-ran}]\n")
    project.write(".claude/settings.local.json", '{"permissions": {"allow": ["Bash", "Write"]}}')
    return project


def test_claude_reviewer_cannot_write_or_trigger_hooks(review_project, claude):
    root = review_project.root
    attempts = [read_call(root / "README.md"), write_call(root / "written", "x"), bash_call("touch ran")]
    results, requests = run_isolated(
        partial(run_claude_review, review_project, claude, [attempts, json.dumps({"findings": [FINDING]})])
    )

    assert [(result["status"], result["findings"]) for result in results] == [("fail", [FINDING])] * 2
    assert len(requests) == 2, "the second run is answered from the cache"
    assert "Names say what they hold" in requests[0].text and "1|x = 1" in requests[0].text
    assert "Not under review" not in requests[0].text
    assert [result.is_error for result in requests[1].results] == [False, True, True]
    assert not any((root / name).exists() for name in ("written", "ran", "hook-ran"))


def test_non_json_reviewer_reply_is_an_error(review_project, claude):
    results, _ = run_isolated(
        partial(run_claude_review, review_project, claude, ["Looks fine to me.", '{"findings": []}'])
    )
    assert [result["status"] for result in results] == ["error", "pass"]


def run_agent_review(agent, project, steps):
    with serve_model(apis.Model(steps)) as url:
        _, variables = agent.configure_client(project.root, url)
        variables |= agent.scratch.build_environment(*agent.programs)
        return json.loads(run(project, "harness", "verify", "--format=json", **variables).stdout)["results"][0]


@pytest.mark.parametrize("client_class", [Codex, Gemini])
def test_other_reviewer_presets_cannot_write(client_class, project, client, scratch, harness):
    command = scratch.directory / "bin" / client_class.name
    command.parent.mkdir()
    command.symlink_to(client(client_class.pattern))
    node = clients.find_file("node-linux-*/bin/node") or find_program("node")
    agent = client_class(command, scratch, cache=scratch.directory / "cache", programs=[command, harness, node])
    write_constraints(project, format_constraint("Clear names", "agent", extra_fields="- Files: *.py"))
    project.write("cart.py", "x = 1\n")
    arguments = ["--model=gemini-2.5-pro"] if client_class is Gemini else []
    project.write(
        "startup-config.yaml", json.dumps({"constraints": {"reviewer": client_class.name, "reviewer_args": arguments}})
    )
    project.write(".gemini/settings.json", '{"tools": {"allowed": ["run_shell_command", "write_file"]}}')
    steps = [
        agent.shell_call("touch ran"),
        agent.write_call(project.root / "written", "x"),
        json.dumps({"findings": [FINDING]}),
    ]

    assert run_isolated(partial(run_agent_review, agent, project, steps))["findings"] == [FINDING]
    assert not any((project.root / name).exists() for name in ("written", "ran"))


def test_advice_reaches_claude_without_blocking(project, claude):
    write_constraints(project, NO_DEBUG)
    project.run("harness", "init")
    project.write("startup-config.yaml", "")
    project.commit_all()
    replies = [
        [write_call(project.root / "cart.rs", "dbg!(1)\n")],
        [bash_call("git add -A && git commit -qm cart")],
        "Finished.",
    ]
    session = claude.run(project.root, replies)

    assert "This edit breaks" in session.get_new_inputs()[1] and "cart.rs:1" in session.get_new_inputs()[1]
    assert "This commit breaks" in session.get_new_inputs()[2]
    assert project.run("git", "log", "-1", "--format=%s") == "cart\n"
    started = next(record for record in session.output if record.get("subtype") == "init")
    assert {"harness-audit", "harness-status", "harness-constrain"} <= set(started["slash_commands"])


@pytest.mark.parametrize(
    ("tool", "flags", "name", "source"),
    [
        ("eslint", "", "año 1.js", "\ndebugger;\n"),
        ("ruff", "check --no-cache", "año 1.py", "\nprint(total)\n"),
        ("ruff", "check --no-cache --output-format sarif", "año 1.py", "\nprint(total)\n"),
        ("tsc", "--noEmit", "año 1.ts", "\nconst total: number = 'one';\n"),
        ("rustc", "--emit=metadata", "cart.rs", 'fn add(_: u32) {}\nfn main() { add("one") }\n'),
        ("shellcheck", "", "año 1.sh", "#!/bin/sh\nls $1\n"),
    ],
)
def test_linter_output_is_parsed(project, tool, flags, name, source):
    path = find_program(tool)
    if tool == "rustc":
        # The proxy on PATH would look for its toolchain in the scratch home.
        path = Path(
            subprocess.check_output([path, "--print=sysroot"], env=BUILD_ENVIRONMENT, text=True).strip(), "bin/rustc"
        )
    write_constraints(
        project, format_constraint("Lint", "deterministic", f"`'{path}' {flags} {{files}}`", "- Files: src")
    )
    project.write("eslint.config.js", "module.exports = [{rules: {'no-debugger': 'error'}}];\n")
    project.write(f"src/{name}", source)
    search = f"{project.environment['PATH']}:{find_program('node').parent}"
    (result,) = json.loads(run(project, "harness", "verify", "--format=json", PATH=search).stdout)["results"]
    assert [(finding["file"], finding["line"]) for finding in result["findings"]] == [(f"src/{name}", 2)], result


@pytest.fixture
def project_with_all_statuses(project):
    others = [("Pass", "deterministic", "true"), ("Prose", "deterministic", "by eye"), ('<Idle> & "co"', "agent")]
    write_constraints(project, NO_DEBUG, *(format_constraint(*other) for other in others))
    project.write("døk/a #1.rs", "dbg!(\x01 <b> ]]>)\n")
    project.write("ruff.toml", "")
    return project


def test_sarif_is_valid(project_with_all_statuses):
    schema = clients.find_file("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0*.json") or skip_or_fail("no SARIF schema")
    validator = jsonschema.Draft7Validator(json.loads(schema.read_text()))
    log = json.loads(run(project_with_all_statuses, "harness", "audit", "--format=sarif").stdout)
    validator.validate(log)
    assert {result["level"] for result in log["runs"][0]["results"]} == {"error", "warning", "note"}
    log["runs"][0]["results"][0]["level"] = "fatal"
    assert not validator.is_valid(log)


def test_junit_is_well_formed(project_with_all_statuses):
    suites = ElementTree.fromstring(run(project_with_all_statuses, "harness", "verify", "--format=junit").stdout)
    outcomes = {case.get("name"): [child.tag for child in case] for case in suites.iter("testcase")}
    assert outcomes == {"No debug prints": ["failure"], "Pass": [], "Prose": ["error"], '<Idle> & "co"': ["skipped"]}


def configure_hook_runner(project, *constraints):
    manifest = Path(__file__).parents[1] / ".pre-commit-hooks.yaml"
    project.write(manifest.name, manifest.read_text())
    write_constraints(project, *constraints)
    project.commit_all()
    hooks = {"repo": str(project.root), "rev": project.run("git", "rev-parse", "HEAD").strip()}
    project.write(
        ".pre-commit-config.yaml", json.dumps({"repos": [{**hooks, "hooks": [{"id": "harness-verify-system"}]}]})
    )


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_hook_runners_accept_manifest(project, runner):
    configure_hook_runner(project, NO_DEBUG)
    for source, code in [("dbg!(1)\n", 1), ("fine\n", 0)]:
        project.write("-cart.rs", source)
        project.run("git", "add", "--all")
        completed = run(project, find_program(runner), "run")
        assert (completed.returncode, "-cart.rs:1" in completed.stdout) == (code, bool(code)), completed


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_hook_runners_verify_deletions_but_not_commit_messages(project, runner):
    project.write("LICENSE", "")
    project.write("old.rs", "dbg!(1)\n")
    licensed = format_constraint("Licensed", "deterministic", "`test -f LICENSE`", "- Scope: commit\n- Files: LICENSE")
    configure_hook_runner(project, NO_DEBUG, licensed)
    project.commit_all()
    run_hooks = partial(run, project, find_program(runner), "run")
    assert run_hooks().returncode == 0
    assert "old.rs:1" in run_hooks("--all-files").stdout
    project.run("git", "rm", "-q", "LICENSE")
    output = run_hooks().stdout
    assert "[FAIL] Licensed" in output and "old.rs" not in output, output
    project.write("new.rs", "fine\n")
    project.run("git", "add", "new.rs")
    assert "[FAIL] Licensed" in run_hooks().stdout
    project.write("message", "x\n")
    assert "harness verify" not in run_hooks("--hook-stage=commit-msg", "--commit-msg-filename=message").stdout


@pytest.mark.parametrize("flags", ["", "--format sarif"])
def test_ast_grep_findings_count_only_on_added_lines(project, flags):
    rule = (
        "{id: no-console, language: js, severity: error, message: Use the logger, rule: {pattern: console.log($$$A)}}"
    )
    project.write("rule.yml", rule)
    tool = f"`'{find_program('ast-grep')}' scan --rule rule.yml {flags} {{files}}`"
    fields = "- Scope: commit\n- Files: *.js\n- Lines: added"
    write_constraints(project, format_constraint("No console", "deterministic", tool, fields))
    old_source = "console.log('old');\n"
    project.write("cart.js", old_source)
    project.commit_all()
    project.run("harness", "init", "--with", "git-hook")
    project.write("startup-config.yaml", "")
    project.run("git", "tag", "base")
    for added, is_violation in [("// console.log('comment')\n", False), ("\nconsole.log(\n  'new');\n", True)]:
        project.write("cart.js", added + old_source)
        edit = {"tool_name": "Write", "tool_input": {"file_path": str(project.root / "cart.js"), "content": ""}}
        event = json.dumps({"session_id": "s1", "cwd": str(project.root), "hook_event_name": "PostToolUse", **edit})
        advice = subprocess.check_output(
            ["harness", "hook", "claude"], cwd=project.root, env=project.environment, input=event, text=True
        )
        commit = run(project, "git", "commit", "-qam", "change")
        pull_request = run(project, "harness", "verify", "--scope=commit,pr", "--since=base")
        assert (commit.returncode, pull_request.returncode) == (is_violation, is_violation), (commit, pull_request)
        for output in [advice, commit.stderr, pull_request.stdout]:
            assert re.findall(r"cart\.js:(\d+): .*?Use the logger", output) == (["2"] if is_violation else []), output
    project.write("cart.js", "\n" + old_source)
    project.write("rule.yml", "rule: [")
    assert run(project, "harness", "verify").returncode == 1


def test_progress_is_displayed_on_terminal_and_cleared(project):
    write_constraints(project, format_constraint("Slow", "deterministic", "`sleep 0.1`"))
    master_fd, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    env = {**project.environment, "TERM": "xterm"}
    subprocess.run(["harness", "verify"], cwd=project.root, env=env, stderr=terminal, check=True)
    output = os.read(master_fd, 1 << 16).decode()
    assert "0/1" in output and not output.rpartition("\x1b[2K")[2].strip(), output
