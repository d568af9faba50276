"""One conversation with a child process, under a watchdog that holds it to its limits."""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import psutil
from pydantic import BaseModel, ValidationError

from riskgrader.common.errors import MachineError
from riskgrader.runner.plain import GarbledError, Receiver
from riskgrader.runner.requests import Call, RunStep, Start
from riskgrader.runner.worker import Child, Worker, end

_POLL_SECONDS = 0.1
_MOST_FILES = 2000
_MOST_REPLY_BYTES = 160 * 2**20
_PATIENCE = 30  # How many times its allowance a request may take by the clock before the machine is blamed.
_START_SECONDS = 600

Reply = TypeVar("Reply", bound=BaseModel)


class StoppedError(Exception):
    """The child was stopped, or died. The message completes "The code ..."."""


class _Ready(BaseModel):
    pid: int


class Session:
    def __init__(self, worker: Worker, child: Child, start: Start) -> None:
        self._child, self._limits = child, start.limits
        self._process: psutil.Process | None = None
        self._closed = threading.Event()
        self._verdict: Exception | None = None
        self._deadline: tuple[float, float] | None = None  # On the child's own time, and on the clock.
        self._processor = self._asleep = self._solving = 0.0
        self._resident_at_start, self._is_solving = 0, False
        self._replies = Receiver(child.replies, _MOST_REPLY_BYTES)
        self._watchdog = threading.Thread(target=self._watch, daemon=True)
        self._watchdog.start()
        try:
            # The id is the child's word, given before any student's code runs: a launcher may stand between us.
            process = psutil.Process(self.ask(start, _Ready, _START_SECONDS).pid)
            self._resident_at_start = process.memory_info().rss
        except (StoppedError, psutil.Error) as error:
            self.close()
            raise MachineError(f"The process that runs submissions did not start: {worker.last_words()}") from error
        self._process = process

    @property
    def is_open(self) -> bool:
        return not self._closed.is_set()

    def seconds_used(self) -> float:
        """Processor time and time asleep. Waiting for a busy processor is neither, so load changes no mark."""
        if self._process and self.is_open:
            with suppress(psutil.Error):
                self._processor = sum(self._process.cpu_times()[:2])
        return self._seconds_when_last_read

    @property
    def _seconds_when_last_read(self) -> float:
        return self._processor + self._asleep + self._solving

    def ask(
        self,
        request: Start | RunStep | Call,
        reply_type: type[Reply],
        seconds: float,
        on_progress: Callable[[int], None] = lambda _: None,
    ) -> Reply:
        """`seconds` are counted from the last call of `seconds_used`."""
        patience = seconds if isinstance(request, Start) else max(60, seconds * _PATIENCE)
        self._deadline = (self._seconds_when_last_read + seconds, time.monotonic() + patience)
        try:
            self._send(request)
            while isinstance(message := self._replies.receive(), int) or _is_problem(message):
                if isinstance(message, int):
                    on_progress(message)
                else:
                    self._solve(message["solve"])
            return reply_type.model_validate(message)
        except (GarbledError, ValidationError) as error:
            self.close()
            raise StoppedError("wrote to the grader's pipe, or sent back more than it can hold") from error
        except (EOFError, OSError) as error:
            status = self.close()
            raise self._verdict or StoppedError(_describe_exit(status)) from error
        finally:
            self._deadline = None

    def close(self) -> int:
        if not self.is_open:
            return 0
        self.seconds_used()
        self._closed.set()
        self._watchdog.join()
        return end(self._child)

    def _send(self, request: object) -> None:
        self._child.requests.write(pickle.dumps(request))
        self._child.requests.flush()

    def _solve(self, problem: object) -> None:
        """The time is charged even if the optimum was remembered, so that the order of grading changes no mark."""
        self._is_solving = True
        from riskgrader.runner import optima  # arch takes seconds to import, and most commands fit nothing.

        optimum = optima.solved(optima.Problem.model_validate(problem))
        self._solving += optimum.get("seconds", 0)
        self._is_solving = False
        self._send({name: part for name, part in optimum.items() if name != "seconds"})

    def _watch(self) -> None:
        before = (self._processor, self._deadline)
        while not self._closed.wait(_POLL_SECONDS):
            with suppress(psutil.Error):
                self.seconds_used()
                if self._deadline and before == (self._processor, self._deadline) and self._is_asleep():
                    self._asleep += _POLL_SECONDS
                before = (self._processor, self._deadline)
                if verdict := self._breach():
                    self._verdict = verdict
                    self._child.kill()
                    return

    def _is_asleep(self) -> bool:
        if not self._process or self._is_solving:
            return False
        # Other systems report every process as running; there, using no processor time has to be enough.
        return sys.platform != "linux" or self._process.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED)

    def _breach(self) -> Exception | None:
        if deadline := self._deadline:
            if self._seconds_when_last_read > deadline[0]:
                return StoppedError("ran out of time")
            if time.monotonic() > deadline[1]:
                return MachineError("This machine was too busy to run the submission. Grade it again.")
        if self._process and self._process.memory_info().rss - self._resident_at_start > self._limits.memory_mb << 20:
            return StoppedError(f"used more than {self._limits.memory_mb} MB of memory")
        if _exceeds(self._child.folder, self._limits.disk_mb << 20):
            return StoppedError(f"wrote more than {self._limits.disk_mb} MB, or {_MOST_FILES} files, to disk")
        return None


def _is_problem(message: Any) -> bool:
    return isinstance(message, dict) and "solve" in message


def _exceeds(folder: Path, most_bytes: int) -> bool:
    pending, files, size = [str(folder)], 0, 0
    while pending:
        try:
            for entry in os.scandir(pending.pop()):
                files, size = files + 1, size + entry.stat(follow_symlinks=False).st_size
                if files > _MOST_FILES or size > most_bytes:
                    return True
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # A folder that cannot be measured could hold anything.
            return sys.platform != "win32"
    return False


def _describe_exit(status: int) -> str:
    if status < 0 and (name := signal.strsignal(-status)) and not name.startswith("Killed"):
        return f"crashed Python ({name})"
    return "ended the Python process"
