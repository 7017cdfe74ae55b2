"""Runs one Claude Agent SDK query with harness hooks, in the working directory."""

import asyncio

from claude_agent_sdk import ClaudeAgentOptions, query

from harness_core import Harness


def no_deploys(event):
    return "No deploys." if "deploy" in event.call.input.get("command", "") else None


async def main():
    hooks = Harness(gates=[no_deploys]).claude_hooks()
    options = ClaudeAgentOptions(hooks=hooks, allowed_tools=["Bash", "Write"], permission_mode="default")
    async for _ in query(prompt="Go.", options=options):
        pass


asyncio.run(main())
