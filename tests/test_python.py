"""The Python library, from the installed wheel."""

import json
import pickle
import subprocess
import sys
import threading

import pytest


@pytest.fixture
def root(tmp_path):
    (tmp_path / "startup-config.yaml").write_text("")
    return tmp_path


def build_shell_event(core, command):
    call = core.ToolCall(name="Bash", actions=[core.ShellAction(command=command)])
    return core.PreToolEvent(session_id="s1", call=call)


def build_payload(command):
    return {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}


def no_deploys(event):
    return "No deploys." if event.call.actions[0].command == "deploy" else None


def test_gate_denies_matching_call_and_passes_others(core, root):
    harness = core.Harness(root, gates=[no_deploys])
    assert harness.handle(build_shell_event(core, "deploy")) == core.Verdict(
        decision="deny", reason="No deploys.", rules=["gate.no_deploys"]
    )
    assert harness.hook("claude", build_payload("ls")) is None
    assert harness.log(objections=True).records[0].actions == [core.ShellAction(command="deploy")]


def test_gates_run_without_config(core, tmp_path):
    harness = core.Harness(tmp_path, gates=[no_deploys])
    assert [harness.handle(build_shell_event(core, line)).decision for line in ("deploy", "ls")] == ["deny", "pass"]
    assert not list(tmp_path.iterdir())


def test_strictest_gate_decision_applies(core, root):
    harness = core.Harness(root, gates=[no_deploys, lambda _: core.Verdict(decision="ask", reason="Sure?")])
    assert [harness.handle(build_shell_event(core, line)).decision for line in ("deploy", "ls")] == ["deny", "ask"]


async def async_gate(_):
    return None


@pytest.mark.filterwarnings("ignore:coroutine")
@pytest.mark.parametrize(
    ("gate", "cause"),
    [
        (lambda _: 1 / 0, "ZeroDivisionError: division by zero"),
        (lambda _: sys.exit(0), "SystemExit"),
        (lambda _: False, "returned `false`"),
        (lambda _: "", "must return"),
        (lambda _: {"deny": True}, "must return"),
        (lambda _: {"decision": "allow"}, "unknown variant `allow`"),
        (async_gate, "coroutine is not JSON"),
    ],
)
def test_failing_gate_denies_only_tool_calls_and_reports_cause(core, root, gate, cause):
    harness = core.Harness(root, gates=[gate])
    verdict = harness.handle(build_shell_event(core, "ls"))
    assert verdict.decision == "deny"
    assert cause in verdict.reason
    assert harness.handle(core.StopEvent(session_id="s1")).decision == "pass"


def test_keyboard_interrupt_in_gate_propagates(core, root):
    def interrupting_gate(_):
        raise KeyboardInterrupt("interrupted in gate")

    with pytest.raises(KeyboardInterrupt, match="interrupted in gate"):
        core.Harness(root, gates=[interrupting_gate]).handle(build_shell_event(core, "ls"))


def test_custom_validators_determine_check_status(core, root):
    specs = ["over:2", "over:3", "positive", "broken", "silent"]
    checks = [{"name": spec, "command": "echo 3", "validator": spec} for spec in specs]
    (root / "a.yaml").write_text(json.dumps({"checks": checks}))
    validators = {
        "over": lambda stdout, limit: int(stdout) > int(limit),
        "positive": lambda stdout: (int(stdout) > 0, "counted"),
        "broken": lambda stdout: {}[stdout],
        "silent": lambda _: None,
    }
    results = core.Harness(root, validators=validators).audit(checks=root / "a.yaml").results
    assert [result.status for result in results] == ["pass", "fail", "pass", "fail", "fail"]
    assert results[2].detail == "counted"
    assert "KeyError" in results[3].detail


def test_validate_works_without_project(core):
    assert core.validate("contains:ok", "OK \ud83d") == core.Validation(passed=True, detail="OK \ufffd")
    with pytest.raises(core.ConfigError, match="the nearest is `contains`"):
        core.validate("contain:ok", "")


def test_explain_function_ignores_current_project(core, root, monkeypatch):
    (root / "startup-config.yaml").write_text("guards: {packs: []}")
    monkeypatch.chdir(root)
    assert [core.explain(line).decision for line in ("git push --force", "ls")] == ["deny", "pass"]
    assert core.Harness().explain("git push --force").decision == "pass"


def test_errors_are_typed_with_file_and_line(core, root):
    harness = core.Harness(root)
    assert harness.audit().ok
    (root / "startup-config.yaml").write_text("gates: {}\nchecks: 3\n")
    with pytest.raises(core.ConfigError, match=r"^startup-config\.yaml:2: ") as caught:
        harness.audit()
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.kind, error.file, error.line) == ("config", "startup-config.yaml", 2)
    with pytest.raises(core.NotFoundError, match="missing: no such"):
        core.Harness(root / "missing")


def test_invalid_arguments_raise_input_error(core, root):
    harness, cyclic = core.Harness(root), {}
    cyclic["self"] = cyclic
    for call, expected_error in [
        (lambda: harness.audit(merge="a.yaml"), "expected a sequence"),
        (lambda: harness.hook("nobody", build_payload("ls")), "unknown agent `nobody`"),
        (lambda: harness.hook("claude", []), "not a JSON object"),
        (lambda: harness.hook("claude", cyclic), "Circular reference"),
        (lambda: harness.handle({"event": "lunch", "session_id": "s1"}), "unknown variant `lunch`"),
        (lambda: core.Harness(root, validators={"contains": bool}), "`contains`"),
    ]:
        with pytest.raises(core.InputError, match=expected_error):
            call()


def test_invalid_payload_is_denied(core, root):
    harness = core.Harness(root)
    assert harness.answer("claude", "PreToolUse", "[" * 1000)["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert harness.answer("claude", "PreToolUse", json.dumps(build_payload("ls"))) is None


def test_types_validate_fields_and_apply_defaults(core):
    for fields, expected_error in [({}, "field 'command'"), ({"command": "ls", "cmd": "ls"}, "field 'cmd'")]:
        with pytest.raises(TypeError, match=expected_error):
            core.ShellAction(**fields)
    call = core.ToolCall(name="Bash")
    call.actions.append(core.ShellAction(command="ls"))
    assert call.to_dict() == {"name": "Bash", "actions": [{"action": "shell", "command": "ls"}]}
    assert repr(pickle.loads(pickle.dumps(call)).actions) == "[ShellAction(command='ls', cwd=None)]"
    assert core.ToolCall(name="Bash").actions == []


def test_other_threads_run_during_call(core, root):
    (root / "a.yaml").write_text("checks: [{name: c, timeout: 10, command: 'until [ -f go ]; do sleep 0.01; done'}]")
    threading.Timer(0.1, (root / "go").touch).start()
    assert core.Harness(root).audit(checks="a.yaml").ok


def test_hook_script_redirects_gate_output_to_stderr(wheel, root, scratch_home):
    script = """import harness_core, subprocess
print("loading")
def gate(event):
    subprocess.run(["/bin/echo", "child"])
    print("noise")
    return "No déploys." if event.call.input["command"] == "deploy" else None
harness_core.run_hook(gates=[gate])"""

    def run_script(text):
        command = [wheel.executable.with_name("python"), "-c", script, "hook", "claude", "PreToolUse"]
        env = {"CLAUDE_PROJECT_DIR": str(root), "HOME": str(scratch_home), "PYTHONIOENCODING": "ascii"}
        return subprocess.run(command, input=text, env=env, capture_output=True, encoding="utf-8", check=True)

    denied = run_script(json.dumps(build_payload("deploy")))
    assert json.loads(denied.stdout)["hookSpecificOutput"]["permissionDecisionReason"] == "No déploys."
    assert denied.stderr == "loading\nchild\nnoise\n"
    assert run_script(json.dumps(build_payload("ls"))).stdout == ""
    assert '"deny"' in run_script("{").stdout


def test_init_preserves_registered_hook_script(wheel, project):
    project.run(wheel.executable, "init", "--non-interactive")
    project.write("harness_gates.py", "from harness_core import run_hook\nrun_hook(gates=[lambda event: None])\n")
    settings = json.loads(project.read(".claude/settings.json"))
    script = f'{wheel.executable.with_name("python")} "$CLAUDE_PROJECT_DIR"/harness_gates.py hook claude PreToolUse'
    settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"] = script
    project.write(".claude/settings.json", json.dumps(settings))

    assert "`git push --force`: denied" in project.run(wheel.executable, "init", "--non-interactive")
    assert json.loads(project.read(".claude/settings.json")) == settings

    project.write(".claude/settings.json", json.dumps(settings).replace("harness_gates", "another_tool"))
    assert "settings.json" in project.run(wheel.executable, "init", "--dry-run")
