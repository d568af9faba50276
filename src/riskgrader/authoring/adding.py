"""Adds the `WEEKS` and `EXERCISES` of an instructor's files to a course."""

import inspect
import keyword
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, get_args

import pandas as pd
from pydantic import create_model

from riskgrader.authoring import computed
from riskgrader.authoring.exercises import Answer, Exercise, NumberAnswer, SeriesAnswer, Week, WordAnswer
from riskgrader.config import refuse_unknown
from riskgrader.course import Course
from riskgrader.course_folder import course_error
from riskgrader.errors import UsageError
from riskgrader.market import Market
from riskgrader.marking.cases import Case
from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Check, Suite
from riskgrader.marking.follow_through import Earlier
from riskgrader.marking.functions import Function
from riskgrader.marking.matches import Matches
from riskgrader.marking.work import NoWork
from riskgrader.results import Kind
from riskgrader.runner.plain import Column
from riskgrader.tasks import Settings, Task, Ticker

GROUP = "Added exercises"


def extended(course: Course, modules: Sequence[ModuleType], folder: Path, digest: str) -> Course:
    try:
        weeks, added = dict(course.weeks), _listed(modules, "EXERCISES", Exercise)
        if not added:
            raise UsageError("no file has a list called EXERCISES.")
        for week in _listed(modules, "WEEKS", Week):
            if (name := f"week{week.number:02}") in weeks:
                raise UsageError(f"there is a week {week.number} already. To add to it, give only its exercises.")
            weeks[name] = _new_week(week)
        by_week: dict[str, list[Exercise]] = {name: [] for name in weeks}
        for exercise in added:
            by_week[_week_of(exercise, weeks)].append(exercise)
        weeks = {name: _with_tasks(weeks[name], own) if own else weeks[name] for name, own in by_week.items()}
    except Exception as error:
        raise course_error(error, folder) from error

    @cache
    def suite(name: str) -> Suite:
        before = course.suite(name) if name in course.weeks else Suite([], lambda *_: True, lambda *_: True)
        try:
            return _with_checks(before, by_week[name], weeks[name](), folder)
        except UsageError as error:
            raise course_error(error, folder) from error

    own = {f"course/{path.name}": path for path in folder.glob("*.py")}
    return replace(
        course,
        weeks=weeks,
        suite=suite,
        solutions=lambda week: {**course.solutions(week), **own},
        folder=folder,
        digest=digest,
    )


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


def _new_week(week: Week) -> type[Settings]:
    class Base(Settings):
        security: Ticker = week.security.upper()

        def title(self) -> str:
            return week.title

        def tasks(self) -> tuple[Task, ...]:
            return ()

        def days_needed(self) -> Mapping[str, int]:
            return {self.security: week.days}

    fields: dict[str, Any] = {
        name: (tuple, tuple(value)) if isinstance(value, list) else (type(value), value)
        for name, value in week.settings.items()
    }
    return create_model(f"Week{week.number:02}", __base__=Base, **fields)


def _with_tasks(base: type[Settings], exercises: Sequence[Exercise]) -> type[Settings]:
    def tasks(settings: Settings) -> tuple[Task, ...]:
        return (*base.tasks(settings), *(_task(exercise, dict(settings)) for exercise in exercises))

    made: type[Settings] = type(base.__name__, (base,), {"tasks": tasks, "__module__": __name__})
    _refuse_repeats([task.id for task in made().tasks()], "Two tasks have the id")
    taken = {name for task in base().tasks() for name in task.names}
    for exercise in exercises:
        for problem in _problems(exercise, taken):
            raise UsageError(f"{exercise.id}: {problem}.")
        taken.update(_task(exercise, {}).names)
    return made


def _refuse_repeats(names: Sequence[str], message: str) -> None:
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UsageError(f"{message} {repeated[0]}.")


def _task(exercise: Exercise, settings: Mapping[str, Any]) -> Task:
    # Not `format`, since a prompt's other braces may be mathematics.
    prompt = re.sub(r"\{(\w+)\}", lambda name: str(settings.get(name[1], name[0])), exercise.prompt)
    names = dict.fromkeys(name for answer in exercise.answers for name in (answer.name, answer.function) if name)
    has_choice = any(isinstance(answer, WordAnswer) for answer in exercise.answers)
    return Task(
        *(exercise.id, exercise.title, exercise.points, prompt, tuple(names), exercise.written),
        group=GROUP,
        choice="Do they make the expected choice in their words?" * has_choice,
        is_the_instructors=bool(exercise.written),
    )


def _problems(exercise: Exercise, taken: set[str]) -> Iterator[str]:
    if not isinstance(exercise.points, int | float) or (exercise.points > 0) != bool(exercise.answers):
        yield "it needs points above 0 if it has answers, and 0 if it has only a written part"
    if not (exercise.answers or exercise.written):
        yield "it has neither answers nor a written part"
    for answer in exercise.answers:
        if not isinstance(answer, SeriesAnswer | NumberAnswer | WordAnswer):
            yield "each answer must be a SeriesAnswer, a NumberAnswer or a WordAnswer"
        for name in filter(None, (answer.name, answer.function)):
            if not name.isidentifier() or keyword.iskeyword(name) or name in taken:
                yield f"`{name}` is not a Python name, or is an earlier task's"
        parameters = inspect.signature(answer.compute).parameters
        ways = [way for mistake in answer.mistakes if not callable(mistake.ways) for way in mistake.ways]
        if not all(isinstance(way, Mapping) for way in (*ways, *answer.accepted, *answer.trials)):
            yield 'ways, accepted and trials are each a list of dicts, such as [{"lag": 0}]'
        for name in (name for given in (answer.uses, *ways, *answer.accepted, *answer.trials) for name in given):
            if name not in parameters:
                yield f'"{name}" is not a parameter of {answer.compute.__name__}({", ".join(parameters)})'
        yield from _problems_of_mistakes(answer)
        if answer.function and (len(answer.trials) < 2 or len({tuple(trial) for trial in answer.trials}) > 1):
            yield f"`{answer.function}` needs at least two trials, with the same parameters in the same order"
        for trial in answer.trials:
            given = Case(trial).built().values()
            if len({len(each) for each in given if isinstance(each, Column | pd.Series)}) > 1:
                yield "the series in one trial must have the same days, or right functions would fail on it"
        if answer.function and (len(exercise.answers) > 1 or isinstance(answer, WordAnswer)):
            yield "a function stands for the whole exercise, so that must have one answer, which is not a word"


def _problems_of_mistakes(answer: Answer) -> Iterator[str]:
    for mistake in answer.mistakes:
        kinds = [mistake.kinds] if isinstance(mistake.kinds, str) else mistake.kinds
        refuse_unknown(kinds, [kind for kind in get_args(Kind) if kind != "follow-through"], "a kind of mistake")
        if not (mistake.ways and 0 <= mistake.credit <= 1) or isinstance(answer, WordAnswer):
            yield f"{mistake.name} needs its ways, a credit from 0 to 1, and an answer that is not a word"
        for way in () if callable(mistake.ways) else mistake.ways:
            if unknown := set(re.findall(r"\{(\w*)", mistake.diagnosis)) - {"asked", *way}:
                yield f"{mistake.name}'s diagnosis has {{{unknown.pop()}}}, which one of its ways does not change"


def _with_checks(suite: Suite, exercises: Sequence[Exercise], settings: Settings, folder: Path) -> Suite:
    checks, every = list(suite.checks), []
    for exercise in (exercise for exercise in exercises if exercise.answers):
        criteria: list[Any] = []
        for answer in exercise.answers:
            earlier = _earlier_answers([*checks, Check(exercise.id, criteria)], settings)
            refuse_unknown(answer.uses.values(), list(earlier), f"an answer that comes before {answer.name}")
            used = {parameter: earlier[label] for parameter, label in answer.uses.items()}
            title = exercise.title if len(exercise.answers) == 1 else f"{answer.name} {answer.row or ''}".strip()
            criteria.append(computed.criterion(answer, used, title))
            every.append((answer, used))
        checks.append(Check(exercise.id, criteria, computed.function(answer, used) if answer.function else None))

    def fault(market: Market, settings: Any) -> UsageError | None:
        """Found before any work is graded, so that a fault of the course is never charged to a student."""
        try:
            for answer, used in every:
                for recipe in computed.right(answer, used, Context(market, settings, NoWork())):
                    _refuse_other_form(answer, recipe.result())
        except Exception as error:
            return course_error(error, folder)
        return None

    def is_usable(market: Market, settings: Any) -> bool:
        if (is_usable := suite.is_usable(market, settings)) and (error := fault(market, settings)):
            raise error
        return is_usable

    def is_well_behaved(market: Market, settings: Any) -> bool:
        return suite.is_well_behaved(market, settings) and not fault(market, settings)

    return Suite(checks, is_usable, is_well_behaved, terms=suite.terms)


def _earlier_answers(checks: Sequence[Check], settings: Settings) -> dict[str, tuple[Earlier, str]]:
    """By how a student would write each, such as `VaR["HS"]`."""
    found = {}
    for check in checks:
        function = check.function if isinstance(check.function, Function) and len(check.criteria) == 1 else None
        for answer in (answer for answer in check.criteria if isinstance(answer, Matches)):
            for field in (field for field in answer.fields if field.judged):
                label = answer.label(settings) + f'["{field.title}"]' * bool(field.path)
                found[label] = Earlier(answer, function), field.key
    return found


def _refuse_other_form(answer: Answer, result: Any) -> None:
    if isinstance(answer, SeriesAnswer):
        wanted, fits = "a Series with dates", isinstance(result, Column) and result.dates is not None
        fits = fits and bool((result.values == result.values).all())
        wanted += ", and no NaN after its first value"
    elif isinstance(answer, WordAnswer):
        wanted, fits = f"one of {', '.join(answer.options)}", isinstance(result, str) and result in answer.options
    else:
        labels = answer.labels if isinstance(answer, NumberAnswer) else ()
        numbers = [result.get(label) for label in labels] if labels and isinstance(result, Mapping) else [result]
        wanted = f"a dict with the numbers {', '.join(labels)}" if labels else "a number"
        fits = bool(labels) == isinstance(result, Mapping) and all(hasattr(n, "__float__") and n == n for n in numbers)
    if not fits:
        raise UsageError(f"for {answer.name}, {answer.compute.__name__} must return {wanted}.")
