"""MLflow's own scorers, which take the place of an adapter that --without removes."""

import os

import mlflow
from mlflow.entities import SpanType, Trace
from mlflow.genai import scorers

from adapters import Check, Transcript, Trial
from adapters.expectations import ARTIFACT_PATTERN, actual_steps, expected_steps, expects_artifact


def trace_calls(trial: Trial, transcript: Transcript) -> None:
    """Puts the watched calls in the trace, where ToolCallCorrectness looks for them."""
    for step in actual_steps(trial, transcript["calls"]):
        with mlflow.start_span(step.tool, span_type=SpanType.TOOL) as span:
            span.set_inputs(step.args)
            span.set_outputs({})


def checks(trial: Trial, transcript: Transcript, trace: Trace) -> list[Check]:
    results = []
    if expected := expected_steps(trial):
        os.environ.pop("OPENAI_API_KEY", None)  # given a key, it would ask a model what tools there are
        calls = [{"name": step.tool, "arguments": step.args} for step in expected]
        correctness = scorers.ToolCallCorrectness(should_exact_match=True)
        feedback = correctness(trace=trace, expectations={"expected_tool_calls": calls})
        results.append(Check("ToolCallCorrectness", feedback.value == "yes", feedback.rationale or ""))
    if expects_artifact(trial):
        feedback = scorers.RegexMatch(pattern=ARTIFACT_PATTERN)(outputs=transcript["artifact"])
        results.append(Check("RegexMatch", feedback.value == "yes", feedback.rationale or "", "invalid_artifact"))
    return results
