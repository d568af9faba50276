"""The single numbers and series within everything that a run was seen to compute."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from riskgrader.marking.chance import is_unmistakable
from riskgrader.marking.fields import number
from riskgrader.marking.tolerance import Value, most_rounding
from riskgrader.runner.plain import DAILY, Column, Fitted, Floats, Plain
from riskgrader.runner.record import Run, Sighting

Path = tuple[str | int, ...]

_FEWEST_IN_A_SERIES = 4
_MOST_AS_NUMBERS = 64
_MOST_BY_POSITION = 12  # A longer sequence with no labels is one series, and not so many numbers.
_MOST_LEAVES = 200_000


@lru_cache(maxsize=10_000, typed=True)
def subscript(key: Hashable) -> str:
    """Labels arrive as text. One that reads as a decimal number was most likely a number."""
    is_text = isinstance(key, str) and not re.fullmatch(r"\d+\.\d+", key)
    return f'["{key}"]' if is_text else f"[{key}]"


@dataclass(frozen=True, eq=False, slots=True)
class Leaf:
    """One number or series, at one place."""

    sighting: Sighting
    path: Path  # The keys and positions that lead to it.
    value: Value
    is_in_fit: bool  # Part of a fit's result, and so computed but not reported, unless that is shown.

    @property
    def how(self) -> str:
        return self.sighting.site.how

    @property
    def order(self) -> int:
        return self.sighting.order

    @property
    def is_reported(self) -> bool:
        """Shown or drawn. A series also counts if it is compared with something, as it is to count violations."""
        how = self.sighting.site.how
        return how in ("shown", "drawn") or (how == "compared" and isinstance(self.value, Column))

    @property
    def code(self) -> str:
        """As the student would write it."""
        keys = map(subscript, self.path)
        site = self.sighting.site
        return site.label if site.how in ("drawn", "fitted") else site.label + "".join(keys)

    def again(self, run: Run) -> Value | None:
        """What the same place held in another run."""
        found = run.again(self.sighting)
        for key in self.path:
            found = _part(found, key)
        if isinstance(self.value, Column):
            return found if isinstance(found, Column) else None
        return None if isinstance(found, Column) else number(found)


@dataclass(frozen=True, eq=False)
class Distinct:
    """One value, as all the leaves that hold it. The first is the best one to look up in a replay."""

    leaves: Sequence[Leaf]

    @property
    def value(self) -> Value:
        return self.leaves[0].value

    @property
    def series(self) -> Column:
        return column(self.leaves[0])


def _parts(held: Plain) -> Iterator[tuple[str | int, Plain]]:
    if isinstance(held, dict):
        yield from held.items()
    elif isinstance(held, list):
        yield from enumerate(held)
    elif isinstance(held, Column) and len(held) <= _MOST_AS_NUMBERS:
        keys = held.labels if held.labels and len(set(held.labels)) == len(held) else range(len(held))
        yield from zip(keys, held.values.tolist(), strict=True)


def _part(held: Plain, key: str | int) -> Plain:
    if isinstance(held, dict) and isinstance(key, str):
        return held.get(key)
    return next((part for other, part in _parts(held) if other == key), None)


def _leaves(sighting: Sighting, held: Plain, path: Path, is_in_fit: bool) -> Iterator[Leaf]:
    if isinstance(held, float | str):
        if isinstance(value := number(held), float) and math.isfinite(value):
            yield Leaf(sighting, path, value, is_in_fit)
        return
    if isinstance(held, Column) and len(held) >= _FEWEST_IN_A_SERIES:
        yield Leaf(sighting, path, held, is_in_fit)
        is_by_position = not held.labels or all(label.isdigit() for label in held.labels)
        if is_by_position and len(held) > _MOST_BY_POSITION:
            return
    for key, part in _parts(held):
        yield from _leaves(sighting, part, (*path, key), is_in_fit or isinstance(held, Fitted))


def leaves_in(sighting: Sighting) -> Iterator[Leaf]:
    return _leaves(sighting, sighting.value, (), False)


class Leaves:
    def __init__(self, run: Run, first_replay: Callable[[], Run | None]) -> None:
        found = (leaf for sighting in run.sightings for leaf in leaves_in(sighting))
        self._all = [leaf for leaf, _ in zip(found, range(_MOST_LEAVES), strict=False)]
        self._first_replay = first_replay
        self.with_fits = False  # Whether a fit's parameters count without being shown.

    @cached_property
    def numbers(self) -> list[Distinct]:
        equal: dict[Value, list[Leaf]] = defaultdict(list)
        for leaf in self._all:
            if isinstance(leaf.value, float) and (leaf.is_reported or self.with_fits or not leaf.is_in_fit):
                equal[leaf.value].append(leaf)
        replay = self._first_replay() if equal else None
        return [distinct for leaves in equal.values() for distinct in _told_apart(leaves, replay)]

    @cached_property
    def _values(self) -> Floats:
        return np.array([distinct.value for distinct in self.numbers], float)

    @cached_property
    def _roundings(self) -> Floats:
        return np.array([most_rounding(value) for value in self._values.tolist()])

    def equal_to(self, value: float) -> list[Distinct]:
        return [self.numbers[at] for at in np.flatnonzero(self._values == value)]

    def near(self, wanted: Floats, distances: Floats) -> list[Distinct]:
        """The numbers that are within its distance of a wanted one, or that could be it rounded.

        `wanted` is in order, and a distance grows more slowly than its number.
        """
        values = self._values
        if not len(wanted):
            return []
        above = wanted.searchsorted(values)
        neighbours = np.array([np.maximum(above - 1, 0), np.minimum(above, len(wanted) - 1)])
        is_near = np.abs(values - wanted[neighbours]) - self._roundings <= distances[neighbours]
        return [self.numbers[at] for at in np.flatnonzero(is_near[0] | is_near[1]).tolist()]

    @cached_property
    def _series(self) -> list[Distinct]:
        equal: dict[object, list[Leaf]] = defaultdict(list)
        for leaf in self._all:
            if isinstance(leaf.value, Column):
                first_day = None if leaf.value.dates is None else leaf.value.dates[0]
                equal[leaf.value.content, first_day].append(leaf)
        return list(map(Distinct, equal.values()))

    @cached_property
    def _long(self) -> list[Distinct]:
        return [distinct for distinct in self._series if np.isfinite(distinct.series.values).sum() >= DAILY]

    @cached_property
    def daily(self) -> list[Distinct]:
        """Series of days, other than those of 0 and 1."""
        return [distinct for distinct in self._long if not is_flags(distinct.series)]

    @cached_property
    def flags(self) -> list[Distinct]:
        return [distinct for distinct in self._long if is_flags(distinct.series)]

    @cached_property
    def short(self) -> list[Distinct]:
        short = (distinct for distinct in self._series if len(distinct.series) < DAILY)
        return [distinct for distinct in short if len(set(distinct.series.values.tolist())) > 2]

    @property
    def every(self) -> list[Distinct]:
        return [*self.numbers, *self.daily, *self.short]

    def from_the_same_place(self, leaf: Leaf) -> set[Distinct]:
        """The values that one run of a statement showed there, with just the same words beside them."""
        return self._by_place.get(_place(leaf), set())

    @cached_property
    def _by_place(self) -> dict[object, set[Distinct]]:
        found = defaultdict(set)
        for distinct in (*self.numbers, *self.short):
            for leaf in (leaf for leaf in distinct.leaves if leaf.is_reported):
                found[_place(leaf)].add(distinct)
        return found


def _place(leaf: Leaf) -> object:
    seen = leaf.sighting
    return seen.spot.statement, seen.spot.site, seen.lines, seen.captions, leaf.path


def _told_apart(leaves: list[Leaf], replay: Run | None) -> list[Distinct]:
    """Two counts of 51 are different values if they differ on the replay's data."""
    if not replay:
        return [Distinct(leaves)]
    value = leaves[0].value
    by_replay: dict[Value | None, list[Leaf]] = defaultdict(list)
    for leaf in leaves:
        by_replay[leaf.again(replay)].append(leaf)
    unreached = by_replay.pop(None, [])
    groups = [by_replay[again] for again in sorted(by_replay, key=lambda again: again == value)]
    if not groups or is_unmistakable(value):
        return [Distinct([leaf for group in (*groups, unreached) for leaf in group])]
    return [Distinct([*group, *unreached]) for group in groups]


def column(leaf: Leaf) -> Column:
    assert isinstance(leaf.value, Column)
    return leaf.value


def is_flags(series: Column) -> bool:
    values = series.values
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())
