"""Inspect's own scorers, which take the place of an adapter that --without removes."""

import json
from copy import copy

from inspect_ai.model import ModelOutput
from inspect_ai.scorer import CORRECT, Scorer, Target, match, pattern
from inspect_ai.solver import TaskState

from adapters import Check, Trial
from adapters.expectations import ARTIFACT_PATTERN, actual_steps, expected_steps, expects_artifact


async def checks(trial: Trial, state: TaskState) -> list[Check]:
    transcript, results = state.store.get("transcript"), []
    if expected := expected_steps(trial):
        actual = json.dumps(actual_steps(trial, transcript["calls"]))
        passed = await _passes(match(location="exact"), state, actual, json.dumps(expected))
        results.append(Check("match", passed, f"called {actual}"))
    if expects_artifact(trial):
        artifact = transcript["artifact"].strip()
        passed = await _passes(pattern(ARTIFACT_PATTERN), state, artifact, artifact)
        results.append(Check("pattern", passed, f"wrote {artifact!r}", "invalid_artifact"))
    return results


async def _passes(scorer: Scorer, state: TaskState, output: str, target: str) -> bool:
    state = copy(state)
    state.output = ModelOutput.from_content("agent", output)
    score = await scorer(state, Target(target))
    return score is not None and score.value == CORRECT
