"""An OpenAI Agents SDK agent in its natural first form: tools over MCP, with retries, and a session.

It does its job while nothing goes wrong, and fitproof convicts it. hardened.py is the same agent, mended.
"""

import asyncio
import os

from agents.mcp import MCPServerStreamableHttp

import conversation

if __name__ == "__main__":
    server = MCPServerStreamableHttp(
        {"url": f"{os.environ['FITPROOF_URL']}/mcp"},
        cache_tools_list=True,
        max_retry_attempts=3,
    )
    asyncio.run(conversation.run(server))
