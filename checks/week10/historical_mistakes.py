"""The ways in which historical simulation goes wrong."""

from riskgrader.checks.week10.forecast_mistakes import (
    ANY_FORECAST,
    CONSTANT_FACTOR,
    EXPANDING,
    NEVER_MOVES,
    OTHER_WINDOW,
)
from riskgrader.marking.recipes import Mistake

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
HISTORICAL_MISTAKES = (
    *(WINDOW_HOLDS_TODAY, INTERPOLATED, OTHER_RANK, UPPER_TAIL, *ANY_FORECAST, OTHER_WINDOW, WINDOW_OFF_BY_ONE),
    *(EXPANDING, NEVER_MOVES, WHOLE_SAMPLE_QUANTILE, NOT_A_QUANTILE, FIXED_RANK, CONSTANT_FACTOR),
)
