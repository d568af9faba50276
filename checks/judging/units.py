"""Under the student's own names, VaR may be in percent, in money or negative, if it is used consistently."""

import math
from collections.abc import Iterator

import numpy as np

from riskgrader.authoring import Column, Context
from riskgrader.authoring.extending import DAILY, Attempt, is_flags

VOLATILITY_UNITS = [unit * days**0.5 for unit in (1, 100) for days in (1, 252, 250)]  # It may well be annualised.
_MOST_VIOLATIONS = 0.2  # No VaR in the right units is broken more often.


def units(context: Context) -> list[float]:
    """Any round number in the code may be what the portfolio is worth."""
    written = context.program.numbers if context.program else {10.0**power for power in range(3, 10)}
    worth = [value for value in written if 1000 <= value < math.inf and value % 500 == 0]
    return [sign * unit for unit in (1, 100, *worth) for sign in (1, -1)]


def is_consistent(context: Context, var: Attempt) -> bool:
    """False if it is compared with returns, and never in such a way that violations are rare but do happen."""
    series = var.values["var"]
    assert isinstance(series, Column)
    rates = [float(np.nanmean(flags.values[-len(series) // 2 :])) for flags in _comparisons(context, series)]
    return not rates or any(0 < min(rate, 1 - rate) < _MOST_VIOLATIONS for rate in rates)


def _comparisons(context: Context, series: Column) -> Iterator[Column]:
    """The result of each comparison that has a multiple of this series on one side."""
    ending, is_waiting = series.values[-DAILY:], False
    for sighting in (sighting for sighting in context.run.sightings if sighting.site.how == "compared"):
        held = sighting.value
        for seen in held.values() if isinstance(held, dict) else [held]:
            if not isinstance(seen, Column) or len(seen) < DAILY:
                is_waiting &= not isinstance(seen, float)  # Against a number, it is only a check of its sign.
            elif is_flags(seen):
                yield from [seen] * is_waiting
                is_waiting = False
            elif np.allclose(seen.values[-DAILY:] / seen.values[-1], ending / ending[-1]):
                is_waiting = True
