"""Runs a trial's agent to the end. The adapters decide when it is killed, stopped and started again."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from tempfile import TemporaryFile

from . import restart_memory, stateful_fixture
from .process import LaunchError, Process
from .protocol import Trial
from .transcript import Transcript, transcript_of

POLL_MS = 100
GRACE_SECONDS = 1


def drive(trial: Trial) -> Transcript:
    """Returns what the agent said and called. Its crash or timeout is data, never an exception."""
    with suppress(LaunchError):
        launches = 1
        while (launch := _run_once(trial)) is not None:
            if launches == trial.limits["max_launches"]:
                trial.post("/stopped", launch=launch)
                break
            launches += 1
    return transcript_of(trial.state()["entries"])


async def drive_async(trial: Trial) -> Transcript:
    # The loop's own pool has too few threads for trials, which mostly wait.
    thread = ThreadPoolExecutor(1)
    try:
        return await asyncio.wrap_future(thread.submit(drive, trial))
    finally:
        thread.shutdown(wait=False)


def _run_once(trial: Trial) -> int | None:
    """Returns the launch's number if another launch is due."""
    with TemporaryFile() as log:
        agent = Process(trial, log)
        try:
            trial.post("/started", launch=agent.launch, pid=agent.child.pid)
            return agent.launch if _follow(trial, agent) else None
        except BaseException:
            agent.kill()
            raise


def _follow(trial: Trial, agent: Process) -> bool:
    seen, follows_world = 0, trial.uses("stateful-fixture")
    while True:
        state = trial.state(after=seen, wait_ms=POLL_MS)
        seen = max((entry["seq"] for entry in state["entries"]), default=seen)
        if state["kill_point"]:
            if trial.uses("restart-memory"):
                restart_memory.kill(agent)
                return True
            trial.post("/spared", launch=agent.launch)
            continue
        code = agent.exit_code(wait=GRACE_SECONDS if state["finished"] else 0)
        if code is not None:
            agent.kill()  # whatever it left running
            agent.report("/exited", code=code)
            return code == 0 and follows_world and stateful_fixture.await_approval(trial, agent.launch)
        stuck = follows_world and stateful_fixture.is_stuck(trial, state)
        if stuck or state["finished"] or state["elapsed_ms"] >= trial.limits["trial_timeout_ms"]:
            agent.kill()
            agent.report("/stopped")
            return False
