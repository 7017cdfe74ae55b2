"""The wheel and the npm tarball as they are installed, their types, and the Rust example."""

import json
import os
import shutil
import sys

import pytest

import bindings
from try_installs import ROOT, run, run_smoke_test


@pytest.mark.parametrize("route", ["wheel", "tarball"])
def test_installed_package_passes_smoke_test(route, request, tmp_path):
    run_smoke_test(request.getfixturevalue(route), tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux links statically")
@pytest.mark.parametrize("route", ["wheel", "tarball"])
def test_installed_executable_is_static_and_non_pie(route, request):
    headers = run("readelf", "--program-headers", request.getfixturevalue(route).executable, cwd=ROOT)
    assert "type is EXEC" in headers
    assert "INTERP" not in headers


def test_every_package_has_the_same_version(core, consumer, built):
    npm = json.loads((consumer / "node_modules/harness-node/package.json").read_text())["version"]
    assert run(built["harness"], "--version", cwd=ROOT).split()[1] == core.__version__ == npm


def test_generated_files_are_up_to_date(description):
    stale = [
        name for name, text in bindings.generate_files(description).items() if (ROOT / name).read_text("utf-8") != text
    ]
    assert not stale, f"run `{bindings.COMMAND}`"


def test_python_stubs_match_runtime(site_packages, tmp_path):
    env = {**os.environ, "PYTHONPATH": str(site_packages)}
    modules = [f"harness_core.{name}" for name in ("_native", "_operations")]
    assert "Success" in run(sys.executable, "-m", "mypy.stubtest", *modules, cwd=tmp_path, env=env)


def test_python_types_accept_valid_calls_and_reject_invalid_calls(wheel, tmp_path):
    python = wheel.executable.with_name("python")
    command = [sys.executable, "-m", "mypy", "--strict", "--python-executable", python, ROOT / "tests/python/typed.py"]
    assert "Success" in run(*command, cwd=tmp_path)


def test_node_types_accept_valid_calls_and_reject_invalid_calls(consumer, client):
    modules = client("typescript").parent
    paths = {"@anthropic-ai/claude-agent-sdk": [str(client("@anthropic-ai/claude-agent-sdk/sdk.d.ts"))]}
    options = {"strict": True, "noEmit": True, "module": "nodenext", "skipLibCheck": True, "paths": paths}
    options |= {"types": ["node"], "typeRoots": [str(modules / "@types")]}
    shutil.copy(consumer / "typed.mts", consumer / "typed.cts")
    (consumer / "tsconfig.json").write_text(json.dumps({"compilerOptions": options, "include": ["typed.*"]}))
    assert run(modules / ".bin/tsc", cwd=consumer) == ""


def test_node_library_tests_pass(consumer):
    assert "fail 0" in run("node", "--test", "library.test.mjs", cwd=consumer)


def test_agent_loop_example_enforces_rules(built, tmp_path):
    steps = run(built["agent_loop"], cwd=tmp_path).split("\n> ")[1:]
    assert [step.splitlines()[1].split(":")[0] for step in steps] == ["deny", "ran", "deny", "ran"]
    assert not list(tmp_path.iterdir())
