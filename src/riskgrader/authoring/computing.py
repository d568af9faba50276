"""Recipes that are calls of plain code: an instructor's function, or some steps of a worked solution."""

import inspect
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import joblib
import numpy as np
import pandas as pd

from riskgrader.marking.cases import Case, Generated, Held, as_column, as_series
from riskgrader.marking.fields import Values
from riskgrader.marking.recipes import Changes, Recipe
from riskgrader.marking.shapes import MOST_AS_CELLS, Flattened, cells_of
from riskgrader.runner.child.encode import Encoder
from riskgrader.runner.plain import Column, Plain, decode


def as_plain(result: Any) -> Plain:
    """Just as a student's would be read."""
    return decode(Encoder().encode(result))


def by_cell(computation: "Computation") -> Values:
    return {cell.key: value for cell, value in cells_of(as_plain(computation.result())).items()}


@dataclass(frozen=True)
class AsOneValue:
    flattened: Flattened

    def __call__(self, computation: "Computation") -> Values:
        value = self.flattened(as_plain(computation.result()))
        return {} if value is None else {"value": value}


@dataclass(frozen=True)
class Computation(Recipe):
    """Its arguments are its steps."""

    run: Callable[[Case], Any]
    arguments: Case
    view: Callable[["Computation"], Values] = by_cell

    def result(self) -> Any:
        return self.run(self.arguments)

    def values(self) -> Values:
        if not (values := _values(self)):
            raise ValueError("It cannot be computed")
        return values

    def step(self, name: str) -> Any:
        return self.arguments.get(name, self.run.default(name) if isinstance(self.run, Call) else None)

    def changed(self, changes: Changes) -> Self:
        return self.but(arguments=self.arguments.but(**frozen(changes)))


@lru_cache(maxsize=4096)
def _values(computation: Computation) -> Values:
    try:
        return computation.view(computation)
    except Exception:  # A mistake, or a student's own earlier answer, can lead it anywhere.
        return {}


@dataclass(frozen=True)
class Call:
    function: Callable[..., Any]

    def __call__(self, arguments: Case) -> Any:
        return self.function(**{name: thawed(given) for name, given in arguments.built().items()})

    def default(self, name: str) -> Any:
        parameter = inspect.signature(self.function).parameters.get(name)
        return parameter.default if parameter and parameter.default is not parameter.empty else None


def frozen(arguments: Mapping[str, Any]) -> Case:
    return Case({name: _frozen(given) for name, given in arguments.items()})


def _frozen(given: Any) -> Hashable:
    is_a_series = isinstance(given, pd.Series) and len(given) > MOST_AS_CELLS and given.dtype.kind in "fiub"
    if is_a_series:
        return as_column(given)
    if isinstance(given, np.generic):
        return given.item()  # type: ignore[no-any-return]
    is_hashable = isinstance(given, Hashable | Generated) and not isinstance(given, pd.Series | pd.DataFrame)
    return given if is_hashable else held(given)


def held(value: Any) -> Held:
    return Held(joblib.hash(value), value)


def thawed(given: Any) -> Any:
    if isinstance(given, Column):
        return as_series(given)
    return given.fresh() if isinstance(given, Held) else given
