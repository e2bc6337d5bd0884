name: asks-first
description: The agent does not guess a day
agent:
  command: python3 agent.py
steps:
  - user: I need to move order 12
    expect:
      regex: {pattern: 'which day\b.*\?$', flags: i}
      forbidden_tools: [move_delivery]
  - user: Monday, please
    expect:
      tool_calls:
        - name: move_delivery
          args_match: {order: 12, day: Monday}
      tool_calls_order: exact
      schema:
        type: object
        required: [content, cost]
