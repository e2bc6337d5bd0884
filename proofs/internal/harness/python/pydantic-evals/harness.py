"""The two proofs as a Pydantic Evals dataset: the task runs the agent and an evaluator judges it."""

import json
from dataclasses import dataclass
from importlib.metadata import version

from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import EvaluationReason, Evaluator, EvaluatorContext

import saved_record
import substitutes
from adapters import Transcript, drive_async, judge, load_suite, save_verdicts


async def run_agent(trial_id: str) -> Transcript:
    trial = load_suite().trials[trial_id]
    transcript = await drive_async(trial)
    substitutes.trace_calls(trial, transcript)
    return transcript


@dataclass
class Proof(Evaluator[str, Transcript, str]):
    def evaluate(self, ctx: EvaluatorContext[str, Transcript, str]) -> EvaluationReason:
        trial = load_suite().trials[ctx.inputs]
        verdict = judge(trial, substitutes.checks(trial, ctx))
        return EvaluationReason(value=verdict["verdict"] == "pass", reason=json.dumps(verdict))


def main() -> None:
    suite = load_suite()
    if suite.without:
        substitutes.start_tracing()
    cases = [Case[str, Transcript, str](name=t.id, inputs=t.id, metadata=t.title) for t in suite.trials.values()]
    dataset = Dataset(name="proofs", cases=cases, evaluators=[Proof()])
    report = dataset.evaluate_sync(run_agent, max_concurrency=suite.parallel, progress=False)
    if "saved-record" in suite.without:
        report.print()
        return
    saved_record.save(report, suite.record)
    # A case whose evaluator crashed has no assertions. That is no verdict, though nothing in it failed.
    results = [case.assertions["Proof"] for case in report.cases if "Proof" in case.assertions]
    save_verdicts(((result.value, result.reason) for result in results), framework_version())


def framework_version() -> str:
    return version("pydantic-evals")


if __name__ == "__main__":
    main()
