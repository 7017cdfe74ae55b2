"""Tests `claude_hooks` in the real Python and Node Claude Agent SDKs with a scripted model."""

import importlib.util
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from conftest import skip_or_fail
from rig import claude
from rig.claude import bash_call, write_call
from rig.isolation import run_isolated
from rig.messages import MAIN, Model
from rig.server import serve_model

CONFIG = """
tiers: {tier1: [{name: core, source: rules.md}]}
gates: {block_until_tier1: true, delivery: inline}
guards: {rules: [{name: stand-in, command: touch forbidden, reason: That file is not wanted.}]}
stop: {proof: [{name: tested, command: test -f proof, paths: ["*.txt"]}]}
"""


@pytest.fixture(params=["python", "node"])
def sdk_program(request, client):
    """The command line of a program that uses the SDK, and what it needs in its environment."""
    sdk = client("@anthropic-ai/claude-agent-sdk/sdk.mjs")
    if request.param == "node":
        return [shutil.which("node"), request.getfixturevalue("consumer") / "sdk.mjs", sdk], {}
    if not importlib.util.find_spec("claude_agent_sdk"):
        skip_or_fail("the Python SDK is missing; run `pip install -r tests/requirements.txt`")
    variables = {"PYTHONPATH": str(request.getfixturevalue("site_packages"))}
    return [sys.executable, Path(__file__).parent / "python/sdk.py"], variables


def run_sdk_program(command, variables, directory, scratch, model):
    with serve_model(model) as url:
        env = {**scratch.build_environment(), **variables, **claude.build_claude_environment(scratch, url)}
        subprocess.run(command, cwd=directory, env=env, check=True)
    return model.requests


def test_sdk_session_applies_rules_guards_gates_and_stop_checks(sdk_program, project, scratch):
    project.write("startup-config.yaml", CONFIG)
    project.write("rules.md", "Prices are in cents.\n")
    project.commit_all()
    calls = [bash_call("touch forbidden"), bash_call("touch deployed"), write_call(project.root / "cart.txt", "3\n")]
    model = Model({MAIN: [*([call] for call in calls), "Finished.", [bash_call("touch proof")], "Finished."]})

    requests = run_isolated(partial(run_sdk_program, *sdk_program, project.root, scratch, model))

    guarded, gated, written, proven = (result for request in requests for result in request.results)
    assert "Prices are in cents." in requests[0].text
    assert "That file is not wanted." in guarded.text
    assert "No deploys." in gated.text
    assert [result.is_error for result in (guarded, gated, written, proven)] == [True, True, False, False]
    assert "tested" in requests[4].text
    assert len(requests) == 6
    assert [(project.root / name).exists() for name in ("forbidden", "deployed", "proof")] == [False, False, True]
