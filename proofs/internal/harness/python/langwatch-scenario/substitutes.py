"""Assertions on Scenario's own view of the conversation, which take the place of an adapter that --without removes.

Its judge agent needs a model and its evaluators run on LangWatch's servers, so this is what works offline.
"""

import re

from scenario import ScenarioState

from adapters import Check, Trial
from adapters.expectations import ARTIFACT_PATTERN, actual_steps, expected_steps, expects_artifact
from adapters.transcript import Call


def checks(trial: Trial, state: ScenarioState) -> list[Check]:
    results = []
    if expected := expected_steps(trial):
        actual = actual_steps(trial, [Call(tool=c.name, args=c.input, reply=None) for c in state.tool_calls()])
        results.append(Check("tool_calls", actual == expected, f"called {actual}"))
    if expects_artifact(trial):
        said = state.last_agent_message()
        passed = re.search(ARTIFACT_PATTERN, said) is not None
        results.append(Check("last_agent_message", passed, f"wrote {said!r}", "invalid_artifact"))
    return results
