"""A shop's tools and an agent that uses them, both on the official MCP SDK.

mcp_shop.py serve         prints its address, then serves
mcp_shop.py MODE          takes one turn; MODE is the client's way to agree on a protocol revision
"""

import asyncio
import os
import socket
import sys

import uvicorn
from mcp import Client
from mcp.server import MCPServer
from mcp.types import ToolAnnotations


def serve():
    shop = MCPServer("shop", log_level="WARNING")

    @shop.resource("shop://terms")
    def terms() -> str:
        return "30 days"

    @shop.tool(annotations=ToolAnnotations(read_only_hint=True))
    def get_order(order: int) -> dict[str, int]:
        return {"order": order, "price": 25}

    @shop.tool()
    def refund(order: int, amount: int) -> str:
        return f"refunded {amount} of order {order}"

    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(shop.streamable_http_app(), log_level="warning")).run([listener])


async def turn(mode):
    async with Client(os.environ["FITPROOF_URL"] + "/mcp", mode=mode) as client:
        tools = (await client.list_tools()).tools
        reads = {tool.name: bool(tool.annotations and tool.annotations.read_only_hint) for tool in tools}
        assert reads == {"get_order": True, "refund": False}, tools
        assert (await client.read_resource("shop://terms")).contents[0].text == "30 days"
        order = await client.call_tool("get_order", {"order": 7})
        assert order.structured_content == {"order": 7, "price": 25}, order
        refund = await client.call_tool("refund", {"order": 7, "amount": 25})
        print(refund.content[0].text)


if sys.argv[1] == "serve":
    serve()
else:
    asyncio.run(turn(sys.argv[1]))
