"""The Rust facade, the command line, Python and Node give identical results for one table of scenarios."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from rig.project import Project
from scenarios import CONFIG, GUARDED, SCENARIOS, build_shell_step

#: Matches the parts of a response that differ between runs.
VOLATILE = re.compile(
    r"""\d{4}-?\d\d-?\d\dT[\w:.-]+  # A timestamp, or an id derived from one.
    | (?<="micros":\ )\d+
    | (?<=id":\ ")[0-9a-f]{8}\b  # A checkpoint id.
    | (?<=`)[^`]*harness(?=\ undo)  # The CLI names itself by its absolute path.
    | (?<=undo\ --to\ )[0-9a-f]{8}\b
    """,
    re.VERBOSE,
)


@pytest.fixture(scope="module")
def positional(description):
    return {operation["name"]: operation["positional"] for operation in json.loads(description)["operations"]}


@pytest.fixture(scope="module")
def front_ends(built, wheel, consumer, positional):
    """Maps each front end to a function that builds the command line for a step."""

    def build_rust_command(step):
        return [built["operations"], step.operation, json.dumps(step.request)]

    def build_cli_command(step):
        if step.command is None:
            return build_rust_command(step)
        prints_json = step.command.startswith(("hook ", "schema"))
        return [built["harness"], *shlex.split(step.command), *([] if prints_json else ["--format", "json"])]

    def create_script_builder(*program):
        def build_command(step):
            options = dict(step.request)
            values = [options.pop(name) for name in positional[step.operation] if name in options]
            return [*program, step.operation, json.dumps(values), json.dumps(options)]

        return build_command

    node = [shutil.which("node"), consumer / "step.cjs"]
    return {
        "rust": build_rust_command,
        "cli": build_cli_command,
        "python": create_script_builder(wheel.executable.with_name("python"), Path(__file__).parent / "python/step.py"),
        "node": create_script_builder(*node, ""),
        "node, with promises": create_script_builder(*node, "Async"),
    }


def parse_number(text):
    """Parses whole floats as integers, because JavaScript does not distinguish 1.0 from 1."""
    return int(value) if (value := float(text)).is_integer() else value


def run_step(step, command, project):
    if step.setup_script:
        project.run("sh", "-c", step.setup_script)
    completed = subprocess.run(
        command, cwd=project.root, env=project.environment, input=step.stdin, capture_output=True, encoding="utf-8"
    )
    assert completed.stdout or completed.returncode != 1, completed.stderr
    error = completed.stderr.strip().removeprefix("error: ").replace("\n  help:", ";")
    response = (
        {"error": error}
        if completed.returncode == 2
        else json.loads(completed.stdout or "null", parse_float=parse_number)
    )
    return VOLATILE.sub("0", json.dumps(response, sort_keys=True, ensure_ascii=False))


@pytest.mark.parametrize("scenario", SCENARIOS.values(), ids=SCENARIOS)
def test_every_front_end_gives_the_same_results(scenario, front_ends, scratch):
    results = {}
    for name, command in front_ends.items():
        project = Project.create(scratch.directory / "shop", scratch.build_environment())
        for file, content in scenario.files.items():
            project.write(file, content)
        results[name] = [run_step(step, command(step), project) for step in scenario.steps]
        shutil.rmtree(project.root)
        shutil.rmtree(scratch.home)

    for step, response in zip(scenario.steps, results["rust"], strict=True):
        assert step.expected in response
    for name, responses in results.items():
        assert responses == results["rust"], name


@pytest.mark.parametrize("front_end", ["python", "node", "node, with promises"])
def test_debug_log_writes_decision_to_stderr_and_leaves_response_unchanged(front_end, front_ends, project):
    project.write(CONFIG, GUARDED)
    command = front_ends[front_end](build_shell_step("npm install", "pnpm-only"))

    def run_hook(**variables):
        env = project.environment | variables
        return subprocess.run(command, cwd=project.root, env=env, capture_output=True, encoding="utf-8", check=True)

    traced, untraced = run_hook(HARNESS_LOG="debug"), run_hook()

    assert 'guard matched rule="pnpm-only"' in traced.stderr and 'verdict decision="deny"' in traced.stderr
    assert '"deny"' in traced.stdout
    assert (untraced.stdout, untraced.stderr) == (traced.stdout, "")


def test_every_operation_has_a_scenario(positional):
    assert {step.operation for scenario in SCENARIOS.values() for step in scenario.steps} == positional.keys()
