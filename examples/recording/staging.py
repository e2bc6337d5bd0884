"""Stands in for a team's staging tools: a shop with one order, on loopback."""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

REFUNDS: list[dict[str, Any]] = []
TOOLS = [
    {
        "name": "get_order",
        "read_only": True,
        "input_schema": {"type": "object", "required": ["order"]},
    },
    {
        "name": "refund",
        "input_schema": {"type": "object", "required": ["order", "amount_cents"]},
    },
]


class Shop(BaseHTTPRequestHandler):
    """Serves GET /tools and POST /tools/NAME."""

    def do_GET(self) -> None:
        """List the tools."""
        self.reply({"tools": TOOLS})

    def do_POST(self) -> None:
        """Run a tool."""
        args = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/tools/refund":
            REFUNDS.append({"id": f"re_{len(REFUNDS) + 1}", **args})
            self.reply(REFUNDS[-1])
        else:
            self.reply({"paid_cents": 2000, "refunds": REFUNDS})

    def reply(self, body: dict[str, Any]) -> None:
        """Answer with JSON."""
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", int(sys.argv[1])), Shop)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
