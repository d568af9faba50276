"""`riskgrader.check`: judges the variables of a running notebook or console, and leaves them as they were."""

import contextlib
import copy
import io
import random
import re
import sys
import types
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from arch.univariate.base import ARCHModelFixedResult

from riskgrader.config import (
    CONFIG_NAME,
    assignment_from,
    assignment_here,
    assignment_name,
    course_here,
    find_data,
    find_file,
)
from riskgrader.course import Course
from riskgrader.errors import UsageError
from riskgrader.grader import Grader
from riskgrader.marking.work import NoWork
from riskgrader.reports.pages import notebook_verdict
from riskgrader.reports.terminal import result_as_text
from riskgrader.results import Result
from riskgrader.runner.child.encode import Encoder, is_data
from riskgrader.runner.execution import Outcome
from riskgrader.runner.plain import decode
from riskgrader.runner.record import Spot
from riskgrader.runner.requests import FIGURE_SITE, FIT_SITE, MARK_SITE, MARKS, function_key
from riskgrader.runner.watching import Site

_MOST_NAMES = 1000
_checked: list[str] = []  # The assignment of each check in this session.
_LEFT_TO_THE_FULL_CHECK = (
    "This sees your variables as they are now. Only `riskgrader check {name} FILE`, on the saved file, tests that "
    "it runs from the top, that answers are computed and not typed, and proves look-ahead in a series. It also "
    "sees values that you have since overwritten, closed figures and your written answers."
)


def check_namespace(what: str, namespace: dict[str, Any], data: str | None, course: str | None = None) -> None:
    try:
        if not isinstance(data, str | Path | None):
            raise UsageError('`data` is the path of the file, as in data="../Returns.csv", and not the returns.')
        result = live_result(str(what), namespace, Path(data) if data else None, Path(course) if course else None)
    except UsageError as error:
        print(f"riskgrader: {error}".replace("--data", 'data="..."'))
        return
    text = result_as_text(result, live=True)
    if (ipython := sys.modules.get("IPython")) and ipython.get_ipython():
        from IPython.display import publish_display_data

        publish_display_data({"text/html": notebook_verdict(result), "text/plain": text})
    else:
        print(text.encode(sys.stdout.encoding or "utf-8", "replace").decode(sys.stdout.encoding or "utf-8"))


def live_result(what: str, namespace: dict[str, Any], data: Path | None, folder: Path | None = None) -> Result:
    folders = [Path(namespace["__file__"]).parent] if "__file__" in namespace else []
    course = course_here(find_file(None, CONFIG_NAME, [*folders, Path()]), folder)
    owners = {task.id: name for name, settings in course.weeks.items() for task in settings().tasks()}
    owners |= {what: assignment_name(what.partition(".")[0])} if "." in what else {}  # It may be in the settings.
    what = next((known for known in owners if known.lower() == what.lower()), what)
    if not what or re.fullmatch(r"(?i)ex ?\d+", what):
        week = _assignment_in_hand(namespace, course)
        what = f"{week[-2:].lstrip('0')}.{what.lower().replace(' ', '')}" if what else week
    if (what := assignment_name(what)) not in owners and what not in course.weeks:
        raise UsageError(f'"{what}" is neither a task, such as "10.4", nor an assignment: {", ".join(course.weeks)}.')
    if sum(what in (task.id for task in settings().tasks()) for settings in course.weeks.values()) > 1:
        owners[what] = _assignment_in_hand(namespace, course)  # Each piece of coursework has its own Q1.
    assignment = assignment_here(owners.get(what, what), None, *folders, course=folder)
    data = find_data(assignment, data, *folders).resolve()
    with _state_kept():
        grader = _grader(assignment.name, assignment.source, course, data, data.stat().st_mtime_ns)
        tasks = grader.assignment.select([what] if what in owners else [])
        result = grader.judge(_LiveWork(namespace, grader.names), tasks)
    notes = [] if _checked else [_LEFT_TO_THE_FULL_CHECK.format(name=result.assignment)]
    _checked.append(result.assignment)
    return result.model_copy(update={"notes": notes})


def _assignment_in_hand(namespace: dict[str, Any], course: Course) -> str:
    by_names = {
        name: sum(len(wanted) > 2 and wanted in namespace for task in settings().tasks() for wanted in task.names)
        for name, settings in course.weeks.items()
    }
    best = [name for name, count in by_names.items() if count == max(by_names.values())]
    by_files = [name for name in course.weeks if any(Path().glob(f"{name}.*"))]
    if sure := next((names for names in (best, _checked[-1:], by_files) if len(names) == 1), None):
        return sure[0]
    raise UsageError('Say which week is meant, as in check("week10") or check("10.ex1").')


@lru_cache(maxsize=2)
def _grader(name: str, settings: str, course: Course, data: Path, modified: int) -> Grader:
    return Grader(assignment_from(name, settings, course), data)


def _open_figures() -> list[Any]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return [manager.canvas.figure for manager in pyplot._pylab_helpers.Gcf.get_all_fig_managers()] if pyplot else []


@contextlib.contextmanager
def _state_kept() -> Iterator[None]:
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
                seen = decode(self._encoder.encode([number, trace.legend, trace.title, trace.heights]))
                self.run.see(seen, Site("drawn", "the figure"), Spot(0, FIGURE_SITE, number), step=0)
            for _, mark, _ in marks_on(figure) if MARKS in names else ():
                seen = decode(self._encoder.encode(mark))
                self.run.see(seen, Site("marked", "the figure"), Spot(0, MARK_SITE, number), step=0)
        self.run.steps_done = 1

    def call(self, function: str, arguments: tuple[Any, ...], as_defined: bool) -> Outcome:
        self._copy = self._copy or _detached(self._namespace)
        before = list(map(self._encoder.encode, arguments))
        try:
            with _figures_kept():
                value = self._copy[function](*arguments)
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
