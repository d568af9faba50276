"""Splits a table, a matrix or a fitted model into its cells, and finds each cell again in a student's own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from riskgrader.marking.fields import lone_number, number, series
from riskgrader.marking.tolerance import Value
from riskgrader.runner.plain import Column, Fitted, Plain
from riskgrader.runner.remembering import remembered_for_the_submission

MOST_AS_CELLS = 30  # A longer sequence is one series.
PARAMETERS = "params"


@dataclass(frozen=True)
class Index:
    """A place along one side of a table."""

    position: int
    size: int
    labels: tuple[str, ...] | None  # Of that whole side.

    @property
    def label(self) -> str:
        return self.labels[self.position] if self.labels else str(self.position)


@dataclass(frozen=True)
class Cell:
    """Where one number or series lies within an answer. With no indexes, it is the whole answer."""

    indexes: tuple[Index, ...] = ()
    is_a_series: bool = False
    is_by_column: bool = False  # The first index is a column, as in a DataFrame, and not a row, as in an array.
    is_in_a_fit: bool = False

    @cached_property
    def key(self) -> str:
        """As Python would index it."""
        return "".join(f'["{each.label}"]' if each.labels else f"[{each.position}]" for each in self.indexes) or "value"

    def read(self, held: Plain) -> Value | None:
        """A table may be either way round, and may lack its labels."""
        if self.is_in_a_fit and isinstance(held, dict):
            held = held.get(PARAMETERS, held)
        is_the_same_way = isinstance(held, dict) == self.is_by_column
        orders = (self.indexes, self.indexes[::-1])
        for indexes in orders if is_the_same_way else orders[::-1]:
            found = held
            for index in indexes:
                found = _at(found, index)
            if (value := started_series(found) if self.is_a_series else lone_number(found)) is not None:
                return value
        return None


def started_series(found: Plain) -> Value | None:
    """Without its leading NaNs."""
    column = series(found)
    return _started(column) if isinstance(column, Column) else None


@remembered_for_the_submission  # The same object each time, so that what is worked out from it is remembered too.
def _started(column: Column) -> Column:
    first = int(np.isfinite(column.values).argmax()) if len(column) else 0
    return column[first:] if first else column


def _items(held: Plain) -> tuple[Sequence[Plain], tuple[str, ...] | None]:
    """With their labels, unless those only count them."""
    labels: tuple[str, ...] | None = None
    items: Sequence[Plain] = ()
    if isinstance(held, dict):
        items, labels = list(held.values()), tuple(held)
    elif isinstance(held, Column):
        items, labels = held.values.tolist(), held.labels
    elif isinstance(held, list):
        items = held
    is_counting = labels is not None and all(label == str(at) for at, label in enumerate(labels))
    return items, None if is_counting else labels


def _at(held: Plain, index: Index) -> Plain:
    if isinstance(held, Column) and not held.labels:
        return held.values.item(index.position) if len(held) == index.size else None
    items, labels = _items(held)
    if not (labels and index.labels):
        if labels and index.label in labels:
            return items[labels.index(index.label)]
        return items[index.position] if len(items) == index.size else None
    at = _position_of(index.label, labels)
    return None if at is None else items[at]


@lru_cache(maxsize=10_000)
def _position_of(wanted: str, labels: tuple[str, ...]) -> int | None:
    fitting = [at for at, label in enumerate(labels) if _spelling(label) == _spelling(wanted)]
    exact = [at for at in fitting if labels[at] == wanted]
    return (exact or fitting)[0] if fitting else None


@lru_cache(maxsize=10_000)
def _spelling(label: str) -> str | float:
    value = number(label)
    return value if isinstance(value, float) else re.sub(r"[\W_]", "", label.casefold())


def cells_of(held: Plain) -> dict[Cell, Value]:
    """Every number and series in it. Text and empty cells are left out."""
    if isinstance(held, Fitted):
        return dict(_cells(held.get(PARAMETERS), Cell(is_in_a_fit=True)))
    return dict(_cells(held, Cell(is_by_column=isinstance(held, dict))))


def _cells(held: Plain, cell: Cell) -> Iterator[tuple[Cell, Value]]:
    if isinstance(held, float):
        if np.isfinite(held):
            yield cell, held
    elif isinstance(held, Column) and len(held) > MOST_AS_CELLS:
        if np.isfinite(held.values).any() and (started := started_series(held)) is not None:
            yield Cell(cell.indexes, True, cell.is_by_column), started
    elif not isinstance(held, Fitted):
        items, labels = _items(held)
        for position, item in enumerate(items):
            indexes = (*cell.indexes, Index(position, len(items), labels))
            yield from _cells(item, Cell(indexes, False, cell.is_by_column, cell.is_in_a_fit))


@dataclass(frozen=True)
class Flattened:
    """Reads all that a function returns as one number or one series, since its shape may change with its input."""

    labels: tuple[str, ...] = ()  # Those of the right result, in order.

    def __call__(self, held: Plain) -> Value | None:
        if isinstance(held, Column) and not (self.labels and held.labels):
            return float(held.values[0]) if len(held) == 1 else started_series(held)
        by_label = [_at(held, Index(at, len(self.labels), self.labels)) for at in range(len(self.labels))]
        is_labelled_alike = bool(by_label) and all(item is not None for item in by_label)
        values = [value for item in (by_label if is_labelled_alike else [held]) for value in cells_of(item).values()]
        if len(values) < 2:
            return next(iter(values), None)
        return Column(np.concatenate([each.values if isinstance(each, Column) else [each] for each in values]))

    @classmethod
    def like(cls, right: Plain) -> "Flattened":
        items, labels = _items(right)
        return cls(labels if labels and len(items) <= MOST_AS_CELLS else ())
