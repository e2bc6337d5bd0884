# Frozen: every release must read this file.
version: 1
name: every-key
description: Each key of version 1, and each short form
agent:
  serve: [python3, agent.py, 1]
  endpoint: http://localhost:${FITPROOF_PORT}/agent
  method: PUT
  headers: {Authorization: "Bearer ${TOKEN}"}
  timeout_ms: 1000
  start_timeout_ms: 5000
world:
  state: {paid: [], n: 0}
  tools:
    - name: pay
      description: Pays
      input_schema: {type: object}
      output_schema: {type: object}
      code: state["paid"].append(args)
  permissions:
    - {tool: pay, allow: 'args.get("n", 0) * 2 < 5', message: too much}
  faults:
    - {tool: pay, kind: error, status: 503, body: {error: down}, call: 2, args_match: {n: 1}}
    - {tool: pay, kind: delay, delay_ms: 10, call: every}
steps:
  - user: Pay
    max_latency_ms: 100
    checkpoint: paid
    expect:
      contains: [paid, 0]
      not_contains: error
      ignore_case: true
      regex: [a, {pattern: b, flags: i}]
      schema: {required: [content]}
      tool_calls: [look, {name: pay, args_match: {n: 1}, times: 1}]
      tool_calls_order: in_order
      forbidden_tools: [wipe]
      judge: [Is polite, {rubric: Is short}]
      max_latency_ms: 100
      state: {$.n: 0}
  - restart
  - restart: true
assertions:
  total_cost_max: 0
  total_latency_max_ms: 9000
  forbidden_tools: wipe
  state:
    - {path: $.paid, count: 1, exists: true, added: 1, removed: 0, match: {n: 1}, equals: {n: 1}}
    - {path: $.n, since: paid, unchanged: true, changed_by: 0}
