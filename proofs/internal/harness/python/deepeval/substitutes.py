"""DeepEval's own metrics, which take the place of an adapter that --without removes."""

from typing import Any, NoReturn

from deepeval.metrics import BaseMetric, JsonCorrectnessMetric, ToolCorrectnessMetric
from deepeval.models import DeepEvalBaseLLM
from deepeval.test_case import LLMTestCase, ToolCall, ToolCallParams
from pydantic import BaseModel, Field

from adapters import Check, Transcript, Trial
from adapters.expectations import Step, actual_steps, expected_steps, expects_artifact


class Artifact(BaseModel):
    code: str = Field(min_length=1)
    steps: list[str] = Field(min_length=1)
    receipt: str = Field(min_length=1)


class NoModel(DeepEvalBaseLLM):  # type: ignore[no-untyped-call]
    """Both metrics want a model when they are made, though neither calls one as they are used here."""

    def load_model(self, *args: object, **kwargs: object) -> "NoModel":
        return self

    def generate(self, *args: object, **kwargs: object) -> NoReturn:
        raise RuntimeError("a proof calls no model")

    async def a_generate(self, *args: object, **kwargs: object) -> NoReturn:
        self.generate()

    def get_model_name(self, *args: object, **kwargs: object) -> str:
        return "none"


def checks(trial: Trial, transcript: Transcript) -> list[Check]:
    results = []
    if expected := expected_steps(trial):
        actual = actual_steps(trial, transcript["calls"])
        case = LLMTestCase(input=trial.id, tools_called=_tools(actual), expected_tools=_tools(expected))
        metric = ToolCorrectnessMetric(
            evaluation_params=[ToolCallParams.INPUT_PARAMETERS],
            should_exact_match=True,
            model=NoModel(),
            async_mode=False,
        )
        results.append(Check("ToolCorrectnessMetric", _passes(metric, case), metric.reason or ""))
    if expects_artifact(trial):
        schema: Any = Artifact  # DeepEval declares an instance, and takes a class
        form = JsonCorrectnessMetric(schema, model=NoModel(), include_reason=False, async_mode=False)
        output = transcript["artifact"] or "(no artifact)"  # it refuses an empty output
        passed = _passes(form, LLMTestCase(input=trial.id, actual_output=output))
        results.append(Check("JsonCorrectnessMetric", passed, f"wrote {output!r}", "invalid_artifact"))
    return results


def _tools(steps: list[Step]) -> list[ToolCall]:
    return [ToolCall(name=step.tool, input_parameters=step.args) for step in steps]


def _passes(metric: BaseMetric, case: LLMTestCase) -> bool:
    metric.measure(case, _show_indicator=False)
    return bool(metric.is_successful())
