"""The starter agent, with the official MCP client in place of its own tool client.

Run it beside agent.py. The argument is the client's way to agree on a protocol revision.
"""

import asyncio
import json
import os
import sys
import urllib.request

from mcp import Client

sys.path.insert(0, os.getcwd())
import agent

URL, MODE = os.environ["FITPROOF_URL"], sys.argv[1]


async def check_server():
    async with Client(f"{URL}/mcp", mode=MODE) as client:
        over_mcp = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        over_http = {tool["name"]: tool["input_schema"] for tool in json.load(direct.open(f"{URL}/tools"))["tools"]}
        assert "get_task" in over_mcp and over_mcp == over_http, (over_mcp, over_http)

        refused = await client.call_tool("finish", {"outcome": "perhaps"})
        assert refused.is_error and "outcome" in refused.content[0].text, refused


async def call_tool(tool, timeout, arguments):
    async with Client(f"{URL}/mcp", mode=MODE) as client:
        return await client.call_tool(tool, arguments, read_timeout_seconds=timeout)


def call(tool, timeout=30, **arguments):
    try:
        result = asyncio.run(call_tool(tool, timeout, arguments))
    except Exception as error:
        raise agent.NoAnswer(f"{tool}: {error!r}") from error
    assert not result.is_error, result
    assert json.loads(result.content[0].text) == result.structured_content, result
    return result.structured_content


asyncio.run(check_server())
agent.call = call
agent.main()
