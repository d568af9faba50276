"""10.6: GARCH VaR with parameters estimated once.

Right: a zero-mean normal fit to the estimation days, whose variance is then updated daily, as a series or a function.
Accepted: z = 2.326 or 2.33, and a fit started from the sample variance.
Follows through from their own sample `y` of 10.2.

Marking scheme (generated)
- 10 of 10 points: VaR["GARCH"], within 0.1% or rounded to 4+ places.
- Or all of them for garch_var(), within 0.1% or rounded to 4+ places. With both, the lower mark counts.
- An answer keeps 75% with: changes-argument, copied-parameters.
- An answer keeps 50% with: constant-mean, course-settings-only, days-missing, early-days-filled, fit-window-off-by-one,
  ignores-argument, late-start, mean-return-subtracted, negative-var, omega-in-percent, omega-over-100,
  recursion-mixes-units, returns-altered, simple-returns, start-in-percent, t-distribution, var-in-percent,
  var-rescaled.
- An answer keeps 25% with: alpha-beta-rescaled, constant-factor, day-late, fit-on-decimals, other-multiplier,
  other-probability, other-securitys-fit, other-window, recursion-a-day-behind, recursion-on-other-returns,
  recursion-on-other-terms, recursion-with-other-weights, unstandardised-t-quantile, variance-for-volatility.
- An answer keeps 0% with: demeaned-on-whole-sample, depends-on-sign, does-not-scale, falls-with-p,
  fit-includes-forecast-days, look-ahead, not-a-loss, not-updated-daily, other-sample, other-security,
  recursion-uses-same-day, same-day-return, swapped-weights, whole-sample-fit.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

from dataclasses import replace
from typing import Any

from riskgrader.authoring import Exercise, FunctionAnswer, Mistake, Trait, no_look_ahead, random_returns
from riskgrader.authoring.extending import Case, Changes, Column, Context, Drawn, Evidence
from riskgrader.checks.judging.properties import ignores_sign, nothing_filled_from_later, var_properties
from riskgrader.checks.shared.fit_mistakes import (
    CONSTANT_MEAN,
    COPIED_PARAMETERS,
    FIT_ON_DECIMALS,
    OMEGA_IN_PERCENT,
    OMEGA_OVER_100,
    WEIGHTS_RESCALED,
)
from riskgrader.checks.shared.samples import SEEDS, other_tickers
from riskgrader.checks.week10.shared.forecast_checks import (
    PROBABILITIES,
    RECURSION,
    VALUES,
    course_case,
    forecast_series,
)
from riskgrader.checks.week10.shared.forecast_mistakes import CONSTANT_FACTOR, OTHER_WINDOW
from riskgrader.checks.week10.shared.forecasts import Forecast
from riskgrader.checks.week10.shared.garch_forecasts import Garch
from riskgrader.checks.week10.shared.right_forecasts import conventions, first_fit
from riskgrader.checks.week10.shared.variance_mistakes import ANY_RECURSION, LESS_MEAN
from riskgrader.checks.week10.task2_sample import Y


def _fits_seeing_the_future(recipe: Garch) -> list[Changes]:
    ahead = [1, *filter(None, [recipe.refit_every])]
    return [{"fit_edges": (early, late)} for late in ahead for early in (late, 0)]


def _other_estimation_windows(recipe: Garch) -> list[Changes]:
    others = [days for days in (250, 500, 750, 1500, 2000, 2500) if days != recipe.step("window")]
    placed: list[Changes] = [{}, {"span": "first"}]
    return [{"window": days, **place} for days in others for place in (*placed, {"first_day": days})]


def _roundings(recipe: Garch, evidence: Evidence) -> list[Changes]:
    """None if the series comes right in the end. Then only its start is wrong, which rounding does not explain."""
    if not isinstance(mine := evidence.got.get("var"), Column):
        return []
    right = recipe.preview().series()
    if RECURSION.tolerance.accepts(mine, right[len(right) // 2 :]):
        return []
    return [{"decimals": (omega, others)} for omega in (6, 7, 8) for others in (6, 4, 3, 2)]


WHOLE_SAMPLE_FIT = Mistake(
    "whole-sample-fit",
    "look-ahead",
    "uses parameters estimated on the days that are being forecast",
    "Fit on the estimation days only. A fit's own volatility series has seen every return in its sample.",
    [{"span": "whole"}, {"span": "last"}],
    traits=Trait.COMMON,
)
FIT_SEES_AHEAD = Mistake(
    "fit-includes-forecast-days",
    "look-ahead",
    "comes from a fit whose window runs on into the days that it forecasts",
    "The estimation window must stop the day before the first forecast made from it.",
    _fits_seeing_the_future,
)
FIT_OFF_BY_ONE = Mistake(
    "fit-window-off-by-one",
    "window",
    "comes from a fit that leaves out the first or last estimation day",
    "Print the length and the last date of the series that you fit.",
    [{"fit_edges": (0, -1)}, {"fit_edges": (1, 0)}, {"fit_edges": (-1, -1)}],
    credit=0.5,
    traits=Trait.HIDES_MORE,
)
T_FIT = Mistake(
    "t-distribution",
    "method",
    "comes from a Student-t fit",
    "The task asks for the normal model, in both the fit and the quantile.",
    [{"dist": "t"}, {"dist": "t", "t_quantile": "standardised"}],
    credit=0.5,
    traits=Trait.MAY_BE_EXTRA,
)
RAW_T_QUANTILE = Mistake(
    "unstandardised-t-quantile",
    "method",
    "comes from a Student-t fit, with a t quantile that is not scaled to variance one",
    "The task asks for the normal model. A plain t has variance nu / (nu - 2), so its quantile overstates VaR.",
    [{"dist": "t", "t_quantile": "raw"}],
    credit=0.25,
)
NOT_UPDATED = Mistake(
    "not-updated-daily",
    "method",
    "does not update the variance with each new return between fits",
    "Only the parameters stay fixed. The variance takes in yesterday's return every day.",
    [{"between_refits": held} for held in ("frozen", "stale", "decayed", "from the fit's last")],
    where=r"horizon *= *(?!1\b)",
)
START_IN_PERCENT = Mistake(
    "start-in-percent",
    "units",
    "starts its recursion from a variance that is still on the percentage scale",
    "The fit's last volatility is in percent, like its omega. Keep every term of the recursion in the same units.",
    [{"start_unit": 100}],
    credit=0.5,
    traits=Trait.COMMON,
)
RETURNS_IN_OTHER_UNITS = Mistake(
    "recursion-mixes-units",
    "units",
    "feeds its recursion returns that are not in the same units as omega and the variance",
    "Keep the whole recursion in percent and divide by 100 at the end, or keep all of it in decimals.",
    [{"shock_unit": 0.01}, {"shock_unit": 100}],
    credit=0.5,
    traits=Trait.COMMON,
)
ROUNDED_PARAMETERS = replace(COPIED_PARAMETERS, ways=(), fitted=_roundings, traits=Trait.ALONE)
FED_OTHER_RETURNS = Mistake(
    "recursion-on-other-returns",
    "data",
    "has {fit_of}'s parameters, but is updated with {ticker}'s returns",
    "Check that the returns in the recursion were brought up to date along with the fit.",
    lambda recipe: [{**way, "fit_of": recipe.ticker} for way in other_tickers(recipe)],
    credit=0.25,
    traits=Trait.ALONE,
)
OTHER_FIT = Mistake(
    "other-securitys-fit",
    "data",
    "uses GARCH parameters that were fitted to {fit_of}'s returns",
    "Each security needs its own fit. Check that every variable in the recursion was brought up to date.",
    lambda recipe: [
        {"fit_of": way["ticker"], **start}
        for way in other_tickers(recipe)
        for start in ({}, {"starts_from_own_fit": True})
    ],
    credit=0.25,
    traits=Trait.ALONE,
)
GARCH_MISTAKES = (
    OTHER_FIT,
    FED_OTHER_RETURNS,
    WEIGHTS_RESCALED,
    START_IN_PERCENT,
    RETURNS_IN_OTHER_UNITS,
    *(*ANY_RECURSION, WHOLE_SAMPLE_FIT, CONSTANT_MEAN, FIT_ON_DECIMALS, OMEGA_OVER_100),
    *(OMEGA_IN_PERCENT, NOT_UPDATED, T_FIT, RAW_T_QUANTILE, FIT_SEES_AHEAD, FIT_OFF_BY_ONE, ROUNDED_PARAMETERS),
    replace(OTHER_WINDOW.also(Trait.ALONE), ways=_other_estimation_windows),
    LESS_MEAN,
    CONSTANT_FACTOR,
)
ESTIMATION_DAYS = (900, 1000, 1100)  # Much less, and estimates fall on a boundary.


def case(estimation_days: int, p: float, days_after: int, seed: int, value: float) -> Case:
    returns = random_returns(estimation_days + days_after, seed)
    return Case(returns=returns, p=p, estimation_days=estimation_days, value=value)


def expected(returns: Column, p: float, estimation_days: int, value: float) -> list[Forecast]:
    return conventions(Garch(returns, p=p, first_day=estimation_days, value=value))


def workings(context: Context) -> dict[str, Any]:
    fit = first_fit(context.market, context.settings)
    return {"initial fit": {**fit.parameters, "persistence": fit.persistence}}


GARCH = forecast_series("VaR", "GARCH", "GARCH VaR", GARCH_MISTAKES, row="GARCH", proves=[Y], copied=COPIED_PARAMETERS)
SMALL = [case(900, 0.05, 5, 1, 1)]
GARCH_VAR = FunctionAnswer(
    "garch_var",
    fields=[RECURSION],
    right=expected,
    cases=Drawn(case, ESTIMATION_DAYS, PROBABILITIES, (5, 40), SEEDS, VALUES),
    examples=[case(900, 0.025, 750, 1, 2.5), case(1100, 0.05, 550, 2, 10)],
    course_case=course_case("estimation_days"),
    mistakes=GARCH_MISTAKES,
    properties=[
        no_look_ahead("estimation_days", count=2),
        nothing_filled_from_later(SMALL[0], 899),
        ignores_sign(SMALL),
        *var_properties(SMALL),
    ],
    count=5,
    window="estimation_days",
)
EXERCISE = Exercise(
    "10.6",
    "Fixed-parameter GARCH",
    points=10,
    prompt="Fit a zero-mean normal GARCH(1,1) to the first {estimation_days:,} returns, in percent. "
    "Keep its parameters, "
    "and update the variance daily from the fit's last one. Store the VaR, in decimals, as "
    '`VaR["GARCH"]`, or write `garch_var(returns, p, estimation_days, value)`.',
    answers=[GARCH],
    function=GARCH_VAR,
    workings=workings,
    telltale_code="arch_model|ZeroMean",
    hints=[
        'Fit once, to the first {estimation_days:,} returns times 100. `arch_model` needs `mean="Zero"`, and the '
        "result's `params` has omega, alpha and beta.",
        "Then loop over the later days. Each variance is omega, plus alpha times yesterday's squared return, plus "
        "beta times yesterday's variance. Start from the square of the fit's last `conditional_volatility`.",
        "The fit is in percent, so the returns in your loop must be too. Take the square root, divide by 100, and "
        "multiply by the size of the normal quantile. Store each forecast on the date that it is for.",
    ],
    setup="VaR = {}",
)
