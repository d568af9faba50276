"""Turns an instructor's `Answer` into the criteria that the machinery judges."""

import inspect
import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, Self

import numpy as np
import pandas as pd

from riskgrader.authoring.exercises import Answer, NumberAnswer, SeriesAnswer, WordAnswer
from riskgrader.authoring.returns import halfway, no_look_ahead
from riskgrader.market import Market
from riskgrader.marking.cases import Case, Generated, as_column, as_series
from riskgrader.marking.choices import Choice, option_meant
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field, Values, labelled, lone_number, series
from riskgrader.marking.follow_through import Earlier
from riskgrader.marking.functions import Function
from riskgrader.marking.look_ahead import days_to_shock
from riskgrader.marking.matches import Matches, Search
from riskgrader.marking.recipes import Changes, Mistake, Recipe
from riskgrader.marking.verdicts import Given, Own
from riskgrader.runner.plain import Column

VALUE = "value"
Used = Mapping[str, tuple[Earlier, str]]  # By parameter: the earlier answer, and the key of its field.


@dataclass(frozen=True, eq=False)
class _Unhashable:
    value: Any


@dataclass(frozen=True)
class Computed(Recipe):
    """A call of the instructor's function. Its parameters are the steps."""

    compute: Callable[..., Any]
    arguments: Case

    def step(self, name: str) -> Any:
        parameter = inspect.signature(self.compute).parameters.get(name)
        return self.arguments.get(name, parameter and parameter.default)

    def changed(self, changes: Changes) -> Self:
        return replace(self, arguments=self.arguments.but(**_frozen(changes)))

    def result(self) -> Any:
        return _result(self)

    def values(self) -> Values:
        try:
            result = self.result()
            parts = result if isinstance(result, Mapping) else {VALUE: result}
            return {str(key): part if isinstance(part, Column) else float(part) for key, part in parts.items()}
        except Exception as error:  # A mistake, or a student's own earlier answer, can lead it anywhere.
            raise ValueError("It cannot be computed") from error


@lru_cache(maxsize=1024)
def _result(recipe: Computed) -> Any:
    result = recipe.compute(**{name: _thawed(given) for name, given in recipe.arguments.items()})
    if isinstance(result, pd.Series | np.ndarray):
        column = as_column(pd.Series(result))
        return column[int(np.isfinite(column.values).argmax()) :]
    return result


def _frozen(arguments: Mapping[str, Any]) -> Case:
    def frozen(given: Any) -> Any:
        if isinstance(given, pd.Series):
            return as_column(given)
        return given if isinstance(given, Hashable) else _Unhashable(given)

    return Case({name: frozen(given) for name, given in arguments.items()})


def _thawed(given: Any) -> Any:
    if isinstance(given, Column):
        return as_series(given)
    return given.value if isinstance(given, _Unhashable) else given


@lru_cache(maxsize=256)
def _inputs(answer: Answer, market: Market, settings: Any) -> Case:
    return _frozen(answer.inputs(market.frame.copy(), settings) if answer.inputs else {})


def _with_conventions(answer: Answer, arguments: Case) -> list[Computed]:
    reference = Computed(answer.compute, arguments)
    return [reference, *(reference.changed(changes) for changes in answer.accepted)]


@lru_cache(maxsize=256)
def _reference_value(recipe: Recipe, key: str) -> Any:
    return recipe.values()[key]


def right(answer: Answer, used: Used, context: Context) -> list[Computed]:
    earlier = {name: _reference_value(e.answer.recipes(context)[0], key) for name, (e, key) in used.items()}
    return _with_conventions(answer, _inputs(answer, context.market, context.settings).but(**earlier))


def _given_own(answer: Answer, used: Used, context: Context) -> Iterator[tuple[Own, Computed]]:
    """With each earlier answer that the student has in place of the reference's: on the same days, and on their own."""
    owns = {name: (own, key) for name, (earlier, key) in used.items() for own in earlier(context) if key in own.values}
    usual = right(answer, used, context)[0].arguments
    for keeps_days in (True, False) if owns else ():
        theirs = {name: _fitted(own.values[key], usual[name], keeps_days) for name, (own, key) in owns.items()}
        source = min((own for own, _ in owns.values()), key=lambda own: own.is_right)
        yield from ((source, recipe) for recipe in _with_conventions(answer, usual.but(**theirs)))


def _fitted(theirs: Any, usual: Any, keeps_days: bool) -> Any:
    if not (isinstance(theirs, Column) and isinstance(usual, Column)):
        return theirs
    aligned = usual.holding(theirs.on_days_of(usual))
    return aligned if keeps_days and np.isfinite(aligned.values).mean() > 0.9 else theirs[np.isfinite(theirs.values)]


def _fields(answer: Answer) -> list[Field]:
    if isinstance(answer, NumberAnswer) and answer.labels:
        return [labelled(label, answer.tolerance) for label in answer.labels]
    return [Field(VALUE, answer.tolerance, read=series if isinstance(answer, SeriesAnswer) else lone_number)]


def criterion(answer: Answer, used: Used, title: str) -> Matches | Choice:
    if isinstance(answer, WordAnswer):
        return _choice(answer, used)

    def follows(_: Matches, context: Context) -> Iterator[Given]:
        return (Given(own, recipe) for own, recipe in _given_own(answer, used, context) if recipe.is_computable())

    def forecast_days(context: Context) -> Sequence[np.datetime64]:
        return days_to_shock(right(answer, used, context)[0].result().dates)

    return Matches(
        answer.name,
        _fields(answer),
        partial(right, answer, used),
        answer.mistakes,
        [follows],
        row=answer.row,
        forecast_days=forecast_days if isinstance(answer, SeriesAnswer) and answer.is_forecast else None,
        search=Search(re.sub("[{}]", "", title), is_daily=isinstance(answer, SeriesAnswer)),
        weight=answer.weight,
    )


def _choice(answer: WordAnswer, used: Used) -> Choice:
    def follows(context: Context) -> Iterator[tuple[Own, list[str]]]:
        for own, recipe in _given_own(answer, used, context):
            try:
                yield own, [recipe.result()]
            except Exception:  # Their earlier answer is not one that the function can take.
                continue

    return Choice(
        answer.name,
        partial(option_meant, tuple(answer.options)),
        lambda context: [recipe.result() for recipe in right(answer, used, context)],
        Mistake(f"wrong-{answer.name}".replace("_", "-"), "method", f"is not the right {answer.name}", answer.hint),
        follows,
        row=answer.row,
        weight=answer.weight,
    )


def function(answer: Answer, used: Used) -> Function:
    trials = [_frozen(trial) for trial in answer.trials]

    def course_case(context: Context) -> Case:
        reference = right(answer, used, context)[0]
        return Case({name: reference.step(name) for name in trials[0]})

    is_forecast = isinstance(answer, SeriesAnswer) and answer.is_forecast
    has_returns = isinstance(next(iter(trials[0].values())), Generated)
    return Function(
        answer.function,
        _fields(answer),
        lambda **arguments: _with_conventions(answer, Case(arguments)),
        trials,
        trials,
        course_case,
        answer.mistakes,
        [no_look_ahead(halfway)] if is_forecast and has_returns else [],
        window="window",
    )
