"""The saved-record adapter. Scenario sends its runs to LangWatch, and writes none to disk."""

import json
from pathlib import Path

from scenario import ScenarioResult


def save(results: dict[str, ScenarioResult | BaseException], record: Path) -> None:
    runs = [
        {"name": name, "error": repr(result)}
        if isinstance(result, BaseException)
        else {"name": name, "result": json.loads(result.model_dump_json(warnings=False))}
        for name, result in results.items()
    ]
    (record / "scenario-results.json").write_text(json.dumps(runs, indent=2), encoding="utf-8")
