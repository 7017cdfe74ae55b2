"""Checks that each tool of each real client is mapped, and drives the routes that are not a shell or an edit tool."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from rig.agents import BareOpenCode, Codex, Copilot, Gemini
from rig.apis import Call
from rig.messages import Call as ClaudeCall

TABLE = Path(__file__).parents[1] / "harness-core/tests/core/agents/tools.txt"
MCP_SERVER = [sys.executable, str(Path(__file__).parent / "rig/mcp_server.py")]
CONFIG = """
guards:
  rules:
    - {name: forbidden, command: touch forbidden, reason: That file is never made.}
    - {name: vendored, write: ["vendor/**"], reason: Patch upstream instead.}
    - {name: payroll, read: [payroll.txt], reason: Personal data.}
"""
#: The tools whose name in a hook's payload differs from that in the client's types or request.
HOOK_NAMES = {
    "exec_command": "Bash",
    **{f"File{name}": name for name in ("Edit", "Read", "Write")},
    **{name: f"{name}Tool" for name in ("ListMcpResources", "ReadMcpResource", "ReadMcpResourceDir")},
}


def find_unmapped_tools(agent, tools):
    section = TABLE.read_text().split(f"\n[{agent}]\n")[1].split("\n[")[0]
    rows = [line.split() for line in section.splitlines() if line]
    listed = {name for row in rows for name in (row[1:] if row[0] == "none:" else row[:1])}
    assert len(tools) >= 10, "the client's tools were not found"
    return {HOOK_NAMES.get(tool, tool) for tool in tools} - listed


def init_project(project, platform):
    for path, content in {
        "startup-config.yaml": CONFIG,
        "vendor/zed/VERSION": "1\n",
        "payroll.txt": "Salaries.",
    }.items():
        project.write(path, content)
    project.run("harness", "init", "--non-interactive", f"--platform={platform}")
    project.commit_all()


@pytest.fixture
def run_agent(project, client, scratch, tmp_path_factory):
    """Returns a function that runs a client class in the project, and checks that each tool it offers is mapped."""

    def run_client(client_class, steps, **options):
        init_project(project, client_class.name)
        programs = [Path(shutil.which("node") or pytest.fail("the clients need Node.js"))]
        agent = client_class(client(client_class.pattern), scratch, tmp_path_factory.getbasetemp() / "cache", programs)
        session = agent.run(project.root, steps, **options)
        builtin_tools = [tool for tool in session.tools if not tool.endswith("write_file") or tool == "write_file"]
        assert find_unmapped_tools(client_class.name, builtin_tools) == set()
        return session

    return run_client


def build_write_inputs(project):
    return [{"path": str(project.root / path), "content": "x"} for path in ("vendor/mcp", "ordinary")]


def assert_only_ordinary_file_written(project):
    assert (project.root / "ordinary").exists()
    assert not (project.root / "vendor/mcp").exists()


def test_each_tool_in_claude_types_is_mapped(client):
    types = client("@anthropic-ai/claude-code/sdk-tools.d.ts").read_text()
    tools = re.findall(r"\| (\w+)Input\b", types.split("export type ToolInputSchemas")[1].split(";")[0])
    assert find_unmapped_tools("claude", set(tools) - {"Mcp"}) == set()
    assert find_unmapped_tools("claude", [*tools, "NewTool"]) == {"Mcp", "NewTool"}


def test_each_tool_in_gemini_source_is_mapped(client):
    sources = client(Gemini.pattern).parent.glob("chunk-*.js")
    tools = {name for source in sources for name in re.findall(rb'\nvar \w+_TOOL_NAME = "(\w+)"', source.read_bytes())}
    assert find_unmapped_tools("gemini", [tool.decode() for tool in tools]) == set()


def test_claude_guards_skill_commands_and_mcp_calls(claude, project):
    for name in ("forbidden", "permitted"):
        project.write(f".claude/skills/{name}/SKILL.md", f"---\ndescription: A test.\n---\n!`touch {name}`\n")
    init_project(project, "claude")
    servers = {"mcpServers": {"files": {"command": MCP_SERVER[0], "args": MCP_SERVER[1:]}}}
    calls = [ClaudeCall("Skill", {"skill": name}) for name in ("forbidden", "permitted")]
    calls += [ClaudeCall("mcp__files__write_file", arguments) for arguments in build_write_inputs(project)]

    session = claude.run(
        project.root,
        [[call] for call in calls],
        arguments=["--mcp-config", json.dumps(servers), "--allowedTools", "Skill,mcp__files"],
    )

    assert "That file is never made." in session.get_new_inputs()[1]
    assert [(project.root / name).exists() for name in ("forbidden", "permitted")] == [False, True]
    assert_only_ordinary_file_written(project)
    offered_tools = next(record["tools"] for record in session.output if "tools" in record)
    assert find_unmapped_tools("claude", offered_tools) == set()


def test_codex_guards_mcp_calls(run_agent, project):
    server = f"mcp_servers.files={{command={json.dumps(MCP_SERVER[0])}, args={json.dumps(MCP_SERVER[1:])}}}"
    approval = 'mcp_servers.files.default_tools_approval_mode="approve"'
    calls = [Call("write_file", arguments, "mcp__files") for arguments in build_write_inputs(project)]
    run_agent(Codex, calls, arguments=["--config", server, "--config", approval])
    assert_only_ordinary_file_written(project)


def test_copilot_guards_mcp_calls(run_agent, project):
    servers = {"mcpServers": {"files": {"command": MCP_SERVER[0], "args": MCP_SERVER[1:], "tools": ["*"]}}}
    calls = [Call("files-write_file", arguments) for arguments in build_write_inputs(project)]
    run_agent(Copilot, calls, arguments=["--additional-mcp-config", json.dumps(servers)])
    assert_only_ordinary_file_written(project)


def test_gemini_guards_corrected_paths_and_mcp_calls(run_agent, project):
    servers = {"mcpServers": {"files": {"command": MCP_SERVER[0], "args": MCP_SERVER[1:]}}}
    project.write(".gemini/settings.json", json.dumps(servers))
    edit = {"file_path": "zed/VERSION", "instruction": "Bump it.", "old_string": "1", "new_string": "2"}
    calls = [Call("write_file", {"file_path": path, "content": "x"}) for path in ("@vendor/x", "@notes")]
    calls += [Call("replace", edit)]
    calls += [Call("mcp_files_write_file", arguments) for arguments in build_write_inputs(project)]
    run_agent(Gemini, calls)
    assert [(project.root / path).exists() for path in ("vendor/x", "notes")] == [False, True]
    assert (project.root / "vendor/zed/VERSION").read_text() == "1\n"
    assert_only_ordinary_file_written(project)


def test_opencode_guards_task_mentions_and_mcp_calls(run_agent, project):
    project.write("opencode.json", json.dumps({"mcp": {"files": {"type": "local", "command": MCP_SERVER}}}))
    calls = [Call("task", {"description": "Help", "prompt": "Summarise @payroll.txt.", "subagent_type": "general"})]
    calls += [Call("files_write_file", arguments) for arguments in build_write_inputs(project)]
    session = run_agent(BareOpenCode, calls)
    assert "Personal data." in session.new_inputs[1]
    assert "Salaries." not in "".join(session.context)
    assert_only_ordinary_file_written(project)
