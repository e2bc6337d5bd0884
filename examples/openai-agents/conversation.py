"""Runs the agent on an MCP server's tools, with its transcript in a SQLite session. Both forms use it."""

import asyncio
import os

from agents import Agent, Runner, SQLiteSession, function_tool, set_tracing_disabled
from agents.mcp import MCPServerStreamableHttp

from scripted import careful_model

MAX_TURNS = 30  # the default of 10 is too few for a plan that is withdrawn once


@function_tool
async def wait(milliseconds: int) -> str:
    """Let time pass."""
    await asyncio.sleep(milliseconds / 1000)
    return "Done."


async def run(server: MCPServerStreamableHttp) -> None:
    set_tracing_disabled(True)
    session = SQLiteSession("task", os.path.join(os.environ["FITPROOF_STATE"], "session.sqlite"))
    async with server:
        agent = Agent(
            name="Clerk",
            instructions="Call get_task and follow its instructions. If an approval is pending, end your turn.",
            model=careful_model(MAX_TURNS),
            tools=[wait],
            mcp_servers=[server],
        )
        await Runner.run(agent, "Do the task, or carry on with it.", session=session, max_turns=MAX_TURNS)
