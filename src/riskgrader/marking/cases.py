"""The input that a student's function is called with, and the code that makes it again by hand."""

import copy
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from riskgrader.runner.plain import Column

SERIES, ARRAY, BOOLEAN_SERIES, BOOLEAN_ARRAY, LIST = range(5)


class Form(NamedTuple):
    """How a function has to be called."""

    container: int
    as_defined: bool = False  # With the globals that it had then, because a later cell reuses one of their names.
    name: str = ""  # The student's own for it.
    order: tuple[int, ...] = ()  # Of its arguments, if that is not the task's.


@dataclass(frozen=True)
class Held:
    """Any value as an argument, which can be hashed and compared by its key."""

    key: Hashable
    value: Any = field(compare=False, repr=False)

    def fresh(self) -> Any:
        return copy.deepcopy(self.value)


@dataclass(frozen=True)
class Generated:
    """A series defined by the very lines that a student is shown, in which `{x}` is its name."""

    lines: tuple[str, ...]

    def then(self, line: str) -> "Generated":
        return Generated((*self.lines, line))

    def code(self, name: str) -> str:
        return "\n".join(self.lines).replace("{x}", name)


def generated(values: str, days: int, *steps: str) -> Generated:
    dates = f'{{x}}.index = pd.bdate_range("2001-01-01", periods={days})'
    return Generated((f"{{x}} = pd.Series({values})", *steps, dates))


def as_column(given: pd.Series) -> Column:
    is_dated = isinstance(given.index, pd.DatetimeIndex)
    return Column(given.to_numpy(float), given.index.to_numpy().astype("datetime64[D]") if is_dated else None)


def as_series(column: Column) -> pd.Series:
    index = None if column.dates is None else pd.DatetimeIndex(column.dates.astype("datetime64[ns]"))
    return pd.Series(column.values.copy(), index)


@lru_cache(maxsize=256)
def _built(source: Generated) -> Column:
    namespace: dict[str, Any] = {"np": np, "pd": pd}
    exec(source.code("x"), namespace)
    return as_column(namespace["x"])


class Case(dict[str, Any]):
    """A function's arguments, by name and in order. It is never changed once made."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self.items()))

    def but(self, **changes: Any) -> "Case":
        return Case(self | changes)

    def built(self) -> dict[str, Any]:
        return {name: _built(given) if isinstance(given, Generated) else given for name, given in self.items()}

    def is_like(self, other: "Case") -> bool:
        return all(
            _are_alike(a, b) if isinstance(a, Column) and isinstance(b, Column) else a == b
            for a, b in zip(self.built().values(), other.built().values(), strict=True)
        )


def _are_alike(first: Column, second: Column) -> bool:
    return len(first) == len(second) and bool(np.allclose(first.values, second.values, rtol=1e-2))


def is_binary(argument: Any) -> bool:
    return isinstance(argument, Column) and bool(np.isin(argument.values, (0, 1)).all())


def in_form(case: Case, form: int) -> tuple[Any, ...]:
    """Fresh objects, since the function may change them."""

    def converted(column: Column) -> Any:
        whole = bool if form in (BOOLEAN_SERIES, BOOLEAN_ARRAY) else int
        values = column.values.astype(whole if is_binary(column) else float)
        if form in (SERIES, BOOLEAN_SERIES):
            return as_series(column.holding(values))
        return values.tolist() if form == LIST else values

    given = (each.fresh() if isinstance(each, Held) else each for each in case.built().values())
    return tuple(converted(argument) if isinstance(argument, Column) else argument for argument in given)


def as_code(function: str, case: Case, form: int) -> str:
    """Empty if an argument is a series that no code makes."""
    if any(isinstance(argument, Column | Held) for argument in case.values()):
        return ""
    suffix = ["", ".to_numpy(copy=True)", ".astype(bool)", ".to_numpy(bool)", ".tolist()"][form]
    # Not the parameter's own name, which may be one of the student's variables.
    named = [(f"demo_{name}", argument) for name, argument in case.items()]
    setup = [argument.code(name) for name, argument in named if isinstance(argument, Generated)]
    arguments = [name + suffix if isinstance(argument, Generated) else repr(argument) for name, argument in named]
    return "\n".join([*setup, f"{function}({', '.join(arguments)})"])
