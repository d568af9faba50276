"""Under the student's own names, VaR may be in percent, in money or negative, if it is used consistently."""

from collections.abc import Iterator

import numpy as np

from riskgrader.checks.own_names import portfolio_values
from riskgrader.marking.context import Context
from riskgrader.marking.leaves import DAILY, is_flags
from riskgrader.marking.model import Attempt
from riskgrader.runner.plain import Column

_MOST_VIOLATIONS = 0.2  # No VaR in the right units is broken more often.


def units(context: Context) -> list[float]:
    return [sign * unit for unit in (1, 100, *portfolio_values(context)) for sign in (1, -1)]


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
