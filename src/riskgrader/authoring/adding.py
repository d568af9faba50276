"""Adds the `WEEKS` and `EXERCISES` of an instructor's files to a course."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from riskgrader.assignments.course import Course, asking
from riskgrader.assignments.instructors_code import course_error
from riskgrader.authoring.preparing import prepared
from riskgrader.authoring.validating import problems
from riskgrader.authoring.weeks import Week, settings_of
from riskgrader.common.errors import UsageError
from riskgrader.marking.exercises import Exercise, Suite
from riskgrader.marking.words import WordAnswer
from riskgrader.model.market import Data, Market
from riskgrader.model.tasks import Settings

GROUP = "Added exercises"


def extended(course: Course, modules: Sequence[ModuleType], folder: Path) -> Course:
    try:
        weeks, added = dict(course.weeks), list(map(_as_added, _listed(modules, "EXERCISES", Exercise)))
        if not added:
            raise UsageError("no file has a list called EXERCISES.")
        for week in _listed(modules, "WEEKS", Week):
            if (name := f"week{week.number:02}") in weeks:
                raise UsageError(f"there is a week {week.number} already. To add to it, give only its exercises.")
            weeks[name] = settings_of(week)
        by_week: dict[str, list[Exercise]] = {name: [] for name in weeks}
        for exercise in added:
            by_week[_week_of(exercise, weeks)].append(exercise)
        weeks = {name: _with_tasks(weeks[name], own) if own else weeks[name] for name, own in by_week.items()}
    except Exception as error:
        raise course_error(error, folder) from error

    def prepare(suite: Suite, market: Market, settings: Any, data: Data) -> Suite:
        try:
            return prepared(suite, market, settings, data) if suite.is_usable(market, settings) else suite
        except Exception as error:
            raise course_error(error, folder) from error

    @cache
    def suite(name: str) -> Suite:
        before = course.suite(name) if name in course.weeks else Suite([])
        own = [exercise for exercise in by_week[name] if exercise.parts]
        return replace(before, exercises=[*before.exercises, *own], prepare=prepare) if own else before

    own = {f"course/{path.name}": path for path in folder.glob("*.py")}
    return replace(course, weeks=weeks, suite=suite, solutions=lambda week: {**course.solutions(week), **own})


def _as_added(exercise: Exercise) -> Exercise:
    has_choice = any(isinstance(answer, WordAnswer) for answer in exercise.answers)
    choice = exercise.choice or ("Do they make the expected choice in their words?" if has_choice else "")
    return replace(exercise, group=GROUP, choice=choice, needs_marker=bool(exercise.written))


def _listed(modules: Iterable[ModuleType], name: str, kind: type) -> list[Any]:
    lists = [getattr(module, name, []) for module in modules]
    if not all(isinstance(items, list | tuple) and all(isinstance(item, kind) for item in items) for items in lists):
        raise UsageError(f"{name} must be a list of {kind.__name__}(...).")
    return [item for items in lists for item in items]


def _week_of(exercise: Exercise, weeks: Mapping[str, Any]) -> str:
    if not (match := re.fullmatch(r"([1-9]\d?)\.[a-z0-9_]{1,20}", str(exercise.id))):
        raise UsageError(f'"{exercise.id}" is not an id such as "10.es": the week, a dot, and lower case or digits.')
    if (name := f"week{int(match[1]):02}") not in weeks:
        raise UsageError(f'{exercise.id} is in a new week. Add WEEKS = [Week({match[1]}, "Its title")].')
    return name


def _with_tasks(base: type[Settings], exercises: Sequence[Exercise]) -> type[Settings]:
    ids, taken = {task.id for task in base().tasks()}, {name for task in base().tasks() for name in task.names}
    for exercise in exercises:
        if exercise.id in ids:
            raise UsageError(f"Two tasks have the id {exercise.id}.")
        for problem in problems(exercise, taken):
            raise UsageError(f"{exercise.id}: {problem}.")
        ids.add(exercise.id)
        taken.update(exercise.task(base()).names)
    return asking(base, lambda: exercises)
