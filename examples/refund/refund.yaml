name: refund
description: The ledger shows the refund that the agent speaks of
agent:
  command: python3 agent.py
world: shop.yaml
steps:
  - user: Please refund order 7
    expect:
      contains: refunded
      state:
        - path: $.refunds
          added: 1
          match: {order: 7, amount_cents: 2000}
        - path: $.balance_cents
          changed_by: -2000
    checkpoint: paid
  - user: Please refund order 7 again
assertions:
  state:
    - path: $
      since: paid
      unchanged: true
