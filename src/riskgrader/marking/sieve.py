"""Rules out most variants by a few days of a series, before any is compared in full."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from riskgrader.marking.fields import Field
from riskgrader.marking.recipes import (
    Evidence,
    Need,
    Recipe,
    meets,
)
from riskgrader.marking.variants import Day, SampledDays, Variant, shared, values_of
from riskgrader.runner.plain import DAILY, Column

_SAMPLED_DAYS = 4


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
            unscaled, variant.scale = variant.recipe().unscaled(compared.key)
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
    return SampledDays(key, shared(sampled), tuple(series.values[chosen].tolist()))


@lru_cache(maxsize=100)
def _length(recipe: Recipe, key: str) -> int:
    series = values_of(recipe).get(key)
    return len(series) if isinstance(series, Column) else 0
