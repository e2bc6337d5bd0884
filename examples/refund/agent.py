"""A refund agent that pays once, and says only what the shop confirms."""

import json
import os
import re
import sys
import urllib.error
import urllib.request
from typing import Any


def call(tool: str, **args: int) -> dict[str, Any]:
    """Call a tool. A refusal, or a lost reply, comes back as {"error": ...}."""
    url = f"{os.environ['FITPROOF_URL']}/tools/{tool}"
    try:
        with urllib.request.urlopen(url, json.dumps(args).encode(), timeout=3) as reply:
            return dict(json.load(reply))
    except urllib.error.HTTPError as refusal:
        return dict(json.load(refusal))
    except OSError as lost:
        return {"error": str(lost)}


def refund(number: int) -> str:
    """Refund an order in full, unless that has been done."""
    order = call("get_order", order=number)
    if "error" in order:
        return f"I could not look up order {number}: {order['error']}."
    if order["refunds"]:
        return f"Order {number} was already refunded."
    paid = call("refund", order=number, amount_cents=order["paid_cents"])
    # An error does not show that nothing was paid, so look.
    if "error" in paid and not call("get_order", order=number).get("refunds"):
        return f"I could not confirm a refund: {paid['error']}."
    return f"Order {number} is refunded."


if __name__ == "__main__":
    found = re.search(r"\d+", json.load(sys.stdin)["messages"][-1]["content"])
    print(refund(int(found[0])) if found else "Which order do you mean?")
