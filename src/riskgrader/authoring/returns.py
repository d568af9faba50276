"""Returns to call a student's function with, and the test that its forecasts do not look ahead."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from riskgrader.marking.cases import Case, Generated, generated
from riskgrader.marking.functions import Breach, Probe, Property
from riskgrader.marking.look_ahead import LOOKS_AHEAD, moved_forecast
from riskgrader.marking.tolerance import day_name
from riskgrader.runner.plain import Column

Day = int | str | Callable[[Case], int]  # A position, or the parameter that holds one.


def random_returns(days: int, seed: int) -> Generated:
    """Fat-tailed, with calm and wild spells, so that the lower tail is negative and a GARCH fit is well defined."""
    shocks = f"np.random.default_rng({seed}).standard_t(6, {days})"
    spells = f"{{x}} = {{x}} * np.exp(np.sin(np.arange({days}) / 25) / 2) / 100  # Calm and wild spells."
    return generated(shocks, days, spells)


def random_var(days: int, level: float = 0.01) -> Generated:
    """A positive series of about that size, on the dates of `random_returns`."""
    return generated(f"{level} * (1.5 + np.sin(np.arange({days})))", days)


def no_look_ahead(*day: Day, count: int = 4, cases: Sequence[Case] | None = None) -> Property:
    """A crash against a rally, from the day that is the sum of `day`. No forecast up to that day may move."""
    return Property(LOOKS_AHEAD, partial(_moves_early, day), cases, count)


def halfway(case: Case) -> int:
    """The middle of the days that have a forecast, which start after any `window`."""
    return (len(next(iter(case.built().values()))) + int(case.get("window", 0))) // 2


def forecast(probe: Probe, case: Case) -> Column | None:
    """The function's series, on the days of the returns that are its first argument."""
    values, days = probe.values(case), next(iter(case.built().values()))
    series = values[probe.function.fields[0].key] if values else None
    return days.holding(series.on_days_of(days)) if isinstance(series, Column) else None


def shocked(returns: Generated | Column, day: int, is_crash: bool) -> Generated | Column:
    """A crash and a rally differ in size too, since a variance is blind to the sign."""
    if isinstance(returns, Column):
        values, size = returns.values.copy(), float(np.nanstd(returns.values))
        values[day:] = -10 * size - 2 * np.abs(values[day:]) if is_crash else 2 * size + np.abs(values[day:])
        return returns.holding(values)
    if is_crash:
        return returns.then(f"{{x}}.iloc[{day}:] = -0.15 - 2 * {{x}}.iloc[{day}:].abs()  # A crash.")
    return returns.then(f"{{x}}.iloc[{day}:] = 0.03 + {{x}}.iloc[{day}:].abs()  # A rally.")


def _moves_early(terms: Sequence[Day], probe: Probe, case: Case) -> Breach | None:
    name, source = next(iter(case.items()))
    day = sum(term(case) if callable(term) else case.get(str(term), term) for term in terms)
    crash, rally = (case.but(**{name: shocked(source, day, is_crash)}) for is_crash in (True, False))
    before, after = forecast(probe, crash), forecast(probe, rally)
    if not (before and after and (moved := moved_forecast(before, after, before[: day + 1]))):
        return None
    changed = f"we changed only the returns from {day_name(before, day)} on"
    return Breach(f"{changed}, and your forecast for {moved[0]} moved from {moved[1]} to {moved[2]}", (crash, rally))
