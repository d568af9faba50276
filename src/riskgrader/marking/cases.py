"""The input that a student's function is called with, and the code that makes it again by hand."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from riskgrader.runner.plain import Column

SERIES, ARRAY, BOOLEAN_SERIES, BOOLEAN_ARRAY, LIST = range(5)


class Form(NamedTuple):
    """How a function has to be called."""

    container: int
    as_defined: bool = False  # With the globals that it had then, because a later cell reuses one of their names.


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


@lru_cache(maxsize=256)
def _built(source: Generated) -> Column:
    namespace: dict[str, Any] = {"np": np, "pd": pd}
    exec(source.code("x"), namespace)
    return Column(namespace["x"].to_numpy(float), namespace["x"].index.to_numpy().astype("datetime64[D]"))


Argument: TypeAlias = Generated | Column | float | str
Case: TypeAlias = tuple[Argument, ...]


def built(case: Case) -> list[Any]:
    return [_built(argument) if isinstance(argument, Generated) else argument for argument in case]


def replacing(case: Case, position: int, argument: Argument) -> Case:
    return (*case[:position], argument, *case[position + 1 :])


def are_alike(case: Case, other: Case) -> bool:
    pairs = zip(built(case), built(other), strict=True)
    return all(
        len(a) == len(b) and np.allclose(a.values, b.values, rtol=1e-2) if isinstance(a, Column) else a == b
        for a, b in pairs
    )


def is_binary(argument: Any) -> bool:
    return isinstance(argument, Column) and bool(np.isin(argument.values, (0, 1)).all())


def in_form(case: Case, form: int) -> tuple[Any, ...]:
    """Fresh objects, since the function may change them."""

    def converted(column: Column) -> Any:
        whole = bool if form in (BOOLEAN_SERIES, BOOLEAN_ARRAY) else int
        values = column.values.astype(whole if is_binary(column) else float)
        if form in (SERIES, BOOLEAN_SERIES):
            index = None if column.dates is None else pd.DatetimeIndex(column.dates.astype("datetime64[ns]"))
            return pd.Series(values, index)
        return values.tolist() if form == LIST else values

    return tuple(converted(argument) if isinstance(argument, Column) else argument for argument in built(case))


def as_code(function: str, parameters: Sequence[str], case: Case, form: int) -> str:
    suffix = ["", ".to_numpy(copy=True)", ".astype(bool)", ".to_numpy(bool)", ".tolist()"][form]
    # Not the parameter's own name, which may be one of the student's variables.
    named = [(f"demo_{name}", argument) for name, argument in zip(parameters, case, strict=True)]
    setup = [argument.code(name) for name, argument in named if isinstance(argument, Generated)]
    arguments = [name + suffix if isinstance(argument, Generated) else repr(argument) for name, argument in named]
    return "\n".join([*setup, f"{function}({', '.join(arguments)})"])
