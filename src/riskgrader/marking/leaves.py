"""The single numbers and series within everything that a run was seen to compute."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from riskgrader.marking.fields import number
from riskgrader.marking.tolerance import Value
from riskgrader.runner.plain import Column, Fitted, Plain
from riskgrader.runner.record import Run, Sighting

Path = tuple[str | int, ...]

DAILY = 240  # A series with fewer values is not one of days.
_FEWEST_IN_A_SERIES = 4
_MOST_AS_NUMBERS = 64
_MOST_LEAVES = 200_000


@dataclass(frozen=True, eq=False, slots=True)
class Leaf:
    sighting: Sighting
    path: Path
    value: Value
    is_in_fit: bool  # Part of a fit's result, and so computed but not reported, unless that is shown.

    @property
    def how(self) -> str:
        return self.sighting.site.how

    @property
    def order(self) -> int:
        return self.sighting.order

    @property
    def is_used(self) -> bool:
        return self.how in ("shown", "drawn") or (self.how == "compared" and isinstance(self.value, Column))

    @property
    def label(self) -> str:
        keys = (f'["{key}"]' if isinstance(key, str) else f"[{key}]" for key in self.path)
        site = self.sighting.site
        return site.label if site.how in ("drawn", "fitted") else site.label + "".join(keys)

    @property
    def content(self) -> object:
        """The same for leaves with equal values."""
        return self.value.values.base if isinstance(self.value, Column) else self.value

    def again(self, run: Run) -> Value | None:
        found = run.again(self.sighting)
        for key in self.path:
            found = dict(_parts(found)).get(key)
        if isinstance(self.value, Column):
            return found if isinstance(found, Column) else None
        return None if isinstance(found, Column) else number(found)


def _parts(held: Plain) -> Iterator[tuple[str | int, Plain]]:
    if isinstance(held, dict):
        yield from held.items()
    elif isinstance(held, list):
        yield from enumerate(held)
    elif isinstance(held, Column) and len(held) <= _MOST_AS_NUMBERS:
        keys = held.labels if held.labels and len(set(held.labels)) == len(held) else range(len(held))
        yield from zip(keys, held.values.tolist(), strict=True)


def _leaves(sighting: Sighting, held: Plain, path: Path, is_in_fit: bool) -> Iterator[Leaf]:
    if isinstance(held, float | str):
        if (value := number(held)) is not None and value == value:
            yield Leaf(sighting, path, value, is_in_fit)
        return
    if isinstance(held, Column) and len(held) >= _FEWEST_IN_A_SERIES:
        yield Leaf(sighting, path, held, is_in_fit)
    for key, part in _parts(held):
        yield from _leaves(sighting, part, (*path, key), is_in_fit or isinstance(held, Fitted))


class Leaves:
    def __init__(self, run: Run) -> None:
        found = (leaf for sighting in run.sightings for leaf in _leaves(sighting, sighting.value, (), False))
        self._all = [leaf for leaf, _ in zip(found, range(_MOST_LEAVES), strict=False)]

    @cached_property
    def numbers(self) -> list[Leaf]:
        return [leaf for leaf in self._all if isinstance(leaf.value, float) and (leaf.is_used or not leaf.is_in_fit)]

    @cached_property
    def _values(self) -> np.ndarray:
        return np.array([leaf.value for leaf in self.numbers], float)

    def near(self, value: float, distance: float) -> list[Leaf]:
        return [self.numbers[at] for at in np.flatnonzero(np.abs(self._values - value) <= distance)]

    @cached_property
    def _series(self) -> list[list[Leaf]]:
        equal: dict[object, list[Leaf]] = {}
        for leaf in self._all:
            if isinstance(leaf.value, Column):
                equal.setdefault((leaf.content, leaf.value.dates is None), []).append(leaf)
        return list(equal.values())

    @cached_property
    def daily(self) -> list[list[Leaf]]:
        """Each distinct series of days, as all the places where it was seen. Series of 0 and 1 are left out."""
        long = (leaves for leaves in self._series if len(column(leaves[0])) >= DAILY)
        return [leaves for leaves in long if not is_flags(column(leaves[0])) and not _is_empty(column(leaves[0]))]

    @cached_property
    def short(self) -> list[list[Leaf]]:
        return [leaves for leaves in self._series if len(column(leaves[0])) < DAILY]


def column(leaf: Leaf) -> Column:
    assert isinstance(leaf.value, Column)
    return leaf.value


def is_flags(series: Column) -> bool:
    values = series.values
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())


def _is_empty(series: Column) -> bool:
    return int(np.isfinite(series.values).sum()) < DAILY
