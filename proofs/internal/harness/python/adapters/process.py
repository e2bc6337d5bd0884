"""One launch of an agent."""

import os
import signal
import subprocess
from contextlib import suppress
from typing import IO

from .protocol import Trial

LOG_TAIL = 4096


class Process:
    """The agent's process, in a group of its own. Its environment and its log go to no record."""

    def __init__(self, trial: Trial, log: IO[bytes]) -> None:
        self.trial, self.log = trial, log
        grant = trial.post("/launch")
        self.launch: int = grant["launch"]
        try:
            self.child = subprocess.Popen(
                trial.command,
                cwd=trial.cwd,
                env=grant["env"],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                process_group=0,
            )
        except OSError as error:
            trial.post("/exited", launch=self.launch, code=127, log=str(error))
            raise LaunchError from error

    def exit_code(self, wait: float = 0) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            return self.child.wait(wait)
        return None

    def kill(self) -> None:
        # macOS answers EPERM for a group that holds only zombies.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.child.pid, signal.SIGKILL)
        self.child.kill()
        self.child.wait()

    def report(self, event: str, **details: object) -> None:
        size = os.fstat(self.log.fileno()).st_size
        tail = os.pread(self.log.fileno(), LOG_TAIL, max(0, size - LOG_TAIL))
        self.trial.post(event, launch=self.launch, log=tail.decode(errors="replace"), **details)


class LaunchError(Exception):
    """The command could not be started. The fixture has been told."""
