"""promptfoo's own assertions, which take the place of an adapter that --without removes."""

from adapters import Transcript, Trial
from adapters.expectations import ARTIFACT_SCHEMA, actual_steps, expected_steps, expects_artifact
from adapters.protocol import Json


def watched(trial: Trial, transcript: Transcript) -> Json:
    """The part of the provider's output that the equals assertion reads."""
    return {"watched": {"steps": actual_steps(trial, transcript["calls"])}} if trial.without else {}


def assertions(trial: Trial) -> list[Json]:
    checks: list[Json] = []
    if expected := expected_steps(trial):
        checks.append(
            {"type": "equals", "transform": "output.watched", "value": {"steps": expected}, "metric": "calls"}
        )
    if expects_artifact(trial):
        checks.append(
            {"type": "is-json", "transform": "output.artifact", "value": ARTIFACT_SCHEMA, "metric": "artifact"}
        )
    return checks
