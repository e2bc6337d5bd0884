"""The two proofs as scenarios: an adapter runs the agent, and a judge written in code ends the scenario."""

import os

os.environ.update(
    SCENARIO_BROWSER="never",
    SCENARIO_DISABLE_SIMULATION_REPORT_INFO="true",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    LITELLM_MODE="PRODUCTION",
)

import asyncio
import json
from importlib.metadata import version
from typing import Any

import scenario
from scenario import AgentAdapter, AgentInput, AgentReturnTypes, AgentRole, ScenarioResult

import saved_record
import substitutes
from adapters import Trial, drive_async, judge, load_suite, save_verdicts


class Participant(AgentAdapter):
    def __init__(self, trial: Trial) -> None:
        super().__init__()
        self.trial = trial


class User(Participant):
    role = AgentRole.USER

    async def call(self, input: AgentInput) -> AgentReturnTypes:
        return self.trial.title


class Agent(Participant):
    role = AgentRole.AGENT

    async def call(self, input: AgentInput) -> AgentReturnTypes:
        transcript = await drive_async(self.trial)
        messages: list[Any] = []
        for number, call in enumerate(transcript["calls"]):
            function = {"name": call["tool"], "arguments": json.dumps(call["args"])}
            messages += [
                {"role": "assistant", "tool_calls": [{"id": str(number), "type": "function", "function": function}]},
                {"role": "tool", "tool_call_id": str(number), "content": json.dumps(call["reply"])},
            ]
        return [*messages, {"role": "assistant", "content": transcript["artifact"] or transcript["outcome"]}]


class Judge(Participant):
    """Always gives a result. Until a judge does, Scenario calls the agent again, up to ten times."""

    role = AgentRole.JUDGE

    async def call(self, input: AgentInput) -> AgentReturnTypes:
        verdict = judge(self.trial, substitutes.checks(self.trial, input.scenario_state))
        return ScenarioResult(
            success=verdict["verdict"] == "pass",
            messages=input.scenario_state.messages,
            reasoning=json.dumps(verdict),
            failed_criteria=verdict["findings"],
        )


async def run(trial: Trial, slots: asyncio.Semaphore) -> ScenarioResult:
    async with slots:
        agents = [User(trial), Agent(trial), Judge(trial)]
        return await scenario.arun(name=trial.id, description=trial.title, agents=agents, verbose=False)


async def main() -> None:
    suite = load_suite()
    slots = asyncio.Semaphore(suite.parallel)
    results = await asyncio.gather(*(run(trial, slots) for trial in suite.trials.values()), return_exceptions=True)
    if "saved-record" not in suite.without:
        saved_record.save(dict(zip(suite.trials, results, strict=True)), suite.record)
        save_verdicts(((r.success, r.reasoning) for r in results if isinstance(r, ScenarioResult)), framework_version())


def framework_version() -> str:
    return version("langwatch-scenario")


if __name__ == "__main__":
    asyncio.run(main())
