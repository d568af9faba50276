"""What slips make of a recipe. That is the same for every student, so a little of each result is remembered."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from riskgrader.marking.fields import Field, Values
from riskgrader.marking.leaves import DAILY
from riskgrader.marking.recipes import UNCOMPUTABLE, Evidence, Mistake, Recipe, Slip, apply, read_off, slips_of
from riskgrader.marking.tolerance import Value
from riskgrader.runner.plain import Column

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


@dataclass(eq=False, slots=True)
class Variant:
    """A recipe with slips, and enough of its values to rule it out. There are very many, so it holds little."""

    base: Recipe
    slips: tuple[Slip, ...]
    sample: SampledDays | None = None
    _first_numbers: dict[str, float] | None = None

    def recipe(self) -> Recipe:
        recipe = apply(self.slips, self.base)
        assert recipe
        return recipe

    def first_number(self, key: str) -> float:
        if self._first_numbers is None:
            self._first_numbers = {name: first_number(value) for name, value in values_of(self.recipe()).items()}
        return self._first_numbers.get(key, math.nan)


@lru_cache(maxsize=1000)
def _shared(days: tuple[Day, ...]) -> tuple[Day, ...]:
    return days


def _sample(recipe: Recipe, key: str) -> SampledDays:
    series = values_of(recipe.glimpse()).get(key)
    if not isinstance(series, Column):
        return SampledDays(key)
    days = np.flatnonzero(np.isfinite(series.values))
    if len(days) < _SAMPLED_DAYS:
        return SampledDays(key)
    length = len(series)
    # A slow recipe's glimpse stops early, and its sketch has all the days.
    if (sketch := recipe.sketch()) is not recipe and isinstance(whole := values_of(sketch).get(key), Column):
        length = len(whole)
    chosen = days[-1 :: -max(len(days) // (_SAMPLED_DAYS + 1), 1)][:_SAMPLED_DAYS].tolist()
    dates = [None] * len(chosen) if series.dates is None else series.dates.view("<i8")[chosen].tolist()
    sampled = tuple(Day(date, at - length) for date, at in zip(dates, chosen, strict=True))
    return SampledDays(key, _shared(sampled), tuple(series.values[chosen].tolist()))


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
        variant = Variant(self._base, slips) if are_different_mistakes and apply(slips, self._base) else None
        if self._is_listed.issuperset(slips):  # One that was read off a student's work will not come again.
            self._made[slips] = variant
        return variant


variants_of = lru_cache(maxsize=_MOST_RECIPES)(Variants)


class Sieve:
    """Rules out the variants that miss a student's daily series on every sampled day."""

    def __init__(self, fields: Sequence[Field], evidence: Evidence) -> None:
        self._run = evidence.run
        judged = ((each, evidence.got.get(each.key)) for each in fields if each.judged)
        daily = [(each, got) for each, got in judged if isinstance(got, Column) and len(got) >= DAILY]
        self._compared = next((pair for pair in daily if not pair[0].tolerance.any_length), None)
        self._on_day: dict[Day, float] = {}

    def lets_through(self, variant: Variant) -> bool:
        if not self._compared:
            return True
        compared, series = self._compared
        if not variant.sample or variant.sample.key != compared.key:
            recipe = variant.recipe()
            if self._run and not recipe.may_be_in(self._run):
                return False
            variant.sample = _sample(recipe, compared.key)
        for day, value in zip(variant.sample.days, variant.sample.values, strict=True):
            if day not in self._on_day:
                self._on_day[day] = _value_on(day, series)
            if not abs(self._on_day[day] - value) > compared.tolerance.reach(value):
                return True
        return not variant.sample.days


def _value_on(day: Day, series: Column) -> float:
    if day.date is None or series.dates is None:
        return float(series.values[day.from_the_end]) if -len(series) <= day.from_the_end < 0 else math.nan
    (rows,) = np.nonzero(series.dates.view("<i8") == day.date)
    return float(series.values[rows[0]]) if len(rows) else math.nan
