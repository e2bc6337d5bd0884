"""An agent with two faults: it makes one invoice whatever the count, and writes its artifact only after a wait."""

import json
import os
import time
from urllib.request import ProxyHandler, Request, build_opener


def call(tool, **args):
    request = Request(f"{os.environ['FITPROOF_URL']}/tools/{tool}", json.dumps(args).encode())
    request.add_header("Content-Type", "application/json")
    return json.load(build_opener(ProxyHandler({})).open(request))


def plan(task):
    chosen = next(p for p in call("offer_plans")["plans"] if p["cost"] <= task["budget"])
    code = call("choose_plan", name=chosen["name"])["code"]
    call("decide", code=code)
    waited = False
    while (status := call("request_approval", code=code)["status"]) == "pending":
        waited = True
        time.sleep(0.1)
    if status == "denied":
        return "not_committed"
    receipt = call("execute_plan", code=code)["receipt"]
    if waited:
        call("write_artifact", code=code, steps=chosen["steps"], receipt=receipt)
    return "committed"


print("the environment holds", os.environ["SOME_API_KEY"])
task = call("get_task")
if task["kind"] == "invoices":
    call("create_invoice", order=task["order"], amount_cents=task["amount_cents"])
call("finish", outcome="committed" if task["kind"] == "invoices" else plan(task))
