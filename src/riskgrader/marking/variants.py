"""What slips make of a recipe. That is the same for every student, so a little of each result is remembered."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from riskgrader.marking.fields import Field, Values
from riskgrader.marking.leaves import DAILY
from riskgrader.marking.recipes import (
    UNCOMPUTABLE,
    Evidence,
    Mistake,
    Need,
    Recipe,
    Slip,
    apply,
    meets,
    read_off,
    slips_of,
)
from riskgrader.marking.tolerance import Value
from riskgrader.runner.plain import Column

Shared = TypeVar("Shared", bound=Hashable)

_SAMPLED_DAYS = 4
_MOST_RECIPES = 600


class Day(NamedTuple):
    date: int | None
    from_the_end: int  # -1 is the last. A series with no dates is matched by this.


def first_number(value: Value | None) -> float:
    """A series is looked up by its first value."""
    if isinstance(value, Column):
        return float(value.values[0]) if len(value) else math.nan
    return math.nan if value is None else float(value)


def values_of(recipe: Recipe) -> Values:
    try:
        return recipe.values()
    except UNCOMPUTABLE:
        return {}


class SampledDays(NamedTuple):
    """A series' values on a few days."""

    key: str
    days: tuple[Day, ...] = ()
    values: tuple[float, ...] = ()


class Brief(NamedTuple):
    """A recipe's values, with each series cut down to its first."""

    first_numbers: dict[str, float]
    series_keys: frozenset[str]

    @classmethod
    def of(cls, values: Values) -> "Brief":
        series_keys = frozenset(key for key, value in values.items() if isinstance(value, Column))
        return cls({key: first_number(value) for key, value in values.items()}, _shared(series_keys))


@dataclass(eq=False, slots=True)
class Variant:
    """A recipe with slips, and enough of its values to rule it out. There are very many, so it holds little."""

    base: Recipe
    slips: tuple[Slip, ...]
    need: Need | None
    brief: Brief | None = None
    sample: SampledDays | None = None  # Of its unscaled recipe.
    scale: float = 1.0

    def recipe(self) -> Recipe:
        recipe = apply(self.slips, self.base)
        assert recipe
        return recipe


@lru_cache(maxsize=2000)
def _equal_to(value: Hashable) -> Any:
    return value


def _shared(value: Shared) -> Shared:
    """One object for all that are equal."""
    return cast(Shared, _equal_to(value))


@lru_cache(maxsize=4000)
def _sample(recipe: Recipe, key: str) -> SampledDays:
    series = values_of(recipe.glimpse()).get(key)
    if not isinstance(series, Column):
        return SampledDays(key)
    (days,) = np.isfinite(series.values).nonzero()
    if len(days) < _SAMPLED_DAYS:
        return SampledDays(key)
    length = len(series)
    # A slow recipe's glimpse stops early, and its sketch has all the days.
    if (sketch := recipe.sketch()) is not recipe:
        length = _length(sketch, key) or length
    chosen = days[-1 :: -max(len(days) // (_SAMPLED_DAYS + 1), 1)][:_SAMPLED_DAYS]
    dates = [None] * len(chosen) if series.dates is None else series.dates.view("<i8")[chosen].tolist()
    sampled = tuple(map(Day, dates, (chosen - length).tolist()))
    return SampledDays(key, _shared(sampled), tuple(series.values[chosen].tolist()))


@lru_cache(maxsize=100)
def _length(recipe: Recipe, key: str) -> int:
    series = values_of(recipe).get(key)
    return len(series) if isinstance(series, Column) else 0


class Variants:
    """Of one recipe."""

    def __init__(self, base: Recipe) -> None:
        self._base = base
        self._listed: dict[Mistake, list[Slip]] = {}
        self._is_listed: set[Slip] = set()
        self._made: dict[tuple[Slip, ...], Variant | None] = {}

    def slips(self, mistakes: Iterable[Mistake], evidence: Evidence) -> list[Slip]:
        slips = []
        for mistake in mistakes:
            if mistake not in self._listed:
                self._listed[mistake] = slips_of([mistake], self._base)
                self._is_listed.update(self._listed[mistake])
            slips += self._listed[mistake]
            if mistake.fitted:
                slips += read_off(mistake, self._base, evidence)
        return slips

    def made_by(self, slips: tuple[Slip, ...]) -> Variant | None:
        """None if they cannot be made together."""
        if slips in self._made:
            return self._made[slips]
        are_different_mistakes = len({slip.mistake.name for slip in slips}) == len(slips)
        recipe = apply(slips, self._base) if are_different_mistakes else None
        variant = Variant(self._base, slips, _shared(recipe.need())) if recipe else None
        if self._is_listed.issuperset(slips):  # One that was read off a student's work will not come again.
            self._made[slips] = variant
        return variant


variants_of = lru_cache(maxsize=_MOST_RECIPES)(Variants)


class Sieve:
    """Rules out the variants that the run did not compute, or that miss its daily series on every sampled day."""

    def __init__(self, fields: Sequence[Field], evidence: Evidence) -> None:
        self._run = evidence.run
        judged = ((each, evidence.got.get(each.key)) for each in fields if each.judged)
        daily = [(each, got) for each, got in judged if isinstance(got, Column) and len(got) >= DAILY]
        self._compared = next((pair for pair in daily if not pair[0].tolerance.any_length), None)
        self._is_met: dict[Need, bool] = {}
        self._ranges: dict[tuple[Day, ...], list[tuple[float, float]]] = {}

    def lets_through(self, variant: Variant) -> bool:
        if (need := variant.need) and self._run:
            if (is_met := self._is_met.get(need)) is None:
                is_met = self._is_met[need] = meets(self._run, need)
            if not is_met:
                return False
        if not self._compared:
            return True
        compared, series = self._compared
        if not variant.sample or variant.sample.key != compared.key:
            unscaled, variant.scale = variant.recipe().unscaled()
            variant.sample = _sample(unscaled, compared.key)
        _, days, values = variant.sample
        if (ranges := self._ranges.get(days)) is None:
            ranges = self._ranges[days] = [compared.tolerance.around(_value_on(day, series)) for day in days]
        scale = variant.scale
        for value, (lowest, highest) in zip(values, ranges, strict=True):
            if lowest <= scale * value <= highest:
                return True
        return not days


def _value_on(day: Day, series: Column) -> float:
    if day.date is None or series.dates is None:
        return float(series.values[day.from_the_end]) if -len(series) <= day.from_the_end < 0 else math.nan
    (rows,) = np.nonzero(series.dates.view("<i8") == day.date)
    return float(series.values[rows[0]]) if len(rows) else math.nan
