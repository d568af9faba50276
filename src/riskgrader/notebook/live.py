"""Judges the variables of a running notebook or console, and leaves them as they were."""

import _thread
import contextlib
import copy
import io
import random
import signal
import sys
import threading
import types
from collections.abc import Collection, Iterator, Mapping, Sequence, Sized
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from arch.univariate.base import ARCHModelFixedResult

from riskgrader.assignments.config import Assignment, assignment_from
from riskgrader.assignments.course import Course
from riskgrader.grader import Grader
from riskgrader.marking.answers import Answer
from riskgrader.marking.general_slips import ANOTHER_ANSWER, OTHER_DATAS_ANSWER
from riskgrader.marking.recipes import Trait
from riskgrader.marking.work import NoWork
from riskgrader.model.results import Result, TaskResult, total
from riskgrader.notebook.session import cells_run, names_set_again, typed_names
from riskgrader.runner.child.encode import Encoder, is_data
from riskgrader.runner.execution import Outcome
from riskgrader.runner.plain import decode
from riskgrader.runner.record import Spot
from riskgrader.runner.requests import FIGURE_SITE, FIT_SITE, MARK_SITE, MARKS, function_key
from riskgrader.runner.watching import Site

_MOST_NAMES = 1000
# How long one call of a student's function may take: on a short series, and on the course's data.
_SECONDS, _SECONDS_ON_LONG_INPUT, _LONG_INPUT = 15, 180, 2000


class NameReusedError(Exception):
    """An answer's variable has gone on to hold other work, so only running the code again can find the answer."""


def live_result(assignment: Assignment, tasks: Sequence[str], namespace: dict[str, Any], data: Path) -> Result:
    with state_kept():
        grader = _grader(assignment.name, assignment.source, assignment.course, data, data.stat().st_mtime_ns)
        asked, every = grader.assignment.select(tasks), grader.assignment.tasks
        so_far = grader.judge(_LiveWork(namespace, grader.names), every[: every.index(asked[-1]) + 1])
    judged = {task.id: task for task in so_far.tasks}
    results = [judged[task.id] for task in asked]
    is_all_right = all(task.status == "missing" or not task.findings for task in results)
    if not is_all_right and (name := _reused_name(grader, judged, names_set_again(cells_run(namespace)))):
        raise NameReusedError(name)
    for task in results:
        task.review = ""  # Whether a person must look is decided on the whole code.
    return so_far.model_copy(update={"tasks": results, "max_score": total(*(task.max_score for task in asked))})


def _reused_name(grader: Grader, judged: Mapping[str, TaskResult], set_again: Collection[str]) -> str | None:
    """One of the notes' names that was set more than once, and is now for another security or setting."""
    for exercise in (exercise for exercise in grader.suite.exercises if exercise.id in judged):
        made = {finding.mistake for finding in judged[exercise.id].findings}
        for answer in (each for each in exercise.answers if isinstance(each, Answer) and each.is_reused):
            other_work = {mistake.name for mistake in answer.catalogue() if Trait.OTHER_WORK in mistake.traits}
            name = answer.called(grader.assignment.settings)
            if name in set_again and made & {ANOTHER_ANSWER.name, OTHER_DATAS_ANSWER.name, *other_work}:
                return name
    return None


@lru_cache(maxsize=2)
def _grader(name: str, settings: str, course: Course, data: Path, modified: int) -> Grader:
    return Grader(assignment_from(name, settings, course), data)


def _open_figures() -> list[Any]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return [manager.canvas.figure for manager in pyplot._pylab_helpers.Gcf.get_all_fig_managers()] if pyplot else []


@contextlib.contextmanager
def state_kept() -> Iterator[None]:
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        with contextlib.redirect_stdout(io.StringIO()), np.errstate(all="ignore"):
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


@contextlib.contextmanager
def _figures_kept() -> Iterator[None]:
    """A student's function that plots gets an empty set of figures, and whatever it draws is thrown away."""
    if not (pyplot := sys.modules.get("matplotlib.pyplot")):
        yield
        return
    registry, show = pyplot._pylab_helpers.Gcf.figs, pyplot.show
    theirs = registry.copy()
    registry.clear()
    vars(pyplot)["show"] = lambda *_, **__: None
    try:
        yield
    finally:
        pyplot.close("all")
        registry.update(theirs)
        vars(pyplot)["show"] = show


class _OutOfTime(BaseException):
    pass


@contextlib.contextmanager
def _stopped_after(seconds: float) -> Iterator[None]:
    """As by the student's own Stop button, which works on every system."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    has_run_out = threading.Event()

    def interrupt() -> None:
        has_run_out.set()
        _thread.interrupt_main()

    timer = threading.Timer(seconds, interrupt)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        timer.start()
        yield
    except KeyboardInterrupt:
        if has_run_out.is_set():
            raise _OutOfTime from None
        raise
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)


class _LiveWork(NoWork):
    def __init__(self, namespace: dict[str, Any], names: tuple[str, ...]) -> None:
        super().__init__()
        self._namespace, self._encoder = namespace, Encoder()
        self._copy: dict[str, Any] = {}
        own = (name for name, held in namespace.items() if is_data(held) or _is_own_function(held, namespace))
        names = (*names, *(name for name in own if not name.startswith("_")))
        for name in [name for name in dict.fromkeys(names) if name not in ("In", "Out")][:_MOST_NAMES]:
            self.run.hold(name, decode(self._encoder.encode(namespace.get(name))), step=0)
            self.run.held[function_key(name)] = self.run.held[name]
        for number, fit in enumerate(_fits_in(list(namespace.values()), depth=3)):
            seen = decode(self._encoder.encode(fit, whole_fit=True))
            self.run.see(seen, Site("fitted", "the fit"), Spot(0, FIT_SITE, number), step=0)
        for number, figure in enumerate(_open_figures()):
            from riskgrader.runner.child.figures import traces_on
            from riskgrader.runner.child.marks import marks_on

            for trace in traces_on(figure):
                seen = decode(self._encoder.encode([number, trace.legend, trace.title, trace.heights, 0]))
                self.run.see(seen, Site("drawn", "the figure"), Spot(0, FIGURE_SITE, number), step=0)
            for _, mark, _ in marks_on(figure) if MARKS in names else ():
                seen = decode(self._encoder.encode(mark))
                self.run.see(seen, Site("marked", "the figure"), Spot(0, MARK_SITE, number), step=0)
        cells = cells_run(namespace)
        self.run.steps_done, self.run.live_code, self.run.typed_names = 1, "\n".join(cells), typed_names(cells)

    def call(self, function: str, arguments: tuple[Any, ...], as_defined: bool) -> Outcome:
        self._copy = self._copy or _detached(self._namespace)
        before = list(map(self._encoder.encode, arguments))
        is_long = any(isinstance(argument, Sized) and len(argument) >= _LONG_INPUT for argument in arguments)
        seconds = _SECONDS_ON_LONG_INPUT if is_long else _SECONDS
        try:
            with _figures_kept(), _stopped_after(seconds):
                value = self._copy[function](*arguments)
        except _OutOfTime:
            error = f"It was stopped after {seconds} seconds. Look for a loop that never ends"
            return Outcome(error=error, was_stopped=True)
        except Exception as error:
            return Outcome(error=f"{type(error).__name__}: {error}"[:300])
        changed = [at for at, argument in enumerate(arguments) if self._encoder.encode(argument) != before[at]]
        return Outcome(decode(self._encoder.encode(value)), changed_arguments=tuple(changed))


def _is_own_function(held: object, namespace: dict[str, Any]) -> bool:
    return isinstance(held, types.FunctionType) and held.__globals__ is namespace


def _fits_in(held: object, depth: int) -> Iterator[object]:
    if isinstance(held, ARCHModelFixedResult):
        yield held
    elif depth and isinstance(held, dict | list | tuple):
        for part in islice(held.values() if isinstance(held, dict) else held, _MOST_NAMES):
            yield from _fits_in(part, depth - 1)


def _detached(namespace: dict[str, Any]) -> dict[str, Any]:
    """A copy in which the student's functions can write to their globals without touching the real ones."""
    detached = dict(namespace)
    data = (pd.Series, pd.DataFrame, np.ndarray, list, dict, set, np.random.Generator, np.random.RandomState)
    for name, value in namespace.items():
        if isinstance(value, types.FunctionType) and value.__globals__ is namespace:
            detached[name] = types.FunctionType(value.__code__, detached, name, value.__defaults__, value.__closure__)
            detached[name].__kwdefaults__ = value.__kwdefaults__
        elif isinstance(value, data) and not name.startswith("_") and name not in ("In", "Out"):
            with contextlib.suppress(Exception):  # It holds something that cannot be copied.
                detached[name] = copy.deepcopy(value)
    return detached
