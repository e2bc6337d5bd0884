description: fitproof's two proofs
prompts:
  - "{{trial}}"
providers:
  - id: file://harness.py:run_agent
    label: agent
    config:
      timeout: 86400000 # each trial has limits of its own
tests: file://harness.py:cases
defaultTest:
  assert:
    - type: python
      value: file://harness.py:proof
      metric: proof
