"""The saved-record adapter. Pydantic Evals prints its report or sends it to Logfire, and writes none to disk."""

from pathlib import Path
from typing import Any

from pydantic_evals.reporting import EvaluationReport, EvaluationReportAdapter


def save(report: EvaluationReport[Any, Any, Any], record: Path) -> None:
    (record / "report.json").write_bytes(EvaluationReportAdapter.dump_json(report, indent=2))
