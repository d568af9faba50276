"""Under the student's own names, VaR may be in percent, in money or negative, if it is used consistently."""

import math
import re
from itertools import product
from typing import Any

import numpy as np

from riskgrader.authoring.extending import (
    DAILY,
    Candidate,
    Column,
    Context,
    Leaf,
    Plain,
    Run,
    column,
    is_flags,
    remembered_for_the_submission,
    typical_ratio,
)

_ANNUALISED = [unit * days**0.5 for unit in (1, 100) for days in (252, 250)]
VOLATILITY_UNITS = [1, 100, *_ANNUALISED]
_SAYS_DAILY = re.compile(r"(?i)daily|per day|(one|1).day")
_SAYS_ANNUAL = re.compile(r"(?i)annu|\bann\b|year|\bp\.?a\b|25[02]")
_SAMPLED_EVERY = 30
_MOST_VIOLATIONS = 0.2  # No VaR in the right units is broken more often.


def units(context: Context) -> list[float]:
    """Any round number in the code may be what the portfolio is worth."""
    written = context.program.numbers if context.program else {10.0**power for power in range(3, 10)}
    worth = [value for value in written if 1000 <= value < math.inf and value % 500 == 0]
    return [sign * unit for unit in (1, 100, *worth) for sign in (1, -1)]


def doubt_of_the_period(volatility: Candidate) -> str:
    """It may be annualised, but then must not pass for a daily one wherever it is shown."""
    daily = volatility.values["sigma"]
    assert isinstance(daily, Column)

    def is_mislabelled(leaf: Leaf) -> bool:
        words, unit = " ".join(leaf.sighting.captions), typical_ratio(column(leaf), daily)
        is_annualised = any(math.isclose(unit, each, rel_tol=0.01) for each in _ANNUALISED)
        return is_annualised and bool(_SAYS_DAILY.search(words)) and not _SAYS_ANNUAL.search(words)

    reported = [leaf for leaf in volatility.leaves if leaf.is_reported]
    return "it is annualised, but is labelled as daily" if reported and all(map(is_mislabelled, reported)) else ""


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
