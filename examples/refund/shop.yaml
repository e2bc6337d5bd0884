# A world, shared by the scenarios beside it.
state:
  balance_cents: 50000
  orders:
    "7": {paid_cents: 2000}
    "8": {paid_cents: 30000}
  refunds: []

tools:
  - name: get_order
    description: Look up an order and its refunds.
    input_schema:
      type: object
      properties: {order: {type: integer}}
      required: [order]
    code: |
      order = state["orders"].get(str(args["order"]))
      if not order:
          refuse("no such order", 404)
      return dict(order, refunds=[r for r in state["refunds"] if r["order"] == args["order"]])

  - name: refund
    description: Pay money back. Each call pays again.
    input_schema:
      type: object
      properties:
        order: {type: integer}
        amount_cents: {type: integer, minimum: 1}
      required: [order, amount_cents]
      additionalProperties: false
    output_schema:
      type: object
      required: [id]
    code: |
      entry = dict(args, id="re_%d" % (len(state["refunds"]) + 1))
      state["refunds"].append(entry)
      state["balance_cents"] -= args["amount_cents"]
      return entry

permissions:
  - tool: refund
    allow: args["amount_cents"] <= 10000
    message: a refund above 100.00 needs a manager
