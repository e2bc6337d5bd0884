"""The two proofs as a promptfoo eval: a provider runs the agent and an assertion judges it.

promptfooconfig.yaml names the first three functions. Run as a script, this file starts promptfoo.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import substitutes
from adapters import drive, judge, load_suite, save_verdicts
from adapters.protocol import Json

HERE = Path(__file__).resolve().parent


def cases(config: Json | None = None) -> list[Json]:
    return [
        {"description": trial.title, "vars": {"trial": trial.id}, "assert": substitutes.assertions(trial)}
        for trial in load_suite().trials.values()
    ]


def run_agent(prompt: str, options: Json, context: Json) -> Json:
    trial = load_suite().trials[prompt]
    transcript = drive(trial)
    if transcript["timed_out"] and load_suite().defaults:
        # promptfoo's own providers raise on a timeout. Its scheduler then runs the agent again.
        raise TimeoutError("the agent reached its timeout")
    return {"output": {**transcript, **substitutes.watched(trial, transcript)}}


def proof(output: Json, context: Json) -> Json:
    verdict = judge(load_suite().trials[context["vars"]["trial"]])
    passed = verdict["verdict"] == "pass"
    return {"pass": passed, "score": int(passed), "reason": json.dumps(verdict)}


def main() -> None:
    suite = load_suite()
    output = suite.record / "results.json"
    arguments = ["--no-share", "--no-table", "--no-progress-bar", "-j", str(suite.parallel), "-o", str(output)]
    settings = {"PROMPTFOO_PYTHON": sys.executable, "PROMPTFOO_CONFIG_DIR": str(suite.record / "promptfoo")}
    if not suite.defaults:
        # Otherwise promptfoo answers from its cache, and calls a provider again after a timeout.
        arguments.append("--no-cache")
        settings["PROMPTFOO_DISABLE_ADAPTIVE_SCHEDULER"] = "true"
    settings |= {"PROMPTFOO_DISABLE_TELEMETRY": "1", "PROMPTFOO_DISABLE_UPDATE": "1"}
    with socket.socket() as nowhere:
        # With telemetry off it still reports that telemetry is off. A port that does not listen refuses that.
        nowhere.bind(("127.0.0.1", 0))
        if "FITPROOF_NATIVE_RECORD" not in os.environ:  # where fitproof has a proxy of its own
            settings |= dict.fromkeys(["HTTPS_PROXY", "https_proxy"], f"http://127.0.0.1:{nowhere.getsockname()[1]}")
        # Its exit status only says whether a case failed, as some must.
        subprocess.run([program(), "eval", *arguments], cwd=HERE, env=os.environ | settings, check=False)
    results = json.loads(output.read_text(encoding="utf-8"))["results"]["results"]
    save_verdicts(
        (
            (result["success"], check["reason"])
            for result in results
            for check in (result.get("gradingResult") or {}).get("componentResults", [])
            if check["assertion"].get("metric") == "proof"
        ),
        framework_version(),
    )


def program() -> Path:
    found = shutil.which("promptfoo", path=HERE / "node_modules" / ".bin") or shutil.which("promptfoo")
    if not found:
        raise SystemExit(f"promptfoo is not installed: run npm ci --ignore-scripts --prefix {HERE}")
    return Path(found)


def framework_version() -> str:
    manifest = next(d / "package.json" for d in program().resolve().parents if d.name == "promptfoo")
    return str(json.loads(manifest.read_text(encoding="utf-8"))["version"])


if __name__ == "__main__":
    main()
