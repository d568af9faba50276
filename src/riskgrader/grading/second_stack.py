"""Grades work again on the second stack, where the whole kit runs as a process of its own."""

import atexit
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from riskgrader.assignments.config import Assignment
from riskgrader.common.errors import MachineError
from riskgrader.common.files import PACKAGE
from riskgrader.model.results import Result
from riskgrader.runner.program import Submission
from riskgrader.runner.record import Failure, Run
from riskgrader.runner.requests import DATA_NAME, Sandbox
from riskgrader.runner.stacks import NAME, second_python
from riskgrader.runner.worker import Worker

_BOOTSTRAP = (
    "import atexit, gc, sys; gc.set_threshold(100_000); atexit.register(gc.freeze); sys.path.append(sys.argv[1]); "
    "from riskgrader.grader import Grader; from riskgrader.grading.second_stack import serve; serve(Grader)"
)


@dataclass(frozen=True)
class Terms:
    """All that a mark depends on besides the work, as plain data that either stack can unpickle."""

    assignment: bytes  # Pickled, so that equal terms compare equal.
    data: bytes
    seed: int
    sandbox: Sandbox
    hidden: tuple[str, ...]

    @classmethod
    def of(cls, assignment: Assignment, data: bytes, seed: int, worker: Worker) -> "Terms":
        return cls(pickle.dumps(assignment), data, seed, worker.sandbox, worker.hidden)


_IS_NEWER = not pd.__version__.startswith("2.")


def _signs(run: Run) -> list[Failure]:
    """The failures that the second stack may not have."""
    return [sign for sign in run.version_signs if _IS_NEWER or sign.text.startswith("SyntaxError")]


def may_do_better(result: Result, run: Run) -> bool:
    signs = _signs(run)
    # An error in a function may be only the kit trying another kind of argument.
    has_lost = any(task.status in ("error", "failed", "partial") for task in result.tasks) or any(
        sign.text == failure.text for sign in signs for failure in run.failures
    )
    is_blank = _IS_NEWER and any(task.is_blank for task in result.tasks)  # pandas 3 may drop writes to a column.
    return not result.all_passed and bool(is_blank or (signs and (has_lost or signs[0].text.startswith("Chained"))))


def reconsidered(
    first: Result, run: Run, terms: Terms, submission: Submission, only: Sequence[str], asks_first: bool
) -> Result:
    """The better of the two stacks' results. Without a second stack, whatever the version may have cost is held."""
    signs = _signs(run)
    python = second_python(asks_first)
    try:
        second = _graded(python, terms, submission, first.student, only) if isinstance(python, Path) else python
    except (OSError, EOFError):
        _server.cache_clear()
        second = "it stopped while grading"
    if isinstance(second, str):
        return _held(first, signs, f"{NAME} could not be set up to try ({second})") if signs else first
    if _merit(second) <= _merit(first):
        return first
    here = f" Under the newer libraries it fails at {signs[0]}" if signs else ""
    note = f"This was marked under {NAME}, as Colab has, at no cost in marks.{here}"
    return second.model_copy(update={"notes": [note, *second.notes], "simulated_data": first.simulated_data})


def _merit(result: Result) -> tuple[float, int]:
    return result.automatic_score, sum(task.status not in ("missing", "error") for task in result.tasks)


def _held(result: Result, signs: Sequence[Failure], why: str) -> Result:
    reason = f"The work may be right on other versions: it fails at {str(signs[0]).rstrip('.')}, and {why}."
    lost = [task for task in result.tasks if task.status in ("error", "failed", "partial") or task.is_blank]
    lost = lost or [task for task in result.tasks if not task.is_settled]
    tasks = [task.model_copy(update={"review": reason}) if task in lost else task for task in result.tasks]
    return result.model_copy(update={"tasks": tasks, "is_to_retry": True})


def _graded(python: Path, *request: Any) -> Result | str:
    server = _server(python)
    assert server.stdin and server.stdout
    pickle.dump(request, server.stdin)
    server.stdin.flush()
    result, problem = pickle.load(server.stdout)
    return problem or Result.model_validate_json(result)


@cache
def _server(python: Path) -> subprocess.Popen[bytes]:
    """It ends when its input does, and so with this process."""
    command = [str(python), "-I", "-c", _BOOTSTRAP, str(PACKAGE.parent)]
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    atexit.register(server.communicate)
    return server


def serve(make_grader: Callable[[Assignment, Path, int], Any]) -> None:
    from riskgrader.runner.canaries import escapes

    @lru_cache(maxsize=4)
    def grader(terms: Terms) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            (data := Path(folder, DATA_NAME)).write_bytes(terms.data)
            return make_grader(pickle.loads(terms.assignment), data, terms.seed)

    @cache
    def worker(sandbox: Sandbox, hidden: tuple[str, ...]) -> Worker:
        made = Worker(sandbox, map(Path, hidden))
        atexit.register(made.close)
        if sandbox is not Sandbox.NONE and (failures := escapes(made)):
            raise MachineError(f"code cannot be confined there: {failures[0]}")
        return made

    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            terms, submission, student, only = pickle.load(sys.stdin.buffer)
            try:
                result, _ = grader(terms).grade_here(submission, worker(terms.sandbox, terms.hidden), student, only)
                reply = (result.model_dump_json(), "")
            except Exception as error:
                reply = ("", f"{type(error).__name__}: {error}"[:200])
            pickle.dump(reply, replies)
            replies.flush()
