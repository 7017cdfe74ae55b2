"""Handoffs, memory and the snapshot, as the real Claude Code client shows them to its model."""

import json

import pytest

from rig.claude import bash_call, subagent_call, write_call
from rig.messages import Call

FACT = "Prices are kept in cents."


@pytest.fixture(autouse=True)
def init_project(project):
    project.write(".claude/memory/project.md", FACT)
    project.write("Makefile", "test:\n\t@test ! -e cart.txt || grep -q good cart.txt\n")
    project.run("harness", "init", "--with", "handoffs", "--with", "specialists", "--with", "commands")


def delegation_call(agent_type, task, **options):
    return Call("Agent", {**subagent_call(task).input, "subagent_type": agent_type, **options})


def handoff_call(sender, recipient, summary):
    return bash_call(f"sh .harness/launch.sh handoff --from {sender} --to {recipient} --summary '{summary}'")


def get_status(project):
    return json.loads(project.run("harness", "status", "--format", "json"))


def test_handoff_is_delivered_once_to_subagent_and_reply_to_parent(claude, project):
    agent_type = "security-reviewer"
    replies = [
        [handoff_call("root", agent_type, "Look at the login form")],
        [delegation_call(agent_type, "FIRST")],
        [delegation_call(agent_type, "SECOND")],
    ]
    first = [
        [write_call(project.root / "a.txt", "x"), bash_call("touch b.txt")],
        [handoff_call(agent_type, "root", "The form is sound")],
    ]

    session = claude.run(project.root, replies, subagents={"FIRST": first, "SECOND": ["Nothing to add."]})

    assert "Look at the login form" in session.get_new_inputs("FIRST")[0]
    assert "Look at the login form" not in session.get_new_inputs("SECOND")[0]
    assert FACT in session.get_new_inputs("FIRST")[0] and FACT in session.get_new_inputs("SECOND")[0]
    assert "security-reviewer-reads-only" in session.get_results("FIRST")[1].text
    assert not (project.root / "a.txt").exists() and not (project.root / "b.txt").exists()
    assert f"{agent_type} -> root: The form is sound" in session.get_new_inputs()[2]
    assert [handoff["summary"] for handoff in get_status(project)["handoffs"]] == ["Nothing to add."]


def test_memory_and_snapshot_are_restored_after_compaction(claude, project):
    config = project.read("startup-config.yaml")
    project.write("startup-config.yaml", config.replace("\nstop:\n", "\nstop:\n  max_retries: 0\n"))
    work = [write_call(project.root / "cart.txt", "bad"), handoff_call("root", "writer", "Document the cart")]
    replies = [work, "Paused.", "<summary>Some work was done.</summary>"]

    session = claude.run(project.root, replies, prompts=["Work.", "/compact", "Go on."])

    starts = [event["source"] for event in session.events if event["hook_event_name"] == "SessionStart"]
    assert starts == ["startup", "compact"]
    after = session.get_new_inputs()[-1]
    for line in [FACT, "Files edited: cart.txt", "Failing checks: The proof", "Open handoffs: root -> writer"]:
        assert line in after
    record = get_status(project)["session"]["lifecycle"]
    assert (record["status"], record["turn_count"], record["completed_agents"]) == ("ended", 2, [])


@pytest.mark.parametrize("declaration", ["", "memory: project\n"])
def test_subagent_receives_its_memory_exactly_once(claude, project, declaration):
    project.write(".claude/agents/qa.md", f"---\nname: qa\ndescription: Tests things.\n{declaration}---\nTest.\n")
    project.write(".claude/agent-memory/qa/MEMORY.md", "The login test is slow.\n")

    session = claude.run(project.root, [[delegation_call("qa", "HELPER")]], subagents={"HELPER": []})

    request = next(request for request in session.requests if request.agent == "HELPER")
    assert (request.system + request.text).count("The login test is slow.") == 1


def test_handoffs_work_for_subagent_in_worktree(claude, project):
    project.commit_all()
    agent_type = "general-purpose"
    replies = [
        [handoff_call("root", agent_type, "Look at the cart")],
        [delegation_call(agent_type, "HELPER", isolation="worktree")],
    ]

    session = claude.run(
        project.root,
        replies,
        prompts=["Go.", "And?"],
        subagents={"HELPER": [[handoff_call(agent_type, "root", "It is sound")]]},
    )

    assert any("/worktrees/" in event["cwd"] for event in session.events)
    assert "Look at the cart" in session.get_new_inputs("HELPER")[0]
    assert f"{agent_type} -> root: It is sound" in session.get_new_inputs()[-1]
    assert [agent["type"] for agent in get_status(project)["session"]["lifecycle"]["completed_agents"]] == [agent_type]
