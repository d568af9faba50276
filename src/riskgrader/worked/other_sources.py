"""The answers of a worked solution that are not values: its functions and its figures."""

import inspect
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from riskgrader.authoring.computing import AsOneValue, Computation, frozen, thawed
from riskgrader.authoring.earlier import Input
from riskgrader.authoring.sources import SEED, Source
from riskgrader.marking.cases import Case
from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.recipes import Mistake
from riskgrader.marking.shapes import MOST_AS_CELLS, Cell, Flattened
from riskgrader.marking.tolerance import Tolerance, Value, are_equal
from riskgrader.model.market import Market
from riskgrader.runner.plain import Column
from riskgrader.worked.annotations import Marked
from riskgrader.worked.editing import FITTING
from riskgrader.worked.solution import Solution
from riskgrader.worked.sources import WorkedSource
from riskgrader.worked.steps import Scenario
from riskgrader.worked.tolerances import EXACT, FITTED

_ARGUMENT = "argument "
_MOST_TRIALS = 3
_MOST_DRAWS = 2000  # Of a simulated array that is passed to a function.


@dataclass(frozen=True, eq=False)
class Defined:
    """The `compute` of a function in a worked solution."""

    solution: Solution
    marked: Marked

    def __call__(self) -> Any:
        return self.solution.steps.value(self.solution.variable(self.marked), Scenario(self.solution.market))

    def source(self, answer: Criterion, earlier: Mapping[str, Input], context: Context) -> Source:
        return _FunctionSource(self, answer, earlier)


class _FunctionSource(WorkedSource):
    def __init__(self, defined: Defined, answer: Criterion, earlier: Mapping[str, Input]) -> None:
        solution, marked = defined.solution, defined.marked
        variable, flow = (marked.statement.number, marked.name), solution.steps.flow
        self._defined, self._calls = defined, flow.calls.get(variable, [])
        self._where = self._calls[0][0] if self._calls else marked.statement.number
        helpers = flow.needed([marked.name], {**flow.known[self._where], marked.name: variable})
        super().__init__(solution, answer, earlier, tuple(helpers.values()), marked.statement.task)

    def _telling(self, conventions: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
        return list(conventions)

    def _computed_numbers(self) -> dict[str, float]:
        return {}

    def function(self, context: Context) -> Any:
        return self._defined()

    def run(self, arguments: Case) -> Any:
        given = {key.removeprefix(_ARGUMENT): value for key, value in arguments.items() if key.startswith(_ARGUMENT)}
        passed = {name: self._as_passed(name, value) for name, value in given.items()}
        return self.steps.call(self.ends[0], self._where, passed, self.scenario(arguments))

    def _as_passed(self, name: str, value: Any) -> Any:
        is_a_series = any(isinstance(arguments.get(name), pd.Series) for _, arguments in self._calls)
        return value.values.copy() if isinstance(value, Column) and not is_a_series else thawed(value)

    def called_with(self, case: Case, context: Context) -> Computation:
        return self._call_on(context.market, case)

    def _call_on(self, market: Market, case: Case) -> Computation:
        arguments = {_ARGUMENT + name: value for name, value in case.items()}
        return self._reference_on(market, None).changed(arguments)

    def trials(self) -> Sequence[Case]:
        """The solution's own calls of it. Empty if it draws random numbers, since no one result is then right."""
        if not self._calls:
            return []
        defaults = self._parameters()
        calls = [
            {name: _shortened(given.get(name, usual)) for name, usual in defaults.items()} for _, given in self._calls
        ]
        if not re.search(r"(?i)array|vector|series", self._prompt):  # Nothing says that it must take more than numbers.
            with_numbers = [call for call in calls if not any(np.ndim(value) for value in call.values())]
            calls = with_numbers or self._element_by_element(calls[0]) or calls
        trials = list(dict.fromkeys(frozen(call) for call in calls))
        trials = trials[:: 1 + (len(trials) - 1) // _MOST_TRIALS]
        return [] if self._is_random(trials[0]) else trials

    def _element_by_element(self, call: dict[str, Any]) -> list[dict[str, Any]]:
        """Calls with single numbers from its arrays, if each gives that element of the result."""

        def at(position: int) -> dict[str, Any]:
            return {name: np.asarray(each)[position].item() if np.ndim(each) else each for name, each in call.items()}

        def result(arguments: dict[str, Any]) -> Any:
            return self._call_on(self.solution.market, frozen(arguments)).result()

        with suppress(Exception):  # Most functions of a series cannot take a number.
            whole = np.asarray(result(call), float)
            positions = [0, len(whole) // 2, len(whole) - 1]
            if whole.ndim == 1 and np.allclose([result(at(each)) for each in positions], whole[positions]):
                return [at(each) for each in positions]
        return []

    def _parameters(self) -> dict[str, Any]:
        """With their defaults. Students need not have trailing ones that no call gives and the prompt omits."""
        parameters = list(inspect.signature(self._defined()).parameters.values())
        given = {name for _, arguments in self._calls for name in arguments}
        while (
            parameters
            and parameters[-1].name not in given
            and not re.search(rf"\b{parameters[-1].name}\b", self._prompt)
        ):
            parameters.pop()
        return {parameter.name: parameter.default for parameter in parameters}

    def _is_random(self, case: Case) -> bool:
        call = self._call_on(self.solution.market, case)
        first, second = (AsOneValue(Flattened())(call.changed({SEED: seed})).get("value") for seed in (1, 2))
        return first is not None and not are_equal(first, second)

    def tolerance(self, cell: Cell, value: Value, context: Context) -> Tolerance:
        is_fitted = any(self.solution.statements[number].calls & FITTING for number in self.needed)
        size = float(np.nanmean(np.abs(value.values))) if isinstance(value, Column) else abs(value)
        relative = 5 * FITTED if is_fitted else EXACT
        return self.answer.tolerance or Tolerance(rel=relative, abs=relative * size / 100 + 1e-12, decimals=4)


def _shortened(argument: Any) -> Any:
    """A long array becomes a series, so that the student's function can be given either."""
    if isinstance(argument, np.ndarray) and argument.ndim == 1 and len(argument) > MOST_AS_CELLS:
        argument = pd.Series(argument)
    is_simulated = isinstance(argument, pd.Series) and len(argument) > 10 * _MOST_DRAWS
    return argument.iloc[:_MOST_DRAWS] if is_simulated else argument


@dataclass(frozen=True, eq=False)
class Drawn:
    """The `compute` of the figure under one heading."""

    solution: Solution
    task: str

    @property
    def numbers(self) -> list[int]:
        drawing = self.solution.steps.flow.drawing
        return [each.number for each in self.solution.statements if each.task == self.task and each.number in drawing]

    def __call__(self) -> Any:
        return self.solution.steps.drawn(self.numbers, Scenario(self.solution.market))

    def source(self, answer: Criterion, earlier: Mapping[str, Input], context: Context) -> Source:
        return _FigureSource(self, answer, earlier)


class _FigureSource(WorkedSource):
    def __init__(self, drawn: Drawn, answer: Criterion, earlier: Mapping[str, Input]) -> None:
        self._numbers = drawn.numbers
        read = (each for number in self._numbers for each in drawn.solution.steps.flow.inputs[number].values())
        ends = tuple(dict.fromkeys(each for each in read if each[0] not in self._numbers))
        super().__init__(drawn.solution, answer, earlier, ends, drawn.task)

    def _is_input(self, key: str) -> bool:
        return True

    def _conventions_and_mistakes(self) -> tuple[list[dict[str, Any]], list[Mistake]]:
        return [], []

    def run(self, arguments: Case) -> Any:
        return self.steps.drawn(self._numbers, self.scenario(arguments))

    def _is_charged_before(self, earlier: Input) -> bool:
        return True  # A figure may also show this task's own wrong answers.
