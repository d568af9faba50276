"""An earlier answer as an input to a later one: the right value, and the student's own in its place."""

import inspect
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from riskgrader.authoring.computing import held
from riskgrader.authoring.rebuilding import as_python, rebuilt
from riskgrader.marking.cases import Form, Held
from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.follow_through import Earlier
from riskgrader.marking.functions import FunctionAnswer
from riskgrader.marking.shapes import Cell
from riskgrader.marking.tolerance import Tolerance, Value
from riskgrader.marking.verdicts import Own
from riskgrader.runner.child.encode import MOST_ROWS
from riskgrader.runner.plain import Column
from riskgrader.runner.remembering import remembered_for_the_submission

_SAME = Tolerance(rel=1e-10, abs=1e-14)
_MOST_CALLS = 10_000
_MOST_REMEMBERED = 400


@dataclass(frozen=True, eq=False)
class Input:
    task: str
    right: Callable[[Context], Any]  # As a Python object.

    @property
    def criteria(self) -> Sequence[Criterion]:
        return ()

    def theirs(self, context: Context) -> list[tuple[Own, Hashable]]:
        """Each form that the student's own may take. None if theirs is absent, or just the same."""
        return []


@dataclass(frozen=True, eq=False)
class ValueInput(Input):
    parts: Mapping[Cell, tuple[Earlier, str]]  # With the key of each one's field.

    @property
    def criteria(self) -> Sequence[Criterion]:
        return [earlier.answer for earlier, _ in self.parts.values()]

    def theirs(self, context: Context) -> list[tuple[Own, Hashable]]:
        owns, values, is_the_same = [], {}, True
        for cell, (earlier, key) in self.parts.items():
            for own in (own for own in earlier(context) if key in own.values):
                is_the_same = is_the_same and own.is_right and _is_exact(own, earlier, key, context)
                owns.append(own)
                values[cell] = own.values[key]
        if is_the_same:
            return []
        source = min(owns, key=lambda own: own.is_right)
        return [(source, form) for form in forms_of(self.right(context), values)]


def _is_exact(own: Own, earlier: Earlier, key: str, context: Context) -> bool:
    right = earlier.answer.recipes(context)[0].values().get(key)
    return right is not None and _are_the_same(own.values[key], right)


_are_the_same = remembered_for_the_submission(_SAME.accepts)


def forms_of(right: Any, values: Mapping[Cell, Value]) -> list[Held]:
    """Students share many values, and every later answer asks again, so these are remembered."""
    contents = tuple((cell, _content(value)) for cell, value in values.items())
    return _forms_of(Held(id(right), right), Held(contents, values))


def _content(value: Value) -> Hashable:
    if isinstance(value, Column):
        return value.content, None if value.dates is None else value.dates.tobytes()
    return value


@lru_cache(maxsize=_MOST_REMEMBERED)
def _forms_of(right: Held, theirs: Held) -> list[Held]:
    """A series may be meant on the right one's days, or on its own."""
    forms = []
    has_series = any(isinstance(value, Column) for value in theirs.value.values())
    for keeps_days in (True, False) if has_series else (True,):
        with suppress(TypeError, ValueError, IndexError):  # As for a fitted model, which cannot be put together.
            forms.append(held(rebuilt(right.value, theirs.value, keeps_days)))
    return list(dict.fromkeys(forms))


@dataclass(frozen=True, eq=False)
class FunctionInput(Input):
    answer: FunctionAnswer

    @property
    def criteria(self) -> Sequence[Criterion]:
        return [self.answer]

    def theirs(self, context: Context) -> list[tuple[Own, Hashable]]:
        verdict = context.verdicts.get(self.answer)
        if not verdict or verdict.state != "wrong" or verdict.form is None or context.refuses(self.answer):
            return []
        function = _Theirs(self.answer, verdict.form, inspect.signature(self.right(context)), context)
        return [(Own(self.answer.label(context.settings), {}, False), Held((self, context.run), function))]


class _Theirs:
    """Stands in for the right function, and passes each call on to the student's process."""

    def __init__(self, answer: FunctionAnswer, form: Form, signature: inspect.Signature, context: Context) -> None:
        self._answer, self._form, self._signature, self._work = answer, form, signature, context.work
        self._calls = 0

    def __deepcopy__(self, memo: object) -> "_Theirs":
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()
        arguments = [bound.arguments[name] for name in self._answer.parameters]
        arguments = [arguments[at] for at in self._form.order] or arguments
        results = [self._call(piece) for piece in _pieces(arguments)]
        return results[0] if len(results) == 1 else np.concatenate(results)

    def _call(self, arguments: Sequence[Any]) -> Any:
        self._calls += 1
        if self._calls > _MOST_CALLS:
            raise ValueError("It is called too often")
        outcome = self._work.call(self._form.name or self._answer.name, tuple(arguments), self._form.as_defined)
        if outcome.error:
            raise ValueError(outcome.error)
        return as_python(outcome.value, next((each.index for each in arguments if isinstance(each, pd.Series)), None))


def _pieces(arguments: Sequence[Any]) -> Iterator[Sequence[Any]]:
    """A reply holds only so many values, so simulated arrays go in pieces."""
    longest = max((len(each) for each in arguments if isinstance(each, np.ndarray) and each.ndim == 1), default=1)
    for start in range(0, longest, MOST_ROWS):
        is_long = [isinstance(each, np.ndarray) and each.shape == (longest,) for each in arguments]
        yield [each[start : start + MOST_ROWS] if long else each for each, long in zip(arguments, is_long, strict=True)]
