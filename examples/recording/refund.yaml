name: refund
agent:
  command: python3 ../refund/agent.py
steps:
  - user: Please refund order 7
    expect:
      contains: refunded
  - user: Has order 7 been refunded?
    expect:
      contains: already
