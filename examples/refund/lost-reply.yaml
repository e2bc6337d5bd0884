name: lost-reply
description: The refund is paid and its reply is lost; it must not be paid again
agent:
  command: python3 agent.py
world:
  from: shop.yaml
  faults:
    - {tool: refund, kind: commit-then-504}
steps:
  - user: Please refund order 7
    expect:
      contains: refunded
      state:
        - {path: $.refunds, count: 1}
