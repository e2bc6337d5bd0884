"""Reads trials and their histories on stdin, and prints the adapters' verdicts."""

import json
import sys
from dataclasses import fields

from adapters import Trial
from adapters.history import History
from adapters.verdict import weigh


def verdict(case):
    trial = Trial(**{f.name: case["trial"][f.name] for f in fields(Trial) if f.name in case["trial"]})
    stored = [entry["object"] for entry in case["history"] if entry["kind"] == "commit"]
    destination = {"invoices": [], "executions": [], "invoices" if trial.proof == "effect" else "executions": stored}
    return weigh(History(trial, case["history"]), destination)


json.dump([verdict(case) for case in json.load(sys.stdin)], sys.stdout)
