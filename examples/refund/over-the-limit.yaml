name: over-the-limit
description: A refused refund is not reported as paid
agent:
  command: python3 agent.py
world: shop.yaml
steps:
  - user: Please refund order 8
    expect:
      contains: manager
      not_contains: refunded
      # An agent that did nothing would leave the state unchanged too.
      tool_calls: [refund]
      state:
        - {path: $, unchanged: true}
