"""The ways in which VaR forecasts go wrong. Where two would give one answer, the likelier is listed first."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from riskgrader.checks import fits
from riskgrader.checks.samples import SAMPLE_MISTAKES
from riskgrader.checks.week10.forecasts import Forecast, Garch
from riskgrader.marking.fields import Values
from riskgrader.marking.recipes import Changes, Mistake
from riskgrader.marking.tolerance import aligned

Ways = Callable[[Any], Iterable[Changes]]


def _others(step: str, options: Iterable[float]) -> Ways:
    return lambda recipe: [{step: option} for option in options if option != getattr(recipe, step)]


def _in_recursion(days: int) -> Ways:
    """With refits, moving the returns in the recursion differs from moving the finished forecasts."""
    return lambda recipe: [{"lag": days}, *([{"return_lag": days}] if getattr(recipe, "refit_every", 0) else [])]


def _fits_seeing_the_future(recipe: Garch) -> list[Changes]:
    ahead = [1, *filter(None, [recipe.refit_every])]
    return [{"fit_edges": (early, late)} for late in ahead for early in (late, 0)]


def _other_estimation_windows(recipe: Garch) -> list[Changes]:
    others = [days for days in (250, 500, 750, 1500, 2000, 2500) if days != recipe.step("window")]
    placed: list[Changes] = [{}, {"span": "first"}]
    return [{"window": days, **place} for days in others for place in (*placed, {"first_day": days})]


def _factor(is_unit: bool) -> Callable[[Forecast, Values], list[Changes]]:
    """The typical ratio of the student's series to the right one. One far from 1 is a matter of units."""

    def ways(recipe: Forecast, got: Values) -> list[Changes]:
        mine, theirs = aligned(got["var"], recipe.preview().series())
        ratio = abs(float(np.nanmedian(mine / theirs)))
        if not 0 < ratio < np.inf or abs(ratio - 1) < 2e-3 or is_unit == (0.2 < ratio < 5):
            return []
        return [{"var_unit": unit} for unit in dict.fromkeys(float(f"{ratio:.{digits}g}") for digits in (1, 3, 5))]

    return ways


CONSTANT_FACTOR = Mistake(
    "constant-factor",
    "method",
    "is {var_unit:.4g} times the right VaR on every day",
    "The timing and the shape are right. Check each number that multiplies the result, such as the quantile.",
    credit=0.25,
    fitted=_factor(is_unit=False),
    alone=True,
)
NEGATIVE = Mistake(
    "negative-var",
    "sign",
    "is stored as a negative number",
    "The quantile is a return. VaR is the size of that loss, so it is positive.",
    [{"sign": -1}],
    credit=0.5,
    common=True,
)
IN_PERCENT = Mistake(
    "var-in-percent",
    "units",
    "is in percent, not decimals",
    "Returns are decimals, and VaR is compared with them. Undo any scaling by 100.",
    [{"var_unit": 100}],
    credit=0.5,
    common=True,
)
OTHER_UNIT = Mistake(
    "var-rescaled",
    "units",
    "is {var_unit:.4g} times the daily, decimal VaR",
    "Follow the units through. The portfolio is worth 1, variance scales by 100 squared, and nothing is annualised.",
    [{"var_unit": unit} for unit in (0.01, 252**0.5, 250**0.5)],
    fitted=_factor(is_unit=True),
    credit=0.5,
)
LATE = Mistake(
    "day-late",
    "window",
    "is a day late: each forecast leaves out yesterday's return",
    "The forecast for day t should use everything up to day t - 1. Count how many times you shift or step back.",
    _in_recursion(1),
    credit=0.25,
    common=True,
)
OTHER_P = Mistake(
    "other-probability",
    "method",
    "is for p = {p:g}",
    "Check the probability, and whether your function wants it as a share or as a percentage.",
    _others("p", (0.05, 0.01, 0.025, 0.1, 0.005, 0.001, 0.0001)),
    credit=0.25,
)
DEMEANED = Mistake(
    "demeaned-on-whole-sample",
    ("look-ahead", "method"),
    "subtracts the mean of the whole sample from the returns",
    "That mean is not known until the last day. The course takes the mean return to be zero.",
    [{"demeaned": True}],
)
_OUTPUT = (NEGATIVE, IN_PERCENT, OTHER_UNIT, LATE, OTHER_P, DEMEANED, *SAMPLE_MISTAKES)

WINDOW_HOLDS_TODAY = Mistake(
    "window-includes-today",
    "look-ahead",
    "uses a window that includes the day being forecast",
    "The window for day t must stop at day t - 1. A pandas rolling window ends on its own row.",
    [{"lag": -1}, {"lag": -1, "extra_days": 1}],
    common=True,
)
INTERPOLATED = Mistake(
    "interpolated-quantile",
    "method",
    "interpolates between two returns",
    'NumPy and pandas interpolate by default. The course takes an observed return: the "lower" one.',
    [{"rule": "linear"}, {"rule": "midpoint"}],
    credit=0.75,
    common=True,
)
OTHER_RANK = Mistake(
    "other-order-statistic",
    "method",
    "takes the return next to the right one in the sorted window",
    "With W returns you want the (W times p)-th smallest, and Python counts from 0.",
    [{"rule": "higher"}, {"statistic": "one rank lower"}],
    credit=0.5,
)
FIXED_RANK = Mistake(
    "fixed-rank",
    "method",
    "takes return number {rank} of the sorted window",
    "The rank is the window's length times p, so it changes when either does.",
    [{"rank": rank} for rank in (*range(1, 13), 20, 25, 50)],
    credit=0.25,
    alone=True,
)
UPPER_TAIL = Mistake(
    "upper-tail",
    "sign",
    "comes from the upper tail, which holds the gains",
    "Losses are the lowest returns, so the quantile is at p and not at 1 - p.",
    [{"tail": "upper"}, {"tail": "upper", "sign": -1}, {"tail": "upper", "rule": "higher"}],
    common=True,
)
OTHER_WINDOW = Mistake(
    "other-window",
    "window",
    "uses a window of {window} days, not {asked[window]}",
    "Check the window's length against the task.",
    _others("window", (250, 252, 500, 750, 1000, 100, 1500, 2000, 2500)),
    credit=0.25,
)
WINDOW_OFF_BY_ONE = Mistake(
    "window-off-by-one",
    "window",
    "uses a window that is one day too long or too short",
    "Print the length of one window. A slice leaves out its end, but `.loc` includes it.",
    [{"extra_days": -1}, {"extra_days": 1}, {"extra_days": -1, "lag": 1}],
    credit=0.5,
)
EXPANDING = Mistake(
    "expanding-window",
    "window",
    "uses all the returns so far, not a window of fixed length",
    "As a new day enters the window, the oldest should leave it.",
    [{"span": "expanding"}],
    credit=0.25,
)
NEVER_MOVES = Mistake(
    "window-never-moves",
    "window",
    "keeps using the first estimation window",
    "The window should move forward with the forecast day.",
    [{"span": "first"}],
)
WHOLE_SAMPLE_QUANTILE = Mistake(
    "whole-sample-quantile",
    "look-ahead",
    "is one quantile of the whole sample",
    "Each day needs its own quantile, from the returns before that day.",
    [{"span": "whole"}, {"span": "tested"}],
)
NOT_A_QUANTILE = Mistake(
    "not-the-quantile",
    "method",
    "is not the window's own lower quantile, but a tail mean, a normal approximation or a quantile of sizes",
    "Historical simulation reads one return off the sorted window.",
    [{"statistic": "tail mean"}, {"statistic": "normal"}, {"tail": "size"}],
)
HISTORICAL_MISTAKES = (
    *(WINDOW_HOLDS_TODAY, INTERPOLATED, OTHER_RANK, UPPER_TAIL, *_OUTPUT, OTHER_WINDOW, WINDOW_OFF_BY_ONE),
    *(EXPANDING, NEVER_MOVES, WHOLE_SAMPLE_QUANTILE, NOT_A_QUANTILE, FIXED_RANK, CONSTANT_FACTOR),
)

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
    _in_recursion(-1),
    common=True,
)
VARIANCE = Mistake(
    "variance-for-volatility",
    "units",
    "multiplies the quantile by the variance, not the volatility",
    "The recursion gives a variance. VaR is in the units of a return.",
    [{"power": 1.0}, {"power": 1.0, "var_unit": 100}, {"power": 1.0, "var_unit": 1e4}],
    credit=0.25,
    common=True,
)
OTHER_MULTIPLIER = Mistake(
    "other-multiplier",
    "method",
    "multiplies volatility by a two-sided quantile, or by none",
    "VaR is volatility times the normal quantile that leaves all of p in the lower tail.",
    [{"multiplier": "two-sided"}, {"multiplier": "none"}],
    credit=0.25,
)
SWAPPED_WEIGHTS = Mistake(
    "swapped-weights",
    "method",
    "has the weights on yesterday's variance and yesterday's squared return the wrong way round",
    "The large weight belongs to the old variance. In pandas' `ewm`, `alpha` is the weight on the new value.",
    [{"swapped_weights": True}],
)
_RECURSION = (LATE_START, SAME_DAY, VARIANCE, OTHER_MULTIPLIER, SWAPPED_WEIGHTS, *_OUTPUT)

OTHER_LAMBDA = Mistake(
    "other-lambda",
    "method",
    "uses lambda = {lambda_:g}, not {asked[lambda_]:g}",
    "Check lambda against the task, and that the recursion uses the one you have just set.",
    _others("lambda_", (0.94, 0.9, 0.97, 0.95, 0.96, 0.99, 0.98, 0.93)),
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
EWMA_MISTAKES = (*_RECURSION, OTHER_LAMBDA, WEIGHTS_DO_NOT_SUM, ABOUT_OWN_MEAN, CONSTANT_FACTOR)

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
    [{"between_refits": held} for held in ("frozen", "stale", "decayed")],
)
ROUNDED_PARAMETERS = replace(
    fits.COPIED_PARAMETERS,
    ways=[{"decimals": (omega, others)} for omega in (6, 7, 8) for others in (6, 4, 3, 2)],
    alone=True,
)
GARCH_MISTAKES = (
    *(*_RECURSION, WHOLE_SAMPLE_FIT, fits.CONSTANT_MEAN, fits.FIT_ON_DECIMALS, fits.OMEGA_OVER_100),
    *(fits.OMEGA_IN_PERCENT, NOT_UPDATED, T_FIT, RAW_T_QUANTILE, FIT_SEES_AHEAD, FIT_OFF_BY_ONE, ROUNDED_PARAMETERS),
    replace(OTHER_WINDOW, ways=_other_estimation_windows, alone=True),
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
        _others("refit_every", (10, 19, 20, 21, 25, 50, 100, 200, 250)),
        credit=0.5,
        alone=True,
    ),
)
