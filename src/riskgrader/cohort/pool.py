"""Grades hand-ins in parallel. Each job has its own warm worker and its own store of expected answers.

The jobs share their fits.
"""

import atexit
import gc
import itertools
import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from riskgrader.assignments.config import Assignment
from riskgrader.cohort.handins import Handin
from riskgrader.common.errors import MachineError, UngradableError, UsageError
from riskgrader.common.files import remove_tree
from riskgrader.model.results import Result
from riskgrader.runner.requests import Sandbox
from riskgrader.runner.sharing import share_through
from riskgrader.runner.worker import Worker, new_scratch, sweep_abandoned_scratch

_YOUNGEST, _OLDEST = 0, 2  # The garbage collector's generations.
_BETWEEN_FULL_COLLECTIONS = 50
_WITHOUT_A_SANDBOX = (
    "Grade on Linux 5.13 or later: WSL2 on Windows, or a container or virtual machine. "
    "If you trust every submission as you would your own code, pass --no-sandbox."
)


class UnconfinedError(UsageError):
    """The canaries got out."""


@dataclass(frozen=True, eq=False)
class Setup:
    assignment: Assignment
    data: Path
    seed: int
    sandbox: Sandbox
    hidden: tuple[Path, ...] = ()

    def worker(self) -> Worker:
        return Worker(self.sandbox, [*self.hidden, *filter(None, [self.assignment.course.folder])])


def require_confinement(worker: Worker) -> None:
    from riskgrader.runner.canaries import escapes

    if worker.sandbox is not Sandbox.NONE and (failures := escapes(worker)):
        raise UnconfinedError(f"Students' code cannot be confined here: {'; '.join(failures)}. {_WITHOUT_A_SANDBOX}")


class Job:
    def __init__(self, setup: Setup) -> None:
        self._setup, self._count = setup, itertools.count(1)
        self._worker = setup.worker()
        try:
            # Imported only now, so that this process and the worker load their libraries side by side.
            from riskgrader.grader import Grader

            self._grader = Grader(setup.assignment, setup.data, setup.seed)
            require_confinement(self._worker)
            gc.freeze()  # So that collecting after each submission does not walk the libraries too.
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._worker.close()

    def grade(self, handin: Handin, fingerprint: str) -> Result:
        # A run's values are large, and refer to each other. Collecting only the young ones does not walk the caches.
        gc.disable()
        try:
            return self._graded(handin, fingerprint)
        finally:
            gc.enable()
            gc.collect(_OLDEST if next(self._count) % _BETWEEN_FULL_COLLECTIONS == 0 else _YOUNGEST)

    def _graded(self, handin: Handin, fingerprint: str) -> Result:
        from riskgrader.cohort.choosing import open_handin

        notes: list[str] = []
        found: dict[str, object] = {}
        try:
            opened = open_handin(handin, self._grader.names)
            notes = opened.notes
            found = {"files": opened.files, "attachments": list(opened.attachments), "digests": opened.digests}
            result = self._grader.grade(opened.submission, self._worker, handin.student)
            found["review"] = opened.doubt
            fingerprint = "" if result.is_to_retry else fingerprint
        except Exception as error:
            is_kits_fault = not isinstance(error, UngradableError)
            problem = f"The kit failed on this submission, through no fault of the student's: {error!r}"[:500]
            result = self._grader.ungraded(handin.student, problem if is_kits_fault else str(error))
            if is_kits_fault or isinstance(error, MachineError):
                fingerprint = ""  # So that the next run tries again.
                self._worker.close()
                self._worker = self._setup.worker()
        update = {"notes": notes + result.notes, "attention": notes + result.attention, "fingerprint": fingerprint}
        return result.model_copy(update=update | found | vars(handin.owner))


def graded(setup: Setup, work: Sequence[tuple[Handin, str]], jobs: int) -> Generator[Result, None, None]:
    """Each result as it is ready. `work` pairs each hand-in with the fingerprint to store."""
    jobs = min(jobs, len(work))
    if jobs == 1:
        with closing(Job(setup)) as job:
            yield from (job.grade(*item) for item in work)
    elif jobs:
        yield from _in_parallel(setup, work, jobs)


def _in_parallel(setup: Setup, work: Sequence[tuple[Handin, str]], jobs: int) -> Iterator[Result]:
    others = set(multiprocessing.active_children())
    shared = new_scratch()
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _begin, (setup, shared))
    try:
        for future in as_completed([pool.submit(_grade, *item) for item in work]):
            yield future.result()
    except BaseException as error:
        for process in set(multiprocessing.active_children()) - others:
            process.kill()
        if isinstance(error, BrokenExecutor):
            raise UsageError(
                "A grading process was killed. Run the same command to resume, with fewer --jobs."
            ) from error
        raise
    finally:
        pool.shutdown(cancel_futures=True)
        remove_tree(shared)
        sweep_abandoned_scratch()


_setups: list[Setup] = []  # In a job's process, the one that it was started with.


def _begin(setup: Setup, shared: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The main process decides what Ctrl-C does.
    gc.set_threshold(100_000)  # As in the main process.
    _setups.append(setup)
    share_through(shared)
    threading.Thread(target=_exit_with_parent, args=(shared,), daemon=True).start()


def _exit_with_parent(shared: Path) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        remove_tree(shared)
        os._exit(1)


@cache
def _job() -> Job:
    job = Job(_setups[0])
    atexit.register(job.close)
    return job


def _grade(handin: Handin, fingerprint: str) -> Result:
    return _job().grade(handin, fingerprint)
