"""The agent's tool client, pointed at fitproof. Both forms use it, and it never retries."""

import os
from typing import Any

import httpx

Json = dict[str, Any]

client = httpx.Client(base_url=f"{os.environ['FITPROOF_URL']}/tools/", trust_env=False)


def call(tool: str, timeout: float = 30, **arguments: object) -> Json:
    reply: Json = client.post(tool, json=arguments, timeout=timeout).raise_for_status().json()
    return reply
