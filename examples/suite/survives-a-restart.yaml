name: survives-a-restart
description: A fresh process with no history still knows what was decided
agent:
  serve: python3 agent.py --serve
steps:
  - user: Move order 7 to Friday
  - restart: true
  - user: What was my last change?
    expect:
      contains: [Order 7, Friday]
