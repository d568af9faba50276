"""Figures are judged by the data drawn on them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from riskgrader.marking.criteria import Criterion
from riskgrader.runner.plain import Column, Floats
from riskgrader.runner.program import FIGURE, Target

_FEWEST_DAYS = 240  # A figure may zoom in, as far as a year.
_RELATIVE = 2e-3  # Wide enough for a quantile typed as 2.33; the next series over is far further away.
_ANCHOR_DAYS = 8


@dataclass(frozen=True, eq=False)
class Drawing(Criterion):
    """`name` says what should be drawn."""

    def targets(self, settings: Any) -> list[Target]:
        return [FIGURE]


def draws(lines: Iterable[Floats], series: Column, factors: Iterable[float]) -> bool:
    """Whether one of the lines is a stretch of the series, multiplied by one of the factors."""
    wanted = series.values[np.isfinite(series.values)]
    drawn = [line[np.isfinite(line)] for line in lines]
    return any(_overlaps(line, factor * wanted) for factor in factors for line in drawn)


def _overlaps(line: Floats, series: Floats) -> bool:
    if min(len(line), len(series)) < _FEWEST_DAYS:
        return False
    # A line may be of rounded values, if rounding leaves it looking the same.
    steps = (10.0**-places for places in range(2, 9) if all(_is_rounded(part, places) for part in (line[-3:], line)))
    size = float(np.abs(series).mean())
    rounding = min(0.51 * next(steps, 0), 0.05 * size) + 1e-4 * size
    # The line may start before the series does, so it is its last days that are looked for.
    ends = np.arange(_ANCHOR_DAYS, len(series) + 1)
    for back in range(1, _ANCHOR_DAYS + 1):
        ends = ends[np.abs(series[ends - back] - line[-back]) <= rounding + _RELATIVE * abs(line[-back])]
    for end in ends[::-1]:
        shared = min(end, len(line))
        if shared >= _FEWEST_DAYS and np.allclose(line[-shared:], series[end - shared : end], _RELATIVE, rounding):
            return True
    return False


def _is_rounded(values: Floats, places: int) -> bool:
    return bool((np.abs(values - values.round(places)) <= 1e-13).all())
