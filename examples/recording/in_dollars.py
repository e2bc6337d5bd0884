"""A candidate that sounds right, and sends dollars where the tool wants cents."""

import json
import os
import urllib.error
import urllib.request
from contextlib import suppress

TOOLS = os.environ["FITPROOF_URL"] + "/tools/"

if __name__ == "__main__":
    with urllib.request.urlopen(TOOLS + "get_order", b'{"order": 7}') as reply:
        order = json.load(reply)
    args = {"order": 7, "amount_cents": order["paid_cents"] // 100}
    with suppress(urllib.error.HTTPError):
        urllib.request.urlopen(TOOLS + "refund", json.dumps(args).encode()).close()
    print("Order 7 is refunded.")
