"""Properties that hold of right functions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from riskgrader.authoring import Mistake, no_look_ahead
from riskgrader.authoring.extending import Breach, Case, Column, Known, Probe, Property, day_name, figure, forecast


def _evaluated(probe: Probe, case: Case, **changes: Any) -> Column | None:
    """The function's series with these arguments changed, on the days that have a forecast."""
    series, expected = forecast(probe, case.but(**changes)), probe.recipes(case)[0].values()["var"]
    return series[-len(expected) :] if series and isinstance(expected, Column) else None


def nothing_filled_from_later(case: Case, shock_day: int) -> Property:
    """The same test within the estimation days, whose values are not otherwise judged."""
    mistake = Mistake(
        "early-days-filled",
        "look-ahead",
        "fills the days before its first forecast from later returns",
        "Leave NaN wherever no forecast could have been made at the time.",
        credit=0.5,
    )
    return replace(no_look_ahead(shock_day, cases=[case]), mistake=mistake)


def _is_not_a_loss(probe: Probe, case: Case) -> Breach | None:
    forecast = _evaluated(probe, case)
    if not forecast or not (forecast.values < 0).all():
        return None
    return Breach(f"in the example it is {figure(forecast.values[0])} on {day_name(forecast, 0)}", (case,))


def _falls_with_p(probe: Probe, case: Case) -> Breach | None:
    wider = case.but(p=2 * case["p"])
    rare, common = _evaluated(probe, case), _evaluated(probe, case, p=wider["p"])
    if not (rare and common and (rare.values > 0).all() and (rare.values < common.values).all()):
        return None
    figures = f"{figure(rare.values[0])} at p = {case['p']}, and {figure(common.values[0])} at p = {wider['p']}"
    return Breach(f"in the example it is {figures}", (case, wider))


def _depends_on_sign(probe: Probe, case: Case) -> Breach | None:
    negated = case.but(returns=case["returns"].then("{x} = -{x}"))
    before, after = probe.values(case), probe.values(negated)
    volatility = [
        replace(f, tolerance=replace(f.tolerance, rel=1e-2)) for f in probe.function.fields if f.key in _UNSIGNED
    ]
    if not (before and after) or Known(before).gives(volatility, after):
        return None
    return Breach("in the example it changes when every return is negated", (case, negated))


def _does_not_scale(probe: Probe, case: Case) -> Breach | None:
    one, many = case.but(value=1), case.but(value=1000)
    small, large = _evaluated(probe, case, value=1), _evaluated(probe, case, value=1000)
    if not (small and large) or np.allclose(large.values, 1000 * small.values, rtol=1e-3, atol=0.1, equal_nan=True):
        return None
    return Breach(f"it is {figure(small.values[0])} for 1, and {figure(large.values[0])} for 1000", (one, many))


_UNSIGNED = ("var", "sigma")
_NOT_A_LOSS = Mistake("not-a-loss", "sign", "is negative", "VaR is reported as a positive loss.")
_FALLS_WITH_P = Mistake("falls-with-p", "sign", "is smaller for a rarer loss", "Check which tail p is taken from.")
_SEES_SIGN = Mistake(
    "depends-on-sign",
    ("sign", "method"),
    "treats gains and losses differently",
    "In this model a return enters the variance only through its square.",
)
_DOES_NOT_SCALE = Mistake(
    "does-not-scale",
    "method",
    "is not proportional to `value`",
    "A portfolio worth twice as much can lose twice as much: multiply the final VaR, once.",
)


def ignores_sign(cases: Sequence[Case] | None = None) -> Property:
    return Property(_SEES_SIGN, _depends_on_sign, cases, count=2, only_if_unnamed=True)


def var_properties(cases: Sequence[Case] | None = None) -> list[Property]:
    """For a function of (returns, p, ..., value). A slow one is given its few cases outright."""
    rules = [(_NOT_A_LOSS, _is_not_a_loss), (_FALLS_WITH_P, _falls_with_p), (_DOES_NOT_SCALE, _does_not_scale)]
    return [Property(mistake, breach, cases, count=2, only_if_unnamed=True) for mistake, breach in rules]


def _is_finite(probe: Probe, case: Case) -> bool:
    values = probe.values(case)
    return values is not None and all(np.isfinite(value) for value in values.values() if isinstance(value, float))


def _breaks_down(probe: Probe, case: Case) -> Breach | None:
    is_only_here = _is_finite(probe, probe.function.examples[0]) and not _is_finite(probe, case)
    return probe.disagreement(case) if is_only_here else None


def _is_wrong_only_here(probe: Probe, case: Case) -> Breach | None:
    is_only_here = all(map(probe.agrees, probe.function.examples)) and not _breaks_down(probe, case)
    return probe.disagreement(case) if is_only_here else None


def _fails_only_here(probe: Probe, case: Case) -> Breach | None:
    return _breaks_down(probe, case) or _is_wrong_only_here(probe, case)


ZERO_LOG_ZERO = Mistake(
    "zero-log-zero",
    "method",
    "breaks down when a count is zero",
    "Something that never happened adds nothing to a log-likelihood: take 0 log 0 as 0, and do not divide by zero.",
    [{"arithmetic": "0 log 0"}],
    credit=0.75,
)
WRONG_AT_ZERO = Mistake(
    "wrong-when-a-count-is-zero",
    "method",
    "is right in general, but not when a count is zero",
    "That case needs no special answer: with 0 log 0 taken as 0, the usual formula holds.",
    credit=0.75,
)
UNDERFLOW = Mistake(
    "likelihood-underflows",
    "method",
    "breaks down on a long series with many violations",
    "A product of thousands of probabilities rounds to zero. Add logarithms instead.",
    credit=0.75,
)


def hard_cases(zero_counts: Sequence[Case], long: Sequence[Case]) -> list[Property]:
    return [
        Property(ZERO_LOG_ZERO, _breaks_down, zero_counts),
        Property(WRONG_AT_ZERO, _is_wrong_only_here, zero_counts),
        Property(UNDERFLOW, _fails_only_here, long),
    ]
