"""Proves a look-ahead in a wrong forecast series: change the returns from one day on, and see what moves."""

from functools import lru_cache

import numpy as np
from hypothesis import strategies as st

from riskgrader.dataset.market import Market
from riskgrader.marking.context import Context
from riskgrader.marking.functions import add_fault
from riskgrader.marking.matches import Matches
from riskgrader.marking.model import Fault, Verdict
from riskgrader.marking.recipes import Mistake
from riskgrader.marking.search import counterexample, one_of
from riskgrader.marking.tolerance import Tolerance, day_name
from riskgrader.runner.plain import Column

LOOKS_AHEAD = Mistake(
    "look-ahead",
    "look-ahead",
    "uses returns from the forecast day or later",
    "Look for anything computed from the whole sample, such as a mean, a cap, a fit or a starting value, "
    "and for a slice that includes the forecast day.",
    is_repeatable=False,
)
# A causal forecast repeats to the last bit or so, whatever happens later.
CAUSAL = Tolerance(rel=1e-9, abs=1e-13)
_REPLAYS = 3


def moved_forecast(before: Column, after: Column, days: Column) -> tuple[str, str, str] | None:
    """The day among `days` whose forecast moved (the last if it did, else the one that moved most), and both values."""
    first, second = (days.holding(column.on_days_of(days)) for column in (before, after))
    moved = CAUSAL.misses(second, first) & np.isfinite(first.values) & np.isfinite(second.values)
    if not moved.any():
        return None
    at = len(days) - 1 if moved[-1] else int(np.where(moved, np.abs(first.values - second.values), -1).argmax())
    digits = next(n for n in range(6, 18) if f"{first.values[at]:.{n}g}" != f"{second.values[at]:.{n}g}")
    return day_name(days, at), f"{first.values[at]:.{digits}g}", f"{second.values[at]:.{digits}g}"


def prove_look_aheads(context: Context) -> None:
    suspects = {
        criterion: verdict
        for criterion, verdict in context.verdicts.items()
        if isinstance(criterion, Matches) and criterion.forecast_days and _is_suspect(verdict)
    }
    for criterion, verdict in suspects.items():
        assert criterion.forecast_days
        shocks = st.tuples(one_of(criterion.forecast_days(context)), one_of([True, False]))
        prober = _Prober(criterion, context)
        if evidence := counterexample(shocks, prober.evidence, _REPLAYS, shrink=False):
            verdict.doubt *= verdict.is_named  # A series that was only the nearest is now plainly an attempt.
            add_fault(verdict, Fault.of(LOOKS_AHEAD, evidence))


def _is_suspect(verdict: Verdict) -> bool:
    """A mistake that reproduces every value leaves no room for a leak, unless it is one."""
    if verdict.state != "wrong" or not verdict.attempt or any("hard-coded" in fault.kinds for fault in verdict.faults):
        return False
    return any(not f.mistake or f.mistake.hides_more or "look-ahead" in f.kinds for f in verdict.faults)


class _Prober:
    def __init__(self, criterion: Matches, context: Context) -> None:
        self.criterion, self.context, self.verdict = criterion, context, context.verdicts[criterion]

    def evidence(self, shock: tuple[np.datetime64, bool]) -> str | None:
        criterion, context, attempt = self.criterion, self.context, self.verdict.attempt
        assert attempt
        if not (run := context.rerun(_shocked(context.market, *shock), attempt.sightings[0].step + 1, {})):
            return None
        key = criterion.fields[0].key
        values = attempt.values_in(run)
        if not values or {f.statement for f in run.failures} - {f.statement for f in context.run.failures}:
            return None  # A replay that broke proves nothing.
        before, after, expected = (
            self.verdict.values[key],
            values[key],
            next(iter(criterion.right(context))).values()[key],
        )
        assert isinstance(before, Column) and isinstance(after, Column) and isinstance(expected, Column)
        assert expected.dates is not None
        before, after = (expected.holding(column.on_days_of(expected)) for column in (before, after))
        if moved := moved_forecast(before, after, expected[expected.dates <= shock[0]]):
            day, old, new = moved
            return (
                f"we changed only the returns from {shock[0]} on, and your forecast for {day} moved from {old} to {new}"
            )
        return None


@lru_cache(maxsize=8)
def _shocked(market: Market, day: np.datetime64, crash: bool) -> Market:
    """One extreme day, and then a wilder or a calmer market: still data on which fits converge."""
    frame = market.frame.copy()
    later, today = market.dates >= day, market.dates == day
    frame.loc[later] = frame.loc[later] * 1.5 - 0.002 if crash else frame.loc[later] * 0.5 + 0.002
    frame.loc[today] = frame.loc[today] * 0 + (-0.25 if crash else 0.15)
    return market.holding(frame.round(10))
