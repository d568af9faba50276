"""When two numbers or series are the same answer, and how to show where they are not."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from riskgrader.results import Plot
from riskgrader.runner.plain import Column, Floats

Value: TypeAlias = float | Column

_MOST_DECIMALS = 12
_PLOTTED_DAYS = 15  # On each side of the difference.


@dataclass(frozen=True)
class Tolerance:
    rel: float = 0.0
    abs: float = 1e-12
    decimals: int | None = None  # The answer may be rounded to this many, or more.
    same_length: bool = False  # Otherwise days before the first expected one are ignored.
    naming: float = 1.0  # A mistake is named only within this share of the tolerance, where luck could match it.

    def misses(self, got: Value, want: Value, share: float = 1.0) -> NDArray[np.bool_]:
        """For each expected value, whether the student's is too far from it."""
        mine, theirs = aligned(got, want)
        allowed = share * (self.abs + self.rel * np.abs(theirs)) + self._rounding(mine)
        same = (mine == theirs) | (np.isnan(mine) & np.isnan(theirs))
        return np.asarray(~(same | (np.abs(mine - theirs) <= allowed)))

    def accepts(self, got: Value, want: Value) -> bool:
        return self._fits(got, want) and not self.misses(got, want).any()

    def recognises(self, got: Value, want: Value) -> bool:
        """As `accepts`, for a mistake. A shifted series lacks a day at one end, so gaps there are overlooked."""
        if not self._fits(got, want):
            return False
        misses = self.misses(got, want, self.naming)
        if isinstance(want, Column):
            mine, theirs = aligned(got, want)
            misses &= np.isfinite(theirs)
            misses[[0, -1]] &= np.isfinite(mine[[0, -1]])
            return bool(np.isfinite(theirs).any() and not misses.any())
        return not misses.any()

    def reach(self, want: float) -> float:
        """The furthest that an accepted number can be."""
        return self.abs + self.rel * abs(want) + (0 if self.decimals is None else 10.0**-self.decimals)

    def _fits(self, got: Value, want: Value) -> bool:
        if not (isinstance(got, Column) and isinstance(want, Column)):
            return isinstance(got, Column) == isinstance(want, Column)
        return len(want) > 0 and (not self.same_length or len(got) == len(want))

    def _rounding(self, values: Floats) -> float:
        finite = values[np.isfinite(values)]
        if self.decimals is not None:
            for decimals in range(self.decimals, _MOST_DECIMALS if len(finite) == 1 else self.decimals + 3):
                if all(round(value, decimals) == value for value in finite[:: 1 + len(finite) // 200].tolist()):
                    return 0.5000001 * 10.0**-decimals
        return 0.0


def aligned(got: Value, want: Value) -> tuple[Floats, Floats]:
    mine, theirs = (value if isinstance(value, Column) else Column(np.array([value], float)) for value in (got, want))
    return mine.on_days_of(theirs), theirs.values


def is_close(got: Value, want: Value) -> bool:
    """Within a twentieth as a rule, and within a quarter on nine days in ten."""
    mine, theirs = aligned(got, want)
    apart = np.nan_to_num(np.abs(mine - theirs) / (np.abs(theirs) + 1e-300), nan=1e9, posinf=1e9)
    return bool(len(apart) and np.median(apart) <= 0.05 and np.quantile(apart, 0.9) <= 0.25)


def likeness(got: Column, want: Column) -> float:
    """From 0 to 1. It is blind to sign, scale, squaring and a shift of one day, which are mistakes in one series."""
    mine, theirs = aligned(got, want)
    if (theirs[np.isfinite(theirs)] > 0).all():
        mine, theirs = np.log(np.abs(mine)), np.log(theirs)
    best = 0.0
    for first, second in ((mine, theirs), (mine[1:], theirs[:-1]), (mine[:-1], theirs[1:])):
        both = np.isfinite(first) & np.isfinite(second)
        if both.sum() > max(2, len(both) // 4):
            first, second = first[both] - first[both].mean(), second[both] - second[both].mean()
            best = max(best, abs(float(first @ second / np.sqrt((first @ first) * (second @ second) + 1e-300))))
    return best


def day_name(column: Column, position: int) -> str:
    return f"position {position + 1}" if column.dates is None else str(column.dates[position])


def figure(value: float) -> str:
    return "no value (NaN)" if np.isnan(value) else f"{value:.8g}" if abs(value) >= 1000 else f"{value:.6g}"


def difference(got: Value, want: Value, tolerance: Tolerance) -> str:
    """The first differing day, both numbers and how many days differ."""
    mine, theirs = aligned(got, want)
    misses = tolerance.misses(got, want)
    if not isinstance(want, Column):
        return f"you have {figure(mine[0])}, where {figure(theirs[0])} is expected"
    if not misses.any():
        return f"you have {len(got) if isinstance(got, Column) else 1:,} values, where {len(want):,} are expected"
    at = int(misses.argmax())
    return (
        f"{misses.sum():,} of {len(want):,} values differ, first at {day_name(want, at)}, "
        f"where you have {figure(mine[at])} and {figure(theirs[at])} is expected"
    )


def plot(got: Value, want: Value, tolerance: Tolerance) -> Plot | None:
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
