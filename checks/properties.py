"""Properties that hold of right functions, and the generated returns on which they do."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from hypothesis.strategies import SearchStrategy

from riskgrader.marking.cases import Case, Generated, built, generated, replacing
from riskgrader.marking.functions import Breach, Probe, Property
from riskgrader.marking.look_ahead import LOOKS_AHEAD, moved_forecast
from riskgrader.marking.recipes import Known, Mistake
from riskgrader.marking.tolerance import day_name, figure
from riskgrader.runner.plain import Column

# For each of these, GARCH fits on the lengths used have one clear optimum; tests/checks holds them to that.
SEEDS = (1, 2, 3, 4)


def returns(days: int, seed: int) -> Generated:
    """Fat-tailed, with calm and wild spells, so that the lower tail is negative and a GARCH fit is well defined."""
    shocks = f"np.random.default_rng({seed}).standard_t(6, {days})"
    spells = f"{{x}} = {{x}} * np.exp(np.sin(np.arange({days}) / 25) / 2) / 100  # Calm and wild spells."
    return generated(shocks, days, spells)


def _forecast(probe: Probe, case: Case) -> Column | None:
    """The function's series, on the days of its returns."""
    values, days = probe.values(case), built(case)[0]
    forecast = values[probe.function.fields[0].key] if values else None
    return days.holding(forecast.on_days_of(days)) if isinstance(forecast, Column) else None


def _evaluated(probe: Probe, case: Case) -> Column | None:
    forecast, expected = _forecast(probe, case), probe.recipes(case)[0].values()[probe.function.fields[0].key]
    return forecast[-len(expected) :] if forecast and isinstance(expected, Column) else None


def no_look_ahead(shock_day: Callable[[Case], int], count: int = 4, cases: Sequence[Case] | None = None) -> Property:
    """A crash against a rally from one day on. Their sizes differ too, since a variance is blind to the sign."""

    def breach(probe: Probe, case: Case) -> Breach | None:
        source, day = case[0], shock_day(case)
        assert isinstance(source, Generated)
        crash = replacing(
            case, 0, source.then(f"{{x}}.iloc[{day}:] = -0.15 - 2 * {{x}}.iloc[{day}:].abs()  # A crash.")
        )
        rally = replacing(case, 0, source.then(f"{{x}}.iloc[{day}:] = 0.03 + {{x}}.iloc[{day}:].abs()  # A rally."))
        before, after = _forecast(probe, crash), _forecast(probe, rally)
        if not (before and after and (moved := moved_forecast(before, after, before[: day + 1]))):
            return None
        changed = f"we changed only the returns from {day_name(before, day)} on"
        return Breach(
            f"{changed}, and your forecast for {moved[0]} moved from {moved[1]} to {moved[2]}", (crash, rally)
        )

    return Property(LOOKS_AHEAD, breach, cases, count)


def nothing_filled_from_later(case: Case, shock_day: int) -> Property:
    """The same test within the estimation days, whose values are not otherwise judged."""
    mistake = Mistake(
        "early-days-filled",
        "look-ahead",
        "fills the days before its first forecast from later returns",
        "Leave NaN wherever no forecast could have been made at the time.",
        credit=0.5,
    )
    return replace(no_look_ahead(lambda _: shock_day, cases=[case]), mistake=mistake)


def _is_not_a_loss(probe: Probe, case: Case) -> Breach | None:
    forecast = _evaluated(probe, case)
    if not forecast or not (forecast.values < 0).all():
        return None
    return Breach(f"in the example it is {figure(forecast.values[0])} on {day_name(forecast, 0)}", (case,))


def _falls_with_p(probe: Probe, case: Case) -> Breach | None:
    wider = replacing(case, 1, 2 * built(case)[1])
    rare, common = _evaluated(probe, case), _evaluated(probe, wider)
    if not (rare and common and (rare.values > 0).all() and (rare.values < common.values).all()):
        return None
    figures = f"{figure(rare.values[0])} at p = {case[1]}, and {figure(common.values[0])} at p = {wider[1]}"
    return Breach(f"in the example it is {figures}", (case, wider))


def _depends_on_sign(probe: Probe, case: Case) -> Breach | None:
    source = case[0]
    assert isinstance(source, Generated)
    negated = replacing(case, 0, source.then("{x} = -{x}"))
    before, after = probe.values(case), probe.values(negated)
    volatility = [
        replace(f, tolerance=replace(f.tolerance, rel=1e-2)) for f in probe.function.fields if f.key in _UNSIGNED
    ]
    if not (before and after) or Known(before).gives(volatility, after):
        return None
    return Breach("in the example it changes when every return is negated", (case, negated))


def _does_not_scale(probe: Probe, case: Case) -> Breach | None:
    one, many = replacing(case, len(case) - 1, 1), replacing(case, len(case) - 1, 1000)
    small, large = _evaluated(probe, one), _evaluated(probe, many)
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


def ignores_sign(cases: SearchStrategy[Case] | Sequence[Case] | None = None) -> Property:
    return Property(_SEES_SIGN, _depends_on_sign, cases, count=2, follows_from_agreement=True)


def var_properties(cases: Sequence[Case] | None = None) -> list[Property]:
    """For a function of (returns, p, ..., value). A slow one is given its few cases outright."""
    rules = [(_NOT_A_LOSS, _is_not_a_loss), (_FALLS_WITH_P, _falls_with_p), (_DOES_NOT_SCALE, _does_not_scale)]
    return [Property(mistake, breach, cases, count=2, follows_from_agreement=True) for mistake, breach in rules]
