"""Finds the faults in an instructor's exercises before any work is graded, so that none is charged to a student."""

import inspect
import keyword
import re
from collections.abc import Iterator, Mapping
from typing import Any, get_args

import numpy as np

from riskgrader.authoring.computing import Call, Computation, as_plain, frozen
from riskgrader.common.errors import UsageError, refuse_unknown
from riskgrader.marking.answers import Answer, FitAnswer, NumberAnswer, SeriesAnswer, TableAnswer
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.exercises import Exercise
from riskgrader.marking.functions import FunctionAnswer
from riskgrader.marking.recipes import Changes
from riskgrader.marking.shapes import cells_of, started_series
from riskgrader.marking.simulated import SimulatedAnswer
from riskgrader.marking.words import WordAnswer
from riskgrader.model.results import Kind
from riskgrader.runner.plain import Column, Fitted

KINDS = [kind for kind in get_args(Kind) if kind != "follow-through"]


def problems(exercise: Exercise, taken: set[str]) -> Iterator[str]:
    """`taken` are the names of earlier tasks' answers."""
    if not isinstance(exercise.points, int | float) or (exercise.points > 0) != bool(exercise.parts):
        yield "it needs points above 0 if it has answers, and 0 if it has only a written part"
    if not (exercise.parts or exercise.written):
        yield "it has neither answers nor a written part"
    for answer in exercise.answers:
        if not isinstance(answer, Criterion):
            yield "each answer must be a SeriesAnswer, a NumberAnswer or another kind of answer"
        for name in answer.names:
            if not name.isidentifier() or keyword.iskeyword(name) or name in taken:
                yield f"`{name}` is not a Python name, or is an earlier task's"
        if answer.compute:
            yield from _of_arguments(answer)
            yield from _of_mistakes(answer)
            yield from _of_trials(answer)
        if answer.function and (len(exercise.answers) > 1 or not isinstance(answer, Answer)):
            yield "a function stands for the whole exercise, so that must have one answer, which is not a word"


def _of_arguments(answer: Criterion) -> Iterator[str]:
    ways = [way for mistake in answer.mistakes if not callable(mistake.ways) for way in mistake.ways]
    if not all(isinstance(way, Mapping) for way in (*ways, *answer.accepted, *answer.trials)):
        yield 'ways, accepted and trials are each a list of dicts, such as [{"lag": 0}]'
    seed = {"seed": 0} if isinstance(answer, SimulatedAnswer) else {}
    uses = answer.uses if isinstance(answer.uses, Mapping) else {}
    for given in (uses, seed, *ways, *answer.accepted, *answer.trials):
        yield from _unknown_keys(answer, given)


def _unknown_keys(answer: Criterion, given: Changes) -> Iterator[str]:
    assert answer.compute
    parameters = inspect.signature(answer.compute).parameters
    for name in given.keys() - parameters.keys():
        yield f'"{name}" is not a parameter of {answer.compute.__name__}({", ".join(parameters)})'


def _of_mistakes(answer: Criterion) -> Iterator[str]:
    for mistake in answer.mistakes:
        refuse_unknown([mistake.kinds] if isinstance(mistake.kinds, str) else mistake.kinds, KINDS, "a kind of mistake")
        if not (mistake.ways and 0 <= mistake.credit <= 1) or isinstance(answer, WordAnswer):
            yield f"{mistake.name} needs its ways, a credit from 0 to 1, and an answer that is not a word"
        for way in () if callable(mistake.ways) else mistake.ways:
            if unknown := set(re.findall(r"\{(\w*)", mistake.diagnosis)) - {"asked", *way}:
                yield f"{mistake.name}'s diagnosis has {{{unknown.pop()}}}, which one of its ways does not change"


def _of_trials(answer: Criterion) -> Iterator[str]:
    name = answer.name if isinstance(answer, FunctionAnswer) else answer.function
    if name and (len(answer.trials) < 2 or len({tuple(trial) for trial in answer.trials}) > 1):
        yield f"`{name}` needs at least two trials, with the same parameters in the same order"
    for trial in answer.trials:
        if len({len(each) for each in frozen(trial).built().values() if isinstance(each, Column)}) > 1:
            yield "the series in one trial must have the same days, or right functions would fail on it"


def refuse_other_form(answer: Criterion, result: Any, reference: Computation) -> None:
    """Once a plain function has been run."""
    if not (answer.compute and isinstance(reference.run, Call)):
        return
    computed_ways = (way for mistake in answer.mistakes if callable(mistake.ways) for way in mistake.ways(reference))
    for problem in (problem for way in computed_ways for problem in _unknown_keys(answer, way)):
        raise UsageError(f"{problem}.")
    if wanted := _form_wanted(answer, result):
        raise UsageError(f"for {answer.name}, {answer.compute.__name__} must return {wanted}.")


def _form_wanted(answer: Criterion, result: Any) -> str:
    """Empty if the result has it."""
    plain = as_plain(result)
    if isinstance(answer, SeriesAnswer):
        series = started_series(plain) if isinstance(plain, Column) else None
        fits = isinstance(series, Column) and series.dates is not None and np.isfinite(series.values).all()
        return "" if fits else "a Series with dates, and no NaN after its first value"
    if isinstance(answer, WordAnswer):
        return "" if isinstance(result, str) and result in answer.options else f"one of {', '.join(answer.options)}"
    cells = cells_of(plain)
    if isinstance(answer, NumberAnswer):
        found = {cell.indexes[0].label if cell.indexes else "" for cell in cells if not cell.is_a_series}
        if answer.labels:
            return "" if found >= set(answer.labels) else f"a dict with the numbers {', '.join(answer.labels)}"
        return "" if found == {""} else "a number"
    if isinstance(answer, FitAnswer) and not isinstance(plain, Fitted):
        return "a model that arch or statsmodels has fitted"
    return "a table of numbers" if isinstance(answer, TableAnswer) and len(cells) < 2 else ""
