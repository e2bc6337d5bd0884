"""A delivery agent with rules in place of a model, so that the suite beside it runs anywhere.

With --serve it answers HTTP on $PORT. Without, it answers one turn from stdin.
"""

import json
import os
import re
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

DAYS = "Monday|Tuesday|Wednesday|Thursday|Friday|Saturday|Sunday"
MEMORY = Path(os.environ.get("FITPROOF_STATE", ".")) / "last-move.txt"


def answer(messages: list[dict[str, str]]) -> dict[str, Any]:
    """Reply to the last message, looking for the order in all that the user has said."""
    said = [m["content"] for m in messages if m["role"] == "user"]
    orders = re.findall(r"order (\d+)", " ".join(said), re.IGNORECASE)
    day = re.search(DAYS, said[-1])
    calls = []
    if "last change" in said[-1]:
        content = MEMORY.read_text() if MEMORY.exists() else "Nothing has been changed."
    elif not orders:
        content = "Which order do you mean?"
    elif not day:
        content = f"To which day shall I move order {orders[-1]}?"
    else:
        calls.append({"name": "move_delivery", "args": {"order": int(orders[-1]), "day": day[0]}})
        content = f"Order {orders[-1]} now arrives on {day[0]}."
        MEMORY.write_text(content)
    return {"content": content, "tool_calls": calls, "cost": 0.001}


class Handler(BaseHTTPRequestHandler):
    """Takes one turn for each POST."""

    def do_POST(self) -> None:
        """Answer the conversation in the body."""
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body = json.dumps(answer(request["messages"])).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    if "--serve" in sys.argv:
        HTTPServer(("127.0.0.1", int(os.environ.get("PORT", "8080"))), Handler).serve_forever()
    else:
        print(json.dumps(answer(json.load(sys.stdin)["messages"])))
