"""Under the student's own names, VaR may be in percent, in money or negative, if it is used consistently."""

import math
from itertools import product
from typing import Any

import numpy as np

from riskgrader.authoring.extending import DAILY, Column, Context, Plain, Run, is_flags, remembered_for_the_submission

VOLATILITY_UNITS = [unit * days**0.5 for unit in (1, 100) for days in (1, 252, 250)]  # It may well be annualised.
_SAMPLED_EVERY = 30
_MOST_VIOLATIONS = 0.2  # No VaR in the right units is broken more often.


def units(context: Context) -> list[float]:
    """Any round number in the code may be what the portfolio is worth."""
    written = context.program.numbers if context.program else {10.0**power for power in range(3, 10)}
    worth = [value for value in written if 1000 <= value < math.inf and value % 500 == 0]
    return [sign * unit for unit in (1, 100, *worth) for sign in (1, -1)]


def per_day(context: Context) -> list[float]:
    """Some packages divide AIC and BIC by the number of days."""
    return [1, *{1 / len(context.market.returns(ticker)) for ticker in context.market.tickers}]


def notes_value(context: Context) -> float:
    """A student without the starter may set the notes' `value`, and keep the notes' `VaR`."""
    value = context.run.last("value")
    return value if isinstance(value, float) and value > 1 and not context.knows_the_names else 1.0


def is_consistent(context: Context, series: Column) -> bool:
    """False if it is compared with returns, and never in such a way that violations are rare but do happen."""
    rates = _violation_rates(series, context.run)
    return not rates or any(0 < min(rate, 1 - rate) < _MOST_VIOLATIONS for rate in rates)


def _violation_rates(series: Column, run: Run) -> list[float]:
    shapes, results = _comparisons(run)
    if not results:
        return []
    compared = np.flatnonzero((np.abs(shapes - _shape(series)) < 1e-6).all(axis=1))
    return [float(np.nanmean(results[at].values[-len(series) // 2 :])) for at in compared]


def _shape(series: Column) -> Any:
    """The same for a series and its multiples."""
    return series.values[-DAILY::_SAMPLED_EVERY] / series.values[-1]


@remembered_for_the_submission
def _comparisons(run: Run) -> tuple[Any, list[Column]]:
    """The shape of each series on either side of a comparison, as rows, and each comparison's result."""
    found: dict[object, tuple[Any, Column]] = {}
    sides: list[tuple[str, Column]] = []
    for sighting in (sighting for sighting in run.sightings if sighting.site.how == "compared"):
        columns = _daily_columns(sighting.value)
        results = [(key, seen) for key, seen in columns if is_flags(seen)]
        for (key, flags), (side_key, side) in product(results, sides):
            # Tables are compared column by column, and a lone series with every column.
            if key == side_key or not (key and side_key):
                found[side.content, flags.content] = _shape(side), flags
        is_a_check_of_the_sign = isinstance(sighting.value, float)
        sides = [] if results or is_a_check_of_the_sign else sides + columns
    return np.array([shape for shape, _ in found.values()]), [flags for _, flags in found.values()]


def _daily_columns(held: Plain) -> list[tuple[str, Column]]:
    entries = held.items() if isinstance(held, dict) else [("", held)]
    return [(key, seen) for key, seen in entries if isinstance(seen, Column) and len(seen) >= DAILY]
