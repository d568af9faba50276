"""The ways in which EWMA and GARCH forecasts go wrong."""

from dataclasses import replace

from riskgrader.checks import fits
from riskgrader.checks.samples import other_tickers
from riskgrader.checks.week10.forecast_mistakes import (
    ANY_FORECAST,
    CONSTANT_FACTOR,
    EXPANDING,
    NEVER_MOVES,
    OTHER_WINDOW,
    moved_by,
    other_values,
)
from riskgrader.checks.week10.forecasts import Garch
from riskgrader.marking.recipes import Changes, Mistake


def _fits_seeing_the_future(recipe: Garch) -> list[Changes]:
    ahead = [1, *filter(None, [recipe.refit_every])]
    return [{"fit_edges": (early, late)} for late in ahead for early in (late, 0)]


def _other_estimation_windows(recipe: Garch) -> list[Changes]:
    others = [days for days in (250, 500, 750, 1500, 2000, 2500) if days != recipe.step("window")]
    placed: list[Changes] = [{}, {"span": "first"}]
    return [{"window": days, **place} for days in others for place in (*placed, {"first_day": days})]


LATE_START = Mistake(
    "late-start",
    "method",
    "becomes right after some months, but its recursion starts from another variance or too late",
    "The variance should be run in through the estimation days, not started afresh on the first evaluated day.",
    lambda recipe: [] if getattr(recipe, "refit_every", None) else [{}],
    credit=0.5,
    alone=True,
    hides_more=True,
)
SAME_DAY = Mistake(
    "same-day-return",
    "look-ahead",
    "uses each day's own return in that day's variance",
    "The variance for day t is built from return t - 1. pandas' `ewm` and arch's `forecast` both put a value "
    "on the last day that went into it, not on the day that it is for.",
    moved_by(-1),
    common=True,
)
VARIANCE = Mistake(
    "variance-for-volatility",
    "units",
    "multiplies the quantile by the variance, not the volatility",
    "The recursion gives a variance. VaR is in the units of a return.",
    [{"power": 1.0}, {"power": 1.0, "var_unit": 100}, {"power": 1.0, "var_unit": 1e4}],
    is_working=True,
    credit=0.25,
    common=True,
)
OTHER_MULTIPLIER = Mistake(
    "other-multiplier",
    "method",
    "multiplies volatility by a two-sided quantile, or by none",
    "VaR is volatility times the normal quantile that leaves all of p in the lower tail.",
    [{"multiplier": "two-sided"}, {"multiplier": "none"}],
    is_working=True,
    credit=0.25,
)
SWAPPED_WEIGHTS = Mistake(
    "swapped-weights",
    "method",
    "has the weights on yesterday's variance and yesterday's squared return the wrong way round",
    "The large weight belongs to the old variance. In pandas' `ewm`, `alpha` is the weight on the new value.",
    [{"swapped_weights": True}],
)
LESS_MEAN = Mistake(
    "mean-return-subtracted",
    "method",
    "subtracts the estimation window's mean return",
    "The course takes the mean return to be zero, so VaR is the quantile times the volatility and nothing else.",
    [{"less_mean": "moving"}, {"less_mean": "first"}],
    credit=0.5,
    alone=True,
)
_RECURSION = (LATE_START, SAME_DAY, VARIANCE, OTHER_MULTIPLIER, SWAPPED_WEIGHTS, *ANY_FORECAST)

OTHER_LAMBDA = Mistake(
    "other-lambda",
    "method",
    "uses lambda = {lambda_:g}, not {asked[lambda_]:g}",
    "Check lambda against the task, and that the recursion uses the one you have just set.",
    other_values("lambda_", (0.94, 0.9, 0.97, 0.95, 0.96, 0.99, 0.98, 0.93)),
    is_other_work=True,
    credit=0.25,
)
WEIGHTS_DO_NOT_SUM = Mistake(
    "weights-do-not-sum",
    "method",
    "gives the squared return a weight of {new_weight:g}, whatever lambda is",
    "The two weights are lambda and one minus lambda.",
    [{"new_weight": 0.06}, {"new_weight": 1.0}],
    credit=0.25,
)
ABOUT_OWN_MEAN = Mistake(
    "ewm-std",
    "method",
    "is pandas' weighted standard deviation, which subtracts a moving mean",
    "The course's EWMA is a weighted average of squared returns, with the mean taken as zero.",
    [{"about_own_mean": True}],
    credit=0.5,
)
EWMA_MISTAKES = (*_RECURSION, OTHER_LAMBDA, WEIGHTS_DO_NOT_SUM, ABOUT_OWN_MEAN, LESS_MEAN, CONSTANT_FACTOR)

WHOLE_SAMPLE_FIT = Mistake(
    "whole-sample-fit",
    "look-ahead",
    "uses parameters estimated on the days that are being forecast",
    "Fit on the estimation days only. A fit's own volatility series has seen every return in its sample.",
    [{"span": "whole"}, {"span": "last"}],
    common=True,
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
    hides_more=True,
)
T_FIT = Mistake(
    "t-distribution",
    "method",
    "comes from a Student-t fit",
    "The task asks for the normal model, in both the fit and the quantile.",
    [{"dist": "t"}, {"dist": "t", "t_quantile": "standardised"}],
    credit=0.5,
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
)
ROUNDED_PARAMETERS = replace(
    fits.COPIED_PARAMETERS,
    ways=[{"decimals": (omega, others)} for omega in (6, 7, 8) for others in (6, 4, 3, 2)],
    alone=True,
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
    alone=True,
)
GARCH_MISTAKES = (
    OTHER_FIT,
    fits.WEIGHTS_RESCALED,
    *(*_RECURSION, WHOLE_SAMPLE_FIT, fits.CONSTANT_MEAN, fits.FIT_ON_DECIMALS, fits.OMEGA_OVER_100),
    *(fits.OMEGA_IN_PERCENT, NOT_UPDATED, T_FIT, RAW_T_QUANTILE, FIT_SEES_AHEAD, FIT_OFF_BY_ONE, ROUNDED_PARAMETERS),
    replace(OTHER_WINDOW, ways=_other_estimation_windows, alone=True),
    LESS_MEAN,
    CONSTANT_FACTOR,
)
ROLLING_GARCH_MISTAKES = (
    *GARCH_MISTAKES,
    EXPANDING,
    NEVER_MOVES,
    Mistake(
        "other-refit-interval",
        "method",
        "is refitted every {refit_every} days",
        "Check the number of forecast days between fits.",
        other_values("refit_every", (10, 19, 20, 21, 25, 50, 100, 200, 250)),
        credit=0.5,
        alone=True,
    ),
)
