"""Runs a worked solution once from the top, to learn which statement feeds which."""

import copy
import functools
import inspect
import numbers
import pickle
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

import joblib
import numpy as np
import pandas as pd

from riskgrader.authoring.drawing import own_figures
from riskgrader.common.errors import UsageError
from riskgrader.model.market import Market
from riskgrader.worked.editing import compiled
from riskgrader.worked.room import RANDOM, Room, random_state, seeded_state
from riskgrader.worked.statements import Statement

Variable = tuple[int, str]  # The statement that set it, and its name.

_PLOTTING = ("matplotlib", "seaborn", "plotly", "statsmodels.graphics")
_PLAIN_DATA = (numbers.Number, str, np.ndarray, pd.Series, pd.DataFrame)
_MOST_CALLS = 30


@dataclass
class Flow:
    """By statement."""

    known: list[dict[str, Variable]] = field(default_factory=list)  # Each name as it stood just before.
    inputs: list[dict[str, Variable]] = field(default_factory=list)
    outputs: list[set[str]] = field(default_factory=list)
    ticks: list[int] = field(default_factory=list)
    costs: list[int] = field(default_factory=list)  # In about a ten-thousandth of a second.
    drawing: set[int] = field(default_factory=set)
    random: set[int] = field(default_factory=set)  # Those that draw random numbers.
    reads_later: dict[Variable, set[str]] = field(default_factory=dict)  # For a function, or what holds one.
    calls: dict[Variable, list[tuple[int, dict[str, Any]]]] = field(default_factory=dict)  # Where, and with what.

    def needed(self, names: Collection[str], known: dict[str, Variable]) -> dict[str, Variable]:
        """These, and the globals that their functions read."""
        found: dict[str, Variable] = {}
        waiting = sorted(names)
        for name in waiting:
            if name in known and name not in found:
                found[name] = known[name]
                waiting += sorted(self.reads_later.get(known[name], ()))
        return found


def learn(statements: Sequence[Statement], functions: Collection[Variable], room: Room, market: Market) -> Flow:
    """The calls of `functions` are recorded. An error is raised with the place of the statement."""
    flow, known = Flow(), dict[str, Variable]()
    with room.entered(market), room.importing(), own_figures():
        room.furnish({RANDOM: seeded_state(0)})
        for statement in statements:
            inputs = flow.needed(statement.reads, known)
            flow.known.append(dict(known))
            flow.inputs.append(inputs)
            _run(statement, flow, room)
            for name in flow.outputs[-1]:
                known[name] = variable = (statement.number, name)
                if not isinstance(room.namespace.get(name, 0), _PLAIN_DATA):
                    held = (flow.reads_later.get(each, set()) for each in inputs.values())
                    flow.reads_later[variable] = statement.reads_later.union(*held)
                if variable in functions:
                    room.namespace[name] = _recording(room.namespace[name], flow, flow.calls.setdefault(variable, []))
    flow.known.append(known)
    return flow


def _run(statement: Statement, flow: Flow, room: Room) -> None:
    namespace, inputs = room.namespace, flow.inputs[-1]
    before, objects = {name: _digest(namespace.get(name)) for name in inputs}, dict(namespace)
    state, room.ticks = pickle.dumps(random_state()), 0
    try:
        exec(compiled(statement, frozenset(), 0), namespace)
    except Exception as error:
        advice = " Only CSV files in the same folder can be read." if isinstance(error, FileNotFoundError) else ""
        raise UsageError(f"{statement.place}: {type(error).__name__}: {str(error).rstrip('.')}.{advice}") from error
    rebound = {name for name, value in namespace.items() if objects.get(name, objects) is not value}
    changed = {name for name, digest in before.items() if digest != _digest(objects.get(name))}
    outputs = ((statement.stores & namespace.keys()) | rebound | changed) - {"__builtins__"}
    if pickle.dumps(random_state()) != state:
        outputs.add(RANDOM)
        inputs[RANDOM] = flow.known[-1].get(RANDOM, (-1, RANDOM))
    is_a_generator = (isinstance(objects[name], np.random.Generator | np.random.RandomState) for name in changed)
    if RANDOM in outputs or any(is_a_generator) or statement.calls & {"default_rng", "RandomState", "rvs", "sample"}:
        flow.random.add(statement.number)
    if statement.seems_to_draw or any(_is_for_plotting(objects.get(name)) for name in inputs):
        flow.drawing.update([] if statement.is_a_definition else [statement.number])
    sizes = (np.size(namespace[name]) for name in outputs if isinstance(namespace.get(name), _PLAIN_DATA))
    flow.outputs.append(outputs)
    flow.ticks.append(room.ticks)
    flow.costs.append(5 + room.ticks + int(sum(sizes)) // 2000)


def _is_for_plotting(value: object) -> bool:
    if isinstance(value, np.ndarray) and value.dtype == object and value.size:
        value = value.flat[0]
    module = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    return isinstance(module, str) and module.startswith(_PLOTTING)


def _digest(value: object) -> str | None:
    """To see whether a statement changes it in place."""
    is_mutable = isinstance(value, np.ndarray | list | dict | set | np.random.Generator | np.random.RandomState)
    with suppress(Exception):  # It holds something that cannot be pickled.
        if isinstance(value, pd.Series | pd.DataFrame):
            labels = value.columns.tolist() if isinstance(value, pd.DataFrame) else value.name
            return str(joblib.hash((pd.util.hash_pandas_object(value).to_numpy(), labels, value.index.name)))
        if is_mutable and not _is_for_plotting(value):
            return str(joblib.hash(value))
        if type(value).__module__ == "__main__":
            return str(joblib.hash(vars(value)))
    return None


def _recording(function: Any, flow: Flow, calls: list[tuple[int, dict[str, Any]]]) -> Any:
    @functools.wraps(function)
    def recorded(*args: Any, **kwargs: Any) -> Any:
        if len(calls) < _MOST_CALLS:
            arguments = inspect.signature(function).bind(*args, **kwargs).arguments
            calls.append((len(flow.known) - 1, copy.deepcopy(dict(arguments))))
        return function(*args, **kwargs)

    return recorded
