"""The real Claude Code client, driven by a scripted model."""

import json
import shutil
from dataclasses import replace

from rig.claude import bash_call, read_call, subagent_call, write_call

CORE_RULE = "Never weaken, skip or delete a test"
BLOCKED_MESSAGE = "Held: this call has not run"


def get_outcomes(session, agent="main"):
    return [
        "held" if BLOCKED_MESSAGE in result.text else "failed" if result.is_error else "ran"
        for result in session.get_results(agent)
    ]


def init_project(project, *flags):
    project.run("harness", "init", *flags)
    project.commit_all()


def test_level_4_enforces_rules_from_start_to_stop(claude, project):
    init_project(project, "--level", "4")
    session_id = "00000000-0000-4000-8000-000000000004"
    generated = project.root / ".harness/state/sessions" / session_id
    tier1 = [project.root / "rules/core-rules.md", project.root / "rules/anti-hallucination-rules.md"]
    tier1.append(generated / "tier1-infra-report.md")
    release = project.root / "rules/release.md"

    session = claude.run(
        project.root,
        [
            [bash_call("touch early.txt")],
            [read_call(path) for path in tier1],
            [bash_call("touch work.txt")],
            [bash_call("echo deploy")],
            [read_call(release)],
            [bash_call("echo deploy")],
            "Finished.",
            [bash_call("git add -A && git commit -qm work")],
            "Committed.",
        ],
        arguments=["--session-id", session_id],
    )

    new_inputs, results = session.get_new_inputs(), session.get_results()
    assert get_outcomes(session) == ["held", *["ran"] * len(tier1), "ran", "held", "ran", "ran", "ran"]
    assert all(str(path) in new_inputs[0] and str(path) in results[0].text for path in tier1)
    assert not (project.root / "early.txt").exists()
    assert str(release) in new_inputs[4]
    assert "work.txt" in new_inputs[7], "the blocked stop names the uncommitted file"
    assert len(new_inputs) == 9, "the clean stop ends the turn"
    assert project.run("git", "status", "--porcelain") == ""
    assert "work.txt" in project.run("git", "ls-files")
    assert "not seen" not in next(line for line in project.run("harness", "doctor").splitlines() if " Stop " in line)


def test_recommended_setup_adds_no_round_trip_and_works_after_cd(claude, project):
    project.write("src/cart.txt", "")
    init_project(project)
    helper = [[bash_call("touch helped.txt")]]

    session = claude.run(
        project.root,
        [[bash_call("cd src")], [bash_call("touch work.txt")], [subagent_call("HELPER")], "Finished."],
        subagents={"HELPER": helper},
    )

    assert CORE_RULE in session.get_new_inputs()[0] and CORE_RULE in session.get_new_inputs("HELPER")[0]
    assert get_outcomes(session) == ["ran"] * 3 and get_outcomes(session, "HELPER") == ["ran"]
    assert len(session.get_new_inputs()) == 4, "uncommitted work blocks no stop"
    assert "touch work.txt" in project.run("harness", "log"), "the hook still ran after the cd"
    assert (project.root / "src/work.txt").exists()


def test_calls_batched_with_blocked_call_wait_for_rule_delivery(claude, project):
    project.run("harness", "init")
    project.write("rules/schema.md", "Every migration has a way back.\n")
    entry = '  tier2:\n    - {name: schema, source: rules/schema.md, paths: ["db/**"]}\n'
    project.write("startup-config.yaml", project.read("startup-config.yaml").replace("  tier2:\n", entry))
    project.commit_all()

    def build_replies(name):
        first, second = (project.root / f"db/{name}-{number}.sql" for number in (1, 2))
        return [
            [write_call(first, "up"), write_call(second, "up")],
            [write_call(second, "up, down"), write_call(first, "up, down")],
        ]

    session = claude.run(
        project.root, [*build_replies("a"), [subagent_call("HELPER")]], subagents={"HELPER": build_replies("b")}
    )

    for agent in ("main", "HELPER"):
        assert get_outcomes(session, agent)[:4] == ["held", "held", "ran", "ran"]
        assert session.get_new_inputs(agent)[1].count("Every migration has a way back.") == 1


def test_rules_are_restored_after_compaction(claude, project):
    init_project(project)
    replies = ["Ready.", "<summary>We said hello.</summary>", [bash_call("ls")]]
    session = claude.run(project.root, replies, prompts=["Hello.", "/compact", "Go."])
    assert CORE_RULE in session.get_new_inputs()[2]
    assert get_outcomes(session) == ["ran"]


def test_failing_proof_blocks_stop_until_it_passes(claude, project):
    project.write("Makefile", "test:\n\t@grep -q good cart.txt || { echo cart is broken; exit 1; }\n")
    init_project(project)
    cart = project.root / "cart.txt"
    session = claude.run(project.root, [[write_call(cart, "bad")], "All green.", [write_call(cart, "good")], "Fixed."])
    assert "cart is broken" in session.get_new_inputs()[2]
    assert len(session.get_new_inputs()) == 4


def test_clone_is_enforced_only_once_executable_is_in_virtualenv(claude, project, harness):
    init_project(project, "--level", "4")
    shutil.rmtree(project.root / ".harness/state")
    claude = replace(claude, programs=[])

    session = claude.run(project.root, [[bash_call("ls")]])
    assert get_outcomes(session) == ["ran"] and len(session.get_new_inputs()) == 2
    assert "harness is not installed" in json.dumps(session.output)

    project.write(".venv/.gitignore", "*")
    (project.root / ".venv/bin").mkdir()
    (project.root / ".venv/bin/harness").symlink_to(harness)
    assert get_outcomes(claude.run(project.root, [[bash_call("ls")]])) == ["held"]


def test_client_ends_each_denied_batch_before_starting_next(claude, project):
    """Inline delivery relies on this ordering to detect when the model has seen a denial."""
    deny = {"hooks": [{"type": "command", "command": "echo held >&2; exit 2"}]}
    slow = {"hooks": [{"type": "command", "command": "sleep 0.3; echo batch >> order"}]}
    note = {"hooks": [{"type": "command", "command": "echo call >> order"}]}
    hooks = {"PreToolUse": [{"matcher": "Bash", **deny}, {"matcher": "Bash", **note}], "PostToolBatch": [slow]}
    project.write(".claude/settings.json", json.dumps({"hooks": hooks}))
    calls = [[bash_call("ls"), bash_call("touch a")], [bash_call("pwd")]]

    session = claude.run(project.root, [*calls, [subagent_call("HELPER")]], subagents={"HELPER": calls})

    assert [result.is_error for result in session.get_results("HELPER")] == [True] * 3
    assert project.read("order").split() == ["call", "call", "batch", "call", "batch"] * 2 + ["batch"]
    batches = [event for event in session.events if event["hook_event_name"] == "PostToolBatch"]
    assert ["agent_id" in event for event in batches] == [False, False, True, True, False]
