"""Runs only the steps of a worked solution that a value needs: on other data, with edits, or with values put in."""

import ast
import copy
import threading
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from riskgrader.authoring.drawing import drawn_by, own_figures
from riskgrader.marking.cases import Held
from riskgrader.model.market import Market
from riskgrader.runner.marks import Mark
from riskgrader.worked.editing import Edit, compiled
from riskgrader.worked.flow import Flow, Variable
from riskgrader.worked.room import RANDOM, Room, random_state, seeded_state
from riskgrader.worked.statements import Statement

_MOST_NUMBERS = 4_000_000  # In the remembered results of edited steps.
_FEWEST_KEPT, _MOST_KEPT = 96, 4000  # Results, however large or small.


@dataclass(frozen=True)
class Scenario:
    market: Market
    seed: int = 0  # 0 leaves the solution's own seeds as they are.
    edits: frozenset[Edit] = frozenset()
    given: frozenset[tuple[Variable, Held]] = frozenset()

    @cached_property
    def replaced(self) -> frozenset[Variable]:
        return frozenset(variable for variable, _ in self.given)


class Steps:
    def __init__(self, statements: Sequence[Statement], flow: Flow, room: Room) -> None:
        self.statements, self.flow, self._room = statements, flow, room
        self.behind = lru_cache(maxsize=4096)(self._behind)
        self.needed = lru_cache(maxsize=4096)(self._needed)
        # Every edit starts from the right steps, so those must not be pushed out of memory by the edited ones.
        self._right_outputs = lru_cache(maxsize=1024)(self._run)
        self._other_outputs = cached(LRUCache(_MOST_NUMBERS, _numbers_in), lock=threading.Lock())(self._run)

    def _behind(self, variables: tuple[Variable, ...], replaced: frozenset[Variable] = frozenset()) -> list[Variable]:
        """These variables and all that they are computed from, nearest first."""
        found = dict.fromkeys(variables)
        for variable in (waiting := list(variables)):
            if variable not in replaced and variable[0] >= 0:
                new = [each for each in self.flow.inputs[variable[0]].values() if each not in found]
                found |= dict.fromkeys(new)
                waiting += new
        return list(found)

    def _needed(self, variables: tuple[Variable, ...], replaced: frozenset[Variable] = frozenset()) -> list[int]:
        """The statements that have to run for them, nearest first."""
        behind = self.behind(variables, replaced)
        return list(dict.fromkeys(number for number, name in behind if (number, name) not in replaced and number >= 0))

    def value(self, variable: Variable, scenario: Scenario) -> Any:
        if (given := dict(scenario.given).get(variable)) is not None:
            return given.fresh()
        if variable[0] < 0:
            return seeded_state(scenario.seed)
        # Only what lies behind a statement can matter to it, so its result is shared by all scenarios that agree there.
        needed, behind = self.needed((variable,), scenario.replaced), self.behind((variable,), scenario.replaced)
        narrowed = Scenario(
            scenario.market,
            0 if self.flow.random.isdisjoint(needed) else scenario.seed,
            frozenset(edit for edit in scenario.edits if edit.statement in needed),
            frozenset(pair for pair in scenario.given if pair[0] in behind),
        )
        is_changed = narrowed.seed or narrowed.edits or narrowed.given
        outputs = self._other_outputs if is_changed else self._right_outputs
        return outputs(variable[0], narrowed)[variable[1]]

    def _run(self, number: int, scenario: Scenario) -> dict[str, Any]:
        inputs = self._inputs(number, scenario)
        with self._room.entered(scenario.market), ExitStack() as stack:
            if isinstance(self.statements[number].node, ast.Import | ast.ImportFrom):
                stack.enter_context(self._room.importing())
            if number in self.flow.drawing:
                stack.enter_context(own_figures())
            self._room.furnish(inputs)
            self._execute(number, scenario)
            made = {**self._room.namespace, RANDOM: random_state() if RANDOM in inputs else None}
        return {name: made.get(name) for name in self.flow.outputs[number]}

    def _inputs(self, number: int, scenario: Scenario, without: Collection[int] = ()) -> dict[str, Any]:
        """Those that it changes are copies."""
        inputs, outputs = self.flow.inputs[number], self.flow.outputs[number]
        values = {name: self.value(each, scenario) for name, each in inputs.items() if each[0] not in without}
        return {name: _copied(value) if name in outputs else value for name, value in values.items()}

    def _execute(self, number: int, scenario: Scenario) -> None:
        edits = frozenset(edit for edit in scenario.edits if edit.statement == number)
        self._room.ticks, self._room.most_ticks = 0, 20 * self.flow.ticks[number] + 20_000
        exec(compiled(self.statements[number], edits, scenario.seed), self._room.namespace)

    def call(self, function: Variable, where: int, arguments: Mapping[str, Any], scenario: Scenario) -> Any:
        """With the globals as they stood at the statement `where`."""
        known = {**self.flow.known[where], function[1]: function}
        values = {name: self.value(each, scenario) for name, each in self.flow.needed([function[1]], known).items()}
        with self._room.entered(scenario.market):
            self._room.furnish({**values, RANDOM: seeded_state(scenario.seed)})
            self._room.most_ticks = 40 * self.flow.ticks[where] + 20_000
            return values[function[1]](**arguments)

    def drawn(self, numbers: Sequence[int], scenario: Scenario) -> list[Mark]:
        """What these statements draw together."""
        inputs = [self._inputs(number, scenario, without=numbers) for number in numbers]

        def draw() -> list[Any]:
            made: dict[str, Any] = {}
            for number, values in zip(numbers, inputs, strict=True):
                self._room.furnish({**made, **values})
                self._execute(number, replace(scenario, given=frozenset()))
                made |= {name: self._room.namespace.get(name) for name in self.flow.outputs[number] - {RANDOM}}
            return list(made.values())

        with self._room.entered(scenario.market):
            return drawn_by(draw, uses_bars=any(statement.uses_bars for statement in self.statements))


def _numbers_in(outputs: Mapping[str, Any]) -> int:
    """What a result counts for. An object of unknown size, such as a fit, is taken to be large."""
    smallest, largest = _MOST_NUMBERS // _MOST_KEPT, _MOST_NUMBERS // _FEWEST_KEPT

    def size(value: Any) -> int:
        if isinstance(value, np.ndarray | pd.Series | pd.DataFrame):
            return int(value.size)
        return 1 if np.isscalar(value) else largest

    return min(smallest + sum(map(size, outputs.values())), largest)


def _copied(value: Any) -> Any:
    try:
        return copy.deepcopy(value)
    except TypeError:  # As for a module that is imported again.
        return value
