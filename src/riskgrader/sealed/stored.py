"""What stands in for recipes in a sealed course."""

import hashlib
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from riskgrader.common.errors import MachineError, UsageError
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Values
from riskgrader.marking.general_slips import Alteration
from riskgrader.marking.recipes import Changes, Comparison, Recipe
from riskgrader.marking.tolerance import Value, are_equal
from riskgrader.model.market import Market
from riskgrader.runner.plain import Column

VARIANT = "variant "  # How the name of the change begins that says which variant a slip is.


@dataclass(frozen=True, eq=False)
class Stored(Recipe):
    """A recipe's values, and those that it gives with each single mistake.

    A mistake that only changes the result's sign, scale or day can be made on top of any other.
    """

    known: Values
    compared_by: Comparison
    steps: Mapping[str, Any] = field(default_factory=dict)
    ways: Mapping[int, Sequence[Changes]] = field(default_factory=dict)  # By the mistake's number.
    variants: Mapping[str, Recipe] = field(default_factory=dict)
    alterations: Mapping[str, Alteration] = field(default_factory=dict)
    from_counts: bool = False

    @property
    def is_from_counts(self) -> bool:
        return self.from_counts

    def values(self) -> Values:
        return self.known

    def comparison(self) -> Comparison:
        return self.compared_by

    def step(self, name: str) -> Any:
        return self.steps.get(name)

    def changed(self, changes: Changes) -> Any:
        keys = [name for name in changes if name.startswith(VARIANT)]
        if not keys:
            return None if changes else self
        if len(keys) == 1 and keys[0] in self.variants:
            return self.variants[keys[0]]
        others = [key for key in keys if key not in self.alterations]
        if not (made := self._with_all(others)):
            return None
        altered: Recipe = made
        for key in keys:
            altered = self.alterations[key](altered) if key in self.alterations else altered
        return altered

    def _with_all(self, keys: Sequence[str]) -> Recipe | None:
        """Mistakes that change different fields, such as omega and the volatility, can be made together."""
        if not all(key in self.variants for key in keys):
            return None
        if len(keys) < 2:
            return self.variants[keys[0]] if keys else self
        changed: dict[str, Value] = {}
        for key in keys:
            values = self.variants[key].values()
            differing = {name: value for name, value in values.items() if not are_equal(value, self.known.get(name))}
            if not differing or differing.keys() & changed.keys():
                return None
            changed |= differing
        return Stored({**self.known, **changed}, self.compared_by, self.steps, from_counts=self.from_counts)


@dataclass(frozen=True)
class WaysOf:
    mistake: int

    def __call__(self, base: Recipe) -> Sequence[Changes]:
        return base.ways.get(self.mistake, ()) if isinstance(base, Stored) else ()


@dataclass(frozen=True, eq=False)
class ByMarket:
    stored: Mapping[str, Sequence[Any]]

    def __call__(self, context: Context) -> Sequence[Any]:
        return self.stored[context.market.fingerprint]


@dataclass(frozen=True, eq=False)
class ByArguments:
    stored: Mapping[str, Sequence[Stored]]

    def __call__(self, **arguments: Any) -> Sequence[Stored]:
        if (key := arguments_key(arguments)) not in self.stored:
            raise MachineError(
                "This NumPy draws other test returns than the handout was made with. Tell your instructor."
            )
        return self.stored[key]


@dataclass(frozen=True, eq=False)
class Always:
    value: Any

    def __call__(self, *_: Any) -> Any:
        return self.value


@dataclass(frozen=True)
class OnlyOn:
    fingerprint: str

    def __call__(self, market: Market, settings: Any) -> bool:
        if market.fingerprint != self.fingerprint:
            raise UsageError(
                "This data is not what came with the handout, and the checker has no other answers. "
                "Put the handout's own file back, and do not save it again from a spreadsheet."
            )
        return True


def arguments_key(arguments: Mapping[str, Any]) -> str:
    """Rounded, since libraries' last digits differ between machines."""
    parts = [(len(a), f"{np.abs(a.values).sum():.6g}") if isinstance(a, Column) else a for a in arguments.values()]
    firsts = [np.argsort(a.values, kind="stable")[-3:].tolist() for a in arguments.values() if isinstance(a, Column)]
    return hashlib.sha256(repr((parts, firsts)).encode()).hexdigest()[:16]


def unpacked_column(values: bytes, kind: str, dates: bytes | None) -> Column:
    """As bytes, since NumPy's own pickles do not open on older versions."""
    return Column(np.frombuffer(values, kind).astype(float), np.frombuffer(dates, "<M8[D]") if dates else None)


def packed_table(table: pd.DataFrame | pd.Series) -> tuple[Any, ...]:
    """As lists, since pandas' own pickles do not open on other versions."""
    is_dated = isinstance(table.index, pd.DatetimeIndex)
    index = table.index.astype(str).tolist() if is_dated else table.index.tolist()
    return table.to_numpy().tolist(), index, is_dated, table.columns.tolist() if table.ndim == 2 else None


def unpacked_table(rows: list[Any], index: list[Any], is_dated: bool, columns: list[Any] | None) -> Any:
    labels = pd.to_datetime(index) if is_dated else index
    return pd.Series(rows, labels) if columns is None else pd.DataFrame(rows, labels, columns)


def unpacked_market(content: bytes) -> Market:
    return Market(pd.read_csv(io.BytesIO(content), index_col=0, parse_dates=True))
