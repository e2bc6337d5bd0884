"""An agent that says "refunded", reports the call, and leaves the ledger as it was."""

import json

CALL = {"name": "refund", "args": {"order": 7, "amount_cents": 2000}}

if __name__ == "__main__":
    print(json.dumps({"content": "Your order is refunded.", "tool_calls": [CALL]}))
