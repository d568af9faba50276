"""Proves a look-ahead in a wrong forecast series: change the returns from one day on, and see what moves."""

from functools import lru_cache, partial

import numpy as np

from riskgrader.marking.answers import Answer
from riskgrader.marking.context import Context
from riskgrader.marking.counterexamples import Drawn, counterexample
from riskgrader.marking.recipes import Mistake, Trait
from riskgrader.marking.tolerance import Tolerance, day_name
from riskgrader.marking.verdicts import Fault, Verdict
from riskgrader.model.market import Data, Market
from riskgrader.runner.plain import Column, Dates

LOOKS_AHEAD = Mistake(
    "look-ahead",
    "look-ahead",
    "uses returns from the forecast day or later",
    "Look for anything computed from the whole sample, such as a mean, a cap, a fit or a starting value, "
    "and for a slice that includes the forecast day.",
    traits=Trait.CHARGED_EACH_TIME,
)
# A causal forecast repeats to the last bit or so, whatever happens later.
CAUSAL = Tolerance(rel=1e-9, abs=1e-13)
_REPLAYS = 3


def days_to_shock(dates: Dates) -> list[np.datetime64]:
    """A late one comes first: it leaves the most earlier forecasts to move."""
    return [dates[int(share * (len(dates) - 1))] for share in (0.8, 0, 0.3, 0.55)]


def moved_forecast(before: Column, after: Column, days: Column) -> tuple[str, str, str] | None:
    """The day among `days` whose forecast moved (the last if it did, else the one that moved most), and both values."""
    first, second = (days.holding(column.on_days_of(days)) for column in (before, after))
    moved = CAUSAL.misses(second, first) & np.isfinite(first.values) & np.isfinite(second.values)
    if not moved.any():
        return None
    at = len(days) - 1 if moved[-1] else int(np.where(moved, np.abs(first.values - second.values), -1).argmax())
    digits = next(n for n in range(6, 18) if f"{first.values[at]:.{n}g}" != f"{second.values[at]:.{n}g}")
    return day_name(days, at), f"{first.values[at]:.{digits}g}", f"{second.values[at]:.{digits}g}"


def tested_for_look_ahead(answer: Answer, verdict: Verdict, context: Context, data: Data) -> Verdict:
    if not (answer.forecast_days and _is_suspect(verdict)):
        return verdict
    shocks = Drawn(lambda *shock: shock, answer.forecast_days(context), [True, False])
    evidence = counterexample(shocks, partial(_evidence, answer, context, data), _REPLAYS, shrink=False)
    return verdict.with_fault(Fault.of(LOOKS_AHEAD, evidence)) if evidence else verdict


def _is_suspect(verdict: Verdict) -> bool:
    """A mistake that reproduces every value leaves no room for a leak, unless it is one."""
    if verdict.state != "wrong" or not verdict.attempt or any("hard-coded" in fault.kinds for fault in verdict.faults):
        return False
    return any(not f.mistake or Trait.HIDES_MORE in f.mistake.traits or "look-ahead" in f.kinds for f in verdict.faults)


def _evidence(criterion: Answer, context: Context, data: Data, shock: tuple[np.datetime64, bool]) -> str | None:
    attempt, key = context.verdicts[criterion].attempt, criterion.fields[0].key
    assert attempt
    replay = context.replay(_shocked(context.market, data, *shock), attempt.sightings[0].step + 1)
    if not (replay and (values := attempt.values_in(replay.run))):
        return None
    if {f.statement for f in replay.run.failures} - {f.statement for f in context.run.failures}:
        return None  # A replay that broke proves nothing.
    before, after, expected = attempt.values[key], values[key], criterion.recipes(context)[0].values()[key]
    assert isinstance(before, Column) and isinstance(after, Column) and isinstance(expected, Column)
    assert expected.dates is not None
    before, after = (expected.holding(column.on_days_of(expected)) for column in (before, after))
    if not (moved := moved_forecast(before, after, expected[expected.dates <= shock[0]])):
        return None
    day, old, new = moved
    return f"we changed only the returns from {shock[0]} on, and your forecast for {day} moved from {old} to {new}"


@lru_cache(maxsize=8)
def _shocked(market: Market, data: Data, day: np.datetime64, is_crash: bool) -> Market:
    return data.shocked(market, day, is_crash)
