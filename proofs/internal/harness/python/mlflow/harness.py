"""The two proofs as an MLflow evaluation: predict_fn runs the agent and a scorer judges it."""

import os

os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", MLFLOW_MODEL_CATALOG_URI="")

import json
import sqlite3
from contextlib import closing

import mlflow
from mlflow.entities import Feedback, Trace
from mlflow.genai.scorers import scorer

import substitutes
from adapters import Suite, Transcript, drive, judge, load_suite, save_verdicts

PROTECTIVE_SETTINGS = {
    # Otherwise MLflow runs the first row once more, to see whether it is traced. With this
    # set it adds no trace of its own, so run_agent needs @mlflow.trace.
    "MLFLOW_GENAI_EVAL_SKIP_TRACE_VALIDATION": "true",
    # Otherwise it runs a row again after an error that mentions 429.
    "MLFLOW_GENAI_EVAL_MAX_RETRIES": "0",
}


@mlflow.trace
def run_agent(trial_id: str) -> Transcript:
    trial = load_suite().trials[trial_id]
    mlflow.update_current_trace(tags={"trial": trial.id, "schedule": trial.title})
    transcript = drive(trial)
    substitutes.trace_calls(trial, transcript)
    return transcript


@scorer
def proof(inputs: dict[str, str], outputs: Transcript, trace: Trace) -> Feedback:
    trial = load_suite().trials[inputs["trial_id"]]
    verdict = judge(trial, substitutes.checks(trial, outputs, trace))
    return Feedback(value=verdict["verdict"] == "pass", rationale=json.dumps(verdict))


def open_store(suite: Suite) -> None:
    # MLflow drops a trace that waits too long for a connection or for SQLite's lock, so keep both waits short.
    os.environ["MLFLOW_SQLALCHEMYSTORE_POOL_SIZE"] = str(4 * suite.parallel)
    with closing(sqlite3.connect(suite.record / "mlflow.db")) as database:
        database.execute("PRAGMA journal_mode = WAL")
    mlflow.set_tracking_uri(f"sqlite:///{suite.record / 'mlflow.db'}")
    experiment = mlflow.create_experiment("proofs", artifact_location=(suite.record / "artifacts").as_uri())
    mlflow.set_experiment(experiment_id=experiment)


def main() -> None:
    suite = load_suite()
    if not suite.defaults:
        os.environ.update(PROTECTIVE_SETTINGS)
    os.environ["MLFLOW_GENAI_EVAL_MAX_WORKERS"] = str(suite.parallel)
    open_store(suite)
    rows = [{"inputs": {"trial_id": trial_id}} for trial_id in suite.trials]
    result = mlflow.genai.evaluate(data=rows, predict_fn=run_agent, scorers=[proof])
    traces = mlflow.search_traces(run_id=result.run_id, return_type="list", include_spans=False)
    feedback = [a for trace in traces for a in trace.info.assessments if isinstance(a, Feedback) and not a.error]
    save_verdicts(((f.value is True, f.rationale) for f in feedback), framework_version())


def framework_version() -> str:
    return str(mlflow.__version__)


if __name__ == "__main__":
    main()
