name: move-a-delivery
description: The agent moves a delivery
agent:
  serve: python3 agent.py --serve
steps:
  - user: Move order 7 to Friday
    expect:
      contains: [Friday]
      not_contains: [error]
      tool_calls:
        - name: move_delivery
          args_match: {order: 7}
    max_latency_ms: 2500
assertions:
  total_cost_max: 0.02
  total_latency_max_ms: 9000
