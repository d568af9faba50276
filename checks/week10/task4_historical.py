"""10.4: rolling historical-simulation VaR.

Right: minus the "lower" quantile of the window before each day, as a series or as a function.
Follows through from their own sample `y` of 10.2.

Marking scheme (generated)
- 10 of 10 points: VaR["HS"], within 0.01% or rounded to 4+ places.
- Or all of them for hs_var(), within 0.01% or rounded to 4+ places. With both, the lower mark counts.
- An answer keeps 75% with: changes-argument, interpolated-quantile.
- An answer keeps 50% with: course-settings-only, days-missing, early-days-filled, ignores-argument, negative-var,
  other-order-statistic, returns-altered, simple-returns, var-in-percent, var-rescaled, window-off-by-one.
- An answer keeps 25% with: constant-factor, day-late, expanding-window, fixed-rank, other-probability, other-window,
  window-ends-early.
- An answer keeps 0% with: demeaned-on-whole-sample, does-not-scale, falls-with-p, look-ahead, not-a-loss,
  not-the-quantile, other-sample, other-security, upper-tail, whole-sample-quantile, window-includes-today,
  window-never-moves, window-runs-ahead.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

import math
from dataclasses import replace

import numpy as np

from riskgrader.authoring import Exercise, FunctionAnswer, Mistake, Trait, halfway, no_look_ahead, random_returns
from riskgrader.authoring.extending import Case, Column, Drawn, Evidence, remembered_for_the_submission
from riskgrader.checks.judging.properties import nothing_filled_from_later, var_properties
from riskgrader.checks.shared.samples import SEEDS
from riskgrader.checks.week10.shared.forecast_checks import QUANTILE, VALUES, course_case, forecast_series
from riskgrader.checks.week10.shared.forecast_mistakes import (
    ANY_FORECAST,
    CONSTANT_FACTOR,
    EXPANDING,
    NEVER_MOVES,
    OTHER_WINDOW,
)
from riskgrader.checks.week10.shared.forecasts import Historical
from riskgrader.checks.week10.task2_sample import Y


@remembered_for_the_submission
def _ages(series: Column, returns: Column) -> tuple[int, int] | None:
    """The fewest and the most days between a forecast and the return that it equals. None if most equal none."""
    days_of = {size: day for day, size in enumerate(np.abs(returns.values).round(9).tolist())}
    forecasts = np.abs(series.on_days_of(returns)).round(9).tolist()
    ages = [day - days_of[size] for day, size in enumerate(forecasts) if size and size in days_of]
    return (min(ages), max(ages)) if len(ages) >= max(len(series) / 2, 1) else None


def _windows_used(recipe: Historical, evidence: Evidence) -> list[tuple[int, int]]:
    """The lags and lengths that would account for how old the returns are that the student's forecasts pick out."""
    series, returns = evidence.got.get("var"), recipe.returns()
    if not (isinstance(series, Column) and (ages := _ages(series, returns))):
        return []
    youngest, oldest = ages
    # A return is seldom the quantile on both its first and its last day in the window, so round lengths are tried too.
    lengths = {
        oldest - youngest + 1,
        recipe.window,
        *(math.ceil((oldest - youngest) / step) * step for step in (10, 50)),
    }
    return [
        (lag, days) for days in sorted(lengths) for lag in {youngest - 1, oldest - days} if 10 <= days < len(returns)
    ]


WINDOW_HOLDS_TODAY = Mistake(
    "window-includes-today",
    "look-ahead",
    "uses a window that includes the day being forecast",
    "The window for day t must stop at day t - 1. A pandas rolling window ends on its own row.",
    [{"lag": -1}, {"lag": -1, "extra_days": 1}],
    traits=Trait.COMMON,
    where=r"\.rolling\(",
)
INTERPOLATED = Mistake(
    "interpolated-quantile",
    "method",
    "interpolates between two returns",
    'NumPy and pandas interpolate by default. The course takes an observed return: the "lower" one.',
    [{"rule": "linear"}, {"rule": "midpoint"}],
    credit=0.75,
    traits=Trait.COMMON,
    where=r"(quantile|percentile)\(",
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
    traits=Trait.ALONE,
)
UPPER_TAIL = Mistake(
    "upper-tail",
    "sign",
    "comes from the upper tail, which holds the gains",
    "Losses are the lowest returns, so the quantile is at p and not at 1 - p.",
    [{"tail": "upper"}, {"tail": "upper", "sign": -1}, {"tail": "upper", "rule": "higher"}],
    traits=Trait.COMMON,
)
WINDOW_OFF_BY_ONE = Mistake(
    "window-off-by-one",
    "window",
    "uses a window that is one day too long or too short",
    "Print the length of one window. A slice leaves out its end, but `.loc` includes it.",
    [{"extra_days": -1}, {"extra_days": 1}, {"extra_days": -1, "lag": 1}],
    credit=0.5,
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
WINDOW_ENDS_EARLY = Mistake(
    "window-ends-early",
    "window",
    "uses a window that ends {lag} days too soon",
    "The window for day t runs up to day t - 1. Check that each forecast is stored on the day that it is for.",
    credit=0.25,
    fitted=lambda recipe, evidence: [{"lag": lag} for lag, _ in _windows_used(recipe, evidence) if lag > 1],
)
WINDOW_RUNS_AHEAD = Mistake(
    "window-runs-ahead",
    "look-ahead",
    "uses a window that runs on past the day being forecast",
    "The window for day t must stop at day t - 1. Check that each forecast is stored on the day that it is for.",
    fitted=lambda recipe, evidence: [{"lag": lag} for lag, _ in _windows_used(recipe, evidence) if lag < -1],
)
ANY_OTHER_WINDOW = replace(
    OTHER_WINDOW,
    fitted=lambda recipe, evidence: [
        {"window": days} for _, days in _windows_used(recipe, evidence) if abs(days - recipe.window) > 1
    ],
)
HISTORICAL_MISTAKES = (
    *(WINDOW_HOLDS_TODAY, INTERPOLATED, OTHER_RANK, UPPER_TAIL, *ANY_FORECAST, ANY_OTHER_WINDOW, WINDOW_OFF_BY_ONE),
    *(EXPANDING, NEVER_MOVES, WHOLE_SAMPLE_QUANTILE, NOT_A_QUANTILE, FIXED_RANK, CONSTANT_FACTOR),
    *(WINDOW_ENDS_EARLY, WINDOW_RUNS_AHEAD),
)
# Window times p is whole, which is where all the right quantile rules agree.
WINDOWS_AND_PROBABILITIES = ((20, 0.05), (40, 0.05), (50, 0.1), (80, 0.025), (100, 0.02), (200, 0.01), (250, 0.02))


def case(window_and_p: tuple[int, float], days_after: int, seed: int, value: float) -> Case:
    window, p = window_and_p
    return Case(returns=random_returns(window + days_after, seed), p=p, window=window, value=value)


def expected(returns: Column, p: float, window: int, value: float) -> list[Historical]:
    return [Historical(returns, p=p, first_day=window, window=window, value=value)]


HS = forecast_series("VaR", "HS", "HS VaR", HISTORICAL_MISTAKES, row="HS", proves=[Y])
HS_VAR = FunctionAnswer(
    "hs_var",
    fields=[QUANTILE],
    right=expected,
    cases=Drawn(case, WINDOWS_AND_PROBABILITIES, (5, 30, 60), SEEDS, VALUES),
    examples=[case((120, 0.025), 300, 1, 2.5), case((200, 0.05), 220, 2, 10), case((1000, 0.01), 60, 3, 1)],
    course_case=course_case("window"),
    mistakes=HISTORICAL_MISTAKES,
    window="window",
    properties=[
        no_look_ahead(halfway),
        nothing_filled_from_later(case((20, 0.05), 5, 1, 1), 10),
        *var_properties(),
    ],
)
EXERCISE = Exercise(
    "10.4",
    "Historical simulation",
    points=10,
    prompt='Forecast each day\'s VaR from the {estimation_days:,} returns before it, using the `"lower"` quantile. '
    'Store it as `VaR["HS"]`, or write `hs_var(returns, p, window, value)`.',
    answers=[HS],
    function=HS_VAR,
    telltale_code="quantile|percentile|nsmallest",
    hints=[
        "The forecast for a day is read from the {estimation_days:,} returns before that day, and from no others.",
        'pandas\' `rolling` makes the windows. Its `quantile` interpolates unless you pass `interpolation="lower"`.',
        "A rolling window ends on its own row, so move the result one day later with `shift`. The quantile is a "
        "negative return, and VaR is a positive loss.",
    ],
    setup="VaR = {}",
)
