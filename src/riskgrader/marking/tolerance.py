"""When two numbers or series are the same answer, and how to show where they are not."""

import math
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from riskgrader.model.results import Plot
from riskgrader.runner.plain import Column, Floats
from riskgrader.runner.remembering import remembered_for_the_submission

Value: TypeAlias = float | Column
Numbers = TypeVar("Numbers", float, Floats)

_MOST_DECIMALS = 12
_SPARE_DECIMALS = 2  # A series that keeps more than these, beyond the fewest allowed, does not count as rounded.
_FEWEST_SHARED = 3
_COARSEST = 0.1
_SHORT_SERIES = 64
_PLOTTED_DAYS = 15  # On each side of the difference.


@dataclass(frozen=True)
class Tolerance:
    rel: float = 0.0
    abs: float = 1e-12
    decimals: int | None = None  # The answer may be rounded to this many, or more.
    same_length: bool = False  # Otherwise days before the first expected one are ignored.
    any_length: bool = False  # Only the values that both have are compared, counted from the first.
    naming: float = 1.0  # A mistake is named only within this share of the tolerance, where luck could match it.

    def misses(self, got: Value, want: Value, share: float = 1.0) -> NDArray[np.bool_]:
        """For each expected value, whether the student's is too far from it."""
        return self._misses(*aligned(*self.shared(got, want)), share)

    def _misses(self, mine: Floats, theirs: Floats, share: float) -> NDArray[np.bool_]:
        apart, allowed = np.abs(mine - theirs), share * (self.abs + self.rel * np.abs(theirs))
        is_near = apart <= allowed
        if not is_near.all():
            if rounding := _rounding(mine, self.decimals):
                is_near = apart <= allowed + rounding
            is_near |= (mine == theirs) | (np.isnan(mine) & np.isnan(theirs))
        return np.asarray(~is_near)

    def accepts(self, got: Value, want: Value) -> bool:
        if not (isinstance(got, Column) or isinstance(want, Column)):
            return self._is_within(got, want, 1.0)
        got, want = self.shared(got, want)
        return self._may_fit(got, want) and not self.misses(got, want).any()

    def recognises(self, got: Value, want: Value) -> bool:
        """As `accepts`, for a mistake. A shifted series lacks a day at one end, so gaps there are overlooked."""
        if not (isinstance(got, Column) or isinstance(want, Column)):
            is_only_tiny = abs(got - want) > 0.05 * abs(want) + (
                half_unit(got) if self.naming == 1 else 0
            )  # Any two tiny numbers are near.
            return not is_only_tiny and self._is_within(got, want, self.naming)
        got, want = self.shared(got, want)
        if not self._may_fit(got, want, days_short=1):
            return False
        mine, theirs = aligned(got, want)
        is_expected = np.isfinite(theirs)
        misses = self._misses(mine, theirs, self.naming) & is_expected
        for end in (0, -1):
            misses[end] &= math.isfinite(mine[end])
        return bool(is_expected.any() and not misses.any())

    def shared(self, got: Value, want: Value) -> tuple[Value, Value]:
        if self.any_length and isinstance(got, Column) and isinstance(want, Column):
            both = max(min(len(got), len(want)), _FEWEST_SHARED)
            return got[:both], want[:both]
        return got, want

    def reach(self, want: Numbers) -> Numbers:
        """The furthest that an accepted number can be."""
        return self.abs + self.rel * abs(want) + (0.0 if self.decimals is None else 10.0**-self.decimals)

    def around(self, got: float) -> tuple[float, float]:
        """The range that holds every expected number for which this one is accepted in a series."""
        if self.rel >= 1:
            return -math.inf, math.inf
        reach = self._reach_in_a_series(got, got) / (1 - self.rel)
        return got - reach, got + reach

    def _reach_in_a_series(self, got: float, want: float) -> float:
        """Rounding is allowed for only in a series that was rounded."""
        if self.decimals is not None and round(got, self.decimals + _SPARE_DECIMALS) == got:
            return self.reach(want)
        return 1.000001 * (self.abs + self.rel * abs(want))

    def _is_within(self, got: float, want: float, share: float) -> bool:
        apart, allowed = abs(got - want), share * (self.abs + self.rel * abs(want))
        if got == want or apart <= allowed or (got != got and want != want):
            return True
        may_be_rounded = self.decimals is not None and apart <= self.reach(want)
        if may_be_rounded and apart <= allowed + _rounding(np.array([got]), self.decimals):
            return True
        # Any rounding will do that leaves enough of the number to tell it by.
        return is_rounded_from(got, want, coarsest=_COARSEST * significance(want), allowed=allowed)

    def _may_fit(self, got: Value, want: Value, days_short: int = 0) -> bool:
        """Most series that are tried differ on most days, and a look at one of them rules those out."""
        if not (isinstance(got, Column) and isinstance(want, Column) and len(want)):
            return False
        if self.same_length and not 0 <= len(want) - len(got) <= days_short:
            return False
        at = -1 - min(len(got), len(want)) // 3
        if not len(got):
            return True
        mine, theirs = got.values.item(at), want.values.item(at)
        if got.dates is not None and want.dates is not None and got.dates.item(at) != want.dates.item(at):
            mine = float(got.on_days_of(want)[at])
        is_absent = math.isnan(mine) and math.isfinite(theirs) and -len(want) < at < -1
        reach = self._reach_in_a_series(mine, theirs) if len(want) > _SHORT_SERIES else self.reach(theirs)
        return not (is_absent or abs(mine - theirs) > reach)


def significance(value: float) -> float:
    """How much of a number is its own. Unrelated numbers crowd around 0 and 1."""
    return min(abs(value), abs(1 - abs(value)))


@lru_cache(maxsize=50_000)
def half_unit(value: float) -> float:
    """Half of a number's last decimal place."""
    exponent = Decimal(f"{value:.12g}").as_tuple().exponent
    return 0.5 * 10.0 ** min(exponent, 0) if isinstance(exponent, int) else 0.0


def most_rounding(value: float) -> float:
    """No number that is further away than this, and than its tolerance, is accepted as rounded to this one."""
    return min(half_unit(value), 2 * _COARSEST * abs(value))


def is_rounded_from(got: float, want: float, coarsest: float, allowed: float = 0.0) -> bool:
    """`coarsest` is the most that the rounding may move a number. 0.01 may be 0.010, whose last zero is not stored."""
    if not abs(got - want) <= coarsest + allowed:
        return False
    rounding = half_unit(got)
    while rounding > coarsest > 0:
        rounding /= 10
    return abs(got - want) <= allowed + 1.000001 * min(rounding, coarsest)


def _rounding(values: Floats, fewest: int | None) -> float:
    """Half of the last decimal place, if the values are all rounded to one."""
    if fewest is None:
        return 0.0
    finite = values[np.isfinite(values)]
    sample = finite[:: 1 + len(finite) // 200].tolist()
    for decimals in range(fewest, _MOST_DECIMALS if len(finite) == 1 else fewest + _SPARE_DECIMALS + 1):
        if all(round(value, decimals) == value for value in sample):
            return 0.5000001 * 10.0**-decimals
    return 0.0


def aligned(got: Value, want: Value) -> tuple[Floats, Floats]:
    mine = got if isinstance(got, Column) else Column(np.array([got], float))
    theirs = want if isinstance(want, Column) else Column(np.array([want], float))
    return mine.on_days_of(theirs), theirs.values


@remembered_for_the_submission
def _logarithms(series: Column) -> tuple[Column, bool]:
    """Of its sizes, and whether it is always positive."""
    return series.holding(np.log(np.abs(series.values))), bool((series.values[np.isfinite(series.values)] > 0).all())


@remembered_for_the_submission
def likeness(got: Column, want: Column) -> float:
    """From 0 to 1. It is blind to sign, scale, squaring and a shift of one day, which are mistakes in one series."""
    logarithms, is_positive = _logarithms(want)
    mine, theirs = aligned(_logarithms(got)[0], logarithms) if is_positive else aligned(got, want)
    mine, theirs = mine[len(mine) // 20 :], theirs[len(mine) // 20 :]  # A recursion's start can swamp all the rest.
    best, are_finite = 0.0, bool(np.isfinite(mine @ theirs))
    for first, second in ((mine, theirs), (mine[1:], theirs[:-1]), (mine[:-1], theirs[1:])):
        fewest = max(2, len(first) // 4)
        if not are_finite:
            both = np.isfinite(first) & np.isfinite(second)
            first, second = first[both], second[both]
        if len(first) > fewest:
            first, second = first - first.sum() / len(first), second - second.sum() / len(first)
            best = max(best, abs(float(first @ second / ((first @ first) * (second @ second) + 1e-300) ** 0.5)))
    return best


@remembered_for_the_submission
def typical_ratio(series: Column, expected: Column) -> float:
    """From a sample of the days."""
    return median_ratio(*sampled_days(series, expected))


def sampled_days(series: Column, expected: Column) -> tuple[Floats, Floats]:
    step = 1 + len(expected) // 100
    return series.on_days_of(expected)[::step], expected.values[::step]


def median_ratio(mine: Floats, theirs: Floats) -> float:
    """1 if there is none."""
    ratios = mine / theirs
    ratios = np.sort(ratios[np.isfinite(ratios)])
    return float(ratios[len(ratios) // 2]) or 1.0 if len(ratios) else 1.0


def are_equal(first: Value, second: Value | None) -> bool:
    if isinstance(first, Column) and isinstance(second, Column):
        return np.array_equal(first.values, second.values, equal_nan=True)
    return bool(first == second or (first != first and second != second))


def are_proportional(first: Column, second: Column, within: float = 1e-9) -> bool:
    """On the days that both have."""
    if min(len(first), len(second)) < 2:
        return False
    if first.dates is None or second.dates is None or first.dates.item(-1) == second.dates.item(-1):
        (a, b), (c, d) = first.values[-2:].tolist(), second.values[-2:].tolist()
        are_last_two_known = c and d and math.isfinite(a / c + b / d)
        if are_last_two_known and abs(a / c - b / d) > max(within, 1e-6) * abs(a / c):
            return False
    ratios = first.on_days_of(second) / second.values
    ratios = ratios[np.isfinite(ratios)]
    return len(ratios) > len(second) / 2 and bool(ratios[0]) and bool(np.ptp(ratios) <= within * abs(ratios[0]))


def day_name(column: Column, position: int) -> str:
    return f"position {position + 1}" if column.dates is None else str(column.dates[position])


def figure(value: float) -> str:
    if np.isnan(value):
        return "no value (missing, or NaN)"
    return f"{value:.8g}" if abs(value) >= 1000 else f"{value:.6g}"


def difference(got: Value, want: Value, tolerance: Tolerance) -> str:
    """The first differing day, both numbers and how many days differ."""
    got, want = tolerance.shared(got, want)
    mine, theirs = aligned(got, want)
    misses = tolerance.misses(got, want)
    if not isinstance(want, Column):
        return f"you have {figure(mine[0])}, where {figure(theirs[0])} is expected{_power_of_ten(mine[0], theirs[0])}"
    if isinstance(got, Column) and got.dates is None and len(got) < len(want) <= _SHORT_SERIES:
        return f"it has only {len(got)} of the {len(want)} values that are asked for"
    if not misses.any():
        return f"you have {len(got) if isinstance(got, Column) else 1:,} values, where {len(want):,} are expected"
    at = int(misses.argmax())
    return (
        f"{misses.sum():,} of {len(want):,} values differ, first at {day_name(want, at)}, "
        f"where you have {figure(mine[at])} and {figure(theirs[at])} is expected"
    )


def _power_of_ten(got: float, want: float) -> str:
    """A remark, if one is about 100 or 10,000 times the other, as units that are left unconverted give."""
    for factor in (100, 10_000):
        if abs(got - factor * want) < 0.05 * abs(got):
            return f", so yours is about {factor:,} times as large"
        if abs(factor * got - want) < 0.05 * abs(want):
            return f", which is about {factor:,} times as large"
    return ""


def plot(got: Value, want: Value, tolerance: Tolerance) -> Plot | None:
    got, want = tolerance.shared(got, want)
    misses = tolerance.misses(got, want)
    if not isinstance(want, Column) or not misses.any():
        return None
    at = int(misses.argmax())
    # A quantile can stand still for months, and then more days are needed to show its shape.
    reach = _PLOTTED_DAYS if len(set(want.values[at : at + _PLOTTED_DAYS])) > 3 else 8 * _PLOTTED_DAYS
    start = max(0, at - reach)
    window = range(start, min(len(want), start + 2 * reach))
    yours, expected = (
        [float(f"{values[day]:.6g}") if abs(values[day]) < 1e300 else None for day in window]
        for values in aligned(got, want)
    )
    return Plot(days=[day_name(want, day) for day in window], yours=yours, expected=expected, parts_at=at - start)
