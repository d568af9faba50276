"""Slips that any answer of any course can have. They need the right value, and no solution code."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from riskgrader.marking.fields import Values
from riskgrader.marking.recipes import Comparison, Mistake, Need, Recipe, Slip, Trait
from riskgrader.marking.tolerance import Value, median_ratio, sampled_days
from riskgrader.runner.plain import Column, Floats, shifted

WRONG_SIGN = Mistake(
    "wrong-sign", "sign", "has the wrong sign", "Look for a missing or extra minus.", credit=0.5, traits=Trait.WORKING
)
WRONG_SCALE = Mistake(
    "wrong-scale",
    "units",
    "is {factor:.4g} times what it should be",
    "Follow the units through each step: decimals or percent, daily or yearly.",
    credit=0.5,
    traits=Trait.WORKING,
)
WRONG_POWER = Mistake(
    "wrong-power",
    "units",
    "is in proportion to the {power} of what it should be",
    "A variance is the square of a volatility. Check where you square, and where you take a square root.",
    credit=0.25,
    traits=Trait.WORKING,
)
A_DAY_LATE = Mistake(
    "a-day-late", "window", "has each value on the following day", "Check each shift and each index.", credit=0.25
)
A_DAY_EARLY = Mistake(
    "a-day-early",
    "look-ahead",
    "has each value on the day before the one that it belongs to",
    "Check each shift and each index. A value for day t may use only what was known by then.",
)
SHIFTED_THE_WRONG_WAY = Mistake(
    "shifted-the-wrong-way",
    "look-ahead",
    "has each value two days before the one that it belongs to, as a shift the wrong way gives",
    "`shift(1)` moves each value to the next day, and `shift(-1)` to the day before.",
)
_SHIFTS = {1: A_DAY_LATE, -1: A_DAY_EARLY, -2: SHIFTED_THE_WRONG_WAY}
_CHECK_THE_LABELS = "Check that each label goes with its own value, and that no variable still holds an earlier result."
ANOTHER_ANSWER = Mistake("another-answer", "method", "is really {other}", _CHECK_THE_LABELS, credit=0.25)
OTHER_DATAS_ANSWER = Mistake("answer-for-other-data", "data", "is really {other}", _CHECK_THE_LABELS)
GENERAL_SLIPS = (WRONG_SIGN, WRONG_SCALE, WRONG_POWER, *_SHIFTS.values(), ANOTHER_ANSWER, OTHER_DATAS_ANSWER)

_POWERS = {2.0: "square", 0.5: "square root"}
_FACTORS = (100, 0.01, 1e4, 1e-4, 10, 0.1, 1000, 0.001)
_NEAR = 0.1


@dataclass(frozen=True)
class Alteration:
    key: str
    factor: float = 1.0
    power: float = 1.0
    lag: int = 0

    def __call__(self, recipe: Recipe) -> Recipe:
        return Altered(recipe, self)

    def of(self, value: Value) -> Value:
        if not isinstance(value, Column):
            return float(self.factor * np.float64(value) ** self.power)
        return value.holding(shifted(self.factor * value.values**self.power, self.lag))


@dataclass(frozen=True)
class Altered(Recipe):
    original: Recipe
    alteration: Alteration

    @property
    def is_from_counts(self) -> bool:
        return self.original.is_from_counts

    def values(self) -> Values:
        values, key = self.original.values(), self.alteration.key
        return {**values, key: self.alteration.of(values[key])} if key in values else values

    def step(self, name: str) -> Any:
        return self.original.step(name)

    def need(self) -> Need | None:
        return self.original.need()

    def comparison(self) -> Comparison:
        return self.original.comparison()


def alterations(key: str, right: Value, got: Value | None) -> Iterator[tuple[Slip, Alteration]]:
    """A series shows its own factor. For a number, only powers of ten are tried."""
    yield Slip(WRONG_SIGN, {}), Alteration(key, -1)
    if not isinstance(right, Column):
        yield from ((Slip(WRONG_SCALE, {"factor": factor}), Alteration(key, factor)) for factor in _FACTORS)
        yield from ((Slip(WRONG_POWER, {"power": name}), Alteration(key, 1, power)) for power, name in _POWERS.items())
    elif isinstance(got, Column):
        yield from ((Slip(shift, {}), Alteration(key, lag=lag)) for lag, shift in _SHIFTS.items())
        mine, theirs = sampled_days(got, right)
        if factor := _common_factor(mine, theirs):
            yield Slip(WRONG_SCALE, {"factor": factor}), Alteration(key, factor)
        for power, name in _POWERS.items():
            if factor := _common_factor(mine, theirs**power):
                yield Slip(WRONG_POWER, {"power": name}), Alteration(key, factor, power)


def alterations_in_pairs(key: str, right: Value, got: Value | None) -> Iterator[tuple[tuple[Slip, Slip], Alteration]]:
    """A day's shift, with the wrong sign or scale. Only a series has the evidence for two at once."""
    if not (isinstance(right, Column) and isinstance(got, Column)):
        return
    for lag, shift in _SHIFTS.items():
        yield (Slip(shift, {}), Slip(WRONG_SIGN, {})), Alteration(key, -1, lag=lag)
        if factor := _common_factor(*sampled_days(got, right.holding(shifted(right.values, lag)))):
            yield (Slip(shift, {}), Slip(WRONG_SCALE, {"factor": factor})), Alteration(key, factor, lag=lag)


def _common_factor(mine: Floats, wanted: Floats) -> float | None:
    """None unless most values have it. A tiny factor would bring any series within an absolute tolerance."""
    factor = median_ratio(mine, wanted)
    is_near = np.abs(mine - factor * wanted) <= _NEAR * np.abs(mine)
    return factor if 2 * np.count_nonzero(is_near) > np.count_nonzero(np.isfinite(mine)) else None
